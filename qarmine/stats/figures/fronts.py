"""Pareto fronts at several moments of a run."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter

from qarmine.stats.figures.figure import MARKERS, WIDTH, add_panel, literal, widest
from qarmine.store.records import Snapshot

_LEFT, _BOTTOM, _TITLE, _HEIGHT = 0.65, 0.45, 0.28, 1.9  # inches
_AREA = 26  # square points, for a rule with one condition in its antecedent


def draw_fronts(runs: Mapping[str, Sequence[Snapshot]]) -> Canvas:
    """Draw a panel for each algorithm, all on the same scales."""
    n_columns = min(2, len(runs))
    n_rows = ceil(len(runs) / n_columns)
    column = max(WIDTH / 2, _LEFT + widest(map(literal, runs)) + 0.15)
    row = _BOTTOM + _HEIGHT + _TITLE
    canvas = Canvas(figsize=(n_columns * column, n_rows * row))
    for position, (label, snapshots) in enumerate(runs.items()):
        down, across = divmod(position, n_columns)
        corner = across * column + _LEFT, (n_rows - 1 - down) * row + _BOTTOM
        axes = add_panel(canvas, *corner, column - _LEFT - 0.15, _HEIGHT)
        axes.set_title(literal(label), loc="left")
        _draw_moments(axes, snapshots)
    lifts = [lift for moments in runs.values() for s in moments for lift in s.lift if lift > 0]
    widest_x = max(axes.get_xlim()[1] for axes in canvas.axes)
    lowest_x = min(axes.get_xlim()[0] for axes in canvas.axes)
    for axes in canvas.axes:
        axes.set_xlim(lowest_x, widest_x)
        axes.set_ylim(min([1, *lifts]) / 1.2, max([2, *lifts]) * 1.4)
        _draw_scales(axes)
    return canvas


def _draw_moments(axes: Axes, snapshots: Sequence[Snapshot]) -> None:
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(snapshots))[::-1])
    for moment, (snapshot, shade) in enumerate(zip(snapshots, shades, strict=True)):
        axes.scatter(
            np.multiply(snapshot.certainty_factor, snapshot.support),
            snapshot.lift,
            s=_AREA / np.maximum(1, snapshot.antecedent_length),
            marker=MARKERS[moment % len(MARKERS)],
            facecolors="none",
            edgecolors=[shade],
            linewidths=0.7,
            label=f"{snapshot.evaluations:,}",
        )
    legend = axes.legend(title="Evaluations", loc="upper right", fontsize=7, labelspacing=0.25)
    for handle in legend.legend_handles:
        handle.set(sizes=[_AREA])  # type: ignore[union-attr]


def _draw_scales(axes: Axes) -> None:
    low, high = axes.get_ylim()
    axes.set(xlabel="Certainty factor × support", ylabel="Lift", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.minorticks_off()
