"""All pairs of algorithms within one dataset, over its folds.

Folds share most of the rows that they train on, so their results vary less than those of fresh
samples would. Nadeau and Bengio's corrected t-test (Machine Learning 52, 2003) allows for that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from qarmine.stats.inference.nonparametric import holm, rounded
from qarmine.stats.inference.scores import Scores


class CorrectedT(NamedTuple):
    """A test over so many `folds`. A positive `t` favours the first algorithm."""

    t: float
    p: float
    folds: int


@dataclass(frozen=True)
class FoldPair:
    """Two algorithms on one dataset. There is a `winner` when Holm's p allows one."""

    dataset: str
    first: str
    second: str
    test: CorrectedT
    holm: float
    winner: str | None


def corrected_t(differences: np.ndarray, test_share: float) -> CorrectedT:
    """Test differences of shape (repetitions, folds), on the folds where all are finite.

    Repetitions steady the mean and the variance, but count as no further folds: a table does not
    tell whether they drew new splits.

    >>> [round(value, 3) for value in corrected_t(np.array([[1.0, 2, 3, 6]]), 0.25)]
    [1.818, 0.167, 4]
    """
    differences = rounded(differences[:, np.isfinite(differences).all(axis=0)])
    n_folds = differences.shape[1]
    if n_folds < 2 or not (mean := float(rounded(differences.mean()))):
        return CorrectedT(0.0, 1.0, n_folds)
    if not np.ptp(differences, axis=1).any():  # with no variance, only the signs are evidence
        return CorrectedT(mean * np.inf, 2.0 ** (1 - n_folds), n_folds)
    variance = differences.var(axis=1, ddof=1).mean()
    t = mean / sqrt(variance * (1 / n_folds + test_share / (1 - test_share)))
    return CorrectedT(t, float(2 * special.stdtr(n_folds - 1, -abs(t))), n_folds)


def within_datasets(scores: Scores, alpha: float) -> Iterator[FoldPair]:
    """Test every pair on each dataset that has folds, with Holm's adjustment within it."""
    for dataset in filter(scores.folds.__contains__, scores.datasets):
        values, test_share = scores.folds[dataset]
        merits = {
            a: scores.as_merits(values[a], logarithmic=scores.measure.unbounded)
            for a in scores.algorithms
        }
        pairs = list(combinations(merits, 2))
        with np.errstate(invalid="ignore"):
            tests = [corrected_t(merits[a] - merits[b], test_share) for a, b in pairs]
        adjusted = holm([test.p for test in tests])
        for (first, second), test, p in zip(pairs, tests, adjusted, strict=True):
            ahead = first if test.t > 0 else second
            if test.folds > 1:
                yield FoldPair(dataset, first, second, test, p, ahead if p <= alpha else None)
