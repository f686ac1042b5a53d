"""A table, apart from any format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan, nan

import numpy as np

from qarmine.measures import Direction, Measure
from qarmine.stats.inference.nonparametric import rounded
from qarmine.wording import number

PARTIAL = "†"  # marks a mean that skips some datasets
UNBOUND = "‡"  # marks a miner that no budget binds


@dataclass(frozen=True)
class Column:
    """A table's column, which `key` heads in CSV and `heading` elsewhere.

    Without a heading it is only in the CSV file. `prose` wraps over several lines.
    """

    key: str
    heading: str
    numeric: bool = True
    decimals: int | None = None
    prose: bool = False

    def printed_if(self, is_printed: bool) -> Column:
        """This column, or else one that is only in the CSV file."""
        return self if is_printed else replace(self, heading="")


def csv_column(key: str) -> Column:
    """A column that is only in the CSV file."""
    return Column(key, "")


def measure_column(measure: Measure) -> Column:
    return Column(measure.key, measure.heading, decimals=measure.decimals)


def text_column(key: str, heading: str = "", *, prose: bool = False) -> Column:
    return Column(key, heading or key.capitalize(), numeric=False, prose=prose)


@dataclass(frozen=True, slots=True)
class Cell:
    """A number with its marks, which CSV leaves out. A `partial` mean skips some datasets."""

    value: float
    spread: float = nan
    partial: bool = False
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Marked:
    """A name with a mark that the table's note explains, and that CSV leaves out."""

    text: str
    mark: str


Value = str | float | Cell | Marked


@dataclass(frozen=True)
class Table:
    """Rows of values under a title. `name` is the path of its files, without a suffix.

    The first `n_keys` columns identify a row. Where a table is laid out wide for reading, `tidy` is
    its form for CSV, with a row for each value.
    """

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    n_keys: int = 1
    tidy: Table | None = None

    @cached_property
    def printed(self) -> Table:
        """The table without the columns that are only for CSV."""
        kept = [place for place, column in enumerate(self.columns) if column.heading]
        if len(kept) == len(self.columns):
            return self
        rows = [[row[place] for place in kept] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in kept], rows=rows)

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each value as a reader sees it."""
        return [list(map(shown, row, self.columns)) for row in self.rows]

    def records(self) -> tuple[list[str], list[list[str | float]]]:
        """The names of the columns, and the rows of values, unrounded and unmarked."""
        table = self.tidy or self
        return [c.key for c in table.columns], [list(map(bare, row)) for row in table.rows]

    def starts_group(self, row: int) -> bool:
        """Whether a row's first key differs from the last row's, where there are further keys."""
        return self.n_keys > 1 and row > 0 and self.rows[row][0] != self.rows[row - 1][0]


def csv_table(name: str, keys: Sequence[str], rows: Sequence[Sequence[Value]]) -> Table:
    """A table that is only ever written as CSV."""
    return Table(name, "", list(map(csv_column, keys)), rows)


def bare(value: Value) -> str | float:
    """A value without its spread and marks."""
    if isinstance(value, Cell):
        return value.value
    return value.text if isinstance(value, Marked) else value


def shown(value: Value, column: Column) -> str:
    """The text that a reader sees, on one line."""
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, Marked):
        return shown(value.text, column) + value.mark
    if not isinstance(value, Cell):
        return number(value, column.decimals)
    text = number(value.value, column.decimals)
    if not isnan(value.spread):
        text += f" ± {number(value.spread, column.decimals)}"
    return PARTIAL + text if value.partial else text  # in front, to keep the digits aligned


def is_bold(value: Value) -> bool:
    return isinstance(value, Cell) and value.bold


def mark_best(cells: Sequence[Cell], better: Direction | None) -> list[Cell]:
    """Embolden the best value, unless all share it or it is a mean that skips datasets."""
    values = rounded(np.array([cell.value for cell in cells], dtype=float))
    defined = values[~np.isnan(values)]
    if better is None or len(set(defined)) < 2:
        return list(cells)
    best = defined.max() if better == "higher" else defined.min()
    return [
        replace(cell, bold=True) if value == best and not cell.partial else cell
        for cell, value in zip(cells, values, strict=True)
    ]
