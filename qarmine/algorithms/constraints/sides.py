"""Confining each side of a rule to the columns that the user names."""

import csv
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from qarmine.algorithms.task import Task
from qarmine.data.dataset import Dataset
from qarmine.errors import InputError


def _as_names(value: Any) -> tuple[str, ...]:
    """Take a list, or text such as `age, "size, net"`."""
    if isinstance(value, list | tuple):
        return tuple(map(str, value))
    lines = csv.reader(str("" if value is None else value).splitlines(), skipinitialspace=True)
    return tuple(name.strip() for line in lines for name in line if name.strip())


_ColumnNames = Annotated[tuple[str, ...], BeforeValidator(_as_names)]
ColumnName = Annotated[
    str | None, BeforeValidator(lambda name: name if name is None else str(name))
]
AntecedentColumns = Annotated[
    _ColumnNames, Field(description="The columns that an antecedent may test; none allows all.")
]
ConsequentColumns = Annotated[
    _ColumnNames, Field(description="The columns that a consequent may test; none allows all.")
]


def check_group(dataset: Dataset, group: str | None, target: int | None) -> int | None:
    """Give the position of the column that tells the units apart, which no rule may test."""
    if group is None:
        return None
    if dataset.is_baskets:
        raise InputError("baskets have no column to group by", remedy="leave out --group")
    if dataset.position(group) == target:
        raise InputError(
            f"{group!r} is both the target and the group",
            place=dataset.name,
            remedy="group by the column that tells the units apart",
        )
    return dataset.position(group)


def allowed_columns(
    task: Task, antecedent_columns: tuple[str, ...], consequent_columns: tuple[str, ...]
) -> tuple[list[int], list[int]]:
    """List the positions of the columns allowed on each side, in ascending order.

    A target is the only column of the consequent. A side's only column is barred from the other.
    """
    dataset = task.dataset
    antecedent, consequent = (
        set(map(dataset.position, names)) or set(range(len(dataset.attributes)))
        for names in (antecedent_columns, consequent_columns)
    )
    if task.target is not None:
        if task.target not in consequent:
            raise InputError(
                f"the target {dataset.names[task.target]!r} is not among consequent_columns",
                remedy="give only one of the two",
            )
        consequent = {task.target}
    if len(antecedent | consequent) == 1:
        raise InputError(
            f"{dataset.names[antecedent.pop()]!r} is the only column allowed on either side",
            remedy="name another in antecedent_columns",
        )
    return (
        sorted(antecedent - consequent if len(consequent) == 1 else antecedent),
        sorted(consequent - antecedent if len(antecedent) == 1 else consequent),
    )
