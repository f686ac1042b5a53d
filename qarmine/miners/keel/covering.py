"""What GENAR and GAR share: each round evolves one list of intervals, then marks its rows.

A generation keeps the fittest few, fills up with the fitter child of each crossing, and may then
mutate any member. A member's genes stand in its first positions, and have no roles until the round
ends. `work.own` is the bitmap of the rows marked so far.
"""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import AmplitudeFactor, BaseParameters, Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.compiling.intrinsics import copy_record, signed
from qarmine.core.bitmap import new_bitmap
from qarmine.core.chromosome import cover_rule, rows_key
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import add_to, count_in
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE
from qarmine.core.measures import confidence
from qarmine.core.rng import below, random
from qarmine.evolution.population import Population, new_population, rule_at, sort_fittest_first
from qarmine.evolution.workspace import (
    CountsRecord,
    Workspace,
    as_settings,
    count_rule,
    forget_counts,
    new_workspace,
)
from qarmine.miners.keel.order import free_other_slots

UNFIT = -np.inf  # the fitness of a member that covers no row
_CROSSINGS_PER_PLACE = 100  # after this many, a generation goes on with the members it has


class CoveringParameters(BaseParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.25, description="The share of the population that survives a generation."
    )
    mutation_probability: Fraction = Field(
        default=0.1, description="The chance that a member has one gene mutated."
    )
    amplitude_factor: AmplitudeFactor = 2.0


def prepare(task: Task, params: CoveringParameters, **fixed: float) -> tuple[Workspace, Population]:
    """Make the workspace, with no row marked, and an empty population.

    `min_support` and `min_confidence` are among the parameters, or else `fixed`.
    """
    n_slots = 2 * params.population_size + 2  # the members, their mutants, and two children
    work = new_workspace(task, as_settings(params, **fixed), own=new_bitmap(task.dataset.n_rows))
    return work, new_population(n_slots, len(task.dataset.attributes))


def make_evolve_kernel(
    breed: Callable[..., int], mutate: Callable[..., None]
) -> Callable[..., int]:
    """Build a method's kernel `evolve(work, population, size)` from its two operators.

    The kernel runs generations on `size` members, and returns their new number. `breed` crosses two
    parents into two given slots, and returns the slot of the fitter child. `mutate` changes one
    slot. Both evaluate what they make.
    """

    def evolve(work: Workspace, population: Population, size: int) -> int:
        order, spare, wanted = population.order, population.spare, work.settings.population_size
        while goes_on(work.meter):
            size = _select(work, population, size)
            n_taken = signed(0)  # of the spare slots
            for _ in range(_CROSSINGS_PER_PLACE * wanted):
                if size == wanted or not may_evaluate(work.meter):
                    break
                child = mother = order[below(work.rng, size)]
                father = order[below(work.rng, size)]
                if are_twins(population, mother, father):
                    work.meter[0].spent += 2  # the two children would be copies of the mother
                else:
                    child = breed(work, population, mother, father, spare[n_taken : n_taken + 2])
                order[size] = child
                is_fit = population.fitness[child] > UNFIT
                size += is_fit
                n_taken += is_fit & (child == spare[n_taken])  # a copy shares its parent's slot
            end_of_mutants = _draw_mutants(work, population, size, n_taken)
            for slot in spare[n_taken:end_of_mutants]:
                mutate(work, population, slot)
        return size

    evolve.__qualname__ = f"{breed.__module__}.evolve"  # keeps GAR's and GENAR's code apart
    return kernel(evolve)


def end_round(
    work: Workspace, population: Population, slot: int, first_consequent: int = 0
) -> np.ndarray:
    """Mark a member's rows, and give its rules that reach the thresholds: shape (rules, columns).

    Each gene from the position `first_consequent` on is tried as the consequent of the others.
    """
    n_tried = population.members["length"][slot] - first_consequent
    rules = np.zeros((n_tried, population.genes.shape[1]), GENE)
    n_rules = _end_round(work, population, slot, first_consequent, rules)
    return rules[:n_rules].copy()


