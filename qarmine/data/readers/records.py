"""JSON with an object for each row: one to a line, or all in one list."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from qarmine.data.arrow import Cells, text_cells
from qarmine.data.limits import check_size
from qarmine.data.readers.table import FileTable, Heading, Original, name_columns
from qarmine.errors import InputError

_BATCH_ROWS = 10_000
_LAYOUT = "save an object for each row, as pandas does with orient='records'"
# Numbers stay as they are written, so that they are read just as in delimited text.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


class _Number(str):
    """A number as it is written. Unlike a string of digits, it is written out as a number."""


_TYPED_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def read_records(source: str, text: str, *, keeps_original: bool = False) -> FileTable:
    """Read each key as a column. A row that lacks a key has a missing cell there."""
    chunks: dict[str, list[Cells]] = {}
    lines: list[int] = []
    values: dict[str, list[Any]] = {}
    rows = _rows(source, text, _TYPED_DECODER if keeps_original else _DECODER)
    while batch := list(islice(rows, _BATCH_ROWS)):
        n_before = len(lines)
        lines += [line for line, _ in batch]
        names = dict.fromkeys([*chunks, *(name for _, row in batch for name in row)])
        check_size(source, len(lines), len(names))
        for name in names:
            if name not in chunks:
                chunks[name] = [pa.nulls(n_before, pa.large_string())]
            own = [row.get(name) for _, row in batch]
            texts = [None if value is None else _show(value) or None for value in own]
            chunks[name] += text_cells(texts).chunks
            if keeps_original:
                values.setdefault(name, [None] * n_before).extend(own)
    if not chunks or (len(lines) == 1 and _is_a_whole_table(text.lstrip())):
        raise InputError("this is not a list of rows", place=source, remedy=_LAYOUT)
    unique, notes = name_columns(list(chunks))
    columns = [pa.chunked_array(parts) for parts in chunks.values()]
    kept = list(map(_as_written, columns, values.values()))
    return FileTable(
        headings=list(map(Heading, unique)),
        columns=columns,
        locate=lambda row: f"line {lines[row]}",
        notes=notes,
        decimal=".",
        original=Original(list(chunks), kept) if keeps_original else None,
    )


def _as_written(cells: Cells, values: list[Any]) -> Cells | list[Any]:
    """Keep a column's strings as text, with their spaces, and its Booleans as such."""
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return pa.chunked_array([values], pa.bool_())
    if types <= {_Number}:
        return cells
    texts = zip(values, cells.to_pylist(), strict=True)
    return [str(_encodable(value)) if isinstance(value, str) else text for value, text in texts]


def _is_a_whole_table(text: str) -> bool:
    """Say whether a lone object is no row: it has a key for each column, or wraps the rows."""
    if not text.startswith("{"):
        return False
    values = list(_DECODER.raw_decode(text)[0].values())
    is_by_column = len(values) > 1 and all(isinstance(value, dict | list) for value in values)
    lists = (value for value in values if isinstance(value, list) and value)
    return is_by_column or any(isinstance(own[0], dict | list) for own in lists)


def _rows(
    source: str, text: str, decoder: json.JSONDecoder
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object's line and cells. Between objects stand only spaces, commas, [ and ]."""
    line = 1
    position = last_start = 0
    while True:
        while position < len(text) and text[position] in " \t\n,[]":
            position += 1
        if position == len(text):
            return
        line += text.count("\n", last_start, position)
        last_start = position
        place = f"{source}: line {line}"
        if text[position] != "{":
            raise InputError("a row is not a JSON object", place=place, remedy=_LAYOUT)
        try:
            row, position = decoder.raw_decode(text, position)
            cells = dict(_flatten(row))
        except (json.JSONDecodeError, RecursionError) as error:
            problem = f"not JSON ({getattr(error, 'msg', 'nested too deeply')})"
            raise InputError(problem, place=place, remedy="mend or remove the row") from None
        yield line, cells


def _flatten(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each cell's name and value. A nested key is named like `address.town`."""
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield _encodable(prefix + key), _show(value) if isinstance(value, list) else value


def _show(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_show, value))
    return _encodable(value.strip()) if isinstance(value, str) else json.dumps(value)


def _encodable(text: str) -> str:
    """Replace half a character, such as a cut-off emoji, which JSON can spell and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
