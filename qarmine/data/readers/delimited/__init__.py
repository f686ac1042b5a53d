"""Tables of delimited text, as spreadsheets and scripts save them."""

import csv
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import Cells, split_rows, trimmed, without
from qarmine.data.limits import check_size, report_size
from qarmine.data.options import QUOTES, ReadOptions
from qarmine.data.readers.delimited import layout, orange, quotes
from qarmine.data.readers.delimited.layout import LayoutError, Record
from qarmine.data.readers.delimited.totals import false_total
from qarmine.data.readers.table import FileTable, Heading, Original, name_columns
from qarmine.errors import InputError

_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")
_HEAD_BYTES = 1 << 20  # in which the names of a later file are sought
_STAND_IN = "\1"  # for a separator of several bytes, which the parsers do not take


class _Top(NamedTuple):
    """What the first lines say. The header's `last_line` is the last one above the data."""

    header: Record
    first_rows: list[Record]
    nominal: set[int]  # the columns that are declared to hold labels
    has_cell_of_several_lines: bool
    notes: list[str]
    settled: dict[str, Any]  # as in `FileTable`


class _Layout(NamedTuple):
    """How a text is cut into cells, and the bytes `start:end` at which its rows lie."""

    source: str
    written_separator: str
    separator: str  # the one byte that `_one_separator` puts in its place
    quote: str
    top: _Top
    start: int
    end: int
    settled: dict[str, Any]  # as in `FileTable`

    def rows(self, data: bytes, *, strict: bool = False) -> Iterator[Record]:
        """Yield the rows below the header. If `strict`, a badly closed quotation is an error."""
        rows = layout.records(self.source, data[: self.end], self.separator, self.quote, strict)
        return (row for row in rows if row.line > self.top.header.last_line)


def read_delimited(
    source: str,
    load: Callable[[], bytes],
    options: ReadOptions,
    sheet: Sequence[Sequence[Any]] = (),
) -> FileTable:
    """Read a table from UTF-8 text. `load` is called again only to find a wrong cell's line.

    If the text was made of a workbook's `sheet`, a row on each line, that has the original cells.
    """
    data, found = _find_layout(source, layout.up_to_line(load(), options.last_line), options)
    header = found.top.header
    n_breaks = data.count(b"\n") - header.last_line
    check_size(source, n_breaks, len(header.cells))
    if not options.reads_baskets:
        report_size(source, 0, sum(map(bool, header.cells)) - len(options.drop))
    found, columns = _split_above_totals(data, found, options)
    n_lines = n_breaks + 1 - data.count(b"\n", found.end - 1)
    has_spare_lines = n_lines > len(columns[0])  # they are empty, or inside quoted cells
    if not options.quote and (has_spare_lines or found.top.has_cell_of_several_lines):
        quotes.reject_swallowed_rows(source, data[: found.end], found.separator, found.quote)

    def locate(row: int) -> str:
        rows = found.rows(_one_separator(load(), found.written_separator))
        return f"line {next(islice(rows, row, None)).line}"

    named = _within_margins(header, columns, options.earlier)
    kept, (names, notes) = list(named), name_columns(list(named.values()))
    margins = tuple(position for position in range(kept[-1]) if position not in named)
    table = FileTable(
        headings=[
            Heading(name, "nominal" if position in found.top.nominal else None)
            for position, name in zip(kept, names, strict=True)
        ],
        columns=[columns[position] for position in kept],
        locate=locate,
        notes=[*notes, *found.top.notes, *_notes_on_skipped_rows(data, found, has_spare_lines)],
        decimal=_usual_mark(found.separator, found.top.first_rows),
        has_lines=True,
        settled=found.settled | {"margins": margins},
    )
    if options.keeps_original:
        table.original = _original(data, found, table, kept, sheet, options)
        table.prepare = _prepare
    else:
        table.columns = list(map(_mark_missing, table.headings, table.columns))
    return table


def _find_layout(source: str, data: bytes, options: ReadOptions) -> tuple[bytes, _Layout]:
    """Settle what the options leave open. The text comes back with a separator of one byte."""
    if data.isspace() or not data:
        raise InputError("the file is empty", place=source)
    options = _as_before(source, data, options)
    kind = options.quote or quotes.find_quote(data, is_later=options.earlier is not None)
    quote = QUOTES[kind]
    written = options.separator or layout.find_separator(source, data, quote)
    separator = _one_byte(written)
    data = _one_separator(data, written)
    first_records = layout.first_records(source, data, separator, quote)
    top = _read_top(source, first_records, separator, options)
    start = layout.line_offset(data, top.header.last_line)
    is_later_column = options.earlier and len(top.header.cells) == 1  # a blank cell is no gap
    has_footer = not (options.last_line or is_later_column)
    end = layout.find_footer(data, separator, has_totals=True) if has_footer else len(data)
    settled = top.settled | {
        "separator": written,
        "quote": kind if options.quote or b"'" in data else None,  # or else it made no difference
    }
    return data, _Layout(source, written, separator, quote, top, start, end, settled)


