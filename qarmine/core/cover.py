"""The rows that satisfy some genes, found by narrowing one gene at a time.

A `Cover` is only storage. Its size travels beside it as a plain integer, and says which form is
current: a cover of up to `len(cover.rows)` rows is listed there, and a larger one is a bitmap.
Start from `EVERY_ROW`:

    size = narrow(index, cover, EVERY_ROW, gene)
    size = narrow(index, cover, size, other_gene)
"""

import math
from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import choose, popcount, signed
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap, add_row, flip_row, has_row, remove_row
from qarmine.core.compile import inline, routine
from qarmine.core.gene import Gene, count_rows, holds, locate
from qarmine.core.index import ALL_ROWS, MIN_PREFIXES, NO_ROWS, Edge, Index, value_at

EVERY_ROW = signed(2**62)


@by_reference
class Cover(NamedTuple):
    bits: Bitmap
    rows: np.ndarray  # uint32
    flips: np.ndarray  # uint32: scratch, for the rows between two prefixes


def new_cover(n_rows: int) -> Cover:
    # Up to this size, visiting the rows is cheaper than a pass over a bitmap or a sorted column.
    longest_list = max(math.isqrt(n_rows), n_rows // 256)
    lists = (np.zeros(size, np.uint32) for size in (longest_list, n_rows // MIN_PREFIXES + 2))
    return Cover(bitmap.new_bitmap(n_rows), *lists)


@inline
def is_listed(cover: Cover, size: int) -> bool:
    return size <= len(cover.rows)


@inline
def narrow(index: Index, cover: Cover, size: int, gene: Gene) -> int:
    """Keep the rows where the gene holds, and return how many they are."""
    if is_listed(cover, size):
        return _narrow_list(index, cover.rows, size, gene)
    locate(index, gene)
    start, stop = index.edges[gene.first].rank, index.edges[gene.stop].rank
    if (size == EVERY_ROW) & (not gene.negated) & is_listed(cover, signed(stop) - start):
        order = index.order[gene.column]
        for rank in range(start, stop):
            cover.rows[rank - start] = order[rank]
        return signed(stop) - start
    size = _narrow_bitmap(index, cover, size == EVERY_ROW, gene)
    if is_listed(cover, size):
        bitmap.list_rows(cover.bits, cover.rows)
    return size


@inline
def _narrow_list(index: Index, rows: np.ndarray, size: int, gene: Gene) -> int:
    column, is_flag, n_kept = gene.column, index.columns[gene.column].flag, 0
    for i in range(size):
        row = rows[i]
        rows[np.uint64(n_kept)] = row
        n_kept += holds(gene, value_at(index, column, row), is_flag)
    return n_kept


@inline
def _narrow_bitmap(index: Index, cover: Cover, fresh: bool, gene: Gene) -> int:
    """Narrow a cover's bitmap. A `fresh` cover stands for every row, whatever its bits are."""
    first, stop, ranks = index.edges[gene.first], index.edges[gene.stop], index.bitmap_ranks
    lower, upper = first.nearest, stop.nearest
    if (ranks[lower] != first.rank) | (ranks[upper] != stop.rank):
        return _narrow_between_prefixes(index, cover, fresh, gene)
    known = choose(gene.negated, index.columns[gene.column].known, np.uint32(NO_ROWS))
    bitmaps, bits, size = index.bitmaps, cover.bits, 0
    for word in range(len(bits)):
        selected = bitmaps[lower, word] ^ bitmaps[upper, word] ^ bitmaps[known, word]
        kept = bits[word] = (bits[word] | _mask(fresh)) & selected
        size += popcount(kept)
    return size


@routine
def _narrow_between_prefixes(index: Index, cover: Cover, fresh: bool, gene: Gene) -> int:
    """Intersect with the prefixes nearest to the bounds, then flip the rows that lie between."""
    bits, order, n_flips = cover.bits, index.order[gene.column], 0
    first, stop = index.edges[gene.first], index.edges[gene.stop]
    if not fresh:  # only the rows of the cover are flipped
        for edge in (first, stop):
            for rank in _ranks_to_prefix(index, edge):
                cover.flips[np.uint64(n_flips)] = order[rank]
                n_flips += has_row(bits, order[rank])
    size = _keep_between(index, bits, fresh, first.nearest, stop.nearest, gene.negated)
    known = index.columns[gene.column].known
    if gene.negated & (known != ALL_ROWS):
        size = bitmap.keep_common(bits, index.bitmaps[known])
    if fresh:
        for edge in (first, stop):
            for rank in _ranks_to_prefix(index, edge):
                flip_row(bits, order[rank])
        return count_rows(index, gene)
    for i in range(n_flips):
        size += 1 - 2 * has_row(bits, cover.flips[i])
        flip_row(bits, cover.flips[i])
    return size


@inline
def _ranks_to_prefix(index: Index, edge: Edge) -> range:
    prefix = index.bitmap_ranks[edge.nearest]
    return range(min(edge.rank, prefix), max(edge.rank, prefix))


@inline
def _keep_between(
    index: Index, bits: Bitmap, fresh: bool, lower: int, upper: int, negated: bool
) -> int:
    """Keep the rows between two prefixes, or outside them if `negated`.

    On a long table memory sets the pace, so a prefix of no rows or of all is not read.
    """
    ranks, n_rows = index.bitmap_ranks, index.order.shape[1]
    reads_lower = (ranks[lower] > 0) & (ranks[lower] < n_rows)
    reads_upper = (ranks[upper] > 0) & (ranks[upper] < n_rows)
    inverts = negated ^ (ranks[lower] == n_rows) ^ (ranks[upper] == n_rows)
    below = index.bitmaps[choose(reads_lower, lower, upper)]
    above = index.bitmaps[choose(reads_upper, upper, lower)]
    size = 0
    for word in range(len(bits)):
        selected = below[word] & _mask(reads_lower) ^ above[word] & _mask(reads_upper)
        kept = bits[word] = (bits[word] | _mask(fresh)) & (selected ^ _mask(inverts))
        size += popcount(kept)
    past_the_end = bits[-1] & ~index.bitmaps[ALL_ROWS, -1]
    bits[-1] ^= past_the_end
    return size - popcount(past_the_end)


@inline
def _mask(is_set: bool) -> np.uint64:
    """Give a word of all ones or all zeros."""
    return np.uint64(-signed(is_set))


@inline
def narrow_to(cover: Cover, size: int, bits: Bitmap) -> int:
    """Keep the rows that are in a bitmap, and return how many they are."""
    if not is_listed(cover, size):
        size = bitmap.intersect(cover.bits, bits if size == EVERY_ROW else cover.bits, bits)
        if is_listed(cover, size):
            bitmap.list_rows(cover.bits, cover.rows)
        return size
    n_kept = 0
    for i in range(size):
        row = cover.rows[np.uint64(n_kept)] = cover.rows[i]
        n_kept += has_row(bits, row)
    return n_kept


@inline
def count_in(cover: Cover, size: int, bits: Bitmap) -> int:
    """Count the cover's rows that are also in a bitmap."""
    if not is_listed(cover, size):
        return bitmap.count_common(cover.bits, bits)
    total = 0
    for i in range(size):
        total += has_row(bits, cover.rows[i])
    return total


@inline
def add_to(cover: Cover, size: int, bits: Bitmap) -> None:
    if is_listed(cover, size):
        for i in range(size):
            add_row(bits, cover.rows[i])
    else:
        bitmap.add_rows(bits, cover.bits)


@inline
def fill_bits(cover: Cover, size: int) -> None:
    """Bring `cover.bits` up to date, even if the cover is listed."""
    if is_listed(cover, size):
        bitmap.clear(cover.bits)
        add_to(cover, size, cover.bits)


@inline
def remove_from(cover: Cover, size: int, bits: Bitmap) -> None:
    if is_listed(cover, size):
        for i in range(size):
            remove_row(bits, cover.rows[i])
    else:
        for word in range(len(bits)):
            bits[word] &= ~cover.bits[word]
