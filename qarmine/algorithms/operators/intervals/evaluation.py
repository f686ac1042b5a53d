"""Evaluating a member of a population: its cover, its objectives, and its tightened form."""

import numpy as np

from qarmine.algorithms.operators.intervals.space import Space
from qarmine.algorithms.operators.population import (
    BREVITY,
    LIFT,
    PERFORMANCE,
    Population,
    count_member,
)
from qarmine.core import measures
from qarmine.core.compile import inline
from qarmine.core.gene import count_rows, gene_key
from qarmine.core.tighten import tighten


@inline
def find_cover(space: Space, population: Population, slot: int) -> tuple[int, int]:
    """Put a rule's rows in `space.cover`, and return the counts x and xy.

    It gives up as soon as too few rows are left for the minimum support, and then returns zeros.
    """
    too_few = space.style.min_support * space.index.order.shape[1] * (1 - 1e-12)
    return count_member(space.index, space.cover, population, slot, too_few)


@inline
def evaluate(space: Space, population: Population, slot: int) -> bool:
    """Count a rule, store its counts and objectives, and say whether it is acceptable."""
    x, xy = find_cover(space, population, slot)
    if xy == 0:
        return False
    style, member, consequent = space.style, population.members[slot], population.used[slot, 0]
    n = space.index.order.shape[1]
    y = count_rows(space.index, consequent, population.genes[slot, consequent])
    support, lift = xy / n, measures.lift(n, x, y, xy)
    certainty = measures.certainty_factor(n, x, y, xy)

    member.x, member.y, member.xy, member.offered = x, y, xy, False
    population.objectives[LIFT, slot] = lift
    population.objectives[PERFORMANCE, slot] = certainty * support * (style.n_objectives > 1)
    population.objectives[BREVITY, slot] = (style.n_objectives > 2) / (member.length - 1)
    return (
        (certainty > 0)
        & (certainty >= style.min_certainty_factor)
        & (lift >= style.min_lift)
        & (support > style.min_support)
        & (support <= style.max_support)
    )


@inline
def tighten_rule(space: Space, population: Population, slot: int) -> None:
    """Fit the rule just evaluated to its rows.

    Its objectives stay those of the wider rule, as in the authors' code; refreshing them changes
    what the methods find. Reported measures are recounted in any case.
    """
    member = population.members[slot]
    for position in range(member.length):
        column = population.used[slot, position]
        tighten(space.index, space.cover, member.xy, column, population.genes[slot, column])


@inline
def set_key(space: Space, population: Population, slot: int) -> np.uint64:
    key = np.uint64(0)
    for position in range(population.members[slot].length):
        column = population.used[slot, position]
        key += gene_key(space.index, column, population.genes[slot, column])
    population.keys[slot] = key
    return key
