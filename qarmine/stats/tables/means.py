"""The tables of mean measures: over rules, then over seeds and folds, then over datasets."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isinf, isnan, nan
from statistics import median

from qarmine.measures import (
    CATALOGUE,
    FROM_COUNTS,
    HELD_OUT,
    HELD_OUT_INFORMATION,
    HELD_OUT_PREFIX,
    INFORMATION,
    LENGTH,
    N_RULES,
    RECOVERY,
    SUMMARY,
    Measure,
)
from qarmine.measures.further import NEVER_FIRE
from qarmine.stats.prose.caveats import reconstructions
from qarmine.stats.study import Run, Study, mean
from qarmine.stats.tables.table import (
    PARTIAL,
    UNBOUND,
    Cell,
    Column,
    Marked,
    Table,
    Value,
    csv_column,
    mark_best,
    measure_column,
    text_column,
)
from qarmine.store.filenames import slug
from qarmine.wording import capitalised, counted, listed

_EVALUATIONS, _SECONDS = CATALOGUE["evaluations"], CATALOGUE["seconds"]
_CONVICTION, _FINITE_CONVICTION = CATALOGUE["conviction"], CATALOGUE["finite_conviction"]
_HELD_OUT = [CATALOGUE[key] for key in HELD_OUT]
_DATASET, _ALGORITHM = text_column("dataset"), text_column("algorithm")
_RUNS = [Column("runs", "Runs", decimals=0), Column("runs_with_rules", "With rules", decimals=0)]
_BOUND = csv_column("bound_by_budget")
_BEST = "Bold marks the best mean, which is not a test."
_TINY = "The column ≤ 2 rows is the share of rules that cover two rows or fewer."

Average = Callable[[list[float]], float]


def top_measures(study: Study) -> list[Measure]:
    """The measures of each run's best rules, if the study compares those."""
    held_out = [m for m in _HELD_OUT if study.with_test_rows and m.plain_key != "coverage"]
    measures = [N_RULES, *FROM_COUNTS, LENGTH, *held_out]
    return [
        m.on_top_rules(study.top) for m in measures if m.plain_key != "conviction" and study.top
    ]


def over_datasets(
    study: Study, datasets: Sequence[str], label: str, key: str, average: Average = mean
) -> Cell:
    """An algorithm's average of the datasets' means, marked if it is undefined on some."""
    defined = [value for d in datasets if not isnan(value := study.mean(d, label, key))]
    return Cell(average(defined), partial=len(defined) < len(datasets)) if defined else Cell(nan)


def across_algorithms(study: Study, dataset: str, measure: Measure) -> list[Cell]:
    """Each algorithm's mean and spread on a dataset, with the best marked."""
    key = measure.key
    cells = [Cell(study.mean(dataset, a, key), study.spread(dataset, a, key)) for a in study.labels]
    return _marked(study, [dataset], study.labels, cells, measure)


def _marked(
    study: Study, datasets: list[str], labels: list[str], cells: list[Cell], measure: Measure
) -> list[Cell]:
    """Mark the best of the algorithms' cells. One that found nothing is never the fastest."""
    rivals = [
        Cell(nan)
        if measure.key == _SECONDS.key and any(study.found_no_rules(d, label) for d in datasets)
        else cell
        for label, cell in zip(labels, cells, strict=True)
    ]
    marked = zip(cells, mark_best(rivals, measure.better), strict=True)
    return [replace(cell, bold=rival.bold) for cell, rival in marked]


