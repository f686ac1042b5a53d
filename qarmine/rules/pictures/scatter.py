"""A rule on two numeric columns, as a scatter plot."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from qarmine.data.parts import cells_of
from qarmine.rules.pictures import Rectangle
from qarmine.rules.pictures.scale import ScatterAxis
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.ruleset import RuleSet

MAX_POINTS = 2000
_FEWEST_COVERED = 30  # a sample is topped up to so many of the antecedent's rows
_SHADES = ("#fbeedd", "#dcecf7")  # the antecedent's region, and its part that fits the consequent

# Bars replace the scatter plot in any of these cases.
_FEW_VALUES = 12  # a column has at most this many values
_SLIVER = 0.05  # a range takes less than this share of its axis
_CLEAR = 0.8  # the confidence is below this, and the outcome is on neither axis

# By 2 × antecedent + consequent. The colours are Okabe and Ito's; the shapes tell them apart too.
_MARKS: tuple[dict, ...] = (
    {"label": "neither", "marker": ".", "color": "#a0a0a0", "markeredgewidth": 0},
    {"label": "outcome only", "marker": "o", "color": "#56b4e9", "fillstyle": "none"},
    {"label": "exception", "marker": "x", "color": "#d55e00", "zorder": 3},
    {"label": "the rule holds", "marker": "o", "color": "#0072b2", "markeredgewidth": 0},
)
_POINTS: dict = {"linestyle": "", "markersize": 3.5, "markeredgewidth": 0.8}


def scatter_columns(scored: ScoredRules, number: int) -> list[int] | None:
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


def draw_scatter(
    scored: ScoredRules,
    number: int,
    shown: list[int],
    figure: Figure,
    box: Rectangle,
) -> None:
    """Plot the rows that a rule is judged on, by the two columns `shown`, and shade its region.

    A row's mark takes every condition into account, also those on other columns.
    """
    left, bottom, width, height = box
    panel = figure.add_axes(
        (left + 0.17 * width, bottom + 0.2 * height, 0.8 * width, 0.68 * height)
    )
    rules = scored.rules
    sides = rules.sides(number)
    conditions = _conditions(rules, sides[0] + sides[1])
    judged, antecedent, consequent = rule_rows(rules, scored.dataset, number)

    rng = np.random.default_rng(0)
    rows = rng.permutation(np.flatnonzero(judged))
    rows = np.union1d(rows[:MAX_POINTS], rows[antecedent[rows]][:_FEWEST_COVERED])
    scales = [
        ScatterAxis(
            rules.attributes[column],
            cells_of(rules.attributes, scored.dataset.values, column)[rows],
            _bounds(rules, conditions, column),
        )
        for column in shown
    ]
    x, y = (scale.positions(rng) for scale in scales)
    kinds = 2 * antecedent[rows] + consequent[rows]
    for kind, mark in enumerate(_MARKS):
        panel.plot(x[kinds == kind], y[kinds == kind], **_POINTS | mark, rasterized=len(rows) > 500)

    x_edges, y_edges = (scale.edges() for scale in scales)
    centres = {shown[0]: scales[0].centres()[None, :], shown[1]: scales[1].centres()[:, None]}
    inside, fits = (_holds(rules, side, centres) for side in sides)
    shades = np.where(inside, fits, np.nan) + np.zeros((len(y_edges) - 1, len(x_edges) - 1))
    panel.pcolormesh(x_edges, y_edges, shades, cmap=ListedColormap(_SHADES), vmin=0, vmax=1)
    scales[0].label(panel.xaxis)
    scales[1].label(panel.yaxis)
    panel.set(xlim=scales[0].limits, ylim=scales[1].limits)
    if len(rows) < judged.sum():
        panel.set_xlabel(f"{panel.get_xlabel()} (a sample of the rows)")
    _add_legend(panel)


def _add_legend(panel: Axes) -> None:
    tight = {"columnspacing": 0.8, "handletextpad": 0, "borderaxespad": 0, "borderpad": 0.2}
    panel.legend(
        handles=panel.lines[::-1],
        loc="lower right",
        bbox_to_anchor=(1.03, 1),
        ncols=4,
        frameon=False,
        fontsize=7.5,
        **tight,
    )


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
