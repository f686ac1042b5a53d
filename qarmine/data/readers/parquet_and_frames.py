"""Tables whose columns already have types: Parquet files, DataFrames and Arrow's tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from qarmine.data.arrow import Cells
from qarmine.data.limits import check_bytes, check_size
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.numbers import as_printed, in_seconds
from qarmine.data.readers.table import FileTable, Heading, Original, name_columns, row_number
from qarmine.errors import InputError
from qarmine.shell import quoted

if TYPE_CHECKING:
    import pandas as pd

# Formats that keep replaced rows on disk: what gives each away, and a reader of its current rows.
_VERSIONED = {
    "Delta Lake": ("_delta_log", "polars.read_delta"),
    "Iceberg": ("metadata/*.metadata.json*", "pyiceberg"),
    "Hudi": (".hoodie", "hudi"),
}


def read_parquet(source: str, data: bytes, options: ReadOptions) -> FileTable:
    """Read a Parquet file, without the unnamed index that pandas may have stored in it."""
    with _reporting_damage(source), parquet.ParquetFile(pa.BufferReader(data)) as file:
        names = _stored_names(file.schema_arrow, options)
        check_size(source, file.metadata.num_rows, len(names))
        return _from_arrow(source, file.read(names, use_threads=options.keeps_original), options)


def read_parquet_frame(source: str, data: bytes) -> pd.DataFrame:
    with _reporting_damage(source):
        return parquet.read_table(pa.BufferReader(data)).to_pandas()


def read_parquet_folder(folder: Path, options: ReadOptions) -> FileTable:
    """Read the parts of one table. A subfolder named like `year=2024` adds that column."""
    from pyarrow import dataset

    if not (paths := parquet_parts(folder)):
        raise InputError("a folder without Parquet files", place=folder, remedy="name a file")
    _reject_versioned(folder, paths)
    check_bytes(folder, sum((folder / path).stat().st_size for path in paths))
    files = [(folder / path).as_posix() for path in paths]
    layout = {"format": "parquet", "partitioning": "hive", "partition_base_dir": folder.as_posix()}
    with _reporting_damage(str(folder)):
        parts = dataset.dataset(files, **layout)
        # Arrow would take the first file's columns for those of all.
        schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        parts = dataset.dataset(files, schema, **layout)
        names = _stored_names(parts.schema, options)
        check_size(folder, parts.count_rows(), len(names))
        return _from_arrow(str(folder), parts.to_table(names), options)


def _reject_versioned(folder: Path, parts: list[Path]) -> None:
    """Stop at files that lie within a table whose log says which of them still count."""
    root = folder.resolve()
    for parent in {parent for part in parts for parent in (root / part).parents}:
        for kind, (sign, reader) in _VERSIONED.items():
            with suppress(OSError):
                if any(parent.glob(sign)):
                    raise InputError(
                        f"holds files of a table of {kind}, which keeps deleted rows among them",
                        place=folder,
                        remedy=f"read it with {reader}, and save that as one Parquet file",
                    )


def parquet_parts(folder: Path) -> list[Path]:
    """List a folder's Parquet files, relative to it and in order."""
    paths = (path.relative_to(folder) for path in folder.rglob("*"))
    return sorted(filter(_is_part, paths), key=_natural_order)


def read_frame(frame: pd.DataFrame) -> FileTable:
    """Read a DataFrame's columns. Its index is left out."""
    check_size("DataFrame", *frame.shape)
    return _table("DataFrame", list(map(str, frame.columns)), [cells for _, cells in frame.items()])


def read_arrow(table: pa.Table, options: ReadOptions) -> FileTable:
    check_size("DataFrame", *table.shape)
    own = set(_stored_names(table.schema, options))
    kept = [position for position, name in enumerate(table.column_names) if name in own]
    return _from_arrow("DataFrame", table.select(kept), options)


@contextmanager
def _reporting_damage(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"not a readable Parquet table: {reason}", place=source) from None


def _is_part(path: Path) -> bool:
    """Say whether a file holds rows. Spark and Dask hide their bookkeeping behind _ or a point."""
    is_hidden = any(name.startswith(("_", ".")) for name in path.parts)
    return path.suffix.lower() in (".parquet", ".pq") and not is_hidden


def _natural_order(path: Path) -> str:
    """Put part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())


def _stored_names(schema: pa.Schema, options: ReadOptions) -> list[str]:
    """List the columns, but for an index of pandas or Dask unless the table is to be written."""
    indices = () if options.keeps_original else ("__index_", "__null_dask")
    return [name for name in schema.names if not name.startswith(indices)]


def _from_arrow(source: str, stored: pa.Table, options: ReadOptions) -> FileTable:
    """Make a Table. Periods and intervals go through pandas, which alone knows those types."""
    described = (stored.schema.pandas_metadata or {}).get("columns", [])
    special = {c["field_name"] for c in described if re.match("period|interval", c["numpy_type"])}
    columns = [
        stored.select([name]).to_pandas().reset_index().iloc[:, -1] if name in special else cells
        for name, cells in zip(stored.column_names, stored.columns, strict=True)
    ]
    table = _table(source, stored.column_names, columns)
    if options.keeps_original:
        table.original = Original(
            stored.column_names, stored.columns, is_text=False, metadata=stored.schema.metadata
        )
    return table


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
    """Keep numbers, and turn all else into text. Categories keep their order."""
    if cells.type in (pa.float16(), pa.float32()):
        return Heading(name, dtype=f"float{cells.type.bit_width}"), as_printed(cells)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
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
