"""The tests beyond the thesis's, against libraries, slow twins and the reference material."""

import csv
from itertools import combinations

import numpy as np
import pytest
import scikit_posthocs
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as twin
from scipy.stats import studentized_range

from qarmine.measures import Measure
from qarmine.stats.inference import nonparametric
from qarmine.stats.inference.bayesian import signed_rank
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.posthoc import all_pairs, range_p, shaffer
from qarmine.stats.inference.rank_sum import rank_sum
from qarmine.stats.inference.scores import Scores
from qarmine.stats.inference.weighted import aligned_ranks, quade

samples = st.lists(st.integers(0, 4), min_size=1, max_size=5)


def comparison(values, control=None, seeds=None, **measure):
    values = np.array(values, dtype=float)
    datasets, algorithms = [f"d{n}" for n in range(len(values))], list("abcdefg")[: values.shape[1]]
    scores = Scores(
        Measure("m", "m", "M", **measure),
        datasets,
        algorithms,
        values,
        np.isnan(values),
        seeds or {},
    )
    return Comparison(scores, 0.05, control)


def shared_table(shared, name):
    _, *rows = csv.reader((shared / "statistics" / name).read_text().splitlines())
    return np.array([row[1:] for row in rows], dtype=float)


def test_aligned_ranks_and_quade_match_the_reference(shared):
    merits = shared_table(shared, "garcia2010.csv")
    aligned, weighted = aligned_ranks(merits), quade(merits)
    assert aligned.ranks == pytest.approx([29.354, 46.771, 46.958, 70.917], abs=5e-4)
    assert aligned[:2] == pytest.approx((22.2671, 5.739e-05), rel=1e-4)
    assert weighted.ranks == pytest.approx([1.3883, 2.5383, 2.5917, 3.4817], abs=5e-5)
    assert weighted[:2] == pytest.approx((11.7671, 2.580e-06), rel=2e-4)


def test_shaffer_matches_the_reference(shared):
    ranks = nonparametric.dataset_ranks(shared_table(shared, "garcia_herrera2008.csv"))
    expected = [4.487e-07, 1.042e-06, 0.01728, 0.02909, 0.04778, 0.04778, 0.05105, 0.07423, 1, 1]
    assert sorted(all_pairs(ranks)["shaffer"]) == pytest.approx(expected, rel=5e-4)


def test_shaffer_counts_the_hypotheses_that_can_hold_together():
    p = [1e-9 * 10**n for n in range(6)]
    assert np.divide(shaffer(p, 4), p) == pytest.approx([6, 3, 3, 3, 2, 1])


def test_quade_on_two_datasets_by_hand():
    """The weights are 1 and 2, so S = (−3, 1, 2) by algorithm, B = 7 and A = 10."""
    assert quade(np.array([[3, 1, 2], [9, 5, 1.0]])).statistic == pytest.approx(7 / (10 - 7) * 1)


@pytest.mark.parametrize("test", [aligned_ranks, quade])
def test_ties_and_infinities_give_a_p(test):
    assert test(np.ones((4, 3)))[:2] == (0, 1)
    assert 0 < test(np.array([[np.inf, 1, 0], [np.inf, 2, -np.inf], [np.inf] * 3])).p < 1


@pytest.mark.parametrize("k", [3, 10, 150])
def test_the_range_of_normal_values_is_that_of_scipy(k):
    ranges = np.linspace(0, 12, 25)
    assert range_p(ranges, k) == pytest.approx(studentized_range.sf(ranges, k, np.inf), abs=1e-10)


def test_all_pairs_are_those_of_scikit_posthocs_on_the_values():
    values = np.random.default_rng(1).normal([0, 0.5, 1, 1], 1, (12, 4)).round(1)
    found, upper = all_pairs(nonparametric.dataset_ranks(values)), np.triu_indices(4, 1)
    expected = {
        "p": scikit_posthocs.posthoc_siegel_friedman(values),
        "nemenyi": scikit_posthocs.posthoc_nemenyi_friedman(values),
        "conover": scikit_posthocs.posthoc_conover_friedman(values, p_adjust="holm"),
        "conover_unadjusted": scikit_posthocs.posthoc_conover_friedman(values),
    }
    for key, matrix in expected.items():
        assert found[key] == pytest.approx(matrix.to_numpy()[upper]), key


def test_two_datasets_that_agree_make_nothing_certain():
    found = all_pairs(np.array([[1.0, 2, 3]] * 2))
    assert found["conover_unadjusted"] == pytest.approx([1 / 6] * 3)


@given(samples, samples)
def test_the_rank_sum_p_is_the_share_of_splits_as_extreme(first, second):
    ranks = twin.rankdata([*first, *second])
    excesses = [abs(sum(own) - len(own) * ranks.mean()) for own in combinations(ranks, len(first))]
    assert rank_sum(first, second).p == pytest.approx(np.mean(np.array(excesses) >= excesses[0]))


