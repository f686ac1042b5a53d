"""From a column's cells to its attribute and values."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from qarmine.data.arrow import Cells, distinct, floats, matches, positions
from qarmine.data.dataset import Attribute
from qarmine.data.table import CellError, Heading
from qarmine.errors import unknown


class Column(NamedTuple):
    attribute: Attribute
    values: np.ndarray
    notes: list[str]


def read_column(heading: Heading, cells: Cells) -> Column:
    """Read cells as the kind that their heading declares."""
    if heading.kind == "nominal":
        labels = heading.labels or tuple(sorted(distinct(cells)))
        values = positions(cells, labels)
        for row in np.flatnonzero(np.isnan(values) & (floats(cells.is_valid()) == 1))[:1]:
            raise CellError(row, unknown("label", cells[row].as_py(), labels))
        high = max(len(labels) - 1.0, 0.0)
        return Column(Attribute(heading.name, "nominal", 0.0, high, labels), values, [])
    notes = []
    if heading.kind in ("date", "datetime"):
        unit = 86400 if heading.kind == "date" else 1
        form = heading.date_format or "%Y-%m-%dT%H:%M:%S"
        seconds = [
            datetime.strptime(text, form).replace(tzinfo=UTC).timestamp() if text else np.nan
            for text in cells.to_pylist()
        ]
        values = np.array(seconds) // unit
    else:
        is_number = matches(cells, r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
        for row in np.flatnonzero(~is_number & (floats(cells.is_valid()) == 1))[:1]:
            raise CellError(row, f"{cells[row].as_py()!r} is not a number")
        values = floats(cells)
        if heading.kind == "integer" and (values % 1 > 0).any():
            heading = replace(heading, kind="real")
            notes.append("is declared integer but holds fractions; read as real")
    known = np.append(values[~np.isnan(values)], heading.bounds or ())
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    if heading.bounds not in (None, (low, high)):
        notes.append(f"has values outside its declared range; widened to [{low:g}, {high:g}]")
    return Column(Attribute(heading.name, heading.kind or "real", low, high), values, notes)
