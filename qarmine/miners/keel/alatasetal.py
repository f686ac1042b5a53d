"""Alatasetal.

Alatas and Akin (2006) use a genetic algorithm for positive and negative interval rules with any
number of conditions on either side. Its fitness rewards support and confidence, and penalises
length, width, and rows that a parent covers with the same columns. The first population comes from
a few random rules, whose segments are *inverted* in every combination: each gene there changes its
role and sign, and widens. Each generation breeds from its two best members, then by tournaments and
by mutation, which grows more likely as children come to equal the best. The result is the last
population, with each interval tightened to its rule's rows.

Kept from KEEL, so that results can be compared with its own:

- Widths count in their own units and the penalty counts rows, so the results depend on units and
  on the size of the table. On a large table rare rules win, and there may be none to report.
- A gene's random role is antecedent two times in three, and never "unused": only inversion drops a
  condition. With three equal chances the rules are shorter and far more often trivial.
- The two best members give two different children, twice each, where the paper has four.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- Reported measures are recounted, so that they are true of the printed rule. KEEL prints those from
  before the tightening.
- Only rules that select the same rows are redundant. KEEL also deletes some that differ.
- A gene on labels always tests exactly one label. KEEL's can hold none or all, yet print as one.
- All duplicates are removed; KEEL spares one that follows its original. A negated interval does not
  count as a duplicate of its positive mirror image. Both changes are simpler.
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, MaxEvaluations, Weight
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record, signed
from qarmine.core import bitmap
from qarmine.core.chromosome import cover_rule
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import add_to
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, copy_genes, locate, set_bounds
from qarmine.core.lists import copy_to
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, coin, random
from qarmine.evolution.columns import ColumnRecord, round_if_whole
from qarmine.evolution.decoding import MIN_REPORTED_SUPPORT, as_rules
from qarmine.evolution.draws import draw_between, draw_interval, mutate_bounds
from qarmine.evolution.intervals.tighten import tighten
from qarmine.evolution.population import (
    Population,
    find_key,
    new_population,
    sort_fittest_first,
    take,
)
from qarmine.evolution.workspace import Workspace, as_settings, new_workspace
from qarmine.miners.keel.genome import bounds_key, list_genes, repair
from qarmine.miners.keel.order import free_other_slots
from qarmine.rules.ruleset import RuleSet

_MAX_POPULATION = 10_000

_ATTEMPTS_PER_CHILD = 100  # after this many, a generation goes on with the children it has
_N_FROM_BEST = 4  # the children of the two best members
_N_FIELDS = 4  # inversion and blending treat each of these parts of a gene on its own
_ROLE, _SIGN, _LOW, _HIGH = range(_N_FIELDS)


class Parameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    initial_chromosomes: Count = Field(
        default=12, ge=1, description="Random rules; the population has 2^r times as many."
    )
    dividing_points: Count = Field(
        default=3, ge=2, le=13, description="Segments to invert (r); at most one for each column."
    )
    tournament_size: Count = Field(default=10, ge=1, le=1000, description="Draws for a parent.")
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that an attempt at crossing succeeds."
    )
    min_mutation_probability: Fraction = Field(
        default=0.05, description="The chance of a mutant when no child equals the best parent."
    )
    max_mutation_probability: Fraction = Field(
        default=0.9, description="The chance of a mutant when every child does."
    )
    support_weight: Weight = Field(default=5.0, description="The reward for support.")
    confidence_weight: Weight = Field(default=20.0, description="The reward for confidence.")
    attributes_weight: Weight = Field(default=0.05, description="The penalty on each condition.")
    amplitude_weight: Weight = Field(default=0.02, description="The penalty on width.")
    covered_weight: Weight = Field(
        default=0.01,
        description="The penalty on each row that a parent covers with the same columns.",
    )
    amplitude_factor: float = Field(default=2.0, ge=1, description="Divides widths in the fitness.")

    @model_validator(mode="after")
    def _can_breed(self) -> Self:
        if self.initial_chromosomes << self.dividing_points > _MAX_POPULATION:
            raise ValueError(
                f"initial_chromosomes × 2^dividing_points must be at most {_MAX_POPULATION}"
            )
        if not (self.crossover_probability or self.min_mutation_probability):
            raise ValueError("crossover_probability or min_mutation_probability must be above 0")
        return self


class CoveredRows(NamedTuple):
    """The bitmaps that the penalty on covered rows needs. Kernels read them as `work.own`."""

    covers: np.ndarray  # uint64, (slots, words): each member's rows
    marks: np.ndarray  # uint64, (2, columns, words): the parents' rows, by side and column


def search(task: Task, params: Parameters) -> Generations:
    n_columns, n_rows = task.dataset.values.shape
    n_segments = min(params.dividing_points, n_columns)
    wanted = params.initial_chromosomes << n_segments
    n_slots = 2 * wanted  # the parents and their children
    rows = CoveredRows(
        covers=bitmap.new_bitmaps(n_slots, n_rows),
        marks=bitmap.new_bitmaps(2 * n_columns, n_rows).reshape(2, n_columns, -1),
    )
    work = new_workspace(task, as_settings(params, population_size=wanted), own=rows)
    population = new_population(n_slots, n_columns)

    def rules() -> RuleSet:
        members = take(population, population.order[:size])
        is_reported = _tighten_all(work, members) / n_rows >= MIN_REPORTED_SUPPORT
        return as_rules(task, members.genes.compress(is_reported, axis=0))

    size = _populate(work, population, n_segments)
    while True:
        size = _evolve(work, population, size)
        yield rules


@kernel
def _populate(work: Workspace, population: Population, n_segments: int) -> int:
    """Draw a few rules, add each with every subset of its segments inverted, and count them."""
    rng, columns = work.rng, work.index.columns
    original = population.genes[-1]  # the first population never reaches this slot
    size = 0
    for _ in range(work.settings.initial_chromosomes):
        for column, domain in enumerate(columns):
            draw_interval(rng, domain, original[column], domain.high - domain.low)
            original[column].role, original[column].negated = _draw_side(rng), coin(rng)
        for subset in range(1 << n_segments):
            slot = population.order[size]
            copy_genes(population.genes[size], original)
            _invert_segments(work, population.genes[size], n_segments, subset)
            if find_key(population.keys, size, _repair_and_set_key(work, population, slot)) < 0:
                _evaluate(work, population, slot)
                size += 1
    sort_fittest_first(population, population.order[:size])
    work.meter[0].spent += size
    return size


@inline
def _invert_segments(work: Workspace, genes: np.ndarray, n_segments: int, subset: int) -> None:
    """Cut a rule into even segments, and invert those whose bit is set in `subset`."""
    length, n_longer = divmod(len(genes), n_segments)  # the last few have one gene more
    start = 0
    for segment in range(n_segments):
        stop = start + length + (segment >= n_segments - n_longer)
        if subset >> segment & 1:
            for column in range(start, stop):
                for field in range(_N_FIELDS):
                    _invert(work.rng, work.index.columns[column], genes[column], field)
        start = stop


@kernel
def _evolve(work: Workspace, population: Population, size: int) -> int:
    """Run generations on `size` members, which stay sorted, and return their new number."""
    seen = np.empty_like(population.keys)
    while goes_on(work.meter):
        free_other_slots(population, size)
        _breed_from_best(work, population, size)
        n_children = _breed(work, population, size)
        work.meter[0].spent += n_children
        if not may_evaluate(work.meter):
            break
        copy_to(population.order[size:], population.spare[:n_children])

        _mark_rows(work, population, size)
        n_parents, size = _drop_copies(population, size, size + n_children, seen)
        size = _admit_children(work, population, n_parents, size)
        sort_fittest_first(population, population.order[:size])
        size = min(size, work.settings.population_size)
    return size


@inline
def _drop_copies(
    population: Population, n_parents: int, size: int, seen: np.ndarray
) -> tuple[int, int]:
    """Keep the first of equal members. Returns how many parents are left, and how many in all."""
    n_kept = n_parents_kept = signed(0)
    for position, slot in enumerate(population.order[:size]):
        if find_key(seen, n_kept, population.keys[slot]) < 0:
            population.order[n_kept], seen[n_kept] = slot, population.keys[slot]
            n_kept += 1
            n_parents_kept += position < n_parents
    return n_parents_kept, n_kept


@inline
def _admit_children(work: Workspace, population: Population, n_parents: int, end: int) -> int:
    """Evaluate and penalise the children, keep those that may survive, and count the members."""
    order, fitness = population.order, population.fitness
    is_full = n_parents == work.settings.population_size
    to_beat = fitness[order[n_parents - 1]] if is_full else -np.inf  # the worst parent's
    size = n_parents
    for child in order[n_parents:end]:
        _evaluate(work, population, child)
        if fitness[child] > to_beat:
            fitness[child] -= work.settings.covered_weight * _count_marked(work, population, child)
            order[size] = child
            size += fitness[child] > to_beat
    return size


@kernel
def _tighten_all(work: Workspace, population: Population) -> np.ndarray:
    """Fit the numeric genes of each rule to its rows, and give each rule's number of rows."""
    sizes = np.empty(len(population.genes), np.int64)
    for slot in range(len(sizes)):
        _, sizes[slot] = cover_rule(work.index, work.cover, list_genes(population, slot), 0.0)
        for gene in population.genes[slot]:
            if sizes[slot] and gene.role != UNUSED and not work.index.columns[gene.column].nominal:
                locate(work.index, gene)
                tighten(work.index, work.cover, sizes[slot], gene)
    return sizes


