"""MODENAR's rules: how they are drawn and evaluated."""

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.chromosome import rows_key
from qarmine.core.compile import inline, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, two_below
from qarmine.evolution.draws import centre_on_row, draw_row
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace, count_rule
from qarmine.miners.keel.genome import list_genes

# The first slots hold no members, but the mutant, the trial, and four rules that stand in for
# the parent and the three donors when there are too few.
MUTANT, TRIAL, FIRST_STAND_IN = signed(0), signed(1), signed(2)
N_STAND_INS = 4
N_RESERVED = 2 + N_STAND_INS

_SUPPORT, _CONFIDENCE, _COMPREHENSIBILITY, _NARROWNESS = range(4)  # the rows of the objectives


@inline
def draw_roles(rng: Rng, genes: np.ndarray) -> None:
    """Give every gene a random role, and make sure that each side has one."""
    for column in range(len(genes)):
        genes[column].role = below(rng, 3)
    first, second = two_below(rng, len(genes))
    genes[first].role, genes[second].role = ANTECEDENT, CONSEQUENT


@routine
def draw_around_row(work: Workspace, population: Population, slot: int) -> None:
    """Fill a slot with a new, evaluated rule whose intervals are centred on a random row."""
    genes, row = population.genes[slot], draw_row(work.rng, work.index)
    for gene in genes:
        centre_on_row(work.rng, work.index, gene, row, work.settings.amplitude_factor)
    draw_roles(work.rng, genes)
    evaluate(work, population, slot)


@inline
def evaluate(work: Workspace, population: Population, slot: int) -> bool:
    """Set a rule's objectives, and say whether it covers any row."""
    objectives, logs = population.objectives, work.own
    rule = list_genes(population, slot)
    length = len(rule.used)
    counts = count_rule(work, rule, rows_key(work.index, rule))
    width = 0.0
    for gene in rule.genes:
        domain = work.index.columns[gene.column]
        if gene.role != UNUSED and domain.high > domain.low:
            width += (gene.high - gene.low) / (domain.high - domain.low)
    objectives[_SUPPORT, slot] = counts.xy / work.n_rows
    objectives[_CONFIDENCE, slot] = confidence(counts.x, counts.xy)
    objectives[_COMPREHENSIBILITY, slot] = logs[length - rule.n_consequents] / logs[length]
    objectives[_NARROWNESS, slot] = abs(1 - width / length)
    work.meter[0].spent += 1
    return counts.xy > 0


@inline
def objectives_of(objectives: np.ndarray, slot: int) -> tuple[float, float, float, float]:
    return objectives[0, slot], objectives[1, slot], objectives[2, slot], objectives[3, slot]
