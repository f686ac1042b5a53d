"""Niches: groups of rules that resemble each other both in their intervals and in their rows."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import new_bitmaps
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import add_to, count_in
from qarmine.core.distance import cover_distance, interval_distance
from qarmine.evolution.intervals.evaluation import find_cover
from qarmine.evolution.population import Population, take
from qarmine.evolution.workspace import Workspace


@by_reference
class Seeds(NamedTuple):
    """The best rule of each niche, its seed, laid out to compare one rule with all of them."""

    lows: np.ndarray  # float64, (columns, seeds)
    highs: np.ndarray  # float64, (columns, seeds)
    signs: np.ndarray  # float64, (columns, seeds): 1, -1 for a negation, 0 for an unused column
    covers: np.ndarray  # uint64, (seeds, words)
    sizes: np.ndarray  # int64, (seeds,): the rows in each cover
    fitness: np.ndarray  # float64, (seeds,), falling
    total_distances: np.ndarray  # float64, (seeds,): set by `_compare_intervals`
    n_shared: np.ndarray  # float64, (seeds,): the columns that those totals are taken over
    threshold: float  # two rules share a niche when both their distances are below this


def find_niches(
    work: Workspace, population: Population, slots: np.ndarray, threshold: float
) -> tuple[Population, Seeds]:
    """Find the seeds among some slots, and give them both as a population and as `Seeds`.

    By falling fitness, each rule becomes a seed unless it falls in the niche of an earlier one.
    """
    by_fitness = slots[np.argsort(-population.fitness[slots], kind="stable")]
    shape = population.genes.shape[1], len(slots)
    seeds = Seeds(
        lows=np.zeros(shape),
        highs=np.zeros(shape),
        signs=np.zeros(shape),
        covers=new_bitmaps(len(slots), work.n_rows),
        sizes=np.empty(len(slots), np.int64),
        fitness=np.empty(0),
        total_distances=np.empty(len(slots)),
        n_shared=np.empty(len(slots)),
        threshold=threshold,
    )
    kept = take(population, by_fitness[: _keep_seeds(work, population, by_fitness, seeds)])
    return kept, seeds._replace(fitness=kept.fitness)


@kernel
def _keep_seeds(work: Workspace, population: Population, slots: np.ndarray, seeds: Seeds) -> int:
    """Move the seeds to the front of `slots`, enter them in `seeds`, and count them."""
    n_seeds = 0
    for slot in slots:
        if nearest_niche(work, seeds, n_seeds, population, slot)[0] < 0:
            slots[n_seeds] = slot
            _, seeds.sizes[n_seeds] = find_cover(work, population, slot)
            add_to(work.cover, seeds.sizes[n_seeds], seeds.covers[n_seeds])
            for position in range(population.members[slot].length):
                column = population.used[slot, position]
                gene = population.genes[slot, column]
                seeds.lows[column, n_seeds], seeds.highs[column, n_seeds] = gene.low, gene.high
                seeds.signs[column, n_seeds] = 1 - 2 * gene.negated
            n_seeds += 1
    return n_seeds


@inline
def nearest_niche(
    work: Workspace, seeds: Seeds, n_seeds: int, population: Population, slot: int
) -> tuple[int, float]:
    """Of the niches that a rule falls in, give the one closest in rows and its distance, or -1."""
    totals, n_shared = seeds.total_distances, seeds.n_shared
    _compare_intervals(seeds, n_seeds, population, slot)
    nearest, distance = -1, 1.0
    nearest_by_rows = seeds.threshold
    size = 0  # of the rule's cover, which is found only if some seed has similar intervals
    for seed in range(n_seeds):
        if totals[seed] < seeds.threshold * n_shared[seed]:
            size = size or find_cover(work, population, slot)[1]
            n_common = count_in(work.cover, size, seeds.covers[seed])
            by_rows = cover_distance(n_common, size, seeds.sizes[seed])
            if by_rows < nearest_by_rows:
                nearest, nearest_by_rows = seed, by_rows
                distance = (totals[seed] / n_shared[seed] + by_rows) / 2
    return nearest, distance


@inline
def _compare_intervals(seeds: Seeds, n_seeds: int, population: Population, slot: int) -> None:
    """For each seed, sum and count the distances on the columns that it shares with a rule."""
    totals, n_shared = seeds.total_distances, seeds.n_shared
    for seed in range(n_seeds):
        totals[seed] = n_shared[seed] = 0
    for position in range(population.members[slot].length):
        column = population.used[slot, position]
        gene = population.genes[slot, column]
        low, high, sign = gene.low, gene.high, 1.0 - 2 * gene.negated
        lows, highs, signs = seeds.lows[column], seeds.highs[column], seeds.signs[column]
        for seed in range(n_seeds):
            apart = interval_distance(low, high, lows[seed], highs[seed], signs[seed] == sign)
            totals[seed] += apart if signs[seed] else 0.0
            n_shared[seed] += abs(signs[seed])
