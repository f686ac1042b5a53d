"""Measuring the stored rules of a study's runs and snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan

import numpy as np

from qarmine.judging.findings import MOST_PICKED_FROM
from qarmine.measures import HELD_OUT_PREFIX, N_RULES, TOP_PREFIX, Measure
from qarmine.measures.formulas import FORMULAS
from qarmine.measures.further import HYPERVOLUME, IGD_PLUS, NEVER_FIRE
from qarmine.progress import tracked
from qarmine.stats.recomputed.columns import RuleColumns, stored_rules
from qarmine.stats.recomputed.indicators import ObjectiveSpace, front_of
from qarmine.stats.recomputed.own import OwnMeasure
from qarmine.stats.study import HAS_FINDINGS, Run, Study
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
        self._fronts: dict[tuple[str, ...], np.ndarray] = {}  # by `Run.rule_set`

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
                rules = stored_rules(self._study, run, self._formulas)
                best = self._best(rules, measures)
                values = {m.key: self._value(m, rules, run, best) for m in measures}
                if any(m.of_top or m.plain_key == IGD_PLUS.key for m in measures):
                    values[HAS_FINDINGS] = float(len(best) or len(rules.best(1)))
                by_rules[run.rule_set] = {k: v for k, v in values.items() if not isnan(v)}
            yield replace(run, values=run.values | by_rules.get(run.rule_set, {}))

    def snapshot_rules(self, snapshot: Snapshot, run: Run) -> RuleColumns:
        lists = {key: getattr(snapshot, key) for key in _IN_EVERY_SNAPSHOT} | snapshot.rules
        return RuleColumns(
            stored=lists,
            read=lambda key: np.array(lists[key], dtype=float),
            dataset=self._study.records[run.dataset],
            formulas=self._formulas,
            is_ranked=run.algorithm in self._study.ranked,
            findings=snapshot.findings,
        )

    def of_snapshot(self, snapshot: Snapshot, run: Run, measure: Measure) -> float:
        if measure.key in snapshot.summary:
            value = snapshot.summary[measure.key]
            return nan if value is None else value
        rules = self.snapshot_rules(snapshot, run)
        return self._value(measure, rules, run, self._best(rules, [measure]))

    def _best(self, rules: RuleColumns, measures: Sequence[Measure]) -> np.ndarray:
        """The positions of the `top` rules, if any of the measures needs them."""
        top = self._study.top
        return rules.best(top) if top and any(m.of_top for m in measures) else np.arange(0)

    def _value(self, measure: Measure, rules: RuleColumns, run: Run, best: np.ndarray) -> float:
        """Measure a set of rules. Give NaN if that is undefined, or needs what is not stored."""
        chosen = best if measure.of_top else slice(None)
        try:
            if measure == NEVER_FIRE:
                return float(np.count_nonzero(rules[HELD_OUT_PREFIX + "x"] == 0))
            if measure.plain_key == N_RULES.key:
                return float(len(rules["support"][chosen]))
            if measure.plain_key in (HYPERVOLUME.key, IGD_PLUS.key):
                front = self.front(rules, best) if measure.of_top else self._whole_front(rules, run)
                points = self.points(rules, held_out=measure.held_out)[front]
                space = self._space(run.dataset, measure.held_out)
                is_hypervolume = measure.plain_key == HYPERVOLUME.key
                return space.hypervolume(points) if is_hypervolume else space.igd_plus(points)
            values = rules[measure.key.removeprefix(TOP_PREFIX)][chosen]
        except KeyError:
            return nan
        defined = values[~np.isnan(values)]
        with np.errstate(invalid="ignore"):  # ∞ and −∞ have no mean
            return float(defined.mean()) if len(defined) else nan

    def points(self, rules: RuleColumns, *, held_out: bool = False) -> np.ndarray:
        """The rules' values of the objectives, with a row for each rule."""
        prefix = HELD_OUT_PREFIX if held_out else ""
        return np.column_stack([rules[prefix + objective.key] for objective in self.objectives])

    def front(self, rules: RuleColumns, among: np.ndarray | None = None) -> np.ndarray:
        """The positions of the findings that no other dominates on the searched rows."""
        among = rules.best(MOST_PICKED_FROM) if among is None else among
        return among[front_of(self.objectives, self.points(rules)[among])]

    def _whole_front(self, rules: RuleColumns, run: Run) -> np.ndarray:
        if rules.file is None:
            return self.front(rules)
        if run.rule_set not in self._fronts:
            self._fronts[run.rule_set] = self.front(rules)
        return self._fronts[run.rule_set]

    def _space(self, dataset: str, held_out: bool) -> ObjectiveSpace:
        """The space that the fronts of all runs on a dataset's record span."""

        def front(run: Run) -> np.ndarray:
            rules = stored_rules(self._study, run, self._formulas)
            return self.points(rules, held_out=held_out)[self._whole_front(rules, run)]

        if (dataset, held_out) not in self.spaces:
            runs = (r for a in self._study.labels for r in self._study.cells.get((dataset, a), []))
            distinct = {run.rule_set: run for run in runs if run.has_rules and run.has_file}
            fronts = map(front, distinct.values())
            self.spaces[dataset, held_out] = ObjectiveSpace(self.objectives, fronts)
        return self.spaces[dataset, held_out]
