"""Filling a population with rules built around rows that no rule covers yet."""

import numpy as np

from qarmine.algorithms.budget import may_evaluate
from qarmine.algorithms.task import Task
from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import remove_from
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, set_bounds
from qarmine.core.index import ALL_ROWS, value_at
from qarmine.core.rng import below, coin
from qarmine.evolution.columns import ColumnRecord
from qarmine.evolution.draws import draw_uncovered_row, draw_value
from qarmine.evolution.intervals.evaluation import evaluate, find_cover, is_new, tighten_rule
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import MAX_REJECTIONS, NO_TARGET, Workspace, keep_outcome

MIN_POPULATION = 3  # with fewer members, tournaments may never choose two different parents
_RESET_AFTER = 1002  # rejections in a row, after which every row may seed a rule again, as in KEEL
_LONGEST_SHORT_SEED = 5  # antecedent conditions; a greater length is redrawn below this


def fill(
    task: Task,
    work: Workspace,
    population: Population,
    size: int,
    uncovered: Bitmap | None = None,
    *,
    rows_seed_once: bool = False,
) -> int:
    """Put up to `size` different, acceptable rules in the first slots, and return their number.

    Seed rows come from `uncovered` (by default all rows), which loses the rows of each new rule,
    and with `rows_seed_once` the seed row of a rejected rule too. An experiment's budget can cut
    the filling short; a miner's own `max_evaluations` cannot.
    """
    if uncovered is None:
        uncovered = work.index.bitmaps[ALL_ROWS].copy()
    n_found = _fill(work, population, size, uncovered, rows_seed_once)
    if n_found < size and not task.budget.is_cut_off:
        task.note(f"the data offers too few acceptable rules to fill a population of {size}")
    return n_found


@kernel
def uncovered_rows(work: Workspace, population: Population, size: int) -> Bitmap:
    """Find the rows that none of the first `size` rules covers."""
    uncovered = work.index.bitmaps[ALL_ROWS].copy()
    for slot in range(size):
        remove_from(work.cover, find_cover(work, population, slot)[1], uncovered)
    return uncovered


@kernel
def _fill(
    work: Workspace, population: Population, size: int, uncovered: Bitmap, rows_seed_once: bool
) -> int:
    n_found = n_rejected = 0
    while n_found < size and n_rejected < MAX_REJECTIONS and may_evaluate(work.meter):
        row = draw_uncovered_row(work.rng, work.index, uncovered)
        if rows_seed_once:
            bitmap.remove_row(uncovered, row)
        if _try_row(work, population, n_found, row):
            remove_from(work.cover, population.members[n_found].xy, uncovered)
            n_found += 1
            n_rejected = 0
        else:
            n_rejected += 1
            if n_rejected % _RESET_AFTER == 0:
                bitmap.clear(uncovered)  # the next draw refills an empty set with every row
    return n_found


@inline
def _try_row(work: Workspace, population: Population, slot: int, row: int) -> bool:
    """Build a rule around a row, and say whether it is acceptable and unlike the slots before."""
    work.meter[0].spent += 1
    columns, genes, used = work.index.columns, population.genes[slot], population.used[slot]
    length = population.members[slot].length = _choose_columns(work, used, row)
    if length < 2:
        return False
    for position in range(length):
        column, role = used[position], ANTECEDENT if position else CONSEQUENT
        _centre_gene(work, columns[column], genes[column], role, value_at(work.index, column, row))
    keep_outcome(work, genes[used[0]])
    if not evaluate(work, population, slot):
        return False
    tighten_rule(work, population, slot)
    if not is_new(work, population, slot, slot):
        return False
    for position in range(length, len(used)):  # unused genes need bounds, as mutation may use them
        column = used[position]
        centre = draw_value(work.rng, columns[column])
        _centre_gene(work, columns[column], genes[column], UNUSED, centre)
    return True


@inline
def _choose_columns(work: Workspace, used: np.ndarray, row: int) -> int:
    """Put a random few columns first in `used`, and count them. None is blank in the row.

    The first is the consequent's: the target, if there is one.
    """
    n_columns = len(used)
    n_antecedents = 1 + below(work.rng, n_columns - 1)
    if work.settings.short_seeds and n_antecedents > _LONGEST_SHORT_SEED:
        n_antecedents = 1 + below(work.rng, _LONGEST_SHORT_SEED - 1)
    for column in range(n_columns):
        used[column] = column

    n_chosen, n_candidates = 0, n_columns
    while n_chosen <= n_antecedents and n_chosen < n_candidates:
        is_target = n_chosen == 0 and work.target != NO_TARGET
        drawn = work.target if is_target else n_chosen + below(work.rng, n_candidates - n_chosen)
        if not np.isnan(value_at(work.index, used[drawn], row)):
            used[drawn], used[n_chosen] = used[n_chosen], used[drawn]
            n_chosen += 1
        elif is_target:
            break
        else:
            n_candidates -= 1
            used[drawn], used[n_candidates] = used[n_candidates], used[drawn]
    return n_chosen


@routine
def _centre_gene(
    work: Workspace, column: ColumnRecord, gene: Gene, role: int, centre: float
) -> None:
    """Put an interval around a value; a negated antecedent gets one on the value's wider side."""
    gene.role = role
    gene.negated = work.settings.negations and coin(work.rng)
    share_of_range = work.settings.seed_width / work.settings.amplitude_factor
    reach = (column.high - column.low) * (share_of_range / 2)
    low, high = centre - reach, centre + reach
    if column.nominal:
        set_bounds(gene, centre, centre)
    elif gene.negated & (role == ANTECEDENT):
        if centre - column.low > column.high - centre:
            set_bounds(gene, column.low + reach, low)
        else:
            set_bounds(gene, high, column.high - reach)
    else:
        if column.whole:
            low, high = np.trunc(low), np.trunc(high)
        set_bounds(gene, max(low, column.low), min(high, column.high))
