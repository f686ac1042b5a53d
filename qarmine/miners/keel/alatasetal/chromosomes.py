"""Alatasetal's rules: how they are evaluated, and the rows that parents mark."""

from typing import NamedTuple

import numpy as np

from qarmine.core import bitmap
from qarmine.core.chromosome import cover_rule
from qarmine.core.compile import inline
from qarmine.core.cover import add_to
from qarmine.core.gene import ANTECEDENT, UNUSED
from qarmine.core.measures import confidence
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace
from qarmine.miners.keel.genome import bounds_key, list_genes, repair


class CoveredRows(NamedTuple):
    """The bitmaps that the penalty on covered rows needs. Kernels read them as `work.own`."""

    covers: np.ndarray  # uint64, (slots, words): each member's rows
    marks: np.ndarray  # uint64, (2 × columns, words): the parents' rows, by column and side


@inline
def repair_and_set_key(work: Workspace, population: Population, slot: int) -> np.uint64:
    """Give a new rule a gene on each side, then store and return its key."""
    repair(work.rng, population.genes[slot], prefers_unused=True)
    population.keys[slot] = bounds_key(work.index.columns, population.genes[slot])
    return population.keys[slot]


@inline
def evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Set a rule's cover and its fitness. A rule without rows gets KEEL's very low score."""
    genes = population.genes[slot]
    x, xy = cover_rule(work.index, work.cover, list_genes(population, slot), 0.0)
    bitmap.clear(work.own.covers[slot])
    add_to(work.cover, xy, work.own.covers[slot])
    width = total_range = 0.0
    for column in range(len(genes)):
        gene, domain = genes[column], work.index.columns[column]
        span, inside = domain.high - domain.low, gene.high - gene.low
        width += (span - inside if gene.negated else inside) * (gene.role != UNUSED)
        total_range += span
    fitness = (
        work.settings.support_weight * xy / work.n_rows
        + work.settings.confidence_weight * confidence(x, xy)
        - work.settings.attributes_weight * population.members[slot].length
        - work.settings.amplitude_weight * width / work.settings.amplitude_factor
    )
    population.fitness[slot] = fitness if xy else -(100 + len(genes) + total_range)


@inline
def _place_of_marks(column: int, role: int) -> int:
    return 2 * column + role - ANTECEDENT


@inline
def mark_rows(work: Workspace, population: Population, size: int) -> None:
    """For each column and side, mark the rows of the parents that have the column on that side."""
    for marks in work.own.marks:
        bitmap.clear(marks)
    for parent in population.order[:size]:
        for column, gene in enumerate(population.genes[parent]):
            if gene.role != UNUSED:
                marks = work.own.marks[_place_of_marks(column, gene.role)]
                bitmap.add_rows(marks, work.own.covers[parent])


@inline
def count_marked(work: Workspace, population: Population, slot: int) -> int:
    """Count a rule's rows that are marked for every one of its pairs of column and side."""
    rows, n_rows = work.own.covers[slot], 0
    for column, gene in enumerate(population.genes[slot]):
        if gene.role != UNUSED:
            marks = work.own.marks[_place_of_marks(column, gene.role)]
            n_rows = bitmap.intersect(work.cover.bits, rows, marks)
            rows = work.cover.bits
            if n_rows == 0:
                break
    return n_rows
