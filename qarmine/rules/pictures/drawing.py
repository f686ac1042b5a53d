"""Pictures drawn with Matplotlib, for a file. A page draws the same ones in `pictures.html`."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from rich.cells import cell_len

from qarmine.pages.fonts import drawable
from qarmine.rules.pictures.labels import Labels
from qarmine.rules.pictures.picture import RulePicture
from qarmine.rules.pictures.rates import RateChart
from qarmine.rules.pictures.scale import Ruler
from qarmine.rules.pictures.scatter import Scatter
from qarmine.wording import shortened

_CHOSEN, _OTHER, _BAND, _INK = "#0072b2", "#b4b9be", "#e4f0f8", "#444444"
_SHADES = ("#fbeedd", "#dcecf7")  # the antecedent's region, and its part that fits the consequent
_COLOURS = ("#0072b2", "#d55e00", "#009e73")  # Okabe and Ito's
_MARKS: tuple[dict, ...] = (  # as in `Scatter.points`
    {"label": "neither", "marker": ".", "color": "#a0a0a0", "markeredgewidth": 0},
    {"label": "outcome only", "marker": "o", "color": "#56b4e9", "fillstyle": "none"},
    {"label": "exception", "marker": "x", "color": "#d55e00", "zorder": 3},
    {"label": "the rule holds", "marker": "o", "color": "#0072b2", "markeredgewidth": 0},
)
_POINTS: dict = {"linestyle": "", "markersize": 3.5, "markeredgewidth": 0.8}

# As shares of the width: where the bars begin, the longest bar, and where the rates end.
_LABELS, _LONGEST, _RATES = 0.38, 0.41, 0.83
_LETTER = 0.02  # the width of a digit
_LINE = 0.7  # of text, as a share of a bar's row


def wrapped(text: str, n_letters: int, n_lines: int = 6) -> str:
    """Break a text into lines as wide as so many small Latin letters."""
    width = cell_len(text) + 0.3 * sum(map(str.isupper, text))
    room = max(int(n_letters * len(text) / (width or 1)), 1)
    return "\n".join(map(drawable, textwrap.wrap(shortened(text, room * n_lines), room)))


def rows_of(chart: RateChart, outcome: str) -> list[tuple[str, float]]:
    """Give a chart's heading and then its labels, each with its height in rows."""
    by = f", by {chart.title}" if chart.title else ""
    scope = ", where the other conditions hold" if chart.others else ""
    texts = wrapped(outcome + by + scope, 64), *(wrapped(bar.label, 24) for bar in chart.bars)
    return [(text, 1 + _LINE * text.count("\n")) for text in texts]


def draw_bars(picture: RulePicture, chart: RateChart, outcome: str, panel: Axes) -> None:
    """Draw a chart, with a dotted line at the level that the rule is compared with."""
    (heading, top), *rows = rows_of(chart, outcome)
    room = _LONGEST - _LETTER * max(len(picture.spelt(end)) for end in picture.ends)

    def write(x: float, y: float, text: str, align: str, **style: object) -> None:
        panel.text(x, y, text, {"size": 7.5, "va": "center", "ha": align, **style})

    write(0, top / 2, heading, "left", color=_INK)
    bottom = top
    for bar, (label, height) in zip(chart.bars, rows, strict=True):
        middle = bottom + height / 2
        start, length = (room * share for share in picture.span(bar.level))
        if bar.is_chosen:
            panel.add_patch(Rectangle((0, bottom), 1, height, facecolor=_BAND))
        box = (_LABELS + start, middle - 0.34), max(length, 0.003), 0.68
        panel.add_patch(Rectangle(*box, facecolor=_CHOSEN if bar.is_chosen else _OTHER))
        write(_LABELS - 0.015, middle, label, "right")
        weight = "bold" if bar.is_chosen else "normal"
        write(_RATES, middle, picture.spelt(bar.level), "right", weight=weight, size=8.5)
        write(_RATES + 0.01, middle, picture.base(bar), "left", color=_INK, size=7)
        bottom += height
    if (baseline := picture.baseline) is not None:
        at = _LABELS + room * picture.place(baseline.level)
        panel.plot([at, at], [top, bottom + 0.1], color=_INK, linestyle=":", linewidth=1)
        write(at, bottom + 0.55, f"{baseline.label}: {picture.spelt(baseline.level)}", "center")
    panel.set_axis_off()
    panel.set(xlim=(0, 1), ylim=(bottom + 1, 0))


def draw_scatter(scatter: Scatter, panel: Axes) -> None:
    for points, mark in zip(scatter.points, _MARKS, strict=True):
        panel.plot(*points.T, **_POINTS | mark, rasterized=len(points) > 500)
    for left, bottom, width, height, fits in scatter.regions:
        panel.add_patch(Rectangle((left, bottom), width, height, facecolor=_SHADES[fits]))
    _set_x(panel, scatter.x, " (a sample of the rows)" * scatter.is_sample)
    panel.set_yticks(*zip(*scatter.y.ticks(), strict=True), size=7.5)
    panel.set(ylim=(0, 1), ylabel=wrapped(scatter.y.name, 34, 2))
    tight: dict = {"columnspacing": 0.8, "handletextpad": 0, "borderaxespad": 0, "borderpad": 0.2}
    place: dict = {"loc": "lower right", "bbox_to_anchor": (1.03, 1), "ncols": 4}
    panel.legend(handles=panel.lines[::-1], frameon=False, fontsize=7.5, **place, **tight)


def draw_labels(labels: Labels, panel: Axes) -> None:
    panel.stairs(labels.heights, labels.edges, fill=True, color="#dddddd")
    for triangle in labels.uniform:
        panel.plot(triangle, [0, 1, 0], color="#777777", linestyle="--", linewidth=0.7)
    for number, (name, triangle) in enumerate(labels.triangles):
        colour = _COLOURS[number % len(_COLOURS)]
        panel.plot(triangle, [0, 1, 0], color=colour, linewidth=1.5)
        place = min(max(triangle[1], 0), 1), 1.04 + 0.12 * (number % 2)
        panel.text(*place, drawable(shortened(name, 16)), color=colour, ha="center", size=8)
    _set_x(panel, labels.x, " (dashed: uniform labels)" * bool(labels.uniform))
    panel.set(ylim=(0, 1.03), yticks=[0, 0.5, 1], ylabel="degree")


def _set_x(panel: Axes, ruler: Ruler, remark: str) -> None:
    panel.set_xticks(*zip(*ruler.ticks(), strict=True), size=7.5)
    panel.set(xlim=(0, 1), xlabel=wrapped(ruler.name + remark, 50, 2))
