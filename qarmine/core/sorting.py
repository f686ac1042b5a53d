"""Sorting short lists and searching sorted ones, without branches to mispredict."""

import numpy as np

from qarmine.core.compile import inline, routine
from qarmine.core.intrinsics import choose


@inline
def count_below(ascending: np.ndarray, value: float) -> np.uint64:
    """Count the numbers that are less than a value. All of them count as less than NaN."""
    at, span = np.uint64(0), np.uint64(len(ascending) + 1)
    while span > 1:
        half = span >> np.uint64(1)
        at = choose(value <= ascending[at + half - np.uint64(1)], at, at + half)
        span -= half
    return at


@routine
def sort_by(items: np.ndarray, keys: np.ndarray, scratch: np.ndarray) -> None:
    """Sort `items` in place by ascending `keys[item]`, using three rows of float64 `scratch`.

    Each item's place is the number of smaller keys. That is quadratic, but it vectorises and has no
    branch to mispredict, so for a few hundred items it is several times faster than merging.
    """
    own_keys, unsorted, n_tied = scratch[0], scratch[1], scratch[2]
    for i in range(len(items)):
        own_keys[i], unsorted[i], n_tied[i] = keys[items[i]], items[i], 0
    for i in range(len(items)):
        key, n_smaller = own_keys[i], 0
        for j in range(len(items)):
            n_smaller += own_keys[j] < key
        items[n_smaller + int(n_tied[n_smaller])] = unsorted[i]
        n_tied[n_smaller] += 1
