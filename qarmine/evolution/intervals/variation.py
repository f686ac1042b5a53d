"""Crossover, mutation and repair of interval rules."""

import numpy as np

from qarmine.compiling.intrinsics import choose, copy_record
from qarmine.core.bitmap import ONE
from qarmine.core.compile import inline, routine, shared
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, set_bounds
from qarmine.core.rng import Rng, below, coin, random, random_bits
from qarmine.evolution.columns import ColumnRecord, max_width
from qarmine.evolution.draws import draw_between, mutate_bounds
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import NO_TARGET, Workspace, keep_outcome


@shared
def cross(work: Workspace, population: Population, mother: int, father: int, child: int) -> None:
    """Write two children to slots `child` and `child + 1`.

    They start as copies of the parents. Each gene but the consequents swaps with a chance of ½.
    """
    genes, coins = population.genes, np.uint64(0)
    mothers_consequent, fathers_consequent = population.used[mother, 0], population.used[father, 0]
    for column in range(genes.shape[1]):
        coins = coins >> ONE if column % 64 else random_bits(work.rng)  # one draw gives 64 coins
        is_free = (column != mothers_consequent) & (column != fathers_consequent)
        swap = choose(is_free & (coins & ONE == ONE), father - mother, 0)  # from slot to slot
        copy_record(genes[child, column], genes[np.uint64(mother + swap), column])
        copy_record(genes[child + 1, column], genes[np.uint64(father - swap), column])
    if work.settings.moves_bounds:  # once for each column that either parent uses
        for position in range(population.members[mother].length):
            _move_bounds(work, genes, child, population.used[mother, position])
        for position in range(population.members[father].length):
            column = population.used[father, position]
            if genes[mother, column].role == UNUSED:
                _move_bounds(work, genes, child, column)


@routine
def _move_bounds(work: Workspace, genes: np.ndarray, child: int, column: int) -> None:
    """Parent-centred crossover: each bound moves by up to half its distance from the sibling's."""
    first, second = genes[child, column], genes[child + 1, column]
    low_reach, high_reach = abs(first.low - second.low) / 2, abs(first.high - second.high) / 2
    domain = work.index.columns[column]
    if low_reach + high_reach > 0 and not domain.nominal:
        _move_gene(work.rng, domain, first, low_reach, high_reach)
        _move_gene(work.rng, domain, second, low_reach, high_reach)


@inline
def _move_gene(
    rng: Rng, column: ColumnRecord, gene: Gene, low_reach: float, high_reach: float
) -> None:
    low = _draw_near(rng, column, gene.low, low_reach)
    high = _draw_near(rng, column, gene.high, high_reach)
    set_bounds(gene, min(low, high), max(low, high))


@inline
def _draw_near(rng: Rng, column: ColumnRecord, value: float, reach: float) -> float:
    start, stop = max(column.low, value - reach), min(column.high, value + reach)
    return draw_between(rng, column.whole, start, stop)


@inline
def mutate(work: Workspace, population: Population, slot: int) -> None:
    """Perhaps mutate one gene: move a bound or draw another label, then redraw sign and role."""
    rng, settings = work.rng, work.settings
    if random(rng) < settings.mutation_probability:
        column = below(rng, population.genes.shape[1])
        gene, domain = population.genes[slot, column], work.index.columns[column]
        mutate_bounds(rng, domain, gene, max_width(domain, settings.amplitude_factor))
        gene.negated = settings.negations and coin(rng)
        gene.role = below(rng, 3)


@shared
def repair(work: Workspace, population: Population, slot: int) -> None:
    """Make a rule of a child's genes, on the target if there is one. This costs an evaluation."""
    genes = population.genes[slot]
    if work.target != NO_TARGET:
        for gene in genes:
            gene.role = min(gene.role, ANTECEDENT)
        genes[work.target].role = CONSEQUENT
        keep_outcome(work, genes[work.target])
    population.members[slot].length = _repair(work.rng, genes, population.used[slot])
    work.meter[0].spent += 1


@inline
def _repair(rng: Rng, genes: np.ndarray, used: np.ndarray) -> int:
    """Give a rule one consequent and some antecedent, list its columns, and return their number."""
    length = n_consequents = consequent_at = 0
    for column in range(len(genes)):
        role = genes[column].role
        used[np.uint64(length)] = column
        consequent_at = choose(role == CONSEQUENT, length, consequent_at)
        n_consequents += role == CONSEQUENT
        length += role != UNUSED

    if n_consequents > 1:  # keep one of them, each with the same chance
        n_seen = 0
        for position in range(length):
            if genes[used[position]].role == CONSEQUENT:
                genes[used[position]].role = ANTECEDENT
                n_seen += 1
                if below(rng, n_seen) == 0:
                    consequent_at = position
    elif n_consequents == 0:
        consequent_at = below(rng, length) if length > 1 else length
    while length < 2:
        column = below(rng, len(genes))
        if genes[column].role == UNUSED:
            genes[column].role, used[length] = ANTECEDENT, column
            length += 1

    used[0], used[consequent_at] = used[consequent_at], used[0]
    genes[used[0]].role = CONSEQUENT
    return length
