"""Rules with a gene for every column, and any number on each side.

Alatasetal, MODENAR and MOEA-Ghosh share this layout.
"""

import numpy as np

from qarmine.core.chromosome import Chromosome, list_by_role
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED
from qarmine.core.portable import log
from qarmine.core.rng import Rng, below, scramble
from qarmine.evolution.population import Population, rule_at


@inline
def _count_role(genes: np.ndarray, role: int) -> int:
    total = 0
    for column in range(len(genes)):
        total += genes[column].role == role
    return total


@routine
def repair(rng: Rng, genes: np.ndarray, prefers_unused: bool) -> None:
    """Give an empty side a random gene.

    With `prefers_unused` that is an unused one, if any is left. Otherwise it comes from the other
    side, unless that has only one.
    """
    for side, other_side in ((CONSEQUENT, ANTECEDENT), (ANTECEDENT, CONSEQUENT)):
        if _count_role(genes, side) == 0:
            takes_unused = _count_role(genes, other_side) < (len(genes) if prefers_unused else 2)
            column = below(rng, len(genes))
            while genes[column].role != (UNUSED if takes_unused else other_side):
                column = below(rng, len(genes))
            genes[column].role = side


@routine
def bounds_key(columns: np.ndarray, genes: np.ndarray) -> np.uint64:
    """Hash a rule by its roles, signs and bounds, which are rounded to a tenth of a column's step.

    Unlike `rows_key`, this tells apart two intervals that hold the same rows, as KEEL does.
    """
    key = np.uint64(0)
    for column in range(len(genes)):
        gene = genes[column]
        if gene.role != UNUSED:
            scale = 10 / columns[column].step
            own = scramble(np.uint64(8 * column + 2 * gene.role + gene.negated))  # packed in bits
            for bound in (gene.low, gene.high):
                own = scramble(own + np.float64(np.floor(bound * scale + 0.5)).view(np.uint64))
            key += own
    return key


@kernel
def length_logarithms(n_columns: int) -> np.ndarray:
    """Tabulate log(1 + k) for every number k of genes, from which comprehensibility is made."""
    table = np.empty(n_columns + 1)
    for length in range(n_columns + 1):
        table[length] = log(1.0 + length)
    return table


@inline
def list_genes(population: Population, slot: int) -> Chromosome:
    """Bring a member's `used` up to date with the roles of its genes, and give its rule."""
    member = population.members[slot]
    member.length, member.n_consequents = list_by_role(
        population.genes[slot], population.used[slot]
    )
    return rule_at(population, slot)
