"""A gene: one condition on one column, as the search holds it."""

from typing import Any

import numpy as np

from qarmine.compiling.intrinsics import choose, copy_record, signed
from qarmine.core.compile import inline
from qarmine.core.index import Index, levels_within
from qarmine.core.rng import scramble

Gene = Any  # a record of type GENE; compiled code passes it by reference

UNUSED, ANTECEDENT, CONSEQUENT = 0, 1, 2

GENE = np.dtype(
    [
        ("low", "f8"),  # it holds for values in [low, high], or outside when negated
        ("high", "f8"),
        ("first", "u4"),  # if located, [low, high] is the levels first to stop - 1
        ("stop", "u4"),
        ("column", "u4"),
        ("located", "?"),
        ("negated", "?"),
        ("role", "u1"),
    ],
    align=True,
)


def new_genes(n_rules: int, columns: np.ndarray) -> np.ndarray:
    """Make unused genes on these columns, for each of some rules: shape (rules, columns)."""
    genes = np.zeros((n_rules, len(columns)), GENE)
    genes["column"] = columns
    return genes


@inline
def copy_genes(target: np.ndarray, source: np.ndarray) -> None:
    for column in range(len(source)):
        copy_record(target[column], source[column])


@inline
def set_bounds(gene: Gene, low: float, high: float) -> None:
    """Move a gene's bounds. Use this after changing its column too."""
    gene.low, gene.high, gene.located = low, high, False


@inline
def locate(index: Index, gene: Gene) -> None:
    """Find a gene's levels, unless it has them already: children mostly inherit them."""
    if not gene.located:
        gene.first, gene.stop = levels_within(index, gene.column, gene.low, gene.high)
        gene.located = True


@inline
def holds(gene: Gene, value: float, is_flag: bool) -> bool:
    """Test a value. NaN satisfies no condition, and a negation only in a flag."""
    inside = (value >= gene.low) & (value <= gene.high)
    return (inside != gene.negated) & ((value == value) | is_flag)


@inline
def count_rows(index: Index, gene: Gene) -> int:
    """Count the rows where a gene holds."""
    locate(index, gene)
    inside = signed(index.edges[gene.stop].rank) - index.edges[gene.first].rank
    n_known = index.bitmap_ranks[index.columns[gene.column].known]
    return choose(gene.negated, n_known - inside, inside)


@inline
def gene_key(index: Index, gene: Gene) -> np.uint64:
    """Hash a gene's column, role and levels. Summed over its genes, this identifies a rule.

    A negation that reaches one end of the column gets the key of its positive mirror image,
    except in a flag, where it holds on the blanks too.
    """
    locate(index, gene)
    first, stop, negated = gene.first, gene.stop, gene.negated
    bounds = index.columns[gene.column]
    if negated and not bounds.flag:
        from_start, to_end = gene.first == bounds.first, gene.stop == bounds.stop
        first = choose(from_start, gene.stop, choose(to_end, bounds.first, gene.first))
        stop = choose(from_start, bounds.stop, choose(to_end, gene.first, gene.stop))
        negated = (not from_start) & (not to_end)
    packed = (signed(first) << 33) | (signed(stop) << 3) | (gene.role << 1) | negated
    return scramble(np.uint64(packed))
