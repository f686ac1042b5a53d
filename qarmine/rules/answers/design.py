"""From a question to the design by which a table's rows are compared."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.profiling.confounders import NEAR_COPY, Confounders
from qarmine.profiling.contrast import Design
from qarmine.profiling.dependence.statistics import TO_FIND
from qarmine.profiling.strata import factor_of, with_combinations
from qarmine.profiling.structure.sample import EXACT
from qarmine.rules.question import Question
from qarmine.rules.referee.rows import condition_rows
from qarmine.rules.referee.weights import weights_of
from qarmine.rules.rule import Condition
from qarmine.rules.syntax.target import parse_target
from qarmine.rules.words import name_text
from qarmine.wording import counted

MOST_CLASSES = 6  # a target with more values, blank included, is a number
_MOST_ADJUSTED = 12  # the columns that a change allows for, beside the controls
_FIRST_WORDS = {"before", "pre", "old", "previous", "last", "control", "baseline", "placebo"}


class Arms(NamedTuple):
    """The two sets of rows that `between` compares."""

    column: int
    names: tuple[str, str]
    is_second: np.ndarray
    is_known: np.ndarray
    second: Condition


def checked(question: Question, dataset: Dataset) -> Question:
    """Refuse what cannot be asked of this table, and see whether the target is an amount."""
    if dataset.is_baskets and question.options:
        problem = f"baskets have no column for {question.options[0]}"
        raise InputError(problem, place=dataset.name, remedy="leave the option out")
    if question.between and question.target is None:
        remedy = "name it with --target"
        raise InputError("--between compares an outcome", place=dataset.name, remedy=remedy)
    columns = columns_of(question, dataset)
    if question.target is not None:
        target = parse_target(question.target, dataset)
        columns.append(target.column)
        attribute = dataset.attributes[target.column]
        is_number = target.condition is None and attribute.kind in ("integer", "real")
        if is_number and not (question.amount or has_classes(dataset.cells(target.column))):
            question = replace(question, amount=attribute.name)
    if twice := [column for column in columns if columns.count(column) > 1]:
        problem = f"{dataset.names[twice[0]]!r} is given to two options"
        remedy = "give it to only one of --target, --weight, --control and --between"
        raise InputError(problem, place=dataset.name, remedy=remedy)
    return question


def has_classes(cells: np.ndarray) -> bool:
    """Say whether a target has so few values that each is an outcome of its own."""
    return all(len(np.unique(own)) <= MOST_CLASSES for own in (cells[:1000], cells))


def columns_of(question: Question, dataset: Dataset) -> list[int]:
    """List the columns of the weights, the controls and the arms. No mined rule tests them."""
    columns = [dataset.position(name) for name in (question.weight, *question.control) if name]
    if question.between:
        columns.append(parse_target(question.between, dataset, "between").column)
    return columns


def notes_on(question: Question, dataset: Dataset) -> list[str]:
    """Tell of the rows that blanks keep out of the comparisons."""
    noun = "sampled row" if dataset.is_sample else "row"
    return [
        f"{dataset.names[column]!r} is blank in {counted(n_blank, noun)}, which cannot be compared"
        for column in columns_of(question, dataset)
        if (n_blank := int(np.isnan(dataset.cells(column)).sum()))
    ]


def arms_of(between: str, dataset: Dataset) -> Arms:
    """Part the rows by a column's two values, or by a condition."""
    target = parse_target(between, dataset, "between")
    attribute, cells = dataset.attributes[target.column], dataset.cells(target.column)
    if target.condition is not None:
        (holds,), (is_known,) = condition_rows(target.condition, dataset, target.attributes)
        if holds.any() and (is_known > holds).any():
            assert target.typed is not None
            return Arms(target.column, (f"not {between}", between), holds, is_known, target.typed)
        problem = f"--between {between!r} holds in {'every' if holds.any() else 'no'} row"
        raise InputError(problem, place=dataset.name, remedy="choose another")
    values = np.unique(cells[~np.isnan(cells)]).tolist()
    if len(values) != 2:
        problem = f"--between needs two values, and {between!r} has {len(values):,}"
        name = name_text(attribute.name)
        remedy = f"keep two with --where, or give a condition such as '{name} >= ...'"
        raise InputError(problem, place=dataset.name, remedy=remedy if values[2:] else "")
    if not attribute.ordered:
        values.sort(
            key=lambda value: _FIRST_WORDS.isdisjoint(attribute.show(value).lower().split())
        )
    first, second = map(attribute.show, values)
    condition = Condition(attribute.name, values=[second], flag=False)
    return Arms(target.column, (first, second), cells == values[1], ~np.isnan(cells), condition)


def design_of(question: Question, dataset: Dataset) -> Design:
    """Give the weights, the controls and the arms. A row with a blank in any has no weight."""
    weights, factors = weights_of(dataset, question.weight), []
    for column in map(dataset.position, question.control):
        factors.append(factor_of(dataset.attributes[column], dataset.cells(column)))
        weights = weights * (factors[-1].levels > 0)
    arms = arms_of(question.between, dataset) if question.between else None
    weights = weights if arms is None else weights * arms.is_known
    return Design(weights, tuple(with_combinations(factors)), arms and arms.is_second)


def with_mix(
    design: Design, dataset: Dataset, outcome: np.ndarray, barred: Collection[int]
) -> tuple[Design, list[int]]:
    """Let a comparison of arms allow for the columns that bear on an outcome or on the arms.

    A column that gives away the arm, such as the date, cannot be allowed for. Nor can a copy of the
    outcome. Also returns the columns, the one that explains most first.
    """
    assert design.arms is not None
    found = Confounders(dataset).within(design.arms, outcome, design.weights * ~np.isnan(outcome))
    is_fit = (found.overlap > NEAR_COPY) & (found.unexplained > EXACT)
    is_fit &= found.by_chance < NEAR_COPY / 2
    is_fit[list(barred)] = False
    explained = 1 - np.minimum(found.overlap, found.unexplained)
    scores = np.round(explained - TO_FIND * found.by_chance, 6)
    columns = np.flatnonzero(is_fit & (scores > 0)).tolist()
    columns = sorted(columns, key=lambda c: (-scores[c], dataset.attributes[c].name))
    columns = columns[:_MOST_ADJUSTED]
    factors = (factor_of(dataset.attributes[c], dataset.cells(c)) for c in columns)
    return design._replace(factors=(*design.factors, *factors)), columns
