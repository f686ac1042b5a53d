"""Scales, the frame of a chart, and legends."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from qarmine.stats.figures.sheet import FAINT, LINE, Look, Pen, Sheet, width_of

_RATIO_FOR_LOG_SCALE = 30

# Lengths, in points.
_TICK = 2.5
_SAMPLE_LINE, _SAMPLE_MARK = 20, 8  # in a legend, with a line and without
_NARROWEST_PANEL = 115
MARK = 2.0  # the usual radius of a marker


@dataclass(frozen=True)
class Scale:
    """Places the values from `low` to `high` between `start` and `end` on a sheet."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    is_log: bool = False
    start: float = 0
    end: float = 1

    def __call__(self, value: float) -> float:
        bend = math.log if self.is_log else float
        share = (bend(value) - bend(self.low)) / (bend(self.high) - bend(self.low))
        return self.start + share * (self.end - self.start)

    def between(self, start: float, end: float) -> "Scale":
        return replace(self, start=start, end=end)

    def titled(self, title: str) -> str:
        return f"{title} (log)" if self.is_log else title


def scale_of(values: Iterable[float], *, may_be_log: bool = False, whole: bool = False) -> Scale:
    """A scale with round ticks that takes in the finite values. `whole` keeps the ticks whole."""
    finite = [value for value in values if math.isfinite(value)] or [0.0, 1.0]
    low, high = min(finite), max(finite)
    if may_be_log and 0 < _RATIO_FOR_LOG_SCALE * low < high:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = (1, 3) if len(decades) < 5 else (1,)
        low, high = low / 1.2, high * 1.2
        marks = [step * 10.0**power for power in decades for step in steps]
        return Scale(low, high, [(m, _label(m)) for m in marks if low <= m <= high], is_log=True)
    is_flat = high - low <= 1e-9 * abs(high)
    margin = (0.1 * abs(high) or 1) if is_flat else 0.05 * (high - low)
    low, high = low - margin, high + margin
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    return Scale(low, high, [(m, _label(m)) for m in map(float, ticks) if low <= m <= high])


def _label(value: float) -> str:
    """Write a tick's value briefly.

    >>> [_label(value) for value in (0.30000000000000004, -0.0, 2500, 20_000, 3e6)]
    ['0.3', '0', '2.5k', '20k', '3M']
    """
    unit, name = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k") if abs(value) >= 1e3 else (1, "")
    return f"{round(value / unit, 12) + 0.0:.10g}{name}".replace("-", "−")


class _Label(NamedTuple):
    text: str
    x: float
    half_width: float


def x_axis(sheet: Sheet, scale: Scale, y: float, *, above: bool = False) -> None:
    """Draw the line and its ticks, and as many of their labels as do not touch."""
    outward = -1 if above else 1
    ticks = [[(scale(at), y), (scale(at), y + outward * _TICK)] for at, _ in scale.ticks]
    sheet.lines([[(scale.start, y), (scale.end, y)], *ticks], Pen())
    labels = [_Label(text, scale(at), width_of(text) / 2 + 1.5) for at, text in scale.ticks]
    for step in range(1, len(labels) + 1):
        kept = labels[::step]
        if all(b.x - a.x >= a.half_width + b.half_width for a, b in pairwise(kept)):
            for text, x, half_width in kept:
                x = max(half_width, min(x, sheet.width - half_width + 1))  # within the sheet
                sheet.text(x, y + outward * (_TICK + LINE / 2 + 0.5), text, "middle")
            return


class Panel(NamedTuple):
    """A chart's scales as they lie on the sheet, and how far down its labels reach."""

    x: Scale
    y: Scale
    bottom: float


def panel(
    sheet: Sheet,
    box: tuple[float, float, float, float],
    x: Scale,
    y: Scale,
    x_title: str,
    y_title: str,
) -> Panel:
    """Frame a chart. Its `box` is a left edge, a top, a width and the height of the plot."""
    left, top, width, height = box
    gutter = LINE + 6 + max([width_of("0.00"), *(width_of(label) for _, label in y.ticks)])
    x, y = x.between(left + gutter, left + width - 8), y.between(top + height, top)
    sheet.lines(([(x.start, y(at)), (x.end, y(at))] for at, _ in y.ticks), Pen(FAINT, 0.5))
    ticks = [[(x.start - _TICK, y(at)), (x.start, y(at))] for at, _ in y.ticks]
    sheet.lines([[(x.start, y.start), (x.start, y.end)], *ticks], Pen())
    for at, label in y.ticks:
        sheet.text(x.start - _TICK - 1.5, y(at), label, "end")
    (title,) = sheet.fitted([y.titled(y_title)], height + 10)
    sheet.text(left + LINE / 2, top + height / 2, title, "middle", upward=True)
    x_axis(sheet, x, y.start)
    below = y.start + _TICK + LINE + 2
    below += sheet.paragraph(
        (x.start + x.end) / 2, below, x.titled(x_title), x.end - x.start, "middle"
    )
    return Panel(x, y, below)


def columns_for(sheet: Sheet, n_panels: int) -> int:
    """As many panels side by side as stay legible, in rows of like length."""
    n_rows = math.ceil(n_panels / min(3, max(1, int(sheet.width // _NARROWEST_PANEL))))
    return math.ceil(n_panels / n_rows)


def legend(
    sheet: Sheet,
    left: float,
    top: float,
    room: float,
    entries: Sequence[tuple[str, Look]],
    *,
    lines: bool = True,
) -> float:
    """List the entries in columns, and return the height that they take."""
    sample = _SAMPLE_LINE if lines else _SAMPLE_MARK
    labels = sheet.fitted([name for name, _ in entries], room - sample - 6)
    step = max(map(width_of, labels), default=0) + sample + 10
    n_columns = max(1, int((room + 6) // step))
    for place, (label, (_, own)) in enumerate(zip(labels, entries, strict=True)):
        row, column = divmod(place, n_columns)
        x, y = left + column * step, top + (row + 0.5) * (LINE + 1)
        if lines:
            sheet.lines([[(x, y), (x + sample, y)]], own.line)
        sheet.marks([(x + sample / 2, y, MARK)], own.marker, own.mark)
        sheet.text(x + sample + 3, y, label)
    return math.ceil(len(entries) / n_columns) * (LINE + 1)
