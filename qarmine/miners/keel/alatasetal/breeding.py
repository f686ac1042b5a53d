"""Alatasetal's children: from the two best members, from tournaments, and by mutation."""

import numpy as np

from qarmine.compiling.intrinsics import copy_record
from qarmine.core.compile import inline, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, Gene, set_bounds
from qarmine.core.rng import Rng, below, coin, random
from qarmine.evolution.columns import ColumnRecord, round_if_whole
from qarmine.evolution.draws import draw_between, mutate_bounds
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace
from qarmine.miners.keel.alatasetal.chromosomes import repair_and_set_key
from qarmine.miners.keel.genome import copy_genes

_ATTEMPTS_PER_CHILD = 100  # after this many, a generation goes on with the children it has
_N_FROM_BEST = 4  # the children of the two best members
N_FIELDS = 4  # inversion and blending treat each of these parts of a gene on its own
_ROLE, _SIGN, _LOW, _HIGH = range(N_FIELDS)


@inline
def draw_side(rng: Rng) -> int:
    """Draw the antecedent two times in three, and otherwise the consequent."""
    return ANTECEDENT if below(rng, 3) else CONSEQUENT


@routine
def invert(rng: Rng, column: ColumnRecord, gene: Gene, field: int) -> None:
    """Invert one field: take the next role or label, flip the sign, or move a bound outwards."""
    if field == _ROLE:
        gene.role = (gene.role + 1) % 3
    elif field == _SIGN:
        gene.negated = not gene.negated
    elif column.nominal:
        if field == _LOW:
            label = gene.low + 1 if gene.low < column.high else column.low
            set_bounds(gene, label, label)
    elif field == _LOW:
        low = draw_between(rng, column.whole, column.low, gene.low + column.whole)
        set_bounds(gene, low, gene.high)
    else:
        high = draw_between(rng, column.whole, gene.high, column.high + column.whole)
        set_bounds(gene, gene.low, high)


@inline
def breed_from_best(work: Workspace, population: Population, size: int) -> None:
    """Put four children in the first spare slots: two blends, and two half-inverted blends.

    A blend mixes the two best members in each field in which they differ.
    """
    genes, spare, columns = population.genes, population.spare, work.index.columns
    best, second = genes[population.order[0]], genes[population.order[min(1, size - 1)]]
    blend, inverse = genes[spare[0]], genes[spare[2]]
    n_fields = 0
    copy_genes(blend, best)
    for column in range(len(best)):
        for field in range(N_FIELDS):
            if _differs(best[column], second[column], field):
                _blend(work.rng, columns[column], blend[column], second[column], field)
                n_fields += 1
    if n_fields < 2:
        copy_genes(blend, best)

    copy_genes(inverse, blend)
    n_to_invert = n_fields // 2
    for column in range(len(best)):
        for field in range(N_FIELDS):
            if n_to_invert and _differs(best[column], second[column], field):
                invert(work.rng, columns[column], inverse[column], field)
                n_to_invert -= 1
    for child in (0, 2):  # each is followed by its copy
        population.keys[spare[child + 1]] = repair_and_set_key(work, population, spare[child])
        copy_genes(genes[spare[child + 1]], genes[spare[child]])


@inline
def _differs(first: Gene, second: Gene, field: int) -> bool:
    return (
        first.role != second.role,
        first.negated != second.negated,
        first.low != second.low,
        first.high != second.high,
    )[field]


@inline
def _blend(rng: Rng, column: ColumnRecord, gene: Gene, other: Gene, field: int) -> None:
    """Draw the role or the sign anew, or move a bound halfway to the other gene's."""
    if field == _ROLE:
        gene.role = draw_side(rng)
    elif field == _SIGN:
        gene.negated = coin(rng)
    elif field == _LOW:
        set_bounds(gene, _midpoint(column, gene.low, other.low), gene.high)
    else:
        set_bounds(gene, gene.low, _midpoint(column, gene.high, other.high))


@inline
def _midpoint(column: ColumnRecord, one: float, other: float) -> float:
    return round_if_whole(column, (one + other) / 2)


@inline
def breed(work: Workspace, population: Population, size: int) -> int:
    """Add to the children of `breed_from_best`, by crossings and mutations, and count them all.

    The chance of a mutation grows with the share of the children that equal the best parent.
    """
    rng, spare, wanted = work.rng, population.spare, work.settings.population_size
    best_key = population.keys[population.order[0]]
    n_children, n_like_best = _N_FROM_BEST, 0
    for child in spare[:n_children]:
        n_like_best += population.keys[child] == best_key
    least, most = work.settings.min_mutation_probability, work.settings.max_mutation_probability

    for _ in range(_ATTEMPTS_PER_CHILD * wanted):
        if n_children == wanted:
            break
        if coin(rng):
            if random(rng) < work.settings.crossover_probability:
                child = spare[n_children]
                _cross(work, population, size, child)
                n_like_best += repair_and_set_key(work, population, child) == best_key
                n_children += 1
            continue
        chance = least + (most - least) * n_like_best / n_children
        for parent in population.order[:size]:
            if random(rng) < chance and n_children < wanted:
                child = spare[n_children]
                _mutate(work, population.genes[parent], population.genes[child])
                n_like_best += repair_and_set_key(work, population, child) == best_key
                n_children += 1
                chance = least + (most - least) * n_like_best / n_children
    return n_children


@inline
def _tournament(work: Workspace, population: Population, size: int) -> int:
    """Give the slot of the fittest of some draws. The members are sorted, so that is the first."""
    position = size
    for _ in range(work.settings.tournament_size):
        position = min(position, below(work.rng, size))
    return population.order[position]


@inline
def _cross(work: Workspace, population: Population, size: int, child: int) -> None:
    """Choose two parents by tournament, and give a child each gene from either."""
    genes, rng = population.genes, work.rng
    mother, father = _tournament(work, population, size), _tournament(work, population, size)
    if population.keys[mother] == population.keys[father]:
        father = mother
    for column in range(genes.shape[1]):
        copy_record(genes[child, column], genes[mother if coin(rng) else father, column])


@inline
def _mutate(work: Workspace, parent: np.ndarray, child: np.ndarray) -> None:
    """Copy a parent's genes, then move a bound of one and redraw its side and sign."""
    column = below(work.rng, len(parent))
    domain, gene = work.index.columns[column], child[column]
    copy_genes(child, parent)
    mutate_bounds(work.rng, domain, gene, domain.high - domain.low)
    gene.role, gene.negated = draw_side(work.rng), coin(work.rng)
