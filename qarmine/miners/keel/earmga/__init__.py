"""EARMGA.

Yan, Zhang and Zhang (2009) use a genetic algorithm for rules of a fixed length that needs no
minimum support. A condition is any set of labels, or any union of a column's equal-width bins. The
fitness is relative confidence: how far the antecedent closes the gap between the consequent's
support and 1. Every pair of members may breed, so a generation takes thousands of evaluations, and
a child competes with the members whose conditions are all wider or all narrower than its own.

Kept from KEEL, so that results can be compared with its own:

- A consequent that holds in every row gets the top fitness, so trivial rules (confidence 1,
  lift 1) can fill the result.
- Selection deletes the fittest members most often.
- Equal children of one generation all survive, so there are fewer rules than members.
- A value on the edge between two bins lies in both.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- Columns are drawn without bias, which is simpler. Edges close to zero are not moved, because that
  distorts columns of very small numbers.
- Bounds are printed as the values that the bins hold, as for every miner here.
- There is no `difference_boundary`, because it has no effect in KEEL.
"""

from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import may_evaluate
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Generations, Task
from qarmine.core.compile import inline, kernel
from qarmine.core.rng import below, random
from qarmine.evolution.population import sort_fittest_first
from qarmine.evolution.workspace import MAX_REJECTIONS, Workspace, as_settings, new_workspace
from qarmine.miners.keel.bins import BinParameters
from qarmine.miners.keel.earmga.set_rules import (
    DISPLACED,
    SetRules,
    are_nested,
    as_rules,
    evaluate,
    new_rules,
)
from qarmine.miners.keel.earmga.variation import copy_set_rule, cross, draw_rule, mutate
from qarmine.miners.keel.order import free_other_slots

# How far a generation has come. One can take so long that `_breed` must return several times, to
# let Ctrl-C in. Meanwhile the order has the parents, then the children kept so far.
_GENERATION = np.dtype(
    [
        ("n_parents", "i8"),
        ("n_children", "i8"),
        ("mother", "i8"),  # the position of the next parent to breed with those after it
        ("to_beat", "f8"),  # a child no fitter than this would not survive
    ]
)


class Parameters(BinParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.75,
        description="A member is deleted if its fitness × a random number in [0, 1) exceeds this.",
    )
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that a pair of members breeds."
    )
    mutation_probability: Fraction = Field(
        default=0.1,
        description="A child mutates if its fitness × a random number in [0, 1) is below this.",
    )


def search(task: Task, params: Parameters) -> Generations:
    work = new_workspace(task, as_settings(params))
    rules = new_rules(task, params, params.population_size)
    generation = np.zeros(1, _GENERATION)[0]

    size = _populate(work, rules)
    for _ in range(params.max_evaluations):  # bounded, in case no pair ever breeds
        if size < 2:
            task.note("too few rules of positive fitness were found to breed from")
            yield as_rules(task, rules, size)
            break
        _select(work, rules, size, generation)
        while generation["mother"] < generation["n_parents"]:
            _breed(work, rules, generation, task.budget.spent + task.budget.stride)
            if task.budget.is_cut_off:
                break
        size = _replace(work, rules, generation)
        yield partial(as_rules, task, rules, size)


@kernel
def _populate(work: Workspace, rules: SetRules) -> int:
    """Draw one rule of positive fitness, then add a mutant of every member, again and again."""
    order = rules.population.order
    size = n_failed = 0
    while 2 * size <= work.settings.population_size and n_failed < MAX_REJECTIONS:
        for original in order[: max(size, 1)]:
            if not may_evaluate(work.meter):
                return size
            if size:
                copy_set_rule(rules, order[size], original)
                mutate(work.rng, rules, order[size])
            else:
                draw_rule(work.rng, rules, original)
            is_fit = evaluate(work, rules, order[size]) > 0
            size += is_fit
            n_failed = 0 if is_fit else n_failed + 1
    return size


