"""The rows of the frequent items, and the bitmaps in which a search intersects them.

Dense data has one bitmap for each item. Sparse data has lists, and a search *projects* them on the
first item of its itemsets: it gets short bitmaps, over that item's rows only, of the later items
that are frequent there. Later items are commoner, so these take about a bit for each item bought.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import fetch_ahead, transpose
from qarmine.data.dataset import Dataset
from qarmine.rules.referee.scan import condition_bitmaps
from qarmine.rules.ruleset import Conditions, starts_of

_SPARSE = 16  # lists are faster if under 1 / _SPARSE of the cells hold their item


@by_reference
class Database(NamedTuple):
    """The rows of each item, in bitmaps or, if `is_sparse`, in lists. The others are empty.

    Items are numbered from the rarest up. Item i is in the rows `rows[starts[i]:starts[i + 1]]`,
    and row r has the ascending items `row_items[row_starts[r]:row_starts[r + 1]]`.
    """

    counts: np.ndarray  # int64, (items,)
    n_rows: int
    is_sparse: bool
    bitmaps: np.ndarray  # uint64, (items, words)
    starts: np.ndarray  # int64
    rows: np.ndarray  # uint32
    row_starts: np.ndarray  # int64
    row_items: np.ndarray  # uint32


@by_reference
class Projection(NamedTuple):
    """Bitmaps of `width[0]` words. That of item i starts at `words[slots[i]]`."""

    words: np.ndarray  # uint64
    slots: np.ndarray  # int64, (items,)
    width: np.ndarray  # int64, (1,)
    tally: np.ndarray  # uint32, (items,): the rows that later items share with the projected one


def new_database(dataset: Dataset, items: Conditions, counts: np.ndarray) -> Database:
    n_rows, n_items = dataset.n_rows, len(counts)
    no_starts, no_list = np.zeros(1, np.int64), np.empty(0, np.uint32)
    if _SPARSE * counts.sum() >= n_items * n_rows:
        bitmaps = condition_bitmaps(items, dataset.values)
        return Database(counts, n_rows, False, bitmaps, no_starts, no_list, no_starts, no_list)
    if dataset.baskets is not None:
        rows = dataset.baskets.take_items(items.column).rows
    else:
        rows = np.empty(counts.sum(), np.uint32)
        _list_rows(condition_bitmaps(items, dataset.values), rows)
    starts, no_bitmaps = starts_of(counts), np.empty((n_items, 0), np.uint64)
    by_row = transpose(starts, rows, n_rows)
    return Database(counts, n_rows, True, no_bitmaps, starts, rows, *by_row)


@kernel
def _list_rows(bitmaps: np.ndarray, rows: np.ndarray) -> None:
    n_listed = 0
    for item in range(len(bitmaps)):
        n_listed += bitmap.list_rows(bitmaps[item], rows[n_listed:])


def rows_of(data: Database, item: int, scratch: np.ndarray) -> np.ndarray:
    """List an item's rows, in `scratch` if they are not listed already."""
    if data.is_sparse:
        return data.rows[data.starts[item] : data.starts[item + 1]]
    _list_rows(data.bitmaps[item : item + 1], scratch)
    return scratch[: data.counts[item]]


def new_projection(data: Database) -> Projection:
    n_items, n_words = data.bitmaps.shape
    words, slots = data.bitmaps.ravel(), n_words * np.arange(n_items)
    if data.is_sparse:
        widths = -(-data.counts // 64)
        words, n_words = np.empty((widths * np.arange(n_items, 0, -1)).max(), np.uint64), widths[-1]
    return Projection(words, slots, np.array([n_words]), np.zeros(n_items, np.uint32))


@inline
def words_of(projection: Projection, item: int, start: int, end: int) -> slice:
    """Say where some words of an item's bitmap are in `projection.words`."""
    return slice(projection.slots[item] + start, projection.slots[item] + end)


@routine
def project(
    data: Database, projection: Projection, item: int, min_count: int, cover: np.ndarray
) -> int:
    """Prepare for the itemsets that start with an item, and write its rows to `cover`.

    On sparse data that means tallying the later items in its rows, and making bitmaps of the
    frequent ones. Returns the work done.
    """
    words, slots, tally = projection.words, projection.slots, projection.tally
    if not data.is_sparse:
        bits = data.bitmaps[item]
        return bitmap.intersect(cover[: len(bits)], bits, bits) // 64
    rows, work = data.rows[data.starts[item] : data.starts[item + 1]], len(tally) - item
    width = projection.width[0] = (len(rows) + 63) // 64
    bitmap.add_all_rows(cover[:width], len(rows))
    for later in range(item + 1, len(tally)):
        tally[np.uint64(later)] = 0
    for place, row in enumerate(rows):
        fetch_ahead(data.row_starts, data.row_items, rows, place)
        at = np.uint64(data.row_starts[row + 1] - 1)
        while data.row_items[at] != item:
            tally[data.row_items[at]] += 1
            at -= bitmap.ONE
        work += data.row_starts[row + 1] - signed(at)
    end = width  # the items that are too rare share the first bitmap, which nothing reads
    for later in range(item + 1, len(tally)):
        is_frequent = tally[np.uint64(later)] >= min_count
        slots[np.uint64(later)] = end * is_frequent
        end += width * is_frequent
    if end == width:
        return work
    bitmap.clear(words[:end])
    for place, row in enumerate(rows):
        fetch_ahead(data.row_starts, data.row_items, rows, place)
        at, word = np.uint64(data.row_starts[row + 1] - 1), place >> 6
        bit = bitmap.ONE << np.uint64(place & 63)
        while data.row_items[at] != item:
            words[np.uint64(slots[data.row_items[at]] + word)] |= bit
            at -= bitmap.ONE
    return 4 * work + end