# Alatasetal's children: from the two best members, from tournaments, and by mutation.


@inline
def _draw_side(rng: Rng) -> int:
    """Draw the antecedent two times in three, and otherwise the consequent."""
    return ANTECEDENT if below(rng, 3) else CONSEQUENT


@routine
def _invert(rng: Rng, column: ColumnRecord, gene: Gene, field: int) -> None:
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
def _breed_from_best(work: Workspace, population: Population, size: int) -> None:
    """Put four children in the first spare slots: two blends, and two half-inverted blends.

    A blend mixes the two best members in each field in which they differ.
    """
    genes, spare, columns = population.genes, population.spare, work.index.columns
    best, second = genes[population.order[0]], genes[population.order[min(1, size - 1)]]
    blend, inverse = genes[spare[0]], genes[spare[2]]
    n_fields = 0
    copy_genes(blend, best)
    for column in range(len(best)):
        for field in range(_N_FIELDS):
            if _differs(best[column], second[column], field):
                _blend(work.rng, columns[column], blend[column], second[column], field)
                n_fields += 1
    if n_fields < 2:
        copy_genes(blend, best)

    copy_genes(inverse, blend)
    n_to_invert = n_fields // 2
    for column in range(len(best)):
        for field in range(_N_FIELDS):
            if n_to_invert and _differs(best[column], second[column], field):
                _invert(work.rng, columns[column], inverse[column], field)
                n_to_invert -= 1
    for child in (0, 2):  # each is followed by its copy
        population.keys[spare[child + 1]] = _repair_and_set_key(work, population, spare[child])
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
        gene.role = _draw_side(rng)
    elif field == _SIGN:
        gene.negated = coin(rng)
    elif field == _LOW:
        set_bounds(gene, round_if_whole(column, (gene.low + other.low) / 2), gene.high)
    else:
        set_bounds(gene, gene.low, round_if_whole(column, (gene.high + other.high) / 2))


