"""Tables of frequencies, in which one row stands for many."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.limits import check_size
from qarmine.data.readers.table import CellError
from qarmine.errors import InputError


def expand(dataset: Dataset, name: str, locate: Callable[[int], str]) -> Dataset:
    """Repeat each row as often as this column says, and leave the column out."""
    position = dataset.position(name)
    counts = dataset.cells(position)
    is_wrong = ~((counts >= 0) & (counts == np.floor(counts)))
    if is_wrong.any():
        row = int(is_wrong.argmax())
        cell = "a missing cell" if np.isnan(counts[row]) else f"{counts[row]:g}"
        error = CellError(row, f"{cell} is not a count", "give each row a whole number, 0 or more")
        raise error.at(dataset.name, locate(row), name)
    others = [column for column in range(len(dataset.attributes)) if column != position]
    if not others or not counts.any():
        raise InputError(f"the counts in {name!r} leave nothing to read", place=dataset.name)
    check_size(f"{dataset.name}: column {name!r}", int(counts.clip(max=1e18).sum()), len(others))
    rows = np.repeat(np.arange(dataset.n_rows), counts.astype(np.int64))
    return replace(dataset.take_columns(others).take_rows(rows), has_independent_rows=True)
