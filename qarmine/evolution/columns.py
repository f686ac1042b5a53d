"""What a search asks about the columns of its table."""

from typing import Any

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline
from qarmine.core.index import Index

ColumnRecord = Any  # a record of `qarmine.core.index.COLUMN`


def columns_with_values(index: Index) -> np.ndarray:
    return np.flatnonzero(index.columns["stop"] > index.columns["first"])


@inline
def count_known(index: Index, column: int) -> int:
    """Count the rows in which a column's value is not missing."""
    return signed(index.edges[index.columns[column].stop].rank)


@inline
def extremes(index: Index, column: int) -> tuple[float, float]:
    """Give a column's smallest and largest values, which may lie well inside its domain."""
    return index.levels[index.columns[column].first], index.levels[index.columns[column].stop - 1]


@inline
def max_width(column: ColumnRecord, amplitude_factor: float) -> float:
    """Give the width that an interval may grow to."""
    return (column.high - column.low) / amplitude_factor


@inline
def round_if_whole(column: ColumnRecord, value: float) -> float:
    return np.floor(value + 0.5) if column.whole else value
