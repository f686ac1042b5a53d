"""A pass over one column: the counts of a rule for many bounds of one condition, the rest held.

Here a rule's genes are the first `length` of its slot, the consequent first, each on any column.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import popcount, signed
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap, has_row, new_bitmaps
from qarmine.core.compile import inline, routine, shared
from qarmine.core.cover import EVERY_ROW, fill_bits, narrow, narrow_to
from qarmine.core.gene import Gene
from qarmine.core.index import ALL_ROWS, Index
from qarmine.core.rng import below
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace

Counts = tuple[int, int, int, int]  # n, x, y, xy


@by_reference
class Pass(NamedTuple):
    """The rows that the rest of a rule leaves, and what the last pass counted among them."""

    known: Bitmap  # the rows that the rest is judged on
    other: Bitmap  # those that satisfy the side that the condition is not on
    rows: Bitmap  # those that satisfy the rest of its own side
    hits: Bitmap  # those that satisfy both
    sizes: np.ndarray  # int64, (2, 4): of these four, then of their part that the column knows
    cuts: np.ndarray  # int64, (cuts, 3): ascending levels, with the rows and hits below each


def new_pass(index: Index) -> Pass:
    """Make the room for passes over a table's columns."""
    n_cuts = 2 + int((index.columns["stop"] - index.columns["first"]).max())
    bitmaps = new_bitmaps(4, index.order.shape[1])
    return Pass._make((*bitmaps, np.zeros((2, 4), np.int64), np.empty((n_cuts, 3), np.int64)))


@shared
def hold_rest(work: Workspace, rest: Pass, population: Population, slot: int, free: int) -> None:
    """Begin passes for a rule's gene number `free`, which is its length for a new condition."""
    index, cover, genes = work.index, work.cover, population.genes[slot]
    length = population.members[slot].length
    size = narrow_to(cover, EVERY_ROW, index.bitmaps[ALL_ROWS])
    for position in range(length if index.has_unknowns else 0):
        if position != free:
            known = index.columns[genes[position].column].known
            size = narrow_to(cover, size, index.bitmaps[known])
    fill_bits(cover, size)
    rest.sizes[0, 0] = bitmap.intersect(rest.known, cover.bits, cover.bits)
    for is_own in (False, True):
        size = narrow_to(cover, EVERY_ROW, rest.known)
        for position in range(length):
            if position != free and is_own == (position > 0 and free > 0):
                size = narrow(index, cover, size, genes[position])
        fill_bits(cover, size)
        side = rest.rows if is_own else rest.other
        rest.sizes[0, 1 + is_own] = bitmap.intersect(side, cover.bits, cover.bits)
    rest.sizes[0, 3] = bitmap.intersect(rest.hits, rest.rows, rest.other)


@shared
def count_cuts(
    work: Workspace, rest: Pass, column: int, n_parts: int, bounds: tuple[int, int], zooms: bool
) -> int:
    """Fill `rest.cuts` from a column's first level to its stop, and give their number.

    Labels are all cut apart. Numbers are cut into about `n_parts` parts of equal size, from a
    random start, and at the two levels `bounds`. If it `zooms`, the parts halve towards those.
    """
    index, sizes = work.index, rest.sizes
    domain, order = index.columns[column], index.order[column]
    for i in range(4):
        sizes[1, i] = sizes[0, i]
    if domain.known != ALL_ROWS:
        known = index.bitmaps[domain.known]
        sizes[1, 0], sizes[1, 2], sizes[1, 1], sizes[1, 3] = counts_within(rest, known)
    n_filled = signed(index.edges[domain.stop].rank)
    widest = 1 if domain.nominal else 1 + n_filled // n_parts
    low, high = bounds
    near = (  # the ranks of the bounds; that of an open end lies far outside
        signed(index.edges[low].rank) if low > domain.first else -2 * n_filled,
        signed(index.edges[high].rank) if high < domain.stop else 4 * n_filled,
    )
    is_coarse = low == domain.first and high == domain.stop
    level, rank, n_cuts, rows, hits = signed(domain.first), 0, 0, 0, 0
    while True:
        rest.cuts[n_cuts, 0], rest.cuts[n_cuts, 1], rest.cuts[n_cuts, 2] = level, rows, hits
        n_cuts += 1
        if level == domain.stop:
            return n_cuts
        step = widest if rank else 1 + below(work.rng, widest)
        for bound in near:
            if zooms:
                step = min(step, (bound - rank + 1) >> 1 if bound > rank else 2 * (rank - bound))
            elif bound > rank:
                step = min(step, bound - rank)
        ahead = rank + step
        if ahead < n_filled and is_coarse:  # such a cut may as well lie on a prefix
            ahead = index.bitmap_ranks[index.edges[index.row_levels[column, order[ahead]]].nearest]
        there = index.row_levels[column, order[ahead]] if ahead < n_filled else domain.stop
        level = level + 1 if domain.nominal else max(level + 1, signed(there))
        rows, hits = _count_below(index, rest, order, level, rank, rows, hits)
        rank = signed(index.edges[level].rank)


