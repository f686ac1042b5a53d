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

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, MaxEvaluations, Weight
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import signed
from qarmine.core import bitmap
from qarmine.core.chromosome import cover_rule
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import UNUSED, locate
from qarmine.core.rng import coin
from qarmine.core.tighten import tighten
from qarmine.evolution.decoding import MIN_REPORTED_SUPPORT, as_rules
from qarmine.evolution.draws import draw_interval
from qarmine.evolution.population import (
    Population,
    find_key,
    new_population,
    sort_fittest_first,
    take,
)
from qarmine.evolution.workspace import Workspace, as_settings, new_workspace
from qarmine.miners.keel.alatasetal.breeding import (
    N_FIELDS,
    breed,
    breed_from_best,
    draw_side,
    invert,
)
from qarmine.miners.keel.alatasetal.chromosomes import (
    CoveredRows,
    count_marked,
    evaluate,
    mark_rows,
    repair_and_set_key,
)
from qarmine.miners.keel.genome import copy_genes, list_genes
from qarmine.miners.keel.order import free_other_slots
from qarmine.rules.ruleset import RuleSet

_MAX_POPULATION = 10_000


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


def search(task: Task, params: Parameters) -> Generations:
    n_columns, n_rows = task.dataset.values.shape
    n_segments = min(params.dividing_points, n_columns)
    wanted = params.initial_chromosomes << n_segments
    n_slots = 2 * wanted  # the parents and their children
    rows = CoveredRows(
        covers=bitmap.new_bitmaps(n_slots, n_rows),
        marks=bitmap.new_bitmaps(2 * n_columns, n_rows),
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
            original[column].role, original[column].negated = draw_side(rng), coin(rng)
        for subset in range(1 << n_segments):
            slot = population.order[size]
            copy_genes(population.genes[size], original)
            _invert_segments(work, population.genes[size], n_segments, subset)
            if find_key(population.keys, size, repair_and_set_key(work, population, slot)) < 0:
                evaluate(work, population, slot)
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
                for field in range(N_FIELDS):
                    invert(work.rng, work.index.columns[column], genes[column], field)
        start = stop


@kernel
def _evolve(work: Workspace, population: Population, size: int) -> int:
    """Run generations on `size` members, which stay sorted, and return their new number."""
    seen = np.empty_like(population.keys)
    while goes_on(work.meter):
        free_other_slots(population, size)
        breed_from_best(work, population, size)
        n_children = breed(work, population, size)
        work.meter[0].spent += n_children
        if not may_evaluate(work.meter):
            break
        for child in range(n_children):
            population.order[size + child] = population.spare[child]

        mark_rows(work, population, size)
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
        evaluate(work, population, child)
        if fitness[child] > to_beat:
            fitness[child] -= work.settings.covered_weight * count_marked(work, population, child)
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


ALGORITHM = Algorithm(
    "alatasetal",
    search,
    Parameters,
    summary="a genetic algorithm with adaptive mutation, for positive and negative rules",
    citation="B. Alatas and E. Akin, Soft Computing 10 (2006) 230–237.",
)