def _as_before(source: str, data: bytes, options: ReadOptions) -> ReadOptions:
    """Take the separator and quotation marks of the rules' table, if the names say that they fit.

    The names decide since they are the same above any batch of rows.
    """
    if not (earlier := options.earlier) or not (names := _earlier_names(options)):
        return options
    has_other_marks = earlier.quote == "single" and b'"' in data and b"'" not in data
    own_quote = options.quote or (None if has_other_marks else earlier.quote)
    others = "" if earlier.header_line == 0 else layout.SEPARATORS
    separators = [options.separator] if options.separator else [earlier.separator, *others]
    fits: dict[str, int] = {}
    for separator in dict.fromkeys(filter(None, separators)):
        head = _one_separator(data[:_HEAD_BYTES], separator)
        with suppress(InputError):
            quote = QUOTES[own_quote or "double"]
            rows = layout.first_records(source, head, _one_byte(separator), quote)
            if earlier.header_line == 0:
                fits[separator] = any(len(row.cells) > 1 for row in rows)
            else:
                fits[separator] = layout.find_names(rows, names)[0]
    best = max(fits, key=lambda separator: fits[separator], default=None)
    return replace(options, separator=best, quote=own_quote) if best and fits[best] else options


def _earlier_names(options: ReadOptions) -> list[str]:
    """List the names that the rules expect in this file's header."""
    if options.earlier is None:
        return []
    return [*options.earlier.columns, *filter(None, [options.basket_column, options.item_column])]


def _one_byte(separator: str) -> str:
    return separator if len(separator.encode()) == 1 else _STAND_IN


def _one_separator(data: bytes, separator: str) -> bytes:
    """Make one byte of the separator. Where runs of spaces separate the cells, tabs do too."""
    if separator == " ":
        return data.replace(b"\t", b" ")
    is_long = len(separator.encode()) > 1
    return data.replace(separator.encode(), _STAND_IN.encode()) if is_long else data


def _read_top(source: str, top: list[Record], separator: str, options: ReadOptions) -> _Top:
    """Find the header and the first rows of data among a file's first records."""
    header = _header(source, top, separator, options)
    nominal: set[int] = set()
    notes = []
    earlier = options.earlier
    if not header.line and options.header_line is None and not earlier:
        notes.append(
            "the first row's words recur below it, so it is read as data; "
            "if they are names, give --header-line"
        )
    if any(row.line < header.line and not row.cells[0].startswith("sep=") for row in top):
        notes.append(f"the names are on line {header.line}; the lines above it are skipped")
    below = [row for row in top if row.line > header.last_line]
    n_skipped = 0  # lines between the names and the rows
    is_same_layout = earlier and earlier.separator == separator
    if options.data_line:
        n_skipped = max(options.data_line - 1 - header.last_line, 0)
    elif (not is_same_layout or (earlier and earlier.data_line)) and (
        declared := orange.find_declarations(header, below)
    ):
        n_skipped, nominal = declared[0] - header.last_line, declared[1]
        notes.append("the two lines below the names are read as Orange's types and roles")
    elif earlier and earlier.data_line:
        n_earlier = earlier.data_line - 1 - (earlier.header_line or 0)
        if _checksum(below, header.last_line + n_earlier) == earlier.skipped_lines:
            n_skipped = n_earlier
            notes.append(f"the rows begin on line {header.last_line + n_skipped + 1}, as before")
    header = header._replace(last_line=header.last_line + n_skipped)
    settled = {
        "header_line": header.line,
        "data_line": header.line + n_skipped + 1 if n_skipped else None,
        "skipped_lines": _checksum(below, header.last_line) if n_skipped else None,
    }
    first_rows = [row for row in below if row.line > header.last_line]
    has_long_cell = any(row.last_line > row.line for row in top)
    return _Top(header, first_rows, nominal, has_long_cell, notes, settled)


