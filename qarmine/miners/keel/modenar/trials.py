"""Differential evolution: a mutant from three donors, then a trial that challenges a parent."""

import numpy as np

from qarmine.algorithms.budget import may_evaluate
from qarmine.compiling.intrinsics import copy_record, signed
from qarmine.core.compile import inline
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.gene import UNUSED, Gene, set_bounds
from qarmine.core.rng import Rng, draw_to_front, normal, random
from qarmine.evolution.columns import ColumnRecord, round_if_whole
from qarmine.evolution.dominance import dominates
from qarmine.evolution.draws import draw_value
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Settings, Workspace
from qarmine.miners.keel.modenar.vectors import (
    FIRST_STAND_IN,
    MUTANT,
    N_STAND_INS,
    TRIAL,
    draw_around_row,
    evaluate,
    objectives_of,
)

# How many times KEEL retries each draw before it accepts a bad one.
_BOUND_TRIES = 16  # for bounds inside the column's domain
_MUTANT_TRIES = 16  # for a mutant that covers a row
_TRIAL_TRIES = 21  # for a trial that covers a row


@inline
def make_mutant(work: Workspace, population: Population, n_parents: int) -> int:
    """Fill the slot MUTANT with a random parent's roles and new bounds; give that parent's slot.

    The bounds come from three donors, which are drawn again until the mutant covers a row. On the
    last try the parent is a new rule, and the mutant stays whatever it covers.
    """
    order, genes, mutant = population.order, population.genes, population.genes[MUTANT]
    for n_failed in range(_MUTANT_TRIES + 1):
        is_last = n_failed == _MUTANT_TRIES or not may_evaluate(work.meter)
        draw_to_front(work.rng, order, n_parents, min(N_STAND_INS, n_parents))
        for place in range(N_STAND_INS):  # the parent, then the donors
            if place >= n_parents or (is_last and place == 0):
                draw_around_row(work, population, FIRST_STAND_IN + place)
        parent = FIRST_STAND_IN if is_last else signed(order[0])
        base = _donor(order, n_parents, 1)
        plus = _donor(order, n_parents, 2)
        minus = _donor(order, n_parents, 3)

        work.meter[0].spent += 1
        size = EVERY_ROW
        for is_used in (True, False):  # only the genes in use can fail, so they go first
            for column in range(len(mutant)):
                gene, role = mutant[column], genes[parent, column].role
                if (role != UNUSED) == is_used and (size or is_last):
                    donors = genes[base, column], genes[plus, column], genes[minus, column]
                    _add_difference(work.rng, work.index.columns[column], gene, donors)
                    gene.role = role
                    if is_used:
                        size = narrow(work.index, work.cover, size, gene)
        if size or is_last:
            break
    for column in range(len(mutant)):
        _pull_halfway_back(work.index.columns[column], mutant[column])
    return parent


@inline
def _donor(order: np.ndarray, n_parents: int, place: int) -> int:
    return signed(order[place]) if place < n_parents else FIRST_STAND_IN + place


@inline
def _add_difference(
    rng: Rng, column: ColumnRecord, gene: Gene, donors: tuple[Gene, Gene, Gene]
) -> None:
    """Set each bound to base + G × (plus − minus) for a normal G, if possible inside the domain."""
    base, plus, minus = donors
    if column.nominal:
        label = draw_value(rng, column)
        set_bounds(gene, label, label)
        return
    low, high = column.low, column.high
    for _ in range(_BOUND_TRIES):
        last_low, last_high = low, high
        one = base.low + _step(rng, column, plus.low - minus.low)
        other = base.high + _step(rng, column, plus.high - minus.high)
        low, high = min(one, other), max(one, other)
        if (low >= column.low) & (high <= column.high):
            break
    else:  # KEEL then repairs the bounds of the try before the last
        low = (last_low + column.low) / 2 if last_low < column.low else low
        high = (last_high + column.high) / 2 if last_high > column.high else high
    set_bounds(gene, low, high)


@inline
def _step(rng: Rng, column: ColumnRecord, difference: float) -> float:
    return round_if_whole(column, normal(rng) * difference)


@inline
def _pull_halfway_back(column: ColumnRecord, gene: Gene) -> None:
    """Move a bound that lies outside the domain halfway to its edge."""
    low, high = min(gene.low, gene.high), max(gene.low, gene.high)
    low, high = max(low, (low + column.low) / 2), min(high, (high + column.high) / 2)
    if (low != gene.low) | (high != gene.high):
        set_bounds(gene, low, high)


@inline
def make_trial(work: Workspace, population: Population, parent: int) -> None:
    """Fill the slot TRIAL with a mix of the mutant and its parent that covers some row."""
    genes, rate = population.genes, work.settings.crossover_probability
    later_rate = rate + (1 - rate) / (genes.shape[1] - 1)  # KEEL's, for all columns but the first
    for _ in range(_TRIAL_TRIES):
        for column in range(genes.shape[1]):
            source = MUTANT if random(work.rng) < (later_rate if column else rate) else parent
            copy_record(genes[TRIAL, column], genes[source, column])
        if evaluate(work, population, TRIAL):
            return
    draw_around_row(work, population, TRIAL)


@inline
def trial_wins(settings: Settings, objectives: np.ndarray, parent: int) -> bool:
    trial, old = objectives_of(objectives, TRIAL), objectives_of(objectives, parent)
    return dominates(trial, old) or _weighted(settings, trial) > _weighted(settings, old)


@inline
def _weighted(settings: Settings, point: tuple[float, float, float, float]) -> float:
    support, confidence, comprehensibility, narrowness = point
    return (
        settings.support_weight * support
        + settings.confidence_weight * confidence
        + settings.comprehensibility_weight * comprehensibility
        + settings.amplitude_weight * narrowness
    )
