"""MODENAR's rules: how they are stored, drawn and evaluated."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.operators.draws import centre_on_row, draw_row
from qarmine.algorithms.operators.genomes.genome import count_role, count_rule, rows_key
from qarmine.algorithms.operators.genomes.roster import Roster
from qarmine.algorithms.operators.workspace import Settings, Workspace, memo_slot
from qarmine.core.compile import inline, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED
from qarmine.core.intrinsics import signed
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, two_below

N_WORK_SLOTS = 6  # at the end, outside the roster
MUTANT, TRIAL, STAND_INS = signed(-1), signed(-2), signed(-6)  # the last is the first of four


class Vectors(NamedTuple):
    genes: np.ndarray  # GENE, (slots, columns)
    objectives: np.ndarray  # float64, (slots, 4)
    roster: Roster
    logs: np.ndarray


@inline
def draw_roles(rng: Rng, genes: np.ndarray) -> None:
    for column in range(len(genes)):
        genes[column].role = below(rng, 3)
    first, second = two_below(rng, len(genes))
    genes[first].role, genes[second].role = ANTECEDENT, CONSEQUENT


@routine
def anchor(work: Workspace, settings: Settings, population: Vectors, slot: int) -> None:
    """Put a new rule around a random row."""
    genes, row = population.genes[slot], draw_row(work.rng, work.index)
    for column in range(len(genes)):
        centre_on_row(work.rng, work.index, column, genes[column], row, settings.amplitude_factor)
    draw_roles(work.rng, genes)
    evaluate(work, population, slot)


@inline
def evaluate(work: Workspace, population: Vectors, slot: int) -> bool:
    """Say whether a rule covers any row, and set its objectives."""
    genes, objectives = population.genes[slot], population.objectives[slot]
    key = rows_key(work.index, genes)
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.x, counts.xy = count_rule(work, genes)
    length, width = 0, 0.0
    for column in range(len(genes)):
        domain = work.index.columns[column]
        if genes[column].role != UNUSED:
            length += 1
            if domain.high > domain.low:
                width += (genes[column].high - genes[column].low) / (domain.high - domain.low)
    objectives[0] = counts.xy / work.index.order.shape[1]
    objectives[1] = confidence(counts.x, counts.xy)
    objectives[2] = population.logs[count_role(genes, ANTECEDENT)] / population.logs[length]
    objectives[3] = abs(1 - width / length)
    work.meter[0] += 1
    return counts.xy > 0


@inline
def objectives_of(objectives: np.ndarray, slot: int) -> tuple[float, float, float, float]:
    return objectives[slot, 0], objectives[slot, 1], objectives[slot, 2], objectives[slot, 3]
