"""The cells of a table from elsewhere, as names and as numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from qarmine.data import arrow
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.numbers import NUMBER_LIKE
from qarmine.data.readers.columns import read_column
from qarmine.data.readers.table import CellError, FileTable, Heading
from qarmine.errors import InputError

LAYOUT = (
    "a table has a row for each dataset and a column for each algorithm, or the columns dataset, "
    "algorithm, any seed or fold, and a value; it is best saved with commas between cells and "
    "decimal points"
)
NUMBER_THEM = (
    "number them in a column 'fold' if they are on different splits, or 'seed' if on the same rows"
)
UNNAMED = "column_1"  # what the reader calls a first column without a heading
_SUMMARY = re.compile(r"(?i)(mean|average|avg|median|total|sum|std|sd|stdev|wins)\.?( ranks?)?:?")
_WITH_SPREAD = (
    r"^\$?([-−+]?[\d.,]+(?:[eE][-+]?\d+)?%?)\s*(?:\$?(?:±|\+/?-|\\pm)\$?\s*[\d.]|\([±\s]*[\d.]).*$"
)
_MEANS = "Cells have a mean and its spread. The means are compared, and the spreads are not used."
_INFINITY = r"(?i)[-−+]?(inf|infinity|∞)"


@dataclass
class RawTable:
    """A table's cells as text, and the notes that reading them leaves for the report."""

    source: str
    table: FileTable
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.table.headings]

    @property
    def n_rows(self) -> int:
        return len(self.table.columns[0])

    def place(self, row: int) -> str:
        return f"{self.source}: {self.table.locate(row)}"

    def cut_spreads(self) -> None:
        """Keep only the mean of cells such as 69.1(2.4) and 69.1 ± 2.4."""
        for column, cells in enumerate(self.table.columns):
            if column and arrow.matches(cells, _WITH_SPREAD).any():
                self.table.columns[column] = pc.replace_substring_regex(cells, _WITH_SPREAD, r"\1")
                self.notes += [] if _MEANS in self.notes else [_MEANS]

    def are_numbers(self, column: int) -> np.ndarray:
        """Mark the cells of a column that look like numbers."""
        cells = self.table.columns[column]
        return arrow.matches(cells, NUMBER_LIKE) | arrow.matches(cells, _INFINITY)

    def has_labels(self, column: int) -> bool:
        """Whether every cell is filled, and most with something other than a number."""
        return not self.table.columns[column].null_count and self.are_numbers(column).mean() < 0.5

    def labels(self, column: int, what: str) -> list[str]:
        """Read a column of names, each of a `what` such as "dataset". None may be empty."""
        names = self.table.columns[column].to_pylist()
        if None in names:
            raise InputError(f"the {what} has no name", place=self.place(names.index(None)))
        return names

    def numbers(self, rows: Sequence[int], columns: Sequence[int]) -> np.ndarray:
        """Read some cells as an array of numbers, with NaN for an empty one.

        They are read together, as one column, since they share their decimal mark.
        """
        by_column = [self.table.columns[column].to_pylist() for column in columns]
        texts = [cells[row] for row in rows for cells in by_column]
        infinite = {i: t for i, t in enumerate(texts) if t and re.fullmatch(_INFINITY, t)}
        finite = arrow.text_cells([None if i in infinite else text for i, text in enumerate(texts)])
        try:
            read = read_column(Heading("score", "real"), finite, ReadOptions(), self.table.decimal)
        except CellError as error:
            row, column = divmod(error.row, len(columns))
            located = error.at(
                self.source, self.table.locate(rows[row]), self.names[columns[column]]
            )
            raise located.with_remedy(LAYOUT) from None
        values = read.values.copy()
        for position, text in infinite.items():
            values[position] = -np.inf if text[0] in "-−" else np.inf
        return values.reshape(len(rows), len(columns))


def is_summary(name: str) -> bool:
    """Whether a row or column has a name such as Mean or Total."""
    return bool(_SUMMARY.fullmatch(name))


def decimals_of(values: np.ndarray) -> int | None:
    """The decimals that the values were written with, if they are few."""
    finite = values[np.isfinite(values)].tolist()
    return next((n for n in range(7) if all(round(v, n) == v for v in finite)), None)
