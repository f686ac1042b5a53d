"""Writing a table out again, as delimited text, Parquet or a workbook."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from qarmine.data import arrow
from qarmine.data.arrow import Cells, text_cells
from qarmine.data.readers.cells.numbers import LARGEST_EXACT, as_printed, in_seconds
from qarmine.data.readers.table import Original, name_columns
from qarmine.data.writers.sheets import Style, check_sheet, workbook
from qarmine.errors import InputError
from qarmine.threads import in_threads

_BATCH_CELLS = 1 << 18
_LEAST_ROWS = 1024  # of a batch, in which each column costs a few calls
_WHOLE = r"0|-?[1-9]\d{0,14}"
_FRACTION = r"-?(?:0|[1-9]\d*)\.\d+"
_MOST_LETTERS = 17  # of a number that a float keeps

Tables = Callable[[], Iterator[Original]]  # yields a table's blocks, anew at each call


def writer_for(file: Path | None) -> Callable[[Tables], Iterable[bytes]]:
    """Choose the format that a file's name asks for. Standard output gets delimited text."""
    match file.suffix.lower() if file else "":
        case "" | ".csv" | ".txt":
            return _delimited
        case ".tsv" | ".tab":
            return partial(_delimited, separator="\t", may_need_quotes=True)
        case ".parquet" | ".pq":
            return _parquet
        case ".xlsx":
            return _sheet
    raise InputError(
        "cannot tell the format from the name",
        place=file or "",
        remedy="end it in .csv, .tsv, .parquet or .xlsx",
    )


def with_columns(table: Original, added: Mapping[str, np.ndarray]) -> Original:
    """Add columns of numbers, of text, or of Booleans as 0 and 1. NaN is a blank."""

    def cells(own: np.ndarray) -> pa.Array:
        own = own.astype(np.int8) if own.dtype == bool else own
        return arrow.as_array(own, nan_is_null=own.dtype == float)

    columns = [pa.chunked_array([cells(own)]) for own in added.values()]
    return replace(table, names=[*table.names, *added], columns=[*table.columns, *columns])


def _delimited(tables: Tables, **layout: Any) -> Iterator[bytes]:
    for number, table in enumerate(replace(own, **layout) for own in tables()):
        separator = "," if table.separator == " " else table.separator
        if not number:
            yield codecs.BOM_UTF8 * table.has_byte_order_mark
            yield _lines([text_cells([name]) for name in table.names], separator)
        yield from _rows(table, separator)


def _rows(table: Original, separator: str) -> Iterator[bytes]:
    is_bare = separator == table.separator != table.decimal and not table.may_need_quotes
    join = _joined if is_bare else _lines
    n_rows, n_columns = len(table.columns[0]), len(table.columns)
    step = max(_BATCH_CELLS // n_columns, _LEAST_ROWS)

    def as_text(cells: Cells | list[Any]) -> Cells:
        texts = _as_text(cells)
        is_number = not isinstance(cells, list) and pa.types.is_floating(cells.type)
        has_comma = is_number and table.is_text and table.decimal == ","
        return pc.replace_substring(texts, ".", ",") if has_comma else texts

    def batch(start: int) -> bytes:
        return join([as_text(cells[start : start + step]) for cells in table.columns], separator)

    yield from in_threads(batch, range(0, n_rows, step), n_rows * n_columns)


def _lines(columns: list[Cells], separator: str) -> bytes:
    """Write rows as delimited text, with quotation marks where a cell needs them.

    Mostly none does, which shows when the bare text has just the expected separators and lines.
    """
    text = _joined(columns, separator)
    n_rows = len(columns[0])
    is_plain = b'"' not in text and b"\r" not in text and text.count(b"\n") == n_rows
    if is_plain and text.count(separator.encode()) == n_rows * (len(columns) - 1):
        return text
    return _joined([_quoted(cells, separator) for cells in columns], separator)


def _joined(columns: list[Cells], separator: str) -> bytes:
    """Write rows as delimited text, with every cell as it is."""
    between, end, nothing = text_cells([separator, "\n", ""]).cast(pa.string())
    texts = [cells.cast(pa.string()) for cells in columns]
    texts[-1] = pc.binary_join_element_wise(texts[-1], end, nothing, null_handling="skip")
    lines = pc.binary_join_element_wise(*texts, between, null_handling="replace").combine_chunks()
    _, ends, letters = lines.buffers()
    return letters[: np.frombuffer(ends, np.int32, len(lines) + 1)[-1]].to_pybytes()


def _quoted(cells: Cells, separator: str) -> Cells:
    needs_quotes = pc.match_substring_regex(cells, rf'["\r\n]|{re.escape(separator)}')
    if not pc.any(needs_quotes).as_py():
        return cells
    mark, nothing = text_cells(['"', ""]).cast(cells.type)
    inside = pc.replace_substring(cells, '"', '""')
    return pc.if_else(needs_quotes, pc.binary_join_element_wise(mark, inside, mark, nothing), cells)


def _as_text(cells: Cells | list[Any]) -> Cells:
    if not isinstance(cells, list):
        if pa.types.is_duration(cells.type):
            cells = in_seconds(cells)
        if pa.types.is_floating(cells.type):
            return _floats_as_text(cells)
        try:
            return cells if cells.type == pa.string() else cells.cast(pa.large_string())
        except pa.ArrowException:  # such as lists
            cells = cells.to_pylist()
    return text_cells([None if cell is None else _shown(cell) for cell in cells])


def _floats_as_text(cells: Cells) -> Cells:
    """Write whole numbers in full. Arrow alone would write a long key as 1.2345678901e+10."""
    cells = cells if cells.type == pa.float64() else as_printed(cells)
    texts = cells.cast(pa.large_string())
    if not arrow.may_hold(texts, "+"):
        return texts
    is_whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2.0**63))
    return pc.if_else(is_whole, cells.cast(pa.int64(), safe=False).cast(texts.type), texts)


