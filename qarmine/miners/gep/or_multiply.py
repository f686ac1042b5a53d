"""Scoring rules over items by the or-multiply fitness, and the curves that compare such runs."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.budget import MAX_GENERATIONS, Meter
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
)
from qarmine.algorithms.task import Task
from qarmine.compiling.intrinsics import popcount
from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import Bitmap, count_common
from qarmine.core.compile import inline, routine
from qarmine.evolution.items import Items, discretise, known_rows
from qarmine.evolution.workspace import Settings, as_settings
from qarmine.miners.gep.archive import ItemArchive, offer

_MIN_ITEM_SUPPORT = 0.001  # however low the minimum support of a rule is
_CURVES = "population_diversity", "online_performance", "offline_performance"
_TOTALS = np.dtype(
    [
        ("fitness", "f8"),  # the sum over all evaluations
        ("best", "f8"),  # the highest fitness so far
        ("bests", "f8"),  # the sum of `best` over all generations
        ("n_generations", "i8"),
        ("n_points", "i8"),  # in `curves`
    ]
)


class OrMultiplyParameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    min_support: Fraction = Field(default=0.1, lt=1, description="The least support of a rule.")
    min_confidence: Fraction = Field(
        default=0.8, lt=1, description="The least confidence of a rule."
    )
    support_weight: Fraction = Field(default=1.0, gt=0, description="The weight of support (ws).")
    confidence_weight: Fraction = Field(
        default=1.0, gt=0, description="The weight of confidence (wc)."
    )
    or_multiply: Literal["sum", "mantissa"] = Field(
        default="sum", description="Add the two margins, or their mantissas as NGEP's paper does."
    )
    partitions: Count = Field(
        default=4, ge=2, le=1000, description="Bins of equal width in each numeric column."
    )


@by_reference
class Scorer(NamedTuple):
    """What `score` needs: the items, the run's meter and settings, and the curves' totals."""

    bitmaps: np.ndarray  # uint64, (items, words): the rows of each item
    counts: np.ndarray  # int64, (items,): how many those are
    known: np.ndarray  # uint64, (items, words): the rows each is judged on; no words if always all
    meter: Meter
    settings: Settings
    totals: np.ndarray  # _TOTALS, (1,)
    curves: np.ndarray  # float64, (MAX_GENERATIONS, curves): the points not yet recorded
    n_rows: int


def find_items(task: Task, params: OrMultiplyParameters) -> tuple[Items, np.ndarray]:
    """Cut the table into items, and list those that can be a consequent.

    An item in every row is left out, as is one in less than a tenth of the minimum support.
    """
    n_rows = task.dataset.n_rows
    min_count = max(1, int(n_rows * max(params.min_support / 10, _MIN_ITEM_SUPPORT)))
    items = discretise(task.dataset, params.partitions, min_count=min_count, max_count=n_rows - 1)
    columns = items.conditions.column
    has_two_columns = len(np.unique(columns)) > 1
    can_follow = (items.counts / n_rows >= params.min_support) & has_two_columns
    can_follow &= task.may_follow(items.conditions)
    if not can_follow.any():
        task.why_empty = "too few labels or bins are frequent enough; lower min_support"
    return items, np.flatnonzero(can_follow)


def new_scorer(task: Task, params: OrMultiplyParameters, items: Items) -> Scorer:
    return Scorer(
        bitmaps=items.bitmaps,
        counts=items.counts,
        known=known_rows(items.conditions.column, task.dataset),
        meter=task.budget.meter,
        settings=as_settings(params, adds_mantissas=params.or_multiply == "mantissa"),
        totals=np.zeros(1, _TOTALS),
        curves=np.empty((MAX_GENERATIONS, len(_CURVES))),
        n_rows=task.dataset.n_rows,
    )


@inline
def score(
    scorer: Scorer,
    archive: ItemArchive,
    genome: np.ndarray,
    length: int,
    rows: Bitmap,
    judged: Bitmap,
    consequent: int,
) -> tuple[float, int, int, int, int]:
    """Evaluate an antecedent's rows against an item: its fitness, n, x, y and xy.

    `judged` has the rows in which the antecedent is known, or no words if all items always are.
    A rule that reaches both thresholds, with a lift above 1, is offered to the archive.
    """
    x = xy = 0
    for word in range(len(rows)):
        x += popcount(rows[word])
        xy += popcount(rows[word] & scorer.bitmaps[consequent, word])
    n, y = scorer.n_rows, scorer.counts[consequent]
    if len(judged):
        known = scorer.known[consequent]
        n, x = count_common(judged, known), count_common(rows, known)
        y = count_common(judged, scorer.bitmaps[consequent])
    scorer.meter[0].spent += 1
    if xy * n <= x * y:  # the lift is not above 1
        return 0.0, n, x, y, xy
    support_margin = xy / scorer.n_rows - scorer.settings.min_support
    confidence_margin = xy / x - scorer.settings.min_confidence
    if min(support_margin, confidence_margin) < 0:
        return 0.0, n, x, y, xy
    offer(archive, genome, length, rows, consequent, x, xy)
    fitness = 100 * _or_multiply(
        scorer.settings.support_weight * support_margin,
        scorer.settings.confidence_weight * confidence_margin,
        scorer.settings.adds_mantissas,
    )
    scorer.totals[0].fitness += fitness
    scorer.totals[0].best = max(scorer.totals[0].best, fitness)
    return fitness, n, x, y, xy


@inline
def _or_multiply(first: float, second: float, adds_mantissas: bool) -> float:
    """Add two margins, or their mantissas, if both are positive; otherwise give 0."""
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
    """Give the mean Hamming distance over all ordered pairs of some members' genomes.

    `tally` is room to count each symbol in. It must hold zeros, and is left so.
    """
    n_agreeing = 0
    for gene in range(genomes.shape[1]):
        for i in range(len(members)):
            symbol = np.uint64(genomes[members[i], gene])
            n_agreeing += 2 * tally[symbol] + 1  # with itself, and both ways with each earlier one
            tally[symbol] += 1
        for i in range(len(members)):
            tally[np.uint64(genomes[members[i], gene])] = 0
    return genomes.shape[1] - n_agreeing / (len(members) * len(members))


@inline
def end_generation(scorer: Scorer, population_diversity: float) -> None:
    """Add a generation's point to each curve.

    Online performance is the mean of every fitness so far. Offline performance is the mean, over
    the generations, of the best fitness to date.
    """
    totals = scorer.totals[0]
    point = scorer.curves[totals.n_points]
    totals.n_points += 1
    totals.n_generations += 1
    totals.bests += totals.best
    online = totals.fitness / scorer.meter[0].spent
    offline = totals.bests / totals.n_generations
    point[0], point[1], point[2] = population_diversity, online, offline


def record_curves(task: Task, scorer: Scorer) -> None:
    """Hand the task the points that kernels have added since the last call."""
    points = scorer.curves[: scorer.totals["n_points"].item()]
    for name, curve in zip(_CURVES, points.T.tolist(), strict=True):
        task.curves[name] += curve
    scorer.totals["n_points"] = 0
