"""Cutting the rows of a delimited text into cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import Cells, split_rows, trimmed
from qarmine.data.options import QUOTES, ReadOptions
from qarmine.data.readers.delimited import layout, quotes
from qarmine.data.readers.delimited.layout import LayoutError, Record
from qarmine.data.readers.delimited.top import Top, earlier_names, read_top
from qarmine.errors import InputError

_HEAD_BYTES = 1 << 20  # in which the names of a later file are sought
_STAND_IN = "\1"  # for a separator of several bytes, which the parsers do not take


class RowLayout(NamedTuple):
    """How a text is cut into cells, and the bytes `start:end` at which its rows lie."""

    source: str
    written_separator: str
    separator: str  # the one byte that `one_separator` puts in its place
    quote: str
    top: Top
    start: int
    end: int
    settled: dict[str, Any]  # as in `FileTable`
    n_above: int = 0  # the file's lines before this text, if that is a later block

    def rows(self, data: bytes, *, strict: bool = False) -> Iterator[Record]:
        """Yield the rows below the header. If `strict`, a badly closed quotation is an error."""
        rows = layout.records(
            self.source, data[: self.end], self.separator, self.quote, strict, self.n_above
        )
        return (row for row in rows if row.line > self.top.header.last_line)


def find_layout(
    source: str, data: bytes, options: ReadOptions, *, is_whole: bool = True
) -> tuple[bytes, RowLayout]:
    """Settle what the options leave open. The text comes back with a separator of one byte."""
    if data.isspace() or not data:
        raise InputError("the file is empty", place=source)
    options = _as_before(source, data, options)
    kind = options.quote or quotes.find_quote(data, is_later=options.earlier is not None)
    quote = QUOTES[kind]
    written = options.separator or layout.find_separator(source, data, quote)
    separator = _one_byte(written)
    data = one_separator(data, written)
    first_records = layout.first_records(source, data, separator, quote)
    top = read_top(source, first_records, separator, options)
    start = layout.line_offset(data, top.header.last_line)
    is_later_column = options.earlier and len(top.header.cells) == 1  # a blank cell is no gap
    has_footer = is_whole and not (options.last_line or is_later_column)
    end = layout.find_footer(data, separator, has_totals=True) if has_footer else len(data)
    settled = top.settled | {
        "separator": written,
        "quote": kind if options.quote or b"'" in data else None,  # or else it made no difference
    }
    return data, RowLayout(source, written, separator, quote, top, start, end, settled)


def _as_before(source: str, data: bytes, options: ReadOptions) -> ReadOptions:
    """Take the separator and quotation marks of the rules' table, if the names say that they fit.

    The names decide since they are the same above any batch of rows.
    """
    if not (earlier := options.earlier) or not (names := earlier_names(options)):
        return options
    has_other_marks = earlier.quote == "single" and b'"' in data and b"'" not in data
    own_quote = options.quote or (None if has_other_marks else earlier.quote)
    others = "" if earlier.header_line == 0 else layout.SEPARATORS
    separators = [options.separator] if options.separator else [earlier.separator, *others]
    fits: dict[str, int] = {}
    for separator in dict.fromkeys(filter(None, separators)):
        head = one_separator(data[:_HEAD_BYTES], separator)
        with suppress(InputError):
            quote = QUOTES[own_quote or "double"]
            rows = layout.first_records(source, head, _one_byte(separator), quote)
            if earlier.header_line == 0:
                fits[separator] = any(len(row.cells) > 1 for row in rows)
            else:
                fits[separator] = layout.find_names(rows, names)[0]
    best = max(fits, key=lambda separator: fits[separator], default=None)
    return replace(options, separator=best, quote=own_quote) if best and fits[best] else options


def _one_byte(separator: str) -> str:
    return separator if len(separator.encode()) == 1 else _STAND_IN


def one_separator(data: bytes, separator: str) -> bytes:
    """Make one byte of the separator. Where runs of spaces separate the cells, tabs do too."""
    if separator == " ":
        return data.replace(b"\t", b" ")
    is_long = len(separator.encode()) > 1
    return data.replace(separator.encode(), _STAND_IN.encode()) if is_long else data


def count_empty_rows(data: bytes, found: RowLayout) -> int:
    """Count the lines of nothing but separators. Unlike a blank line, each may be a record."""
    if found.separator == " ":
        return 0
    line = re.compile(rb'(?m)^(?:[" ]*+%b)++[" ]*(?=\n)' % re.escape(found.separator.encode()))
    return len(line.findall(data, found.start, found.end))


def split(data: bytes, found: RowLayout, options: ReadOptions) -> list[Cells]:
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


def _split_even_rows(data: bytes, found: RowLayout, trims: bool) -> list[Cells] | None:
    """Split quickly, if all rows are as wide as the header and plainly quoted."""
    header = found.top.header
    width = len(found.top.first_rows[0].cells)
    mark = found.quote.encode()
    marks_end = data.rfind(mark) + 1 if mark else 0
    is_oddly_quoted = mark and (
        data.count(mark, 0, marks_end) % 2
        or (b" " in data and found.separator.encode() + b" " + mark in data)
    )
    if is_oddly_quoted or found.separator == " " or width < _n_names(header):
        return None
    rows = memoryview(data)[found.start : found.end]
    quote = found.quote if marks_end > found.start else ""  # Arrow is quicker without one
    with suppress(pa.ArrowInvalid):
        columns = split_rows(rows, width, found.separator, quote, trims=trims)
        surplus = columns[len(header.cells) :]
        if all(map(is_empty, surplus)):
            return columns
    return None


def _evened_out(data: bytes, found: RowLayout, may_be_short: bool) -> bytes:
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


def is_empty(cells: Cells) -> bool:
    return not pc.max(pc.binary_length(trimmed(cells))).as_py()
