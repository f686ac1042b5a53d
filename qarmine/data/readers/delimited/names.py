"""Names that take several rows, as surveys export them: a question above, its options below."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest

from qarmine.data.readers.delimited.layout import Record, is_number

_NO_OPTION = ("", "response", "open-ended response")  # below a question that has one column
_QUALTRICS = '{"ImportId"'  # begins each cell of its third row
_TOP_ROWS = 10


def joined(rows: list[Record]) -> Record:
    """Make one row of names. A question holds for the unnamed columns to its right."""
    names, question = [], ""
    for above, below in zip_longest(rows[0].cells, rows[1].cells, fillvalue=""):
        above, below = above.strip(), below.strip()
        question = above or question
        if below.lower() in _NO_OPTION or _letters(below) == _letters(above):
            names.append(above)
        else:
            names.append(f"{question} - {below}" if question else below)
    return Record(rows[0].line, rows[-1].last_line, names)


def candidates(top: list[Record]) -> Iterator[list[Record]]:
    """Yield the rows that could together be the names, by their own cells alone."""
    for at, (above, below) in enumerate(pairwise(top[:_TOP_ROWS])):
        if top[at + 2 :] and top[at + 2].filled[0].startswith(_QUALTRICS):
            yield top[at : at + 3]
        elif (
            above.last_line + 1 == below.line
            and len(set(above.filled)) > 1
            and not any(map(is_number, above.filled))
            and (_is_incomplete(above, below.reach) or below.filled.count("Response") > 1)
            and _is_incomplete(below, above.reach)
        ):
            yield [above, below]


def find_rows(top: list[Record]) -> list[Record]:
    """Give the rows of names if there are several: the second is then unlike the rows below it."""
    for rows in candidates(top):
        above = [row for row in top if row.line < rows[0].line]
        if any(2 * len(row.filled) > rows[1].reach for row in above):
            break
        if len(rows) > 2 or _is_no_data(rows[1], [row for row in top if row.line > rows[1].line]):
            return rows
    return []


def _is_incomplete(row: Record, width: int) -> bool:
    """Say whether a row could not be the names alone, as some are blank or come twice."""
    return len(set(row.filled)) < max(width, row.reach)


def _is_no_data(row: Record, below: list[Record]) -> bool:
    """Say whether no cell of a row is a number of its column, and some cell is unlike its column.

    The name of an option comes again wherever it was ticked, but no other label does.
    """
    n_unlike = 0
    for column, cell in enumerate(map(str.strip, row.cells)):
        others = [own.cells[column].strip() for own in below if column < len(own.cells)]
        labels = set(others) - {""}
        if cell in labels and len(labels) > 1 and not is_number(cell):
            return False
        are_numbers = bool(labels) and all(map(is_number, labels))
        if are_numbers and is_number(cell) and len(labels) > 1:
            return False
        repeat = 0 < 2 * len(labels) <= len(others) and cell not in labels
        n_unlike += bool(cell) and (
            cell.lower() in _NO_OPTION or repeat or (are_numbers and not is_number(cell))
        )
        n_unlike += not cell and bool(others) and all(others)
    return n_unlike > 1


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()
