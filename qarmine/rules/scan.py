"""The rows of each condition, found by reading the data itself.

The referee counts this way so that its numbers do not depend on the index that the search used.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from qarmine.core.bitmap import Bitmap, add_row, add_rows_within, new_bitmaps
from qarmine.core.compile import kernel, routine
from qarmine.core.sorting import count_below
from qarmine.rules.merging import MAX_ITEMS, Weighted, merge_equal_rows, unmerged
from qarmine.rules.ruleset import Conditions, RuleSet

_BLOCK_BYTES = 128 << 20
_RULES_WORTH_MERGING = 200
_FEW_INTERVALS = 32  # up to here, a pass over the column for each interval is quickest


def condition_bitmaps(conditions: Conditions, values: np.ndarray) -> np.ndarray:
    """Find the rows of every condition in a (columns, rows) table: shape (conditions, words)."""
    bitmaps = new_bitmaps(len(conditions.column), values.shape[1])
    _scan_block(conditions, values, 0, values.shape[1], bitmaps)
    return bitmaps


def as_floats(cells: np.ndarray) -> np.ndarray:
    """Give a column as float64. NumPy widens float16 slowly, and baskets have many such cells."""
    if cells.dtype == np.float16:
        return _look_up(_every_float16(), np.ascontiguousarray(cells).view(np.uint16))
    return np.ascontiguousarray(cells, float)


@cache
def _every_float16() -> np.ndarray:
    with np.errstate(invalid="ignore"):  # some of them are signalling NaNs
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(float)


@kernel
def _look_up(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    found = np.empty(len(keys))
    for i in range(len(keys)):
        found[i] = table[keys[i]]
    return found


class ItemBitmaps:
    """The rows of every item of a rule set, as (items, words) bitmaps of one block of rows each.

    Many conditions on many rows would not fit in memory at once. Usually there is one block, which
    is then scanned only once.
    """

    def __init__(self, rules: RuleSet, values: np.ndarray, block_bytes: int = _BLOCK_BYTES) -> None:
        self._rules, self._values = rules, values
        self.n_items = rules.n_conditions + len(rules.any_of)
        self._block_rows = 64 * max(1, block_bytes // (8 * max(self.n_items, 1)))
        self._only_block = self._block(0) if values.shape[1] <= self._block_rows else None

    def __iter__(self) -> Iterator[np.ndarray]:
        if self._only_block is not None:
            return iter([self._only_block])
        return map(self._block, range(0, self._values.shape[1], self._block_rows))

    def weighted(self) -> Iterator[Weighted]:
        """The blocks, for those who only count: equal rows are merged where that pays."""
        if self._only_block is not None:
            return iter([self._only_weighted])
        return map(self._weighted, self)

    @cached_property
    def _only_weighted(self) -> Weighted:
        return self._weighted(next(iter(self)))

    def _weighted(self, bitmaps: np.ndarray) -> Weighted:
        pays = self.n_items <= MAX_ITEMS and len(self._rules) >= _RULES_WORTH_MERGING
        return merge_equal_rows(bitmaps) if pays and bitmaps.size else unmerged(bitmaps)

    def _block(self, start: int) -> np.ndarray:
        stop = min(start + self._block_rows, self._values.shape[1])
        bitmaps = new_bitmaps(self.n_items, stop - start)
        _scan_block(self._rules.conditions, self._values, start, stop, bitmaps)
        for item, branches in enumerate(self._rules.any_of, self._rules.n_conditions):
            for branch in branches:
                bitmaps[item] |= np.bitwise_and.reduce(bitmaps[list(branch)])
        return bitmaps


def _scan_block(
    conditions: Conditions, values: np.ndarray, start: int, stop: int, bitmaps: np.ndarray
) -> None:
    by_column = np.argsort(conditions.column, kind="stable")
    columns, firsts = np.unique(conditions.column[by_column], return_index=True)
    for column, (first, end) in zip(columns, pairwise([*firsts, len(by_column)]), strict=True):
        cells = as_floats(values[column, start:stop])
        _scan_column(conditions, by_column[first:end], cells, bitmaps)


@kernel
def _scan_column(
    conditions: Conditions,
    chosen: np.ndarray,
    cells: np.ndarray,
    bitmaps: np.ndarray,
) -> None:
    known = np.zeros(bitmaps.shape[1], np.uint64)
    for condition in chosen:
        if conditions.negated[condition]:
            add_rows_within(known, cells, -np.inf, np.inf)
            break
    for condition in chosen:
        bits = bitmaps[condition]
        start, stop = conditions.starts[condition], conditions.starts[condition + 1]
        low, high = conditions.low[start:stop], conditions.high[start:stop]
        if len(low) > _FEW_INTERVALS and _ascends(high) and _ascends(low):
            _add_rows_within_any(bits, cells, low, high)
        else:
            for i in range(len(low)):
                add_rows_within(bits, cells, low[i], high[i])
        if conditions.negated[condition]:
            for word in range(len(bits)):
                bits[word] ^= known[word]


@routine
def _ascends(bounds: np.ndarray) -> bool:
    n_falls = 0
    for i in range(1, len(bounds)):
        n_falls += bounds[i] < bounds[i - 1]
    return n_falls == 0


@routine
def _add_rows_within_any(
    bits: Bitmap, cells: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """Add the rows in any of many ascending intervals, such as a large set of labels."""
    for row in range(len(cells)):
        nearest = count_below(high, cells[row])
        if nearest < len(low) and low[nearest] <= cells[row]:
            add_row(bits, row)
