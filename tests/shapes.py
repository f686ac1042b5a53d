"""Made-up tables with the habits of real ones. In each, `x` bears on `y` if `effect` is 1, and
nothing else does. `SHAPES` gives each one's function and target.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter


def answers(rng, chances):
    return np.where(rng.random(len(chances)) < chances, "yes", "no")


def numbers(rng, n, names="x p q r"):
    return pd.DataFrame({name: rng.normal(size=n).round(2) for name in names.split()})


def people(rng, effect, n):
    table = numbers(rng, n)
    return table.assign(y=answers(rng, 0.2 + 0.45 * effect * (table.x > 0.4)))


def drift(rng, n, memory):
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], rng.normal(size=n))


def uneven_groups(rng, effect):
    """Clinics of 1 to 200 patients, in any order, each with its own level of everything."""
    clinic = rng.permutation(
        np.repeat(np.arange(400), (1 + 3 * rng.pareto(1.2, 400)).clip(1, 200).astype(int))
    )
    table = (
        numbers(rng, 400).iloc[clinic].reset_index(drop=True) + numbers(rng, len(clinic)) / 2
    ).round(2)
    risk = rng.normal(size=400)[clinic] + rng.normal(size=len(clinic)) + 3 * effect * (table.x > 0)
    return table.assign(clinic=[f"K-{c:03}" for c in clinic], y=np.where(risk > 1, "yes", "no"))


def large_sites(rng, effect):
    """Seventy sites of 120 rows, which differ a little in everything."""
    site = rng.permutation(np.repeat(np.arange(70), 120))
    table = numbers(rng, 8400, "x p q y") + numbers(rng, 70, "x p q y").values[site] / 2
    table["y"] = np.where(table.y + 2 * effect * (table.x > 0) > 1, "yes", "no")
    return table.round(2).assign(site=[f"site {number}" for number in site])


def sorted_answers(rng, effect):
    """Sorted by one question after another, as a table of counts is when it is written out."""
    return small_survey(rng, effect).sort_values(["p", "x", "q", "y"])


def sensors_in_turn(rng, effect):
    """Six machines report one after the other, and each drifts on its own."""
    table = pd.DataFrame(
        {c: np.array([drift(rng, 1500, 0.95) for _ in range(6)]).T.ravel() for c in "xpqy"}
    )
    return table.assign(y=table.y + effect * table.x).round(2).assign(machine=list("ABCDEF") * 1500)


def shuffled_days(rng, effect):
    """Only the dates tell that the rows are a series."""
    table = pd.DataFrame({c: drift(rng, 3000, 0.9) for c in "xpqy"})
    table = table.assign(y=table.y + 1.3 * effect * table.x).round(2)
    return table.assign(day=pd.date_range("2011-03-01", periods=3000)).iloc[rng.permutation(3000)]


def sorted_by_price(rng, effect):
    table = numbers(rng, 500)
    return table.assign(
        y=np.exp(rng.normal(size=500) + 0.7 * effect * table.x).round(2)
    ).sort_values("y")


def walks_with_odometer(rng, effect):
    """A column that only grows does not make the file a sorted one."""
    table = numbers(rng, 2000, "p q r y").cumsum().assign(x=rng.normal(size=2000))
    table["y"] = table.y / table.y.std() + 3 * effect * (table.x > 0)
    return table.assign(km=rng.exponential(size=2000).cumsum()).round(2)


def regimes(rng, effect):
    """States that switch a few times in the whole file."""
    states = {c: np.cumsum(rng.random(2000) < 0.004) % 2 for c in "pqrsy"}
    x = rng.normal(size=2000).round(2)
    return pd.DataFrame(states).assign(
        x=x, y=np.where(effect * x > 0.8, 1, states["y"] * (rng.random(2000) < 0.6))
    )


def appended_twice(rng, effect):
    """Three exports of the same rows, numbered anew."""
    table = pd.concat([people(rng, effect, 500)] * 3, ignore_index=True)
    return table.reset_index(names="row")


def visits_without_key(rng, effect):
    """Runs of 2 to 14 rows, in which only the level of each column stays."""
    person = np.repeat(np.arange(700), rng.integers(2, 15, 700))
    table = people(rng, effect, 700).iloc[person].reset_index(drop=True)
    table[list("xpqr")] += numbers(rng, len(person)) / 10
    return table.round(2)


def accounts(rng, effect):
    """A product before its factors, shares of 100, a second reading, and a grade of a score."""
    table, shares = people(rng, effect, 2000), rng.dirichlet([2, 2, 2], 2000) * 100
    price, units = rng.lognormal(3, 0.5, 2000).round(2), rng.integers(1, 30, 2000)
    table.insert(0, "grade", np.array(list("DCBA"))[np.digitize(table.q, [-0.8, 0, 0.8])])
    table.insert(0, "revenue", (price * units).round(2))
    table[["food", "rent", "rest"]] = shares.round(1)
    return table.assign(
        price=price, units=units, again=(table.p + rng.normal(size=2000) / 8).round(2)
    )


def garages(rng, effect):
    """Houses without one have a label, a zero and a blank for it; towns lie in counties."""
    table, has_one, town = (
        people(rng, effect, 2000),
        rng.random(2000) < 0.75,
        rng.integers(15, size=2000),
    )
    return table.assign(
        kind=np.where(has_one, rng.choice(["attached", "detached"], 2000), "none"),
        area=has_one * rng.integers(15, 60, 2000),
        built=np.where(has_one, rng.integers(1950, 2020, 2000), np.nan),
        county=np.array(["Ash", "Elm", "Oak", "Yew"])[town % 4],
        town=[f"town {number}" for number in town],
    )


def leaks(rng, effect):
    """The target again as a code with a few slips, and as a date that only leavers have."""
    table = people(rng, effect, 1500)
    has_left, days = table.y == "yes", pd.to_timedelta(rng.integers(700, size=1500), "D")
    table.insert(0, "closed", (has_left ^ (rng.random(1500) < 0.004)).astype(int))
    return table.assign(left_on=(pd.Timestamp("2020-01-01") + days).where(has_left))


def weekends(rng, effect):
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(600, size=2000), "D")
    return numbers(rng, 2000, "p q r").assign(
        x=days, y=answers(rng, 0.1 + 0.25 * effect * (days.day_of_week >= 5))
    )


def one_of_hundreds(rng, effect):
    supplier = rng.integers(300, size=9000)
    chances = 0.05 + 0.8 * effect * (supplier == 123)
    return numbers(rng, 9000, "p q").assign(x=[f"S{s}" for s in supplier], y=answers(rng, chances))


def small_survey(rng, effect):
    """Few answers to few questions, so equal rows are different people."""
    table = pd.DataFrame(rng.choice(["a", "b"], (800, 5), p=[0.7, 0.3]), columns=list("xpqrs"))
    return table.assign(y=answers(rng, 0.3 + 0.3 * effect * (table.x == "b")))


def _with_effect(table, effect):
    return table.assign(y=table.y + effect * table.x).round(2)


def _levels(rng, numbers_of_groups, spread=1.0):
    """Give each group a level of its own in each column."""
    levels = rng.normal(size=(numbers_of_groups.max() + 1, 4))[numbers_of_groups]
    return pd.DataFrame(spread * levels, columns=list("xpqy"))


def _each(draw):
    return pd.DataFrame({name: draw() for name in "xpqy"})


def few_sites(rng, effect, n_sites=12):
    site = rng.integers(n_sites, size=2400)
    table = numbers(rng, 2400, "x p q y") + _levels(rng, site, 0.7)
    return _with_effect(table, effect).assign(site=[f"site {number}" for number in site])


def few_sites_in_blocks(rng, effect):
    return few_sites(rng, effect, 8).sort_values("site", kind="stable")


def numbered_sites(rng, effect):
    """The sites have numbers for names, and all but the outcome describes the whole site."""
    site = rng.integers(30, size=1500)
    table = _levels(rng, site)
    return _with_effect(table.assign(y=table.y + rng.normal(size=1500)), 3 * effect).assign(
        site=site
    )


def states_by_years(rng, effect):
    """Each state has its level, and so has each year."""
    state, year = np.divmod(np.arange(600), 15)
    table = numbers(rng, 600, "x p q y") / 2 + _levels(rng, state) + _levels(rng, year)
    return _with_effect(table, effect).assign(site=[f"state {s}" for s in state], year=1990 + year)


def panel_of_series(rng, effect):
    """Twenty firms, one after the other, each on a random walk."""
    table = _each(lambda: rng.normal(size=(20, 40)).cumsum(axis=1).ravel())
    return _with_effect(table, effect).assign(site=np.repeat([f"firm {f}" for f in range(20)], 40))


def panel_by_period(rng, effect):
    """Fifty firms report in each period, and each drifts on its own."""
    table = _each(lambda: np.array([drift(rng, 30, 0.9) for _ in range(50)]).T.ravel())
    return _with_effect(table, effect).assign(site=[f"firm {f}" for f in range(50)] * 30)


def trends(rng, effect):
    """Every column has a slope of its own, and noise about it."""
    table = _each(lambda: rng.normal(0, 4) * np.linspace(0, 1, 300) + rng.normal(size=300))
    return _with_effect(table, effect)


def seasons(rng, effect):
    """Every column has a slow cycle of its own length."""
    steps = np.arange(700)
    table = _each(lambda: 2 * np.sin(steps / rng.uniform(15, 80) + rng.uniform(0, 7)))
    return _with_effect(table + numbers(rng, 700, "x p q y"), effect)


def short_walks(rng, effect):
    return _with_effect(numbers(rng, 120, "x p q y").cumsum(), 2 * effect)


def noisy_walks(rng, effect):
    table = numbers(rng, 500, "x p q y").cumsum() / 5 + numbers(rng, 500, "x p q y")
    return _with_effect(table, effect)


def walks_with_years(rng, effect, n_years=12):
    """The file is sorted by a year, which does not account for the drift."""
    return noisy_walks(rng, effect).assign(year=2000 + np.arange(500) * n_years // 500)


def walks_with_seasons(rng, effect):
    table = walks_with_years(rng, effect, 25)
    return table.assign(year=[f"season {year}" for year in table.year])


def faint_drift(rng, effect):
    """A slow drift under much noise."""
    table = _each(lambda: drift(rng, 3000, 0.995) / 2 + rng.normal(size=3000))
    return _with_effect(table, effect)


def overlapping_windows(rng, effect):
    table = numbers(rng, 1030, "x p q y").rolling(30).sum().dropna()
    return _with_effect(table, effect)


def map_cells(rng, effect):
    """The cells of a map, line by line. Each is like those beside, above and below it."""
    table = _each(lambda: gaussian_filter(rng.normal(size=(50, 50)), 3).ravel() * 10)
    return _with_effect(table + numbers(rng, 2500, "x p q y") / 3, effect)


def partial_duplicates(rng, effect):
    """A join has repeated the rows, and one column differs between the copies."""
    table = numbers(rng, 400, "x p q y").iloc[rng.integers(400, size=2000)]
    return _with_effect(table, effect).assign(r=rng.normal(size=2000).round(2))


def some_duplicates(rng, effect):
    """A few rows come twenty times."""
    times = np.where(np.arange(600) < 25, 20, 1)
    table = numbers(rng, 600, "x p q y").iloc[rng.permutation(np.repeat(np.arange(600), times))]
    return _with_effect(table, effect)


# In these, `y` truly differs between the values of `site` and `year`: a rule on those is not false.
DEPENDENT = (
    *(few_sites, few_sites_in_blocks, large_sites, numbered_sites, states_by_years),
    *(panel_of_series, panel_by_period, trends, seasons, short_walks, noisy_walks),
    *(walks_with_years, walks_with_seasons),
    *(faint_drift, overlapping_windows, map_cells, partial_duplicates, some_duplicates),
)

SHAPES = {
    shape.__name__: (shape, None if shape in (accounts, garages, regimes, shuffled_days) else "y")
    for shape in (
        *(uneven_groups, sensors_in_turn, shuffled_days, sorted_by_price, regimes, appended_twice),
        walks_with_odometer,
        sorted_answers,
        *(visits_without_key, accounts, garages, leaks, weekends, one_of_hundreds, small_survey),
    )
}
