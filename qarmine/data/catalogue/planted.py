"""Tables of independent columns, with some rules planted in them.

Each rule has a consequent column of its own, which no antecedent tests. On the rule's rows that
column is drawn inside the consequent, but for a share `noise` of them, where it is drawn like any
other cell. Antecedents share columns only if there are too few.
"""

import hashlib
from collections.abc import Iterator
from itertools import count
from math import prod, sqrt

import numpy as np

from qarmine.data.dataset import Attribute, Dataset

FEWEST_ROWS = 100
SPARE_COLUMNS = 3  # beside the consequents: those that the longest antecedent needs

_COVER = (0.05, 0.2)  # the least and the most of the rows that a rule covers
_NUMBERS = 10_000  # the values of a numeric column: 0, 0.01, ... 99.99
_INPUT_LABELS, _OUTPUT_LABELS = "abc", "abcde"
_OUTCOME_SHARE = 1 / len(_OUTPUT_LABELS)  # of a column's values, that a consequent takes

# The antecedents, which rules take in turn: whether each condition is on labels, and is negated.
_ANTECEDENTS = (
    ((False, False),),
    ((False, True), (True, False)),
    ((False, False), (True, True), (False, True)),
)


def planted_table(
    name: str, *, rows: int, columns: int, rules: int, noise: float, seed: int
) -> tuple[Dataset, list[str]]:
    """Give a table and its rules' texts. The same arguments give the same on every machine."""
    table = _PlantedTable(f"planted {rows} {columns} {rules} {float(noise)} {seed}", rows, columns)
    outputs, inputs = np.split(np.argsort(table.draw(columns), kind="stable"), [rules])
    for column in inputs[2::3]:
        table.make_nominal(column, _INPUT_LABELS)
    for column in outputs[2::3]:
        table.make_nominal(column, _OUTPUT_LABELS)
    waiting, texts = inputs.tolist(), []
    for number, output in enumerate(outputs):
        conditions = []
        for is_nominal, is_negated in _ANTECEDENTS[(number + seed) % len(_ANTECEDENTS)]:
            column = next(c for c in waiting if bool(table.labels[c]) == is_nominal)
            waiting.append(waiting.pop(waiting.index(column)))
            conditions.append((column, is_negated))
        antecedent, covered = next(table.antecedents(conditions))
        texts.append(f"{antecedent} -> {table.plant(output, covered, noise)}")
    return table.as_dataset(name), texts


class _PlantedTable:
    """A table under way. Each cell is a whole number: a label's position, or hundredths."""

    def __init__(self, key: str, n_rows: int, n_columns: int) -> None:
        self._keys = (f"{key} {turn}".encode() for turn in count())
        self.cells = np.array([np.floor(self.draw(n_rows) * _NUMBERS) for _ in range(n_columns)])
        self.labels = [""] * n_columns

    def draw(self, size: int) -> np.ndarray:
        """Draw numbers from [0, 1), by a hash, as NumPy may change its streams."""
        return np.frombuffer(hashlib.shake_128(next(self._keys)).digest(4 * size), "<u4") / 2**32

    def make_nominal(self, column: int, labels: str) -> None:
        self.labels[column] = labels
        self.cells[column] = self.cells[column] * len(labels) // _NUMBERS

    def antecedents(self, conditions: list[tuple[int, bool]]) -> Iterator[tuple[str, np.ndarray]]:
        """Draw antecedents on these columns, and yield those that cover enough, with their rows.

        No condition holds on much over two thirds of the rows, so none can be left out unnoticed.
        """
        of_labels = [(1 + is_negated) / 3 for c, is_negated in conditions if self.labels[c]]
        while True:
            share = (_COVER[0] + self.draw(1)[0] * (_COVER[1] - _COVER[0])) / prod(of_labels)
            share = sqrt(share) if len(conditions) - len(of_labels) == 2 else share
            texts, covered = [], np.ones(self.cells.shape[1], bool)
            for column, is_negated in conditions:
                low, high = self._range(column, 1 - share if is_negated else share)
                texts.append("not " * is_negated + self._text(column, low, high))
                covered &= (
                    (low <= self.cells[column]) & (self.cells[column] <= high)
                ) != is_negated
            if _COVER[0] <= covered.mean() <= _COVER[1]:
                yield " and ".join(texts), covered

    def plant(self, column: int, covered: np.ndarray, noise: float) -> str:
        """Draw a consequent, make it hold on the covered rows but the noisy, and give its text."""
        low, high = self._range(column, _OUTCOME_SHARE)
        rows = np.flatnonzero(covered)
        rows = rows[np.argsort(self.draw(len(rows)), kind="stable")[round(noise * len(rows)) :]]
        self.cells[column, rows] = low + np.floor(self.draw(len(rows)) * (high - low + 1))
        return self._text(column, low, high)

    def _range(self, column: int, share: float) -> tuple[int, int]:
        """Draw one label, or an interval with this share of the column's values."""
        n_values = len(self.labels[column]) or _NUMBERS
        width = 1 if self.labels[column] else round(share * n_values)
        low = int(self.draw(1)[0] * (n_values - width + 1))
        return low, low + width - 1

    def _text(self, column: int, low: int, high: int) -> str:
        labels = self.labels[column]
        return f"x{column + 1} " + (
            f"= {labels[low]}" if labels else f"in [{low / 100:g}, {high / 100:g}]"
        )

    def as_dataset(self, name: str) -> Dataset:
        attributes = tuple(
            Attribute(f"x{number}", "nominal", 0.0, len(labels) - 1.0, tuple(labels))
            if labels
            else Attribute(f"x{number}", "real", 0.0, 100.0)
            for number, labels in enumerate(self.labels, 1)
        )
        values = self.cells / np.array([[1 if labels else 100] for labels in self.labels])
        return Dataset(name, attributes, values, has_independent_rows=True)
