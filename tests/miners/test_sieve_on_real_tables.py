"""Dependent rows, targets and wording, on tables in which the truth is known."""

import numpy as np
import pandas as pd
import pytest
import shapes
from shapes import answers, numbers, people

import qarmine


def mine(table, **options):
    return [str(rule) for rule in qarmine.mine(table, **options)]


def columns_in(found):
    return {item.attribute for rule in found for item in (*rule.antecedent, *rule.consequent)}


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.mark.parametrize("name", shapes.SHAPES)
def test_only_the_planted_effect_gives_rules(name):
    draw, target = shapes.SHAPES[name]
    for effect, expected in ((0, set()), (1, {"x", "y"})):
        runs = (
            qarmine.mine(draw(np.random.default_rng(seed), effect), target=target)
            for seed in range(100, 106)
        )
        assert sum(columns_in(found) == expected for found in runs) >= 5


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (
            shapes.appended_twice,
            "1,000 of the 1,500 are duplicates; the tests count up to 3.0 rows",
        ),
        (shapes.uneven_groups, "400 groups by 'clinic'"),
        (shapes.shuffled_days, "a series in 'day'"),
        (shapes.sensors_in_turn, "a series for each 'machine'"),
    ],
)
def test_one_line_says_what_was_found_and_score_allows_for_it_too(rng, shape, cause):
    table = shape(rng, 1)
    found = qarmine.mine(table, target="y", top=1)
    scored = qarmine.score(table, found)
    assert [cause in note for note in found.notes].count(True) == 1
    assert any(cause in note for note in scored.notes)
    assert scored.design_effects == pytest.approx(found.design_effects, rel=0.3)
    assert scored.design_effects[0] > 2


@pytest.mark.parametrize("order", ["y", "x", "p"])
def test_sorting_a_file_costs_nothing(rng, order):
    table = people(rng, 1, 600)
    found = qarmine.mine(table.sort_values(order), target="y")
    assert (found.digest, found.notes) == (qarmine.mine(table, target="y").digest, [])


def test_a_group_that_is_too_coarse_to_be_found_can_be_named(rng):
    site = rng.integers(8, size=1600)
    table = pd.DataFrame({"site": site, "x": site % 2 + rng.normal(size=1600) / 2})
    table["y"] = answers(rng, np.array([0.1, 0.7, 0.5, 0.4, 0.2, 0.8, 0.3, 0.3])[site])
    assert mine(table.drop(columns="site"), target="y")
    assert mine(table, target="y", group="site") == []
    assert qarmine.score(table, "x > 0.5 -> y = yes", group="site").design_effects[0] > 10
    with pytest.raises(qarmine.InputError, match="did you mean 'site'"):
        qarmine.mine(table, group="sites")
    with pytest.raises(qarmine.InputError, match="'y' is both the target and the group"):
        qarmine.mine(table, target="y = yes", group="y")


def test_rows_from_a_table_of_counts_are_independent(rng):
    table = people(rng, 1, 200).assign(times=4)
    assert qarmine.mine(qarmine.read_dataset(table, count="times")).design_effects.max() == 1


def test_every_cause_and_no_echo_of_one_gets_a_rule_on_the_rarer_class(rng):
    table = numbers(rng, 6000).assign(echo=lambda own: own.x + rng.normal(size=6000))
    odds = np.exp(-3 + 2.5 * (table.x > 1) + 1.5 * (table.p < -0.5) + (table.q > 0))
    found = qarmine.mine(table.assign(y=answers(rng, odds / (1 + odds))), target="y")
    assert columns_in(found) == {"x", "p", "q", "y"}
    on_yes = [rule for rule in found if str(rule).endswith("y = yes")]
    assert (str(found[0]), columns_in(on_yes)) == ("x > 1 -> y = yes", {"x", "p", "q", "y"})
    assert len(found) <= 4


@pytest.mark.parametrize("names", [["a", "b", "rare"], [3, 1, 2]])
def test_every_class_gets_a_rule_before_any_gets_two(rng, names):
    table = numbers(rng, 1000)
    kind = np.where(table.q > 2, 2, np.where(table.x + table.p > 0, 0, 1))
    table["y"] = np.array(names)[np.where(rng.random(1000) < 0.1, 1, kind)]
    rules = mine(table, target="y", top=3)
    assert {rule.split(" -> ")[1] for rule in rules} == {f"y = {name}" for name in names}


def test_a_steep_cause_with_few_values_is_no_key(rng):
    x = rng.integers(40, size=2000)
    table = pd.DataFrame({name: x + 3 * rng.normal(size=2000) for name in "pqy"})
    assert qarmine.mine(table.assign(x=x), keep_structure=True).notes == []


