"""What the three genetic miners share: a quick way to a triangle's support, and populations.

Every column is scaled to run from 0 to 1.
"""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.budget import Meter
from qarmine.algorithms.parameters import Count
from qarmine.algorithms.task import Task
from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, routine
from qarmine.core.lists import copy_to, count_below, sort_by
from qarmine.core.rng import Rng
from qarmine.evolution.workspace import as_settings
from qarmine.miners.fuzzy.rules import FuzzyParameters
from qarmine.miners.fuzzy.scales import Scales

N_DIGITS = 5  # a learned vertex keeps this many digits of the range; four change the results
UNEVALUATED = -1.0  # the lowest fitness, for members left when the budget ran out


class LearningParameters(FuzzyParameters):
    max_evaluations: Count = Field(10_000, ge=1, description="How many sets of labels to evaluate.")
    population_size: Count = Field(
        50, ge=2, le=1000, description="Chromosomes in a population (P)."
    )


@by_reference
class Learner(NamedTuple):
    """What a genetic miner's kernels are given: the sorted columns, and the state of the run.

    Column c has the distinct values `levels[starts[c]:starts[c + 1] - 1]`, and then infinity. At
    the same positions `totals` has the number and the sum of the values below each, over the number
    of rows.
    """

    levels: np.ndarray
    totals: np.ndarray  # (levels, 2): the number, then the sum
    starts: np.ndarray
    rng: Rng
    meter: Meter
    settings: Any


@by_reference
class Ranking(NamedTuple):
    """A population, best first, followed by spare slots for its children."""

    genes: np.ndarray  # (slots, genes)
    fitness: np.ndarray  # (slots,)
    order: np.ndarray  # int64, (slots,): scratch, like the next two
    sorting: np.ndarray  # (4, slots)
    spare: np.ndarray  # (slots, genes)


def new_learner(task: Task, params: LearningParameters, scales: Scales) -> Learner:
    levels, totals = [], []
    for column in scales.columns:
        values, counts = np.unique(scales.scaled(column), return_counts=True)
        sums = np.cumsum([np.append(0, counts), np.append(0, counts * values)], axis=1)
        levels.append(np.append(values, np.inf))
        totals.append(sums.T / task.dataset.n_rows)
    return Learner(
        levels=np.concatenate(levels),
        totals=np.ascontiguousarray(np.concatenate(totals)),
        starts=np.cumsum([0, *map(len, levels)]),
        rng=task.rng,
        meter=task.budget.meter,
        settings=as_settings(params),
    )


def new_pool(n_slots: int, n_genes: int) -> Ranking:
    genes, fitness = np.zeros((n_slots, n_genes)), np.full(n_slots, UNEVALUATED)
    order, sorting = np.empty(n_slots, np.int64), np.empty((4, n_slots))
    return Ranking(genes, fitness, order, sorting, spare=genes.copy())


@inline
def support(learner: Learner, column: int, peak: float, width: float) -> float:
    """Give the mean degree of a triangle, from the sums of the values on its two slopes."""
    start, totals = learner.starts[column], learner.totals
    levels = learner.levels[start : learner.starts[column + 1] - 1]
    middle = start + signed(count_below(levels, peak))
    if width == 0:
        return totals[middle + 1, 0] - totals[middle, 0] if learner.levels[middle] == peak else 0.0
    left = start + signed(count_below(levels, peak - width))
    right = start + signed(count_below(levels, peak + width))
    n_rising, n_falling = totals[middle, 0] - totals[left, 0], totals[right, 0] - totals[middle, 0]
    rising = totals[middle, 1] - totals[left, 1] - (peak - width) * n_rising
    falling = (peak + width) * n_falling - (totals[right, 1] - totals[middle, 1])
    return (rising + falling) / width


@routine
def keep_best(pool: Ranking, n_members: int, size: int) -> None:
    """Move the best `size` to the front, older first on ties. `order` says where each came from."""
    order, keys = pool.order[:n_members], pool.sorting[3]
    for slot in range(n_members):
        order[slot], keys[slot] = slot, -pool.fitness[slot]
    sort_by(order, keys, pool.sorting)
    for place in range(size):
        copy_to(pool.spare[place], pool.genes[order[place]])
    for place in range(size):
        copy_to(pool.genes[place], pool.spare[place])
        pool.fitness[place] = -keys[order[place]]
