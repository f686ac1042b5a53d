"""The tables of the tests."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from math import nan

from qarmine.stats import nonparametric
from qarmine.stats.comparison import FRIEDMAN_IS_ROUGH_UP_TO, Comparison
from qarmine.stats.tables.table import Cell, Column, Table, Value, mark_best, text_column
from qarmine.stats.wording import capitalised, listed

Rows = Iterator[dict[str, Value]]

_MEASURE = text_column("measure")
_VERDICT = text_column("verdict")
_DATASETS = Column("datasets", "N", decimals=0)
_P = Column("p", "p")
_HOLM = Column("holm", "Holm p")


def _stacked(
    layout: Table, comparisons: list[Comparison], rows_of: Callable[[Comparison], Rows]
) -> Table:
    """Fill a table with each measure's rows. A column without a heading is only in the CSV."""
    records = [(c.measure, row) for c in comparisons for row in rows_of(c)]
    columns = [_MEASURE, *layout.columns]
    tidy_rows = [[m.key, *(row[c.key] for c in layout.columns)] for m, row in records]
    printed = [column for column in layout.columns if column.heading]
    rows = [[m.heading, *(row[c.key] for c in printed)] for m, row in records]
    tidy = replace(layout, columns=columns, rows=tidy_rows)
    if len(comparisons) == 1:
        title = f"{layout.title}: {comparisons[0].measure.title}"
        rows, n_keys = [row[1:] for row in rows], layout.n_keys
        return replace(layout, title=title, columns=printed, rows=rows, n_keys=n_keys, tidy=tidy)
    n_keys = layout.n_keys + 1
    return replace(layout, columns=[_MEASURE, *printed], rows=rows, n_keys=n_keys, tidy=tidy)


def wilcoxon_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [
        text_column("first"),
        text_column("second"),
        Column("r_plus", "R+", decimals=1),
        Column("r_minus", "R−", decimals=1),
        _P,
        _HOLM,
        Column("wins", "Wins", decimals=0),
        Column("ties", "Ties", decimals=0),
        Column("losses", "Losses", decimals=0),
        Column("median_difference", "Median diff."),
        Column("rank_biserial", "r", decimals=2),
        _VERDICT,
    ]
    note = (
        "R+, wins and the rank-biserial correlation r favour the first algorithm; the median "
        "difference is first minus second. Holm's adjustment is over all pairs of a measure. "
        f"Bold marks an adjusted p ≤ {alpha:g}."
    )
    if logged := [c.measure.title for c in comparisons if c.measure.unbounded]:
        note += f" The test takes the logarithm of {listed(logged)}."
    layout = Table("wilcoxon", "Wilcoxon signed-rank tests", columns, [], note, n_keys=2)
    return _stacked(layout, comparisons, _wilcoxon_rows)


def _wilcoxon_rows(comparison: Comparison) -> Rows:
    for pair in comparison.pairs:
        yield vars(pair.test) | {
            "first": pair.first,
            "second": pair.second,
            "holm": Cell(pair.holm, bold=pair.winner is not None),
            "median_difference": pair.median_difference,
            "rank_biserial": pair.test.rank_biserial,
            "verdict": comparison.pair_verdict(pair),
        }


_UNCORRECTED = [f"uncorrected_{key}" for key in ("chi2", "p", "iman_davenport", "iman_davenport_p")]


def friedman_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [
        _DATASETS,
        Column("algorithms", "k", decimals=0),
        Column("chi2", "χ²", decimals=2),
        Column("chi2_critical", "Critical χ²", decimals=2),
        _P,
        Column("iman_davenport", "F", decimals=2),
        Column("iman_davenport_critical", "Critical F", decimals=2),
        Column("iman_davenport_p", "p of F"),
        Column("kendall_w", "W", decimals=2),
        _VERDICT,
        *(Column(key, "") for key in _UNCORRECTED),
    ]
    note = (
        "Friedman's χ² and Iman and Davenport's F for k algorithms on N datasets, corrected for "
        f"ties, with Kendall's W. F decides, and is approximate for N ≤ {FRIEDMAN_IS_ROUGH_UP_TO}. "
        f"Bold marks p ≤ {alpha:g}."
    )
    layout = Table("friedman", "Friedman and Iman-Davenport tests", columns, [], note, n_keys=0)
    return _stacked(layout, comparisons, _friedman_rows)


def _friedman_rows(c: Comparison) -> Rows:
    if c.omnibus is None:
        return
    chi2_critical, f_critical = nonparametric.critical_values(c.n, c.k, c.alpha)
    uncorrected = astuple(nonparametric.friedman(c.ranks, correct_ties=False))
    yield vars(c.omnibus) | {
        "datasets": c.n,
        "algorithms": c.k,
        "chi2_critical": chi2_critical,
        "iman_davenport_critical": f_critical,
        "iman_davenport_p": Cell(c.omnibus.iman_davenport_p, bold=c.omnibus_rejects),
        "kendall_w": c.kendall_w,
        "verdict": c.omnibus_verdict(),
        **dict(zip(_UNCORRECTED, uncorrected, strict=True)),
    }


def posthoc_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [
        text_column("control"),
        text_column("algorithm"),
        Column("z", "z", decimals=3),
        _P,
        _HOLM,
        Column("finner", "Finner p"),
        Column("holm_threshold", "Holm α"),
        Column("finner_threshold", "Finner α"),
        _VERDICT,
    ]
    note = (
        "A positive z favours the control. Each procedure has its adjusted p and its threshold "
        f"for the raw p. Bold marks a Holm p ≤ {alpha:g} after a significant Iman-Davenport test; "
        "Finner's procedure does not hold the family-wise error, and decides nothing."
    )
    if any(c.contrasts and c.exploratory for c in comparisons):
        note += " A control that was picked for its rank makes the verdicts exploratory."
    layout = Table("posthoc", "Mean ranks against the control", columns, [], note, n_keys=2)
    return _stacked(layout, comparisons, _posthoc_rows)


def _posthoc_rows(comparison: Comparison) -> Rows:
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
    tidy_columns = [_MEASURE, text_column("algorithm"), Column("rank", "Rank"), _DATASETS]
    tidy_rows: list[list[Value]] = [
        [c.measure.key, name, rank, c.n] for c in ranked for name, rank in c.mean_ranks.items()
    ]
    return Table(
        "ranks",
        "Mean ranks",
        [text_column("algorithm"), *(Column("", c.measure.heading, decimals=2) for c in ranked)],
        list(zip(algorithms, *by_measure, strict=True)),
        "Rank 1 is the best on a dataset, and ties share their ranks. Bold marks the best mean.",
        tidy=Table("ranks", "Mean ranks", tidy_columns, tidy_rows),
    )


def pairs_table(comparison: Comparison) -> Table:
    """The matrix of p-values behind a critical difference diagram."""
    cells = {}
    for pair in comparison.pairs:
        for row, column in ((pair.first, pair.second), (pair.second, pair.first)):
            cells[row, column] = Cell(pair.holm, bold=pair.winner == row)
    order = list(comparison.mean_ranks)
    return Table(
        f"pairs/{comparison.measure.key}",
        f"{capitalised(comparison.measure.title)}: pairwise Wilcoxon p-values, adjusted by Holm",
        [text_column("algorithm"), *(Column(name, name) for name in order)],
        [[row, *(cells.get((row, column), nan) for column in order)] for row in order],
        f"Bold marks where the row is better than the column at α = {comparison.alpha:g}.",
    )
