"""The row index: each column sorted once, with bitmaps of the rows below some of its values.

A column's distinct values are its *levels*. Levels are numbered through the whole table, and each
column ends with one extra level that holds NaN, which its missing cells point to. The rows of an
interval are then those of a range of levels, and a *prefix* is a bitmap of the rows below some
level. Small tables get a prefix at every level; large ones at evenly spaced ranks.
"""

from typing import Any, NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import choose
from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import add_row, as_bitmaps, n_words, new_bitmaps
from qarmine.core.compile import inline, kernel
from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import Dataset
from qarmine.data.limits import Size
from qarmine.errors import LimitError
from qarmine.progress import step, tracked
from qarmine.threads import do_in_threads, in_threads

MAX_CELLS = 250_000_000
_BITMAP_BYTES = 16 << 20  # prefixes beyond the minimum are added while they fit a CPU cache
MIN_PREFIXES = 64
_REAL_STEP = 0.0001

NO_ROWS, ALL_ROWS = 0, 1  # the first two bitmaps

COLUMN = np.dtype(
    [
        ("low", "f8"),  # the domain
        ("high", "f8"),
        ("step", "f8"),  # a distance that no two of its values are closer than
        ("first", "u4"),  # its levels are first to stop - 1, and `stop` holds NaN
        ("stop", "u4"),
        ("known", "u4"),  # the bitmap of the rows that a test of it is judged on
        ("whole", "?"),  # it holds whole numbers only
        ("nominal", "?"),
        ("flag", "?"),  # its blanks mean absent, so they are known, and satisfy a negation
    ],
    align=True,
)
Edge = Any  # a record of EDGE
EDGE = np.dtype(
    [
        ("rank", "u4"),  # how many rows lie below this level
        ("nearest", "u4"),  # the prefix that holds most nearly as many
    ]
)


@by_reference
class Index(NamedTuple):
    columns: np.ndarray  # COLUMN, (columns,)
    levels: np.ndarray  # float64, (levels,): the value of each level
    edges: np.ndarray  # EDGE, (levels,)
    row_levels: np.ndarray  # uint32, (columns, rows): the level of each cell
    order: np.ndarray  # uint32, (columns, rows): the rows by ascending value, missing ones last
    bitmaps: np.ndarray  # uint64, (prefixes, words)
    bitmap_ranks: np.ndarray  # uint32, (prefixes,): how many rows each holds
    has_unknowns: bool  # some column is not known in every row


def check_index_size(size: Size) -> None:
    if size.n_columns * size.n_rows > MAX_CELLS:
        raise LimitError(
            f"{size.source}: {size.n_rows:,} rows × {size.n_columns:,} columns exceed the "
            f"{MAX_CELLS:,} cells that this algorithm takes; drop columns or sample the rows"
        )


