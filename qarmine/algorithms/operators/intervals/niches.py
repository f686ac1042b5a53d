"""Niches: groups of rules that resemble each other both in their intervals and in their rows."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.operators.intervals.evaluation import find_cover
from qarmine.algorithms.operators.intervals.population import Population, take
from qarmine.algorithms.operators.intervals.space import Space
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import add_to, count_in
from qarmine.core.distance import cover_distance, interval_distance
from qarmine.core.gene import UNUSED


class Niches(NamedTuple):
    """The best rule of each niche, by falling merit, and the rows that each covers."""

    seeds: Population
    covers: np.ndarray  # uint64, (seeds, words)
    threshold: float  # two rules share a niche when both their distances are below this


def find_niches(
    space: Space, population: Population, slots: np.ndarray, threshold: float
) -> Niches:
    """Go through these rules by falling merit: each founds a niche unless it falls in one."""
    by_merit = slots[np.argsort(-population.members["merit"][slots], kind="stable")]
    ranked = take(population, by_merit)
    covers = np.zeros((len(slots), len(space.cover.bits)), np.uint64)
    seeds = np.flatnonzero(_mark_seeds(space, Niches(ranked, covers, threshold)))
    return Niches(take(ranked, seeds), covers[seeds], threshold)


@kernel
def _mark_seeds(space: Space, candidates: Niches) -> np.ndarray:
    is_seed = np.zeros(len(candidates.covers), np.bool_)
    for rule in range(len(is_seed)):
        size = find_cover(space, candidates.seeds, rule)[1]
        add_to(space.cover, size, candidates.covers[rule])
        is_seed[rule] = True
        for seed in range(rule):
            if (
                is_seed[seed]
                and _attribute_distance(candidates, seed, candidates.seeds, rule)
                < candidates.threshold
                and _row_distance(space, candidates, seed, size) < candidates.threshold
            ):
                is_seed[rule] = False
                break
    return is_seed


@inline
def nearest_niche(
    space: Space, niches: Niches, population: Population, slot: int
) -> tuple[int, float]:
    """Of the niches that a rule falls in, give the one closest in rows and its distance, or -1."""
    nearest, nearest_by_rows, distance, size = -1, niches.threshold, 1.0, 0
    for seed in range(len(niches.covers)):
        by_attributes = _attribute_distance(niches, seed, population, slot)
        if by_attributes < niches.threshold:
            size = size or find_cover(space, population, slot)[1]
            by_rows = _row_distance(space, niches, seed, size)
            if by_rows < nearest_by_rows:
                nearest, nearest_by_rows, distance = seed, by_rows, (by_attributes + by_rows) / 2
    return nearest, distance


@inline
def _attribute_distance(niches: Niches, seed: int, population: Population, slot: int) -> float:
    """Average the distance between intervals over the columns that both rules use; 1 if none."""
    total, n_shared = 0.0, 0
    for position in range(population.members[slot].length):
        column = population.used[slot, position]
        a, b = niches.seeds.genes[seed, column], population.genes[slot, column]
        if a.role != UNUSED:
            total += interval_distance(a.low, a.high, b.low, b.high, a.negated == b.negated)
            n_shared += 1
    return total / n_shared if n_shared else 1.0


@inline
def _row_distance(space: Space, niches: Niches, seed: int, size: int) -> float:
    """Compare a seed's rows with the `size` rows in `space.cover`."""
    n_common = count_in(space.cover, size, niches.covers[seed])
    return cover_distance(n_common, size, niches.seeds.members[seed].xy)
