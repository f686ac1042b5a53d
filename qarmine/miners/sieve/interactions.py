"""The second screening: outcomes that depend on two or three columns though on none alone.

Each column is reduced to a few *halves*, conditions that hold in about half of the rows. When an
outcome follows the parity of some halves (an exclusive or), any two columns look independent.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from qarmine.compiling.intrinsics import popcount
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel
from qarmine.core.rng import new_rng, sample
from qarmine.miners.sieve.grid import Grid, new_draft
from qarmine.miners.sieve.specialiser import Specialiser
from qarmine.profiling.cuts import Cuts

LEAST_INTERACTION = 0.5  # of the best simple rule's merit; a weaker one would not be selected
_HALF = np.dtype([("column", "i8"), ("start", "i8"), ("stop", "i8")])
_MOST_ROWS = 4096
_MOST_WORDS = {2: 60_000_000, 3: 15_000_000}  # the work allowed, by the number of halves combined
_GROUP_WORK = 8  # for each group of halves, besides the words of its bitmap
_MOST_LABELS = 4  # of a column, that serve as halves
_KEPT = 6  # interactions of each size
_CLEAR_MARGIN = 3.5  # in standard errors, over the best of the halves alone


def interaction_drafts(
    specialiser: Specialiser, outcome_order: np.ndarray, least: float
) -> Iterator[np.ndarray]:
    """Yield the drafts of the clearest interactions whose correlation φ is above `least`.

    On wide tables only the first columns of `outcome_order` are tried as the outcome.
    """
    grid, table = specialiser.sample, specialiser.table
    listed = [(c, *half) for c, cuts in enumerate(table.cuts) for half in _halves(cuts)]
    halves = np.array(listed, _HALF)
    n = min(grid.bins.shape[1], _MOST_ROWS)
    rows = sample(new_rng(0, "interactions"), grid.bins.shape[1], n)
    bins = grid.bins[:, rows][halves["column"]]
    inside = (bins >= halves["start"][:, None]) & (bins < halves["stop"][:, None])
    bitmaps = bitmap.as_bitmaps(inside)

    conditions = np.flatnonzero(grid.columns["antecedent"][halves["column"]])
    outcomes = [i for c in outcome_order for i in np.flatnonzero(halves["column"] == c)]
    for size in range(2, min(specialiser.max_length, 4)):
        work = math.comb(len(conditions), size) * (bitmaps.shape[1] + _GROUP_WORK)
        n_outcomes = max(_MOST_WORDS[size] // max(work, 1), _MOST_LABELS if size == 2 else 0)
        found = []
        for outcome in outcomes[:n_outcomes]:
            is_barred = table.relations.barred_from(halves["column"][outcome])
            others = conditions[~is_barred[halves["column"][conditions]]]
            margins, groups = _best_parities(
                bitmaps[others], halves["column"][others], bitmaps[outcome], n, size, least
            )
            found += [
                (margin, outcome, others[group[:size]])
                for margin, group in zip(margins, groups, strict=True)
                if margin
            ]
        for _, outcome, group in sorted(found, key=lambda entry: -entry[0])[:_KEPT]:
            yield from _corners(grid, halves[[outcome, *group]], inside[[outcome, *group]])


def _halves(cuts: Cuts) -> list[tuple[int, int]]:
    """List the commonest labels, or else the lower half of the values and the middle half."""
    if cuts.n_labels:
        return [(i, i + 1) for i in range(min(cuts.n_labels, _MOST_LABELS))]
    shares_below = np.cumsum(cuts.sizes[:-1]) / cuts.sizes.sum()
    if len(shares_below) == 0:
        return []
    low, middle, high = (1 + int(np.abs(shares_below - q).argmin()) for q in (0.25, 0.5, 0.75))
    return [(0, middle), (low, high)] if low < high else [(0, middle)]


def _corners(grid: Grid, halves: np.ndarray, inside: np.ndarray) -> Iterator[np.ndarray]:
    """Yield a draft for each way of negating the halves after the first, which is the outcome.

    The outcome is negated where the antecedent makes it less likely.
    """
    for signs in product((False, True), repeat=len(halves) - 1):
        rows = (inside[1:] != np.array(signs)[:, None]).all(axis=0)
        is_opposed = inside[0, rows].sum() * len(rows) < rows.sum() * inside[0].sum()
        ranges = zip(halves.tolist(), (is_opposed, *signs), strict=True)
        yield new_draft(grid, *((*half, sign) for half, sign in ranges))


@kernel
def _best_parities(
    halves: np.ndarray, columns: np.ndarray, outcome: np.ndarray, n: int, size: int, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find the groups of `size` halves whose parity tells most about an outcome, beyond any one.

    `halves` and `outcome` are bitmaps of n rows, and `columns` has each half's column. Returns the
    margin in z-score of each group, or 0 where none was found, and the positions of its halves.
    """
    margins, groups = np.zeros(_KEPT), np.zeros((_KEPT, 3), np.int64)
    to_beat, weakest = _CLEAR_MARGIN, 0
    y = bitmap.count(outcome)
    alone, parity = np.empty(len(halves)), np.zeros(len(outcome), np.uint64)
    for half in range(len(halves)):
        alone[half] = _z_score(parity, halves[half], outcome, n, y)

    for first in range(len(halves)):
        # For groups of two, `second` is `first` again and is left out of the parity.
        for second in range(first + 1) if size == 3 else range(first, first + 1):
            if size == 3 and columns[second] == columns[first]:
                continue
            for word in range(len(parity)):
                parity[word] = halves[first, word] ^ (halves[second, word] * np.uint64(size == 3))
            for last in range(second):
                z = _z_score(parity, halves[last], outcome, n, y)
                margin = z - max(alone[first], alone[second], alone[last])
                if (
                    margin > to_beat
                    and z > least * math.sqrt(n)
                    and columns[last] != columns[second]
                ):
                    margins[weakest] = margin
                    groups[weakest, 0], groups[weakest, 1], groups[weakest, 2] = first, last, second
                    for kept in range(_KEPT):
                        weakest = kept if margins[kept] < margins[weakest] else weakest
                    to_beat = max(to_beat, margins[weakest])
    return margins, groups


@inline
def _z_score(parity: np.ndarray, half: np.ndarray, outcome: np.ndarray, n: int, y: int) -> float:
    """Give the absolute z-score of the outcome on the exclusive or of two bitmaps."""
    x = xy = 0
    for word in range(len(outcome)):
        odd = parity[word] ^ half[word]
        x += popcount(odd)
        xy += popcount(odd & outcome[word])
    return abs(xy * n - x * y) / math.sqrt(max(x * (n - x) * y * (n - y) / n, 1.0))
