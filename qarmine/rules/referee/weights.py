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
    if not (weights := raw_weights(dataset, name)).any():
        place = f"{dataset.name}: column {name!r}"
        raise InputError("every weight is zero or blank", place=place, remedy="name another column")
    return weights * (dataset.n_rows / dot(weights, ones))


def raw_weights(dataset: Dataset, name: str) -> np.ndarray:
    """Give the weights as shares of the largest, which is the same in every block."""
    attribute, place = (
        dataset.attributes[dataset.position(name)],
        f"{dataset.name}: column {name!r}",
    )
    if attribute.kind not in ("integer", "real"):
        raise InputError("weights must be numbers", place=place, remedy="name another column")
    if (is_negative := (weights := np.nan_to_num(dataset.cells(name))) < 0).any():
        problem = f"a row has the weight {attribute.show(weights[is_negative.argmax()])}"
        remedy = "weights are 0 or more; if that is a code, give it to --missing"
        raise InputError(problem, place=place, remedy=remedy)
    return weights / (attribute.high if attribute.high > 0 else 1)


def sum_weights(rules: RuleSet, dataset: Dataset) -> np.ndarray:
    """Give the raw weights of all rows, and of each rule's n, x, y and xy: shape (5, rules)."""
    weights, sums = raw_weights(dataset, str(rules.question.weight)), np.empty((5, len(rules)))
    for rule in range(len(rules)):
        judged, x, y = rule_rows(rules, dataset, rule)
        sums[:, rule] = [dot(weights, rows) for rows in (judged | True, judged, x, y, x & y)]
    return sums


def scaled(sums: np.ndarray, n_rows: int) -> np.ndarray:
    """Scale the last four rows of `sum_weights`, so that the table weighs as many as its rows."""
    return sums[1:] / np.where(sums[0], sums[0], 1) * n_rows
