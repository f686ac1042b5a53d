"""Growing a rule: its terms are refined in turn, and further ones are added while they pay."""

import numpy as np

from qarmine.compiling.intrinsics import copy_record
from qarmine.core.compile import kernel, routine, shared
from qarmine.miners.sieve.outcome.model import RESIDUAL, TINY, WEIGHT, Residuals
from qarmine.miners.sieve.outcome.worth import FURTHER_CONDITION, rule_cost, share_of, worth_of
from qarmine.miners.sieve.prepare.bins import MAX_TERMS, Bins, Term, mark_bins
from qarmine.miners.sieve.refine.terms import MOST_TURNS, Scratch, choose_term
from qarmine.miners.sieve.screen.columns import clear, judge_column
from qarmine.miners.sieve.significance.costs import Levels, cost_of

_UNREFINED = 0.9  # the share of a rule's worth that it must keep with a further term, at first
_TRIED_COLUMNS = 3  # for a further term, of those that screen best


@kernel
def screen_columns(bins: Bins, residuals: Residuals, work: Scratch, is_free: np.ndarray) -> None:
    """Set `work.gains` to about what each free column alone would gain."""
    for row in range(len(work.listed)):
        work.listed[row] = row
    _screen(bins, residuals, work, len(work.listed), is_free)


@kernel
def grow(
    bins: Bins,
    residuals: Residuals,
    work: Scratch,
    levels: Levels,
    is_free: np.ndarray,
    families: np.ndarray,
    seed: np.ndarray,
    sign: int,
    max_terms: int,
) -> np.ndarray:
    """Grow an antecedent from a `seed`. A seed of one term needs only its column.

    Sets `work.stages` to the terms at each length, and returns the worth at each, or 0. `is_free`
    marks the columns that may join, of which a rule takes one from each of the `families`.
    """
    worths, may_join = np.zeros(max_terms), is_free.copy()
    stages, terms, trial = work.stages, work.terms, work.terms[MAX_TERMS:]
    for row in range(len(work.failures)):
        work.failures[row] = 0
    for position in range(len(seed)):
        copy_record(terms[position], seed[position])
        _apply(bins, work, position, terms[position])

    for length in range(len(seed), max_terms + 1):
        gain = _refine(bins, residuals, work, levels, terms[:length], sign)
        if gain == 0 and length > 1:
            break
        share, cost = FURTHER_CONDITION * (length - 1), levels.column * (length - 1)
        for position in range(length):
            copy_record(stages[length - 1, position], terms[position])
            share += share_of(bins, terms[position])
            cost += cost_of(bins, terms[position])
            for column in range(len(may_join)):
                may_join[column] &= families[column] != families[terms[position].column]
        worths[length - 1] = max(worth_of(gain, share, rule_cost(cost)), 0.0)
        if length == max_terms or (length > 1 and worths[length - 1] <= worths[length - 2]):
            break

        # Refining the other terms may add a little to what a further one brings.
        n_listed, least = _list_rows(work, length), _UNREFINED * worths[length - 1]
        best = least
        _screen(bins, residuals, work, n_listed, may_join)
        for _ in range(_TRIED_COLUMNS):
            for column in range(len(may_join)):
                if column == 0 or work.gains[column] > work.gains[trial[0].column]:
                    trial[0].column = column
            if work.gains[trial[0].column] <= max(FURTHER_CONDITION * gain / 2, levels.further):
                break
            work.gains[trial[0].column] = 0
            worth = choose_term(bins, residuals, work, n_listed, sign, levels.further, trial[0])[0]
            if worth > best:
                best = worth
                copy_record(terms[length], trial[0])
        if best == least:
            break
        _apply(bins, work, length, terms[length])
    return worths


@routine
def _refine(
    bins: Bins, residuals: Residuals, work: Scratch, levels: Levels, terms: np.ndarray, sign: int
) -> float:
    """Give each term its best form in turn, until none moves. Returns the gain, or 0."""
    level, n_settled, gain = levels.further if len(terms) > 1 else levels.single, 0, 0.0
    for turn in range(MOST_TURNS * len(terms)):
        position = turn % len(terms)
        n_listed = _list_rows(work, position)
        before = gain
        gain = choose_term(bins, residuals, work, n_listed, sign, level, terms[position])[1]
        _apply(bins, work, position, terms[position])
        n_settled = n_settled + 1 if abs(gain - before) < TINY * gain else 1
        if n_settled == len(terms) or gain == 0:
            break
    return gain


@shared
def _apply(bins: Bins, work: Scratch, position: int, term: Term) -> None:
    """Note the rows in which the term at this position fails."""
    mark_bins(bins, term, work.holds)
    bit, cells, failures = np.uint8(1 << position), bins.fine[term.column], work.failures
    for row in range(len(cells)):
        failures[row] = (failures[row] | bit) ^ (bit * work.holds[cells[row]])


@routine
def _list_rows(work: Scratch, position: int) -> int:
    """List the rows in which every term holds, but for the one at this position."""
    n_listed, others = 0, ~np.uint8(1 << position)
    for row in range(len(work.failures)):
        work.listed[np.uint64(n_listed)] = row
        n_listed += work.failures[row] & others == 0
    return n_listed


@shared
def _screen(
    bins: Bins, residuals: Residuals, work: Scratch, n_listed: int, is_free: np.ndarray
) -> None:
    for column in range(len(is_free)):
        work.gains[column] = 0
        if is_free[column]:
            clear(work.rough, bins.n_coarse[column])
            for row in work.listed[:n_listed]:
                own = bins.coarse[column, row] + np.uint64(1)
                work.rough[own, 0] += np.float32(residuals.rows[row, RESIDUAL])
                work.rough[own, 1] += np.float32(residuals.rows[row, WEIGHT])
            judge_column(bins, column, work.rough, work.gains[column : column + 1])
