"""Files that are sorted by a column. Their neighbouring rows are alike, but are no series.

The sorting cuts the rows into *strata*: one for each label, or for each narrow range of a number.
"""

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence.likeness import STRETCH, Compared, evenly, in_stretches
from qarmine.profiling.dependence.spectrum import spectrum

_MOST_LABELS = 32  # a column that changes less often than this is taken for sorted labels
_MOST_STRATA = 255  # their numbers are uint8
_STRATUM_ROWS = 32  # of a sorted number, if the table is not too long for that
_GLIMPSED_ROWS = 4096  # for a first look at every column
_MOST_ROWS = 32_768  # for a closer look
_BACKWARD = 0.03  # the share of its steps that a sorted number may take the other way
_EVEN_STEPS = 0.9  # the share of its steps that are equal in a number that counts time
_FEWEST_FOR_A_CURVE = 9  # strata
_WIGGLE = 0.04  # the share of another column's variance that may stray from a simple curve
_WIGGLE_IN_NOISE = 0.2  # or of its variance from row to row, if that is more
_LONG_SPANS = 3  # the last so many of a spectrum


def sorted_by(compared: Compared) -> tuple[np.ndarray | None, frozenset[int]]:
    """Give each row's stratum and the columns by which the file is sorted, even in parts.

    A column that measures time does not count. An unsorted file has no strata.
    """
    dataset = compared.dataset
    rows = in_stretches(np.arange(dataset.n_rows), _GLIMPSED_ROWS)
    steps = np.diff(dataset.values[compared.positions[:, None], rows].astype(float) / 2)
    steps[:, STRETCH - 1 :: STRETCH] = 0  # from one stretch to the next
    n_ups, n_downs = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    n_changes, n_backward = n_ups + n_downs, np.minimum(n_ups, n_downs)
    may_be_sorted = n_backward <= np.maximum(_MOST_LABELS, 2 * _BACKWARD * n_changes)
    for column in compared.positions[may_be_sorted].tolist():
        strata = None if dataset.attributes[column].is_temporal else _strata(column, compared)
        if strata is not None:
            candidates = compared.positions[n_changes < _MOST_STRATA].tolist()
            return _sorted_further(strata, frozenset([column]), candidates, dataset)
    return None, frozenset()


def _sorted_further(
    strata: np.ndarray, columns: frozenset[int], candidates: list[int], dataset: Dataset
) -> tuple[np.ndarray, frozenset[int]]:
    """Add each column whose labels come in the same order within most of the strata."""
    is_inside = strata[1:] == strata[:-1]
    for column in (c for c in candidates if c not in columns):
        cells = np.nan_to_num(dataset.values[column], nan=np.inf)
        changes = np.flatnonzero((cells[1:] != cells[:-1]) & is_inside)
        if len(changes) + np.count_nonzero(~is_inside) >= min(_MOST_STRATA, len(cells) // 4):
            continue
        steps = set(zip(cells[changes].tolist(), cells[changes + 1].tolist(), strict=True))
        is_one_way = steps.isdisjoint((after, before) for before, after in steps)
        recurs = len(steps) < len(changes)
        if is_one_way and recurs and 2 * len(set(strata[changes])) > strata.max() + 1:
            finer = np.append(0, np.cumsum(~is_inside | (cells[1:] != cells[:-1])))
            return _sorted_further(finer.astype(np.uint8), columns | {column}, candidates, dataset)
    return strata, columns


def _strata(column: int, compared: Compared) -> np.ndarray | None:
    """Give each row's stratum if the file is sorted by this column, or else None."""
    cells = np.asarray(compared.dataset.values[column], float)
    steps = np.diff(np.nan_to_num(cells / 2, nan=np.nanmax(cells) / 2 + 1))
    steps = steps[steps != 0]
    if len(steps) < _MOST_LABELS:
        labels = np.unique(cells, return_inverse=True)[1].astype(np.uint8)
        has_one_run_each = labels.max() == len(steps)
        return labels if has_one_run_each or _explains_order(labels, column, compared) else None
    is_even = np.isclose(steps, np.median(steps)).mean() > _EVEN_STEPS
    is_clock = is_even and len(steps) > len(cells) / 2
    is_sorted = min((steps < 0).mean(), (steps > 0).mean()) <= _BACKWARD
    if is_clock or not is_sorted or compared.dataset.attributes[column].kind == "nominal":
        return None
    edges = evenly(np.sort(cells), min(_MOST_STRATA, max(4, len(cells) // _STRATUM_ROWS)))
    strata = edges.searchsorted(cells, "right").astype(np.uint8)
    return None if _others_wander(strata, column, compared) else strata


def _others_wander(strata: np.ndarray, column: int, compared: Compared) -> bool:
    """Say whether some other column drifts up and down along this sorted number.

    If so, the number only measures time, as an odometer does. If the file was merely sorted by it,
    the others follow it in a simple curve, or not at all.
    """
    rows = evenly(np.arange(len(strata)), _MOST_ROWS)
    _, strata, sizes = np.unique(strata[rows], return_inverse=True, return_counts=True)
    if len(sizes) < _FEWEST_FOR_A_CURVE:
        return False
    places = (np.cumsum(sizes) - sizes / 2) / len(rows)
    for number in np.flatnonzero(compared.positions != column).tolist():
        cells = compared.cells(number, rows)
        means = np.bincount(strata, cells) / sizes
        curve = np.polyval(np.polyfit(places, means, 3, w=np.sqrt(sizes)), places)
        fits = curve, np.sort(means), np.sort(means)[::-1]  # a cubic, a rise and a fall
        misfit = min((sizes * np.square(means - fit)).sum() for fit in fits)
        by_chance = 2 * len(sizes) * np.square(cells - means[strata]).mean()
        noise = np.square(np.diff(cells)).mean() / 2
        if misfit - by_chance > len(rows) * max(_WIGGLE * cells.var(), _WIGGLE_IN_NOISE * noise):
            return True
    return False


def _explains_order(labels: np.ndarray, column: int, compared: Compared) -> bool:
    """Say whether labels account for the others' long swings, as in two sorted files joined."""
    rows = evenly(np.arange(len(labels)), _GLIMPSED_ROWS // 8)
    swings = swings_within = 0.0
    for number in np.flatnonzero(compared.positions != column).tolist():
        cells = compared.cells(number, rows)
        swings += spectrum(cells, None).shares[-_LONG_SPANS:].sum()
        swings_within += spectrum(cells, labels[rows]).shares[-_LONG_SPANS:].sum()
    return swings_within < swings / 2