@dataclass(frozen=True)
class Means:
    """Makes a study's tables of means, which print the `chosen` measures, or else all."""

    study: Study
    chosen: Collection[str] = ()

    @cached_property
    def _infinite(self) -> set[str]:
        """The keys of the convictions that some run has an infinite mean of."""
        keys = (_CONVICTION.key, HELD_OUT_PREFIX + _CONVICTION.key)
        return {k for k in keys if any(isinf(r.values.get(k, 0)) for r in self.study.runs())}

    @property
    def _main(self) -> list[Measure]:
        measures = [CATALOGUE[key] for key in (*SUMMARY, "tiny_share", INFORMATION.key)]
        if _CONVICTION.key in self._infinite:
            measures.insert(measures.index(_CONVICTION) + 1, _FINITE_CONVICTION)
        return measures + [RECOVERY] * any(record.planted for record in self.study.datasets)

    @property
    def all_measures(self) -> list[Measure]:
        held_out = [*_HELD_OUT, HELD_OUT_INFORMATION] if self.study.with_test_rows else []
        further = [measure for measure in self.study.further if not measure.of_top]
        return [*self._main, _SECONDS, *held_out, *further, _EVALUATIONS]

    def overall(self) -> Iterator[Table]:
        """The means on the searched rows, on the held-out rows, and of each run's best rules."""
        yield self._on_searched_rows()
        yield self._on_held_out_rows()
        if self.study.top:
            yield self._of_best_rules()

    def _on_searched_rows(self) -> Table:
        further = [m for m in self.study.further if not m.held_out and not m.of_top]
        measures = [*self._main, *further, _EVALUATIONS]
        return self._summary("means", "Mean measures", self.study.averaged(), measures, _TINY)

    def _on_held_out_rows(self) -> Table:
        study = self.study
        further = (m for m in study.further if m.held_out and not m.of_top)
        held_out = [HELD_OUT_INFORMATION, *_HELD_OUT, *further]
        searched = [CATALOGUE["certainty_factor"], CATALOGUE["netconf"]]
        measures = [
            *(replace(m, heading=m.heading.removeprefix("Held-out ")) for m in held_out),
            *(replace(m, heading=f"Seen {m.heading}") for m in searched),
            _EVALUATIONS,
        ]
        datasets = study.held_out(study.averaged())
        note = "Seen rows are those that were searched."
        if others := [name for name in study.averaged() if name not in datasets]:
            note += f" Left out, as no rows were held out there: {listed(others)}."
        return self._summary(
            "held_out", "Mean measures on held-out rows,", datasets, measures, note
        )

    def _of_best_rules(self) -> Table:
        study = self.study
        measures = [
            replace(m, heading=m.heading.removeprefix(f"Top-{study.top} "))
            for m in study.further
            if m.of_top
        ]
        note = (
            "The best are the first findings of a plug-in or a miner that ranks its rules, or else "
            "the highest in certainty factor × support on the searched rows. A run with fewer "
            "gives all it has."
        )
        title = f"Mean measures of each run's {study.top} best rules,"
        return self._summary("top", title, study.averaged(), [*measures, _EVALUATIONS], note)

    def _summary(
        self, name: str, title: str, datasets: list[str], measures: list[Measure], note: str
    ) -> Table:
        """A row for each algorithm, with its means over these datasets."""
        labels = self.study.labels if datasets else []
        means = self.rows(datasets, labels, measures)
        rows = [
            [self.named(label), *row, "no" if label in self.study.unbound else "yes"]
            for label, row in zip(labels, means, strict=True)
        ]
        return Table(
            name,
            f"{title} over {counted(len(datasets), 'dataset')}",
            [_ALGORITHM, *self.columns(measures), _BOUND],
            rows,
            self.note(labels, rows, _BEST, note, *self.skipped(self.study.averaged())),
        )

    def columns(self, measures: Sequence[Measure]) -> list[Column]:
        """A column for each measure. If any of them is chosen, only the chosen ones are printed.

        A conviction that is infinite is left to the CSV file, and the finite one stands in for it.
        """
        chosen = {*self.chosen, *[_FINITE_CONVICTION.key] * (_CONVICTION.key in self.chosen)}
        wanted = [m for m in measures if m.key in chosen or m.plain_key in chosen] or measures
        return [
            measure_column(m).printed_if(m in wanted and m.key not in self._infinite)
            for m in measures
        ]

    def rows(
        self, datasets: list[str], labels: list[str], measures: Sequence[Measure]
    ) -> list[tuple[Cell, ...]]:
        """A row of means for each label, with each measure's best marked."""

        def column(measure: Measure) -> list[Cell]:
            cells = [over_datasets(self.study, datasets, a, measure.key) for a in labels]
            return _marked(self.study, datasets, labels, cells, measure)

        return list(zip(*map(column, measures), strict=True))

    def named(self, label: str) -> Value:
        """An algorithm's label, marked if no budget binds it."""
        return Marked(label, UNBOUND) if label in self.study.unbound else label

    def skipped(self, datasets: list[str]) -> Iterator[str]:
        """Yield a sentence on any datasets that are not among these."""
        if skipped := [name for name in self.study.independent if name not in datasets]:
            yield f"Left out for want of results: {listed(skipped)}."

    def note(self, labels: list[str], rows: Sequence[Sequence[Value]], *sentences: str) -> str:
        """Join the sentences for under a table, and add what the marks in its rows mean."""
        if any(isinstance(cell, Cell) and cell.partial for row in rows for cell in row):
            sentences += (
                f"{PARTIAL} Over fewer datasets, as it is undefined on some; never marked best.",
            )
        if any(isinstance(cell, Marked) for row in rows for cell in row):
            sentences += (f"{UNBOUND} No budget binds it, so its evaluations do not compare.",)
        if self.chosen and "tiny_share" not in self.chosen:
            sentences = tuple(sentence for sentence in sentences if sentence != _TINY)
        algorithms = [a for a in self.study.algorithms if a.label in labels]
        return " ".join([*sentences, *reconstructions(algorithms)])

    def _runs(self, datasets: list[str], label: str) -> list[Run]:
        return [run for dataset in datasets for run in self.study.finished(dataset, label)]

    def _run_counts(self, datasets: list[str], label: str) -> tuple[int, int]:
        """Count the finished runs, and those of them that found rules."""
        runs = self._runs(datasets, label)
        return len(runs), sum(run.has_rules for run in runs)

    def details(self) -> Table:
        """What a mean hides: the runs and rules behind it, and the measures without a bound."""
        study, datasets = self.study, self.study.averaged()
        convictions = [_FINITE_CONVICTION, CATALOGUE["infinite_conviction_share"]]
        skewed = [CATALOGUE["lift"], _SECONDS]
        labels = study.labels if datasets else []
        means = self.rows(datasets, labels, convictions)
        medians = (self._medians(datasets, labels, measure) for measure in skewed)
        rows: list[list[Value]] = [
            [a, *self._run_counts(datasets, a), *middles, *row, *self._tallies(datasets, a)]
            for a, row, *middles in zip(labels, means, *medians, strict=True)
        ]
        note = (
            "Medians are over the datasets' means, and run time is in seconds. Conviction is "
            "infinite at confidence 1, so its mean is over the other rules. An empty run counts as "
            "0 for rules and coverage, and enters no mean of quality. Dropped rules were true by "
            "their form alone."
        )
        if study.with_test_rows:
            note += (
                " A rule never fires if no held-out row satisfies its antecedent. It stays in the "
                "held-out means, with lift 1 and the other measures 0."
            )
        columns = [
            _ALGORITHM,
            *_RUNS,
            *(Column(f"median_{m.key}", f"Median {m.title}", decimals=m.decimals) for m in skewed),
            *map(measure_column, convictions),
            Column("empty_runs", "Empty runs", decimals=0),
            Column("all_rules", "All rules", decimals=0),
            measure_column(NEVER_FIRE).printed_if(bool(study.with_test_rows)),
            Column("tautologies", "Dropped rules", decimals=0),
        ]
        title = "Runs, empty runs, medians and conviction"
        return Table("details", title, columns, rows, self.note(study.labels, rows, note))

    def _tallies(self, datasets: list[str], label: str) -> Iterator[float]:
        """Count the empty runs, and then all rules, those that never fire and those dropped."""
        runs = self._runs(datasets, label)
        yield sum(not run.has_rules for run in runs)
        for key in (N_RULES.key, NEVER_FIRE.key, "tautologies"):
            known = [run.values[key] for run in runs if key in run.values]
            yield round(sum(known)) if known else nan

    def _medians(self, datasets: list[str], labels: list[str], measure: Measure) -> list[Cell]:
        cells = [over_datasets(self.study, datasets, a, measure.key, median) for a in labels]
        return _marked(self.study, datasets, labels, cells, measure)

    def by_dataset(self) -> Table:
        labels, measures = self.study.labels, self.all_measures
        rows: list[list[Value]] = [
            [dataset, self.named(label), *self._run_counts([dataset], label), *row]
            for dataset in self.study.independent
            for label, row in zip(labels, self.rows([dataset], labels, measures), strict=True)
        ]
        return Table(
            "means_by_dataset",
            "Mean measures by dataset",
            [_DATASET, _ALGORITHM, *_RUNS, *self.columns(measures)],
            rows,
            self.note(labels, rows, "Quality is averaged over the runs with rules.", _BEST, _TINY),
            n_keys=2,
        )

    def spreads(self) -> Iterator[Table]:
        """The standard deviations over seeds, where some cell has more than one."""
        study = self.study
        if all(len(runs) < 2 for runs in study.cells.values()) or not study.independent:
            return
        measures = [measure for measure in self.all_measures if measure.key != "tiny_share"]
        spreads = {
            (dataset, label): [study.spread(dataset, label, m.key) for m in measures]
            for dataset in study.independent
            for label in study.labels
        }
        datasets = study.averaged()
        note = "It is undefined for fewer than two seeds, and for infinite values."
        yield Table(
            "spread",
            "Standard deviation over seeds, averaged over datasets",
            [_ALGORITHM, *self.columns(measures)],
            [
                [label, *map(mean, zip(*(spreads[d, label] for d in datasets), strict=True))]
                for label in study.labels
            ],
            note,
        )
        yield Table(
            "spread_by_dataset",
            "Standard deviation over seeds, by dataset",
            [_DATASET, _ALGORITHM, *self.columns(measures)],
            [[*cell, *values] for cell, values in spreads.items()],
            note,
            n_keys=2,
        )


def measure_table(study: Study, measure: Measure) -> Table:
    """The datasets × algorithms table that a measure's tests start from."""
    study = study.as_tested
    return Table(
        f"by_measure/{slug(measure.key)}",
        f"{capitalised(measure.title)} by dataset",
        [_DATASET, *(Column(label, label, decimals=measure.decimals) for label in study.labels)],
        [[name, *across_algorithms(study, name, measure)] for name in study.independent],
        f"Mean ± standard deviation over seeds; {measure.better} is better. {_BEST}",
    )
