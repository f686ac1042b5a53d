"""Which tables and figures a report has, and in what order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qarmine.measures import Measure
from qarmine.stats.figures.figure import Figure
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.scores import Scores
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.sections.diagrams import diagram
from qarmine.stats.sections.distributions import boxplots
from qarmine.stats.sections.examples import Examples
from qarmine.stats.sections.histories import history_exhibits
from qarmine.stats.sections.scaling import find_series, run_time_figure, run_time_table
from qarmine.stats.sections.sweeps import find_sweeps, sweep_figure, sweep_table
from qarmine.stats.study import Study
from qarmine.stats.tables import further_tests, setup, significance
from qarmine.stats.tables.fronts import reference_table
from qarmine.stats.tables.means import Means, measure_table
from qarmine.stats.tables.table import Cell, Column, Table, mark_best, text_column
from qarmine.store.filenames import slug
from qarmine.wording import capitalised

_MOST_PANELS = 6


@dataclass(frozen=True)
class Section:
    """Tables and figures on one topic. The `folded` ones open on a click."""

    title: str
    shown: Sequence[Table | Figure] = ()
    folded: Sequence[Table | Figure] = ()


class Focus(NamedTuple):
    """The measures that are `tested`, `drawn` in curves and sweeps, and chosen to be `printed`."""

    tested: Sequence[Measure]
    drawn: Sequence[Measure]
    printed: Collection[str]


def study_sections(
    study: Study,
    comparisons: list[Comparison],
    focus: Focus,
    measurer: Measurer,
    examples: Examples,
) -> Iterator[Section]:
    means = Means(study, focus.printed)
    by_dataset = [means.by_dataset(), *(measure_table(study, c.measure) for c in comparisons)]
    yield Section("Means", list(means.overall()), [means.details(), *means.spreads(), *by_dataset])
    yield from _tests(comparisons, study.options.alpha)
    yield Section("Sweeps", list(_sweeps(means, focus.drawn)))
    yield Section("Distributions", folded=list(boxplots(study)))
    yield Section("Fronts and curves", folded=list(history_exhibits(study, focus.drawn, measurer)))
    run_times = ((run_time_figure(study, s), run_time_table(study, s)) for s in find_series(study))
    yield Section("Run time", [item for both in run_times for item in both])
    yield Section("Examples", folded=[examples.table()])
    yield Section(
        "Setup",
        [setup.datasets_table(study), setup.parameters_table(study)],
        [reference_table(measurer), setup.failures_table(study)],
    )


def table_sections(comparisons: list[Comparison], alpha: float) -> Iterator[Section]:
    yield from _tests(comparisons, alpha)
    is_alone = len(comparisons) == 1
    yield Section("Scores", folded=[_scores_table(c.given, is_alone=is_alone) for c in comparisons])


def _sweeps(means: Means, drawn: Sequence[Measure]) -> Iterator[Table | Figure]:
    """Yield each sweep's figure, with a panel for each `drawn` measure, and then its table."""
    plain = {measure.key: measure for measure in means.all_measures}
    keys = dict.fromkeys(measure.plain_key for measure in drawn if measure.plain_key in plain)
    panels = [plain[key] for key in keys or ["netconf"]][:_MOST_PANELS]
    for sweep in find_sweeps(means.study):
        yield sweep_figure(means.study, sweep, panels)
        yield sweep_table(means, sweep)


def _scores_table(scores: Scores, *, is_alone: bool) -> Table:
    measure = scores.measure
    return Table(
        "scores" if is_alone else f"by_measure/{slug(measure.key)}",
        "The table as it was read" if is_alone else f"{capitalised(measure.title)} by dataset",
        [
            text_column("dataset"),
            *(Column(a, a, decimals=measure.decimals) for a in scores.algorithms),
        ],
        [
            [name, *mark_best([Cell(value) for value in row], measure.better)]
            for name, row in zip(scores.datasets, scores.values.tolist(), strict=True)
        ],
        "Bold marks the best on a dataset.",
    )


def _tests(comparisons: list[Comparison], alpha: float) -> Iterator[Section]:
    by_measure = [
        item for c in comparisons if c.pairs for item in (diagram(c), significance.pairs_table(c))
    ]
    overview = (
        significance.ranks_table(comparisons),
        significance.friedman_table(comparisons, alpha),
    )
    pairs = [
        significance.posthoc_table(comparisons, alpha),
        significance.wilcoxon_table(comparisons, alpha),
    ]
    folds = further_tests.folds_table(comparisons, alpha)
    yield Section("Tests", [*overview, *by_measure[:1], folds], [*pairs, *by_measure[1:]])
    further = [
        significance.wilcoxon_control_table(comparisons, alpha),
        further_tests.wins_ties_losses_table(comparisons, alpha),
        further_tests.per_dataset_table(comparisons, alpha),
        significance.weighted_table(comparisons),
        further_tests.all_pairs_table(comparisons, alpha),
        further_tests.bayesian_table(comparisons),
    ]
    yield Section("Further tests", folded=further)
