"""Charts with a line for each algorithm."""

from collections.abc import Mapping, Sequence
from math import isnan

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from qarmine.stats.figures.figure import WIDTH, add_panel, line_style, literal, widest

_LEFT, _BOTTOM, _LEGEND_ROW = 0.75, 0.45, 0.172  # inches
_RATIO_FOR_LOG_SCALE = 20


def draw_run_times(
    dimension: str, sizes: Sequence[int], seconds: Mapping[str, Sequence[float]]
) -> Canvas:
    canvas, axes = _chart(list(seconds), dimension.capitalize(), "Seconds")
    for position, values in enumerate(seconds.values()):
        axes.plot(sizes, values, **line_style(position))
    defined = [value for values in seconds.values() for value in values if not isnan(value)]
    if defined and 0 < _RATIO_FOR_LOG_SCALE * min(defined) < max(defined):
        axes.set(yscale="log", ylabel="Seconds (logarithmic scale)")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    else:
        axes.set_ylim(bottom=0)
    _add_legend(axes, list(seconds))
    return canvas


def draw_curves(quantity: str, curves: Mapping[str, np.ndarray], labels: Sequence[str]) -> Canvas:
    """Draw values by generation. An algorithm's place in `labels` fixes its look."""
    canvas, axes = _chart(list(curves), "Generation", literal(quantity))
    for label, values in curves.items():
        style = line_style(labels.index(label))
        axes.plot(values, markevery=max(1, len(values) // 8), **style)
    _add_legend(axes, list(curves))
    return canvas


def _chart(labels: Sequence[str], x_title: str, y_title: str) -> tuple[Canvas, Axes]:
    legend = widest(map(literal, labels)) + 0.65
    width = min(4.2, max(3.0, WIDTH - _LEFT - legend))
    height = max(2.4, _LEGEND_ROW * len(labels))
    canvas = Canvas(figsize=(_LEFT + width + legend, _BOTTOM + height + 0.18))
    axes = add_panel(canvas, _LEFT, _BOTTOM, width, height)
    axes.set(xlabel=x_title, ylabel=y_title)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y")
    return canvas, axes


def _add_legend(axes: Axes, labels: Sequence[str]) -> None:
    texts = list(map(literal, labels))
    axes.legend(
        axes.lines,
        texts,
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        borderaxespad=0,
        handlelength=3,
    )
