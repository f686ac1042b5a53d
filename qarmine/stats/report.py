"""What a report holds, for a study or for a table from elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import isnan, nan
from pathlib import Path

from qarmine.measures import HELD_OUT_PREFIX, TOP_PREFIX, WHOLE_RUN, Measure
from qarmine.stats.answer import Answer, judged_by
from qarmine.stats.figures.figure import Figure
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.scores import Scores
from qarmine.stats.marks import Marks
from qarmine.stats.prose.caveats import Caveat, caveats, gaps
from qarmine.stats.prose.limits import assumed_shares, departures, reach
from qarmine.stats.prose.methods import Methods, methods_of_study, methods_of_table
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.sections import Focus, Section, study_sections, table_sections
from qarmine.stats.sections.examples import Examples
from qarmine.stats.study import Study, mean
from qarmine.stats.tables.fronts import scaling_in_words
from qarmine.stats.tables.means import over_datasets
from qarmine.stats.tables.table import Cell, Table
from qarmine.stats.verdict import Verdict, lead_on
from qarmine.store.options import StatsOptions
from qarmine.wording import counted


@dataclass(frozen=True)
class Report:
    """The verdict on some results, and the tables and figures behind it.

    The `sections` are made when first needed, as they take far longer than the verdict. The
    `inputs` are the user's tables and code behind it, which its files must not replace.
    """

    title: str
    scope: str
    verdict: Verdict
    caveats: list[Caveat]
    make_sections: Callable[[], Iterable[Section]]
    methods: Methods
    examples: Examples | None = None
    answer: Answer | None = None
    inputs: Sequence[Path] = ()

    @cached_property
    def sections(self) -> list[Section]:
        return list(self.make_sections())

    @property
    def _exhibits(self) -> list[Table | Figure]:
        return [item for section in self.sections for item in (*section.shown, *section.folded)]

    @cached_property
    def tables(self) -> list[Table]:
        answer = [self.answer.table()] if self.answer else []
        others = (item for item in self._exhibits if isinstance(item, Table))
        return [*answer, self.verdict.table(), *others]

    @property
    def figures(self) -> list[Figure]:
        return [item for item in self._exhibits if isinstance(item, Figure)]


def report_on_study(study: Study, focus: Focus, measurer: Measurer) -> Report:
    options = study.options
    examples = Examples(study)
    scores = [study.as_tested.scores(measure) for measure in focus.tested if study.independent]
    comparisons = [Comparison(table, options.alpha, options.control) for table in scores]
    by_key = {comparison.measure.key: comparison for comparison in comparisons}
    if (measure := judged_by(study)).key not in by_key:
        by_key[measure.key] = Comparison(study.scores(measure), options.alpha, options.control)
    answer = Answer(study, by_key[measure.key])
    marks = Marks(answer)

    def mean_of(label: str, key: str, tested: Measure) -> Cell:
        """Average over the datasets of the tested measure, so that a row's two means compare."""
        datasets = study.held_out(study.averaged()) if tested.held_out else study.averaged()
        if tested.key in WHOLE_RUN:  # failed runs count, so it may have other datasets
            datasets = by_key[tested.key].scores.datasets
        is_held_out = key.removeprefix(TOP_PREFIX).startswith(HELD_OUT_PREFIX)
        if is_held_out and study.held_out(datasets) != datasets:
            return Cell(nan)
        return over_datasets(study.as_tested, datasets, label, key)

    leads = [lead_on(comparison, mean_of, marks.of, study.picked) for comparison in comparisons]
    runs = list(study.runs())
    size = _size(len(study.labels), len(study.independent))
    if folded := [name for name in study.independent if study.parts[name][0].fold]:
        folds = sorted({manifest.folds for manifest in study.manifests if manifest.folds})
        which = "" if len(folded) == len(study.independent) else f", {len(folded)} of them"
        size += f"{which} in {' or '.join(map(str, folds))} folds"
    if len(study.manifests) > 1:
        size += f", joined from {len(study.manifests)} folders"
    scope = f"{size}; {sum(run.ok for run in runs):,} of {counted(len(runs), 'run')} finished."
    return Report(
        title=study.name,
        scope=scope,
        verdict=Verdict(leads, options.alpha, "Seen"),
        caveats=[*departures(comparisons, gaps(study)), *caveats(study), *reach(comparisons)],
        make_sections=partial(study_sections, study, comparisons, focus, measurer, examples),
        methods=methods_of_study(
            study,
            [*by_key.values()],
            scaling_in_words(measurer),
            beside_nothing=bool(answer.has_any),
        ),
        examples=examples,
        answer=answer if study.independent else None,
    )


def report_on_table(
    title: str,
    scores: Sequence[Scores],
    options: StatsOptions,
    notes: Sequence[str],
    *,
    knows_share: bool,
) -> Report:
    """Report on the scores of a table from elsewhere, with the `notes` on how it was read.

    `knows_share` says that the user gave the share of the rows that a fold holds out.
    """
    comparisons = [Comparison(table, options.alpha, options.control) for table in scores]
    tested = {c.measure.key: c.scores for c in comparisons}

    def mean_of(label: str, key: str, _: Measure) -> Cell:
        if key not in tested or label not in tested[key].algorithms:
            return Cell(nan)
        values = tested[key].values[:, tested[key].algorithms.index(label)].tolist()
        return Cell(mean(values), partial=any(map(isnan, values)))

    assumed = [] if knows_share else assumed_shares(comparisons)
    first = scores[0]
    scope = _size(len(first.algorithms), len(first.datasets))
    scope += f"; {first.measure.better} is better." if len(scores) == 1 else "."
    return Report(
        title=title,
        scope=scope,
        verdict=Verdict([lead_on(c, mean_of) for c in comparisons], options.alpha, "Mean"),
        caveats=[*departures(comparisons), *map(Caveat, notes), *assumed, *reach(comparisons)],
        make_sections=partial(table_sections, comparisons, options.alpha),
        methods=methods_of_table(comparisons),
    )


def _size(n_algorithms: int, n_datasets: int) -> str:
    return f"{counted(n_algorithms, 'algorithm')} on {counted(n_datasets, 'dataset')}"
