"""The rows that must stay on one side when a table is split into searched and held-out rows."""

from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence import find_dependence
from qarmine.profiling.dependence.columns import telling_columns
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.spectrum import Series
from qarmine.profiling.suspects import find_suspects


class Units(NamedTuple):
    """What ties a table's rows together.

    `copies` gives equal numbers to duplicates. `key` is a column that plainly names a unit, such as
    a patient. If there is none, `likely_key` is one that may.
    """

    copies: np.ndarray | None
    key: int | None
    likely_key: int | None
    series: list[Series]
    columns: list[int]  # those in which they were looked for


def find_units(dataset: Dataset, target: int | None = None) -> Units:
    """Look for duplicates, keys and series. The `target` column is never taken for a key."""
    if dataset.has_independent_rows:  # such as baskets, which are too many cells to look at
        return Units(None, None, None, [], [])
    columns = telling_columns(dataset, find_suspects(dataset))
    found = find_dependence(dataset, columns)
    copies = (s.numbers for s in found.sources if isinstance(s, Groups) and s.are_copies)
    keys = [own for own in found.found_keys if own.column in found.keys - {target}]
    key = next((own.column for own in keys if own.is_identifier), None)
    likely = (own.column for own in keys if key is None and len(own.correlations) > 1)
    likely_key = next((c for c in likely if dataset.attributes[c].kind != "real"), None)
    series = [source for source in found.sources if isinstance(source, Series)]
    return Units(next(copies, None), key, likely_key, series, columns)
