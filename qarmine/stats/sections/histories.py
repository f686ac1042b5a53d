"""How runs went: their fronts at several moments, and their measures along the way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import isnan, nan
from typing import TypeVar

import numpy as np

from qarmine.measures import Measure
from qarmine.stats.figures.charts import LineChart, draw_charts, has_values
from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.fronts import draw_fronts
from qarmine.stats.figures.sheet import Point
from qarmine.stats.filenames import slug
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.study import Run, Study, mean
from qarmine.stats.tables.table import Table, Value, csv_table, text_column
from qarmine.store.records import History, Snapshot
from qarmine.wording import capitalised

_PANELS_ON_A_PAGE = 4
_MOST_MOMENTS = 8

Histories = Mapping[str, Sequence[tuple[Run, History]]]  # by algorithm
Curves = Mapping[Measure, Mapping[str, list[Point]]]  # by measure, and then by algorithm
Item = TypeVar("Item")


def history_exhibits(
    study: Study, measures: Sequence[Measure], measurer: Measurer
) -> Iterator[Figure | Table]:
    """The figures of each dataset, and then the table of the convergence curves' points."""
    rows: list[list[Value]] = []
    for dataset in study.independent:
        histories = {
            label: [
                (run, run.folder.read_history(run.id) if run.has_file else History())
                for run in study.finished(dataset, label)
            ]
            for label in study.labels
        }
        if any(history.snapshots for own in histories.values() for _, history in own):
            curves = {
                measure: {
                    a: _convergence(study, own, measure, measurer) for a, own in histories.items()
                }
                for measure in measures
            }
            yield from _convergence_figures(study, dataset, curves)
            rows += (
                [measure.key, dataset, label, *point]
                for measure, by_label in curves.items()
                for label, points in by_label.items()
                for point in points
            )
        yield from _front_figures(dataset, histories)
        yield from _curve_figures(study, dataset, histories)
    keys = ("measure", "dataset", "algorithm", "evaluations", "value")
    points = csv_table("convergence", keys, rows)
    # With no rows to print, only its tidy form is written.
    yield Table("convergence", "Convergence", [text_column("measure")], [], tidy=points)


def _convergence(
    study: Study, runs: Sequence[tuple[Run, History]], measure: Measure, measurer: Measurer
) -> list[Point]:
    """Average the runs' evaluations and values at each planned snapshot, and at their end.

    A run that ended before a snapshot counts there with its final rules.
    """
    if not runs:
        return []

    def point(run: Run, snapshot: Snapshot | None) -> Point:
        if snapshot is None:
            return run.values.get("evaluations", nan), run.values.get(measure.key, nan)
        return snapshot.evaluations, measurer.of_snapshot(snapshot, run, measure)

    planned = sorted({at for manifest in study.manifests for at in manifest.snapshots})
    moments = [[point(run, history.at(at)) for run, history in runs] for at in planned]
    moments.append([point(run, None) for run, _ in runs])
    curve = {}
    for points in moments:
        spent, values = zip(*points, strict=True)
        curve[mean(spent)] = mean(values)
    return list(curve.items())


def _convergence_figures(study: Study, dataset: str, curves: Curves) -> Iterator[Figure]:
    def drawn(label: str, points: list[Point]) -> list[Point]:
        if label in study.unbound:  # an x of NaN makes a level line
            return [(nan, value) for _, value in points[-1:]]
        return [point for point in points if not isnan(point[0])]

    charts = [
        LineChart(
            "Evaluations",
            measure.heading,
            {label: drawn(label, points) for label, points in by_label.items()},
            x_may_be_log=True,
            y_may_be_log=measure.unbounded,
        )
        for measure, by_label in curves.items()
        if any(sum(not isnan(y) for _, y in points) > 1 for points in by_label.values())
    ]
    note = "Means over the runs at each snapshot and at their end."
    if study.unbound:
        note += " A miner that no budget binds is a level line."
    if len(charts) < len(curves):
        note += " A measure that the snapshots do not give is left out."
    for page, part in _pages(charts):
        yield Figure(
            f"convergence_{slug(dataset)}_{page}",
            _titled(f"Measures against evaluations on {dataset}", page),
            note,
            partial(draw_charts, part, study.labels),
            [a for a in study.labels if not any(has_values(chart.series[a]) for chart in part)],
        )


def _pages(panels: Sequence[Item]) -> Iterator[tuple[int, Sequence[Item]]]:
    """Deal panels into figures, which are numbered from 1."""
    starts = range(0, len(panels), _PANELS_ON_A_PAGE)
    return enumerate((panels[start : start + _PANELS_ON_A_PAGE] for start in starts), start=1)


def _titled(title: str, page: int) -> str:
    return title if page == 1 else f"{title} (continued)"


def _thinned(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Keep as many as a reader can tell apart, from the first to the last."""
    places = np.linspace(0, len(snapshots) - 1, min(len(snapshots), _MOST_MOMENTS))
    return [snapshots[round(place)] for place in places]


def _front_figures(dataset: str, histories: Histories) -> Iterator[Figure]:
    """Draw the snapshots of each algorithm's first run that has any."""
    firsts = {
        a: next((h.snapshots for _, h in own if h.snapshots), []) for a, own in histories.items()
    }
    panels = [(label, _thinned(snapshots)) for label, snapshots in firsts.items() if snapshots]
    for page, part in _pages(panels):
        yield Figure(
            f"fronts_{slug(dataset)}_{page}",
            _titled(f"Rules at several moments of a run on {dataset}", page),
            "From the first seed, after so many evaluations. For a multi-objective miner these are "
            "its Pareto fronts. Larger markers are shorter rules: the area is 1 / conditions in "
            "the antecedent.",
            partial(draw_fronts, dict(part)),
            [label for label, snapshots in firsts.items() if not snapshots],
        )


def _curve_figures(study: Study, dataset: str, histories: Histories) -> Iterator[Figure]:
    """Draw each quantity that algorithms record, against evaluations if all give those."""
    recorded: dict[str, dict[str, list[History]]] = defaultdict(lambda: defaultdict(list))
    for label, runs in histories.items():
        for _, history in runs:
            for quantity in history.curves:
                recorded[quantity][label].append(history)
    for quantity, by_label in recorded.items():
        by_evaluations = all(
            quantity in h.curve_evaluations for own in by_label.values() for h in own
        )
        series = {
            label: _mean_curve(own, quantity, by_evaluations) for label, own in by_label.items()
        }
        title = capitalised(quantity.replace("_", " "))
        step = "evaluations" if by_evaluations else "generation"
        yield Figure(
            f"curve_{slug(quantity)}_{slug(dataset)}",
            f"{title} by {step} on {dataset}",
            "Means over the runs, up to the last step that all of them reached.",
            partial(draw_charts, [LineChart(capitalised(step), title, series)], study.labels),
            [label for label in study.labels if not has_values(series.get(label, ()))],
        )


def _mean_curve(histories: Sequence[History], quantity: str, by_evaluations: bool) -> list[Point]:
    ys = map(mean, zip(*(history.curves[quantity] for history in histories), strict=False))
    if not by_evaluations:
        return list(enumerate(ys))
    xs = map(
        mean, zip(*(history.curve_evaluations[quantity] for history in histories), strict=False)
    )
    return list(zip(xs, ys, strict=False))
