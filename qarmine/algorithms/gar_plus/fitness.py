"""GAR-plus's fitness, which also keeps the best rule of a round."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.operators.columns import extremes
from qarmine.algorithms.operators.population import Population, copy_rule, count_member
from qarmine.algorithms.operators.workspace import Settings, Workspace, memo_slot
from qarmine.core import measures
from qarmine.core.compile import inline, routine
from qarmine.core.cover import count_in
from qarmine.core.gene import gene_key


class Context(NamedTuple):
    work: Workspace
    columns: np.ndarray  # int64: those that are neither constant nor empty
    target: int
    marked: np.ndarray  # bitmaps, (columns, words): the cells that the rules kept so far cover
    best: Population  # one slot: the round's fittest rule that reaches both thresholds
    n_survivors: int
    settings: Settings


@routine
def find_cover(context: Context, population: Population, slot: int) -> tuple[int, int]:
    """Put a rule's rows in `context.work.cover`, and return the counts x and xy."""
    return count_member(context.work.index, context.work.cover, population, slot, 0.0)


@inline
def evaluate(context: Context, population: Population, slot: int) -> None:
    index, settings, member = context.work.index, context.settings, population.members[slot]
    key, widths, n_intervals = np.uint64(0), 0.0, 0
    for position in range(member.length):
        column = population.used[slot, position]
        gene, (lowest, highest) = population.genes[slot, column], extremes(index, column)
        key += gene_key(index, column, gene)
        if not index.columns[column].nominal and highest > lowest:
            width = index.levels[max(gene.first + 1, gene.stop) - 1] - index.levels[gene.first]
            widths += width / (highest - lowest)
            n_intervals += 1

    counts = context.work.memo[memo_slot(key)]
    if counts.key != key:
        counts.x, counts.xy = find_cover(context, population, slot)
        counts.key, counts.n_marked = key, 0
        for position in range(member.length):
            marked = context.marked[population.used[slot, position]]
            counts.n_marked += count_in(context.work.cover, counts.xy, marked)

    n_columns, n_rows = index.order.shape
    support, confidence = counts.xy / n_rows, measures.confidence(counts.x, counts.xy)
    is_frequent = support >= settings.min_support
    credited = confidence if is_frequent else confidence * support / settings.min_support
    member.merit = (
        settings.support_weight * support
        + settings.confidence_weight * credited
        + settings.attributes_weight * member.length / n_columns
        - settings.amplitude_weight * widths / max(n_intervals, 1)
        - settings.covered_weight * counts.n_marked / (member.length * n_rows)
    )
    member.xy = counts.xy
    context.work.meter[0] += 1
    is_strong = is_frequent & (confidence >= settings.min_confidence) & (counts.xy > 0)
    if is_strong & (member.merit > context.best.members[0].merit):
        copy_rule(context.best, 0, population, slot)
