"""Parts of a dataset: the rows to search, the rows held out, and shares of rows and columns."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qarmine.core.rng import new_rng, sample, shuffle
from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError


class Grouping(NamedTuple):
    """Rows with equal `numbers` stay on one side of a split. `what` names such groups."""

    numbers: np.ndarray
    what: str


def by_column(dataset: Dataset, column: str) -> Grouping:
    """Group the rows by a column, in the order of first rows. A blank is a group of its own."""
    cells = dataset.cells(column)
    _, firsts, groups = np.unique(cells, return_index=True, return_inverse=True)
    numbers = np.where(np.isnan(cells), np.arange(dataset.n_rows), firsts[groups])
    return Grouping(numbers, f"groups in {column!r}")


def hold_out(
    dataset: Dataset, share: float, group: Grouping | None = None
) -> tuple[Dataset, Dataset]:
    """Split into rows to search and rows to test on. The draw depends only on the number of rows.

    With a grouping, whole groups are drawn until their rows come closest to the share.
    """
    n_held = round(share * dataset.n_rows)
    if not 0 < n_held < dataset.n_rows:
        raise InputError(f"{dataset.n_rows} rows are too few for a holdout of {share:g}")
    if group is None:
        return _split(dataset, sample(new_rng(0, "holdout"), dataset.n_rows, n_held))
    units = _drawn_units(dataset, group, 2, "a holdout")
    last = np.argmin(abs(np.cumsum(np.bincount(units))[:-1] - n_held))
    return _split(dataset, np.flatnonzero(units <= last))


def folds(
    dataset: Dataset, n_folds: int, group: Grouping | None
) -> Iterator[tuple[Dataset, Dataset]]:
    """Hold out each row once. Each group, largest first, goes to the smallest fold."""
    units = _drawn_units(dataset, group, n_folds, f"{n_folds} folds")
    sizes = np.bincount(units)
    places = np.arange(len(sizes)) % n_folds
    if group is not None:
        loads = [(0, fold) for fold in range(n_folds)]
        for unit in np.argsort(-sizes, kind="stable").tolist():
            load, places[unit] = loads[0]
            heapq.heapreplace(loads, (load + int(sizes[unit]), loads[0][1]))
    for fold in range(n_folds):
        yield _split(dataset, np.flatnonzero(places[units] == fold))


def _drawn_units(
    dataset: Dataset, group: Grouping | None, n_needed: int, purpose: str
) -> np.ndarray:
    """Give each row the number of its unit, a group or else the row alone, in random order."""
    units = np.arange(dataset.n_rows)
    if group is not None:
        units = np.unique(group.numbers, return_inverse=True)[1]
    if (n_units := units.max(initial=-1) + 1) < n_needed:
        what = "rows" if group is None else group.what
        raise InputError(f"{n_units} {what} are too few for {purpose}")
    numbers = np.arange(n_units)
    shuffle(new_rng(0, "units"), numbers)
    return numbers[units]


def _split(dataset: Dataset, held: np.ndarray) -> tuple[Dataset, Dataset]:
    return dataset.take_rows(np.delete(np.arange(dataset.n_rows), held)), dataset.take_rows(held)


def share_of_rows(dataset: Dataset, share: float) -> Dataset:
    n_kept = max(1, round(share * dataset.n_rows))
    return dataset.take_rows(sample(new_rng(0, "rows"), dataset.n_rows, n_kept))


def share_of_columns(
    dataset: Dataset, share: float, target: str | None, group: str | None
) -> Dataset:
    """Keep the first columns, at least two, with the target among them; and the groups too."""
    n_groups = group is not None
    n_kept = max(2, round(share * (len(dataset.attributes) - n_groups))) + n_groups
    by_priority = np.argsort([name not in (target, group) for name in dataset.names], kind="stable")
    return dataset.take_columns(sorted(by_priority[:n_kept].tolist()))


def fitted(dataset: Dataset) -> Dataset:
    """Take each column's range and labels from these rows alone, so held-out rows cannot leak."""
    if dataset.baskets is not None:
        items = zip(dataset.attributes, dataset.baskets.counts, strict=True)
        attributes = tuple(item if count else replace(item, labels=()) for item, count in items)
        return replace(dataset, attributes=attributes)
    attributes = tuple(map(_observed, dataset.attributes, dataset.values))
    return replace(recoded(dataset, attributes), attributes=attributes)


def _observed(attribute: Attribute, column: np.ndarray) -> Attribute:
    if attribute.ordered:  # `size >= M` takes in every later label, seen or not
        return attribute
    known = column[~np.isnan(column)].astype(float)
    if attribute.kind == "nominal":
        labels = tuple(attribute.labels[int(code)] for code in np.unique(known))
        return replace(attribute, high=max(len(labels) - 1.0, 0.0), labels=labels)
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    is_whole = attribute.kind == "real" and max(-low, high) <= 2**53 and not (known % 1).any()
    return replace(attribute, kind="integer" if is_whole else attribute.kind, low=low, high=high)


def recoded(dataset: Dataset, attributes: tuple[Attribute, ...]) -> Dataset:
    """Arrange a dataset's columns and code its labels as these attributes do, matching by name.

    Labels that they lack get further codes. A column that the dataset lacks is all missing.
    """
    if dataset.baskets is not None:
        places = {name: place for place, name in enumerate(dataset.names)}
        items = tuple(
            dataset.attributes[places[a.name]] if a.name in places else a for a in attributes
        )
        kept = dataset.baskets.take_items([places.get(a.name, -1) for a in attributes])
        return dataset.with_baskets(items, kept)
    own = dict(
        zip(dataset.names, zip(dataset.attributes, dataset.values, strict=True), strict=True)
    )
    values = np.full((len(attributes), dataset.n_rows), np.nan, dataset.values.dtype)
    extended = list(attributes)
    for position, wanted in enumerate(attributes):
        if wanted.name not in own:
            continue
        attribute, column = own[wanted.name]
        if wanted.kind == "nominal":
            codes = {label: code for code, label in enumerate(wanted.labels)}
            new_codes = [codes.setdefault(label, len(codes)) for label in attribute.labels]
            column = np.array([*new_codes, np.nan])[np.nan_to_num(column, nan=-1).astype(int)]
            extended[position] = replace(wanted, labels=tuple(codes))
        values[position] = column
    return replace(dataset, attributes=tuple(extended), values=values)
