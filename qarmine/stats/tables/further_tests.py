"""The tables of further tests that referees ask for.

Only the test over folds enters the verdict, and only on a single dataset.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, groupby
from math import nan

from qarmine.stats.inference.bayesian import DRAWS, PRIOR_WEIGHT
from qarmine.stats.inference.comparison import NOT_SHOWN, Comparison
from qarmine.stats.inference.posthoc import all_pairs
from qarmine.stats.prose.conclusions import control_notes
from qarmine.stats.study import grouped
from qarmine.stats.tables.stacking import HOLM, VERDICT, P, StackedRows, stacked
from qarmine.stats.tables.table import Cell, Column, Marked, Table, csv_column, text_column
from qarmine.wording import number

_PAIR = [text_column("first"), text_column("second")]
_CONTROL, _RIVAL = text_column("control"), text_column("algorithm")
_ADJUSTED = ("shaffer", "nemenyi", "conover")
_LIKELY = 0.95
_WINS, _LOSES = "↑", "↓"


def all_pairs_table(comparisons: list[Comparison], alpha: float) -> Table:
    columns = [
        *_PAIR,
        P,
        *(Column(key, key.capitalize()) for key in _ADJUSTED),
        csv_column("conover_unadjusted"),
        Column("rank_difference", "Rank diff.", decimals=2),
    ]
    note = (
        "The p of a difference in mean ranks; that p adjusted by Shaffer's static procedure; "
        "Nemenyi's p; and Conover's, adjusted by Holm. A negative difference favours the first. "
        f"Bold marks p ≤ {alpha:g} after a significant Iman-Davenport test."
    )
    layout = Table("all_pairs", "Mean ranks of all pairs", columns, [], note, n_keys=2)
    return stacked(layout, comparisons, _all_pairs_rows)


def _all_pairs_rows(comparison: Comparison) -> StackedRows:
    if comparison.omnibus is None:
        return
    found = all_pairs(comparison.ranks)
    for place, (first, second) in enumerate(combinations(comparison.algorithms, 2)):
        p = {key: values[place] for key, values in found.items()}
        yield {
            "first": first,
            "second": second,
            "rank_difference": comparison.mean_ranks[first] - comparison.mean_ranks[second],
            **p,
            **{
                key: Cell(p[key], bold=comparison.omnibus_rejects and p[key] <= comparison.alpha)
                for key in _ADJUSTED
            },
        }


def bayesian_table(comparisons: list[Comparison]) -> Table:
    columns = [
        *_PAIR,
        *(Column(key, key.capitalize(), decimals=3) for key in ("better", "equivalent", "worse")),
        Column("rope", "ROPE"),
    ]
    note = (
        "The probability that the first is better than the second, equivalent to it or worse. "
        "Differences up to the ROPE are equivalent; where logarithms are tested it is a share of "
        f"the smaller value. The prior has weight {PRIOR_WEIGHT} at zero, and {DRAWS:,} draws "
        f"leave a standard error of up to 0.005. Bold marks {_LIKELY} or more."
    )
    layout = Table("bayesian", "Bayesian signed-rank tests", columns, [], note, n_keys=2)
    return stacked(layout, comparisons, _bayesian_rows)


def _bayesian_rows(comparison: Comparison) -> StackedRows:
    if comparison.too_large_for_bayesian:
        return
    for pair in comparison.pairs:
        chances = comparison.chances(pair)._asdict()
        cells = {key: Cell(p, bold=p >= _LIKELY) for key, p in chances.items()}
        yield {"first": pair.first, "second": pair.second, "rope": comparison.measure.rope, **cells}


def folds_table(comparisons: list[Comparison], alpha: float) -> Table:
    tests = [Column("folds", "Folds", decimals=0), Column("t", "t", decimals=2), P, HOLM, VERDICT]
    note = (
        "Nadeau and Bengio's t-test, which allows for the rows that folds share. A positive t "
        "favours the first. Holm's adjustment is over the pairs of a dataset, and bold marks an "
        f"adjusted p ≤ {alpha:g}. This shows what holds on these datasets, and not on others."
    )
    columns = [text_column("dataset"), *_PAIR, *tests]
    layout = Table("folds", "Corrected t-tests over folds", columns, [], note, n_keys=3)
    return stacked(layout, comparisons, _fold_rows)


def _fold_rows(comparison: Comparison) -> StackedRows:
    for pair in comparison.fold_pairs:
        yield vars(pair) | {
            **pair.test._asdict(),
            "holm": Cell(pair.holm, bold=pair.winner is not None),
            "verdict": f"{pair.winner} is better" if pair.winner else NOT_SHOWN,
        }


def wins_ties_losses_table(comparisons: list[Comparison], alpha: float) -> Table:
    """Count the datasets on which the control's seeds win, tie and lose against each rival's."""
    columns = [
        _CONTROL,
        _RIVAL,
        *(Column(key, key.capitalize(), decimals=0) for key in ("wins", "ties", "losses")),
        Column("too_few_seeds", "Too few seeds", decimals=0),
    ]
    note = (
        "Datasets on which the control is shown to win or lose; other tested ones are ties. "
        + _seeds_note(comparisons, alpha)
    )
    title = "Wins, ties and losses of the control"
    layout = Table("wins_ties_losses", title, columns, [], note, n_keys=2)
    return stacked(layout, comparisons, _tally_rows)


def per_dataset_table(comparisons: list[Comparison], alpha: float) -> Table:
    """The tests over seeds: printed with a column for each rival, and in CSV with a row."""
    rivals = dict.fromkeys(test.algorithm for c in comparisons for test in c.seed_tests)
    dataset = text_column("dataset")
    wide = [dataset, _CONTROL, *(Column(_rival_key(name), name) for name in rivals)]
    long = [dataset, _CONTROL, _RIVAL, P, HOLM, VERDICT, csv_column("superiority")]
    note = (
        f"Adjusted p-values; {_WINS} the control is shown to be better, and {_LOSES} worse. "
        + _seeds_note(comparisons, alpha)
    )
    layout = Table("per_dataset", "Each dataset over its seeds", wide, [], note)
    tidy = stacked(replace(layout, columns=long), comparisons, _seed_test_rows).tidy
    return replace(stacked(layout, comparisons, _dataset_rows), tidy=tidy)


def _seeds_note(comparisons: list[Comparison], alpha: float) -> str:
    method = (
        "Within a dataset, the exact rank-sum test over seeds, with Holm's adjustment over the "
        f"rivals, at α = {alpha:g}. Folds are averaged within a seed, and a seed without rules "
        "ranks last. This shows what holds on these datasets, and not on others."
    )
    tested = [c for c in comparisons if c.seed_tests]
    return " ".join([method, *control_notes(comparisons, tested)])


def _rival_key(name: str) -> str:
    """A column's key that stays apart from "dataset" and "control", whatever a rival is called."""
    return f"of {name}"


