"""Deciding which rows a hold-out or a fold keeps together, and saying so."""

from collections.abc import Iterator

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.experiment.splits.splitting import Grouping, by_column
from qarmine.profiling.dependence import columns as cl
from qarmine.profiling.dependence.spectrum import Series
from qarmine.profiling.dependence.statistics import TINY
from qarmine.profiling.dependence.units import Units, find_units
from qarmine.store.records import SplitRecord

OFF = ""  # the `group` that splits row by row, whatever the table's columns are called
_LARGEST_SHARE = 0.1  # of the rows; a value that more of them have is a default, such as "unknown"
_CLOSE = 0.7  # the correlation of neighbouring rows from which one gives the other away


def named_column(group: str | None, table: Dataset) -> str | None:
    """Give the column that `group` names. "none" names one only in a table that has it."""
    if not group or (group.lower() == "none" and group not in table.names):
        return None
    if table.is_baskets:
        raise InputError("baskets have no column to group by", remedy="leave out `group`")
    table.position(group)
    return group


def choose_grouping(
    table: Dataset, group: str | None, target: str | None, n_parts: int
) -> tuple[Grouping | None, SplitRecord]:
    """Choose the rows that stay together in a split into so many parts; None for single rows.

    The column that `group` names decides. Without `group`, duplicates stay together, and so do the
    groups of a column that is clearly a key, such as a patient's number.
    """
    units = find_units(table, None if target is None else table.position(target))
    rows = np.arange(table.n_rows)
    grouping, together, apart = None, [], list[str]()
    if column := named_column(group, table):
        grouping = by_column(table, column)
        together = [grouping.what]
    elif found := list(_groups_in(units, table)):
        numbers = _joined([_without_defaults(own.numbers, own.what, apart) for own in found])
        if group is not None:
            apart = [f"{own.what} are split up, as `group` is none" for own in found]
        elif len(np.unique(numbers)) < n_parts:
            apart = [f"{own.what} are split up, as they are fewer than the folds" for own in found]
        elif not np.array_equal(numbers, rows):
            grouping, together = Grouping(numbers, "groups"), [own.what for own in found]
    if group is None and units.likely_key is not None:
        name = table.names[units.likely_key]
        apart.append(f"rows with the same {name!r} are alike, and `group` can keep them together")
    parts = grouping.numbers if grouping else rows
    if any(_are_close(series, table, units.columns, parts) for series in units.series):
        apart.append("the rows look like a series, whose end a `test` file can hold out")
    return grouping, SplitRecord(together=together, apart=apart)


def notes_on(split: SplitRecord, group: str | None) -> Iterator[str]:
    """Tell the user which rows were kept together, and what may inflate held-out measures."""
    kept = " and ".join(split.together)
    if kept and group is None:
        yield f"{kept} stay on one side of each split; `group: none` turns that off"
    elif kept and str(group).lower() == "none":
        yield f'{kept} stay together, as that is a column; `group: ""` splits row by row'
    yield from (f"held-out measures may be too good: {reason}" for reason in split.apart)


def _groups_in(units: Units, table: Dataset) -> Iterator[Grouping]:
    if units.copies is not None:
        yield Grouping(units.copies, "duplicate rows")
    if units.key is not None:
        yield by_column(table, table.names[units.key])


def _without_defaults(numbers: np.ndarray, what: str, apart: list[str]) -> np.ndarray:
    """Break up groups so large that they would unbalance the split, and note it in `apart`."""
    is_large = np.bincount(numbers)[numbers] > _LARGEST_SHARE * len(numbers)
    if is_large.any():
        apart.append(f"among {what}, {is_large.sum():,} rows are too many alike to hold out whole")
    return np.where(is_large, len(numbers) + np.arange(len(numbers)), numbers)


def _joined(groupings: list[np.ndarray]) -> np.ndarray:
    """Merge groupings: map each row to the first row of its group, one grouping after another.

    Duplicates have the same key, so their groups lie within the key's unless that is blank.
    """
    leaders = np.arange(len(groupings[0]))
    for numbers in groupings:
        _, firsts, groups = np.unique(numbers, return_index=True, return_inverse=True)
        leaders = leaders[firsts[groups]]
    return leaders


def _are_close(series: Series, table: Dataset, columns: list[int], numbers: np.ndarray) -> bool:
    """Judge the correlation of neighbouring rows of different units, in the median column."""
    compared = cl.compared_columns(table, sorted(columns, key=table.names.__getitem__))
    rows = cl.in_stretches(series.order, cl.MANY_ROWS)
    cells = compared.cells(rows)[~np.isin(compared.positions, list(series.sorting.columns))]
    is_pair = (np.diff(numbers[rows]) != 0) & (np.arange(1, len(rows)) % cl.STRETCH > 0)
    if is_pair.sum() < cl.FEWEST_ROWS or not cells.size:
        return False
    cells = np.array([series.sorting.residuals(own, rows) for own in cells])
    steps = np.square(np.diff(cells)[:, is_pair]).mean(axis=1)
    return bool(np.median(1 - (steps + TINY) / (2 * cells.var(axis=1) + TINY)) >= _CLOSE)
