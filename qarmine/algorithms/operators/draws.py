"""Drawing a value for a column."""

from typing import Any

import numpy as np

from qarmine.core.compile import inline
from qarmine.core.rng import Rng, uniform

Column = Any  # a record of `qarmine.core.index.COLUMN`


@inline
def draw_between(rng: Rng, whole: bool, start: float, stop: float) -> float:
    """Draw from `start` up to but not including `stop`; whole numbers truncate towards zero."""
    if whole:
        return np.trunc(uniform(rng, np.trunc(start), np.trunc(stop)))
    return uniform(rng, start, stop)


@inline
def draw_value(rng: Rng, column: Column) -> float:
    """Draw from a column's whole domain."""
    return draw_between(rng, column.whole, column.low, column.high + column.whole)
