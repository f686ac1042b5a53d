"""The columns by which rows are found to be alike, on a scale that outliers do not upset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.sampling import evenly
from qarmine.profiling.suspects import Suspect

FEWEST_ROWS = 20  # in which dependence can be seen
FEWEST_GROUPS = 6  # a column with fewer values is taken for a cause
FEW_VALUES = 32  # a number with no more values than this may be a code for labels
NEARLY_ALL = 0.9
MOST_COLUMNS = 100  # that are compared, or tried as a key
FEW_ROWS, MANY_ROWS = 2048, 32_768  # that are looked at for each pair of columns, and for each one
MOST_KEYS = 4  # that rules are measured against, and as many columns of dates
STRETCH = 64  # the neighbouring rows that `in_stretches` keeps together
_TAIL = 50  # one value in so many is clipped at each end


class ComparedColumns(NamedTuple):
    """Some columns of a table, by position, and for each the two ends at which it is clipped."""

    dataset: Dataset
    positions: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def cells(self, rows: np.ndarray) -> np.ndarray:
        """Give the cells, scaled from 0 to 1 and with blanks at 0: shape (columns, rows)."""
        cells = np.array([self.dataset.cells(own).take(rows) for own in self.positions], float)
        low, high = self.lows[:, None], self.highs[:, None]
        np.minimum(np.fmax(cells, low, out=cells), high, out=cells)
        return (cells / 2 - low / 2) / (high / 2 - low / 2)  # halved, as `high - low` can overflow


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
    idle = {c for c, _, own in suspects if own is None or is_label[c] or not is_label[own]}
    return [column for column in range(len(is_label)) if column not in idle]


def compared_columns(dataset: Dataset, columns: Sequence[int]) -> ComparedColumns:
    """Choose, of some columns, those that vary in more than a few rows."""
    positions = evenly(np.array(columns, np.int64), MOST_COLUMNS)
    rows = evenly(np.arange(dataset.n_rows), FEW_ROWS)
    ordered = np.sort(dataset.values[positions[:, None], rows].astype(float), axis=1)
    n_filled = (~np.isnan(ordered)).sum(axis=1)
    each, n_clipped = np.arange(len(positions)), n_filled // _TAIL
    lows, highs = ordered[each, n_clipped], ordered[each, n_filled - 1 - n_clipped]
    is_flag = (lows == highs) & (len(rows) - n_filled > len(rows) // _TAIL)
    lows = np.where(is_flag, highs - np.abs(highs) - 1, lows)  # to set its blanks apart
    varies = lows < highs
    return ComparedColumns(dataset, positions[varies], lows[varies], highs[varies])
