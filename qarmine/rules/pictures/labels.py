"""What the fuzzy labels of a column mean: their triangles over its histogram."""

from typing import NamedTuple

import numpy as np

from qarmine.rules.fuzzy import uniform_triangles
from qarmine.rules.pictures.scale import Ruler
from qarmine.rules.referee import ScoredRules
from qarmine.rules.ruleset import RuleSet

MAX_LABELLED = 30  # the columns whose labels are drawn
_BINS = 30


class Labels(NamedTuple):
    """A histogram and named triangles along `x`. Learned ones have the `uniform` ones too."""

    x: Ruler
    edges: np.ndarray
    heights: np.ndarray
    triangles: list[tuple[str, list[float]]]
    uniform: list[list[float]]


def labelled_columns(scored: ScoredRules) -> list[int]:
    """List the columns that have fuzzy conditions."""
    rules = scored.rules
    return np.unique(rules.conditions.column[rules.fuzzy.is_fuzzy]).tolist() if rules.fuzzy else []


def triangles_of(rules: RuleSet, column: int) -> dict[tuple[float, ...], str]:
    """Give a column's triangles from left to right, with their labels."""
    assert rules.fuzzy is not None
    own = np.flatnonzero((rules.conditions.column == column) & rules.fuzzy.is_fuzzy)
    own = own[np.argsort(rules.fuzzy.triangles[own, 1], stable=True)]
    return {tuple(rules.fuzzy.triangles[c]): rules.fuzzy.labels[c].replace("_", " ") for c in own}


def labels_of(scored: ScoredRules) -> list[Labels]:
    return [_labels(scored, column) for column in labelled_columns(scored)[:MAX_LABELLED]]


def _labels(scored: ScoredRules, column: int) -> Labels:
    attribute, cells = scored.rules.attributes[column], scored.dataset.cells(column)
    low, span = attribute.low, attribute.high - attribute.low
    ruler = Ruler(attribute, np.array([low, attribute.high]))
    names = triangles_of(scored.rules, column)
    triangles = ruler.place(np.array(list(names)))
    uniform: list[list[float]] = []
    if scored.rules.fuzzy and scored.rules.fuzzy.n_labels == len(names) > 1:
        even = ruler.place(low + span * uniform_triangles(len(names)))
        uniform = [] if np.allclose(even, triangles, rtol=0, atol=1e-6) else even.tolist()

    # A few whole numbers get a bin each, centred on them.
    n_bins = int(span) + 1 if attribute.kind == "integer" and span < _BINS else _BINS
    half = 0.5 / max(n_bins - 1, 1) if n_bins < _BINS else 0
    shares = (cells[~np.isnan(cells)] - low) / (span or 1)
    counts, edges = np.histogram(shares, n_bins, (-half, 1 + half))
    heights = 0.9 * counts / max(counts.max(), 1)
    named = list(zip(names.values(), triangles.tolist(), strict=True))
    return Labels(ruler, ruler.place(low + span * edges), heights, named, uniform)
