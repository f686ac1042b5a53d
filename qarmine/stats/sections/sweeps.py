"""The means by the values of swept parameters, as a table and a figure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from qarmine.measures import Measure
from qarmine.stats.figures.charts import LineChart, draw_charts
from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.sheet import Point
from qarmine.stats.study import Study, grouped
from qarmine.stats.tables.means import Means, over_datasets
from qarmine.stats.tables.setup import parameter_text
from qarmine.stats.tables.table import Table, text_column
from qarmine.store.filenames import slug
from qarmine.store.records import AlgorithmRecord
from qarmine.wording import counted, listed

_EXPLORATORY = (
    "Bold marks the best mean. A winner that is picked here is exploratory; `tune` is fair."
)


@dataclass(frozen=True)
class Sweep:
    """The `settings` of an algorithm that differ only in the `swept` parameters."""

    algorithm: str
    swept: list[str]
    settings: list[AlgorithmRecord]

    @property
    def name(self) -> str:
        return f"sweep_{slug('-'.join([self.algorithm, *self.swept]))}"

    @property
    def labels(self) -> list[str]:
        return [setting.label for setting in self.settings]

    def values(self, setting: AlgorithmRecord) -> list[str]:
        return [parameter_text(setting.parameters[key]) for key in self.swept]

    @property
    def note(self) -> str:
        own = [f"{s.label} ({', '.join(self.values(s))})" for s in self.settings if not s.swept]
        return f"It includes the study's own run of {listed(own)}." if own else ""


def find_sweeps(study: Study) -> Iterator[Sweep]:
    """Find the sweeps. Each takes in any plain run of its algorithm at another value."""
    varied = (algorithm for algorithm in study.algorithms if algorithm.swept and study.independent)
    groups = grouped(((own.label.partition("[")[0], *own.swept), own) for own in varied)
    for (name, *swept), settings in groups.items():
        for other in study.algorithms:
            if not other.swept and _fits(other, settings):
                settings = _in_order([*settings, other], swept)
        yield Sweep(name, swept, settings)


def _in_order(settings: list[AlgorithmRecord], swept: list[str]) -> list[AlgorithmRecord]:
    """Sort settings by the swept values, if all of those are numbers."""

    def values(setting: AlgorithmRecord) -> list[Any]:
        return [setting.parameters[key] for key in swept]

    are_numbers = all(isinstance(v, int | float) for setting in settings for v in values(setting))
    return sorted(settings, key=values) if are_numbers else settings


def _fits(algorithm: AlgorithmRecord, settings: list[AlgorithmRecord]) -> bool:
    """Whether it differs from the settings in their swept parameters alone, and repeats none."""
    first = settings[0]
    if not algorithm.parameters.keys() >= set(first.swept):
        return False
    parameters = algorithm.parameters | {key: first.parameters[key] for key in first.swept}
    is_alike = algorithm.model_copy(update={"parameters": parameters}).identity == first.identity
    return is_alike and all(algorithm.identity != setting.identity for setting in settings)


def sweep_table(means: Means, sweep: Sweep) -> Table:
    datasets, measures = means.study.averaged(sweep.labels), means.all_measures
    rows = means.rows(datasets, sweep.labels, measures)
    notes = filter(None, [_EXPLORATORY, sweep.note])
    return Table(
        sweep.name,
        f"Sweep of {sweep.algorithm}: mean measures over {counted(len(datasets), 'dataset')}",
        [*(text_column(key, key) for key in sweep.swept), *means.columns(measures)],
        [[*sweep.values(setting), *row] for setting, row in zip(sweep.settings, rows, strict=True)],
        means.note(sweep.labels, rows, *notes, *means.skipped(datasets)),
        n_keys=len(sweep.swept),
    )


def sweep_figure(study: Study, sweep: Sweep, measures: Sequence[Measure]) -> Figure:
    """A panel for each measure against the first parameter, with a line for the others' values."""
    datasets = study.averaged(sweep.labels)
    with_test_rows = study.held_out(datasets)
    datasets = with_test_rows or datasets  # so that the seen and the held-out line compare
    categories = list(dict.fromkeys(sweep.values(setting)[0] for setting in sweep.settings))

    def series(measure: Measure) -> dict[str, list[Point]]:
        lines = defaultdict(list)
        kinds = [("seen", measure.key, datasets)]
        if with_test_rows:
            kinds.append(("held-out", measure.on_held_out_rows().key, with_test_rows))
        for rows, key, over in kinds:
            for setting in sweep.settings:
                first, *others = sweep.values(setting)
                name = ", ".join([*map("{} = {}".format, sweep.swept[1:], others), f"{rows} rows"])
                value = over_datasets(study, over, setting.label, key).value
                lines[name].append((categories.index(first), value))
        return {name: sorted(points) for name, points in lines.items()}

    charts = [
        LineChart(sweep.swept[0], m.heading, series(m), categories=categories) for m in measures
    ]
    return Figure(
        sweep.name,
        f"Sweep of {sweep.algorithm}: measures against {sweep.swept[0]}",
        f"Means over {counted(len(datasets), 'dataset')}, at evenly spaced values. {sweep.note}",
        partial(draw_charts, charts, list(charts[0].series)),
        [a for a in sweep.labels if not any(study.finished(name, a) for name in datasets)],
    )
