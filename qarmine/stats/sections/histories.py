"""How runs went: their fronts at several moments, and their measures along the way."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import isfinite, isnan, nan, sqrt
from typing import TypeVar

import numpy as np

from qarmine.judging.findings import MOST_PICKED_FROM
from qarmine.measures import CATALOGUE, LENGTH, Measure
from qarmine.stats.figures.charts import LineChart, draw_charts, has_values
from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.fronts import Moment, draw_fronts
from qarmine.stats.figures.sheet import Point
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.study import Run, Study, grouped, mean, standard_deviation
from qarmine.stats.tables.table import Table, Value, csv_table, text_column
from qarmine.store.filenames import slug
from qarmine.store.records import History, Snapshot
from qarmine.wording import capitalised, listed

_FRONTS_ON_A_PAGE, _CHARTS_ON_A_PAGE = 4, 6
_THESIS_OBJECTIVES = (
    Measure("strength", "certainty factor × support", "CF × support"),
    CATALOGUE["lift"],
    LENGTH,
)
_MOST_MOMENTS = 8

Histories = Mapping[str, Sequence[tuple[Run, History]]]  # by algorithm
Curves = Mapping[Measure, Mapping[str, list[Point]]]  # by measure, and then by algorithm
Item = TypeVar("Item")


def history_exhibits(
    study: Study, measures: Sequence[Measure], measurer: Measurer
) -> Iterator[Figure | Table]:
    """The figure over all datasets, those of each one, and the table of the curves' points."""
    by_dataset: dict[str, Curves] = {}
    figures: list[Figure] = []
    for dataset in study.independent:
        histories = {
            label: [
                (run, run.folder.read_history(run.id) if run.has_file else History())
                for run in study.finished(dataset, label)
            ]
            for label in study.labels
        }
        if any(history.snapshots for own in histories.values() for _, history in own):
            by_dataset[dataset] = curves = {
                measure: {
                    a: _convergence(study, own, measure, measurer) for a, own in histories.items()
                }
                for measure in measures
            }
            name = f"convergence_{slug(dataset)}"
            means = "the runs at each snapshot and at their end"
            figures += _convergence_figures(study, name, f"on {dataset}", means, curves, {})
        figures += _front_figures(dataset, histories, measurer, bool(study.options.objectives))
        figures += _curve_figures(study, dataset, histories)
    if len(common := [by_dataset[d] for d in study.averaged() if d in by_dataset]) > 1:
        yield from _overall_figures(study, common)
    yield from figures
    rows: list[list[Value]] = [
        [measure.key, dataset, label, *point]
        for dataset, curves in by_dataset.items()
        for measure, by_label in curves.items()
        for label, points in by_label.items()
        for point in dict(points).items()
    ]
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
    return [(mean(x for x, _ in points), mean(y for _, y in points)) for points in moments]


def _overall_figures(study: Study, datasets: Sequence[Curves]) -> Iterator[Figure]:
    """Average each curve over the datasets on which it is whole, so that its points compare."""
    curves: dict[Measure, dict[str, list[Point]]] = {measure: {} for measure in datasets[0]}
    errors: dict[Measure, dict[str, list[Point]]] = {measure: {} for measure in curves}
    for measure, label in product(curves, study.labels):
        own = [points for each in datasets if (points := each[measure][label])]
        if label in study.unbound:
            own = [points[-1:] for points in own]
        own = [points for points in own if all(isfinite(y) for _, y in points)]
        moments = [tuple(zip(*points, strict=True)) for points in zip(*own, strict=True)]
        curves[measure][label] = [(mean(xs), mean(ys)) for xs, ys in moments]
        errors[measure][label] = [
            (mean(xs), standard_deviation(list(ys)) / sqrt(len(ys))) for xs, ys in moments
        ]
    means = "the datasets on which a curve is whole, in a band of one standard error either way"
    subject = f"over {len(datasets)} datasets"
    return _convergence_figures(study, "convergence", subject, means, curves, errors)


