"""From triangles on a scale of 0 to 1 to the conditions that rules are made of."""

from dataclasses import replace

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError, LimitError
from qarmine.rules.fuzzy import Fuzzy, label_names, positive_range
from qarmine.rules.ruleset import Conditions, RuleSet

MAX_DEGREES = 1_000_000_000  # labels × rows
_LARGEST = np.finfo(float).max / 4  # of a vertex, so that no difference of two overflows
_MOST_NAMED = 5  # columns in a note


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


def as_conditions(
    dataset: Dataset, triangles: dict[int, np.ndarray], n_digits: int, least_rows: float
) -> RuleSet:
    """List the labels of every column in turn, in a rule set that has no rules.

    Vertices keep `n_digits` digits of the column's range. A constant column has one label, and a
    nominal one those of its own that are in `least_rows` rows.
    """
    entries: list[tuple[int, str, list[float]]] = []  # column, label ("" if crisp), vertices
    for column, attribute in enumerate(dataset.attributes):
        if column in triangles:
            scaled = _in_units(triangles[column], attribute, n_digits)
            named = zip(label_names(len(scaled)), scaled, strict=True)
            entries += [(column, label, vertices) for label, vertices in named]
        elif _is_number(attribute):
            entries.append((column, label_names(1)[0], [attribute.low] * 3))
        elif attribute.kind == "nominal":
            cells = dataset.values[column]
            counts = np.bincount(cells[~np.isnan(cells)].astype(int))
            codes = np.flatnonzero(counts >= max(least_rows, 1))
            entries += [(column, "", [code] * 3) for code in codes.tolist()]
    columns, labels = [column for column, _, _ in entries], [label for _, label, _ in entries]
    low, high = np.reshape([positive_range(*vertices) for _, _, vertices in entries], (-1, 2)).T
    shapes = np.array(
        [vertices if label else [np.nan] * 3 for _, label, vertices in entries], float
    )
    fuzzy = Fuzzy(
        tuple(labels), shapes.reshape(-1, 3), max(map(len, triangles.values()), default=0)
    )
    rules = RuleSet.without_sharing(
        dataset.attributes, Conditions.of(columns, low, high), np.empty(0)
    )
    return replace(rules, fuzzy=fuzzy if any(labels) else None).settled(dataset)


def _is_number(attribute: Attribute) -> bool:
    return attribute.kind in ("real", "integer")


def _in_units(triangles: np.ndarray, attribute: Attribute, n_digits: int) -> list[list[float]]:
    """Turn triangles on a scale of 0 to 1 into a column's units, and round their vertices."""
    span = attribute.high - attribute.low
    decimals = n_digits - 1 - int(f"{span:e}".partition("e")[2])
    with np.errstate(over="ignore"):
        vertices = np.clip(attribute.low + span * triangles, -_LARGEST, _LARGEST)
    return [
        [round(vertex, decimals) + 0.0 for vertex in triangle] for triangle in vertices.tolist()
    ]
