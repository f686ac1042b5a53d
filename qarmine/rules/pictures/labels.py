"""What the fuzzy labels of a column mean: their triangles over its histogram."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qarmine.data.dataset import Attribute
from qarmine.pages.fonts import fitted
from qarmine.rules.fuzzy import uniform_triangles
from qarmine.rules.pictures import Rectangle
from qarmine.rules.referee import ScoredRules

_COLOURS = ("#0072b2", "#d55e00", "#009e73")
_BINS = 30
_NAME_WIDTH = 0.24  # as a share of the column's range; a name nearer to the last is raised


def labelled_columns(scored: ScoredRules) -> list[int]:
    """List the columns that have fuzzy conditions."""
    rules = scored.rules
    return np.unique(rules.conditions.column[rules.fuzzy.is_fuzzy]).tolist() if rules.fuzzy else []


def draw_labels(scored: ScoredRules, column: int, figure: Figure, box: Rectangle) -> None:
    """Draw a column's triangles. Learned ones have the uniform ones beside them, dashed."""
    left, bottom, width, height = box
    panel = figure.add_axes(
        (left + 0.13 * width, bottom + 0.24 * height, 0.84 * width, 0.62 * height)
    )
    fuzzy, attribute = scored.rules.fuzzy, scored.rules.attributes[column]
    assert fuzzy is not None
    low, span = attribute.low, attribute.high - attribute.low
    conditions = np.flatnonzero((scored.rules.conditions.column == column) & fuzzy.is_fuzzy)
    conditions = conditions[np.argsort(fuzzy.triangles[conditions, 1], stable=True)]
    _draw_histogram(panel, attribute, scored.dataset.values[column])

    name = fitted(attribute.name, 30)
    if fuzzy.n_labels == len(conditions) > 1:
        uniform = low + span * uniform_triangles(fuzzy.n_labels)
        if not np.allclose(uniform, fuzzy.triangles[conditions], rtol=0, atol=1e-6 * span):
            panel.plot(uniform.T, [0, 1, 0], color="#777777", linestyle="--", linewidth=0.7)
            name += " (dashed: uniform labels)"
    margin = 0.06 * span or max(abs(low), 1) / 2
    ends = low - margin, low + span + margin
    last_peak, is_raised = -np.inf, False
    for position, condition in enumerate(conditions):
        colour, triangle = _COLOURS[position % len(_COLOURS)], fuzzy.triangles[condition]
        panel.plot(triangle, [0, 1, 0], color=colour, linewidth=1.5)
        peak = float(np.clip(triangle[1], *ends))
        is_raised = peak - last_peak < _NAME_WIDTH * span and not is_raised
        label = fitted(fuzzy.labels[condition], 12)
        panel.text(peak, 1.16 if is_raised else 1.04, label, color=colour, ha="center", size=8)
        last_peak = peak
    panel.set(xlim=ends, ylim=(0, 1.03), yticks=[0, 0.5, 1], xlabel=name, ylabel="degree")
    panel.locator_params("x", nbins=5)


def _draw_histogram(panel: Axes, attribute: Attribute, cells: np.ndarray) -> None:
    """Show how the values are spread. A few whole numbers get a bin each, centred on them."""
    low, span = attribute.low, attribute.high - attribute.low
    shares = (cells[~np.isnan(cells)] - low) / (span or 1)
    n_bins = int(span) + 1 if attribute.kind == "integer" and span < _BINS else _BINS
    half = 0.5 / max(n_bins - 1, 1) if n_bins < _BINS else 0
    counts, edges = np.histogram(shares, n_bins, (-half, 1 + half))
    heights = 0.9 * counts / max(counts.max(), 1)
    panel.stairs(heights, low + span * edges, fill=True, color="#dddddd")