@kernel
def _end_round(
    work: Workspace, population: Population, slot: int, first_consequent: int, rules: np.ndarray
) -> int:
    length = population.members[slot].length
    n_rules = 0
    for consequent in range(first_consequent, length):
        x, xy = count_as_rule(work, population, slot, consequent)
        is_frequent = xy > 0 and xy / work.n_rows >= work.settings.min_support
        if is_frequent and confidence(x, xy) >= work.settings.min_confidence:
            for position, gene in enumerate(rules[n_rules, :length]):
                copy_record(gene, population.genes[slot, position])
                gene.role = CONSEQUENT if position == consequent else ANTECEDENT
            n_rules += 1
    add_to(work.cover, xy, work.own)  # every rule of one itemset has the same rows
    forget_counts(work)
    return n_rules


@inline
def count_as_rule(
    work: Workspace, population: Population, slot: int, consequent: int
) -> tuple[int, int]:
    """Give x and xy of the rule whose consequent is a member's gene at this position."""
    used = population.used[slot]
    used[0], used[consequent] = consequent, 0
    x, xy = cover_rule(work.index, work.cover, rule_at(population, slot), 0.0)
    used[0], used[consequent] = 0, consequent
    return x, xy


@inline
def append_genes(population: Population, slot: int, source: int, start: int, stop: int) -> None:
    """Add to a slot the genes that another has at positions `start` to `stop - 1`."""
    end, genes = population.members[slot].length, population.genes
    for offset in range(stop - start):
        copy_record(genes[slot, np.uint64(end + offset)], genes[source, np.uint64(start + offset)])
    population.members[slot].length = end + stop - start


@inline
def count_itemset(work: Workspace, population: Population, slot: int) -> CountsRecord:
    """Set a member's key, and count its rows (xy) and the marked ones among them."""
    key = population.keys[slot] = rows_key(work.index, rule_at(population, slot))
    counts = count_rule(work, rule_at(population, slot), key)
    if counts.is_new:
        counts.n_marked = count_in(work.cover, counts.xy, work.own)
    return counts


@routine
def _select(work: Workspace, population: Population, size: int) -> int:
    """Keep the fittest members, in order, and return their number."""
    order = population.order
    best, n_best = UNFIT, 0
    share = np.ceil(work.settings.population_size * work.settings.selection_probability)
    n_kept = min(size, int(share) + 1)
    for position in range(size):
        best = max(best, population.fitness[order[position]])
    for position in range(size):
        population.spare[np.uint64(n_best)] = order[position]
        n_best += population.fitness[order[position]] == best
    if n_best >= n_kept:  # in most generations enough members tie for best, which saves a sort
        for position in range(n_kept):
            order[position] = population.spare[position]
    else:
        sort_fittest_first(population, order[:size])
    free_other_slots(population, n_kept)
    return n_kept


@inline
def are_twins(population: Population, mother: int, father: int) -> bool:
    """Say whether crossing two members could only give them back."""
    same_rows = population.keys[mother] == population.keys[father]
    return same_rows & (population.fitness[mother] == population.fitness[father])


@inline
def fitter_child(population: Population, children: np.ndarray) -> int:
    """Put the fitter of two slots first, and return it."""
    if population.fitness[children[1]] >= population.fitness[children[0]]:
        children[0], children[1] = children[1], children[0]
    return children[0]


@inline
def _draw_mutants(work: Workspace, population: Population, size: int, n_taken: int) -> int:
    """Choose the members that will mutate, and give each a copy in the next spare slot.

    A member may share its slot, so it cannot change in place. Returns how many slots are now taken.
    """
    for position in range(size):
        if random(work.rng) < work.settings.mutation_probability:
            source, slot = population.order[position], population.spare[n_taken]
            population.order[position] = slot
            population.members[slot].length = 0
            append_genes(population, slot, source, 0, population.members[source].length)
            n_taken += 1
    return n_taken
