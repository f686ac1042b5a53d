"""Rows that form a series, in the order of the file or of a column of dates."""

from itertools import islice

import numpy as np

from qarmine.data.dataset import TIME_UNITS
from qarmine.profiling.dependence import columns as cl
from qarmine.profiling.dependence.sorting import Sorting, find_sorting
from qarmine.profiling.dependence.spectrum import Series, is_serial
from qarmine.profiling.dependence.statistics import TINY, TO_FIND, correlation


def find_series(compared: cl.ComparedColumns, keys: list[int], in_file_order: bool) -> list[Series]:
    """List the orders in which neighbouring rows are alike, over all or within one key's groups."""
    dataset, orders = compared.dataset, []
    for name in sorted(a.name for a in dataset.attributes if a.kind in TIME_UNITS)[: cl.MOST_KEYS]:
        order = np.argsort(dataset.cells(name), kind="stable")
        in_file_order &= bool((np.abs(np.diff(order)) == 1).mean() < cl.NEARLY_ALL)
        reason = f"rows that are close in {name!r} are alike, as in a series"
        orders.append(Series(f"they are a series in {name!r}", reason, order))
    if in_file_order:
        text, rows = "neighbouring rows are alike", np.arange(dataset.n_rows)
        orders.insert(0, Series(text, f"{text}, as in a series", rows, _sorting_of(compared)))
    if found := [series for series in orders if _has_two_serial(series, compared)]:
        rows = found[-1].order[: cl.FEW_ROWS]
        glimpse = np.sort(dataset.values[compared.positions[:, None], rows])
        are_few = (glimpse[:, 1:] > glimpse[:, :-1]).sum(axis=1) < cl.FEW_VALUES
        keys = list(dict.fromkeys(keys + compared.positions[are_few].tolist()))
    keys = [key for key in keys if dataset.attributes[key].kind != "real"]
    apart = _taking_turns((found or orders)[-1], keys, compared) if orders and keys else None
    return [*found, apart] if apart and _has_two_serial(apart, compared) else found


def _sorting_of(compared: cl.ComparedColumns) -> Sorting:
    """Find what the file is sorted by. If two columns wander along a number, that counts time."""
    sorting, rows = find_sorting(compared), np.arange(min(compared.dataset.n_rows, cl.FEW_ROWS))
    if sorting.ranks is None or sorting.are_labels:
        return sorting
    others = compared.cells(rows)[~np.isin(compared.positions, list(sorting.columns))]
    left = (sorting.residuals(cells, rows) for cells in others)
    n_wandering = sum(correlation(own[1:], own[:-1]) > cl.NEARLY_ALL for own in left)
    return sorting if n_wandering < 2 else Sorting()


def _has_two_serial(series: Series, compared: cl.ComparedColumns) -> bool:
    """Say whether two columns follow the order. It takes two, since a rule has two sides."""
    rows, sorting = cl.in_stretches(series.order, cl.MANY_ROWS), series.sorting
    serial = (
        column
        for column, cells in zip(compared.positions, compared.cells(rows), strict=True)
        if column not in sorting.columns and is_serial(sorting.residuals(cells, rows), TO_FIND)
    )
    return len(list(islice(serial, 2))) + bool(sorting.columns) >= 2


def _taking_turns(series: Series, keys: list[int], compared: cl.ComparedColumns) -> Series | None:
    """Part several series whose rows take turns, such as those of a few sensors.

    In two columns, the squared steps within each series must be under half of those between the
    rows as they stand, and of those between any rows of one series.
    """
    dataset, rows = compared.dataset, series.order[: cl.FEW_ROWS]
    cells, best, least = compared.cells(rows), None, 1 / 2
    mixed = np.square(np.diff(cells)).sum(axis=1)
    for key in keys if len(cells) > 2 else ():
        labels = np.unique(dataset.cells(key)[rows], return_inverse=True)[1]
        if 2 * np.count_nonzero(np.diff(labels)) < cl.NEARLY_ALL * len(rows):
            continue
        order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
        apart, is_inside = cells[:, order], np.diff(labels[order]) == 0
        between = (np.add.reduceat(apart, sizes.cumsum() - sizes, axis=1) ** 2 / sizes).sum(axis=1)
        near = (np.square(np.diff(apart)) * is_inside).sum(axis=1) + TINY
        far = np.minimum(2 * (np.square(cells).sum(axis=1) - between), mixed * is_inside.mean())
        if (share := np.sort((near / np.maximum(far, TINY))[compared.positions != key])[1]) < least:
            best, least = key, share
    if best is None:
        return None
    name, strata = dataset.names[best], np.unique(dataset.cells(best), return_inverse=True)[1]
    order = series.order[np.argsort(strata[series.order], kind="stable")]
    text = f"a series for each {name!r}"
    return Series(
        f"they are {text}", f"the rows are {text}", order, Sorting(frozenset([best]), strata)
    )
