"""Hong's genetic algorithm on the peaks and widths of labels, for one population or several.

A chromosome has, for each of its columns, a peak and a half-width for each label, by rising peak.
"""

from functools import partial
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import copy_to
from qarmine.core.rng import Rng, below, coin, random, uniform
from qarmine.miners.fuzzy.learning import (
    N_DIGITS,
    UNEVALUATED,
    Learner,
    LearningParameters,
    Ranking,
    keep_best,
    new_learner,
    new_pool,
    support,
)
from qarmine.miners.fuzzy.rules import find_rules
from qarmine.miners.fuzzy.scales import Scales
from qarmine.rules.ruleset import RuleSet


class Parameters(LearningParameters):
    mutation_probability: Fraction = Field(
        0.01, description="The chance that a chromosome yields a mutated copy."
    )
    crossover_probability: Fraction = Field(
        0.8, description="The chance that a pair of parents is crossed."
    )
    mma_weight: Fraction = Field(0.35, description="One parent's weight in a child (d).")

    @model_validator(mode="after")
    def _breeds(self) -> Self:
        if not self.mutation_probability and not self.crossover_probability:
            raise ValueError("mutation_probability and crossover_probability cannot both be 0")
        return self


def evolve_labels(task: Task, params: Parameters, *, by_column: bool) -> Generations:
    """Evolve one population on all columns or, if `by_column`, one for each column."""
    scales = Scales(task, params.labels, params.partitions)
    columns, size = scales.columns, params.population_size

    def rules(best: np.ndarray) -> RuleSet:
        peaks, widths = best.reshape(-1, params.partitions, 2, 1).transpose(2, 0, 1, 3)
        return find_rules(task, params, scales, peaks + widths * [-1, 0, 1], N_DIGITS)

    if not columns:
        yield rules(np.empty(0))
        return
    learner = new_learner(task, params, scales)
    n_populations = len(columns) if by_column else 1
    n_genes = 2 * params.partitions * len(columns) // n_populations
    genes, fitness = np.empty((n_populations, size, n_genes)), np.empty((n_populations, size))
    # Room for the parents, as many children, a mutant of each, and the four of one crossing.
    pool = new_pool(4 * size + 4, n_genes)
    is_first = True
    while True:
        _evolve(learner, pool, genes, fitness, by_column, is_first)
        is_first = False
        yield partial(rules, genes[:, 0].copy())


@kernel
def _evolve(
    learner: Learner,
    pool: Ranking,
    genes: np.ndarray,
    fitness: np.ndarray,
    by_column: bool,
    is_first: bool,
) -> None:
    """Give each population a generation in turn, until it is time to return.

    `genes` and `fitness` hold all populations. Each is copied to the pool for its turn.
    """
    size = learner.settings.population_size
    while goes_on(learner.meter):
        for number in range(len(genes)):
            for slot in range(size):
                copy_to(pool.genes[slot], genes[number, slot])
                pool.fitness[slot] = fitness[number, slot]
            if is_first:
                n_members = _populate(learner, pool, number, by_column)
            else:
                n_members = _breed(learner, pool, number, by_column)
            keep_best(pool, n_members, size)
            for slot in range(size):
                copy_to(genes[number, slot], pool.genes[slot])
                fitness[number, slot] = pool.fitness[slot]
        is_first = False


@routine
def _populate(learner: Learner, pool: Ranking, first_column: int, by_column: bool) -> int:
    """Draw a first population, and return its size."""
    for slot in range(learner.settings.population_size):
        genes = pool.genes[slot]
        for at in range(0, len(genes), 2):
            genes[at], genes[at + 1] = random(learner.rng), random(learner.rng) / 2
        _sort_labels(genes, learner.settings.partitions)
        _evaluate(learner, pool, slot, first_column, by_column)
    return learner.settings.population_size


