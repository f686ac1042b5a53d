"""Rows that are alike in some columns, and what is left of a value once those are allowed for.

That is the residual of a least-squares fit. A column of labels has a level for each label. A number
is cut into pieces, and has a straight line in each, so that any smooth effect is taken out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.lists import count_below
from qarmine.data.dataset import Attribute

_ROWS_PER_LEVEL = 10  # on average, for the combinations of several columns to be levels too
_MOST_SWEEPS = 50  # through several columns, each fitted to what the others leave
SETTLED = 1e-7  # a share of a sum of squares that counts for nothing


class Factor(NamedTuple):
    """A column as it is fitted. Its blanks are level 0."""

    levels: np.ndarray  # int32, (rows,)
    offsets: np.ndarray = np.empty(0)  # (rows,): of a number within its piece, or else empty

    def take(self, rows: np.ndarray) -> "Factor":
        return Factor(self.levels[rows], self.offsets[rows] if len(self.offsets) else self.offsets)


def factor_of(attribute: Attribute, cells: np.ndarray, *, has_slopes: bool = True) -> Factor:
    """Give a column's levels. A number gets about ∛n pieces, or one for each of a few values."""
    if attribute.kind == "nominal":
        return Factor(np.nan_to_num(cells + 1).astype(np.int32))
    ordered = np.sort(cells)
    ordered, n_pieces = ordered[: ordered.searchsorted(np.nan)], round(len(cells) ** (1 / 3))
    ends = ordered[np.append(ordered[1:] != ordered[:-1], True)[: len(ordered)]]
    if is_cut := len(ends) > n_pieces:
        ends = np.unique(ordered[np.arange(1, n_pieces + 1) * len(ordered) // n_pieces - 1])
    levels = _levels(cells, ends)
    if not (is_cut and has_slopes):
        return Factor(levels)
    offsets = (cells / 2 - ends[levels - 1] / 2) / (ordered[-1] / 2 - ordered[0] / 2)
    return Factor(levels, np.nan_to_num(offsets))


def with_combinations(factors: Sequence[Factor]) -> list[Factor]:
    """Make levels of the combinations of as many columns as leave enough rows in each.

    The combinations take the place of those columns, but for the slopes of numbers.
    """
    if not factors:
        return []
    combined, *rest = sorted(factors, key=lambda own: (len(own.offsets), own.levels.max()))
    others = []
    for factor in rest:
        pairs = combined.levels * np.int64(factor.levels.max() + 1) + factor.levels
        levels = without_gaps(pairs)
        if _ROWS_PER_LEVEL * (levels.max() + 1) > len(levels):
            others.append(factor)
        else:
            others += [own for own in (combined, factor) if len(own.offsets)]
            combined = Factor(levels)
    return [*others, combined]


def without_gaps(levels: np.ndarray) -> np.ndarray:
    """Number some levels from 0, in their order."""
    if levels.max(initial=0) > len(levels):
        return np.unique(levels, return_inverse=True)[1].astype(np.int32)
    return (np.cumsum(np.bincount(levels) > 0, dtype=np.int32) - 1)[levels]


def residuals(values: np.ndarray, weights: np.ndarray, factors: Sequence[Factor]) -> np.ndarray:
    """Give what the factors leave of some values. Without factors, that is all but their mean."""
    left = values.astype(float)
    factors = factors or [Factor(np.zeros(len(values), np.int32))]
    for _ in range(_MOST_SWEEPS if len(factors) > 1 else 1):
        if max([_subtract_fit(left, weights, *own) for own in factors]) < SETTLED:
            break
    return left


def leverages(weights: np.ndarray, factors: Sequence[Factor]) -> np.ndarray:
    """Give about the share of each row's error that the factors fit away, but at most a half."""
    shares = np.zeros(len(weights))
    for levels, offsets in factors:
        shares += ((1 + bool(len(offsets))) / np.bincount(levels, weights > 0).clip(1))[levels]
    return np.minimum(shares, 1 / 2)


@kernel
def _levels(cells: np.ndarray, ends: np.ndarray) -> np.ndarray:
    levels = np.zeros(len(cells), np.int32)
    for row, cell in enumerate(cells):
        if cell == cell:
            levels[row] = 1 + count_below(ends, cell)
    return levels


@kernel
def _subtract_fit(
    values: np.ndarray, weights: np.ndarray, levels: np.ndarray, offsets: np.ndarray
) -> float:
    """Subtract each level's line in place. Returns the share of the squares that this took away."""
    n_levels, squares, fitted = 0, 0.0, 0.0
    for level in levels:
        n_levels = max(n_levels, level + 1)
    sums = np.zeros((n_levels, 5))
    for row in range(len(values)):
        own, weight, x = sums[levels[row]], weights[row], offsets[row] if len(offsets) else 0.0
        own[0], own[1], own[2] = own[0] + weight, own[1] + weight * x, own[2] + weight * x * x
        own[3], own[4] = own[3] + weight * values[row], own[4] + weight * x * values[row]
        squares += weight * values[row] * values[row]
    for own in sums:
        n, x, xx, y, xy = own[0], own[1], own[2], own[3], own[4]
        slope = (n * xy - x * y) / (n * xx - x * x) if n * xx - x * x > SETTLED * n * xx else 0.0
        own[0], own[1] = (y - slope * x) / n if n else 0.0, slope
        fitted += own[0] * y + slope * xy
    for row in range(len(values)):
        own = sums[levels[row]]
        values[row] -= own[0] + (own[1] * offsets[row] if len(offsets) else 0.0)
    return fitted / squares if squares else 0.0
