"""Files that declare their columns: KEEL's .dat and Weka's ARFF."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice

import pyarrow as pa

from qarmine.data.arrow import Cells, split_rows, text_cells, without
from qarmine.data.kinds import Kind
from qarmine.data.limits import check_size
from qarmine.data.readers.table import FileTable, Heading
from qarmine.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_EMPTY = r"(?<![^,])(?=\s*,)"  # a cell with nothing before its comma
# Only commas separate KEEL's values. In ARFF spaces do too, and % starts a comment anywhere.
_KEEL_TOKEN = re.compile(rf"(?:{_QUOTED})(?=\s*(?:,|$))|[^,\s](?:[^,]*[^,\s])?|{_EMPTY}")
_ARFF_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^,\s%{{}}]+|{_EMPTY}")

# A bracket is part of a name that a type follows, as in `len[cm] numeric`. Else it opens a range.
_NAME = rf"{_QUOTED}|[^\s{{]++(?=\s+[a-z{{])|[^\s{{\[]+"
_ATTRIBUTE = re.compile(rf"@attribute\s+({_NAME})\s*([a-z]*)\s*(.*)", re.IGNORECASE)
_LABELS = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}")
_RANGE = re.compile(r"[\[(]([^,]*),([^,]*?)[\])]")
# Inputs and outputs mean nothing to an association rule.
_IGNORED = re.compile(r"$|[%#]|@(relation|inputs?|outputs?)\b", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {"real": "real", "numeric": "real", "integer": "integer"}
_NESTED = {"interval": "an interval", "subset": "a set of labels", "relational": "a nested table"}
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "EEEE": "%A", "EEE": "%a", "HH": "%H", "H": "%H", "hh": "%I"},
    **{"h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p", "Z": "%z", "XXX": "%z"},
    **{"y": "%Y", "E": "%a", "m": "%M", "s": "%S", "S": "%f", "SS": "%f", "X": "%z", "XX": "%z"},
}
_MISSING = ("?", "<null>", "")
_DATA_LINE = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_NO_ROW = re.compile(r"[\s,]*$|\s*%")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_declared(path: str, load: Callable[[], str], is_arff: bool) -> FileTable:
    """Read a KEEL or ARFF file. `load` is called again only to find a wrong cell's line."""
    token = _ARFF_TOKEN if is_arff else _KEEL_TOKEN
    header, body = _split_sections(path, load())
    headings = _parse_header(path, header, token)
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


def _parse_header(path: str, lines: Iterable[str], token: re.Pattern[str]) -> list[Heading]:
    """Read the lines before @data. `token` finds the labels in a list of them."""
    headings: dict[str, Heading] = {}
    for number, line in enumerate(map(str.strip, lines), start=1):
        if _IGNORED.match(line):
            continue
        try:
            heading = _parse_attribute(line, token)
            if heading.name in headings:
                raise InputError(
                    f"a second attribute is named {heading.name!r}", remedy="rename it"
                )
        except InputError as error:
            raise error.at(f"{path}: line {number}") from None
        headings[heading.name] = heading
    if not headings:
        raise InputError(
            "no @attribute line before @data", place=path, remedy="declare each column"
        )
    return list(headings.values())


def _parse_attribute(line: str, token: re.Pattern[str]) -> Heading:
    if not (match := _ATTRIBUTE.match(line)):
        raise InputError(f"expected '@attribute NAME TYPE' or '@data', found {line[:40]!r}")
    name, word, rest = _unquote(match[1]), match[2].lower(), match[3]
    if word in _NESTED:
        raise InputError(
            f"a cell of {name!r} holds {_NESTED[word]}", remedy="only single values are read"
        )
    if not word and rest.startswith("{"):
        return Heading(name, "nominal", labels=_parse_labels(rest, token))
    if word == "string":
        return Heading(name, "nominal")
    if word == "date":
        return _date_heading(name, rest)
    if word in _KINDS or (not word and rest.startswith("[")):
        return Heading(name, _KINDS.get(word, "real"), _parse_range(rest))
    known = [*_KINDS, "string", "date", "{labels}"]
    raise InputError.unknown("type", word, known, place=f"attribute {name!r}")


def _parse_labels(text: str, token: re.Pattern[str]) -> tuple[str, ...]:
    if not (match := _LABELS.match(text)):
        raise InputError("the list of labels has no closing }")
    return tuple(dict.fromkeys(_unquote(label) for label in token.findall(match[1]) if label))


def _parse_range(text: str) -> tuple[float, float] | None:
    if not text or text.startswith("%"):
        return None
    match = _RANGE.match(text)
    try:
        low, high = map(float, match.groups() if match else ())
    except ValueError:
        raise InputError(f"expected a range such as [0.5, 10], found {text[:40]!r}") from None
    if low > high:
        raise InputError(f"the range {text} runs backwards", remedy="write the minimum first")
    return (low, high) if math.isfinite(high - low) else None


def _date_heading(name: str, text: str) -> Heading:
    """Translate a date pattern from Java's notation. Without one, dates are in ISO 8601."""

    def translate(field: re.Match[str]) -> str:
        if field[0].startswith("'"):
            return _unquote(field[0])
        if field[0] not in _DATE_FIELDS:
            raise InputError(
                f"date field {field[0]!r} is not read", remedy="use yyyy-MM-dd HH:mm:ss"
            )
        return _DATE_FIELDS[field[0]]

    pattern = _unquote(text.partition("%")[0].strip())
    date_format = re.sub(r"'[^']*'|([A-Za-z])\1*", translate, pattern)
    if re.search(r"(%.).*\1", date_format):
        raise InputError(f"the date format {pattern!r} repeats a field")
    has_time = not date_format or re.search("%[HI]", date_format)
    if date_format and not re.search("%[YymbBd]", date_format):
        return Heading(name, "time", date_format=date_format)
    return Heading(name, "datetime" if has_time else "date", date_format=date_format or None)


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
        if token is _ARFF_TOKEN and tokens[-1].startswith("%"):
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
    return [None if token in _MISSING else _unquote(token) for token in tokens]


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


def _unquote(token: str) -> str:
    r"""Remove a token's quotes and backslash escapes.

    >>> _unquote(r"'it\'s'"), _unquote("plain")
    ("it's", 'plain')
    """
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
