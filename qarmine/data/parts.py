"""Columns that follow from another: a date's parts, a list's options, and whether a cell is blank.

Rules test them like any other column. In a list of attributes they come after the table's own.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qarmine.data.dataset import DAY, Attribute, Dataset
from qarmine.data.kinds import Kind

MISSING, HAS = "missing", "has"
_MOST_OPTIONS = 100  # of a list, that are searched: the commonest
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

# The parts that a rule may name, and the kinds of column that have them.
DATE_PARTS = {
    "hour": ("datetime", "time"),
    "weekday": ("date", "datetime"),
    "month": ("date", "datetime"),
}
# The kind, low, high and labels of each part's attribute.
_DOMAINS: dict[str, tuple[Kind, float, float, tuple[str, ...]]] = {
    "hour": ("integer", 0, 23, ()),
    "weekday": ("nominal", 0, 6, WEEKDAYS),
    "month": ("integer", 1, 12, ()),
    MISSING: ("nominal", 0, 1, ("filled", "missing")),
    HAS: ("nominal", 0, 1, ("no", "yes")),
}
PARTS = tuple(_DOMAINS)
_FIRST_WEEKDAY = WEEKDAYS.index("Thu")  # of 1970


@dataclass(frozen=True, kw_only=True)
class Derived(Attribute):
    """A part of the column at position `source`. Its name is for display: another may have it."""

    source: int
    part: str
    option: str = ""  # for the part `HAS`


Part = tuple[Derived, np.ndarray]


def derived(attributes: Sequence[Attribute], source: int, part: str, option: str = "") -> Derived:
    """Make the attribute for a part of the column at position `source`."""
    name = attributes[source].name
    shown = {MISSING: name, HAS: f"{name} has {option}"}.get(part, f"{part}({name})")
    return Derived(shown, *_DOMAINS[part], source=source, part=part, option=option)


def date_parts(dataset: Dataset, column: int) -> list[Part]:
    """Give the parts of a column of dates, with their values.

    Any other column has none. A time of day needs no hour, since an interval of times says as much.
    """
    kind = dataset.attributes[column].kind
    if kind == "time":
        return []
    return [_part(dataset, column, part) for part, kinds in DATE_PARTS.items() if kind in kinds]


def options_of(attribute: Attribute) -> list[list[str]]:
    """Give the options that each label lists. Where no separator is known, any may be one."""
    split = re.compile(rf"\s*[{attribute.separator or ';|,'}]\s*").split
    return [list(filter(None, split(label))) for label in attribute.labels]


def list_parts(dataset: Dataset, column: int) -> list[Part]:
    """Give a column for each option of a column of lists. Any other column has none."""
    attribute, cells = dataset.attributes[column], dataset.cells(column)
    if not attribute.separator:
        return []
    sizes = np.bincount(cells[~np.isnan(cells)].astype(int), minlength=len(attribute.labels))
    counts: Counter[str] = Counter()
    for options, size in zip(options_of(attribute), sizes.tolist(), strict=True):
        counts.update(dict.fromkeys(options, size))
    commonest = sorted(counts, key=lambda option: (-counts[option], option))[:_MOST_OPTIONS]
    return [_part(dataset, column, HAS, option) for option in commonest]


def missing_part(dataset: Dataset, column: int) -> Part:
    """Give the column that is 1 where this one is blank, and 0 where it is filled."""
    return _part(dataset, column, MISSING)


def sources(attributes: Sequence[Attribute]) -> np.ndarray:
    """Give the position of the table's column that each attribute is, or is a part of."""
    positions = [a.source if isinstance(a, Derived) else i for i, a in enumerate(attributes)]
    return np.array(positions, np.int64)


def cells_of(
    attributes: Sequence[Attribute], values: np.ndarray, column: int, rows: slice = slice(None)
) -> np.ndarray:
    """Give an attribute's cells, from a (columns, rows) table that need not hold derived ones."""
    attribute = attributes[column]
    if not isinstance(attribute, Derived):
        return values[column][rows]
    return _cells(attribute, attributes[attribute.source], values[attribute.source][rows])


def _part(dataset: Dataset, column: int, part: str, option: str = "") -> Part:
    attribute = derived(dataset.attributes, column, part, option)
    return attribute, _cells(attribute, dataset.attributes[column], dataset.cells(column))


def _cells(attribute: Derived, of_source: Attribute, source: np.ndarray) -> np.ndarray:
    part, is_blank = attribute.part, np.isnan(source)
    if part == MISSING:
        return is_blank.astype(float)
    whole = np.where(is_blank, 0, source).astype(np.int64)
    days = whole if of_source.kind == "date" else whole // DAY
    if part == HAS:
        cells = np.array([attribute.option in own for own in (*options_of(of_source), ())])[whole]
    elif part == "hour":
        cells = whole % DAY // 3600
    elif part == "weekday":
        cells = (days + _FIRST_WEEKDAY) % 7
    else:
        cells = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1
    return np.where(is_blank, np.nan, cells)
