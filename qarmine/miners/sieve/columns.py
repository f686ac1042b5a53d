"""The columns of a table that the sieve searches, and the sides on which each may stand."""

import numpy as np

from qarmine.algorithms.constraints.sides import allowed_columns
from qarmine.algorithms.task import Task
from qarmine.data.blanks import blanks_of
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature
from qarmine.profiling.suspects import find_suspects

# The names of the columns allowed before and after the arrow. An empty tuple allows all.
Sides = tuple[tuple[str, ...], tuple[str, ...]]

_MOST_CLASSES = 6  # a target with more values, blank included, is a number


def usable_columns(
    task: Task, sides: Sides, keeps_copies: bool
) -> tuple[list[Feature], list[Structure]]:
    """List the table's columns that can tell anything, and report the copies that are left out.

    A column that is empty, constant or an identifier gets a note. It stays, as does a copy, if the
    user asked for it by name. A column that the user keeps out of the rules is allowed no side.
    """
    dataset, copies = task.dataset, []
    antecedents, consequents = map(set, allowed_columns(task, *sides))
    asked_for = named_columns(task, sides)
    kept = dict.fromkeys(range(len(dataset.attributes)))
    for column, reason, original in find_suspects(dataset):
        name, is_allowed = dataset.names[column], column in antecedents or column in consequents
        if column in asked_for and not np.isnan(dataset.values[column]).all():
            continue
        if original is None:
            del kept[column]
            if is_allowed:
                task.note(f"left out {name!r}, which {reason}")
        elif not keeps_copies and (original in antecedents or original in consequents):
            del kept[column]
            copies.append(Structure("copy", (name, dataset.names[original]), f"{name} {reason}"))
    is_flag = blanks_of(dataset).is_flag.tolist()
    columns = [
        Feature(
            dataset.attributes[c],
            c,
            dataset.values[c],
            is_flag[c],
            antecedent=c in antecedents,
            consequent=c in consequents,
            has_classes=c == task.target and len(np.unique(dataset.values[c])) <= _MOST_CLASSES,
        )
        for c in kept
    ]
    return columns, copies


def named_columns(task: Task, sides: Sides) -> set[int | None]:
    """Give the positions of the target and of the columns that the user named for a side."""
    return {task.target, *(task.dataset.position(name) for side in sides for name in side)}
