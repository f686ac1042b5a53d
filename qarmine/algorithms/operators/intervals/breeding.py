"""A generation of children, from parents chosen by binary tournaments."""

import numpy as np

from qarmine.algorithms.operators.intervals.evaluation import evaluate, set_key, tighten_rule
from qarmine.algorithms.operators.intervals.space import Space
from qarmine.algorithms.operators.intervals.variation import cross, mutate_and_repair
from qarmine.algorithms.operators.population import Population, copy_rule, find_key
from qarmine.algorithms.operators.workspace import MAX_REJECTIONS
from qarmine.core.compile import inline, kernel
from qarmine.core.intrinsics import choose
from qarmine.core.rng import Rng, two_below

NO_BUDGET = 2**62


def slots_to_breed(size: int) -> int:
    """Give the room that `breed` needs: the parents, their children, and the pair being tried."""
    return 2 * size + 2


@kernel
def breed(space: Space, population: Population, size: int, n_wanted: int, budget: int) -> int:
    """Breed different, acceptable children of the first `size` rules, while the budget lasts.

    A child that equals a parent counts towards `n_wanted` but is dropped. The others are put after
    the parents; the number of slots in use is returned.
    """
    was_bred = np.zeros(len(population.keys), np.bool_)
    end, n_bred, n_rejected = size, 0, 0
    while n_bred < n_wanted and n_rejected < MAX_REJECTIONS and space.meter[0] < budget:
        mother = father = _tournament(space.rng, population, size)
        while father == mother:
            father = _tournament(space.rng, population, size)
        cross(space, population, mother, father, end)
        for child in range(end, end + 2):
            mutate_and_repair(space, population, child)
            slot = _admit(space, population, child, end)
            if slot < 0 or was_bred[slot]:
                n_rejected += 1
            else:
                was_bred[slot] = True
                end, n_bred, n_rejected = max(end, slot + 1), n_bred + 1, 0
    return end


@inline
def _tournament(rng: Rng, population: Population, size: int) -> int:
    first, second = two_below(rng, size)
    return choose(population.members[second].merit > population.members[first].merit, second, first)


@inline
def _admit(space: Space, population: Population, child: int, end: int) -> int:
    """Give the slot of the rule that a child equals, or move it to `end`; -1 if unacceptable."""
    twin = find_key(population.keys, end, set_key(space, population, child))
    if twin >= 0:  # it is tight and acceptable already, so counting would tell nothing
        return twin
    if not evaluate(space, population, child):
        return -1
    tighten_rule(space, population, child)
    twin = find_key(population.keys, end, set_key(space, population, child))
    if twin >= 0:
        return twin
    if child != end:
        copy_rule(population, end, population, child)
    return end