def _checksum(rows: list[Record], last_line: int) -> int:
    """Sum up what the rows up to a line say, to know them again in another file."""
    cells = (cell for row in rows if row.line <= last_line for cell in row.filled)
    return zlib.crc32("\n".join(cells).encode())


def _split_above_totals(
    data: bytes, found: _Layout, options: ReadOptions
) -> tuple[_Layout, list[Cells]]:
    """Cut the rows into columns. A last row that only looks like totals is one of them."""
    columns: list[Cells] = []
    if found.top.first_rows and found.end > found.start:
        columns = _split(data, found, options)
    footer = data[max(found.start, found.end) :]
    below = list(layout.records(found.source, footer, found.separator, found.quote))
    if row := false_total(below, columns):
        note = (
            f"the row {row.filled[0]!r} does not hold the sums of the rows above, so it is read "
            "as data; --last-line settles where the table ends"
        )
        found = found._replace(
            end=layout.find_footer(data, found.separator, has_totals=False),
            top=found.top._replace(notes=[*found.top.notes, note]),
        )
        columns = _split(data, found, options) if found.end > found.start else []
    if not columns:
        raise InputError("there are no rows below the header", place=found.source)
    return found, columns


def _notes_on_skipped_rows(data: bytes, found: _Layout, has_spare_lines: bool) -> Iterator[str]:
    if has_spare_lines and (n_empty := _count_empty_rows(data, found)):
        yield f"rows in which every cell is empty are skipped: {n_empty:,} of them"
    if footer := data[found.end :].decode().strip(f'"\n {found.separator}'):
        yield (
            f"the last lines, from {footer[:40]!r}, are skipped as totals or remarks; "
            "--last-line settles where the table ends"
        )


def _count_empty_rows(data: bytes, found: _Layout) -> int:
    """Count the lines of nothing but separators. Unlike a blank line, each may be a record."""
    if found.separator == " ":
        return 0
    line = re.compile(rb'\n(?:[" ]*+%b)++[" ]*(?=\n)' % re.escape(found.separator.encode()))
    return len(line.findall(data, max(found.start - 1, 0), found.end))


def _usual_mark(separator: str, rows: list[Record]) -> str | None:
    """Give the decimal mark that the layout suggests, if any.

    Semicolons and tabs go with either mark, and dates like 31.12.2024 with the comma.
    """
    if separator not in ";\t":
        return "."
    cells = (cell for row in rows for cell in row.cells)
    return "," if any(map(_DOTTED_DATE.match, cells)) else None


def _header(source: str, top: list[Record], separator: str, options: ReadOptions) -> Record:
    line = options.header_line
    if not top:
        raise InputError("the file is empty", place=source)
    if line is None:
        names = _earlier_names(options)
        if names and (known := layout.known_header(top, names, separator)):
            return known
        if not (names and options.earlier and options.earlier.header_line == 0):
            return layout.find_header(source, top, separator)
        line = 0
    if line == 0:
        return layout.no_header([row for row in top if row.line >= (options.data_line or 1)] or top)
    for row in top:
        if row.line == line:
            return row
    raise LayoutError(
        f"line {line} holds no names", place=source, remedy="give another --header-line"
    )


def _split(data: bytes, found: _Layout, options: ReadOptions) -> list[Cells]:
    """Cut the rows into columns of text. Cells that will be written out again keep their spaces."""
    trims = not options.keeps_original
    columns = _split_even_rows(data, found, trims)
    if not columns:
        even = _evened_out(data, found, options.short_rows)
        try:
            columns = split_rows(even, len(found.top.header.cells), trims=trims)
        except pa.ArrowInvalid as error:
            raise InputError(f"cannot be read as a table: {error}", place=found.source) from None
    if found.separator == found.written_separator:
        return columns
    return [pc.replace_substring(c, found.separator, found.written_separator) for c in columns]


def _split_even_rows(data: bytes, found: _Layout, trims: bool) -> list[Cells] | None:
    """Split quickly, if all rows are as wide as the header and plainly quoted."""
    header = found.top.header
    width = len(found.top.first_rows[0].cells)
    mark = found.quote.encode()
    marks_end = data.rfind(mark) + 1 if mark else 0
    is_oddly_quoted = mark and (
        data.count(mark, 0, marks_end) % 2
        or data.find(found.separator.encode() + b" " + mark, 0, marks_end) >= 0
    )
    if is_oddly_quoted or found.separator == " " or width < _n_names(header):
        return None
    rows = memoryview(data)[found.start : found.end]
    quote = found.quote if marks_end > found.start else ""  # Arrow is quicker without one
    with suppress(pa.ArrowInvalid):
        columns = split_rows(rows, width, found.separator, quote, trims=trims)
        surplus = columns[len(header.cells) :]
        if all(map(_is_empty, surplus)):
            return columns
    return None


