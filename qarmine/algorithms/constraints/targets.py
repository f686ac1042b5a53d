"""Holding any miner to a target: a column, or one condition on a column."""

from dataclasses import replace

import numpy as np

from qarmine.algorithms.task import NO, YES
from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError
from qarmine.rules.referee.rows import condition_rows
from qarmine.rules.ruleset import Conditions, RuleSet
from qarmine.rules.syntax.target import Target, parse_target


def find_target(dataset: Dataset, text: str) -> tuple[Target, Dataset]:
    """Read a target, and give the table to search.

    If the target is a condition, its column in that table says only "no" or "yes".
    """
    target = parse_target(text, dataset)
    if target.condition is not None and dataset.is_baskets:
        if target.condition.negated[0] or len(target.attributes) > len(dataset.attributes):
            problem, remedy = "rules on baskets tell what is bought", "name an item as the target"
            raise InputError(problem, place=f"{dataset.name}: target {text!r}", remedy=remedy)
        target = replace(target, condition=None)
    if target.condition is not None:
        (holds,), (is_judged,) = condition_rows(target.condition, dataset, target.attributes)
        attributes, values = list(dataset.attributes), dataset.values.copy()
        attributes[target.column] = Attribute(
            dataset.names[target.column], "nominal", NO, YES, ("no", "yes")
        )
        values[target.column] = np.where(is_judged, holds, np.nan)
        dataset = replace(dataset, attributes=tuple(attributes), values=values)
    cells = dataset.cells(target.column)
    if target.condition is not None and not (NO in cells and YES in cells):
        problem = f"the target {text!r} holds in {'every' if YES in cells else 'no'} row"
        raise InputError(problem, place=dataset.name, remedy="choose another")
    if not varies(cells):
        problem = f"the target {text!r} is the same in every row"
        raise InputError(problem, place=dataset.name, remedy="choose another")
    return target, dataset


def varies(cells: np.ndarray) -> bool:
    return bool((cells != cells[:1]).any() and not np.isnan(cells).all())


def about_column(rules: RuleSet, column: int) -> RuleSet:
    """Keep the rules whose consequent tests one column and nothing else."""
    return _with_consequents(rules, rules.conditions.column == column)


def about_condition(rules: RuleSet, target: Target, dataset: Dataset) -> RuleSet:
    """Keep the rules whose consequent is "yes", and put the target's own condition in its place."""
    assert target.condition is not None
    table, n_own = rules.conditions, len(dataset.attributes)
    is_target = table.column == target.column
    owners = np.repeat(np.arange(len(is_target)), np.diff(table.starts))

    def holds_on(label: int) -> np.ndarray:
        is_inside = (table.low <= label) & (label <= table.high)
        return (np.bincount(owners, is_inside, len(is_target)) > 0) != table.negated

    rules = _with_consequents(rules, is_target & holds_on(YES) & ~holds_on(NO))

    attributes = (*dataset.attributes, *rules.attributes[n_own:], *target.attributes[n_own:])
    own = target.condition
    both = Conditions.of(
        np.append(table.column, len(attributes) - 1 if own.column[0] >= n_own else own.column),
        np.append(table.low, own.low),
        np.append(table.high, own.high),
        np.append(table.negated, own.negated),
        np.append(np.diff(table.starts), len(own.low)),
    )
    conditions = both.take(np.where(is_target, len(is_target), np.arange(len(is_target))).tolist())
    return replace(rules, attributes=attributes, conditions=conditions, flags=None)


def _with_consequents(rules: RuleSet, is_wanted: np.ndarray) -> RuleSet:
    """Keep the rules whose consequents have only wanted conditions."""
    flat = rules.flattened()
    n_others = np.append(0, np.cumsum(~is_wanted[flat.items]))
    return rules.take(np.flatnonzero(n_others[flat.starts[1::2]] == n_others[flat.starts[2::2]]))