def _dataset_rows(comparison: Comparison) -> StackedRows:
    """A row for each dataset that has seeds enough."""
    for dataset, tests in groupby(comparison.seed_tests, lambda test: test.dataset):
        marks = {comparison.control: _WINS, None: ""}
        cells = {
            _rival_key(test.algorithm): Marked(number(test.holm), marks.get(test.winner, _LOSES))
            for test in tests
            if not test.too_few_seeds
        }
        if cells:
            yield defaultdict(lambda: nan, dataset=dataset, control=comparison.control, **cells)


def _seed_test_rows(comparison: Comparison) -> StackedRows:
    for seed_test in comparison.seed_tests:
        yield {
            "dataset": seed_test.dataset,
            "control": comparison.control,
            "algorithm": seed_test.algorithm,
            "p": seed_test.test.p,
            "holm": seed_test.holm,
            "verdict": comparison.seed_verdict(seed_test),
            "superiority": seed_test.test.superiority,
        }


def _tally_rows(comparison: Comparison) -> StackedRows:
    for rival, tests in grouped((test.algorithm, test) for test in comparison.seed_tests).items():
        winners = Counter(test.winner for test in tests)
        n_untested = sum(test.too_few_seeds for test in tests)
        yield {
            "control": comparison.control,
            "algorithm": rival,
            "wins": winners[comparison.control],
            "ties": winners[None] - n_untested,
            "losses": winners[rival],
            "too_few_seeds": n_untested,
        }
