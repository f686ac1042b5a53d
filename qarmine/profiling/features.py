"""Features: a table's columns, the parts of its dates and lists, and whether cells are blank."""

from dataclasses import dataclass, replace

import numpy as np

from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import DAY, Attribute, Dataset
from qarmine.data.parts import MISSING, Derived, date_parts, list_parts, missing_part

_FEWEST_BLANKS = 5  # and as many filled cells, for `is missing` to be tried
_FEWEST_DAYS = {"hour": 2, "weekday": 13, "month": 300}  # below these a part only restates the date


@dataclass(frozen=True, eq=False)
class Feature:
    """A column or a part of one, and the sides of a rule on which it may stand."""

    attribute: Attribute
    source: int  # the position in the table of the column, or of the one that it is a part of
    cells: np.ndarray
    is_flag: bool = False  # it has one value, and its blanks mean absent
    antecedent: bool = True
    consequent: bool = True
    has_classes: bool = False  # its few values are cut like labels, whatever its kind
    title: str = ""  # what a report calls it, if not by its name

    @property
    def part(self) -> str | None:
        """The part of its source that it is, such as "hour"; None for a whole column."""
        return self.attribute.part if isinstance(self.attribute, Derived) else None

    @property
    def name(self) -> str:
        name = self.title or self.attribute.name
        return f"{name} being blank" if self.part == MISSING else name

    def numbers(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Give the cells as floats. A flag is 0 where it is absent, and 1 elsewhere."""
        cells = self.cells[rows]
        return np.asarray(~np.isnan(cells) if self.is_flag else cells, float)


def parts_of(dataset: Dataset, columns: list[Feature]) -> list[Feature]:
    """List the options of lists, and for antecedents the parts of dates and "is missing"."""
    has_blanks = blanks_of(dataset).has_blanks
    parts = [
        replace(column, attribute=attribute, cells=cells)
        for column in columns
        for attribute, cells in list_parts(dataset, column.source)
        if np.nanmin(cells) < np.nanmax(cells)
    ]
    for column in (column for column in columns if column.antecedent and not column.is_flag):
        derived = date_parts(dataset, column.source)
        if derived:
            span = np.nanmax(column.cells) - np.nanmin(column.cells)
            n_days = span / DAY if column.attribute.kind == "datetime" else span
            derived = [(a, cells) for a, cells in derived if n_days >= _FEWEST_DAYS[a.part]]
        if has_blanks[column.source]:
            attribute, is_blank = missing_part(dataset, column.source)
            if _FEWEST_BLANKS <= is_blank.sum() <= len(is_blank) - _FEWEST_BLANKS:
                derived.append((attribute, is_blank))
        parts += [
            replace(column, attribute=attribute, cells=cells, consequent=False)
            for attribute, cells in derived
            if np.nanmin(cells) < np.nanmax(cells)
        ]
    return parts