@pytest.mark.parametrize("algorithm", ["sieve", "nigar", "apriori", "moea-ghosh", "ngep"])
@pytest.mark.parametrize("outcome", ["y = no", "p >= 0.25", "p is missing"])
def test_every_consequent_is_the_chosen_outcome(rng, algorithm, outcome):
    table = people(rng, 1, 800)[["x", "q", "y"]]
    table["p"] = (table.x + rng.normal(size=800) / 2).mask((table.q > 0) & (rng.random(800) < 0.9))
    rules = mine(table, algorithm=algorithm, target=outcome)
    assert {rule.split(" -> ")[1] for rule in rules} <= {outcome}
    assert rules or algorithm == "moea-ghosh"


def test_a_columns_name_means_the_column_and_an_empty_outcome_is_refused(rng):
    table = people(rng, 1, 500).rename(columns={"y": "x > 1"})
    assert columns_in(qarmine.mine(table, target="x > 1")) == {"x", "x > 1"}
    with pytest.raises(qarmine.InputError, match="holds in no row"):
        qarmine.mine(table, target="x > 99")


def moments(rng):
    return pd.Series(
        pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(10**8, size=3000), "s")
    )


SIZES = pd.CategoricalDtype(["XS", "S", "M", "L", "XL"], ordered=True)
CONDITIONS = {
    "x is missing": (lambda rng: rng.choice([*range(9), np.nan], 3000), lambda x: x.isna()),
    "x in {b, e, g}": (
        lambda rng: rng.choice(list("abcdefghij"), 3000),
        lambda x: x.isin([*"beg"]),
    ),
    "x in {b, c}": (
        lambda rng: rng.choice(list("abc"), 3000, p=[0.7, 0.2, 0.1]),
        lambda x: x != "a",
    ),
    "x = plus": (lambda rng: rng.choice(["basic", "plus"], 3000), lambda x: x != "basic"),
    "x >= L": (
        lambda rng: pd.Series(rng.choice(SIZES.categories, 3000), dtype=SIZES),
        lambda x: x >= "L",
    ),
    "x <= 10:59": (
        lambda rng: moments(rng).dt.floor("min").dt.time,
        lambda x: x.map(lambda t: t.hour < 11),
    ),
    "hour(x) <= 5": (moments, lambda x: x.dt.hour < 6),
    "weekday(x) in {Sat, Sun}": (moments, lambda x: x.dt.day_of_week > 4),
    "month(x) = 12": (moments, lambda x: x.dt.month == 12),
    "not x in [20, 79]": (lambda rng: rng.integers(100, size=3000), lambda x: ~x.between(20, 79)),
    "x in [40, 59]": (lambda rng: rng.integers(100, size=3000), lambda x: x.between(40, 59)),
}


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_finding_is_stated_once_and_plainly(rng, text):
    draw, holds = CONDITIONS[text]
    table = numbers(rng, 3000, "p q").assign(x=draw(rng))
    table["y"] = answers(rng, np.where(holds(table.x), 0.7, 0.05))
    assert mine(table, target="y") == [f"{text} -> y = yes"]
    assert len(mine(table)) == 1


def test_two_tails_that_differ_are_not_joined(rng):
    x = rng.integers(100, size=12_000)
    table = pd.DataFrame({"x": x, "y": answers(rng, 0.05 + 0.7 * (x >= 85) + 0.2 * (x < 15))})
    assert mine(table, target="y") == ["x >= 85 -> y = yes", "x <= 14 -> y = yes"]


def test_no_label_of_a_set_goes_against_the_rule(rng):
    """Given x, label d raises the chance; but on its own it goes with a low one."""
    kind = rng.choice(list("abcdef"), 20_000)
    x = (rng.random(20_000) < np.where(kind == "d", 0.02, 0.5)).astype(int)
    chances = 0.05 + 0.6 * x + 0.15 * np.isin(kind, ["a", "b", "d"])
    table = pd.DataFrame({"kind": kind, "x": x, "y": answers(rng, chances)})
    rules = mine(table, target="y = yes", max_length=2)
    assert rules == ["x = 1 -> y = yes", "kind in {a, b} -> y = yes"]


def test_a_trend_confirms_a_bound_that_would_not_pass_alone(monkeypatch):
    tables = [numbers(np.random.default_rng(seed), 50, "a b c x y") for seed in range(40)]
    tables = [own.assign(y=(own.y + 0.7 * own.x).round(2)) for own in tables]

    def n_found():
        return sum(columns_in(qarmine.mine(own, target="y")) == {"x", "y"} for own in tables)

    with_trend = n_found()
    monkeypatch.setattr("qarmine.miners.sieve.significance.tester._Trial._has_trend", False)
    assert with_trend > n_found()


@pytest.mark.parametrize("seed", [7, 40, 41, 53, 57])
def test_noise_on_top_of_a_random_walk_confirms_no_other_walk(seed):
    table = shapes.walks_with_odometer(np.random.default_rng(seed), effect=1)
    assert columns_in(qarmine.mine(table, target="y")) == {"x", "y"}
