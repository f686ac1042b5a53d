"""GAR-plus's fitness, which also keeps the best rule of a round."""

from typing import NamedTuple

import numpy as np

from qarmine.core import measures
from qarmine.core.chromosome import rows_key
from qarmine.core.compile import inline
from qarmine.core.cover import count_in
from qarmine.evolution.columns import extremes
from qarmine.evolution.population import Population, copy_rule, rule_at
from qarmine.evolution.workspace import Workspace, count_rule


class EarlierRounds(NamedTuple):
    """What the rounds have found so far. Kernels read it as `work.own`."""

    columns: np.ndarray  # int64: those that are neither constant nor empty
    marked: np.ndarray  # bitmaps, (columns, words): the cells that the rules kept so far cover
    best: Population  # one slot: the round's fittest rule that reaches both thresholds


@inline
def evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Set a rule's fitness and xy, and keep the rule if it is the best of the round so far."""
    index, settings, rule = work.index, work.settings, rule_at(population, slot)
    length = len(rule.used)
    counts = count_rule(work, rule, rows_key(index, rule))
    if counts.is_new:
        counts.n_marked = 0
        for column in rule.used:
            counts.n_marked += count_in(work.cover, counts.xy, work.own.marked[column])

    widths, n_intervals = 0.0, 0
    for column in rule.used:
        gene = rule.genes[column]
        lowest, highest = extremes(index, column)
        if not index.columns[column].nominal and highest > lowest:
            # The width that will be printed: between the outermost values inside the bounds.
            width = index.levels[max(gene.first + 1, gene.stop) - 1] - index.levels[gene.first]
            widths += width / (highest - lowest)
            n_intervals += 1

    support, confidence = counts.xy / work.n_rows, measures.confidence(counts.x, counts.xy)
    is_frequent = support >= settings.min_support
    credited = confidence if is_frequent else confidence * support / settings.min_support
    population.fitness[slot] = (
        settings.support_weight * support
        + settings.confidence_weight * credited
        + settings.attributes_weight * length / len(rule.genes)
        - settings.amplitude_weight * widths / max(n_intervals, 1)
        - settings.covered_weight * counts.n_marked / (length * work.n_rows)
    )
    population.members[slot].xy = counts.xy
    work.meter[0].spent += 1
    is_strong = is_frequent & (confidence >= settings.min_confidence) & (counts.xy > 0)
    if is_strong & (population.fitness[slot] > work.own.best.fitness[0]):
        copy_rule(work.own.best, 0, population, slot)
