"""Drawing, crossing and mutating GAR-plus's rules."""

import numpy as np

from qarmine.compiling.intrinsics import copy_record
from qarmine.core.bitmap import nth_row
from qarmine.core.chromosome import cover_rule
from qarmine.core.compile import inline, routine
from qarmine.core.cover import fill_bits
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, set_bounds
from qarmine.core.index import Index
from qarmine.core.rng import Rng, below, coin, random, uniform
from qarmine.evolution.columns import extremes
from qarmine.evolution.draws import draw_row, value_or_draw
from qarmine.evolution.population import Population, copy_rule, rule_at
from qarmine.evolution.workspace import NO_TARGET, Workspace, keep_outcome
from qarmine.miners.gar_plus.fitness import evaluate

# The first three are those of the implementation in `rule-mining-algs`.
_NEW_REACH_DIVISOR = 7  # a new interval extends up to range / this on either side
_MUTATION_DIVISOR = 17  # a mutation moves a bound by up to range / this
_RELABEL_ONE_IN = 4  # a mutating label is redrawn with a chance of 1 / this
_MOST_SPANNED_ROWS = 17


@inline
def centre_gene(rng: Rng, index: Index, gene: Gene, row: int) -> None:
    """Give a gene the row's label, or an interval of random width around its value."""
    centre = value_or_draw(rng, index, gene.column, row)
    lowest, highest = extremes(index, gene.column)
    farthest = (highest - lowest) / _NEW_REACH_DIVISOR
    reach = 0.0 if index.columns[gene.column].nominal else uniform(rng, 0, farthest)
    set_bounds(gene, max(centre - reach, lowest), min(centre + reach, highest))


@inline
def cross(
    work: Workspace,
    parents: Population,
    mother: int,
    father: int,
    children: Population,
    child: int,
) -> None:
    """Put two evaluated children in slots `child` and `child + 1`, on their parents' columns."""
    copy_rule(children, child, parents, mother)
    copy_rule(children, child + 1, parents, father)
    has_swapped = False
    for position in range(parents.members[mother].length):
        column = parents.used[mother, position]
        is_shared = parents.genes[father, column].role != UNUSED
        if is_shared and random(work.rng) < work.settings.crossover_probability:
            copy_record(children.genes[child, column], parents.genes[father, column])
            copy_record(children.genes[child + 1, column], parents.genes[mother, column])
            children.genes[child, column].role = parents.genes[mother, column].role
            children.genes[child + 1, column].role = parents.genes[father, column].role
            has_swapped = True
    if has_swapped:
        evaluate(work, children, child)
        evaluate(work, children, child + 1)
    else:
        work.meter[0].spent += 2  # they equal their parents, whose fitness they keep


@inline
def mutate(work: Workspace, population: Population, slot: int) -> bool:
    """Shift the bounds of some intervals and redraw some labels. Says whether anything changed."""
    rng, index = work.rng, work.index
    has_changed = False
    for position in range(population.members[slot].length):
        if random(rng) >= work.settings.mutation_probability:
            continue
        column = population.used[slot, position]
        gene = population.genes[slot, column]
        if not index.columns[column].nominal:
            lowest, highest = extremes(index, column)
            reach = (highest - lowest) / _MUTATION_DIVISOR
            first = min(max(gene.low + uniform(rng, -reach, reach), lowest), highest)
            second = min(max(gene.high + uniform(rng, -reach, reach), lowest), highest)
            set_bounds(gene, min(first, second), max(first, second))
            has_changed = True
        elif below(rng, _RELABEL_ONE_IN) == 0:
            label = value_or_draw(rng, index, column, draw_row(rng, index))
            set_bounds(gene, label, label)
            keep_outcome(work, gene)
            has_changed = True
    return has_changed


@routine
def regroup(work: Workspace, population: Population, slot: int) -> None:
    """Add a column, drop one, or do both. A dropped consequent gives way to the newest column."""
    rng, member = work.rng, population.members[slot]
    genes, used = population.genes[slot], population.used[slot]
    column = work.own.columns[below(rng, len(work.own.columns))]
    if genes[column].role == UNUSED and member.xy and below(rng, 4) > 0:  # three times in four
        _, xy = cover_rule(work.index, work.cover, rule_at(population, slot), 0.0)
        _span_rows(work, xy, genes[column])
        genes[column].role, used[member.length] = ANTECEDENT, column
        member.length += 1
        if coin(rng):
            return
    if member.length > 2:
        first = int(work.target != NO_TARGET)  # a target is at position 0, and must stay
        member.length -= 1
        dropped = first + below(rng, member.length + 1 - first)
        genes[used[dropped]].role, used[dropped] = UNUSED, used[member.length]
        genes[used[0]].role = CONSEQUENT


@inline
def _span_rows(work: Workspace, size: int, gene: Gene) -> None:
    """Give a gene the span of a few random rows of the cover, or the label of the last of them."""
    column = gene.column
    low, high = np.inf, -np.inf
    fill_bits(work.cover, size)
    for _ in range(2 + below(work.rng, _MOST_SPANNED_ROWS - 1)):
        row = nth_row(work.cover.bits, below(work.rng, size))
        value = value_or_draw(work.rng, work.index, column, row)
        low, high = min(low, value), max(high, value)
    if work.index.columns[column].nominal:
        low = high = value
    set_bounds(gene, low, high)
