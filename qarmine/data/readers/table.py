"""A file's cells and what it declares about them: what every reader hands on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qarmine.data.arrow import Cells, as_array
from qarmine.data.kinds import Kind
from qarmine.data.options import ColumnOptions
from qarmine.errors import InputError, Place


@dataclass(frozen=True)
class Heading:
    """A column's name, and as much of its type as the file or the user has declared."""

    name: str
    kind: Kind | None = None
    bounds: tuple[float, float] | None = None
    labels: tuple[str, ...] | None = None
    date_format: str | None = None
    ordered: bool = False
    dtype: str = ""  # as in `Attribute`
    earlier: ColumnOptions | None = None  # how the rules' own table had this column


@dataclass(frozen=True)
class Original:
    """Names and cells just as their source has them, for writing the table out again.

    A workbook's columns are lists, since one may mix numbers, dates and text. `is_text` says that
    the source wrote its numbers as text, and `has_decimal_points` that 1.234 is a fraction there.
    `decimal` is the mark with which to write new numbers beside them.
    """

    names: list[str]
    columns: list[Cells | list[Any]]
    is_text: bool = True
    has_decimal_points: bool = True
    decimal: str = "."
    separator: str = ","
    may_need_quotes: bool = True
    has_byte_order_mark: bool = False
    metadata: dict[bytes, bytes] | None = None  # of a Parquet file
    has_fixed_types: bool = False  # every block has the same

    def take(self, rows: np.ndarray) -> "Original":
        """Keep the rows at these positions."""
        columns = [
            [own[row] for row in rows] if isinstance(own, list) else own.take(as_array(rows))
            for own in self.columns
        ]
        return replace(self, columns=columns)


@dataclass
class FileTable:
    """Columns as the file holds them.

    `locate` turns a row's position into a place such as "line 12". `decimal` is the mark that the
    format suggests: "." where it leaves no doubt that 1.234 is a fraction. `has_lines` says that
    options can skip lines at the top and the bottom. `prepare` does the part of a reader's work
    that can wait until a column is needed, so take columns through `column`. `settled` has the
    options that the reader took for the file's layout, whether given or guessed.
    """

    headings: list[Heading]
    columns: list[Cells]
    locate: Callable[[int], str]
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None
    has_lines: bool = False
    prepare: Callable[[Heading, Any], tuple[Heading, Cells]] = lambda own, cells: (own, cells)
    original: Original | None = None
    settled: dict[str, Any] = field(default_factory=dict)

    def column(self, position: int) -> tuple[Heading, Cells]:
        return self.prepared(position, self.columns[position])

    def prepared(self, position: int, cells: Cells) -> tuple[Heading, Cells]:
        return self.prepare(self.headings[position], cells)

    def row_among_all(self, position: int, row: int) -> tuple[int, int]:
        """Give a cell's row in the whole table, and how many rows that has."""
        return row, len(self.columns[position])

    def place(self, position: int, row: int) -> str:
        """Locate a cell."""
        return self.locate(row)

    def with_cells(self, columns: list[Cells], locate: Callable[[int], str]) -> "FileTable":
        """Give other rows of the same file."""
        original = self.original and replace(self.original, columns=list(columns))
        return replace(self, columns=columns, locate=locate, original=original)

    def take(self, rows: np.ndarray) -> "FileTable":
        """Keep the rows at these positions."""
        columns = [own.take(as_array(rows)) for own in self.columns]
        return self.with_cells(columns, lambda row: self.locate(int(rows[row])))

    def as_written(self) -> Original:
        """Give the table as its source has it, if it was read with `keeps_original`."""
        return self.original or Original([own.name for own in self.headings], list(self.columns))


# Reads a table anew, block by block. Columns but those at the given positions may be left blank.
Blocks = Callable[[Collection[int] | None], Iterator[FileTable]]


def row_number(row: int, n_above: int = 0) -> str:
    """Locate a row in a table that has no lines."""
    return f"row {n_above + row + 1}"


class CellError(Exception):
    """A cell cannot be read. Whoever catches this knows the file, the line and the column."""

    def __init__(self, row: int, problem: str, remedy: str) -> None:
        super().__init__(row, problem, remedy)
        self.row, self.problem, self.remedy = int(row), problem, remedy

    def at(self, source: Place, line: str, column: str) -> InputError:
        place = f"{source}: {line}, column {column!r}"
        return InputError(self.problem, place=place, remedy=self.remedy)


class StrayTextError(CellError):
    """Text stands among numbers or dates."""


class AmbiguousCellError(CellError):
    """A column can be read in two ways, and none of its cells tells which is meant."""


def reject_first(
    is_wrong: np.ndarray,
    cells: Cells,
    problem: str,
    remedy: str,
    error: type[CellError] = CellError,
) -> None:
    """Raise a CellError that quotes the first wrong cell, if there is one."""
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise error(row, f"{str(cells[row].as_py())[:60]!r} {problem}", remedy)


def name_columns(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Give every column a name of its own, on one line. Returns the names, and notes.

    >>> name_columns(["", "x", "x"])[0]
    ['column_1', 'x', 'x_3']
    """
    unique: dict[str, None] = {}
    notes = []
    for number, written in enumerate(names, start=1):
        name = " ".join(written.split()) or f"column_{number}"
        while name in unique:
            name = f"{name}_{number}"
            notes.append(f"column {number} repeats the name {written!r}; it is called {name!r}")
        unique[name] = None
    return list(unique), notes
