"""Measuring the stored rules of a study's runs and snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan

import numpy as np

from qarmine.data.arrow import floats
from qarmine.measures import HELD_OUT_PREFIX, N_RULES, TOP_PREFIX, Measure
from qarmine.measures.further import HYPERVOLUME, IGD_PLUS, NEVER_FIRE
from qarmine.progress import tracked
from qarmine.stats.recomputed.columns import RuleColumns
from qarmine.stats.recomputed.formulas import FORMULAS
from qarmine.stats.recomputed.indicators import ObjectiveSpace
from qarmine.stats.recomputed.own import OwnMeasure
from qarmine.stats.study import Run, Study
from qarmine.store.records import Snapshot

_IN_EVERY_SNAPSHOT = ("support", "lift", "certainty_factor")


class Measurer:
    """Computes any measure of a run's stored rules, or of a snapshot's.

    `spaces` collects the objective spaces that hypervolume and IGD+ were taken in, by the name of a
    dataset's record and whether the rows are held out.
    """

    def __init__(
        self, study: Study, objectives: Sequence[Measure], own: Sequence[OwnMeasure]
    ) -> None:
        self.objectives = objectives
        self.spaces: dict[tuple[str, bool], ObjectiveSpace] = {}
        self._study = study
        self._formulas = FORMULAS | {measure.name: measure for measure in own}
        self._records = {record.name: record for record in study.datasets}
        self._ranking = {algorithm.label for algorithm in study.algorithms if algorithm.ranks_rules}

    def completed(self, measures: Sequence[Measure]) -> Study:
        """Return the study with these measures, and `NEVER_FIRE`, in its runs' values."""
        cells = dict(self._study.cells)
        for record in tracked(self._study.datasets, len(self._study.datasets)):
            wanted = [m for m in measures if record.test_rows or not m.held_out]
            if record.test_rows:
                wanted.append(NEVER_FIRE)
            if not wanted or record.share_of is not None:
                continue
            for label in self._study.labels:
                if runs := cells.get((record.name, label)):
                    cells[record.name, label] = list(self._with_values(runs, wanted))
        return replace(self._study, cells=cells, further=measures)

    def _with_values(self, runs: list[Run], measures: Sequence[Measure]) -> Iterator[Run]:
        """Add the measures to each run. Runs with the same rules are measured once."""
        by_rules: dict[tuple[str, ...], dict[str, float]] = {}
        for run in runs:
            if run.ok and run.has_file and run.rule_set not in by_rules:
                rules = self._final_rules(run)
                values = {m.key: self._value(m, rules, run) for m in measures}
                by_rules[run.rule_set] = {k: v for k, v in values.items() if not isnan(v)}
            yield replace(run, values=run.values | by_rules.get(run.rule_set, {}))

    def _final_rules(self, run: Run) -> RuleColumns:
        record = self._records[run.dataset]
        file = run.folder.open_rules(run.id)
        return RuleColumns(
            stored=file.schema.names,
            read=lambda key: floats(file.read([key], use_threads=False)[key]),
            dataset=record,
            formulas=self._formulas,
        )

    def of_snapshot(self, snapshot: Snapshot, run: Run, measure: Measure) -> float:
        if measure.key in snapshot.summary:
            value = snapshot.summary[measure.key]
            return nan if value is None else value
        lists = {key: getattr(snapshot, key) for key in _IN_EVERY_SNAPSHOT} | snapshot.rules
        rules = RuleColumns(
            stored=lists,
            read=lambda key: np.array(lists[key], dtype=float),
            dataset=self._records[run.dataset],
            formulas=self._formulas,
        )
        return self._value(measure, rules, run)

    def _value(self, measure: Measure, rules: RuleColumns, run: Run) -> float:
        """Measure a set of rules. Give NaN if that is undefined, or needs what is not stored."""
        chosen: slice | np.ndarray = slice(None)
        if measure.of_top and self._study.top:
            chosen = rules.best(self._study.top, are_ranked=run.algorithm in self._ranking)
        try:
            if measure == NEVER_FIRE:
                return float(np.count_nonzero(rules[HELD_OUT_PREFIX + "x"] == 0))
            if measure.plain_key == N_RULES.key:
                return float(len(rules["support"][chosen]))
            if measure.plain_key in (HYPERVOLUME.key, IGD_PLUS.key):
                points = self._points(rules, measure.held_out)[chosen]
                space = self._space(run.dataset, measure.held_out)
                is_hypervolume = measure.plain_key == HYPERVOLUME.key
                return space.hypervolume(points) if is_hypervolume else space.igd_plus(points)
            values = rules[measure.key.removeprefix(TOP_PREFIX)][chosen]
        except KeyError:
            return nan
        defined = values[~np.isnan(values)]
        with np.errstate(invalid="ignore"):  # ∞ and −∞ have no mean
            return float(defined.mean()) if len(defined) else nan

    def _points(self, rules: RuleColumns, held_out: bool) -> np.ndarray:
        """The rules' values of the objectives, with a row for each rule."""
        prefix = HELD_OUT_PREFIX if held_out else ""
        return np.column_stack([rules[prefix + objective.key] for objective in self.objectives])

    def _space(self, dataset: str, held_out: bool) -> ObjectiveSpace:
        """The space that the fronts of all runs on a dataset's record span."""
        if (dataset, held_out) not in self.spaces:
            runs = (r for a in self._study.labels for r in self._study.cells.get((dataset, a), []))
            distinct = {run.rule_set: run for run in runs if run.has_rules and run.has_file}
            sets = (self._points(self._final_rules(run), held_out) for run in distinct.values())
            self.spaces[dataset, held_out] = ObjectiveSpace(self.objectives, sets)
        return self.spaces[dataset, held_out]
