"""The columns of a table that the sieve searches, and the sides on which each may stand."""

from collections import defaultdict

import numpy as np

from qarmine.algorithms.constraints.sides import allowed_columns
from qarmine.algorithms.task import Task
from qarmine.data.blanks import blanks_of
from qarmine.data.settled_options import is_named
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature
from qarmine.profiling.suspects import find_suspects
from qarmine.rules.answers.design import columns_of, has_classes

# The names of the columns allowed before and after the arrow. An empty tuple allows all.
Sides = tuple[tuple[str, ...], tuple[str, ...]]


def usable_columns(
    task: Task, sides: Sides, keeps_copies: bool
) -> tuple[list[Feature], list[Structure]]:
    """List the table's columns that can tell anything, and report the copies that are left out.

    A column that is empty, constant or an identifier gets a note. It stays, as does a copy, if the
    user asked for it by name. A column that the user keeps out of the rules is allowed no side.
    """
    dataset, names = task.dataset, task.dataset.names
    of_question = set(columns_of(task.question, dataset))
    antecedents, consequents = (set(own) - of_question for own in allowed_columns(task, *sides))
    asked_for, allowed = named_columns(task, sides), antecedents | consequents
    kept, twins = set(range(len(names))), defaultdict(list)
    for column, reason, original in find_suspects(dataset):
        if original is not None:
            twins[original].append(column)
        elif column not in asked_for or np.isnan(dataset.cells(column)).all():
            kept.remove(column)
            if column in allowed and not is_named(names[column], dataset.reading.where):
                task.note(f"left out {names[column]!r}, which {reason}")

    def by_name(column: int) -> tuple[int, str]:
        """Columns go by their names, so that their order in the file decides nothing."""
        return len(names[column]), names[column]

    def preference(column: int) -> tuple:
        is_number = dataset.attributes[column].kind != "nominal"
        return column not in asked_for, column not in allowed, is_number, by_name(column)

    copies = []
    for original, others in twins.items() if not keeps_copies else ():
        first, *rest = sorted(kept.intersection([original, *others]) or [original], key=preference)
        for copy in (column for column in rest if column not in asked_for and first in allowed):
            kept.remove(copy)
            text = f"{names[copy]} is a copy of {names[first]}"
            copies.append(Structure("copy", (names[copy], names[first]), text))
    is_flag = blanks_of(dataset).is_flag.tolist()
    columns = [
        Feature(
            dataset.attributes[c],
            c,
            dataset.cells(c),
            is_flag[c],
            antecedent=c in antecedents,
            consequent=c in consequents,
            has_classes=c == task.target and has_classes(dataset.cells(c)),
        )
        for c in sorted(kept, key=by_name)
        if names[c] != task.question.weight
    ]
    return columns, copies


def named_columns(task: Task, sides: Sides) -> set[int | None]:
    """Give the positions of the target and of the columns that the user named for a side."""
    return {task.target, *(task.dataset.position(name) for side in sides for name in side)}
