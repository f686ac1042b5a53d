"""Each rule drawn on the data, in a panel of its own."""

import io
import math
import textwrap
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Literal

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from qarmine.data.dataset import TIME_UNITS, Attribute
from qarmine.errors import InputError
from qarmine.rules.formats import picture_format_of
from qarmine.rules.formats.wording import in_words
from qarmine.rules.referee import ScoredRules
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.text import rule_text

MAX_PANELS = 12
MAX_POINTS = 2000
_FEWEST_COVERED = 30  # a sample is topped up to so many of the antecedent's rows
_MOST_TICKS = 12
_SHADES = ("#fbeedd", "#dcecf7")  # the antecedent's region, and its part that fits the consequent
_STYLE = {
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
}
# By 2 × antecedent + consequent. The colours are Okabe and Ito's; the shapes tell them apart too.
_MARKS: tuple[dict, ...] = (
    {"label": "neither side", "marker": ".", "color": "#a0a0a0", "markeredgewidth": 0},
    {"label": "consequent only", "marker": "o", "color": "#56b4e9", "fillstyle": "none"},
    {"label": "exception: antecedent only", "marker": "x", "color": "#d55e00", "zorder": 3},
    {"label": "the rule holds", "marker": "o", "color": "#0072b2", "markeredgewidth": 0},
)
_POINTS: dict = {"linestyle": "", "markersize": 3.5, "markeredgewidth": 0.8}


def picture(scored: ScoredRules, file: Path) -> bytes:
    """Draw the first `MAX_PANELS` rules, in the format of the file's suffix."""
    contents, kind = io.BytesIO(), picture_format_of(file)
    if not len(scored) or not scored.dataset.n_rows:
        raise InputError(f"{file}: there are no rules, or no rows, to draw")
    with matplotlib.style.context(["default", _STYLE]):
        draw(scored).savefig(contents, format=kind, dpi=150)
    return contents.getvalue()


