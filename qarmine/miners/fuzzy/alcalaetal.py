"""Alcalá-Fdez, Alcalá, Gacto and Herrera's tuning of fuzzy labels.

Each uniform label may shift by up to half the distance to its neighbour. The genetic algorithm CHC
looks for shifts that give the frequent labels much support and little overlap. Only parents that
differ enough mate, there is no mutation, and a population that stops changing starts afresh from
its best. Rules are then mined as by [fuzzy-apriori](fuzzy-apriori.md).

Kept from KEEL:

- Overlap is divided by the distance between peaks, so the penalty depends on a column's units.

Departures from KEEL:

- Vertices are rounded to five digits of the column's range, and the rules are counted on those.
- There is no decreasing factor, which has no effect in KEEL.
"""

from functools import partial

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import popcount
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.rng import draw_to_front, random, uniform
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
from qarmine.rules.fuzzy import uniform_triangles
from qarmine.rules.ruleset import RuleSet

# A chromosome has a gene from 0 to 1 for each label of each column, where 0.5 is no shift.

_START = -1.0  # a threshold that makes the next generation draw a population


class Parameters(LearningParameters):
    bits_per_gene: Count = Field(
        30, ge=1, le=52, description="Bits of the Gray code in which parents are compared (B)."
    )
    blx_factor: Fraction = Field(
        1.0, description="How far a child may be from its parent, in parents' differences (α)."
    )


def search(task: Task, params: Parameters) -> Generations:
    scales = Scales(task, params.labels, params.partitions)
    columns, n_labels = scales.columns, params.partitions

    def rules(genes: np.ndarray) -> RuleSet:
        shifts = (genes.reshape(-1, n_labels, 1) - 0.5) / (n_labels - 1)
        return find_rules(task, params, scales, uniform_triangles(n_labels) + shifts, N_DIGITS)

    pool = new_pool(2 * params.population_size, len(columns) * n_labels)
    pool.genes[0] = 0.5
    if not columns:
        yield rules(pool.genes[0])
        return
    learner = new_learner(task, params, scales)
    spacings = np.array([scales.span(column) / (n_labels - 1) for column in columns])
    threshold, decrement = _START, 1.0
    while True:
        threshold, decrement = _evolve(learner, spacings, pool, threshold, decrement)
        yield partial(rules, pool.genes[0].copy())


@kernel
def _evolve(
    learner: Learner, spacings: np.ndarray, pool: Ranking, threshold: float, decrement: float
) -> tuple[float, float]:
    """Run generations, and return the `threshold` and its `decrement` to go on with.

    Parents mate if half their Hamming distance is above the threshold. It falls by 1 in a
    generation without a new best, and by the doubling decrement in one without any new member.
    Below 0, the population starts afresh. `spacings` has the distance between each column's uniform
    peaks.
    """
    size, n_genes = learner.settings.population_size, pool.genes.shape[1]
    mates = np.arange(size)
    while goes_on(learner.meter):
        if threshold < 0:
            _restart(learner, spacings, pool)
            threshold, decrement = n_genes * learner.settings.bits_per_gene / 4, 1.0
            continue
        for slot in range(size):
            mates[slot] = slot
        draw_to_front(learner.rng, mates, size, size)
        n_members = size
        for pair in range(0, size - 1, 2):
            parents = pool.genes[mates[pair]], pool.genes[mates[pair + 1]]
            if _distance(*parents, learner.settings.bits_per_gene) / 2 > threshold:
                for side in range(2):
                    _blend(learner, pool.genes[n_members], parents[side], parents[1 - side])
                    n_members += 1
        _evaluate(learner, spacings, pool, size, n_members)
        has_children = n_members > size
        if has_children:
            keep_best(pool, n_members, size)
        if has_children and pool.order[0]:  # the best came from another slot, and so is new
            decrement = 1.0
        else:
            threshold -= 1
        if not (has_children and _has_newcomer(pool, size)):
            threshold, decrement = threshold - decrement, 2 * decrement
    return threshold, decrement


@routine
def _restart(learner: Learner, spacings: np.ndarray, pool: Ranking) -> None:
    """Keep the first chromosome, and draw the others anew."""
    size = learner.settings.population_size
    for slot in range(1, size):
        for gene in range(pool.genes.shape[1]):
            pool.genes[slot, gene] = random(learner.rng)
    _evaluate(learner, spacings, pool, 0 if may_evaluate(learner.meter) else 1, size)
    keep_best(pool, size, size)


@inline
def _has_newcomer(pool: Ranking, size: int) -> bool:
    latest = 0
    for slot in pool.order[:size]:
        latest = max(latest, slot)
    return latest >= size


@inline
def _distance(first: np.ndarray, second: np.ndarray, n_bits: int) -> int:
    """Count the bits in which the Gray codes of two chromosomes differ."""
    scale, total = float((1 << n_bits) - 1), 0
    for i in range(len(first)):
        differences = np.uint64(int(first[i] * scale + 0.5) ^ int(second[i] * scale + 0.5))
        total += popcount(differences ^ (differences >> np.uint64(1)))
    return total


@inline
def _blend(learner: Learner, child: np.ndarray, parent: np.ndarray, other: np.ndarray) -> None:
    """Draw each of a child's genes round its parent's, by parent-centred BLX-α crossover."""
    for i in range(len(child)):
        reach = learner.settings.blx_factor * abs(parent[i] - other[i])
        child[i] = uniform(learner.rng, max(parent[i] - reach, 0.0), min(parent[i] + reach, 1.0))


@routine
def _evaluate(learner: Learner, spacings: np.ndarray, pool: Ranking, first: int, stop: int) -> None:
    """Divide the support of the frequent labels by the columns' suitability: 1 + overlap.

    The slots from `first` to `stop` - 1 take each column together, while it is in the cache.
    """
    n_labels, totals, suitability = learner.settings.partitions, pool.sorting[0], pool.sorting[1]
    width, last = 1 / (n_labels - 1), first
    for slot in range(first, stop):
        pool.fitness[slot], totals[slot], suitability[slot] = UNEVALUATED, 0, len(spacings)
        if may_evaluate(learner.meter):
            learner.meter[0].spent += 1
            last += 1
    for column in range(len(spacings)):
        for slot in range(first, last):
            genes = pool.genes[slot, column * n_labels :]
            for label in range(n_labels):
                own = support(learner, column, (label + genes[label] - 0.5) * width, width)
                totals[slot] += own if own >= learner.settings.min_support else 0.0
                if label:
                    overlap = max(genes[label - 1] - genes[label], 0.0)
                    suitability[slot] += overlap / spacings[column]
    for slot in range(first, last):
        pool.fitness[slot] = totals[slot] / suitability[slot]


ALGORITHM = Algorithm(
    "alcalaetal",
    search,
    Parameters,
    summary="fuzzy rules over uniform labels that a genetic algorithm has shifted",
    citation="J. Alcalá-Fdez, R. Alcalá, M. J. Gacto and F. Herrera, Learning the membership "
    "function contexts for mining fuzzy association rules by using genetic algorithms, Fuzzy Sets "
    "and Systems 160 (2009) 905–921.",
    aims_at_target=True,
    check_size=None,
    fuzzy=True,
)
