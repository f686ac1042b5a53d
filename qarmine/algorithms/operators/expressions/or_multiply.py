"""Scoring rules over items by the or-multiply fitness, and the curves that compare such runs."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.operators.expressions.archive import ItemArchive, offer
from qarmine.algorithms.operators.items import Items, discretise
from qarmine.algorithms.operators.workspace import MAX_GENERATIONS
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
)
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline, routine
from qarmine.core.intrinsics import popcount

_RAREST = 0.001  # the least share of the rows that an item needs, whatever the minimum support
_TOTALS = np.dtype(
    [
        ("fitness", "f8"),  # the sum over all evaluations
        ("best", "f8"),
        ("bests", "f8"),  # the sum of `best` over all generations
        ("n_generations", "i8"),
    ]
)


class OrMultiplyParameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    min_support: Fraction = Field(default=0.1, lt=1, description="The least support of a rule.")
    min_confidence: Fraction = Field(default=0.8, lt=1, description="Its least confidence.")
    support_weight: Fraction = Field(default=1.0, gt=0, description="ws in the fitness.")
    confidence_weight: Fraction = Field(default=1.0, gt=0, description="wc in the fitness.")
    or_multiply: Literal["sum", "mantissa"] = Field(
        default="sum", description="Add the two margins, or their mantissas as NGEP's paper does."
    )
    partitions: Count = Field(
        default=4, ge=2, le=1000, description="Bins of equal width in each numeric column."
    )


class Scorer(NamedTuple):
    bitmaps: np.ndarray  # uint64, (items, words)
    counts: np.ndarray  # int64, (items,)
    meter: np.ndarray
    totals: np.ndarray  # _TOTALS, (1,)
    curves: np.ndarray  # float64, (MAX_GENERATIONS, 3): the points that the last kernel added
    n_rows: int
    min_support: float
    min_confidence: float
    support_weight: float
    confidence_weight: float
    adds_mantissas: bool


def find_items(task: Task, params: OrMultiplyParameters) -> tuple[Items, np.ndarray]:
    """Cut the table into items, and list those that can be a consequent.

    An item in every row is left out, as is one in less than a tenth of the minimum support.
    """
    n_rows = task.dataset.n_rows
    min_count = max(1, int(n_rows * max(params.min_support / 10, _RAREST)))
    items = discretise(task.dataset, params.partitions, min_count=min_count, max_count=n_rows - 1)
    columns = items.conditions.column
    is_fit = (items.counts / n_rows >= params.min_support) & (len(np.unique(columns)) > 1)
    if task.target is not None:
        is_fit &= columns == task.target
    if not is_fit.any():
        task.note("too few labels or bins are frequent enough to form a rule")
    return items, np.flatnonzero(is_fit)


def new_scorer(task: Task, params: OrMultiplyParameters, items: Items) -> Scorer:
    return Scorer(
        items.bitmaps,
        items.counts,
        task.meter,
        np.zeros(1, _TOTALS),
        np.empty((MAX_GENERATIONS, 3)),
        task.dataset.n_rows,
        params.min_support,
        params.min_confidence,
        params.support_weight,
        params.confidence_weight,
        params.or_multiply == "mantissa",
    )


@inline
def score(
    scorer: Scorer,
    archive: ItemArchive,
    genome: np.ndarray,
    length: int,
    rows: Bitmap,
    consequent: int,
) -> tuple[float, int, int]:
    """Evaluate an antecedent's rows against an item: its fitness, x and xy.

    A rule that reaches both thresholds, with a lift above 1, is offered to the archive.
    """
    x = xy = 0
    for word in range(len(rows)):
        x += popcount(rows[word])
        xy += popcount(rows[word] & scorer.bitmaps[consequent, word])
    scorer.meter[0] += 1
    if xy * scorer.n_rows <= x * scorer.counts[consequent]:
        return 0.0, x, xy
    spare_support = xy / scorer.n_rows - scorer.min_support
    spare_confidence = xy / x - scorer.min_confidence
    if min(spare_support, spare_confidence) < 0:
        return 0.0, x, xy
    offer(archive, genome, length, rows, consequent, x, xy)
    fitness = 100 * _or_multiply(
        scorer.support_weight * spare_support,
        scorer.confidence_weight * spare_confidence,
        scorer.adds_mantissas,
    )
    scorer.totals[0].fitness += fitness
    scorer.totals[0].best = max(scorer.totals[0].best, fitness)
    return fitness, x, xy


@inline
def _or_multiply(first: float, second: float, adds_mantissas: bool) -> float:
    if min(first, second) <= 0:
        return 0.0
    return _mantissa(first) + _mantissa(second) if adds_mantissas else first + second


@routine
def _mantissa(margin: float) -> float:
    """Scale a number in (0, 1] by a power of ten into [0.1, 1)."""
    while margin < 0.1:
        margin *= 10
    return margin if margin < 1 else 0.1


@inline
def diversity(genomes: np.ndarray, members: np.ndarray, tally: np.ndarray) -> float:
    """Give the mean Hamming distance over all ordered pairs. `tally` has a zero for each symbol."""
    n_agreeing = 0
    for gene in range(genomes.shape[1]):
        for i in range(len(members)):
            symbol = np.uint64(genomes[members[i], gene])
            n_agreeing += 2 * tally[symbol] + 1
            tally[symbol] += 1
        for i in range(len(members)):
            tally[np.uint64(genomes[members[i], gene])] = 0
    return genomes.shape[1] - n_agreeing / (len(members) * len(members))


@inline
def end_generation(scorer: Scorer, point: int, population_diversity: float) -> None:
    """Add a point to the curves: online is the mean of every fitness; offline, of the best yet."""
    totals = scorer.totals[0]
    totals.bests += totals.best
    totals.n_generations += 1
    scorer.curves[point, 0] = population_diversity
    scorer.curves[point, 1] = totals.fitness / scorer.meter[0]
    scorer.curves[point, 2] = totals.bests / totals.n_generations


def record_curves(task: Task, scorer: Scorer, n_points: int) -> None:
    for spread, online, offline in scorer.curves[:n_points].tolist():
        task.record(
            population_diversity=spread, online_performance=online, offline_performance=offline
        )