def _convergence_figures(
    study: Study, name: str, subject: str, means: str, curves: Curves, errors: Curves
) -> Iterator[Figure]:
    def drawn(label: str, points: list[Point]) -> list[Point]:
        if label in study.unbound:  # an x of NaN makes a level line
            return [(nan, value) for _, value in points[-1:]]
        return sorted(point for point in dict(points).items() if not isnan(point[0]))

    charts = [
        LineChart(
            "Evaluations",
            measure.heading,
            {label: drawn(label, points) for label, points in by_label.items()},
            x_may_be_log=True,
            y_may_be_log=measure.unbounded,
            errors={a: drawn(a, points) for a, points in errors.get(measure, {}).items()},
        )
        for measure, by_label in curves.items()
        if any(sum(not isnan(y) for y in dict(own).values()) > 1 for own in by_label.values())
    ]
    note = f"Means over {means}."
    if study.unbound:
        note += " A miner that no budget binds is a level line."
    if len(charts) < len(curves):
        note += " A measure that the snapshots do not give is left out."
    for page, part in _pages(charts, _CHARTS_ON_A_PAGE):
        yield Figure(
            f"{name}_{page}",
            _titled(f"Measures against evaluations {subject}", page),
            note,
            partial(draw_charts, part, study.labels),
            [a for a in study.labels if not any(has_values(chart.series[a]) for chart in part)],
        )


def _pages(panels: Sequence[Item], size: int) -> Iterator[tuple[int, Sequence[Item]]]:
    """Deal panels into figures, which are numbered from 1."""
    starts = range(0, len(panels), size)
    return enumerate((panels[start : start + size] for start in starts), start=1)


def _titled(title: str, page: int) -> str:
    return title if page == 1 else f"{title} (continued)"


def _thinned(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Keep as many as a reader can tell apart, from the first to the last."""
    places = np.linspace(0, len(snapshots) - 1, min(len(snapshots), _MOST_MOMENTS))
    return [snapshots[round(place)] for place in places]


def _front_figures(
    dataset: str, histories: Histories, measurer: Measurer, by_objectives: bool
) -> Iterator[Figure]:
    """Draw the snapshots of each algorithm's first run that has any.

    The axes are the user's objectives or, if none were given, the thesis's.
    """
    axes = measurer.objectives[:3] if by_objectives else _THESIS_OBJECTIVES

    def points(snapshot: Snapshot, run: Run) -> np.ndarray:
        rules = measurer.snapshot_rules(snapshot, run)
        if by_objectives:
            return measurer.points(rules)[measurer.front(rules), :3]
        strength = rules["certainty_factor"] * rules["support"]
        columns = np.column_stack([strength, rules["lift"], snapshot.antecedent_length])
        return columns[np.sort(rules.best(MOST_PICKED_FROM))]

    panels: dict[str, list[Moment]] = {}
    for label, runs in histories.items():
        for run, history in [(run, history) for run, history in runs if history.snapshots][:1]:
            with suppress(KeyError):  # the snapshots of version 0.1.0 have few measures
                panels[label] = [
                    (s.evaluations, points(s, run)) for s in _thinned(history.snapshots)
                ]
    what = f"Its fronts by {listed(m.title for m in measurer.objectives)}"
    what = what if by_objectives else "Its findings, which for the thesis's miners are their fronts"
    sizes = f" Larger markers are better in {axes[2].title}." if len(axes) > 2 else ""
    for page, part in _pages(list(panels.items()), _FRONTS_ON_A_PAGE):
        yield Figure(
            f"fronts_{slug(dataset)}_{page}",
            _titled(f"Rules at several moments of a run on {dataset}", page),
            f"The first seed's run, after so many evaluations. {what}.{sizes}",
            partial(draw_fronts, dict(part), axes),
            [label for label in histories if label not in panels],
        )


def _curve_figures(study: Study, dataset: str, histories: Histories) -> Iterator[Figure]:
    """Draw each quantity that algorithms record, against evaluations if all give those."""
    recorded = ((label, history) for label, runs in histories.items() for _, history in runs)
    by_quantity = grouped((name, (label, own)) for label, own in recorded for name in own.curves)
    for quantity, curves in by_quantity.items():
        by_evaluations = all(quantity in history.curve_evaluations for _, history in curves)
        by_label = grouped(curves)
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
    ys = map(mean, zip(*(own.curves[quantity] for own in histories), strict=False))
    if not by_evaluations:
        return list(enumerate(ys))
    xs = map(mean, zip(*(own.curve_evaluations[quantity] for own in histories), strict=False))
    return list(zip(xs, ys, strict=False))
