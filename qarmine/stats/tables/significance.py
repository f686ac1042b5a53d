"""The tables of the tests."""

from collections.abc import Iterator
from dataclasses import astuple
from math import isnan, nan

import numpy as np

from qarmine.stats.inference import nonparametric, weighted
from qarmine.stats.inference.comparison import FRIEDMAN_IS_ROUGH_UP_TO, Comparison, Pair
from qarmine.stats.prose.conclusions import NO_RULES, control_notes
from qarmine.stats.tables.stacking import DATASETS, HOLM, MEASURE, VERDICT, P, StackedRows, stacked
from qarmine.stats.tables.table import (
    Cell,
    Column,
    Table,
    Value,
    csv_column,
    mark_best,
    text_column,
)
from qarmine.store.filenames import slug
from qarmine.wording import capitalised, listed

_SIGNED_RANKS = [
    Column("r_plus", "R+", decimals=1),
    Column("r_minus", "R−", decimals=1),
    P,
    HOLM,
    Column("wins", "Wins", decimals=0),
    Column("ties", "Ties", decimals=0),
    Column("losses", "Losses", decimals=0),
    Column("median_difference", "Median diff."),
    Column("rank_biserial", "r", decimals=2),
    VERDICT,
]
_UNCORRECTED = [f"uncorrected_{key}" for key in ("chi2", "p", "iman_davenport", "iman_davenport_p")]
_WEIGHTED = [
    Column("aligned_ranks", "Aligned ranks T", decimals=2),
    Column("aligned_ranks_p", "p of T"),
    Column("quade", "Quade's F", decimals=2),
    Column("quade_p", "p of F"),
]


def wilcoxon_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [text_column("first"), text_column("second"), *_SIGNED_RANKS]
    note = _wilcoxon_note(comparisons, "all pairs of a measure", alpha)
    layout = Table("wilcoxon", "Wilcoxon signed-rank tests", columns, [], note, n_keys=2)
    return stacked(layout, comparisons, lambda c: _wilcoxon_rows(c, c.pairs))


def wilcoxon_control_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [text_column("control"), text_column("algorithm"), *_SIGNED_RANKS]
    note = _wilcoxon_note(comparisons, "the pairs with the declared control", alpha)
    layout = Table("wilcoxon_control", "Wilcoxon tests of the control", columns, [], note, n_keys=2)
    return stacked(layout, comparisons, lambda c: _wilcoxon_rows(c, c.control_pairs))


def _wilcoxon_note(comparisons: list[Comparison], pairs: str, alpha: float) -> str:
    note = (
        "R+, wins and the rank-biserial correlation r favour the first algorithm; the median "
        f"difference is first minus second. Holm's adjustment is over {pairs}. "
        f"Bold marks an adjusted p ≤ {alpha:g}."
    )
    if logged := [c.measure.title for c in comparisons if c.measure.unbounded]:
        note += f" The test takes the logarithm of {listed(logged)}."
    if any(c.scores.empty.any() for c in comparisons):
        note += f" {NO_RULES}"
    return note


def _wilcoxon_rows(comparison: Comparison, pairs: list[Pair]) -> StackedRows:
    """The rows of both tables of Wilcoxon tests, which have different names for a pair's sides."""
    for pair in pairs:
        yield vars(pair.test) | {
            **dict.fromkeys(("first", "control"), pair.first),
            **dict.fromkeys(("second", "algorithm"), pair.second),
            "holm": Cell(pair.holm, bold=pair.winner is not None),
            "median_difference": pair.median_difference,
            "rank_biserial": pair.test.rank_biserial,
            "verdict": comparison.pair_verdict(pair),
        }


def friedman_table(comparisons: list[Comparison], alpha: float) -> Table:
    has_exact = any(c.omnibus and not isnan(c.exact_p) for c in comparisons)
    columns = [
        DATASETS,
        Column("algorithms", "k", decimals=0),
        Column("chi2", "χ²", decimals=2),
        Column("chi2_critical", "Critical χ²", decimals=2),
        P,
        Column("iman_davenport", "F", decimals=2),
        Column("iman_davenport_critical", "Critical F", decimals=2),
        Column("iman_davenport_p", "p of F"),
        Column("kendall_w", "W", decimals=2),
        VERDICT,
        *map(csv_column, (*_UNCORRECTED, *(column.key for column in _WEIGHTED))),
        Column("exact_p", "Exact p").printed_if(has_exact),
    ]
    note = (
        "Friedman's χ² and Iman and Davenport's F for k algorithms on N datasets, corrected for "
        f"ties, with Kendall's W. F decides, and is approximate for N ≤ {FRIEDMAN_IS_ROUGH_UP_TO}. "
        f"Bold marks p ≤ {alpha:g}."
    )
    if has_exact:
        note += " Where there is an exact p, it must agree."
    layout = Table("friedman", "Friedman and Iman-Davenport tests", columns, [], note, n_keys=0)
    return stacked(layout, comparisons, _friedman_rows)