@pytest.mark.parametrize(("size", "method"), [(30, "exact"), (60, "asymptotic")])
def test_the_rank_sum_test_agrees_with_scipy(size, method):
    first, second = np.random.default_rng(2).normal([[0.4], [0]], 1, (2, size))
    expected = twin.mannwhitneyu(first, second, method=method, use_continuity=False)
    test = rank_sum(first, second)
    assert (test.p, test.superiority) == pytest.approx((expected.pvalue, expected[0] / size**2))


@pytest.mark.parametrize("rope", [0, 0.01, 0.03])
def test_the_bayesian_test_agrees_with_its_definition(rope):
    rng = np.random.default_rng(3)
    differences = rng.normal(0.012, 0.03, 12).round(3)
    values = np.append(0, differences)
    sums, weights = np.add.outer(values, values).round(9), rng.dirichlet([0.5] + [1] * 12, 40_000)
    regions = sums > 2 * rope, abs(sums) <= 2 * rope, sums < -2 * rope
    likeliest = np.argmax(
        [((weights @ region) * weights).sum(axis=1) for region in regions], axis=0
    )
    found = signed_rank(differences, rope)
    assert found == pytest.approx(np.bincount(likeliest, minlength=3) / len(weights), abs=0.02)
    assert signed_rank(-differences, rope) == found[::-1]


def test_the_region_of_an_unbounded_measure_is_a_share():
    values = [[104 * n, 100 * n] for n in range(1, 9)]
    for rope, expected in ((0.05, "equivalent"), (0.01, "better")):
        c = comparison(values, unbounded=True, rope=rope)
        assert getattr(c.chances(c.pairs[0]), expected) > 0.99


def test_a_declared_control_is_adjusted_over_its_own_pairs():
    values = np.arange(5.0)[::-1] * np.arange(1, 9)[:, None]
    c = comparison(values, "b")
    assert [pair.holm for pair in c.control_pairs] == pytest.approx([4 / 128] * 4)
    assert [c.pair_verdict(pair) for pair in c.control_pairs[:2]] == ["a is better", "b is better"]
    assert {c.pair_verdict(pair) for pair in c.pairs} == {"too few datasets"}
    assert comparison(values).control_pairs == []


@pytest.mark.parametrize("measure", [{}, {"unbounded": True}, {"better": "lower"}])
def test_a_cell_without_rules_loses_by_the_least(measure):
    values = np.array([[9, 2 + n / 10] for n in range(8)])
    values = values[:, ::-1] if measure.get("better") else values
    values[0, 0] = np.nan
    c = comparison(values, **measure)
    assert (c.pairs[0].test.r_minus, c.pairs[0].test.losses, c.ranks[0, 0]) == (1, 1, 2)


def test_a_dataset_on_which_nobody_has_rules_is_not_tested():
    assert comparison([[1, 2], [np.nan, np.nan], [2, 3]]).dropped_datasets == ["d1"]


@pytest.mark.parametrize(("n_seeds", "verdict"), [(4, "too few seeds"), (5, "a is better")])
def test_seeds_are_adjusted_over_the_rivals_and_one_without_rules_is_last(n_seeds, verdict):
    seeds = {"a": range(10, 10 + n_seeds), "b": range(n_seeds), "c": [np.nan] * n_seeds}
    c = comparison([[12, 2, np.nan]], "a", {("d0", name): own for name, own in seeds.items()})
    assert list(map(c.seed_verdict, c.seed_tests)) == [verdict] * 2


def test_no_test_tells_an_algorithm_from_itself_much_more_often_than_alpha():
    rng, rejected = np.random.default_rng(4), []
    for _ in range(500):
        runs = rng.normal(rng.normal(0, 3, (10, 1, 1)), rng.uniform(0.1, 2, (10, 1, 1)), (10, 4, 6))
        seeds = {("d0", name): list(own) for name, own in zip("abcd", runs[0], strict=True)}
        c = comparison(runs.mean(axis=2), "a", seeds)
        adjusted = [p for key, p in all_pairs(c.ranks).items() if key in ("shaffer", "conover")]
        families = [c.pairs, c.control_pairs, c.contrasts, c.seed_tests]
        p = [c.omnibus.iman_davenport_p, aligned_ranks(c.merits).p, quade(c.merits).p]
        p += [*map(min, adjusted), *(min(test.holm for test in own) for own in families)]
        rejected.append(np.array(p) <= 0.05)
    assert np.mean(rejected, axis=0).max() <= 0.08


def test_three_datasets_need_the_exact_p_too():
    c = comparison([[3, 2, 1], [3, 2, 1], [3, 1, 2]])
    assert c.omnibus.iman_davenport_p < 0.05
    assert (c.exact_p, c.omnibus_rejects) == (pytest.approx(7 / 36), False)
