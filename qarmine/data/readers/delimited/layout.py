"""Where the table lies in a delimited file: its separator, its header and its last row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

from qarmine.data.readers.cells.dates import DATE_LIKE
from qarmine.data.readers.cells.numbers import NUMBER_LIKE
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError

SEPARATORS = "\t;|,"  # the likeliest to occur inside a value comes last
_SAMPLE_ROWS = 100
_SAMPLE_BYTES = 1 << 22
_RIVAL_SHARE = 0.8  # of the rows that the best separator cuts evenly
_NUMBER = re.compile(NUMBER_LIKE)
_DATE = re.compile(DATE_LIKE)
_SPACED_NUMBERS = re.compile(r"[-+]?\d[\d.]*(?:  +[-+]?[\d.?]+)+")
TOTAL = re.compile(r"(grand )?(totale?s?|sum|summe|suma|gesamt):?", re.IGNORECASE)


class LayoutError(InputError):
    """The table's separator or header is in doubt. The remedy is a reading option."""


class Record(NamedTuple):
    """A row with something in it, and the lines on which it starts and ends."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def reach(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip())


class _Fit(NamedTuple):
    """How many of the first rows a separator cuts to one width, and where they begin."""

    n_rows: int
    first_line: int


_NO_FIT = _Fit(0, 0)


def records(
    source: str, data: bytes, separator: str, quote: str, strict: bool = False, n_above: int = 0
) -> Iterator[Record]:
    """Yield the rows of UTF-8 text that are not empty.

    If `strict`, a quoted cell that is badly closed is an error. The text follows `n_above` lines.
    """
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore")
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    line = n_above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, n_above + reader.line_num, cells)
            line = n_above + reader.line_num + 1
    except csv.Error as error:
        remedy = "close the quotation mark, or give --quote none if such marks are plain text"
        problem = "a quoted cell is not properly closed"
        if "limit" in str(error):
            problem = f"a cell is past the limit of {csv.field_size_limit():,} characters"
            remedy = f"shorten it, or {remedy}"
        raise InputError(problem, place=f"{source}: line {line}", remedy=remedy) from None


def line_offset(data: bytes, n_lines: int) -> int:
    """Count the bytes of the first lines."""
    return sum(map(len, islice(io.BytesIO(data), n_lines)))


def up_to_line(data: bytes, last_line: int | None) -> bytes:
    return data[: line_offset(data, last_line)] if last_line else data


def first_records(source: str, data: bytes, separator: str, quote: str) -> list[Record]:
    return list(islice(records(source, data[:_SAMPLE_BYTES], separator, quote), _SAMPLE_ROWS))


def find_separator(source: str, data: bytes, quote: str) -> str:
    """Choose the separator that cuts most rows evenly, and of several such, the earliest rows."""
    if hint := re.match(rb'"?sep=([\t !#-~])', data):  # a first line that Excel understands
        return hint[1].decode()
    fits = {separator: _fit(source, data, separator, quote) for separator in SEPARATORS}
    most = max(fit.n_rows for fit in fits.values())
    if most <= 1 and _fit(source, data, " ", quote).n_rows > 2 * most:
        return " "
    if not most:
        first_records(source, data, ",", quote)  # raises the cause, if no row could be read at all
        raise LayoutError(
            "only one column is found", place=source, remedy="give --separator or --baskets"
        )
    rivals = [
        separator for separator in SEPARATORS if fits[separator].n_rows >= _RIVAL_SHARE * most
    ]
    if "," in rivals and b",\t" in data[:1000]:  # tabs that only align the columns
        return ","
    best = min(rivals, key=lambda separator: fits[separator].first_line)
    return " " if best == "\t" and _is_aligned(first_records(source, data, best, quote)) else best


def _is_aligned(rows: list[Record]) -> bool:
    """Say whether most rows, when cut at tabs, still have numbers between runs of spaces."""
    n_aligned = sum(any(map(_SPACED_NUMBERS.fullmatch, row.filled)) for row in rows)
    return 2 * n_aligned > len(rows)


def _fit(source: str, data: bytes, separator: str, quote: str) -> _Fit:
    try:
        rows = first_records(source, data, separator, quote)
    except InputError:
        return _NO_FIT
    # A row's width may be counted with its empty last cells, or without them.
    widths = [{len(row.cells), row.reach} if len(row.cells) > 1 else set() for row in rows]
    if not any(widths):
        return _NO_FIT
    [(width, n_rows)] = Counter(chain(*widths)).most_common(1)
    # The table begins with two such rows: one alone may be a title that holds the separator.
    pairs = zip(rows, widths, widths[1:], strict=False)
    starts = (row.line for row, own, following in pairs if width in own & following)
    return _Fit(n_rows, next(starts, rows[-1].line))


def find_header(source: str, rows: list[Record], separator: str) -> Record:
    """Find the row of names: the first that is as wide as the table, below any titles.

    A file without names gives `no_header`.
    """
    reaches = Counter(row.reach for row in rows if row.reach > 1 and not _is_remark(row))
    width = max(reaches, key=lambda reach: reaches[reach], default=1)
    first = next((n for n, row in enumerate(rows) if _is_wide(row, width)), 0)
    row = rows[first]
    above = rows[first - 1] if first else None
    if above and rows[first + 1 :] and _lacks_name_of_row_names(above, rows[first:], separator):
        return above._replace(cells=["", *above.cells])
    if _has_words_over_numbers(row, rows[first + 1 :]) or _counts_columns(row):
        return row
    has_numbers = any(is_number(cell) or _DATE.fullmatch(cell) for cell in row.filled)
    if above and len(above.filled) > 1:  # names that are one short, or written as a comment
        is_close = above.last_line + 1 == row.line and len(above.filled) >= width - 1
        if has_numbers or (is_close and not _is_remark(above)):
            return above
    if has_numbers:
        raise LayoutError(
            f"line {row.line} holds numbers where names are expected",
            place=source,
            remedy="give --header-line with the line of the names, or 0 if there are none; for "
            "lists of items give --baskets",
        )
    return no_header(rows) if not first and _recurs(row, rows[1:]) else row


def find_names(rows: list[Record], names: Collection[str]) -> tuple[int, int]:
    """Find the row that has most of these names. Returns how many it has, and its position.

    Of several such rows it is the first of the widest, since a title may hold a name too.
    """
    known = Spellings(names)
    fits = [(len({*map(known.find, row.filled)} - {None}), row.reach) for row in rows]
    return (max(fits)[0], fits.index(max(fits))) if rows else (0, 0)


def known_header(rows: list[Record], names: Collection[str], separator: str) -> Record | None:
    """Find the row of names by what it says, whatever the rows below it hold."""
    n_names, position = find_names(rows, names)
    if not n_names:
        return None
    row, below = rows[position], rows[position + 1 :]
    has_row_names = below and _lacks_name_of_row_names(row, below, separator)
    return row._replace(cells=["", *row.cells]) if has_row_names else row


def no_header(rows: list[Record]) -> Record:
    """Give the header of a file without names: blanks, on line 0."""
    return Record(0, 0, [""] * len(rows[0].cells))


def _lacks_name_of_row_names(names: Record, below: list[Record], separator: str) -> bool:
    """Say whether each row has a cell more than the names, and starts with one of its own.

    R writes tables so. With commas or semicolons, a stray separator is the likelier cause.
    """
    return (
        separator in " \t"
        and names.last_line + 1 == below[0].line
        and len(names.filled) == len(names.cells) > 1
        and not any(map(is_number, names.cells))
        and any(map(is_number, below[0].cells[1:]))
        and all(len(row.cells) == len(names.cells) + 1 for row in below)
        and len({row.cells[0] for row in below}) == len(below)
    )


def _recurs(row: Record, below: list[Record]) -> bool:
    """Say whether half of a row's words come again in their own columns, as labels do.

    One copy of the whole row is no sign: joined files have that. Nor is a column of tick boxes,
    which holds its own name and nothing else.
    """
    others = [other.cells for other in below if other.cells != row.cells]
    is_row_frequent = len(below) - len(others) > 1
    n_recurring = 0
    for column, word in enumerate(row.cells):
        labels = {cells[column] for cells in others if column < len(cells)} - {""}
        n_recurring += bool(word and labels - {word} and (is_row_frequent or word in labels))
    return 2 * n_recurring >= len(row.filled)


def _is_wide(row: Record, width: int) -> bool:
    return row.reach >= width and 2 * len(row.filled) >= width and not _is_remark(row)


def _is_remark(row: Record) -> bool:
    """Say whether a row is a comment, or a caption and its value such as "Date:,today"."""
    first, *others = row.filled
    return first.startswith("# ") or (first.endswith(":") and len(others) == 1)


def _has_words_over_numbers(row: Record, below: list[Record]) -> bool:
    return any(
        is_number(under) and not is_number(cell) and cell.strip() not in ("", "?", "NA")
        for cell, under in zip(row.cells, below[0].cells if below else [], strict=False)
    )


def _counts_columns(row: Record) -> bool:
    """Say whether a row's numbers are names: 0, 1, 2, or one year after another."""
    numbers = [cell for cell in row.filled if is_number(cell)]
    if len(numbers) < 3 or not re.fullmatch(r"0|(19|20)\d\d", numbers[0]):
        return False
    return numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def find_footer(data: bytes, separator: str, *, has_totals: bool) -> int:
    """Return where the data ends: before remarks below an empty row, or what looks like totals."""
    end = position = len(data)
    for _ in range(_SAMPLE_ROWS):
        start = data.rfind(b"\n", 0, max(position - 1, 0)) + 1
        line = data[start:position].decode()
        if not start or line.count('"') % 2:
            break
        filled = [cell for cell in (c.strip('" \n') for c in line.split(separator)) if cell]
        if not filled or (has_totals and _looks_like_totals(filled, data, start)):
            end = start
        elif len(filled) > 1 or is_number(filled[0]):
            break
        position = start
    return end


def _looks_like_totals(filled: list[str], data: bytes, start: int) -> bool:
    """Say whether a row is numbers headed "Total", and that word is not a label further up."""
    word, *sums = filled
    if not (TOTAL.fullmatch(word) and all(map(is_number, sums))):
        return False
    return not re.compile(rb'\n"?%b\b' % word.encode()).search(data, 0, start)
