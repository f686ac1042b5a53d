"""Outcomes that depend on two or three columns together, though on none alone.

Each column is reduced to a few *halves*: conditions that hold in about half of the rows. When an
outcome follows the parity of some halves (an exclusive or), any two columns look independent.
"""

import math
from itertools import product

import numpy as np

from qarmine.compiling.intrinsics import popcount
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel
from qarmine.miners.sieve.outcome import Outcome
from qarmine.miners.sieve.prepare.bins import Bins, new_terms
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.significance.costs import nats
from qarmine.profiling.cuts import Cuts

_MOST_ROWS = 4096
_MOST_WORDS = 30_000_000  # of bitmaps that are read, for the groups of each size
_MOST_LABELS = 4  # of a column, that serve as halves


def find_interactions(
    table: Prepared, bins: Bins, outcomes: list[Outcome], max_terms: int
) -> list[tuple[float, list[np.ndarray]]]:
    """Give for each outcome the χ² of its clearest interaction, and an antecedent for each corner.

    On wide tables only the first outcomes are tried, and only with pairs, or not at all.
    """
    columns = np.flatnonzero(table.antecedents).tolist()
    halves = np.array([(c, *half) for c in columns for half in _halves(table.cuts[c])])
    cells = bins.fine[:, :_MOST_ROWS]
    own = cells[halves[:, 0]]
    bitmaps = bitmap.as_bitmaps((own >= halves[:, 1:2]) & (own < halves[:, 2:]))
    found: list[tuple[float, list[np.ndarray]]] = [(0.0, [])] * len(outcomes)
    for size in range(2, min(max_terms, 3) + 1):
        n_groups = math.comb(len(halves), size)
        n_tried = _MOST_WORDS // (n_groups * (bitmaps.shape[1] + size) + 1)
        for number, outcome in enumerate(outcomes[:n_tried]):
            values = outcome.values[cells[outcome.column]]
            is_high = values > np.nanmedian(values) if outcome.is_number else values == 1
            free = np.flatnonzero(table.causes_of(outcome.column)[halves[:, 0]])
            (highs,) = bitmap.as_bitmaps(is_high[None])
            margin, *group = _best_parity(bitmaps[free], halves[free, 0], highs, len(values), size)
            gain = margin * bins.fine.shape[1] / len(values)
            if margin > 2 * nats(n_groups + 1.0) and gain > found[number][0]:
                found[number] = gain, _corners(bins, halves[free[group[:size]]].tolist())
    return found


def _corners(bins: Bins, halves: list[list[int]]) -> list[np.ndarray]:
    """Give an antecedent for each way to negate some of these halves."""
    choices = [[(*half, negated) for negated in (0, 1)] for half in halves]
    return [new_terms(bins, *corner) for corner in product(*choices)]


def _halves(cuts: Cuts) -> list[tuple[int, int]]:
    """List the commonest labels, or else the lower half of the values and the middle half."""
    if cuts.n_labels:
        return [(i, i + 1) for i in range(min(cuts.n_labels, _MOST_LABELS))]
    quarters = 4 * np.cumsum(cuts.sizes[:-1]) / cuts.sizes.sum()
    low, middle, high = (1 + np.abs(quarters - np.arange(1, 4)[:, None]).argmin(axis=1)).tolist()
    return [(0, middle), (low, high)] if low < high else [(0, middle)]


@kernel
def _best_parity(
    halves: np.ndarray, columns: np.ndarray, outcome: np.ndarray, n: int, size: int
) -> tuple[float, int, int, int]:
    """Find the `size` halves whose parity tells most about an outcome, beyond any one of them.

    `halves` and `outcome` are bitmaps of n rows, and `columns` has each half's column. Returns the
    margin, as a χ², and the positions of the halves.
    """
    best, y = (0.0, 0, 0, 0), bitmap.count(outcome)
    alone, parity = np.empty(len(halves)), np.zeros(len(outcome), np.uint64)
    for half in range(len(halves)):
        alone[half] = _chi_square(parity, halves[half], outcome, n, y)

    for first in range(len(halves)):
        # For groups of two, `second` is `first` again and is left out of the parity.
        for second in range(first, first + 1) if size == 2 else range(first):
            if size > 2 and columns[second] == columns[first]:
                continue
            for word in range(len(parity)):
                parity[word] = halves[first, word] ^ (halves[second, word] * np.uint64(size > 2))
            for last in range(second):
                margin = _chi_square(parity, halves[last], outcome, n, y)
                margin -= 2 * max(alone[first], alone[second], alone[last])
                if margin > best[0] and columns[last] != columns[second]:
                    best = margin, first, last, second
    return best


@inline
def _chi_square(parity: np.ndarray, half: np.ndarray, outcome: np.ndarray, n: int, y: int) -> float:
    """Give the χ² of the outcome on the exclusive or of two bitmaps."""
    x = xy = 0
    for word in range(len(outcome)):
        odd = parity[word] ^ half[word]
        x += popcount(odd)
        xy += popcount(odd & outcome[word])
    excess = float(xy * n - x * y)
    return n * excess * excess / max(x * (n - x) * y * (n - y), 1)
