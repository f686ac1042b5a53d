"""The runs of one or more experiments, by dataset and algorithm."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite, isnan, nan, sqrt
from pathlib import Path
from typing import TypeVar

import numpy as np

from qarmine.measures import SECONDS, WHOLE_RUN, Measure
from qarmine.measures.further import IGD_PLUS
from qarmine.stats.inference.scores import Folds, Scores
from qarmine.store.dataset_families import Family, families
from qarmine.store.folder import ResultsFolder
from qarmine.store.options import StatsOptions
from qarmine.store.records import AlgorithmRecord, DatasetRecord, Manifest

NOT_RUN = "not run"
HAS_FINDINGS = "has_findings"  # the key of a run's value that is 0 if no rule of it can be picked

Key = TypeVar("Key")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Run:
    """A planned run, whether or not it finished.

    `dataset` names a record, which may be one fold of a dataset. `values` holds the measures that
    are defined, and `id` names the run's file in `folder`.
    """

    folder: ResultsFolder
    dataset: str
    algorithm: str
    seed: int
    status: str = NOT_RUN
    message: str = ""
    digest: str = ""
    id: str = ""
    values: dict[str, float] = field(default_factory=dict)
    has_file: bool = False
    converged: bool = False
    machine: str = ""

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def has_rules(self) -> bool:
        return self.values.get("rules", 0) > 0

    @property
    def rule_set(self) -> tuple[str, str, str]:
        """A key that runs with the same rules share, as an exhaustive miner's seeds do."""
        return self.dataset, self.algorithm, self.digest or self.id


def mean(values: Iterable[float]) -> float:
    """Average the defined values. The mean of none is undefined."""
    defined = [value for value in values if not isnan(value)]
    return sum(defined) / len(defined) if defined else nan


def grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """List the items under their keys, both in the order in which they come."""
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return dict(groups)


def standard_deviation(values: list[float]) -> float:
    if len(values) < 2 or not all(map(isfinite, values)):
        return nan
    if min(values) == max(values):  # exactly 0, though their mean may have a rounding error
        return 0.0
    centre = mean(values)
    return sqrt(sum((value - centre) ** 2 for value in values) / (len(values) - 1))


