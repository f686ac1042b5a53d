"""The rows that must stay on one side when a table is split into searched and held-out rows."""

from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence import find_dependence
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.likeness import (
    STRETCH,
    Compared,
    compared_columns,
    in_stretches,
    telling_columns,
)
from qarmine.profiling.dependence.spectrum import Series
from qarmine.profiling.suspects import find_suspects

_MOST_ROWS = 32_768  # of a series, that are looked at
_FEWEST_PAIRS = 20  # of neighbouring rows
_CLOSE = 0.7  # the correlation of neighbouring rows from which one gives the other away


class Units(NamedTuple):
    """What ties a table's rows together.

    `copies` gives equal numbers to duplicates. `key` is a column that plainly names a unit, such as
    a patient. If there is none, `likely_key` is one that may.
    """

    copies: np.ndarray | None
    key: int | None
    likely_key: int | None
    series: list[Series]
    compared: Compared

    def has_series_across(self, numbers: np.ndarray) -> bool:
        """Say whether neighbours in a series are near copies even where their `numbers` differ."""
        return any(_closeness(series, self.compared, numbers) >= _CLOSE for series in self.series)


def find_units(dataset: Dataset, target: int | None = None) -> Units:
    """Look for duplicates, keys and series. The `target` column is never taken for a key."""
    if dataset.has_independent_rows:  # such as baskets, which are too many cells to look at
        nothing = np.empty(0)
        return Units(None, None, None, [], Compared(dataset, nothing, nothing, nothing))
    columns = telling_columns(dataset, find_suspects(dataset))
    found = find_dependence(dataset, columns)
    copies = (s.numbers for s in found.sources if isinstance(s, Groups) and s.are_copies)
    keys = [c for c in found.weighty_keys if c != target and dataset.attributes[c].kind != "real"]
    key = next((c for c in keys if c in found.units), None)
    return Units(
        next(copies, None),
        key,
        keys[0] if keys and key is None else None,
        [source for source in found.sources if isinstance(source, Series)],
        compared_columns(dataset, columns),
    )


def _closeness(series: Series, compared: Compared, numbers: np.ndarray) -> float:
    """Give the correlation of neighbouring rows of different units, in the median column."""
    rows = in_stretches(series.order, _MOST_ROWS)
    table = compared.table(rows)[:, ~np.isin(compared.positions, list(series.sorted_by))]
    is_pair = (numbers[rows[1:]] != numbers[rows[:-1]]) & (np.arange(1, len(rows)) % STRETCH > 0)
    if is_pair.sum() < _FEWEST_PAIRS or not table.size:
        return 0.0
    if series.strata is not None:  # rows that are alike only as the file is sorted do not count
        strata = series.strata[rows]
        for stratum in np.unique(strata):
            table[strata == stratum] -= table[strata == stratum].mean(axis=0)
    steps = np.square(np.diff(table, axis=0)[is_pair]).mean(axis=0)
    return float(np.median(1 - (steps + 1e-9) / (2 * table.var(axis=0) + 1e-9)))
