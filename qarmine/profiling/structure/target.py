"""The columns that give a target away: its copies and its bands."""

import numpy as np

from qarmine.profiling.structure.nesting import describe_band, walk
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import FEW, Sample, correlations
from qarmine.profiling.structure.twins import COPY

_COPY_WITH_SLIPS = 0.95  # the least correlation between two columns of two values


def find_giveaways(relations: Relations, sample: Sample) -> None:
    """Leave out each column that is the target over again, in other units or more coarsely."""
    targets, n_values = np.array(relations.targets), sample.n_values
    is_label = np.array([column.attribute.kind == "nominal" for column in relations.columns])

    def leave_out(kind: str, text: str, column: int, target: int) -> None:
        if column not in relations.targets and column not in relations.left_out:
            relations.report(kind, f"{text}, and is left out", [column, target])
            relations.left_out.add(column)

    for target, alike in zip(targets.tolist(), np.abs(correlations(sample, targets)), strict=True):
        is_two_by_two = np.maximum(n_values, n_values[target]) == 2
        is_copy = alike >= np.where(is_two_by_two, _COPY_WITH_SLIPS, COPY)
        if sample.is_amount[target]:  # a label that fixes a number is its driver
            is_copy &= ~is_label
        children = np.flatnonzero((n_values <= FEW) | (n_values == n_values[target]))
        found = walk(sample, np.array([target]), children)
        if sample.is_ordered[target]:
            is_band = found.is_band[0] & (n_values[children] <= FEW)
        else:
            is_copy[children] = found.is_exact[0] & (n_values[children] == n_values[target])
            is_band = found.is_exact[0]
        for column in np.flatnonzero(is_copy).tolist():
            kind = "near copy" if is_two_by_two[column] and alike[column] < COPY else "copy"
            text = f"{relations.name(column)} is a {kind} of {relations.name(target)}"
            leave_out(kind, text, column, target)
        for column in children[is_band].tolist():
            if not sample.is_ordered[target]:
                text = f"{relations.name(column)} follows from {relations.name(target)}"
                leave_out("hierarchy", text, column, target)
            elif text := describe_band(relations, sample, target, column):
                leave_out("band", text, column, target)
