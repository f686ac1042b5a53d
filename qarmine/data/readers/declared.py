"""Files that declare their columns: KEEL's .dat and Weka's ARFF."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import islice

import pyarrow as pa

from qarmine.data.arrow import Cells, split_rows, text_cells, without
from qarmine.data.limits import check_size
from qarmine.data.readers.header import ARFF_TOKEN, KEEL_TOKEN, parse_header, unquote
from qarmine.data.readers.table import FileTable, Heading
from qarmine.errors import InputError

_MISSING = ("?", "<null>", "")
_DATA_LINE = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_NO_ROW = re.compile(r"[\s,]*$|\s*%")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_declared(path: str, load: Callable[[], str], is_arff: bool) -> FileTable:
    """Read a KEEL or ARFF file. `load` is called again only to find a wrong cell's line."""
    token = ARFF_TOKEN if is_arff else KEEL_TOKEN
    header, body = _split_sections(path, load())
    headings = parse_header(path, header, token)
    check_size(path, body.count("\n"), len(headings))

    def locate(row: int) -> str:
        number, _ = next(islice(_rows(*_split_sections(path, load())), row, None))
        return f"line {number}"

    if columns := _split_plain_rows(body, len(headings)):
        return FileTable(headings, columns, locate, decimal=".")
    columns, notes = _split_any_rows(path, _rows(header, body), headings, token)
    return FileTable(headings, columns, locate, notes, decimal=".")


def _split_sections(path: str, text: str) -> tuple[list[str], str]:
    """Give the lines above @data, and the text below it."""
    if not text or text.isspace():
        raise InputError("the file is empty", place=path)
    if not (data := _DATA_LINE.search(text)):
        raise InputError(
            "no KEEL or ARFF header ending in @data",
            place=path,
            remedy="for a plain table give --header-line: 1, or 0 if it has no names; for lists of "
            "items give --baskets",
        )
    return text[: data.start()].split("\n"), text[data.end() :]


def _rows(header: list[str], body: str) -> Iterator[tuple[int, str]]:
    """Yield each row's line number and text."""
    for number, line in enumerate(body.split("\n"), start=len(header) + 1):
        if not _NO_ROW.match(line):
            yield number, line.strip()


def _split_plain_rows(body: str, n_columns: int) -> list[Cells] | None:
    """Split quickly, if the rows are nothing but bare values between commas."""
    if any(mark in body for mark in "'\"%{"):
        return None
    try:
        return [without(cells, _MISSING) for cells in split_rows(body.encode(), n_columns)]
    except pa.ArrowInvalid:
        return None


def _split_any_rows(
    path: str, lines: Iterator[tuple[int, str]], headings: list[Heading], token: re.Pattern[str]
) -> tuple[list[Cells], list[str]]:
    """Split rows that may be quoted, commented, sparse or weighted."""
    zeros = [_zero(heading) for heading in headings]
    rows = []
    notes = []
    for number, line in lines:
        tokens = token.findall(line)
        if token is ARFF_TOKEN and tokens[-1].startswith("%"):
            tokens.pop()
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":  # a weight, as {2}
            del tokens[-3:]
            notes = ["the rows' weights are ignored: each row counts once"]
        try:
            cells = _expand(tokens, zeros) if tokens[:1] == ["{"] else _values(tokens)
            if len(cells) != len(headings):
                raise ValueError(
                    f"{len(cells)} values, but {len(headings)} attributes are declared"
                )
        except ValueError as error:
            raise InputError(
                error, place=f"{path}: line {number}", remedy="mend or remove the row"
            ) from None
        rows.append(cells)
    return [text_cells([row[column] for row in rows]) for column in range(len(headings))], notes


def _values(tokens: list[str]) -> list[str | None]:
    return [None if token in _MISSING else unquote(token) for token in tokens]


def _expand(tokens: list[str], zeros: list[str | None]) -> list[str | None]:
    """Fill in a sparse row, `{index value, ...}`."""
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("a sparse row should read {index value, index value}")
    cells = zeros.copy()
    for index, value in zip(tokens[1:-1:2], _values(tokens[2:-1:2]), strict=True):
        if not index.isdecimal() or int(index) >= len(cells):
            raise ValueError(f"sparse index {index!r} is not one of 0 to {len(cells) - 1}")
        cells[int(index)] = value
    return cells


def _zero(heading: Heading) -> str | None:
    """The value that a sparse row leaves out."""
    if heading.kind == "nominal":
        return heading.labels[0] if heading.labels else ""
    if heading.kind in ("date", "datetime", "time"):
        return _EPOCH.strftime(heading.date_format or "%Y-%m-%d")
    return "0"