def _evened_out(data: bytes, found: _Layout, may_be_short: bool) -> bytes:
    """Write the rows again as plain CSV of the header's width, and stop at one that does not fit.

    A short row fits if the columns that it lacks are empty in the rows that have them.
    """
    width, n_names = len(found.top.header.cells), _n_names(found.top.header)
    even = io.BytesIO()
    text = io.TextIOWrapper(even, "utf-8", newline="", write_through=True)
    writer = csv.writer(text)
    shortest: Record | None = None
    reach = 0
    has_whole_row = False
    for row in found.rows(data, strict=True):
        reach = max(reach, row.reach)
        has_whole_row = has_whole_row or len(row.cells) >= n_names
        if not may_be_short and len(row.cells) < (len(shortest.cells) if shortest else n_names):
            shortest = row
        if reach > width:
            raise _misfit(found.source, row, n_names)
        if shortest and reach > len(shortest.cells):
            raise _misfit(found.source, shortest, n_names)
        writer.writerow(row.cells[:width] + [""] * (width - len(row.cells)))
    if shortest and not has_whole_row:
        raise _misfit(found.source, shortest, n_names)
    return even.getvalue()


def _misfit(source: str, row: Record, n_names: int) -> LayoutError:
    short = "--short-rows, --last-line, " if len(row.cells) < n_names else ""
    return LayoutError(
        f"line {row.line} has {len(row.cells)} cells, but the header has {n_names}",
        place=source,
        remedy=f"mend the row, or give {short}--header-line, --separator or --baskets",
    )


def _n_names(header: Record) -> int:
    return header.reach if header.line else len(header.cells)


def _original(
    data: bytes,
    found: _Layout,
    table: FileTable,
    kept: list[int],
    sheet: Sequence[Sequence[Any]],
    options: ReadOptions,
) -> Original:
    """Keep the names and cells as they were written. `kept` has their places in a row."""
    names = [heading.name for heading in table.headings]
    if found.top.header.line:
        as_written = _names_as_written(data, found)
        names = [as_written[position] for position in kept]
    if sheet:
        rows = [sheet[row.line - 1] for row in found.rows(data)]
        columns: list[Any] = [[row[position] for row in rows] for position in kept]
        return Original(names, columns, is_text=False)
    return Original(
        names,
        list(table.columns),
        has_decimal_points=(options.decimal or table.decimal) == ".",
        separator=found.written_separator,
        may_need_quotes=b'"' in data or found.quote == "'",
    )


def _names_as_written(data: bytes, found: _Layout) -> list[str]:
    """Give the names with the spaces before them, which a `Record` lacks."""
    header = found.top.header
    lines = io.StringIO(data[layout.line_offset(data, header.line - 1) : found.start].decode())
    cells = next(csv.reader(lines, delimiter=found.separator, quotechar=found.quote or None), [])
    are_the_same = list(map(str.lstrip, cells)) == list(map(str.lstrip, header.cells))
    return cells if are_the_same else header.cells


def _is_empty(cells: Cells) -> bool:
    return not pc.max(pc.binary_length(trimmed(cells))).as_py()


def _within_margins(
    header: Record, columns: list[Cells], earlier: ReadOptions | None
) -> dict[int, str]:
    """Give the position and the name of each column that has a name or a value.

    Where rules test columns that have no names, those are numbered as in the rules' table.
    """
    names = dict(enumerate(header.cells[: len(columns)]))
    tested = earlier.columns if earlier else {}
    if earlier and any(re.fullmatch(r"column_\d+", name) for name in tested):
        inner = (position for position in names if position not in earlier.margins)
        numbered = {position: f"column_{number}" for number, position in enumerate(inner, 1)}
        names = {
            at: name.strip() or numbered.get(at, f"margin_{at + 1}") for at, name in names.items()
        }
    return {
        at: name
        for at, name in names.items()
        if header.cells[at].strip() or name in tested or not _is_empty(columns[at])
    }


def _prepare(heading: Heading, cells: Cells) -> tuple[Heading, Cells]:
    return heading, _mark_missing(heading, trimmed(cells))


def _mark_missing(heading: Heading, cells: Cells) -> Cells:
    """Make the empty cells missing. Only Orange's files declare a kind, and have more markers."""
    return without(cells, ["", *orange.MISSING] if heading.kind else [""])
