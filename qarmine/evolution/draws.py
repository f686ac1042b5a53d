"""Drawing rows, values and intervals."""

import numpy as np

from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline
from qarmine.core.gene import Gene, set_bounds
from qarmine.core.index import Index, value_at
from qarmine.core.rng import Rng, below, uniform
from qarmine.evolution.columns import ColumnRecord, count_known, max_width

LOW_OUT, LOW_IN, HIGH_OUT, HIGH_IN = range(4)  # a bound's moves: inwards is outwards + 1


@inline
def draw_between(rng: Rng, whole: bool, start: float, stop: float) -> float:
    """Draw from `start` up to but not including `stop`.

    Whole numbers are truncated towards zero, as in KEEL. To let a whole `stop` be drawn too,
    callers add `whole` to it.
    """
    if whole:
        return np.trunc(uniform(rng, np.trunc(start), np.trunc(stop)))
    return uniform(rng, start, stop)


@inline
def draw_value(rng: Rng, column: ColumnRecord) -> float:
    """Draw from a column's whole domain."""
    return draw_between(rng, column.whole, column.low, column.high + column.whole)


@inline
def draw_row(rng: Rng, index: Index) -> int:
    return below(rng, index.order.shape[1])


@inline
def draw_uncovered_row(rng: Rng, index: Index, uncovered: Bitmap) -> int:
    """Draw one of the uncovered rows. When none is left, every row is uncovered again."""
    n_left = bitmap.count(uncovered)
    if n_left == 0:
        n_left = index.order.shape[1]
        bitmap.add_all_rows(uncovered, n_left)
    return bitmap.nth_row(uncovered, below(rng, n_left))


@inline
def value_or_draw(rng: Rng, index: Index, column: int, row: int) -> float:
    """Read a cell, or draw one of the column's observed values if it is missing."""
    value = value_at(index, column, row)
    if not np.isnan(value):
        return value
    n_known = count_known(index, column)
    if n_known == 0:
        return index.columns[column].low
    return value_at(index, column, index.order[column, below(rng, n_known)])


@inline
def centre_on_row(rng: Rng, index: Index, gene: Gene, row: int, factor: float) -> None:
    """Give a gene the row's label, or an interval around its value, range / `factor` wide."""
    domain, centre = index.columns[gene.column], value_or_draw(rng, index, gene.column, row)
    reach = 0.0 if domain.nominal else max_width(domain, factor) / 2
    reach = np.floor(reach) if domain.whole else reach
    set_bounds(gene, max(centre - reach, domain.low), min(centre + reach, domain.high))


@inline
def draw_interval(rng: Rng, column: ColumnRecord, gene: Gene, widest: float) -> None:
    """Give a gene any label, or any lower bound and an upper bound beyond it."""
    low = high = draw_value(rng, column)
    if not column.nominal:
        high = draw_between(rng, column.whole, low + column.step, _ceiling(column, low, widest))
    set_bounds(gene, low, high)


@inline
def mutate_bounds(rng: Rng, column: ColumnRecord, gene: Gene, widest: float) -> None:
    """Move one bound inwards or outwards, or draw another label."""
    move = below(rng, 4)
    if column.nominal:
        draw_interval(rng, column, gene, widest)
    else:
        move_bound(rng, column, gene, move, widest)


@inline
def move_bound(rng: Rng, column: ColumnRecord, gene: Gene, move: int, widest: float) -> None:
    """Move a bound by a random distance: at most to the other, or to a width of `widest`."""
    whole, low, high = column.whole, gene.low, gene.high
    if move == LOW_OUT:
        low = draw_between(rng, whole, max(high - widest, column.low), low + whole)
    elif move == LOW_IN:
        low = draw_between(rng, whole, low, high)
    elif move == HIGH_OUT:
        high = draw_between(rng, whole, high, _ceiling(column, low, widest))
    else:
        high = draw_between(rng, whole, low + column.step, high + whole)
    set_bounds(gene, low, high)


@inline
def _ceiling(column: ColumnRecord, low: float, widest: float) -> float:
    """Give the `stop` of a draw for the upper bound of an interval that starts at `low`."""
    limit = min(low + widest, column.high)
    return np.trunc(limit) + 1 if column.whole else limit
