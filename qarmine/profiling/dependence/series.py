"""Rows that form a series, in the order of the file or of a column of dates."""

import numpy as np

from qarmine.data.dataset import TIME_UNITS, Dataset
from qarmine.profiling.dependence.likeness import Compared, in_stretches
from qarmine.profiling.dependence.sorting import sorted_by
from qarmine.profiling.dependence.spectrum import Series, spectrum

_MOST_DATES = 3  # the columns of dates that are tried as an order
_MOST_ROWS = 32_768  # a longer table is looked at in stretches from all over it
_IN_FILE_ORDER = 0.99  # the share of a date's steps that go to a neighbouring row of the file

# For several series that take turns.
_MOST_SERIES = 32
_INTERLEAVED_ROWS = 4096  # the first so many are looked at
_LEAST_TURNS = 0.4  # the share of the rows that belong to another series than the row before
_FAR = 9  # a step from row to row is compared with one over so many rows
_MOST_ROUGHNESS = 0.5


def find_series(compared: Compared) -> list[Series]:
    """List the orders in which neighbouring rows are alike."""
    dataset = compared.dataset
    rows = np.arange(dataset.n_rows)
    orders = [Series("neighbouring rows are alike", rows, *sorted_by(compared))]
    dates = [c for c, attribute in enumerate(dataset.attributes) if attribute.kind in TIME_UNITS]
    for column in dates[:_MOST_DATES]:
        text = f"they are a series in {dataset.names[column]!r}"
        order = np.argsort(dataset.values[column], kind="stable")
        if (np.abs(np.diff(order)) == 1).mean() > _IN_FILE_ORDER:
            orders[0] = Series(text, rows)
        else:
            orders.append(Series(text, order))
    found = [series for series in orders if _is_serial(series, compared)]
    return [*found, *(_interleaved(found[-1], compared) if found else ())]


def _is_serial(series: Series, compared: Compared) -> bool:
    """Say whether two columns follow the order. It takes two, since a rule has two sides."""
    rows = in_stretches(series.order, _MOST_ROWS)
    strata = None if series.strata is None else series.strata[rows]
    n_serial = int(bool(series.sorted_by))
    for number, column in enumerate(compared.positions):
        if column not in series.sorted_by:
            n_serial += spectrum(compared.cells(number, rows), strata).is_serial()
        if n_serial == 2:
            return True
    return False


def _interleaved(series: Series, compared: Compared) -> list[Series]:
    """Find several series whose rows take turns, such as those of a few sensors."""
    dataset, rows = compared.dataset, series.order[:_INTERLEAVED_ROWS]
    candidates = [c for c in compared.positions.tolist() if _may_take_turns(dataset, c, rows)]
    if not candidates or len(compared.positions) < 3:
        return []
    table = compared.table(rows)
    mixed = np.square(np.diff(table, axis=0)).mean(axis=0)

    def roughness(column: int) -> float:
        """Give the share of the squared steps that is left once this column parts the series.

        It is that of the second smoothest column, since a rule has two sides.
        """
        apart = table[np.argsort(dataset.values[column, rows], kind="stable")]
        near, far = (np.square(apart[lag:] - apart[:-lag]).mean(axis=0) for lag in (1, _FAR))
        shares = (near + 1e-9) / (np.minimum(far, mixed) + 1e-9)
        return np.sort(shares[compared.positions != column])[1]

    best = min(candidates, key=roughness)
    if roughness(best) >= _MOST_ROUGHNESS:
        return []
    order = series.order[np.argsort(dataset.values[best, series.order], kind="stable")]
    return [Series(f"they are a series for each {dataset.names[best]!r}", order)]


def _may_take_turns(dataset: Dataset, column: int, rows: np.ndarray) -> bool:
    if dataset.attributes[column].kind == "real":
        return False
    labels = dataset.values[column, rows]
    are_few = len(np.unique(labels)) <= min(_MOST_SERIES, len(rows) // (_FAR + 1))
    return are_few and (labels[1:] != labels[:-1]).mean() >= _LEAST_TURNS
