"""Choosing the parents: the non-dominated rules, and of those the least crowded."""

import numpy as np

from qarmine.core.compile import inline, kernel, routine
from qarmine.evolution.dominance import dominates
from qarmine.evolution.population import Population, sort_fittest_first
from qarmine.miners.keel.modenar.vectors import objectives_of
from qarmine.miners.keel.order import remove_at


@kernel
def prune(objectives: np.ndarray, members: np.ndarray) -> int:
    """Delete the dominated members from a list of slots, and return its new length."""
    size = len(members)
    for position in range(size - 1, -1, -1):
        own = objectives_of(objectives, members[position])
        for other in members[:size]:
            if dominates(objectives_of(objectives, other), own):
                size = remove_at(members[:size], position)
                break
    return size


@routine
def put_crowded_last(population: Population, size: int, midpoints: np.ndarray) -> None:
    """Sort the members by falling distance to their neighbours, between intervals' midpoints."""
    members = population.order[:size]
    for member, slot in enumerate(members):
        for column, gene in enumerate(population.genes[slot]):
            midpoints[column, member] = (gene.low + gene.high) / 2
    for member, slot in enumerate(members):
        population.fitness[slot] = _spacing(midpoints, member, population.scratch[0, :size])
    sort_fittest_first(population, members)


@inline
def _spacing(midpoints: np.ndarray, member: int, squares: np.ndarray) -> float:
    """Add the distances from a member to the two nearest others. `squares` is scratch."""
    for other in range(len(squares)):
        squares[other] = 0
    for column in range(len(midpoints)):
        own = midpoints[column, member]
        for other in range(len(squares)):
            gap = midpoints[column, other] - own
            squares[other] += gap * gap
    squares[member] = nearest = second = np.inf
    for square in squares:
        if square < second:
            nearest, second = min(nearest, square), max(nearest, square)
    return np.sqrt(nearest) + np.sqrt(second)
