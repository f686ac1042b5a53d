"""Ascending lists: searching, sorting and joining them.

Many lists share one array, in which list i is `entries[starts[i]:starts[i + 1]]`.
"""

import numpy as np

from qarmine.compiling.intrinsics import choose, prefetch, signed
from qarmine.core.compile import inline, kernel, routine

_AHEAD = 8  # lists


@inline
def copy_to(target: np.ndarray, source: np.ndarray) -> None:
    """Copy a list to the start of another. Assigning to a slice could allocate."""
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def transpose(starts: np.ndarray, entries: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each number below `size`, list the lists that hold it. Returns starts and entries."""
    ends = np.zeros(size + 2, np.int64)
    for entry in entries:
        ends[entry + 2] += 1
    for i in range(size):
        ends[i + 2] += ends[i + 1]
    owners = np.empty(len(entries), np.uint32)
    for owner in range(len(starts) - 1):
        for entry in entries[starts[owner] : starts[owner + 1]]:
            owners[np.uint64(ends[entry + 1])] = owner
            ends[entry + 1] += 1
    return ends[:-1], owners


@inline
def fetch_ahead(starts: np.ndarray, entries: np.ndarray, chosen: np.ndarray, place: int) -> None:
    """Start loading the lists that come soon after `chosen[place]`, which lie far apart."""
    if place + 2 * _AHEAD < len(chosen):
        prefetch(starts, signed(chosen[np.uint64(place + 2 * _AHEAD)]))
        soon = chosen[np.uint64(place + _AHEAD)]
        prefetch(entries, starts[soon])
        prefetch(entries, starts[soon + 1] - 1)


@inline
def holds_all(held: np.ndarray, wanted: np.ndarray) -> bool:
    """Say whether one ascending list contains another."""
    at = 0
    for entry in wanted:
        while at < len(held) and held[at] < entry:
            at += 1
        if at == len(held) or held[at] != entry:
            return False
    return True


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