@inline
def _breed(work: Workspace, population: Population, size: int) -> int:
    """Add to the children of `_breed_from_best`, by crossings and mutations, and count them all.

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
                n_like_best += _repair_and_set_key(work, population, child) == best_key
                n_children += 1
            continue
        chance = least + (most - least) * n_like_best / n_children
        for parent in population.order[:size]:
            if random(rng) < chance and n_children < wanted:
                child = spare[n_children]
                _mutate(work, population.genes[parent], population.genes[child])
                n_like_best += _repair_and_set_key(work, population, child) == best_key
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
    gene.role, gene.negated = _draw_side(work.rng), coin(work.rng)


# Alatasetal's rules: how they are evaluated, and the rows that parents mark.


@inline
def _repair_and_set_key(work: Workspace, population: Population, slot: int) -> np.uint64:
    """Give a new rule a gene on each side, then store and return its key."""
    repair(work.rng, population.genes[slot], prefers_unused=True)
    population.keys[slot] = bounds_key(work.index.columns, population.genes[slot])
    return population.keys[slot]


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Set a rule's cover and its fitness. A rule without rows gets KEEL's very low score."""
    genes = population.genes[slot]
    x, xy = cover_rule(work.index, work.cover, list_genes(population, slot), 0.0)
    bitmap.clear(work.own.covers[slot])
    add_to(work.cover, xy, work.own.covers[slot])
    width = total_range = 0.0
    for column in range(len(genes)):
        gene, domain = genes[column], work.index.columns[column]
        span, inside = domain.high - domain.low, gene.high - gene.low
        width += (span - inside if gene.negated else inside) * (gene.role != UNUSED)
        total_range += span
    fitness = (
        work.settings.support_weight * xy / work.n_rows
        + work.settings.confidence_weight * confidence(x, xy)
        - work.settings.attributes_weight * population.members[slot].length
        - work.settings.amplitude_weight * width / work.settings.amplitude_factor
    )
    population.fitness[slot] = fitness if xy else -(100 + len(genes) + total_range)


@inline
def _mark_rows(work: Workspace, population: Population, size: int) -> None:
    """For each column and side, mark the rows of the parents that have the column on that side."""
    work.own.marks[:] = 0
    for parent in population.order[:size]:
        for column, gene in enumerate(population.genes[parent]):
            if gene.role != UNUSED:
                marks = work.own.marks[gene.role - ANTECEDENT, column]
                bitmap.add_rows(marks, work.own.covers[parent])


@inline
def _count_marked(work: Workspace, population: Population, slot: int) -> int:
    """Count a rule's rows that are marked for every one of its pairs of column and side."""
    rows, n_rows = work.own.covers[slot], 0
    for column, gene in enumerate(population.genes[slot]):
        if gene.role != UNUSED:
            marks = work.own.marks[gene.role - ANTECEDENT, column]
            n_rows = bitmap.intersect(work.cover.bits, rows, marks)
            rows = work.cover.bits
            if n_rows == 0:
                break
    return n_rows


ALGORITHM = Algorithm(
    "alatasetal",
    search,
    Parameters,
    summary="a genetic algorithm with adaptive mutation, for positive and negative rules",
    citation="B. Alatas and E. Akin, Soft Computing 10 (2006) 230–237.",
)
