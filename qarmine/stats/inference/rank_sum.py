"""The exact rank-sum test of two independent samples, such as two algorithms' seeds."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qarmine.stats.inference.nonparametric import midranks, normal_p, rounded

MOST_EXACT = 100  # values in both samples together


class RankSum(NamedTuple):
    """A rank-sum test's p-value, and the size of the effect.

    `superiority` is the chance that a value of the first sample beats one of the second, with a tie
    as half. `least_p` is the p of samples of these sizes that do not overlap.
    """

    p: float
    superiority: float
    least_p: float


def rank_sum(first: Sequence[float], second: Sequence[float]) -> RankSum:
    """Test merits. The p is the share of all splits whose rank sum is as far from its mean.

    >>> rank_sum([4, 5, 6], [1, 2, 3])
    RankSum(p=0.1, superiority=1.0, least_p=0.1)
    """
    n_first, size = len(first), len(first) + len(second)
    n_pairs = len(first) * len(second)
    ranks = midranks(rounded(np.array([*first, *second], dtype=float)))
    excess = float(ranks[:n_first].sum()) - n_first * (size + 1) / 2
    if excess == 0:
        p = 1.0
    elif size > MOST_EXACT:
        p = normal_p(excess / math.sqrt(n_pairs * ranks.var() / (size - 1)))
    else:
        splits = _splits(tuple(sorted(round(2 * rank) for rank in ranks.tolist())), n_first)
        is_as_far = np.abs(np.arange(len(splits)) - n_first * (size + 1)) >= abs(2 * excess)
        p = float(splits[is_as_far].sum() / splits.sum())
    return RankSum(p, 0.5 + excess / n_pairs, min(1.0, 2 / math.comb(size, n_first)))


@lru_cache(256)
def _splits(doubled_ranks: tuple[int, ...], n_first: int) -> np.ndarray:
    """Count the ways to choose `n_first` of the ranks, by their sum."""
    ways = np.zeros((n_first + 1, sum(doubled_ranks[-n_first:]) + 1))
    ways[0, 0] = 1
    for rank in doubled_ranks:
        ways[1:, rank:] += ways[:-1, :-rank]
    return ways[n_first].copy()
