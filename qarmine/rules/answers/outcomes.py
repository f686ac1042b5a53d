"""What a target asks about, in each row: an amount, or whether the row is of some class."""

from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.rules.question import Question
from qarmine.rules.referee.rows import condition_rows
from qarmine.rules.rule import Condition, item_text
from qarmine.rules.syntax.target import parse_target
from qarmine.rules.words import name_text

MOST_OUTCOMES = 64


class Asked(NamedTuple):
    """An outcome in words, its label if it is a class, and its value in each row or NaN."""

    text: str
    label: str
    values: np.ndarray


def outcomes_of(question: Question, dataset: Dataset, most: int = MOST_OUTCOMES) -> list[Asked]:
    """Give the amount, the condition, the later of two classes, or else the commonest classes."""
    assert question.target is not None
    target = parse_target(question.target, dataset)
    attribute, cells = dataset.attributes[target.column], dataset.cells(target.column)
    if question.amount:
        return [Asked(name_text(attribute.name), "", cells)]
    if target.condition is not None:
        (holds,), (is_known,) = condition_rows(target.condition, dataset, target.attributes)
        return [Asked(question.target, "", np.where(is_known, holds, np.nan))]
    values, sizes = np.unique(cells[~np.isnan(cells)], return_counts=True)
    is_known = ~np.isnan(cells) | (len(values) == 1)  # the blanks of a flag mean absent
    chosen = values[-1:] if len(values) <= 2 else values[np.argsort(-sizes, kind="stable")[:most]]
    labels = map(attribute.show, chosen.tolist())
    return [
        Asked(
            item_text(Condition(attribute.name, values=label)),
            label,
            np.where(is_known, cells == value, np.nan),
        )
        for label, value in zip(labels, chosen, strict=True)
    ]
