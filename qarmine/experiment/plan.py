"""The plan: a fully validated experiment, as a grid of jobs."""

import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np

from qarmine import __version__
from qarmine.errors import InputError
from qarmine.experiment import methods
from qarmine.experiment.definition.sources import beside, files_of
from qarmine.experiment.definition.spec import MAX_RUNS, DatasetEntry, Experiment, located
from qarmine.experiment.job import Job
from qarmine.experiment.methods import Method
from qarmine.experiment.splits import run_data
from qarmine.experiment.splits.run_data import RunData
from qarmine.store.filenames import seen_from
from qarmine.store.folder import ResultsFolder
from qarmine.store.options import StatsOptions
from qarmine.store.records import BudgetRecord, Manifest, TuningRecord
from qarmine.store.table import columns

_SECONDS_TO_IMPORT = 60


@dataclass(frozen=True)
class Plan:
    """An experiment with its data read and its algorithms loaded. Iterating gives its jobs.

    `sources` are its datasets with patterns expanded, relative to `base`.
    The files in `staging` were given in Python, and belong in the results folder.
    """

    experiment: Experiment
    base: Path
    sources: list[DatasetEntry]
    datasets: list[RunData]
    methods: list[Method]
    control: str | None
    data_dir: Path | None
    staging: Path | None
    tuning: TuningRecord | None = None

    def __len__(self) -> int:
        return len(self.datasets) * len(self.methods) * len(self.experiment.seeds)

    def __iter__(self) -> Iterator[Job]:
        """Go dataset by dataset, so that a worker needs only one at a time."""
        snapshots = tuple(sorted(self.experiment.snapshots))
        for data in self.datasets:
            for method in self.methods:
                timeout = self.experiment.timeout or _safety_timeout(method)
                for seed in self.experiment.seeds:
                    yield Job(data, method, seed, snapshots, timeout)

    @property
    def data_files(self) -> list[Path]:
        sources = (source.model_dump() for source in self.sources)
        return [file for own in sources for file in files_of(own, self.base, self.data_dir)]

    @property
    def inputs(self) -> list[Path]:
        """What it reads, and nothing may replace: data, plug-ins and the user's own measures."""
        code = [file for m in self.methods for own in m.code.values() for file in own.paths]
        functions = self.experiment.stats.functions
        return [*self.data_files, *code, *([self.base / functions] if functions else [])]

    def manifest(self, folder: Path) -> Manifest:
        """Record the plan, with its files as seen from a results folder."""

        def seen_from_folder(file: Path) -> str:
            if file.parent == self.staging:
                file = ResultsFolder(folder).inputs_folder / file.name
            return seen_from(folder, file)

        def source(entry: DatasetEntry) -> dict[str, Any]:
            fields = entry.model_dump(exclude_defaults=True)
            for key in fields.keys() & {"path", "test"}:
                if file := beside(fields[key], self.base):
                    fields[key] = seen_from_folder(file)
            if entry.data_dir:
                fields["data_dir"] = seen_from_folder(self.base / Path(entry.data_dir).expanduser())
            return fields

        stats = self.experiment.stats.model_dump() | {"control": self.control}
        if stats["functions"]:
            stats["functions"] = seen_from_folder(self.base / stats["functions"])
        settings = {"name", "seeds", "holdout", "folds", "budget", "top", "timeout"}
        manifest = Manifest(
            versions=versions(),
            datasets=[data.record for data in self.datasets],
            algorithms=[method.record for method in self.methods],
            stats=StatsOptions.model_validate(stats),
            sources=[source(entry) for entry in self.sources],
            plugins={k: seen_from_folder(f.path) for m in self.methods for k, f in m.code.items()},
            **self.experiment.model_dump(include=settings),
            snapshots=sorted(self.experiment.snapshots),
            tuning=self.tuning,
        )
        manifest.columns = columns(manifest.datasets, bool(manifest.folds), manifest.budget)
        return manifest


def _safety_timeout(method: Method) -> float | None:
    """Give a timed plug-in a timeout, as its budget cannot stop it if it never evaluates."""
    seconds = method.record.budget.seconds if method.record.budget else None
    return 2 * seconds + _SECONDS_TO_IMPORT if seconds and not method.is_built_in else None


def versions() -> dict[str, str]:
    return {
        "qarmine": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
    }


def make_plan(
    experiment: Experiment,
    file: Path,
    data_dir: Path | None = None,
    staging: Path | None = None,
    key: str = "datasets",
) -> Plan:
    """Check everything that the experiment in `file` names, reading the data last.

    `key` is that of its datasets in the file.
    """
    base = file.parent
    sources: list[tuple[str, DatasetEntry]] = []
    for number, entry in enumerate(experiment.datasets):
        with located(place := f"{file}: {key}[{number}]"):
            sources += [(place, source) for source in run_data.expand(entry, base)]
    entries = [source for _, source in sources]
    with located(str(file)):
        _check_size(experiment, entries)

    resolved: list[Method] = []
    budget = BudgetRecord(**experiment.budget.model_dump()) if experiment.budget else None
    for number, algorithm in enumerate(experiment.algorithms):
        with located(f"{file}: algorithms[{number}]"):
            resolved += methods.resolve(algorithm, base, budget)
    labels = [method.record.label for method in resolved]
    _check_distinct(labels, f"{file}: algorithms", "label")
    with located(f"{file}: stats.control"):
        choices = labels
        if experiment.tune:  # a sweep's own label stands for its winner, which is not known yet
            choices = [m.sweep or m.record.label for m in resolved]
        control = experiment.stats.control and _find_label(experiment.stats.control, choices)
    if (functions := experiment.stats.functions) and not (base / functions).is_file():
        raise InputError(f"there is no file {base / functions}", place=f"{file}: stats.functions")

    loaded: list[RunData] = []
    for place, source in sources:
        with located(place):
            loaded += run_data.load(source, experiment, base, data_dir)
    for names in ([str(entry.name) for entry in entries], [d.record.name for d in loaded]):
        _check_distinct(names, f"{file}: {key}", "name")
    return Plan(experiment, base, entries, loaded, resolved, control, data_dir, staging)


def _check_size(experiment: Experiment, sources: list[DatasetEntry]) -> None:
    n_datasets = sum(run_data.n_variants(source, experiment.folds) for source in sources)
    n_methods = sum(map(methods.n_settings, experiment.algorithms))
    if n_datasets * n_methods * len(experiment.seeds) > MAX_RUNS:
        raise InputError(
            f"datasets × algorithms × seeds = {n_datasets:,} × {n_methods:,} × "
            f"{len(experiment.seeds):,} exceeds the limit of {MAX_RUNS:,} runs",
            remedy="split it up",
        )


def _find_label(name: str, labels: list[str]) -> str:
    """Find a label, in any letter case."""
    if name in labels:
        return name
    for label in labels:
        if label.lower() == name.lower():
            return label
    raise InputError.unknown("label", name, labels)


def _check_distinct(names: list[str], place: str, key: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"{count} are called {name!r}", place=place, remedy=f"give each its own `{key}`"
            )
