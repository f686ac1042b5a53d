"""Figures of how runs went: their fronts at several moments, and their curves by generation."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.fronts import draw_fronts
from qarmine.stats.figures.lines import draw_curves
from qarmine.stats.filenames import slug
from qarmine.stats.study import Study
from qarmine.stats.wording import capitalised
from qarmine.store.records import Snapshot

_PANELS_ON_A_PAGE = 6
_MOST_MOMENTS = 8


def history_figures(study: Study) -> Iterator[Figure]:
    for dataset in study.independent:
        fronts: dict[str, list[Snapshot]] = {}
        curves: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
        for label in study.labels:
            for run in study.finished(dataset, label):
                if not run.has_file:
                    continue
                history = run.folder.read_history(run.id)
                if history.snapshots and label not in fronts:
                    fronts[label] = _thinned(history.snapshots)
                for quantity, values in history.curves.items():
                    curves[quantity][label].append(values)
        yield from _front_figures(dataset, fronts)
        for quantity, by_algorithm in curves.items():
            yield _curve_figure(study, dataset, quantity, by_algorithm)


def _thinned(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Keep as many as a reader can tell apart, from the first to the last."""
    places = np.linspace(0, len(snapshots) - 1, min(len(snapshots), _MOST_MOMENTS))
    return [snapshots[round(place)] for place in places]


def _front_figures(dataset: str, fronts: dict[str, list[Snapshot]]) -> Iterator[Figure]:
    panels = list(fronts.items())
    for page, start in enumerate(range(0, len(panels), _PANELS_ON_A_PAGE), start=1):
        yield Figure(
            f"fronts_{slug(dataset)}_{page}",
            f"Rules at several moments of a run on {dataset}" + (" (continued)" if start else ""),
            "From the first seed. For a multi-objective miner these are its Pareto fronts. Larger "
            "markers are shorter rules: the area is 1 / conditions in the antecedent.",
            partial(draw_fronts, dict(panels[start : start + _PANELS_ON_A_PAGE])),
        )


def _curve_figure(
    study: Study, dataset: str, quantity: str, by_algorithm: dict[str, list[list[float]]]
) -> Figure:
    means = {}
    for label, runs in by_algorithm.items():
        n_generations = min(map(len, runs))
        means[label] = np.mean([values[:n_generations] for values in runs], axis=0)
    title = capitalised(quantity.replace("_", " "))
    return Figure(
        f"curve_{slug(quantity)}_{slug(dataset)}",
        f"{title} by generation on {dataset}",
        "Means over the seeds, up to the last generation that all of them reached.",
        partial(draw_curves, title, means, study.labels),
    )
