"""How a reader gets from a rule to its rows: a filter, a query, or a few of the rows themselves."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.rules.formats.sql import query_parts
from qarmine.rules.rule import RuleSide, conditions_of
from qarmine.rules.syntax.where import rows_where

_MOST_COLUMNS = 40


class SomeRows(NamedTuple):
    names: list[str]
    rows: list[list[str]]


def queries_for(sides: list[RuleSide], dataset: Dataset) -> list[str]:
    """Write SQL for the rows of each side, or "" if SQL cannot select from this table."""
    with suppress(InputError):
        if items := {item for side in sides for item in side}:
            select, tests = query_parts(dataset, items)
            return [select + "\n  AND ".join(tests[item] for item in side) + ";" for side in sides]
    return [""] * len(sides)


def some_rows(side: RuleSide, outcome: RuleSide, dataset: Dataset, most: int) -> SomeRows:
    """Take rows of a side from top to bottom. The rule's columns come first."""
    rows = np.flatnonzero(rows_where(side, dataset))
    rows = rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=int)]
    part = dataset.take_rows(rows)
    if dataset.is_baskets:
        has = ~np.isnan([part.cells(item) for item in range(len(part.attributes))])
        return SomeRows(["items"], [[", ".join(np.array(part.names)[own])] for own in has.T])
    own = [condition.attribute for condition in conditions_of([*side, *outcome])]
    names = list(dict.fromkeys(own + dataset.names))[:_MOST_COLUMNS]
    columns = (
        [
            "" if np.isnan(cell) else part.attributes[column].show(cell)
            for cell in part.cells(column)
        ]
        for column in map(part.position, names)
    )
    return SomeRows(names, list(map(list, zip(*columns, strict=True))))