@inline
def _count_below(
    index: Index, rest: Pass, order: np.ndarray, level: int, rank: int, rows: int, hits: int
) -> tuple[int, int]:
    """Walk to a level from the counts at `rank`, or from the nearest prefix if that is quicker."""
    goal, prefix = signed(index.edges[level].rank), index.edges[level].nearest
    if 3 * (goal - rank - abs(goal - index.bitmap_ranks[prefix])) > len(rest.rows):
        rows, hits = _count_two(rest.rows, rest.hits, index.bitmaps[prefix])
        rank = signed(index.bitmap_ranks[prefix])
    way = 1 if goal > rank else -1
    for place in range(np.uint64(min(rank, goal)), np.uint64(max(rank, goal))):
        rows += way * has_row(rest.rows, order[place])
        hits += way * has_row(rest.hits, order[place])
    return rows, hits


@inline
def _count_two(first: Bitmap, second: Bitmap, within: Bitmap) -> tuple[int, int]:
    n_first = n_second = 0
    for word in range(len(within)):
        n_first += popcount(first[word] & within[word])
        n_second += popcount(second[word] & within[word])
    return n_first, n_second


@inline
def richer_part(rest: Pass, free: int, start: int, stop: int) -> tuple[bool, Counts]:
    """Of the rows between two cuts and those outside, take the part with the higher rate of hits.

    Returns whether that is the outside, and the rule's counts if its free gene holds there.
    """
    rows = rest.cuts[np.uint64(stop), 1] - rest.cuts[np.uint64(start), 1]
    hits = rest.cuts[np.uint64(stop), 2] - rest.cuts[np.uint64(start), 2]
    is_outside = hits * rest.sizes[1, 2] < rest.sizes[1, 3] * rows
    if is_outside:
        rows, hits = rest.sizes[1, 2] - rows, rest.sizes[1, 3] - hits
    n, other = rest.sizes[1, 0], rest.sizes[1, 1]
    return is_outside, (n, rows, other, hits) if free else (n, other, rows, hits)


@inline
def counts_within(rest: Pass, rows: Bitmap) -> Counts:
    """Count the rest of a rule within some rows, if the free gene is in its antecedent."""
    n, y = _count_two(rest.known, rest.other, rows)
    x, xy = _count_two(rest.rows, rest.hits, rows)
    return n, x, y, xy


@routine
def set_levels(index: Index, gene: Gene, column: int, first: int, stop: int, negated: bool) -> None:
    """Put a gene on the levels `first` to `stop` - 1. A number's interval is open at its ends."""
    domain = index.columns[column]
    is_number = not (domain.nominal or domain.flag)
    has_mirror = is_number or domain.stop - domain.first == 2
    if negated and has_mirror and (first == domain.first or stop == domain.stop):
        first, stop = (stop, domain.stop) if first == domain.first else (domain.first, first)
        negated = False
    gene.column, gene.first, gene.stop, gene.negated = column, first, stop, negated
    gene.low = -np.inf if is_number and first == domain.first else index.levels[first]
    gene.high = np.inf if is_number and stop == domain.stop else index.levels[stop - 1]
    gene.located = True
