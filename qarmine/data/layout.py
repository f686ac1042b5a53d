"""Where the table lies in a delimited file: its separator, its header and its last row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from qarmine.data.numbers import NUMBER_LIKE
from qarmine.errors import InputError

SEPARATORS = "\t;|,"  # the likeliest to occur inside a value comes last
_SAMPLE_ROWS = 100
_SAMPLE_BYTES = 1 << 22
_NUMBER = re.compile(NUMBER_LIKE)
_TOTAL = re.compile(r"(grand )?(totale?s?|sum|summe|suma|gesamt):?", re.IGNORECASE)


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


def records(source: str, data: bytes, separator: str, strict: bool = False) -> Iterator[Record]:
    """Yield the rows of UTF-8 text that are not empty."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, reader.line_num, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"{error}; look for a quotation mark that is not closed"
        raise InputError(f"{source}: line {line}: {problem}") from None


def first_records(source: str, data: bytes, separator: str) -> list[Record]:
    return list(islice(records(source, data[:_SAMPLE_BYTES], separator), _SAMPLE_ROWS))


def find_separator(source: str, data: bytes) -> str:
    """Choose the separator that cuts most rows into the same number of cells."""
    if hint := re.match(rb'"?sep=([ -~\t])', data):
        return hint[1].decode()
    votes = {separator: _votes(source, data, separator) for separator in SEPARATORS + " "}
    if b",\t" in data[:1000] and votes[","] >= votes["\t"]:  # tabs that only align the columns
        return ","
    best = max(votes[separator] for separator in SEPARATORS)
    if 2 * best < votes[" "] and not any(votes[separator] > 1 for separator in SEPARATORS):
        return " "
    if not best:
        raise InputError(f"{source}: only one column is found; give --separator")
    return next(separator for separator in SEPARATORS if votes[separator] >= 0.8 * best)


def _votes(source: str, data: bytes, separator: str) -> int:
    """Count the first rows that have the commonest width, give or take a trailing separator."""
    try:
        rows = first_records(source, data, separator)
    except InputError:
        return 0
    widths = Counter(n for row in rows if len(row.cells) > 1 for n in {len(row.cells), row.reach})
    return max(widths.values(), default=0)


def find_header(source: str, rows: list[Record]) -> Record:
    """Find the row of names: the first that is as wide as the table, below any titles."""
    reaches = Counter(row.reach for row in rows if row.reach > 1)
    width = max(reaches, key=lambda reach: reaches[reach], default=1)
    wide = (n for n, row in enumerate(rows) if row.reach >= width and 2 * len(row.filled) >= width)
    first = next(wide, 0)
    if not _is_data(rows[first], rows[first + 1 :]):
        return rows[first]
    if first and len(rows[first - 1].filled) > 1:
        return rows[first - 1]
    raise InputError(
        f"{source}: line {rows[first].line} holds numbers where names are expected; give "
        f"--header-line 0 if the columns have no names, or --header-line {rows[first].line}"
    )


def _is_data(row: Record, below: list[Record]) -> bool:
    """Say whether a row has numbers wherever the next row does, other than years or 0, 1, 2."""
    numbers = {n: cell.strip() for n, cell in enumerate(row.cells) if _is_number(cell)}
    if len(numbers) > 2 and re.fullmatch(r"0|(19|20)\d\d", start := numbers[min(numbers)]):
        counted = [str(int(start) + step) for step in range(len(numbers))]
        if list(numbers.values()) == counted:
            return False
    next_cells = below[0].cells if below else []
    words = [
        cell
        for cell, under in zip(row.cells, next_cells, strict=False)
        if _is_number(under) and not _is_number(cell) and cell.strip() not in ("", "?", "NA")
    ]
    return bool(numbers) and not words


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def find_footer(data: bytes, separator: str) -> int:
    """Return where the data ends: before a row of totals, or remarks below an empty row."""
    end = position = len(data)
    for _ in range(_SAMPLE_ROWS):
        start = data.rfind(b"\n", 0, max(position - 1, 0)) + 1
        line = data[start:position].decode()
        if not start or line.count('"') % 2:
            break
        filled = [cell for cell in (c.strip('" \n') for c in line.split(separator)) if cell]
        if not filled or _is_total(filled, data, start):
            end = start
        elif len(filled) > 1 or _is_number(filled[0]):
            break
        position = start
    return end


def _is_total(filled: list[str], data: bytes, start: int) -> bool:
    """Say whether a row is numbers headed "Total", and that word is not a label further up."""
    word, *sums = filled
    if not (_TOTAL.fullmatch(word) and all(map(_is_number, sums))):
        return False
    return not re.compile(rb'\n"?%b\b' % word.encode()).search(data, 0, start)
