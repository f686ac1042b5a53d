"""Baskets listed both ways, by item and by basket, and the counts that come from them."""

from typing import NamedTuple, cast

import numpy as np

from qarmine.core import bitmap
from qarmine.core.compile import from_python, inline, routine
from qarmine.core.lists import copy_to, transpose
from qarmine.data.sparse import Baskets
from qarmine.rules.referee.scan import condition_bitmaps
from qarmine.rules.ruleset import Conditions

_COMMON = 256  # an item in one basket of so many gets a bitmap

Itemset = tuple[int, ...]  # ascending


class BasketArrays(NamedTuple):
    """Item i is in the baskets `rows[starts[i]:starts[i + 1]]`.

    Basket b holds the items `row_items[row_starts[b]:row_starts[b + 1]]`.
    """

    starts: np.ndarray  # int64
    rows: np.ndarray  # uint32
    row_starts: np.ndarray  # int64
    row_items: np.ndarray  # uint32
    bitmaps: np.ndarray  # uint64, (common items, words): their baskets once more
    slots: np.ndarray  # int64, (items,): the number of each one's bitmap, or -1


class BasketIndex:
    """Finds and counts the baskets of an itemset, and remembers the counts."""

    def __init__(self, baskets: Baskets) -> None:
        self.n, self.counts = baskets.shape[1], baskets.counts
        by_row = transpose(baskets.starts, baskets.rows, self.n)
        common = np.flatnonzero(_COMMON * self.counts >= self.n)
        slots = np.full(len(baskets), -1)
        slots[common] = np.arange(len(common))
        zeros = np.zeros(len(common))
        bitmaps = condition_bitmaps(Conditions.of(common, zeros, zeros), cast(np.ndarray, baskets))
        self.arrays = BasketArrays(baskets.starts, baskets.rows, *by_row, bitmaps, slots)
        self.sizes = np.diff(self.arrays.row_starts)
        self._listed = np.empty(self.n, np.uint32)
        self._known: dict[Itemset, int] = {}

    def rows_with(self, itemset: Itemset) -> np.ndarray:
        """List the baskets that hold all these items."""
        count = _list_baskets(self.arrays, np.array(itemset), self._listed)
        self._known[itemset] = count
        return self._listed[:count].copy()

    def count(self, itemset: Itemset) -> int:
        if len(itemset) == 1:
            return int(self.counts[itemset[0]])
        return self._known[itemset] if itemset in self._known else len(self.rows_with(itemset))


@routine
def list_baskets(arrays: BasketArrays, itemset: np.ndarray, listed: np.ndarray) -> int:
    """Write to `listed` the baskets that hold all these items, and return their number.

    The baskets of the rarest item are thinned out by each of the others.
    """
    rarest = itemset[0]
    for item in itemset:
        if count_of(arrays, item) < count_of(arrays, rarest):
            rarest = item
    rows = arrays.rows[arrays.starts[rarest] : arrays.starts[rarest + 1]]
    copy_to(listed, rows)
    n_listed = len(rows)
    for item in itemset:
        if item != rarest:
            n_listed = _keep_holding(arrays, item, listed[:n_listed])
    return n_listed


@inline
def _keep_holding(arrays: BasketArrays, item: int, listed: np.ndarray) -> int:
    """Move the listed baskets that hold an item to the front, and return their number."""
    n_kept, at = 0, np.uint64(0)
    if arrays.slots[item] >= 0:
        bits = arrays.bitmaps[arrays.slots[item]]
        for row in listed:
            listed[np.uint64(n_kept)] = row
            n_kept += bitmap.has_row(bits, row)
        return n_kept
    holding = arrays.rows[arrays.starts[item] : arrays.starts[item + 1]]
    for row in listed:
        while at < len(holding) and holding[at] < row:
            at += bitmap.ONE
        listed[np.uint64(n_kept)] = row
        n_kept += bool(at < len(holding) and holding[at] == row)
    return n_kept


@inline
def count_of(arrays: BasketArrays, item: int) -> int:
    return arrays.starts[item + 1] - arrays.starts[item]


_list_baskets = from_python(list_baskets)
