"""Worked examples from the literature, each figure to the digits that were published.

Demšar, "Statistical comparisons of classifiers over multiple data sets", 2006, compares variants of
C4.5 on 14 datasets. Like most papers, it does not correct Friedman's statistic for ties.
"""

import numpy as np
import pytest

from qarmine.measures import Measure
from qarmine.stats.inference import nonparametric
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.scores import Scores

# Demšar's Table 2, in thousandths.
PLAIN_SCORES = [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957]
TUNED_SCORES = [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978]

# The ranks of his Table 6. Its scores are printed too coarsely to give them.
RANKS = {
    "C4.5": [4, 1, 4, 4, 4, 1, 3, 2.5, 4, 2.5, 4, 3, 4, 3],
    "C4.5+m": [3, 2, 1, 1, 2, 2.5, 2, 2.5, 3, 2.5, 2.5, 2, 1, 1],
    "C4.5+cf": [2, 3, 2, 3, 3, 4, 4, 4, 2, 2.5, 1, 4, 2, 4],
    "C4.5+m+cf": [1, 4, 3, 2, 1, 2.5, 1, 1, 1, 2.5, 2.5, 1, 3, 2],
}


@pytest.fixture(scope="module")
def variants():
    values = np.column_stack(list(RANKS.values()))
    datasets = [f"dataset {number}" for number in range(len(values))]
    measure = Measure("rank", "rank", "Rank", "lower")
    return Comparison(
        Scores(measure, datasets, list(RANKS), values, np.isnan(values)), 0.05, "C4.5"
    )


def test_wilcoxons_rank_sums():
    test = nonparametric.wilcoxon(np.divide(TUNED_SCORES, 1000), np.divide(PLAIN_SCORES, 1000))
    assert (test.r_plus, test.r_minus) == (93, 12)


def test_mean_ranks(variants):
    published = {"C4.5": 3.143, "C4.5+m": 2.000, "C4.5+cf": 2.893, "C4.5+m+cf": 1.964}
    assert variants.mean_ranks == pytest.approx(published, abs=0.0005)


def test_friedman_and_iman_davenport(variants):
    test = nonparametric.friedman(variants.ranks, correct_ties=False)
    _, f_critical = nonparametric.critical_values(variants.n, variants.k, 0.05)
    found = test.chi2, test.iman_davenport, f_critical
    assert found == pytest.approx((9.28, 3.69, 2.85), abs=0.005)


@pytest.mark.parametrize(
    ("variant", "z", "p", "differs"),
    [
        ("C4.5+m+cf", 2.416, 0.016, True),
        ("C4.5+m", 2.342, 0.019, True),
        ("C4.5+cf", 0.512, 0.607, False),
    ],
)
def test_against_the_control(variants, variant, z, p, differs):
    """The last printed digit differs from a recomputation, and his z has the other sign."""
    (contrast,) = (own for own in variants.contrasts if own.algorithm == variant)
    assert (-contrast.z, contrast.p) == pytest.approx((z, p), abs=0.002)
    assert (contrast.holm <= 0.05) == differs


def test_holms_and_finners_adjustments():
    """Four classifiers on 24 datasets, from García and others, 2010, as StaTDS reports them."""
    p = [5.69941e-05, 0.05735, 0.05735]
    assert nonparametric.holm(p) == pytest.approx([0.000170982, 0.11469, 0.11469], rel=2e-4)
    assert nonparametric.finner(p) == pytest.approx([0.000170982, 0.08477, 0.08477], rel=2e-4)
