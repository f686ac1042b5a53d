"""NSGA-II's survival: whole fronts, best first, then the least crowded of the next (Deb, 2002)."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.parameters import Count, PopulationSize
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import sort_by
from qarmine.core.rng import Rng, draw_to_front
from qarmine.evolution.dominance import count_dominators, next_front
from qarmine.evolution.intervals.breeding import replace_losers
from qarmine.evolution.intervals.objectives import THESIS_OBJECTIVES, Objectives
from qarmine.evolution.intervals.variant import IntervalParameters
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace

# Finite crowding distances are at most 1, so with these an earlier front is always the fitter.
_END_OF_FRONT_DISTANCE = 2  # stands for infinity
_FITNESS_PER_FRONT = 4


class CrowdingParameters(IntervalParameters):
    """The parameters of NSGA-II."""

    unrecorded_defaults = ("objectives",)

    population_size: PopulationSize = 100
    objectives: Objectives = THESIS_OBJECTIVES
    n_objectives: Count = Field(
        default=3, ge=1, le=3, description="Use only the first so many of the default objectives."
    )

    @model_validator(mode="after")
    def _chooses_once(self) -> Self:
        if self.n_objectives < 3 and self.objectives != THESIS_OBJECTIVES:
            raise ValueError("give objectives or n_objectives, not both")
        return self


@kernel
def survive(
    work: Workspace, population: Population, n_parents: int, n_slots: int, size: int
) -> tuple[int, int]:
    """Keep the best `size` of the first `n_slots` rules, and give each its fitness for tournaments.

    Returns how many survive, and how many children entered in a whole front. Those from the front
    that is split are not counted, as in the authors' code, where this sets the rate of restarts.
    """
    n_dominators, listed = np.empty(n_slots, np.int64), np.empty(n_slots + 1, np.int64)
    distances, scratch = np.empty(n_slots), np.empty((3, n_slots))
    survives = np.zeros(n_slots, np.bool_)
    objectives, origin, rng = population.objectives, population.origin, work.rng
    count_dominators(objectives, origin, n_dominators)

    n_places = min(size, n_slots)
    n_newcomers = depth = 0
    while n_places > 0:
        front = listed[: next_front(objectives, origin, n_dominators, listed)]
        crowding_distances(objectives, work.settings.n_objectives, front, distances, rng, scratch)
        is_whole = len(front) <= n_places
        if not is_whole:
            _sort_with_random_ties(front, distances, rng, scratch)
        for i in range(max(0, len(front) - n_places), len(front)):
            survives[front[i]] = True
            n_newcomers += is_whole & (front[i] >= n_parents)
            distance = min(distances[front[i]], _END_OF_FRONT_DISTANCE)
            population.fitness[front[i]] = distance - _FITNESS_PER_FRONT * depth
        n_places -= len(front)
        depth += 1
    return replace_losers(population, n_slots, survives), n_newcomers


@routine
def crowding_distances(
    objectives: np.ndarray,
    n_objectives: int,
    front: np.ndarray,
    distances: np.ndarray,
    rng: Rng,
    scratch: np.ndarray,
) -> None:
    """Set `distances[rule]` to the mean gap between its neighbours. It reorders the front."""
    for rule in front:
        distances[rule] = 0.0
    for objective in range(n_objectives):
        values = objectives[objective]
        _sort_with_random_ties(front, values, rng, scratch)
        distances[front[0]] = distances[front[-1]] = np.inf
        spread = (values[front[-1]] - values[front[0]]) * n_objectives
        if spread > 0:
            for i in range(1, len(front) - 1):
                distances[front[i]] += (values[front[i + 1]] - values[front[i - 1]]) / spread


@inline
def _sort_with_random_ties(
    rules: np.ndarray, keys: np.ndarray, rng: Rng, scratch: np.ndarray
) -> None:
    draw_to_front(rng, rules, len(rules), len(rules) - 1)
    sort_by(rules, keys, scratch)
