"""From the cells of a delimited text to a table, with its names and notes."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from qarmine.data.arrow import Cells, trimmed, without
from qarmine.data.limits import check_size, report_size
from qarmine.data.options import ReadOptions
from qarmine.data.readers.delimited import layout, orange, quotes
from qarmine.data.readers.delimited.layout import Record
from qarmine.data.readers.delimited.rows import (
    RowLayout,
    count_empty_rows,
    find_layout,
    is_empty,
    one_separator,
    split,
)
from qarmine.data.readers.delimited.totals import false_total
from qarmine.data.readers.table import FileTable, Heading, Original, name_columns
from qarmine.errors import InputError

_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")


def read_delimited(
    source: str,
    load: Callable[[], bytes],
    options: ReadOptions,
    sheet: Sequence[Sequence[Any]] = (),
) -> FileTable:
    """Read a table from UTF-8 text. `load` is called again only to find a wrong cell's line.

    If the text was made of a workbook's `sheet`, a row on each line, that has the original cells.
    """
    data, found = find_layout(source, layout.up_to_line(load(), options.last_line), options)
    header = found.top.header
    n_breaks = data.count(b"\n") - header.last_line
    check_size(source, n_breaks, len(header.cells))
    if not options.reads_baskets:
        report_size(source, 0, sum(map(bool, header.cells)) - len(options.drop))
    found, columns = split_above_totals(data, found, options)
    if not columns:
        raise InputError("there are no rows below the header", place=source)
    n_lines = n_breaks + 1 - data.count(b"\n", found.end - 1)
    n_empty = check_spare_lines(data, found, n_lines - len(columns[0]), options)

    def locate(row: int) -> str:
        return line_of(one_separator(load(), found.written_separator), found, row)

    table = as_table(data, found, columns, locate, options, sheet)
    table.notes += notes_on_skipped_rows(data, found, n_empty)
    return table


def line_of(data: bytes, found: RowLayout, row: int) -> str:
    return f"line {next(islice(found.rows(data), row, None)).line}"


def check_spare_lines(data: bytes, found: RowLayout, n_spare: int, options: ReadOptions) -> int:
    """Look at the lines that gave no row: they are empty, or inside quoted cells.

    Returns the number of empty rows.
    """
    if not options.quote and (n_spare > 0 or found.top.has_cell_of_several_lines):
        text, separator = data[: found.end], found.separator
        quotes.reject_swallowed_rows(found.source, text, separator, found.quote, found.n_above)
    return count_empty_rows(data, found) if n_spare > 0 else 0


def notes_on_skipped_rows(data: bytes, found: RowLayout, n_empty: int) -> Iterator[str]:
    yield from found.top.notes
    if n_empty:
        yield f"rows in which every cell is empty are skipped: {n_empty:,} of them"
    if footer := data[found.end :].decode().strip(f'"\n {found.separator}'):
        yield (
            f"the last lines, from {footer[:40]!r}, are skipped as totals or remarks; "
            "--last-line settles where the table ends"
        )


def as_table(
    data: bytes,
    found: RowLayout,
    columns: list[Cells],
    locate: Callable[[int], str],
    options: ReadOptions,
    sheet: Sequence[Sequence[Any]] = (),
) -> FileTable:
    """Name the columns, and leave out the empty ones that have no name."""
    header = found.top.header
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
        notes=notes,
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


def split_above_totals(
    data: bytes, found: RowLayout, options: ReadOptions, above: Iterable[Sequence[Cells]] = ()
) -> tuple[RowLayout, list[Cells]]:
    """Cut the rows into columns. A last row that only looks like totals is one of them.

    `above` has the columns of any earlier blocks.
    """
    columns: list[Cells] = []
    if found.top.first_rows and found.end > found.start:
        columns = split(data, found, options)
    footer = data[max(found.start, found.end) :]
    below = list(layout.records(found.source, footer, found.separator, found.quote))
    if row := false_total(below, chain(above, [columns])):
        note = (
            f"the row {row.filled[0]!r} does not hold the sums of the rows above, so it is read "
            "as data; --last-line settles where the table ends"
        )
        found = found._replace(
            end=layout.find_footer(data, found.separator, has_totals=False),
            top=found.top._replace(notes=[*found.top.notes, note]),
        )
        columns = split(data, found, options) if found.end > found.start else []
    return found, columns


def _usual_mark(separator: str, rows: list[Record]) -> str | None:
    """Give the decimal mark that the layout suggests, if any.

    Semicolons and tabs go with either mark, and dates like 31.12.2024 with the comma.
    """
    if separator not in ";\t":
        return "."
    cells = (cell for row in rows for cell in row.cells)
    return "," if any(map(_DOTTED_DATE.match, cells)) else None


def _original(
    data: bytes,
    found: RowLayout,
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


def _names_as_written(data: bytes, found: RowLayout) -> list[str]:
    """Give the names with the spaces before them, which a `Record` lacks."""
    header = found.top.header
    lines = io.StringIO(data[layout.line_offset(data, header.line - 1) : found.start].decode())
    cells = next(csv.reader(lines, delimiter=found.separator, quotechar=found.quote or None), [])
    are_the_same = list(map(str.lstrip, cells)) == list(map(str.lstrip, header.cells))
    return cells if are_the_same else header.cells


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
        if header.cells[at].strip() or name in tested or not is_empty(columns[at])
    }


def _prepare(heading: Heading, cells: Cells) -> tuple[Heading, Cells]:
    return heading, _mark_missing(heading, trimmed(cells))


def _mark_missing(heading: Heading, cells: Cells) -> Cells:
    """Make the empty cells missing. Only Orange's files declare a kind, and have more markers."""
    return without(cells, ["", *orange.MISSING] if heading.kind else [""])
