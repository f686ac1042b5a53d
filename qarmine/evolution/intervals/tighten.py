"""Tightening: fitting a gene to the rows of its rule's cover, without changing that cover."""

import numpy as np

from qarmine.compiling.intrinsics import choose, signed
from qarmine.core.bitmap import Bitmap, has_row
from qarmine.core.compile import inline, routine
from qarmine.core.cover import Cover, is_listed
from qarmine.core.gene import Gene, locate
from qarmine.core.index import Edge, Index

_LEAST_STEPS = 256  # a shorter walk costs less than a look at whole bitmaps
_WORDS_AT_ONCE = 256


@inline
def tighten(index: Index, cover: Cover, size: int, gene: Gene) -> None:
    """Refit a gene that holds in every row of a cover that is not empty.

    A positive interval shrinks to the smallest and largest covered value. A negated one grows until
    it is one step from a covered value on each side, or reaches the end of the domain.
    """
    if gene.negated:
        _widen_gap(index, cover, size, gene)
    else:
        _shrink_interval(index, cover, size, gene)
    gene.located = True


@inline
def _shrink_interval(index: Index, cover: Cover, size: int, gene: Gene) -> None:
    if is_listed(cover, size):
        lowest = highest = signed(index.row_levels[gene.column, cover.rows[0]])
        for i in range(1, size):
            level = index.row_levels[gene.column, cover.rows[i]]
            lowest, highest = min(lowest, level), max(highest, level)
    else:
        lowest = _next_covered(index, cover.bits, gene.column, gene.first)
        highest = _previous_covered(index, cover.bits, gene.column, gene.stop)
    gene.first, gene.stop = lowest, highest + 1
    gene.low, gene.high = index.levels[lowest], index.levels[highest]


@inline
def _widen_gap(index: Index, cover: Cover, size: int, gene: Gene) -> None:
    locate(index, gene)
    domain = index.columns[gene.column]
    if is_listed(cover, size):
        under, over = signed(domain.first) - 1, signed(domain.stop)
        for i in range(size):
            level = index.row_levels[gene.column, cover.rows[i]]
            under = max(under, choose(level < gene.first, level, under))
            over = min(over, choose(level >= gene.first, level, over))
    else:
        under = _previous_covered(index, cover.bits, gene.column, gene.first)
        over = _next_covered(index, cover.bits, gene.column, gene.stop)
    gene.first, gene.stop = under + 1, over
    gene.low = _step_from(index.levels[under], domain.step) if under >= domain.first else domain.low
    gene.high = _step_from(index.levels[over], -domain.step) if over < domain.stop else domain.high


@inline
def _step_from(value: float, step: float) -> float:
    """Move by a step, or to the next float where the step is too small to register."""
    return value + step if value + step != value else np.nextafter(value, np.copysign(np.inf, step))


@inline
def _next_covered(index: Index, bits: Bitmap, column: int, level: int) -> int:
    """Find the lowest level from this one up that has a covered row, or else the column's stop."""
    stop = index.columns[column].stop
    found = _first_covered(index, bits, column, index.edges[level], index.edges[stop], 1)
    return signed(stop) if found < 0 else found


@inline
def _previous_covered(index: Index, bits: Bitmap, column: int, level: int) -> int:
    """Find the highest level below this one that has a covered row, or else `first - 1`."""
    first = index.columns[column].first
    found = _first_covered(index, bits, column, index.edges[level], index.edges[first], -1)
    return signed(first) - 1 if found < 0 else found


@routine
def _first_covered(
    index: Index, bits: Bitmap, column: int, start: Edge, end: Edge, way: int
) -> int:
    """Give the level of the first covered row between two edges, or -1.

    It walks up the column's sorted rows if `way` is 1, and down if it is -1. A walk that gets long
    leaps to the last prefix before that row.
    """
    order, ranks = index.order[column], index.bitmap_ranks
    rank, prefix = signed(start.rank), signed(start.nearest)
    prefix += way * (way * (ranks[prefix] - rank) < 0)
    n_steps = max(_LEAST_STEPS + len(bits) // 4, way * (ranks[prefix] - rank))
    while True:
        for _ in range(min(n_steps, way * (end.rank - rank))):
            row = order[np.uint64(rank - (way < 0))]
            if has_row(bits, row):
                return signed(index.row_levels[column, row])
            rank += way
        if rank == end.rank:
            return -1
        rank = signed(ranks[_last_clear(index.bitmaps, bits, prefix, signed(end.nearest))])
        n_steps = len(order)


@routine
def _last_clear(bitmaps: np.ndarray, bits: Bitmap, clear: int, last: int) -> int:
    """Find the prefix furthest towards `last` with no covered row between it and `clear`."""
    beyond = probe = last  # often there is none at all
    while clear != probe:
        if _holds_between(bits, bitmaps[clear], bitmaps[probe]):
            beyond = probe
        else:
            clear = probe
        probe = (clear + beyond + (beyond < clear)) >> 1
    return clear


@inline
def _holds_between(bits: Bitmap, first: Bitmap, second: Bitmap) -> bool:
    """Say whether any row of `bits` lies between two prefixes."""
    for start in range(0, len(bits), _WORDS_AT_ONCE):
        found = np.uint64(0)
        for word in range(np.uint64(start), np.uint64(min(start + _WORDS_AT_ONCE, len(bits)))):
            found |= bits[word] & (first[word] ^ second[word])
        if found:
            return True
    return False