def draw(scored: ScoredRules) -> Figure:
    n_panels = min(len(scored), MAX_PANELS)
    across = 2 if n_panels == 4 else min(n_panels, 3)
    down = math.ceil(n_panels / across)
    figure = Figure((max(4.3 * across, 5), 3.3 * down + 0.8), layout="constrained")
    for number, rule in zip(range(n_panels), scored, strict=False):
        panel = figure.add_subplot(down, across, number + 1)
        _draw_rule(panel, scored, number)
        title = textwrap.wrap(_drawable(f"{number + 1}. {rule_text(rule)}"), 48, max_lines=6)
        counts = in_words(scored.dataset.n_rows, *scored.counts[:, number].tolist())
        panel.set_title("\n".join([*title, counts]), loc="left", fontsize=8)
    keys = [
        *(Line2D([], [], **_POINTS | mark) for mark in reversed(_MARKS)),
        Patch(color=_SHADES[1], label="the rule's region"),
        Patch(color=_SHADES[0], label="the antecedent's region"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2 * across, frameon=False)
    figure.suptitle(_drawable(_heading(scored)))
    return figure


def _heading(scored: ScoredRules) -> str:
    parts = [scored.dataset.name]
    if len(scored) > MAX_PANELS:
        parts.append(f"the first {MAX_PANELS} of {len(scored):,} rules")
    if scored.dataset.n_rows > MAX_POINTS:
        parts.append(f"a sample of the {scored.dataset.n_rows:,} rows")
    return ", ".join(parts)


def _draw_rule(panel: Axes, scored: ScoredRules, number: int) -> None:
    """The axes are the rule's first two columns; the marks take every condition into account."""
    rules, rng = scored.rules, np.random.default_rng(0)
    sides = rules.sides(number)
    conditions = [c for side in sides for item in side for c in rules.conditions_in(item)]
    columns = list(dict.fromkeys(rules.conditions.column[conditions].tolist()))
    cells = {column: np.asarray(scored.dataset.values[column], float) for column in columns}
    antecedent, consequent = (_holds(rules, side, cells) for side in sides)

    rows = rng.permutation(len(antecedent))
    rows = np.union1d(rows[:MAX_POINTS], rows[antecedent[rows]][:_FEWEST_COVERED])
    shown = (columns * 2)[:2]
    scales = [
        _Scale(rules.attributes[column], cells[column][rows], _bounds(rules, conditions, column))
        for column in shown
    ]
    x, y = (scale.positions(rng) for scale in scales)
    kinds = 2 * antecedent[rows] + consequent[rows]
    for kind, mark in enumerate(_MARKS):
        panel.plot(x[kinds == kind], y[kinds == kind], **_POINTS | mark)

    x_edges, y_edges = (scale.edges() for scale in scales)
    centres = {shown[0]: scales[0].centres()[None, :], shown[1]: scales[1].centres()[:, None]}
    inside, fits = (_holds(rules, side, centres) for side in sides)
    shades = np.where(inside, fits, np.nan) + np.zeros((len(y_edges) - 1, len(x_edges) - 1))
    panel.pcolormesh(x_edges, y_edges, shades, cmap=ListedColormap(_SHADES), vmin=0, vmax=1)
    scales[0].label(panel.xaxis)
    scales[1].label(panel.yaxis)
    panel.set(xlim=scales[0].limits, ylim=scales[1].limits)


def _holds(rules: RuleSet, side: Sequence[int], cells: dict[int, np.ndarray]) -> np.ndarray:
    """Say where a side holds. A condition on a column that is not given counts as true."""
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
    return (inside != negated[item]) & ~np.isnan(values)


def _bounds(rules: RuleSet, conditions: list[int], column: int) -> np.ndarray:
    """List the intervals that these conditions give a column: shape (2, intervals)."""
    columns, _, starts, low, high = rules.conditions
    own = [i for c in conditions if columns[c] == column for i in range(starts[c], starts[c + 1])]
    return np.array([low[own], high[own]])


class _Scale:
    """One axis. Whole values get a band each, and missing cells a strip before the others."""

    def __init__(self, attribute: Attribute, values: np.ndarray, bounds: np.ndarray) -> None:
        self._attribute, self._values, self._bounds = attribute, values, bounds
        self._is_whole = attribute.kind != "real"
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (attribute.low, attribute.high)
        margin = max(0.04 * (high - low), 0.5 * self._is_whole) or max(abs(low), 1) / 2
        self._low, self._high = low - margin, high + margin
        self._strip = 0.14 * (self._high - self._low) if len(known) < len(values) else 0
        self.limits = self._low - self._strip, self._high

    def positions(self, rng: np.random.Generator) -> np.ndarray:
        """Spread whole values out a little, so that equal ones do not hide each other."""
        noise = rng.uniform(-0.35, 0.35, len(self._values))
        missing = self._low + self._strip * (0.8 * noise - 0.6)
        return np.where(np.isnan(self._values), missing, self._values + self._is_whole * noise)

    def edges(self) -> np.ndarray:
        """Cut the axis wherever a condition begins or ends."""
        low, high = self._bounds
        cuts = (np.ceil(low) - 0.5, np.floor(high) + 0.5) if self._is_whole else (low, high)
        return np.unique(np.append(cuts, [self._low, self._high]).clip(self._low, self._high))

    def centres(self) -> np.ndarray:
        centres = self.edges()[:-1] + np.diff(self.edges()) / 2
        return centres.round() if self._is_whole else centres

    def label(self, axis: Axis) -> None:
        ticks = [tick for tick in self._ticks().tolist() if self._low <= tick <= self._high]
        if self._attribute.kind in ("nominal", *TIME_UNITS):
            labels = list(map(self._attribute.show, ticks))
            if self._attribute.kind == "datetime":
                labels = [label.removesuffix("T00:00:00").replace("T", "\n") for label in labels]
        else:
            labels = [f"{tick + 0:.12g}" for tick in ticks]
            labels = labels if len(set(labels)) == len(labels) else list(map(repr, ticks))
        if self._strip:
            ticks, labels = [self._low - 0.6 * self._strip, *ticks], ["missing", *labels]
        labels = [_shortened(label, 20) for label in labels]
        is_crowded = isinstance(axis, XAxis) and sum(map(len, labels)) > 32
        slant: dict = {"rotation": 30, "horizontalalignment": "right"} if is_crowded else {}
        axis.set_ticks(ticks, labels, **slant)
        axis.set_label_text(_shortened(self._attribute.name, 40))

    def _ticks(self) -> np.ndarray:
        if self._attribute.kind in TIME_UNITS:
            return _calendar_ticks(self._low, self._high, TIME_UNITS[self._attribute.kind])
        if self._attribute.kind != "nominal":
            locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=self._is_whole, min_n_ticks=1)
            return np.asarray(locator.tick_values(self._low, self._high))
        codes = np.arange(len(self._attribute.labels))
        return codes if len(codes) <= _MOST_TICKS else np.intersect1d(codes, self._bounds)


def _calendar_ticks(low: float, high: float, unit: Literal["D", "s"]) -> np.ndarray:
    """Put ticks at the starts of years, or of the longest period of which a few fit."""
    for period in ("Y", "M", "D", "h", "m", "s"):
        ends = np.array([low, high]).astype(f"datetime64[{unit}]").astype(f"datetime64[{period}]")
        starts = np.arange(ends[0], ends[1] + np.timedelta64(1, period))
        if len(starts) > 3 or period == unit:
            break
    return starts[:: math.ceil(len(starts) / 6)].astype(f"datetime64[{unit}]").astype(float)


def _shortened(text: str, most: int) -> str:
    return _drawable(text if len(text) <= most else text[: most - 1] + "…")


def _drawable(text: str) -> str:
    """Put code points in the place of letters that the font lacks."""
    font = get_font(findfont("DejaVu Sans"))
    return "".join(
        c if c == "\n" or font.get_char_index(ord(c)) else f"[U+{ord(c):04X}]" for c in text
    )
