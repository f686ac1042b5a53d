"""Drawing, mutating and crossing EARMGA's rules."""

import numpy as np

from qarmine.compiling.intrinsics import copy_record
from qarmine.core import bitmap
from qarmine.core.compile import inline
from qarmine.core.rng import Rng, below, random, scramble
from qarmine.miners.keel.bins import n_bins
from qarmine.miners.keel.earmga.set_rules import SetRules, find_column

_NO_COLUMN = -1  # of a gene that is yet to be filled


@inline
def draw_rule(rng: Rng, rules: SetRules, slot: int) -> None:
    n_genes = rules.loci.shape[1]
    rules.splits[slot] = 1 + below(rng, n_genes - 1)
    for position in range(n_genes):
        rules.loci[slot, position].column = _NO_COLUMN
    for position in range(n_genes):
        _draw_gene(rng, rules, slot, position, 0.0)


@inline
def mutate(rng: Rng, rules: SetRules, slot: int) -> None:
    """Redraw a rule's split and one of its genes, which keeps about its share of the bins."""
    n_genes = rules.loci.shape[1]
    rules.splits[slot] = 1 + below(rng, n_genes - 1)
    position = below(rng, n_genes)
    n_held = bitmap.count(rules.sets[slot, position])
    n_all = n_bins(rules.bins, rules.loci[slot, position].column)
    _draw_gene(rng, rules, slot, position, n_held / n_all)


@inline
def cross(rules: SetRules, parents: tuple[int, int], first: int, last: int, child: int) -> None:
    """Copy the mother to a child, with the father's genes at the positions `first` to `last`.

    Where his gene would repeat a column, the child gets his first after `last` that does not.
    """
    mother, father = parents
    loci, n_genes = rules.loci, rules.loci.shape[1]
    rules.splits[child] = rules.splits[mother if first else father]
    for position in range(n_genes):
        _copy_gene(rules, child, position, mother, position)
        if first <= position <= last:
            loci[child, position].column = _NO_COLUMN
    for position in range(first, last + 1):
        source, following = position, last
        while find_column(loci[child], loci[father, source].column) >= 0:
            source = following = following + 1 if following + 1 < n_genes else 0
        _copy_gene(rules, child, position, father, source)


@inline
def copy_set_rule(rules: SetRules, slot: int, source: int) -> None:
    rules.splits[slot] = rules.splits[source]
    for position in range(rules.loci.shape[1]):
        _copy_gene(rules, slot, position, source, position)


@inline
def _copy_gene(rules: SetRules, slot: int, position: int, source: int, at: int) -> None:
    copy_record(rules.loci[slot, position], rules.loci[source, at])
    for word in range(rules.sets.shape[2]):
        rules.sets[slot, position, word] = rules.sets[source, at, word]


@inline
def _draw_gene(rng: Rng, rules: SetRules, slot: int, position: int, share: float) -> None:
    """Move a gene to a column that its rule lacks, if any, and give it random bins.

    Each bin has the chance `share`. If none is drawn, the gene gets one.
    """
    loci, held, bins = rules.loci[slot], rules.sets[slot, position], rules.bins
    n_columns, column = len(bins.starts) - 1, loci[position].column
    if column == _NO_COLUMN or len(loci) < bins.n_columns:
        column = below(rng, n_columns)
        while find_column(loci, column) >= 0 or n_bins(bins, column) == 0:
            column = below(rng, n_columns)
    bitmap.clear(held)
    for i in range(n_bins(bins, column)):
        held[i // 64] |= np.uint64(random(rng) < share) << np.uint64(i % 64)
    if bitmap.count(held) == 0:
        bitmap.add_row(held, below(rng, n_bins(bins, column)))
    key = scramble(np.uint64(column + 1))
    for word in held:
        key = scramble(key + word)
    loci[position].column, loci[position].key = column, key