@routine
def _breed(learner: Learner, pool: Ranking, first_column: int, by_column: bool) -> int:
    """Append the better children of each crossing, and then mutants. Returns the pool's size."""
    rng, settings = learner.rng, learner.settings
    n_members = size = settings.population_size
    for _ in range(size // 2):
        mother, father = _draw_parent(rng, size), _draw_parent(rng, size)
        if random(rng) < settings.crossover_probability:
            _cross(pool, mother, father, n_members, settings.mma_weight)
            for child in range(n_members, n_members + 4):
                _evaluate(learner, pool, child, first_column, by_column)
            for n_chosen in range(2):
                _bring_best_forward(pool, n_members, n_members + 4 - n_chosen)
                n_members += 1
    for slot in range(n_members):
        if random(rng) < settings.mutation_probability:
            genes = pool.genes[n_members]
            copy_to(genes, pool.genes[slot])
            at = 2 * below(rng, len(genes) // 2)
            genes[at + coin(rng)] += uniform(rng, -genes[at + 1], genes[at + 1])
            _sort_labels(genes, settings.partitions)
            _evaluate(learner, pool, n_members, first_column, by_column)
            n_members += 1
    return n_members


@inline
def _draw_parent(rng: Rng, size: int) -> int:
    """Draw by weights that fall with rank from 1.25 to 0.75."""
    while True:
        rank = below(rng, size)
        if 1.25 * random(rng) < 1.25 - 0.5 * rank / (size - 1):
            return rank


@inline
def _cross(pool: Ranking, mother: int, father: int, first: int, weight: float) -> None:
    """Max-min-arithmetical crossover: two weighted means, the minimum and the maximum."""
    genes = pool.genes
    for i in range(genes.shape[1]):
        a, b = genes[mother, i], genes[father, i]
        genes[first, i] = weight * a + (1 - weight) * b
        genes[first + 1, i] = (1 - weight) * a + weight * b
        genes[first + 2, i], genes[first + 3, i] = min(a, b), max(a, b)


@inline
def _bring_best_forward(pool: Ranking, first: int, stop: int) -> None:
    """Swap the fittest of the slots `first` to `stop` - 1 into the first."""
    best, genes, fitness = first, pool.genes, pool.fitness
    for slot in range(first + 1, stop):
        best = slot if fitness[slot] > fitness[best] else best
    fitness[first], fitness[best] = fitness[best], fitness[first]
    for i in range(genes.shape[1]):
        genes[first, i], genes[best, i] = genes[best, i], genes[first, i]


@routine
def _sort_labels(genes: np.ndarray, n_labels: int) -> None:
    """Sort each column's labels by their peaks."""
    for label in range(len(genes) // 2):
        at = 2 * label
        while at % (2 * n_labels) and genes[at] < genes[at - 2]:
            for i in (at, at + 1):
                genes[i], genes[i - 2] = genes[i - 2], genes[i]
            at -= 2


@routine
def _evaluate(
    learner: Learner, pool: Ranking, slot: int, first_column: int, by_column: bool
) -> None:
    """Divide the number of frequent labels, or their support, by the columns' suitability."""
    pool.fitness[slot] = UNEVALUATED
    if not may_evaluate(learner.meter):
        return
    learner.meter[0].spent += 1
    n_genes, total, suitability = 2 * learner.settings.partitions, 0.0, 0.0
    for column in range(pool.genes.shape[1] // n_genes):
        labels = pool.genes[slot, column * n_genes : (column + 1) * n_genes]
        for at in range(0, n_genes, 2):
            label_support = support(learner, first_column + column, labels[at], labels[at + 1])
            if label_support >= learner.settings.min_support:
                total += label_support if by_column else 1.0
        suitability += overlap(labels) + 1 / covered_share(labels)
    pool.fitness[slot] = total / suitability if suitability < np.inf else 0.0


@inline
def overlap(labels: np.ndarray) -> float:
    """Sum, over pairs of labels, how far their overlap exceeds the narrower one's half-width."""
    total = 0.0
    for i in range(0, len(labels), 2):
        for j in range(i + 2, len(labels), 2):
            narrower = min(labels[i + 1], labels[j + 1])
            shared = labels[i] + labels[i + 1] - labels[j] + labels[j + 1]
            total += max(shared / narrower - 1, 0.0) if narrower else np.inf
    return total


@inline
def covered_share(labels: np.ndarray) -> float:
    """Give the share of the domain that lies under some triangle."""
    total, reach = 0.0, 0.0
    for _ in range(len(labels) // 2):
        # Of the triangles that reach further than those so far, take the one that begins first.
        left, right = np.inf, reach
        for at in range(0, len(labels), 2):
            peak, width = labels[at], labels[at + 1]
            left_foot, right_foot = peak - width, min(peak + width, 1.0)
            if right_foot > reach and left_foot < left:
                left, right = left_foot, right_foot
        total, reach = total + max(right - max(left, reach), 0.0), right
    return total
