"""Tests of mean ranks between all pairs of algorithms."""

from collections.abc import Sequence
from math import comb, sqrt

import numpy as np
from scipy import special

from qarmine.stats.inference.nonparametric import (
    chance_of_agreement,
    holm,
    normal_p,
    rank_error,
    step_down,
)


def all_pairs(ranks: np.ndarray) -> dict[str, list[float]]:
    """Test each pair, from the ranks by dataset and algorithm.

    Each kind of p-value has a list, in the order of `itertools.combinations`.
    """
    n, k = ranks.shape
    first, second = np.triu_indices(k, 1)
    means = ranks.mean(axis=0)
    gaps = means[first] - means[second]
    p = [normal_p(gap / rank_error(n, k)) for gap in gaps]
    nemenyi = range_p(sqrt(2) * np.abs(gaps) / rank_error(n, k), k)
    if (ranks == ranks[0]).all():  # Conover's variance is 0, and would make any gap certain
        conover = np.where(gaps == 0, 1, chance_of_agreement(ranks))
    else:
        degrees = (n - 1) * (k - 1)
        error = sqrt(2 * np.square(ranks - means).sum() / (n * degrees))
        conover = 2 * special.stdtr(degrees, -np.abs(gaps) / error)
    return {
        "p": p,
        "shaffer": shaffer(p, k),
        "nemenyi": nemenyi.tolist(),
        "conover": holm(conover.tolist()),
        "conover_unadjusted": conover.tolist(),
    }


def range_p(ranges: np.ndarray, k: int) -> np.ndarray:
    """Give the chance that `k` standard normal values span more than each of these ranges.

    This is `scipy.stats.studentized_range`, whose import would take a fifth of a report's time.
    """
    largest, step = np.linspace(-10, 30, 801, retstep=True)
    below = special.ndtr(largest)
    far_below = special.ndtr(largest - ranges[:, None]) / below
    some_far_below = -special.expm1((k - 1) * special.log1p(-far_below))
    density = k * np.exp(-(largest**2) / 2) / sqrt(2 * np.pi) * below ** (k - 1)
    return np.minimum(1, step * some_far_below @ density)


def shaffer(p: Sequence[float], k: int) -> list[float]:
    """Adjust the p-values of all pairs of `k` algorithms by Shaffer's static procedure.

    It is Holm's, but counts only the hypotheses that can still be true together.

    >>> shaffer([0.01, 0.02, 0.04], 3)
    [0.03, 0.03, 0.04]
    """
    # Bit s of possible[size] is set if exactly s pairs can be equal among `size` algorithms.
    possible = [1]
    for size in range(1, k + 1):
        possible.append(0)
        for n_alike in range(1, size + 1):  # one group of equal algorithms, and then the rest
            possible[size] |= possible[size - n_alike] << comb(n_alike, 2)
    # With `left` hypotheses not yet rejected, take the highest set bit up to that.
    most_true = [(possible[k] % (2 << left)).bit_length() - 1 for left in range(len(p), 0, -1)]
    return step_down(p, np.sort(p) * most_true)
