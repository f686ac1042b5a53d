"""A rule on two numeric columns, as a scatter plot."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from qarmine.data.parts import cells_of
from qarmine.rules.pictures.scale import Ruler
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.ruleset import RuleSet

MAX_POINTS = 2000
_FEWEST_COVERED = 30  # a sample is topped up to so many of the antecedent's rows

# Bars replace the scatter plot in any of these cases.
_FEW_VALUES = 12  # a column has at most this many values
_SLIVER = 0.05  # a range takes less than this share of its axis
_CLEAR = 0.8  # the confidence is below this, and the outcome is on neither axis


class Scatter(NamedTuple):
    """The rows by two columns, with every place as a share of its axis.

    `points` has an array of shape (rows, 2) for each value of 2 × antecedent + consequent, by all
    the rule's conditions. The `regions` make up the antecedent. Each has its left, bottom, width
    and height, and says whether the consequent may hold in it.
    """

    x: Ruler
    y: Ruler
    points: list[np.ndarray]
    regions: list[tuple[float, float, float, float, bool]]
    is_sample: bool


def _columns(scored: ScoredRules, number: int) -> list[int] | None:
    """Give the two numeric columns on which a scatter plot would show a rule, if there are such.

    Either they are all that it tests, or they are its antecedent and it has few exceptions. No
    range of the rule may be a sliver.
    """
    rules = scored.rules
    antecedent, consequent = (_conditions(rules, side) for side in rules.sides(number))
    x, _, xy = scored.counts[:, number]
    columns = list(dict.fromkeys(rules.conditions.column[antecedent].tolist()))
    if len(columns) != 2 or xy < _CLEAR * x:
        columns = list(dict.fromkeys(rules.conditions.column[antecedent + consequent].tolist()))
    if len(columns) != 2 or not x:
        return None
    for column in columns:
        cells = cells_of(rules.attributes, scored.dataset.values, column)
        values = np.unique(cells[:: len(cells) // MAX_POINTS + 1])
        values = values[~np.isnan(values)]
        if rules.attributes[column].kind == "nominal" or len(values) <= _FEW_VALUES:
            return None
        bounds = _bounds(rules, antecedent + consequent, column).ravel()
        edges = np.unique(np.append(bounds, values[[0, -1]]).clip(values[0], values[-1]))
        is_point = len(set(bounds)) < len(bounds)
        if is_point or np.diff(edges).min() < _SLIVER * (values[-1] - values[0]):
            return None
    return columns


def _conditions(rules: RuleSet, side: Sequence[int]) -> list[int]:
    return [condition for item in side for condition in rules.conditions_in(item)]


def scatter_of(scored: ScoredRules, number: int) -> Scatter | None:
    """Plot the rows that a rule is judged on, if two columns show it well."""
    if (shown := _columns(scored, number)) is None:
        return None
    rules, dataset, sides = scored.rules, scored.dataset, scored.rules.sides(number)
    judged, antecedent, consequent = rule_rows(rules, dataset, number)
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.flatnonzero(judged))
    rows = np.union1d(rows[:MAX_POINTS], rows[antecedent[rows]][:_FEWEST_COVERED])
    x, y = (
        Ruler(rules.attributes[c], cells_of(rules.attributes, dataset.values, c)[rows])
        for c in shown
    )
    places = np.column_stack([x.positions(rng), y.positions(rng)])
    points = [places[2 * antecedent[rows] + consequent[rows] == kind] for kind in range(4)]

    conditions = _conditions(rules, sides[0] + sides[1])
    lefts, across = x.stretches(_bounds(rules, conditions, shown[0]))
    bottoms, up = y.stretches(_bounds(rules, conditions, shown[1]))
    centres = dict(zip(shown, np.meshgrid(across, up, indexing="ij"), strict=True))
    inside, fits = np.broadcast_arrays(*(_holds(rules, side, centres) for side in sides))
    regions = [
        (lefts[i], bottoms[j], np.diff(lefts)[i], np.diff(bottoms)[j], bool(fits[i, j]))
        for i, j in np.argwhere(inside)
    ]
    return Scatter(x, y, points, regions, len(rows) < int(scored.n_judged[number]))


def _holds(rules: RuleSet, side: Sequence[int], cells: dict[int, np.ndarray]) -> np.ndarray:
    """Say which values satisfy a side. A condition on a column that is not given counts as true."""
    return reduce(np.logical_and, (_item_holds(rules, item, cells) for item in side))


def _item_holds(rules: RuleSet, item: int, cells: dict[int, np.ndarray]) -> np.ndarray:
    if item >= rules.n_conditions:
        branches = rules.any_of[item - rules.n_conditions]
        return reduce(np.logical_or, (_holds(rules, branch, cells) for branch in branches))
    column, negated, starts, low, high = rules.conditions
    if (values := cells.get(column[item])) is None:
        return np.array(True)
    inside = np.zeros(values.shape, bool)
    for i in range(starts[item], starts[item + 1]):
        inside |= (low[i] <= values) & (values <= high[i])
    return inside != negated[item]


def _bounds(rules: RuleSet, conditions: list[int], column: int) -> np.ndarray:
    """List the intervals that these conditions give a column: shape (2, intervals)."""
    columns, _, starts, low, high = rules.conditions
    own = [i for c in conditions if columns[c] == column for i in range(starts[c], starts[c + 1])]
    return np.array([low[own], high[own]])
