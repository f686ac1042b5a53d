"""A dataset's columns as its source writes them, for code that must work on the source itself."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from qarmine.data.arrow import of_objects
from qarmine.data.blocks.sample import Sample, draw_sample
from qarmine.data.blocks.table import LongTable
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.read import open_table
from qarmine.data.readers.detect import DataFile
from qarmine.errors import InputError


class Written(NamedTuple):
    """A column's name and cells, untouched, and the values that those gave.

    The cells are None if there is no source, or if its format prescribes how they are written. Of a
    long table they are a sample, which has every spelling of a label or a blank.
    """

    attribute: Attribute
    values: np.ndarray
    name: str
    cells: pa.ChunkedArray | None


def written_columns(dataset: Dataset, names: list[str]) -> list[Written]:
    """Read some columns again."""
    source, options = dataset.source, replace(dataset.reading, keeps_original=True)
    plain = [
        Written(dataset.attributes[dataset.position(n)], dataset.cells(n), n, None) for n in names
    ]
    if source is None or not names:
        return plain
    if isinstance(source, Path | DataFile):
        source = DataFile(source, options) if isinstance(source, Path) else source.again(options)
    blocks = source.blocks() if dataset.is_sample else None
    table = (blocks and draw_sample(blocks, options, names)) or open_table(source, options)[1]
    if table.original is None and isinstance(source, DataFile):
        return plain
    written = table.original.names if table.original else list(map(str, source.columns))
    columns = table.original.columns if table.original else table.columns
    positions = {heading.name: position for position, heading in enumerate(table.headings)}
    n_rows = table.n_all if isinstance(table, Sample) else len(columns[0])
    if not positions.keys() >= set(names) or n_rows != dataset.n_all:
        raise InputError("it has changed since it was read", remedy="score the rules on it again")
    for name in names:
        if not (spelt := written[positions[name]]).strip() or written.count(spelt) > 1:
            raise InputError(f"column {name!r} has no name of its own there", remedy="give it one")
    if isinstance(whole := dataset.whole, LongTable):
        for at, own in enumerate(plain):
            cells = [columns[positions[own.name]]] * len(columns)
            found = whole.read(table.with_cells(cells, table.locate), [own.attribute])
            plain[at] = own._replace(attribute=found.attributes[0], values=found.cells(0))
    places = [positions[name] for name in names]
    return [
        own._replace(name=written[at], cells=_in_arrow(columns[at]))
        for own, at in zip(plain, places, strict=True)
    ]


def _in_arrow(cells: Any) -> pa.ChunkedArray:
    """Convert a column of pandas or of a workbook. One that mixes types becomes text."""
    if isinstance(cells, pa.ChunkedArray):
        return cells
    if not isinstance(cells, list):
        from qarmine.data.readers.typed import from_series

        return from_series(cells)
    return of_objects([None if cell == "" else cell for cell in cells])
