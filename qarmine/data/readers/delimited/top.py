"""The top of a delimited file: its names, and the line on which its rows begin."""

import zlib
from typing import Any, NamedTuple

from qarmine.data.options import ReadOptions
from qarmine.data.readers.delimited import layout, names, orange
from qarmine.data.readers.delimited.layout import LayoutError, Record
from qarmine.errors import InputError


class Top(NamedTuple):
    """What the first lines say. The header's `last_line` is the last one above the data."""

    header: Record
    first_rows: list[Record]
    nominal: set[int]  # the columns that are declared to hold labels
    has_cell_of_several_lines: bool
    notes: list[str]
    settled: dict[str, Any]  # as in `FileTable`


def earlier_names(options: ReadOptions) -> list[str]:
    """List the names that the rules expect in this file's header."""
    if options.earlier is None:
        return []
    return [*options.earlier.columns, *filter(None, [options.basket_column, options.item_column])]


def read_top(source: str, top: list[Record], separator: str, options: ReadOptions) -> Top:
    """Find the header and the first rows of data among a file's first records."""
    name_rows = _name_rows(top, options)
    header = names.joined(name_rows) if name_rows else _header(source, top, separator, options)
    nominal: set[int] = set()
    notes = []
    if name_rows:
        notes.append(f"the names are joined from lines {header.line} to {header.last_line}")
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
        "name_rows": len(name_rows) or None,
        "data_line": header.line + n_skipped + 1 if n_skipped else None,
        "skipped_lines": _checksum(below, header.last_line) if n_skipped else None,
    }
    first_rows = [row for row in below if row.line > header.last_line]
    has_long_cell = any(row.last_line > row.line for row in top)
    return Top(header, first_rows, nominal, has_long_cell, notes, settled)


def _checksum(rows: list[Record], last_line: int) -> int:
    """Sum up what the rows up to a line say, to know them again in another file."""
    cells = (cell for row in rows if row.line <= last_line for cell in row.filled)
    return zlib.crc32("\n".join(cells).encode())


def _name_rows(top: list[Record], options: ReadOptions) -> list[Record]:
    """Give the rows of names if there are several. A later file is like the rules' table."""
    if options.name_rows:
        return [row for row in top if row.line >= (options.header_line or 0)][: options.name_rows]
    if options.header_line is not None or options.data_line:
        return []
    if not (expected := earlier_names(options)):
        return names.find_rows(top)
    if not (options.earlier and options.earlier.name_rows):
        return []
    candidates = list(names.candidates(top))
    n_joined, best = layout.find_names(list(map(names.joined, candidates)), expected)
    return candidates[best] if n_joined >= max(layout.find_names(top, expected)[0], 1) else []


def _header(source: str, top: list[Record], separator: str, options: ReadOptions) -> Record:
    line = options.header_line
    if not top:
        raise InputError("the file is empty", place=source)
    if line is None:
        expected = earlier_names(options)
        if expected and (known := layout.known_header(top, expected, separator)):
            return known
        if not (expected and options.earlier and options.earlier.header_line == 0):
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
