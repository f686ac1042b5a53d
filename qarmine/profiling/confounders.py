"""A quick look at what each column of a table does to a comparison of two sets of rows."""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence.statistics import dot
from qarmine.profiling.sampling import evenly
from qarmine.profiling.strata import factor_of, without_gaps

NEAR_COPY = 0.2  # a column that leaves less of a variance says much the same thing
_MOST_CELLS, _FEWEST_ROWS, _MOST_ROWS = 1_000_000, 1000, 20_000


class Within(NamedTuple):
    """For each column, a comparison among the rows that are alike in it."""

    difference: np.ndarray  # of the outcome's means
    overlap: np.ndarray  # the share of the variance of the two sets that is left
    unexplained: np.ndarray  # the same for the outcome, but 0 for its own bands
    by_chance: np.ndarray  # the share that the levels of an unrelated column would take


class Confounders:
    """The levels of a table's columns in a sample of its rows."""

    def __init__(self, dataset: Dataset) -> None:
        most = np.clip(_MOST_CELLS // len(dataset.attributes), _FEWEST_ROWS, _MOST_ROWS)
        self._rows = evenly(np.arange(dataset.n_rows), int(most))
        self._levels = np.empty((len(dataset.attributes), len(self._rows)), np.int32)
        for column, attribute in enumerate(dataset.attributes):
            factor = factor_of(attribute, dataset.cells(column)[self._rows], has_slopes=False)
            self._levels[column] = without_gaps(factor.levels)

    def within(self, holds: np.ndarray, values: np.ndarray, weights: np.ndarray) -> Within:
        """Compare the rows marked with the others. A row with an unknown value has no weight."""
        holds, values, weights = (own[self._rows] for own in (holds, values, weights))
        values = np.where(weights > 0, values, 0.0)
        is_amount = bool(((values != 0) & (values != 1)).any())
        values -= dot(values, weights) / (weights.sum() or 1)
        found = Within(*_within(self._levels, holds, values, weights))
        if is_amount:
            found.unexplained[_are_bands(self._levels, values, weights)] = 0
        return found

    def copies_of(self, column: int) -> np.ndarray:
        """Mark the columns that all but fix the levels of one."""
        levels = self._levels[column]
        found = _within(self._levels, levels > 0, levels - levels.mean(), np.ones(len(levels)))
        return Within(*found).unexplained < NEAR_COPY


@kernel
def _are_bands(levels: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mark the columns whose levels have ranges of a number that could lie side by side."""
    are_bands, ends = np.empty(len(levels), np.bool_), np.empty((len(values) + 1, 2))
    for column, of_rows in enumerate(levels):
        for level in of_rows:
            ends[level, 0], ends[level, 1] = np.inf, -np.inf
        low, high, spans = np.inf, -np.inf, 0.0
        for row, value in enumerate(values):
            if weights[row] > 0:
                own, low, high = ends[of_rows[row]], min(low, value), max(high, value)
                spans -= max(own[1] - own[0], 0)
                own[0], own[1] = min(own[0], value), max(own[1], value)
                spans += own[1] - own[0]
        are_bands[column] = spans < high - low
    return are_bands


@kernel
def _within(
    levels: np.ndarray, holds: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    found, sums = np.empty((4, len(levels))), np.zeros((len(holds) + 1, 2, 2))
    of_weights = total = inside = squares = 0.0
    for row, weight in enumerate(weights):
        total, inside = total + weight, inside + weight * holds[row]
        of_weights += weight * weight
        squares += weight * values[row] * values[row]
    for column, of_rows in enumerate(levels):
        n_levels, n_filled, excess, overlap, explained = 0, 0, 0.0, 0.0, 0.0
        for row, level in enumerate(of_rows):
            own, n_levels = sums[level, np.uint8(holds[row])], max(n_levels, level + 1)
            own[0], own[1] = own[0] + weights[row], own[1] + weights[row] * values[row]
        for level in sums[:n_levels]:
            n, y = level[0, 0] + level[1, 0], level[0, 1] + level[1, 1]
            if n > 0:
                excess += level[1, 1] - level[1, 0] * y / n
                overlap += level[0, 0] * level[1, 0] / n
                n_filled, explained = n_filled + 1, explained + y * y / n
            level[0, 0] = level[0, 1] = level[1, 0] = level[1, 1] = 0
        found[0, column] = excess / overlap
        found[1, column] = overlap * total / (inside * (total - inside))
        found[2, column] = 1 - explained / squares
        found[3, column] = (n_filled - 1) * of_weights / (total * total)
    return found
