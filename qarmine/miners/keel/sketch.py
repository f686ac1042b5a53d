"""A quick test of whether some intervals have a row in common, on a coarse copy of the table.

On a wide table nearly all of GAR's random itemsets are empty, and the index is too large for the
processor's cache. The sketch has one byte for each cell, a twentieth of the index. It leaves a row
in doubt only if its byte equals that of a bound.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline, routine
from qarmine.core.gene import Gene
from qarmine.data.dataset import Dataset

NONE, MAYBE, SURELY = range(3)  # whether a row is in all the intervals

_FEWEST_COLUMNS, _MOST_ROWS = 100, 10_000  # elsewhere the index is quicker
_HIGHEST, _BLANK = 254, 255  # codes: that of a column's largest value, and of a missing one
_NARROWEST_RANGE = 1e-290  # keeps the scale of a constant column finite


class Sketch(NamedTuple):
    """The coarse copy. On a table where the index is quicker, it has no rows."""

    codes: np.ndarray  # uint8, (columns, rows): a greater value never has a smaller code
    lows: np.ndarray  # float64, (columns,): a value's code is (value − low) × scale
    scales: np.ndarray  # float64, (columns,)
    states: np.ndarray  # uint8, (rows,): NONE, MAYBE or SURELY, for the intervals so far


def new_sketch(dataset: Dataset) -> Sketch:
    lows, highs = np.array([(a.low, a.high) for a in dataset.attributes], float).T.copy()
    with np.errstate(over="ignore"):  # a range too large for a float gets the scale 0
        scales = _HIGHEST / np.maximum(highs - lows, _NARROWEST_RANGE)
    is_used = len(lows) >= _FEWEST_COLUMNS and dataset.n_rows <= _MOST_ROWS and scales.all()
    n_rows = dataset.n_rows if is_used else 0
    codes = np.empty((len(lows), n_rows), np.uint8)
    if is_used:
        for column, cells in enumerate(dataset.values):
            places = (np.asarray(cells, float) - lows[column]) * scales[column]
            codes[column] = np.fmin(places.clip(0, _HIGHEST), _BLANK)
    return Sketch(codes, lows, scales, states=np.empty(n_rows, np.uint8))


@routine
def sift(sketch: Sketch, gene: Gene, is_first: bool) -> int:
    """Add an interval to those before it, and say if a row is in all: NONE, MAYBE or SURELY."""
    codes, states = sketch.codes[gene.column], sketch.states
    low, high = _code(sketch, gene.column, gene.low), _code(sketch, gene.column, gene.high)
    best = np.uint8(NONE)
    floor = np.uint8(SURELY * is_first)  # a first interval ignores the states that it finds
    for row in range(len(states)):
        code = codes[row]
        # NONE outside the bounds, MAYBE on one, and SURELY between them.
        own = np.uint8(np.uint8((low <= code) & (code <= high)) + ((low < code) & (code < high)))
        states[row] = min(max(states[row], floor), own)
        best = max(best, states[row])
    return signed(best)


@inline
def _code(sketch: Sketch, column: int, value: float) -> np.uint8:
    return np.uint8(min(max((value - sketch.lows[column]) * sketch.scales[column], 0), _HIGHEST))
