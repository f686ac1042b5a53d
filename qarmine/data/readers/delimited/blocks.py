"""A long delimited text, block by block. The first settles the layout, and the last the end."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

from qarmine.data import limits
from qarmine.data.arrow import Cells
from qarmine.data.files.source import Source
from qarmine.data.files.text import count_of
from qarmine.data.options import ReadOptions
from qarmine.data.readers.delimited import layout
from qarmine.data.readers.delimited.rows import RowLayout, find_layout, is_empty, one_separator
from qarmine.data.readers.delimited.table import (
    as_table,
    check_spare_lines,
    line_of,
    notes_on_skipped_rows,
    split_above_totals,
)
from qarmine.data.readers.table import FileTable
from qarmine.errors import InputError

_BYTES_A_CELL = 4
_HEAD_BYTES = 1 << 16
_EDGE_LINES = 200  # in which the header is sought, or the footer
_LONGEST_CELL = 1000  # lines


def n_columns_in(source: Source, options: ReadOptions) -> int:
    head = next(_pieces(source, _HEAD_BYTES, options.last_line), b"")
    return len(find_layout(source.place, head, options, is_whole=False)[1].top.header.cells)


def delimited_blocks(source: Source, options: ReadOptions) -> Iterator[FileTable]:
    """Yield a table for each block. The last has the notes on the whole file."""
    options, first, n_empty = replace(options, keeps_original=True), None, 0
    for data, found, columns, n_spare in _cells(source, options, finds_end=True):
        n_empty += check_spare_lines(data, found, n_spare, options)
        locate = partial(line_of, data, found)
        if first is None:
            first = as_table(data, found, columns, locate, options)
            kept = [at for at in range(len(columns)) if at not in first.settled["margins"]]
            kept = kept[: len(first.headings)]
        for margin in set(range(len(columns))).difference(kept):
            if not is_empty(columns[margin]):
                problem = f"column {margin + 1} has no name, and has cells only far down"
                raise InputError(problem, place=source.place, remedy="give it a name")
        table = first.with_cells([columns[position] for position in kept], locate)
        assert table.original is not None
        table.original = replace(table.original, may_need_quotes=b'"' in data or found.quote == "'")
        table.notes = [*first.notes, *notes_on_skipped_rows(data, found, n_empty)]
        yield table


def _cells(
    source: Source, options: ReadOptions, *, finds_end: bool
) -> Iterator[tuple[bytes, RowLayout, list[Cells], int]]:
    """Yield each block's text, its layout, its columns, and the number of its other lines."""
    pieces = _pieces(source, limits.BLOCK_CELLS * _BYTES_A_CELL, options.last_line)
    found, n_above = None, 0
    for data, following in pairwise(chain(pieces, [b""])):
        if found is None:
            data, found = find_layout(source.place, data, options, is_whole=False)
        else:
            data = one_separator(data, found.written_separator)
            found = found._replace(start=0, end=len(data), n_above=n_above)
        if not (following or finds_end):
            return
        if not (following or options.last_line):
            found = found._replace(end=layout.find_footer(data, found.separator, has_totals=True))
        above = (own[2] for own in _cells(source, options, finds_end=False))
        found, columns = split_above_totals(data, found, options, above)
        n_lines = count_of(data)
        n_rows = n_lines - max(found.top.header.last_line - n_above, 0)
        n_above += n_lines
        if columns:
            yield data, found, columns, n_rows - len(columns[0])


def _pieces(source: Source, n_bytes: int, last_line: int | None) -> Iterator[bytes]:
    """Yield texts that end between rows. Each has the lines that a header or a footer may take."""
    done, held, n_held, n_lines = b"", b"", 0, 0
    for piece in source.pieces(n_bytes):
        n_own = count_of(piece)
        if last_line and n_lines + n_own >= last_line:
            held += layout.up_to_line(piece, last_line - n_lines)
            break
        held, n_held, n_lines = held + piece, n_held + n_own, n_lines + n_own
        if n_held >= _EDGE_LINES:
            if done:
                yield done
            end = _end_of_rows(held)
            done, held, n_held = held[:end], held[end:], 0
    if done or held:
        yield done + held


def _end_of_rows(data: bytes) -> int:
    """Find the last line break outside quotation marks. A lone mark far up is taken for text."""
    end, is_inside = len(data), b'"' in data and count_of(data, '"') % 2 == 1
    for _ in range(_LONGEST_CELL):
        if not is_inside or not end:
            break
        start = data.rfind(b"\n", 0, end - 1) + 1
        end, is_inside = start, data.count(b'"', start, end) % 2 == 0
    return len(data) if is_inside or not end else end
