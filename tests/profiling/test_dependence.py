"""The kernels of design effects against their definitions, and the effects against simulation."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapes
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.profiling.dependence import find_dependence
from qarmine.profiling.dependence.duplicates import _n_equal_pairs, hash_rows
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.side import Side, fit_side
from qarmine.profiling.dependence.spectrum import Series, spectrum
from qarmine.profiling.dependence.statistics import dot, residuals_given
from qarmine.profiling.dependence.units import find_units


@given(
    st.lists(st.integers(-9, 9), min_size=2, max_size=70).filter(lambda cells: len(set(cells)) > 1)
)
def test_each_span_has_the_variance_that_merging_its_blocks_loses(cells):
    cells = np.array(cells, float)

    def within(span):
        return sum(
            len(block) * block.var() for block in np.split(cells, range(span, len(cells), span))
        )

    shares, sizes = spectrum(cells)
    expected = np.diff([within(2**level) for level in range(len(shares) + 1)])
    assert shares == pytest.approx(expected / (len(cells) * cells.var()), abs=1e-8)
    assert sizes.sum() == len(cells) - 1


def side(holds, numbers=None):
    grades = None if numbers is None else np.argsort(np.argsort(numbers)).astype(np.uint16)
    return Side(holds, grades, set())


def found_in(frame, group=None):
    dataset = qarmine.read_dataset(frame)
    return dataset, find_dependence(dataset, range(len(dataset.names)), group)


def effect_on(frame, x, y):
    """Give the design effect on a rule between the upper halves of two numbers, and the reason."""
    dataset, found = found_in(frame)
    sides = [
        side(cells > np.median(cells), cells)._replace(columns={dataset.position(name)})
        for name, cells in ((name, frame[name].to_numpy()) for name in (x, y))
    ]
    return found.design_effect(np.ones(len(frame), bool), *sides), found.reason


@pytest.mark.parametrize("has_step", [False, True])
def test_residuals_are_those_of_least_squares(has_step):
    rng = np.random.default_rng(0)
    codes, values = rng.integers(40, size=200), rng.normal(size=200)
    terms = np.vander(pd.Series(codes).rank(pct=True), 4)
    terms = np.column_stack([terms, codes % 2]) if has_step else terms
    residuals, n_slopes = residuals_given(values, codes, has_step=has_step)
    assert residuals == pytest.approx(
        values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0]
    )
    assert n_slopes == 3 + has_step


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4)), min_size=1, max_size=30))
def test_equal_pairs_are_counted(entries):
    rows = [cell for cell, size in entries for _ in range(size)]
    hashes, sizes = np.array(entries).T
    expected = sum(first == second for first, second in combinations(rows, 2))
    assert _n_equal_pairs(hashes.astype(np.uint64), sizes.copy()) == expected


def test_products_are_summed():
    first, second = np.random.default_rng(0).normal(size=(2, 99))
    assert dot(first, second) == pytest.approx(sum(first * second))


def test_rows_hash_alike_just_if_their_cells_are_equal():
    frame = pd.DataFrame(np.random.default_rng(0).choice([0.0, -0.0, 1.5, np.nan], (60, 2)))
    hashes, rows = hash_rows(qarmine.read_dataset(frame), [0, 1]), frame.fillna(9).to_numpy()
    assert ((hashes[:, None] == hashes) == (rows[:, None] == rows).all(axis=2)).all()


GROUPS = np.repeat(np.arange(300), np.arange(300) % 9 + 1).astype(np.int32)
N = len(GROUPS)
BY_GROUP, IN_ORDER = Groups("", "", GROUPS), Series("", "", np.arange(N))
DESIGNS = {
    "copies": (BY_GROUP, lambda rng: rng.normal(size=300)[GROUPS]),
    "alike": (BY_GROUP, lambda rng: rng.normal(size=300)[GROUPS] + rng.normal(size=N)),
    "no groups": (BY_GROUP, lambda rng: rng.normal(size=N)),
    "runs": (IN_ORDER, lambda rng: rng.normal(size=300)[GROUPS]),
    "drift": (IN_ORDER, lambda rng: shapes.drift(rng, N, 0.9)),
    "no series": (IN_ORDER, lambda rng: rng.normal(size=N)),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_the_factor_is_that_by_which_chance_varies_more(design):
    (source, draw), rng, rows = DESIGNS[design], np.random.default_rng(0), np.ones(N, bool)
    pairs = [(draw(rng) > 0, draw(rng) > 0.5) for _ in range(600)]
    true_factor = N * np.mean([np.corrcoef(*pair)[0, 1] ** 2 for pair in pairs])

    def factor(x, y):
        return (source.inflation(rows, fit_side(rows, x, y), fit_side(rows, y, x)) or [1])[0]

    factors = [factor(*map(side, pair)) for pair in pairs[:100]]
    assert np.median(factors) == pytest.approx(true_factor, rel=0.25)


@pytest.mark.parametrize("shape", shapes.DEPENDENT, ids=lambda shape: shape.__name__)
def test_dependent_rows_confirm_the_planted_effect_and_no_other(shape):
    def causes(seed, effect):
        found = qarmine.mine(shape(np.random.default_rng(seed), effect), target="y")
        return {item.attribute for rule in found for item in rule.antecedent} - {"site", "year"}

    assert sum(bool(causes(seed, 0)) for seed in range(100, 108)) <= 1
    assert sum("x" in causes(seed, 1) for seed in range(100, 104)) >= 3


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        (shapes.few_sites, "the rows come from only 12 values of 'site'"),
        (shapes.overlapping_windows, "neighbouring rows are alike, as in a series"),
        (shapes.shuffled_days, "rows that are close in 'day' are alike, as in a series"),
        (shapes.some_duplicates, "475 of the 1,075 rows are duplicates"),
    ],
)
def test_the_reason_names_the_costliest_source_wherever_the_columns_stand(shape, reason):
    frame = shape(np.random.default_rng(0), 0)
    effect, said = effect_on(frame, "x", "y")
    assert (effect > 2, said) == (True, reason)
    assert effect_on(frame.iloc[:, ::-1], "x", "y") == (effect, said)


def test_a_graded_cause_costs_nothing_although_it_drifts():
    rng = np.random.default_rng(0)
    frame = shapes.numbers(rng, 1000, "x p").cumsum()
    assert effect_on(frame.assign(y=frame.x + rng.normal(size=1000)), "x", "y") == (1, "")


@pytest.mark.parametrize("order", [["z"], ["kind"], ["kind", "z"], ["y"]])
def test_a_file_that_is_sorted_by_a_common_cause_costs_nothing(order):
    rng = np.random.default_rng(0)
    z, kind = rng.normal(size=900), rng.integers(3, size=900)
    frame = shapes.numbers(rng, 900, "x y").add(z + kind, axis=0).assign(z=z, kind=kind)
    assert effect_on(frame.sort_values(order), "x", "y") == (1, "")


def test_blocks_of_equal_rows_are_no_series():
    rng = np.random.default_rng(0)
    blocks = [rows for _, rows in shapes.small_survey(rng, 1).groupby(["x", "p", "y"])]
    frame = pd.concat([blocks[k] for k in rng.permutation(len(blocks))])
    assert found_in(frame[["x", "p", "y"]])[1].sources == []


def test_only_the_names_of_small_groups_are_units():
    rng = np.random.default_rng(0)
    dataset, found = found_in(shapes.uneven_groups(rng, 0))
    assert found.units == {dataset.position("clinic")}
    assert found_in(shapes.large_sites(rng, 0))[1].units == set()


def test_a_running_number_is_a_unit_and_a_year_is_not():
    rng = np.random.default_rng(0)
    number = np.repeat(np.arange(200), 12)
    alike = shapes.numbers(rng, 200).iloc[number].to_numpy() + shapes.numbers(rng, 2400)
    assert find_units(qarmine.read_dataset(alike.assign(number=number))).key == 4
    drifting = shapes.numbers(rng, 2400).cumsum().assign(year=1800 + number)
    assert found_in(drifting)[1].units == set()


def test_score_allows_for_few_groups_that_have_a_number_each():
    rng = np.random.default_rng(0)
    clinic = rng.integers(25, size=600)
    size, level = rng.normal(size=(2, 25))[:, clinic]
    frame = pd.DataFrame({"clinic": [f"c{number}" for number in clinic], "size": size})
    scored = qarmine.score(frame.assign(y=level + rng.normal(size=600)), "size > 0 -> y > 0")
    assert scored.design_effects[0] > 5