def _friedman_rows(comparison: Comparison) -> StackedRows:
    if comparison.omnibus is None:
        return
    chi2_critical, f_critical = nonparametric.critical_values(
        comparison.n, comparison.k, comparison.alpha
    )
    uncorrected = astuple(nonparametric.friedman(comparison.ranks, correct_ties=False))
    aligned, quade = weighted.aligned_ranks(comparison.merits), weighted.quade(comparison.merits)
    yield vars(comparison.omnibus) | {
        "datasets": comparison.n,
        "algorithms": comparison.k,
        "chi2_critical": chi2_critical,
        "iman_davenport_critical": f_critical,
        "iman_davenport_p": Cell(
            comparison.omnibus.iman_davenport_p, bold=comparison.omnibus_rejects
        ),
        "kendall_w": comparison.kendall_w,
        "exact_p": comparison.exact_p,
        "verdict": comparison.omnibus_verdict(),
        **dict(zip(_UNCORRECTED, uncorrected, strict=True)),
        "aligned_ranks": aligned.statistic,
        "aligned_ranks_p": aligned.p,
        "quade": quade.statistic,
        "quade_p": quade.p,
    }


def weighted_table(comparisons: list[Comparison]) -> Table:
    title = "Aligned ranks and Quade tests"
    note = "Both also weigh the size of the differences. Neither decides a verdict."
    layout = Table("aligned_quade", title, [DATASETS, *_WEIGHTED], [], note, n_keys=0)
    return stacked(layout, comparisons, _friedman_rows)


def posthoc_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [
        text_column("control"),
        text_column("algorithm"),
        Column("z", "z", decimals=3),
        P,
        HOLM,
        Column("finner", "Finner p"),
        Column("holm_threshold", "Holm α"),
        Column("finner_threshold", "Finner α"),
        VERDICT,
    ]
    note = (
        "A positive z favours the control. Each procedure has its adjusted p and its threshold "
        f"for the raw p. Bold marks a Holm p ≤ {alpha:g} after a significant Iman-Davenport test; "
        "Finner's procedure does not hold the family-wise error, and decides nothing."
    )
    note = " ".join([note, *control_notes(comparisons, [c for c in comparisons if c.contrasts])])
    layout = Table("posthoc", "Mean ranks against the control", columns, [], note, n_keys=2)
    return stacked(layout, comparisons, _posthoc_rows)


def _posthoc_rows(comparison: Comparison) -> StackedRows:
    for contrast in comparison.contrasts:
        yield vars(contrast) | {
            "control": comparison.control,
            "holm": Cell(contrast.holm, bold=contrast.winner is not None),
            "verdict": comparison.contrast_verdict(contrast),
        }


def ranks_table(comparisons: list[Comparison]) -> Table:
    ranked = [comparison for comparison in comparisons if comparison.mean_ranks]
    algorithms = ranked[0].given.algorithms if ranked else []
    by_measure = [
        mark_best([Cell(c.mean_ranks.get(name, nan)) for name in algorithms], "lower")
        for c in ranked
    ]
    tidy_columns = [MEASURE, text_column("algorithm"), Column("rank", "Rank"), DATASETS]
    tidy_columns += map(csv_column, ("aligned_rank", "quade_rank"))
    tidy_rows = [row for c in ranked for row in _rank_rows(c)]
    return Table(
        "ranks",
        "Mean ranks",
        [text_column("algorithm"), *(Column("", c.measure.heading, decimals=2) for c in ranked)],
        list(zip(algorithms, *by_measure, strict=True)),
        "Rank 1 is the best on a dataset, and ties share their ranks. Bold marks the best mean.",
        tidy=Table("ranks", "Mean ranks", tidy_columns, tidy_rows),
    )


def _rank_rows(comparison: Comparison) -> Iterator[list[Value]]:
    further = np.full((2, comparison.k), nan)
    if comparison.omnibus:
        further[:] = [t(comparison.merits).ranks for t in (weighted.aligned_ranks, weighted.quade)]
    for name, rank in comparison.mean_ranks.items():
        aligned, quade = further[:, comparison.algorithms.index(name)].tolist()
        yield [comparison.measure.key, name, rank, comparison.n, aligned, quade]


def pairs_table(comparison: Comparison) -> Table:
    """The matrix of p-values behind a critical difference diagram."""
    cells = {}
    for pair in comparison.pairs:
        for row, column in ((pair.first, pair.second), (pair.second, pair.first)):
            cells[row, column] = Cell(pair.holm, bold=pair.winner == row)
    order = list(comparison.mean_ranks)
    return Table(
        f"pairs/{slug(comparison.measure.key)}",
        f"{capitalised(comparison.measure.title)}: pairwise Wilcoxon p-values, adjusted by Holm",
        [text_column("algorithm"), *(Column(name, name) for name in order)],
        [[row, *(cells.get((row, column), nan) for column in order)] for row in order],
        f"Bold marks where the row is better than the column at α = {comparison.alpha:g}.",
    )
