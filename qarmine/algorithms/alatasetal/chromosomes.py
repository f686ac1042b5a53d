"""Alatasetal's rules: how they are stored and evaluated, and the rows that parents mark."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.operators.genomes.genome import bounds_key, count_rule, repair
from qarmine.algorithms.operators.genomes.roster import Roster
from qarmine.algorithms.operators.workspace import Settings, Workspace
from qarmine.core import bitmap
from qarmine.core.compile import inline
from qarmine.core.cover import add_to
from qarmine.core.gene import UNUSED
from qarmine.core.measures import confidence


class Chromosomes(NamedTuple):
    genes: np.ndarray  # GENE, (slots, columns)
    covers: np.ndarray  # uint64, (slots, words)
    roster: Roster  # it lists the parents, then their children
    marks: np.ndarray  # uint64, (2 × columns, words): the parents' rows, by column and side
    wanted: int  # the size of a full population


@inline
def finish(work: Workspace, population: Chromosomes, slot: int) -> np.uint64:
    """Repair a new rule and set its key."""
    repair(work.rng, population.genes[slot], prefers_unused=True)
    population.roster.keys[slot] = bounds_key(work.index.columns, population.genes[slot])
    return population.roster.keys[slot]


@inline
def evaluate(work: Workspace, settings: Settings, population: Chromosomes, slot: int) -> None:
    """Set a rule's cover and its fitness, which is below any other's if the cover is empty."""
    genes, length, width, total_range = population.genes[slot], 0, 0.0, 0.0
    x, xy = count_rule(work, genes)
    bitmap.clear(population.covers[slot])
    add_to(work.cover, xy, population.covers[slot])
    for column in range(len(genes)):
        gene, domain = genes[column], work.index.columns[column]
        span, inside, is_used = domain.high - domain.low, gene.high - gene.low, gene.role != UNUSED
        width += (span - inside if gene.negated else inside) * is_used
        length, total_range = length + is_used, total_range + span
    fitness = (
        settings.support_weight * xy / work.index.order.shape[1]
        + settings.confidence_weight * confidence(x, xy)
        - settings.attributes_weight * length
        - settings.amplitude_weight * width / settings.amplitude_factor
    )
    population.roster.fitness[slot] = fitness if xy else -(100 + len(genes) + total_range)


@inline
def mark_rows(population: Chromosomes, size: int) -> None:
    for marks in population.marks:
        bitmap.clear(marks)
    for parent in population.roster.lineup[:size]:
        for column, gene in enumerate(population.genes[parent]):
            if gene.role != UNUSED:
                bitmap.add_rows(
                    population.marks[2 * column + gene.role - 1], population.covers[parent]
                )


@inline
def count_marked(work: Workspace, population: Chromosomes, slot: int) -> int:
    """Count a rule's rows that are marked for each of its columns, on the side that it has it."""
    rows, n_rows = population.covers[slot], 0
    for column, gene in enumerate(population.genes[slot]):
        if gene.role != UNUSED:
            marks = population.marks[2 * column + gene.role - 1]
            n_rows, rows = bitmap.intersect(work.cover.bits, rows, marks), work.cover.bits
            if n_rows == 0:
                break
    return n_rows
