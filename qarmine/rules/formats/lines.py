"""Lines of text built a column at a time, with no Python object for each rule."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import as_array, text_cells


def lines(*fields: str | np.ndarray | pa.Array) -> bytes:
    """Write the fields one after another, for each row. A `str` is the same on every row."""
    joined = pc.binary_join_element_wise(*map(as_text, (*fields, "")))
    _, ends, letters = joined.buffers()
    return letters[: np.frombuffer(ends, np.int64)[len(joined)]].to_pybytes()


def as_text(field: str | np.ndarray | pa.Array) -> pa.Array | pa.Scalar:
    """Write numbers in the shortest form that reads back exactly; leave text as it is."""
    if isinstance(field, str):
        return text_cells([field])[0]
    if isinstance(field, np.ndarray):
        return as_array(field).cast(pa.large_string())
    return field


def each_distinct(values: np.ndarray, write: Callable[[Any], str]) -> pa.Array:
    """Write a column that has few distinct values, each of them once."""
    distinct, positions = np.unique(values, return_inverse=True)
    texts = text_cells([write(value) for value in distinct.tolist()])
    return texts.chunk(0).take(as_array(positions))


def rule_numbers(part: slice) -> np.ndarray:
    return np.arange(part.start, part.stop) + 1
