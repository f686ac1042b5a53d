"""A dataset's columns as its source writes them, for code that must work on the source itself."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from qarmine.data.dataset import Dataset
from qarmine.data.read import open_table
from qarmine.data.readers.detect import DataFile
from qarmine.errors import InputError


def written_columns(dataset: Dataset, names: list[str]) -> list[tuple[str, pa.ChunkedArray | None]]:
    """Read some columns again, and give the name and the cells of each, untouched.

    The cells are None if there is no source, or if its format prescribes how they are written.
    """
    source, options = dataset.source, replace(dataset.reading, keeps_original=True)
    if source is None or not names:
        return [(name, None) for name in names]
    if isinstance(source, Path | DataFile):
        source = DataFile(source, options) if isinstance(source, Path) else source.again(options)
    _, table = open_table(source, options)
    if table.original is None and isinstance(source, DataFile):
        return [(name, None) for name in names]
    written = table.original.names if table.original else list(map(str, source.columns))
    columns = table.original.columns if table.original else table.columns
    positions = {heading.name: position for position, heading in enumerate(table.headings)}
    if not positions.keys() >= set(names) or len(columns[0]) != dataset.n_rows:
        raise InputError("it has changed since it was read", remedy="score the rules on it again")
    for name in names:
        if not (own := written[positions[name]]).strip() or written.count(own) > 1:
            raise InputError(f"column {name!r} has no name of its own there", remedy="give it one")
    return [(written[positions[name]], _in_arrow(columns[positions[name]])) for name in names]


def _in_arrow(cells: Any) -> pa.ChunkedArray:
    """Convert a column of pandas or of a workbook. One that mixes types becomes text."""
    if isinstance(cells, pa.ChunkedArray):
        return cells
    if not isinstance(cells, list):
        from qarmine.data.readers.parquet_and_frames import from_series

        return from_series(cells)
    cells = [None if cell == "" else cell for cell in cells]
    with suppress(pa.ArrowException):
        return pa.chunked_array([cells])
    return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]])