def _shown(cell: Any) -> str:
    """Write a cell of a workbook or of JSON."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _typed_columns(table: Original) -> list[Cells | list[Any]]:
    """Take text for numbers where every cell of a column is a plain one, and nothing is lost."""

    def typed(cells: Cells) -> Cells:
        cells = arrow.without(cells, [""])
        filled = cells.drop_null()
        if arrow.matches(filled, _WHOLE).all():
            return cells.cast(pa.int64())
        is_plain = table.has_decimal_points and arrow.matches(filled, f"{_WHOLE}|{_FRACTION}").all()
        if is_plain and (
            pc.max(pc.binary_length(filled)).as_py() < _MOST_LETTERS
            or filled.cast(pa.float64()).cast(filled.type).equals(filled)
        ):
            return cells.cast(pa.float64())
        return cells

    def is_text(cells: Any) -> bool:
        return table.is_text and not isinstance(cells, list) and arrow.is_text(cells)

    return [typed(cells) if is_text(cells) else cells for cells in table.columns]


def _parquet(tables: Tables) -> Iterator[bytes]:
    """Write each block as it comes. Unless their types are fixed, a first pass settles them."""
    from pyarrow import parquet

    blocks = tables()
    first, second = next(blocks), next(blocks, None)
    columns = [_one_type(c) if isinstance(c, list) else c for c in _typed_columns(first)]
    if second and not first.has_fixed_types:
        columns = [own[:0] for own in columns]
        for table in chain([second], blocks):
            pairs = zip(columns, _typed_columns(table), strict=True)
            columns = [arrow.end_to_end([old, new[:0]]) for old, new in pairs]
        next(blocks := tables()), next(blocks)
    are_distinct = len(set(first.names)) == len(first.names)  # or no reader would take the file
    names = first.names if are_distinct else name_columns(first.names)[0]
    stored, sink = pa.Table.from_arrays(columns, names, metadata=first.metadata), io.BytesIO()
    with parquet.ParquetWriter(sink, stored.schema) as writer:
        if second is None:
            writer.write_table(stored)
        for table in chain([first, second], blocks) if second else ():
            cells = [
                arrow.without(c, [""]) if table.is_text and arrow.is_text(c) else c
                for c in table.columns
            ]
            writer.write_table(pa.Table.from_arrays(cells, names).cast(stored.schema))
            yield sink.getvalue()
            sink.truncate(sink.seek(0))  # the writer counts its own bytes
    yield sink.getvalue()


def _one_type(cells: list[Any]) -> Cells | pa.Array:
    """Give cells the one type that holds them all, which may have to be text."""
    cells = [None if cell == "" else cell for cell in cells]
    filled = [cell for cell in cells if cell is not None]
    types = set(map(type, filled))
    if types and types <= {int, float}:
        is_whole = all(abs(cell) <= LARGEST_EXACT and cell == int(cell) for cell in filled)
        return pa.array(cells, pa.float64()).cast(pa.int64() if is_whole else pa.float64())
    if types == {date, datetime}:  # a workbook gives midnight as a date
        return pa.array([datetime.combine(c, time()) if type(c) is date else c for c in cells])
    return _as_text(cells) if len(types) > 1 or CellError in types else pa.array(cells)


def _as_objects(cells: Cells | list[Any]) -> list[Any]:
    if isinstance(cells, list):
        return cells
    try:
        is_short = cells.type in (pa.float16(), pa.float32())
        return (as_printed(cells) if is_short else cells).to_pylist()
    except (OverflowError, ValueError):  # a time that Python cannot hold
        return _as_text(cells).to_pylist()


def _sheet(tables: Tables) -> Iterator[bytes]:
    parts = []
    for table in tables():
        parts.append(table.columns)
        check_sheet(sum(len(own[0]) for own in parts), len(table.names), "rows")
    if parts[1:]:
        table = replace(table, columns=list(map(arrow.end_to_end, zip(*parts, strict=True))))
    columns = list(map(_as_objects, _typed_columns(table)))
    looks = [Style(min(max(len(name), 8) + 4, 40)) for name in table.names]
    yield workbook("table", table.names, columns, looks)
