"""A chart of rates or means, as horizontal bars."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from qarmine.pages.fonts import fitted
from qarmine.rules.pictures.rates import RateChart

CHOSEN, OTHER, BAND, INK = "#0072b2", "#b4b9be", "#e4f0f8", "#333333"

# As shares of the width: where the bars begin, the longest bar, and where the rates end.
_LABELS, _LONGEST, _RATES = 0.38, 0.33, 0.845
_LETTER = 0.02  # the width of a digit
_HEADING = 1.7  # in rows, above the bars


def height_of(chart: RateChart) -> float:
    """Give a chart's height, in rows of one bar."""
    return _HEADING + max(len(chart.bars), 1) + 1


class Scale(NamedTuple):
    """What a rule's charts share: the outcome's name and level in all rows, and the bars' range."""

    subject: str
    overall: float
    lowest: float
    highest: float
    spelt: Callable[[float], str]

    def place(self, level: float) -> float:
        room = _LONGEST - _LETTER * max(len(self.spelt(self.highest)) - len("100%"), 0)
        return _LABELS + room * (level - self.lowest) / (self.highest - self.lowest or 1)


def draw_bars(panel: Axes, chart: RateChart, scale: Scale) -> None:
    """Draw a chart, with a dotted line at the overall level.

    Everything is placed by hand, since measuring text would take most of the drawing time.
    """
    panel.set_axis_off()
    panel.set(xlim=(0, 1), ylim=(height_of(chart), 0))
    scope = ", where the other conditions hold" if chart.is_among_others else ""
    panel.text(
        0,
        0.8,
        fitted(f"{scale.subject}by {chart.title}", 55 - len(scope)) + scope,
        style="italic",
        va="center",
    )
    boxes, colours = [], []
    for position, bar in enumerate(chart.bars):
        middle = _HEADING + position + 0.5
        start, end = sorted(map(scale.place, (0, bar.level)))
        if bar.is_chosen:
            boxes.append(_box(0, 1, middle, 0.5))
            colours.append(BAND)
        boxes.append(_box(start, max(end, start + 0.003), middle, 0.34))
        colours.append(CHOSEN if bar.is_chosen else OTHER)
        panel.text(
            _LABELS - 0.015,
            middle,
            fitted(bar.label, 24),
            ha="right",
            va="center",
            size=7.5 if len(bar.label) > 19 else None,
        )
        weight = "bold" if bar.is_chosen else "normal"
        panel.text(_RATES, middle, scale.spelt(bar.level), ha="right", va="center", weight=weight)
        panel.text(
            _RATES + 0.01,
            middle,
            f"of {_brief(bar.n_rows)}",
            va="center",
            color="#555555",
            size=7.5,
        )
    panel.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
    if not chart.bars:
        panel.text(0, _HEADING + 0.5, "no rows", va="center")
        return
    at, bottom = scale.place(scale.overall), _HEADING + len(chart.bars)
    panel.plot([at, at], [_HEADING - 0.1, bottom + 0.1], color=INK, linestyle=":", linewidth=1)
    panel.text(
        at,
        bottom + 0.55,
        f"overall {scale.spelt(scale.overall)}",
        ha="center",
        va="center",
        size=7.5,
    )


def _box(left: float, right: float, middle: float, half: float) -> list[tuple[float, float]]:
    return [
        (left, middle - half),
        (right, middle - half),
        (right, middle + half),
        (left, middle + half),
    ]


def _brief(count: int) -> str:
    """Write a count in at most six characters.

    >>> [_brief(count) for count in (99_999, 250_000, 999_999)]
    ['99,999', '250k', '1.0M']
    """
    if count < 100_000:
        return f"{count:,}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"
