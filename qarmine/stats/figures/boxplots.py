"""Boxplots of the rules' own measures."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure as Canvas

from qarmine.stats.figures.figure import BLUE, INK, PALE_BLUE, WIDTH, add_panel, literal, widest

_OUTLIER_STEP = 0.005
_ROW, _GAP, _BOTTOM = 0.2, 0.22, 0.42  # inches
_HALF_BOX = 0.3  # of a row


class Box(NamedTuple):
    """Quartiles, whiskers that end at the last value within 1.5 boxes, and what lies beyond."""

    low: float
    q1: float
    median: float
    q3: float
    high: float
    outliers: np.ndarray


def box_of(values: np.ndarray) -> Box | None:
    """Summarise the defined values. Outliers too close to tell apart in print are kept once."""
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    within = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
    beyond = values[~within]
    _, distinct = np.unique(np.round(beyond / _OUTLIER_STEP), return_index=True)
    low, high = values[within].min(initial=q1), values[within].max(initial=q3)
    return Box(low, q1, median, q3, high, beyond[distinct])


def draw_boxplots(labels: Sequence[str], panels: Mapping[str, Sequence[Box | str]]) -> Canvas:
    """Draw a panel for each measure, with a row for each label: its box, or why there is none."""
    names = [literal(label) for label in labels]
    left, height = widest(names) + 0.15, _ROW * (len(names) + 0.4)
    width = max(1.1, (WIDTH - left) / len(panels) - _GAP)
    canvas = Canvas(figsize=(left + len(panels) * (width + _GAP), _BOTTOM + height + 0.06))
    for position, (measure, boxes) in enumerate(panels.items()):
        axes = add_panel(canvas, left + position * (width + _GAP), _BOTTOM, width, height)
        _draw_boxes(axes, boxes)
        _draw_scale(axes, [box for box in boxes if isinstance(box, Box)])
        axes.set(ylim=(len(names) - 0.3, -0.7), yticks=[])
        axes.set_xlabel(measure)
        axes.xaxis.set_label_coords(0.5, -0.26 / height)
    first = canvas.axes[0]
    for row, name in enumerate(names):  # plain text is far quicker than ticks
        place = first.get_yaxis_transform()
        first.text(-0.07 / width, row, name, ha="right", va="center_baseline", transform=place)
    return canvas


def _draw_boxes(axes: Axes, boxes: Sequence[Box | str]) -> None:
    outlines, medians, outliers = [], [], []
    whiskers: list[list[tuple[float, float]]] = []
    for row, box in enumerate(boxes):
        if isinstance(box, str):
            place = axes.get_yaxis_transform()
            axes.text(0.04, row, box, va="center", color="#666", size=7, transform=place)
            continue
        top, bottom = row - _HALF_BOX, row + _HALF_BOX
        outlines.append([(box.q1, top), (box.q3, top), (box.q3, bottom), (box.q1, bottom)])
        whiskers.append([(box.low, row), (box.high, row)])
        whiskers += [[(end, row - 0.15), (end, row + 0.15)] for end in (box.low, box.high)]
        medians.append([(box.median, top), (box.median, bottom)])
        outliers += [(value, row) for value in box.outliers]
    axes.add_collection(LineCollection(whiskers, colors=BLUE, linewidths=0.7, zorder=2))
    axes.add_collection(PolyCollection(outlines, fc=PALE_BLUE, ec=BLUE, linewidths=0.7, zorder=3))
    axes.add_collection(LineCollection(medians, colors=INK, linewidths=1.4, zorder=4))
    if outliers:
        axes.plot(*zip(*outliers, strict=True), "o", color=BLUE, markersize=1.6, mew=0, alpha=0.6)


def _draw_scale(axes: Axes, boxes: Sequence[Box]) -> None:
    """Span 0 to 1, and reach down to −0.5 or −1 where a value needs it."""
    lowest = min((box.outliers.min(initial=box.low) for box in boxes), default=0)
    start = min(0, np.floor(2 * lowest) / 2)
    ticks = np.arange(start, 1.1, 0.5)
    axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    axes.set_xlim(start - 0.04, 1.04)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
