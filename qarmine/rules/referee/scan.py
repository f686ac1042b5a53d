"""The rows of each condition, found by reading the data itself.

The referee counts this way so that its numbers do not depend on the index that the search used.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from qarmine.core.bitmap import (
    Bitmap,
    add_all_rows,
    add_row,
    add_rows_within,
    new_bitmaps,
    remove_row,
)
from qarmine.core.compile import kernel, routine
from qarmine.core.lists import count_below
from qarmine.data.dataset import Dataset
from qarmine.data.parts import cells_of
from qarmine.data.sparse import Baskets
from qarmine.rules.referee.merging import MAX_ITEMS, MergedRows, merge_equal_rows, unmerged
from qarmine.rules.ruleset import Conditions, RuleSet
from qarmine.threads import do_in_threads

_BLOCK_BYTES = 128 << 20  # for the bitmaps of one block of rows
_CACHED_ROWS = 1 << 16  # so many cells stay in the cache for all the conditions on a column
_RULES_WORTH_MERGING = 200
_FEW_INTERVALS = 32  # up to here, a pass over the column for each interval is quickest


def condition_bitmaps(
    conditions: Conditions, values: np.ndarray, flags: np.ndarray | None = None
) -> np.ndarray:
    """Find the rows of every condition in a (columns, rows) table: shape (conditions, words).

    `flags` marks the conditions whose negation holds on a blank.
    """
    bitmaps = new_bitmaps(len(conditions.column), values.shape[1])
    if isinstance(values, Baskets):
        _scan_baskets(conditions, flags, values, range(values.shape[1]), bitmaps)
    else:
        _scan_block(conditions, flags, lambda column: values[column], bitmaps)
    return bitmaps


def as_floats(cells: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(cells, float)


class ItemBitmaps:
    """The rows of every item of a rule set, as (items, words) bitmaps of one block of rows each.

    Many conditions on many rows would not fit in memory at once. Usually there is one block, which
    is then scanned only once.

    If some condition cannot be judged on every row, more bitmaps follow those of the items.
    `known[item]` numbers the bitmap of the rows that an item is judged on. An OR holds only on
    those rows; `unrestricted[item]` numbers the bitmap of the rows where any of its branches holds.
    """

    def __init__(self, rules: RuleSet, dataset: Dataset, block_bytes: int = _BLOCK_BYTES) -> None:
        self._rules, self._values = rules.settled(dataset), dataset.values
        self.n_rows = dataset.n_rows
        self.n_items = self.n_bitmaps = rules.n_conditions + len(rules.any_of)
        self.unrestricted = np.arange(self.n_items)
        self.known: np.ndarray | None = None
        self._known_on: dict[tuple[int, ...], int] = {}  # a bitmap for each set of columns
        if (partial := self._rules.takes_rows_out(dataset)).any():
            self._make_room_for_known_rows(partial)
        self._block_rows = 64 * max(1, block_bytes // (8 * max(self.n_bitmaps, 1)))
        self._only_block = self._block(0) if self.n_rows <= self._block_rows else None

    def _make_room_for_known_rows(self, partial: np.ndarray) -> None:
        """Number the further bitmaps, given the conditions that cannot be judged on every row."""
        rules, columns = self._rules, self._rules.source_columns.tolist()
        self.unrestricted[rules.n_conditions :] += len(rules.any_of)
        first = self.n_items + len(rules.any_of)
        self.known = np.empty(self.n_items, np.int32)
        for item in range(self.n_items):
            needed = tuple(sorted({columns[c] for c in rules.conditions_in(item) if partial[c]}))
            self.known[item] = self._known_on.setdefault(needed, first + len(self._known_on))
        self.n_bitmaps = first + len(self._known_on)

    def __iter__(self) -> Iterator[np.ndarray]:
        if self._only_block is not None:
            return iter([self._only_block])
        return map(self._block, range(0, self.n_rows, self._block_rows))

    def weighted(self) -> Iterator[MergedRows]:
        """Yield the blocks for counting alone, with equal rows merged where that pays."""
        if self._only_block is not None:
            return iter([self._only_weighted])
        return map(self._weighted, self)

    @cached_property
    def _only_weighted(self) -> MergedRows:
        return self._weighted(next(iter(self)))

    def _weighted(self, bitmaps: np.ndarray) -> MergedRows:
        pays = self.n_bitmaps <= MAX_ITEMS and len(self._rules) >= _RULES_WORTH_MERGING
        return merge_equal_rows(bitmaps) if pays and bitmaps.size else unmerged(bitmaps)

    def _block(self, start: int) -> np.ndarray:
        """Fill in every bitmap for the block of rows that begins at `start`."""
        rules, values = self._rules, self._values
        rows = range(start, min(start + self._block_rows, self.n_rows))
        bitmaps = new_bitmaps(self.n_bitmaps, len(rows))

        def cells(column: int) -> np.ndarray:
            return cells_of(rules.attributes, values, column, slice(rows.start, rows.stop))

        if isinstance(values, Baskets) and len(rules.attributes) == len(values):
            _scan_baskets(rules.conditions, rules.flags, values, rows, bitmaps)
        else:
            _scan_block(rules.conditions, rules.flags, cells, bitmaps)
        for columns, place in self._known_on.items():
            bitmaps[place] = filled_rows(map(cells, columns), len(rows))
        for item, branches in enumerate(rules.any_of, rules.n_conditions):
            either = bitmaps[self.unrestricted[item]]
            for branch in branches:
                either |= np.bitwise_and.reduce(bitmaps[self.unrestricted[list(branch)]])
            if self.known is not None:
                bitmaps[item] = either & bitmaps[self.known[item]]
        return bitmaps


def filled_rows(columns: Iterable[np.ndarray], n_rows: int) -> Bitmap:
    """Find the rows in which all these columns are filled."""
    rows = np.ones(n_rows, bool)
    for cells in columns:
        rows &= ~np.isnan(cells)
    return np.packbits(np.pad(rows, (0, -len(rows) % 64)), bitorder="little").view(np.uint64)


def _scan_block(
    conditions: Conditions,
    flags: np.ndarray | None,
    cells: Callable[[int], np.ndarray],
    bitmaps: np.ndarray,
) -> None:
    """Fill in the conditions' bitmaps, reading each column once. `cells` gives its values."""
    flags = np.zeros(len(conditions.column), bool) if flags is None else flags
    by_column = np.argsort(conditions.column, kind="stable")
    columns, firsts = np.unique(conditions.column[by_column], return_index=True)
    shares = zip(columns.tolist(), pairwise([*firsts, len(by_column)]), strict=True)

    def scan(share: tuple[int, tuple[int, int]]) -> None:
        column, (first, stop) = share
        chosen, values = by_column[first:stop], as_floats(cells(column))
        for start in range(0, len(values), _CACHED_ROWS):
            part = values[start : start + _CACHED_ROWS]
            _scan_column(conditions, flags, chosen, part, bitmaps, start // 64)

    do_in_threads(scan, shares, bitmaps.size)


def _scan_baskets(
    conditions: Conditions,
    flags: np.ndarray | None,
    baskets: Baskets,
    rows: range,
    bitmaps: np.ndarray,
) -> None:
    """Fill in the conditions' bitmaps from the lists of each item's baskets.

    A condition has one answer for the baskets that hold its item, and one for the others.
    """
    # An item's one label has the code 0.
    n_within = np.append(0, np.cumsum((conditions.low <= 0) & (conditions.high >= 0)))
    if_present = (np.diff(n_within[conditions.starts]) > 0) != conditions.negated
    if_absent = conditions.negated & (False if flags is None else flags)
    lists = baskets.starts[conditions.column], baskets.starts[conditions.column + 1], baskets.rows
    _mark_baskets(lists, if_present, if_absent, rows.start, rows.stop, bitmaps)


@kernel
def _mark_baskets(
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    if_present: np.ndarray,
    if_absent: np.ndarray,
    start: int,
    stop: int,
    bitmaps: np.ndarray,
) -> None:
    firsts, ends, rows = lists
    for condition in range(len(firsts)):
        bits, own = bitmaps[condition], rows[firsts[condition] : ends[condition]]
        if if_absent[condition]:
            add_all_rows(bits, stop - start)
        for row in own[count_below(own, start) : count_below(own, stop)]:
            if if_present[condition]:
                add_row(bits, row - start)
            else:
                remove_row(bits, row - start)


@kernel
def _scan_column(
    conditions: Conditions,
    flags: np.ndarray,
    chosen: np.ndarray,
    cells: np.ndarray,
    bitmaps: np.ndarray,
    first_word: int,
) -> None:
    """Fill in the bitmaps of the `chosen` conditions for some cells, from `first_word` on."""
    n_words = (len(cells) + 63) // 64
    filled, every = np.zeros(n_words, np.uint64), np.zeros(n_words, np.uint64)
    add_all_rows(every, len(cells))
    for condition in chosen:
        if conditions.negated[condition]:
            add_rows_within(filled, cells, -np.inf, np.inf)
            break
    for condition in chosen:
        bits = bitmaps[condition, first_word : first_word + n_words]
        start, stop = conditions.starts[condition], conditions.starts[condition + 1]
        low, high = conditions.low[start:stop], conditions.high[start:stop]
        if len(low) > _FEW_INTERVALS and _ascends(high) and _ascends(low):
            _add_rows_within_any(bits, cells, low, high)
        else:
            for i in range(len(low)):
                add_rows_within(bits, cells, low[i], high[i])
        if conditions.negated[condition]:
            known = every if flags[condition] else filled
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