@dataclass(frozen=True)
class Study:
    """The results of one experiment, or of several joined.

    `datasets` has a record for each table that was searched, so one for each fold, and `cells`
    holds the planned runs by record and algorithm. In the methods, a dataset is all its records
    together: its folds, or its listed partitions, which are called its parts.

    `further` are the measures that were added to the runs' values from their stored rules.
    `unjudged` says, by dataset, why some of its runs have no information.
    """

    name: str
    datasets: list[DatasetRecord]
    algorithms: list[AlgorithmRecord]
    cells: dict[tuple[str, str], list[Run]]
    options: StatsOptions
    manifests: list[Manifest]
    top: int | None = None
    further: Sequence[Measure] = ()
    inputs: Sequence[Path] = ()  # the files and folders of its data
    unjudged: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def labels(self) -> list[str]:
        return [algorithm.label for algorithm in self.algorithms]

    @cached_property
    def unbound(self) -> list[str]:
        """The labels of the miners that no budget binds."""
        return [algorithm.label for algorithm in self.algorithms if not algorithm.searches]

    @cached_property
    def ranked(self) -> set[str]:
        """The labels of the miners whose rules are read in their own order."""
        return {algorithm.label for algorithm in self.algorithms if algorithm.is_ranked}

    @cached_property
    def picked(self) -> set[str]:
        """The labels of the settings of sweeps. Their wins are exploratory."""
        return {algorithm.label for algorithm in self.algorithms if algorithm.swept}

    @cached_property
    def records(self) -> dict[str, DatasetRecord]:
        return {record.name: record for record in self.datasets}

    @cached_property
    def families(self) -> list[Family]:
        """The records, grouped into the datasets that they are parts of."""
        return families(self.datasets)

    @cached_property
    def independent(self) -> list[str]:
        """The datasets that are not shares of another. Only these are averaged and tested."""
        return [family.name for family in self.families]

    @cached_property
    def parts(self) -> dict[str, list[DatasetRecord]]:
        """The records of each dataset, and of each share of one."""
        parts = {own.name: [self.records[m] for m in own.members] for own in self.families}
        for record in self.datasets:
            if record.share_of is not None:
                parts.setdefault(record.fold_of or record.name, []).append(record)
        return parts

    @cached_property
    def wholes(self) -> dict[str, str]:
        """The dataset that each record belongs to."""
        return {part.name: name for name, parts in self.parts.items() for part in parts}

    @cached_property
    def with_test_rows(self) -> set[str]:
        """The datasets that have held-out rows."""
        return {name for name, parts in self.parts.items() if any(p.test_rows for p in parts)}

    @cached_property
    def as_tested(self) -> "Study":
        """The study without the times of runs that found nothing, which would win by giving up."""

        def tested(run: Run) -> Run:
            values = {key: value for key, value in run.values.items() if key != SECONDS.key}
            return run if run.has_rules else replace(run, values=values)

        return replace(self, cells={c: list(map(tested, runs)) for c, runs in self.cells.items()})

    def runs(self) -> Iterator[Run]:
        for dataset in self.datasets:
            for label in self.labels:
                yield from self.cells.get((dataset.name, label), [])

    def planned(self, dataset: str, algorithm: str) -> list[Run]:
        """An algorithm's runs on all the parts of a dataset, finished or not."""
        return [r for p in self.parts[dataset] for r in self.cells.get((p.name, algorithm), [])]

    def finished(self, dataset: str, algorithm: str) -> list[Run]:
        """The finished runs. There are none unless every part of the dataset has one."""
        return self._finished[dataset, algorithm]

    @cached_property
    def _finished(self) -> dict[tuple[str, str], list[Run]]:
        finished = {}
        for dataset, parts in self.parts.items():
            for label in self.labels:
                runs = [run for run in self.planned(dataset, label) if run.ok]
                is_whole = len({run.dataset for run in runs}) == len(parts)
                finished[dataset, label] = runs if is_whole else []
        return finished

    def with_stored_rules(self, dataset: str, algorithm: str) -> list[Run]:
        return [run for run in self.finished(dataset, algorithm) if run.has_rules and run.has_file]

    def _counted(self, dataset: str, algorithm: str, key: str) -> list[Run]:
        """The runs that enter a mean. A failed one does where the measure is of a whole run."""
        if key not in WHOLE_RUN:
            return self.finished(dataset, algorithm)
        parts = {part.name for part in self.parts[dataset] if key in part.whole_run}
        runs = [r for r in self.planned(dataset, algorithm) if r.dataset in parts]
        runs = [run for run in runs if run.status != NOT_RUN]
        is_whole = {run.dataset for run in runs} == parts
        return runs if is_whole and all(key in run.values for run in runs) else []

    def over_seeds(self, dataset: str, algorithm: str, key: str) -> list[float]:
        """Each seed's mean over the dataset's parts. It is NaN for a seed that found no rules."""
        by_seed = defaultdict(list)
        for run in self._counted(dataset, algorithm, key):
            if key in run.values or not (run.has_rules and run.values.get(HAS_FINDINGS, 1)):
                by_seed[run.seed].append(run.values.get(key, nan))
        return list(map(mean, by_seed.values()))

    def over_parts(self, dataset: str, algorithm: str, key: str) -> list[float]:
        """The mean over the seeds of each of the dataset's parts."""
        by_part: dict[str, list[float]] = {part.name: [] for part in self.parts[dataset]}
        for run in self._counted(dataset, algorithm, key):
            by_part[run.dataset].append(run.values.get(key, nan))
        return list(map(mean, by_part.values()))

    def mean(self, dataset: str, algorithm: str, key: str) -> float:
        """Average over the seeds of each part, and then over the parts."""
        return mean(self.over_parts(dataset, algorithm, key))

    def spread(self, dataset: str, algorithm: str, key: str) -> float:
        """The standard deviation over seeds."""
        values = self.over_seeds(dataset, algorithm, key)
        return standard_deviation([value for value in values if not isnan(value)])

    def found_no_rules(self, dataset: str, algorithm: str, *, to_pick: bool = False) -> bool:
        """Whether all its runs there ended without rules, or without any `to_pick` as the best."""
        runs = self.finished(dataset, algorithm)
        usable = (run for run in runs if not to_pick or run.values.get(HAS_FINDINGS, 1))
        return bool(runs) and not any(run.has_rules for run in usable)

    def averaged(self, algorithms: Sequence[str] = ()) -> list[str]:
        """The datasets to average over, so that the means of these algorithms compare.

        They are those that all finished who finished any, or every dataset if there are none such.
        """
        datasets, algorithms = self.independent, algorithms or self.labels
        active = [a for a in algorithms if any(self.finished(d, a) for d in datasets)]
        return [d for d in datasets if all(self.finished(d, a) for a in active)] or datasets

    def held_out(self, datasets: Iterable[str]) -> list[str]:
        """Those of the datasets that have held-out rows."""
        return [name for name in datasets if name in self.with_test_rows]

    def datasets_by(self, facts: Callable[[DatasetRecord], Iterable[str]]) -> dict[str, list[str]]:
        """For each of the facts about their records, the datasets of which it holds."""
        pairs = ((f, d) for d in self.independent for part in self.parts[d] for f in facts(part))
        return grouped(dict.fromkeys(pairs))

    def overall_means(self, key: str) -> dict[str, float]:
        """Each algorithm's mean over the datasets that the whole study is averaged over."""
        datasets = self.averaged()
        return {a: mean(self.mean(dataset, a, key) for dataset in datasets) for a in self.labels}

    def scores(self, measure: Measure) -> Scores:
        """Gather a measure's value for each dataset and algorithm, for the tests."""
        shape = len(self.independent), len(self.labels)
        values = np.full(shape, nan)
        no_rules = np.zeros(shape, dtype=bool)
        seeds, folds, unmeasured = {}, {}, []
        picks = measure.of_top or measure.plain_key == IGD_PLUS.key
        for row, dataset in enumerate(self.independent):
            if measure.held_out and dataset not in self.with_test_rows:
                unmeasured.append(dataset)
                continue
            for column, label in enumerate(self.labels):
                values[row, column] = self.mean(dataset, label, measure.key)
                no_rules[row, column] = self.found_no_rules(dataset, label, to_pick=picks)
                seeds[dataset, label] = self.over_seeds(dataset, label, measure.key)
            if measure.held_out and (own := self._folds(dataset, measure.key)):
                folds[dataset] = own
        if np.isnan(values).all() and any(r.has_rules and not r.has_file for r in self.runs()):
            no_rules[:] = False  # the measure needs the stored rules, so nobody loses by it
        return Scores(
            measure, self.independent, self.labels, values, no_rules, seeds, folds, unmeasured
        )

    def _folds(self, dataset: str, key: str) -> Folds | None:
        """A dataset's values by fold, if its parts are different splits for the same task."""
        parts = self.parts[dataset]
        splits = {part.test_checksum for part in parts if part.test_rows}
        if not 1 < len(splits) == len(parts) or len({part.target for part in parts}) > 1:
            return None
        return Folds(
            {a: np.array([self.over_parts(dataset, a, key)]) for a in self.labels},
            mean(part.test_rows / (part.rows + part.test_rows) for part in parts),
        )
