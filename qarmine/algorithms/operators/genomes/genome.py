"""A rule as an array with a gene for every column, and any number of genes on either side."""

import numpy as np

from qarmine.algorithms.operators.workspace import Workspace
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, gene_key
from qarmine.core.index import Index
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.portable import log
from qarmine.core.rng import Rng, below, scramble


@inline
def copy_genes(target: np.ndarray, source: np.ndarray) -> None:
    for column in range(len(source)):
        copy_record(target[column], source[column])


@inline
def count_role(genes: np.ndarray, role: int) -> int:
    total = 0
    for column in range(len(genes)):
        total += genes[column].role == role
    return total


@routine
def repair(rng: Rng, genes: np.ndarray, prefers_unused: bool) -> bool:
    """Give an empty side a random gene: an unused one, or one that the other side can spare.

    Says whether anything changed.
    """
    has_changed = False
    for side, other_side in ((CONSEQUENT, ANTECEDENT), (ANTECEDENT, CONSEQUENT)):
        if count_role(genes, side) == 0:
            takes_unused = count_role(genes, other_side) < (len(genes) if prefers_unused else 2)
            column = below(rng, len(genes))
            while genes[column].role != (UNUSED if takes_unused else other_side):
                column = below(rng, len(genes))
            genes[column].role, has_changed = side, True
    return has_changed


@routine
def narrow_by_side(work: Workspace, size: int, genes: np.ndarray, side: int) -> int:
    """Narrow `work.cover` by every gene on one side."""
    for column in range(len(genes)):
        if genes[column].role == side:
            size = narrow(work.index, work.cover, size, column, genes[column])
            if size == 0:
                break
    return size


@inline
def count_rule(work: Workspace, genes: np.ndarray) -> tuple[int, int]:
    """Put a rule's rows in `work.cover`, and return the counts x and xy."""
    x = narrow_by_side(work, EVERY_ROW, genes, signed(ANTECEDENT))
    return x, narrow_by_side(work, x, genes, signed(CONSEQUENT)) if x else 0


@inline
def rows_key(index: Index, genes: np.ndarray) -> np.uint64:
    """Hash a rule by the rows that its conditions select."""
    key = np.uint64(0)
    for column in range(len(genes)):
        if genes[column].role != UNUSED:
            key += gene_key(index, column, genes[column])
    return key


@routine
def bounds_key(columns: np.ndarray, genes: np.ndarray) -> np.uint64:
    """Hash a rule by its bounds, to a tenth of each column's step."""
    key = np.uint64(0)
    for column in range(len(genes)):
        gene = genes[column]
        if gene.role != UNUSED:
            scale = 10 / columns[column].step
            own = scramble(np.uint64(8 * column + 2 * gene.role + gene.negated))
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
