"""From triangles to the conditions that rules are made of."""

from dataclasses import replace

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError, LimitError
from qarmine.rules.fuzzy import Fuzzy, label_names, positive_range
from qarmine.rules.ruleset import Conditions, RuleSet

MAX_DEGREES = 1_000_000_000  # labels × rows
_MOST_NAMED = 5  # columns in a note

Triangles = dict[str, list[float]]  # a column's labels: their left feet, peaks and right feet


def numeric_columns(task: Task, n_labels: int) -> list[int]:
    """List the columns that get `n_labels` labels, and refuse a table with too many at once."""
    dataset = task.dataset
    if dataset.baskets is not None:
        raise InputError(
            "baskets have no numbers to be fuzzy about", place=dataset.name, remedy="use eclat"
        )
    if dates := [repr(a.name) for a in dataset.attributes if a.is_temporal]:
        named = ", ".join(dates[:_MOST_NAMED]) + (", …" if len(dates) > _MOST_NAMED else "")
        task.note(f"left out {named}: fuzzy labels are for numbers, not dates or times")
    if task.target is not None and dataset.attributes[task.target].is_temporal:
        task.why_empty = "the target is a date or a time; make it a condition, or use sieve"
    elif len(dataset.attributes) - len(dates) < 2:
        task.why_empty = "fewer than two columns hold numbers or labels"
    columns = [i for i, a in enumerate(dataset.attributes) if _is_number(a) and a.low < a.high]
    check_degrees(n_labels * len(columns), dataset)
    return columns


def check_degrees(n_labels: int, dataset: Dataset) -> None:
    """Raise if the degrees of these labels in every row would take too much memory."""
    if n_labels * dataset.n_rows > MAX_DEGREES:
        raise LimitError(
            f"{n_labels:,} labels × {dataset.n_rows:,} rows are more than {MAX_DEGREES:,}; "
            "use fewer columns, rows or partitions"
        )


def as_conditions(dataset: Dataset, triangles: dict[int, Triangles], least_rows: float) -> RuleSet:
    """List the labels of every column in turn, in a rule set that has no rules.

    A constant column has one label, and a nominal one those of its own in `least_rows` rows.
    """
    entries: list[tuple[int, str, list[float]]] = []  # column, label ("" if crisp), vertices
    for column, attribute in enumerate(dataset.attributes):
        if column in triangles:
            entries += [(column, *named) for named in triangles[column].items()]
        elif _is_number(attribute):
            entries.append((column, label_names(1)[0], [attribute.low] * 3))
        elif attribute.kind == "nominal":
            cells = dataset.values[column]
            counts = np.bincount(cells[~np.isnan(cells)].astype(int))
            codes = np.flatnonzero(counts >= max(least_rows, 1))
            entries += [(column, "", [code] * 3) for code in codes.tolist()]
    columns, labels = [column for column, _, _ in entries], [label for _, label, _ in entries]
    low, high = np.reshape([positive_range(*vertices) for _, _, vertices in entries], (-1, 2)).T
    shapes = [vertices if label else [np.nan] * 3 for _, label, vertices in entries]
    most_labels = max(map(len, triangles.values()), default=0)
    fuzzy = Fuzzy(tuple(labels), np.array(shapes, float).reshape(-1, 3), most_labels)
    conditions = Conditions.of(columns, low, high)
    rules = RuleSet.without_sharing(dataset.attributes, conditions, np.empty(0))
    return replace(rules, fuzzy=fuzzy if any(labels) else None).settled(dataset)


def _is_number(attribute: Attribute) -> bool:
    return attribute.kind in ("real", "integer")
