"""Niches: groups of rules that resemble each other both in their intervals and in their rows."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.operators.intervals.evaluation import find_cover
from qarmine.algorithms.operators.intervals.space import Space
from qarmine.algorithms.operators.population import Population, take
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import add_to, count_in
from qarmine.core.distance import cover_distance, interval_distance

_LOW, _HIGH, _SIGN = range(3)  # the sign of an unused column is 0


class Niches(NamedTuple):
    """The best rule of each niche, its seed, laid out so that a rule meets all seeds at once."""

    intervals: np.ndarray  # float64, (3, columns, seeds)
    covers: np.ndarray  # uint64, (seeds, words)
    members: np.ndarray  # MEMBER, (seeds,), by falling merit
    distances: np.ndarray  # float64, (2, seeds): scratch
    threshold: float  # two rules share a niche when both their distances are below this


def find_niches(
    space: Space, population: Population, slots: np.ndarray, threshold: float
) -> tuple[Population, Niches]:
    """Go through these rules by falling merit: each is a new seed unless it falls in a niche."""
    by_merit = slots[np.argsort(-population.members["merit"][slots], kind="stable")]
    intervals = np.zeros((3, population.genes.shape[1], len(slots)))
    covers = np.zeros((len(slots), len(space.cover.bits)), np.uint64)
    members, distances = population.members.take(by_merit), np.empty((2, len(slots)))
    niches = Niches(intervals, covers, members, distances, threshold)
    n_seeds = _keep_seeds(space, population, by_merit, niches)
    return take(population, by_merit[:n_seeds]), niches._replace(members=members[:n_seeds])


@kernel
def _keep_seeds(space: Space, population: Population, slots: np.ndarray, niches: Niches) -> int:
    """Move the seeds to the front of `slots`, enter them in `niches`, and count them."""
    n_seeds = 0
    for slot in slots:
        if nearest_niche(space, niches, n_seeds, population, slot)[0] < 0:
            slots[n_seeds], niches.members[n_seeds] = slot, population.members[slot]
            add_to(space.cover, find_cover(space, population, slot)[1], niches.covers[n_seeds])
            for position in range(population.members[slot].length):
                column = population.used[slot, position]
                gene, own = population.genes[slot, column], niches.intervals[:, column, n_seeds]
                own[_LOW], own[_HIGH], own[_SIGN] = gene.low, gene.high, 1 - 2 * gene.negated
            n_seeds += 1
    return n_seeds


@inline
def nearest_niche(
    space: Space, niches: Niches, n_seeds: int, population: Population, slot: int
) -> tuple[int, float]:
    """Of the niches that a rule falls in, give the one closest in rows and its distance, or -1."""
    totals, n_shared = niches.distances[0], niches.distances[1]
    _compare_intervals(niches, n_seeds, population, slot)
    nearest, nearest_by_rows, distance, size = -1, niches.threshold, 1.0, 0
    for seed in range(n_seeds):
        if totals[seed] < niches.threshold * n_shared[seed]:
            size = size or find_cover(space, population, slot)[1]
            n_common = count_in(space.cover, size, niches.covers[seed])
            by_rows = cover_distance(n_common, size, niches.members[seed].xy)
            if by_rows < nearest_by_rows:
                nearest, nearest_by_rows = seed, by_rows
                distance = (totals[seed] / n_shared[seed] + by_rows) / 2
    return nearest, distance


@inline
def _compare_intervals(niches: Niches, n_seeds: int, population: Population, slot: int) -> None:
    """For each seed, sum and count the distances on the columns that it shares with a rule."""
    totals, n_shared = niches.distances[0], niches.distances[1]
    for seed in range(n_seeds):
        totals[seed] = n_shared[seed] = 0
    for position in range(population.members[slot].length):
        column = population.used[slot, position]
        gene, intervals = population.genes[slot, column], niches.intervals
        low, high, sign = gene.low, gene.high, 1.0 - 2 * gene.negated
        lows, highs, signs = (
            intervals[_LOW, column],
            intervals[_HIGH, column],
            intervals[_SIGN, column],
        )
        for seed in range(n_seeds):
            apart = interval_distance(low, high, lows[seed], highs[seed], signs[seed] == sign)
            totals[seed] += apart if signs[seed] else 0.0
            n_shared[seed] += abs(signs[seed])
