"""A long table's sample, drawn again if it has torn groups of rows apart."""

from dataclasses import replace

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence import columns as cl
from qarmine.profiling.dependence.keys import find_keys


def with_whole_groups(dataset: Dataset, group: str | None) -> Dataset:
    """Give a long table a sample that shows its groups, and a note. Any other stays as it is.

    Neighbouring rows were sampled together. Small groups that lie scattered, such as a customer's
    rows over the years, are sampled again by their key.
    """
    if not dataset.is_sample:
        return dataset
    columns = range(len(dataset.names)) if group is None else [dataset.position(group)]
    for column in columns:
        if _is_scattered_key(dataset, column, is_named=group is not None):
            dataset = dataset.resampled(key=dataset.names[column])
            break
    note = (
        f"counts, rates and means are of all {dataset.n_all:,} rows; the search, the tests, "
        f"adjusted figures and pictures use a sample of {dataset.n_rows:,}"
    )
    return replace(dataset, notes=(*dataset.notes, note))


def _is_scattered_key(dataset: Dataset, column: int, *, is_named: bool) -> bool:
    """Say whether many of a column's values come once, while rows that share one are alike."""
    attribute = dataset.attributes[column]
    has_many_values = 10 * (attribute.high - attribute.low) >= dataset.n_rows
    if not (is_named or (attribute.kind in ("nominal", "integer") and has_many_values)):
        return False
    _, numbers, sizes = np.unique(dataset.cells(column), return_inverse=True, return_counts=True)
    shared = np.flatnonzero(sizes[numbers] > 1)
    if len(shared) > cl.NEARLY_ALL * dataset.n_rows or len(shared) < cl.FEWEST_ROWS:
        return False
    compared = cl.compared_columns(dataset.take_rows(shared), range(len(dataset.names)))
    return is_named or bool(find_keys([column], compared))
