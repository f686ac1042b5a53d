"""The sieve on a table: which outcomes there are, and a search for each."""

from functools import partial

import numpy as np

from qarmine.algorithms.task import YES, Task
from qarmine.miners.sieve.outcome import Outcome, amount_of, classes_of, rank_of, yes_or_no
from qarmine.miners.sieve.outcome.comparison import AskedComparison, Comparison
from qarmine.miners.sieve.prepare.bins import Bins, gather_bins, new_terms
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.refine.open_search import OpenSearch
from qarmine.miners.sieve.refine.search import Setting, TargetSearch
from qarmine.miners.sieve.screen.columns import screen_outcomes
from qarmine.miners.sieve.screen.interactions import find_interactions
from qarmine.miners.sieve.significance.tester import Tester
from qarmine.profiling.sampling import sample_rows
from qarmine.rules.answers.reversals import Reversals

_MOST_CELLS = 3_000_000  # that are searched, unless these rows have more:
# With a target, and without:
_SEARCHED_ROWS = {True: 50_000, False: 10_000}  # at the least; all rows are tested
_MOST_CLASSES = {True: 64, False: 8}  # of a column, the commonest


def table_searches(
    task: Task, table: Prepared, max_terms: int, alpha: float
) -> tuple[list[TargetSearch], int, bool]:
    """Give a search for each outcome, the number of searched rows, and whether one is a target."""
    results = np.flatnonzero(table.consequents).tolist()
    has_target = task.target is not None or len(results) == 1
    # A rare class keeps all its rows. That changes no odds ratio, and so misleads no model.
    has_classes = has_target and not (table.is_number(results[0]) or task.question.options)
    classes = table.bins[results[0]] if has_classes else None
    # More rows show rarer rules. That costs little with one outcome, or beside a long reading.
    n_cells = min(table.bins.size // 4, _MOST_CELLS) * (has_target or task.dataset.is_sample)
    n_rows = max(_SEARCHED_ROWS[has_target], n_cells // len(table.bins))
    rows = sample_rows(table.bins, n_rows, classes)
    bins = gather_bins(table.cuts, table.own_bins.take(rows, axis=1))
    is_asked = bool(task.question.options)
    comparison = AskedComparison(table, bins, rows, task) if is_asked else Comparison(table, bins)
    tester = Tester(table, bins, comparison, max_terms, alpha)
    setting = Setting(table, bins, tester, max_terms, np.zeros(len(rows), bool))

    if task.has_outcome:
        outcomes = [yes_or_no(bins, new_terms(bins, (results[0], YES, YES + 1, 0)), signs=(1,))]
    else:
        outcomes = [own for c in results for own in _outcomes_of(table, bins, c, has_target)]
        outcomes.sort(key=lambda own: own.is_number)  # interactions are tried for the first
    outcomes = list(map(comparison.asked, outcomes))
    promises = screen_outcomes(table, bins, outcomes).tolist()
    gains, corners = zip(*find_interactions(table, bins, outcomes, max_terms), strict=True)
    # An interaction that is much weaker than a plain rule would not be chosen.
    seeds = [c * int(2 * g > p) for c, g, p in zip(corners, gains, promises, strict=True)]
    if has_target:
        return list(map(partial(TargetSearch, setting), outcomes, seeds)), len(rows), True
    search = partial(OpenSearch, setting, reversals=Reversals(task.dataset.take_rows(rows)))
    return list(map(search, outcomes, seeds, map(max, promises, gains))), len(rows), False


def _outcomes_of(table: Prepared, bins: Bins, column: int, has_target: bool) -> list[Outcome]:
    if not table.is_number(column):
        return classes_of(table, bins, column, _MOST_CLASSES[has_target])
    is_amount = has_target and table.features[column].attribute.kind != "nominal"
    return [amount_of(table, column) if is_amount else rank_of(table, column)]