@kernel
def _select(work: Workspace, rules: SetRules, size: int, generation: Any) -> None:
    """Start a generation: delete members at random, unless fewer than two would be left."""
    population, n_kept = rules.population, 0
    for slot in population.order[:size]:
        population.spare[n_kept] = slot
        n_kept += random(work.rng) * population.fitness[slot] <= work.settings.selection_probability
    parents = population.spare[:n_kept] if n_kept >= 2 else population.order[:size]
    for position, slot in enumerate(parents):
        population.order[position], rules.parent_keys[position] = slot, population.keys[slot]
    generation.n_parents = len(parents)
    generation.n_children = generation.mother = generation.to_beat = 0


@kernel
def _breed(work: Workspace, rules: SetRules, generation: Any, pause: int) -> None:
    """Let each parent in turn breed with every later one, until the meter reaches `pause`.

    Only the children that may survive are kept: whenever they are twice a population, the worse
    half goes.
    """
    population, wanted = rules.population, work.settings.population_size
    n_genes = rules.loci.shape[1]
    n_parents, n_children = generation.n_parents, generation.n_children
    n_taken = 0  # of the spare slots
    parents, children = population.order[:n_parents], population.order[n_parents:]
    free_other_slots(population, n_parents + n_children)
    while generation.mother < n_parents and work.meter[0].spent < pause:
        mother = parents[generation.mother]
        generation.mother += 1
        for father in parents[generation.mother :]:
            if not may_evaluate(work.meter):
                break
            if random(work.rng) >= work.settings.crossover_probability:
                continue
            one, other = below(work.rng, n_genes), below(work.rng, n_genes)
            for pair in ((mother, father), (father, mother)):
                child = children[n_children] = population.spare[n_taken]
                cross(rules, pair, min(one, other), max(one, other), child)
                fitness = _evaluate_and_mutate(work, rules, child)
                prevails = fitness > 0 and _displace_parents(rules, n_parents, child)
                if prevails and fitness > generation.to_beat:
                    n_children += 1
                    n_taken += 1
            if n_children >= 2 * wanted:
                sort_fittest_first(population, children[:n_children])
                generation.to_beat = population.fitness[children[wanted - 1]]
                n_children, n_taken = wanted, 0
                free_other_slots(population, n_parents + n_children)
    generation.n_children = n_children


@inline
def _evaluate_and_mutate(work: Workspace, rules: SetRules, child: int) -> float:
    """Give a child's fitness, after a mutation that is likelier the less fit it was."""
    fitness = evaluate(work, rules, child)
    if random(work.rng) * fitness >= work.settings.mutation_probability:
        return fitness
    mutate(work.rng, rules, child)
    return evaluate(work, rules, child)


@kernel
def _replace(work: Workspace, rules: SetRules, generation: Any) -> int:
    """Keep the fittest of the children and of the parents that none displaced."""
    population, size = rules.population, 0
    for position in range(generation.n_parents + generation.n_children):
        population.order[size] = population.order[position]
        size += position >= generation.n_parents or rules.parent_keys[position] != DISPLACED
    sort_fittest_first(population, population.order[:size])
    return min(size, work.settings.population_size)


@inline
def _displace_parents(rules: SetRules, n_parents: int, child: int) -> bool:
    """Delete the less fit parents that are nested with a child, and say whether the child stays.

    At the first nested parent that is at least as fit, deleting stops and the child is dropped.
    """
    population, parent_keys = rules.population, rules.parent_keys
    key, fitness = population.keys[child], population.fitness[child]
    for position in range(n_parents):
        if parent_keys[position] == key and are_nested(rules, child, population.order[position]):
            if fitness <= population.fitness[population.order[position]]:
                return False
            parent_keys[position] = DISPLACED
    return True


ALGORITHM = Algorithm(
    "earmga",
    search,
    Parameters,
    summary="a genetic algorithm for rules of a fixed length over unions of equal-width bins",
    citation="X. Yan, C. Zhang and S. Zhang, Expert Systems with Applications 36(2) (2009) "
    "3066–3076.",
)