@step("indexing")
def build_index(dataset: Dataset, bitmap_bytes: int = _BITMAP_BYTES) -> Index:
    n_columns, n_rows = dataset.values.shape
    check_index_size(Size(dataset.name, n_rows, n_columns))
    n_prefixes = max(MIN_PREFIXES, bitmap_bytes // (8 * n_words(n_rows) * n_columns))
    spacing = -(-n_rows // n_prefixes)

    # Room for the worst case: the system hands out memory only where it is written to.
    levels = np.empty(n_columns * (n_rows + 1))
    edges = np.empty(len(levels), EDGE)
    bitmap_ranks = np.empty(2 + n_columns * (2 * min(n_prefixes, n_rows) + 2), np.uint32)
    bitmap_ranks[[NO_ROWS, ALL_ROWS]] = 0, n_rows
    columns = np.zeros(n_columns, COLUMN)
    order, row_levels = np.empty((2, n_columns, n_rows), np.uint32)

    blanks, n_cells = blanks_of(dataset), n_columns * n_rows
    n_levels, n_bitmaps = 0, ALL_ROWS + 1
    ascending = in_threads(lambda i: _sort(dataset.values[i], order[i]), range(n_columns), n_cells)
    for i, values in enumerate(tracked(ascending, n_columns)):
        first, attribute = n_levels, dataset.attributes[i]
        stop = _list_levels(values, order[i], first, levels, edges, row_levels[i])
        n_levels = stop + 1
        n_bitmaps = _place_prefixes(edges[first:n_levels], spacing, bitmap_ranks, n_bitmaps)
        whole, nominal = attribute.kind != "real", attribute.kind == "nominal"
        gap = 1 if whole else np.diff(levels[first:stop] / 2).min(initial=_REAL_STEP)
        # A column's last prefix holds the rows in which it is filled.
        known = n_bitmaps - 1 if blanks.is_partial[i] else ALL_ROWS
        flag = blanks.is_flag[i]
        columns[i] = attribute.low, attribute.high, gap, first, stop, known, whole, nominal, flag

    bitmaps = new_bitmaps(n_bitmaps, n_rows)
    bitmaps[ALL_ROWS] = as_bitmaps(np.ones((1, n_rows), bool))
    firsts, lasts = (edges["nearest"][columns[end]].tolist() for end in ("first", "stop"))
    do_in_threads(
        lambda i: _fill_bitmaps(bitmaps, bitmap_ranks, order[i], firsts[i], lasts[i]),
        range(n_columns),
        n_cells,
    )
    return Index(
        columns=columns,
        levels=levels[:n_levels],
        edges=edges[:n_levels],
        row_levels=row_levels,
        order=order,
        bitmaps=bitmaps,
        bitmap_ranks=bitmap_ranks,
        has_unknowns=bool(blanks.is_partial.any()),
    )


def _sort(cells: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Write the rows to `order` by ascending value, missing ones last, and give those values.

    Sorting whole numbers is several times faster than `argsort`. So each row's number takes the
    place of the last bits of its value, and the few rows that differ only there are mended after.
    """
    values = np.asarray(cells, float)
    row_bits = 2 ** len(values).bit_length() - 1
    keys = np.fmin(values, np.inf).view(np.int64)  # NaN becomes infinity, and so sorts last
    keys ^= keys >> 63 & np.iinfo(np.int64).max  # negative floats ascend as their bits descend
    keys &= ~row_bits
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= row_bits
    ascending = values.take(keys)
    if (ascending[1:] < ascending[:-1]).any():
        mended = np.argsort(ascending, kind="stable")
        keys, ascending = keys[mended], ascending[mended]
    order[:] = keys
    return ascending


@kernel
def _list_levels(
    ascending: np.ndarray,
    order: np.ndarray,
    first: int,
    levels: np.ndarray,
    edges: np.ndarray,
    row_levels: np.ndarray,
) -> int:
    """Write one column's levels from position `first` on, and return that of its NaN level."""
    stop, n_known = first, 0
    for rank in range(len(order)):
        row, value = order[rank], ascending[rank]
        if np.isnan(value):
            row_levels[row] = stop
            continue
        if stop == first or value != levels[stop - 1]:
            levels[stop], edges[stop].rank = value + 0.0, n_known  # which turns -0.0 into 0.0
            stop += 1
        row_levels[row] = stop - 1
        n_known += 1
    levels[stop], edges[stop].rank = np.nan, n_known
    return stop


@kernel
def _place_prefixes(
    edges: np.ndarray, spacing: int, bitmap_ranks: np.ndarray, n_bitmaps: int
) -> int:
    """Number one column's prefixes from `n_bitmaps` on, and return the next free number.

    They are at most `spacing` rows or a single level apart. Each level is told its nearest.
    """
    last = len(edges) - 1
    for level in range(len(edges)):
        rank = edges[level].rank
        if level in (0, last) or edges[level + 1].rank > bitmap_ranks[n_bitmaps - 1] + spacing:
            earlier = level - 1
            while level and 2 * edges[earlier].rank > bitmap_ranks[n_bitmaps - 1] + rank:
                edges[earlier].nearest = n_bitmaps
                earlier -= 1
            bitmap_ranks[n_bitmaps] = rank
            n_bitmaps += 1
        edges[level].nearest = n_bitmaps - 1
    return n_bitmaps


@kernel
def _fill_bitmaps(
    bitmaps: np.ndarray, ranks: np.ndarray, order: np.ndarray, first: int, last: int
) -> None:
    """Fill one column's prefixes, each from the one before. The first stays empty."""
    for bitmap in range(first, last):
        below, bits = bitmaps[bitmap], bitmaps[bitmap + 1]
        for word in range(len(bits)):
            bits[word] = below[word]
        for rank in range(ranks[bitmap], ranks[bitmap + 1]):
            add_row(bits, order[rank])


@inline
def value_at(index: Index, column: int, row: int) -> float:
    """Read a cell; a missing one is NaN."""
    return index.levels[index.row_levels[column, row]]


@inline
def levels_within(index: Index, column: int, low: float, high: float) -> tuple[int, int]:
    """Find the levels first to stop - 1 that lie in [low, high].

    The two binary searches run in step and without branches, so the processor overlaps them.
    """
    first = stop = np.uint64(index.columns[column].first)
    span = np.uint64(index.columns[column].stop - first + np.uint64(1))
    while span > 1:
        half = span >> np.uint64(1)
        probe = half - np.uint64(1)
        first = choose(index.levels[first + probe] < low, first + half, first)
        stop = choose(index.levels[stop + probe] <= high, stop + half, stop)
        span -= half
    return first, max(first, stop)  # type: ignore[return-value]
