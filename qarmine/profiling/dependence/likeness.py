"""The columns by which rows are found to be alike, on a scale that outliers do not upset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.suspects import Suspect

STRETCH = 64  # the neighbouring rows that `in_stretches` keeps together
_MOST_COLUMNS = 100
_GAUGED_ROWS = 1000  # for finding a column's ends
_TAIL = 50  # one value in so many is clipped at each end


class Compared(NamedTuple):
    """Some columns of a table, by position, and for each the two ends at which it is clipped."""

    dataset: Dataset
    positions: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def cells(self, number: int, rows: np.ndarray) -> np.ndarray:
        """Give the column at `positions[number]`, scaled from 0 to 1, with its blanks at 0."""
        cells = np.asarray(self.dataset.values[self.positions[number]].take(rows), float)
        return _scaled(cells, self.lows[number], self.highs[number])

    def table(self, rows: np.ndarray) -> np.ndarray:
        """Give all the columns, scaled like `cells`, as float32 of shape (rows, columns)."""
        cells = np.array(
            [self.dataset.values[column].take(rows) for column in self.positions], float
        )
        scaled = _scaled(cells, self.lows[:, None], self.highs[:, None])
        return np.ascontiguousarray(scaled.T, np.float32)


def _scaled(cells: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Clip and scale in place. All is halved first, as `high - low` can overflow."""
    np.minimum(np.fmax(cells, low, out=cells), high, out=cells)
    cells *= 0.5
    cells -= low / 2
    cells /= high / 2 - low / 2
    return cells


def evenly(positions: np.ndarray, most: int) -> np.ndarray:
    """Thin a list to at most so many, from all over it."""
    if len(positions) <= most:
        return positions
    return positions[np.arange(most) * len(positions) // most]


def in_stretches(rows: np.ndarray, most: int) -> np.ndarray:
    """Thin a list to at most so many, but keep neighbours together."""
    starts = evenly(np.arange(0, len(rows), STRETCH), most // STRETCH)
    places = (starts[:, None] + np.arange(STRETCH)).ravel()
    return rows[places[places < len(rows)]]


def telling_columns(dataset: Dataset, suspects: Sequence[Suspect]) -> list[int]:
    """List the columns that can show dependence: no identifier, constant or mere copy.

    A number with one value for each label, such as a clinic's size, is no mere copy: it shows that
    the labels name groups.
    """
    is_label = [attribute.kind == "nominal" for attribute in dataset.attributes]
    idle = {
        suspect.column
        for suspect in suspects
        if suspect.original is None or is_label[suspect.column] or not is_label[suspect.original]
    }
    return [column for column in range(len(is_label)) if column not in idle]


def compared_columns(dataset: Dataset, columns: Sequence[int]) -> Compared:
    """Choose, of some columns, those that vary in more than a few rows."""
    positions = evenly(np.array(columns, np.int64), _MOST_COLUMNS)
    rows = evenly(np.arange(dataset.n_rows), _GAUGED_ROWS)
    if not len(rows):
        return Compared(dataset, positions[:0], np.empty(0), np.empty(0))
    ordered = np.sort(dataset.values[positions[:, None], rows].astype(float), axis=1)
    n_filled = (~np.isnan(ordered)).sum(axis=1)
    each, n_clipped = np.arange(len(positions)), n_filled // _TAIL
    lows, highs = ordered[each, n_clipped], ordered[each, n_filled - 1 - n_clipped]
    is_flag = (lows == highs) & (len(rows) - n_filled > len(rows) // _TAIL)
    lows = np.where(is_flag, highs - np.abs(highs) - 1, lows)  # to set its blanks apart
    varies = lows < highs
    return Compared(dataset, positions[varies], lows[varies], highs[varies])
