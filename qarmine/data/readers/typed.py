"""Tables whose columns already have types: DataFrames, and all that comes as Arrow's tables."""

from __future__ import annotations

import re
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import Cells, is_number, text_cells
from qarmine.data.limits import check_size
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.numbers import as_printed, in_seconds
from qarmine.data.readers.table import FileTable, Heading, Original, name_columns, row_number
from qarmine.errors import InputError
from qarmine.shell import quoted

if TYPE_CHECKING:
    import pandas as pd


def read_frame(frame: pd.DataFrame) -> FileTable:
    """Read a DataFrame's columns. Its index is left out."""
    check_size("DataFrame", *frame.shape)
    return _table("DataFrame", list(map(str, frame.columns)), [cells for _, cells in frame.items()])


def read_arrow(table: pa.Table, options: ReadOptions) -> FileTable:
    check_size("DataFrame", *table.shape)
    own = set(stored_names(table.schema, options))
    kept = [position for position, name in enumerate(table.column_names) if name in own]
    return from_arrow("DataFrame", table.select(kept), options)


def stored_names(schema: pa.Schema, options: ReadOptions) -> list[str]:
    """List the columns, but for an index of pandas or Dask unless the table is to be written."""
    indices = () if options.keeps_original else ("__index_", "__null_dask")
    return [name for name in schema.names if not name.startswith(indices)]


def from_arrow(source: str, stored: pa.Table, options: ReadOptions, n_above: int = 0) -> FileTable:
    """Make a table of some rows, which have `n_above` others before them."""
    described = (stored.schema.pandas_metadata or {}).get("columns", [])
    special = {c["field_name"] for c in described if re.match("period|interval", c["numpy_type"])}
    columns = [
        _through_pandas(stored.select([name]))
        if name in special and len(cells) > cells.null_count
        else cells
        for name, cells in zip(stored.column_names, stored.columns, strict=True)
    ]
    table = _table(source, stored.column_names, columns)
    table.locate = partial(row_number, n_above=n_above)
    if options.keeps_original:
        table.original = Original(
            stored.column_names, stored.columns, is_text=False, metadata=stored.schema.metadata
        )
    return table


def _through_pandas(stored: pa.Table) -> Cells:
    """Read a column of periods or intervals, since pandas alone knows those types."""
    return from_series(stored.to_pandas().reset_index().iloc[:, -1])


def from_series(series: pd.Series) -> Cells:
    import pandas as pd

    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.IntervalDtype):
        series = series.astype("category").cat.as_ordered()
    if isinstance(getattr(series.dtype, "categories", None), pd.IntervalIndex | pd.PeriodIndex):
        series = series.cat.rename_categories(str)
    if series.dtype == object and _has_zones(series):  # Arrow would move all to the first one's
        series = series.astype("string")
    try:
        return pa.table({"cells": series}).column(0)
    except (pa.ArrowException, OverflowError):  # objects of several types
        return pa.table({"cells": series.astype("string")}).column(0)


def _has_zones(objects: pd.Series) -> bool:
    first = next(
        (cell for cell in objects if isinstance(cell, str | datetime) and cell == cell), ""
    )
    return isinstance(first, datetime) and any(getattr(cell, "tzinfo", None) for cell in objects)


def _table(source: str, names: list[str], columns: list[Cells | pd.Series]) -> FileTable:
    def prepare(heading: Heading, stored: Cells | pd.Series) -> tuple[Heading, Cells]:
        try:
            cells = stored if isinstance(stored, pa.ChunkedArray) else from_series(stored)
            return _plain(heading.name, cells)
        except UnicodeEncodeError:
            problem = "holds half a character, such as a cut-off emoji"
        except pa.ArrowException:
            problem = f"holds {cells.type}, not numbers, dates or text"
        remedy = f"give --drop {quoted(heading.name)}"
        raise InputError(f"column {heading.name!r} {problem}", place=source, remedy=remedy)

    if not columns:
        raise InputError("the table is empty", place=source)
    names, notes = name_columns(names)
    headings = list(map(Heading, names))
    return FileTable(headings, columns, row_number, notes, decimal=".", prepare=prepare)


def _plain(name: str, cells: Cells) -> tuple[Heading, Cells]:
    """Keep numbers and dates, and turn all else into text. Categories keep their order."""
    if isinstance(cells.type, pa.BaseExtensionType):
        kind = cells.type.storage_type
        return _plain(name, pa.chunked_array([own.storage for own in cells.chunks], kind))
    if pa.types.is_run_end_encoded(cells.type):
        return _plain(name, pc.run_end_decode(cells))
    if cells.type == pa.binary(16):
        return Heading(name), text_cells(
            [own and str(UUID(bytes=own)) for own in cells.to_pylist()]
        )
    if cells.type in (pa.float16(), pa.float32()):
        return Heading(name, dtype=f"float{cells.type.bit_width}"), as_printed(cells)
    if is_number(cells) or pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return Heading(name), cells
    if pa.types.is_duration(cells.type):
        return Heading(name, dtype=f"timedelta64[{cells.type.unit}]"), in_seconds(cells)
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(pa.dictionary(pa.int32(), pa.string(), cells.type.ordered))
        categories = cells.combine_chunks().dictionary.drop_null()
        labels = tuple(dict.fromkeys(categories.to_pylist()))
        heading = Heading(name, "nominal", labels=labels, ordered=cells.type.ordered)
        return heading, cells.cast(pa.string())
    return Heading(name), pc.utf8_trim_whitespace(cells.cast(pa.string()))
