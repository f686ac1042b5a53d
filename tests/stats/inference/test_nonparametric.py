import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as twin

from qarmine.stats.inference import nonparametric
from qarmine.stats.inference.nonparametric import dataset_ranks, finner, friedman, holm, wilcoxon

tied_differences = st.lists(st.integers(-3, 3), min_size=1, max_size=9)
tied_tables = st.integers(3, 5).flatmap(
    lambda k: st.lists(st.lists(st.integers(0, 3), min_size=k, max_size=k), min_size=2, max_size=8)
)


def against_zero(differences):
    return wilcoxon(np.array(differences, dtype=float), np.zeros(len(differences)))


@given(tied_differences)
def test_wilcoxon_p_is_the_share_of_sign_assignments_as_extreme(differences):
    signs = np.sign(differences)
    ranks = twin.rankdata(np.abs(differences)) * np.abs(signs)
    sums = [abs(ranks @ flips) for flips in itertools.product((-1, 1), repeat=len(ranks))]
    test = against_zero(differences)
    assert test.p == pytest.approx(np.mean(np.array(sums) >= abs(ranks @ signs)))
    assert test.r_plus - test.r_minus == ranks @ signs
    assert test.r_plus + test.r_minus == len(ranks) * (len(ranks) + 1) / 2


def test_wilcoxon_agrees_with_scipy_without_ties():
    differences = np.random.default_rng(1).normal(0.3, 1, 40)
    expected = twin.wilcoxon(differences, method="exact")
    test = against_zero(differences)
    assert (test.r_minus, test.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_wilcoxon_is_approximate_on_very_many_datasets():
    differences = np.random.default_rng(1).normal(0.1, 1, nonparametric.MOST_EXACT + 1)
    expected = twin.wilcoxon(differences, method="asymptotic")
    assert against_zero(differences).p == pytest.approx(expected.pvalue)


def test_equal_infinities_tie_and_huge_values_do_not():
    first, second = [math.inf, -math.inf, math.inf, 2e300], [math.inf, -math.inf, 1, 1e300]
    test = wilcoxon(np.array(first), np.array(second))
    assert (test.wins, test.ties, test.r_plus) == (2, 2, 8.5)


def test_round_off_does_not_break_a_tie_in_ranks():
    assert dataset_ranks(np.array([[0.1 + 0.2, 0.3, 0.4]])).tolist() == [[2.5, 2.5, 1]]


@given(tied_tables)
def test_friedman_agrees_with_scipy(table):
    result = friedman(dataset_ranks(np.array(table, dtype=float)))
    if all(len(set(row)) == 1 for row in table):
        assert (result.chi2, result.p, result.iman_davenport_p) == (0, 1, 1)
        return
    expected = twin.friedmanchisquare(*zip(*table, strict=True))
    assert (result.chi2, result.p) == pytest.approx((expected.statistic, expected.pvalue), abs=1e-6)
    assert 0 < result.iman_davenport_p <= 1


@pytest.mark.parametrize(("row", "n_rankings"), [([3, 2, 1], 6), ([1, 1, 0], 3)])
def test_perfect_agreement_has_an_exact_p(row, n_rankings):
    result = friedman(dataset_ranks(np.array([row] * 5, dtype=float)))
    assert (result.chi2, result.p) == pytest.approx((10, 0.00674), abs=5e-6)
    assert result.iman_davenport == math.inf
    assert result.iman_davenport_p == pytest.approx(n_rankings**-4)


def test_critical_values_agree_with_scipy():
    expected = twin.chi2.isf(0.01, 4), twin.f.isf(0.01, 4, 44)
    assert nonparametric.critical_values(12, 5, 0.01) == pytest.approx(expected)


def test_adjusted_p_values():
    assert holm([0.01, 0.03, 0.04]) == pytest.approx([0.03, 0.06, 0.06])
    assert finner([0.01, 0.03, 0.04]) == pytest.approx([0.029701, 0.044661, 0.044661], abs=1e-6)
    assert holm([0.7, 1.0]) == [1, 1]
    assert finner([1e-30, 1.0]) == pytest.approx([2e-30, 1], rel=1e-9, abs=0)
