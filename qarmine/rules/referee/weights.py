"""Counting rules where each row has a sampling weight."""

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.profiling.dependence.statistics import dot
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.ruleset import RuleSet


def weights_of(dataset: Dataset, name: str | None) -> np.ndarray:
    """Give a column's weights, scaled to sum to the number of rows. A blank weighs nothing."""
    ones = np.ones(dataset.n_rows)
    if name is None:
        return ones
    column, place = dataset.position(name), f"{dataset.name}: column {name!r}"
    attribute, weights = dataset.attributes[column], np.nan_to_num(dataset.values[column])
    if attribute.kind not in ("integer", "real"):
        raise InputError("weights must be numbers", place=place, remedy="name another column")
    if (weights < 0).any():
        row = int((weights < 0).argmax())
        problem = f"row {row + 1:,} has the weight {attribute.show(weights[row])}"
        remedy = "weights are 0 or more; if that is a code, give it to --missing"
        raise InputError(problem, place=place, remedy=remedy)
    if not weights.any():
        raise InputError("every weight is zero or blank", place=place, remedy="name another column")
    weights /= weights.max()
    return weights * (dataset.n_rows / dot(weights, ones))


def sum_weights(rules: RuleSet, dataset: Dataset) -> np.ndarray:
    """Give the weights of each rule's n, x, y and xy rows: shape (4, rules)."""
    weights, sums = weights_of(dataset, rules.question.weight), np.empty((4, len(rules)))
    for rule in range(len(rules)):
        judged, x, y = rule_rows(rules, dataset, rule)
        sums[:, rule] = [dot(weights, rows) for rows in (judged, x, y, x & y)]
        sums[0, rule] = dataset.n_rows if judged.all() else sums[0, rule]  # to the last digit
    return sums
