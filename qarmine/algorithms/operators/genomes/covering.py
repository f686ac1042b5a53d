"""The frame of GENAR and GAR: each round evolves one list of intervals, then marks its rows.

A generation keeps the fittest few, fills up with the fitter child of each crossing, and mutates
any member. A member that covers no row has a fitness of minus infinity.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.operators.genomes.roster import (
    Roster,
    new_roster,
    release,
    sort_fittest_first,
)
from qarmine.algorithms.operators.workspace import Settings, Workspace, memo_slot
from qarmine.algorithms.parameters import AmplitudeFactor, BaseParameters, Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import Bitmap, new_bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, add_to, count_in, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, gene_key
from qarmine.core.intrinsics import copy_record
from qarmine.core.rng import Rng, below, random

UNFIT = -np.inf
CROSSINGS_PER_PLACE = 100  # a generation tries no more, and then goes on with the members it has


class CoveringParameters(BaseParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.25, description="The share of the population that survives a generation."
    )
    mutation_probability: Fraction = Field(
        default=0.1, description="The chance that a member has one gene mutated."
    )
    amplitude_factor: AmplitudeFactor = 2.0


class Itemsets(NamedTuple):
    """Slot s holds `lengths[s]` genes, whose columns are listed beside them."""

    genes: np.ndarray  # GENE, (slots, columns)
    columns: np.ndarray  # uint32, (slots, columns)
    lengths: np.ndarray  # int64, (slots,)
    roster: Roster
    marked: Bitmap  # the rows that earlier rounds covered


def new_itemsets(task: Task, population_size: int) -> Itemsets:
    n_slots = 2 * population_size + 2  # the members, their mutants, and two children on trial
    shape = n_slots, len(task.dataset.attributes)
    return Itemsets(
        np.zeros(shape, GENE),
        np.zeros(shape, np.uint32),
        np.zeros(n_slots, np.int64),
        new_roster(n_slots),
        new_bitmap(task.dataset.n_rows),
    )


def as_genomes(itemsets: Itemsets, slot: int, consequents: np.ndarray) -> np.ndarray:
    """Make a rule of an itemset for each of these positions, which is its consequent."""
    genomes = np.zeros((len(consequents), itemsets.genes.shape[1]), GENE)
    length = itemsets.lengths[slot]
    _spread(itemsets.genes[slot, :length], itemsets.columns[slot], consequents, genomes)
    return genomes


@kernel
def _spread(
    genes: np.ndarray, columns: np.ndarray, consequents: np.ndarray, genomes: np.ndarray
) -> None:
    for rule, consequent in enumerate(consequents):
        for position in range(len(genes)):
            gene = genomes[rule, columns[position]]
            copy_record(gene, genes[position])
            gene.role = CONSEQUENT if position == consequent else ANTECEDENT


@inline
def append_genes(itemsets: Itemsets, slot: int, source: int, start: int, stop: int) -> None:
    """Add to a slot the genes that another has at positions `start` to `stop - 1`."""
    end, genes, columns = itemsets.lengths[slot], itemsets.genes, itemsets.columns
    for offset in range(stop - start):
        to, at = np.uint64(end + offset), np.uint64(start + offset)
        copy_record(genes[slot, to], genes[source, at])
        columns[slot, to] = columns[source, at]
    itemsets.lengths[slot] = end + stop - start


@inline
def count_itemset(work: Workspace, itemsets: Itemsets, slot: int) -> tuple[int, int]:
    """Set an itemset's key, and count its rows (xy) and the marked ones among them."""
    key, genes, columns = np.uint64(0), itemsets.genes[slot], itemsets.columns[slot]
    for position in range(itemsets.lengths[slot]):
        key += gene_key(work.index, columns[position], genes[position])
    itemsets.roster.keys[slot] = key
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.xy = cover_without(work, itemsets, slot, itemsets.lengths[slot])
        counts.n_marked = count_in(work.cover, counts.xy, itemsets.marked)
    return counts.xy, counts.n_marked


@inline
def cover_without(work: Workspace, itemsets: Itemsets, slot: int, left_out: int) -> int:
    """Put in `work.cover` the rows of an itemset's genes, but for any at position `left_out`."""
    length = itemsets.lengths[slot]
    return _cover(work, itemsets.genes[slot, :length], itemsets.columns[slot], left_out)


@routine
def _cover(work: Workspace, genes: np.ndarray, columns: np.ndarray, left_out: int) -> int:
    size = EVERY_ROW
    for position in range(len(genes)):
        if position != left_out and size:
            size = narrow(work.index, work.cover, size, columns[position], genes[position])
    return size


@kernel
def mark_rows(work: Workspace, itemsets: Itemsets, slot: int) -> int:
    """End a round: mark the rows of the itemset that it chose, and return their number."""
    size = cover_without(work, itemsets, slot, itemsets.lengths[slot])
    add_to(work.cover, size, itemsets.marked)
    for counts in work.memo:
        counts.key = 0
    return size


@routine
def select(roster: Roster, size: int, settings: Settings) -> int:
    """Keep the fittest members, in order, and return their number."""
    lineup, best, n_best = roster.lineup, UNFIT, 0
    share = np.ceil(settings.population_size * settings.selection_probability)
    n_kept = min(size, int(share) + 1)
    for position in range(size):
        best = max(best, roster.fitness[lineup[position]])
    for position in range(size):
        roster.spare[np.uint64(n_best)] = lineup[position]
        n_best += roster.fitness[lineup[position]] == best
    if n_best >= n_kept:  # as in most generations, so sorting is seldom needed
        for position in range(n_kept):
            lineup[position] = roster.spare[position]
    else:
        sort_fittest_first(roster, lineup[:size])
    release(roster, n_kept)
    return n_kept


@inline
def draw_parents(work: Workspace, roster: Roster, size: int) -> tuple[int, int]:
    return roster.lineup[below(work.rng, size)], roster.lineup[below(work.rng, size)]


@inline
def are_twins(roster: Roster, mother: int, father: int) -> bool:
    """Say whether crossing two members could only give them back."""
    same_rows = roster.keys[mother] == roster.keys[father]
    return same_rows & (roster.fitness[mother] == roster.fitness[father])


@inline
def fitter_child(roster: Roster, n_taken: int) -> int:
    """Of the two spare slots after the first `n_taken`, put the fitter first and return it."""
    spare = roster.spare
    if roster.fitness[spare[n_taken + 1]] >= roster.fitness[spare[n_taken]]:
        spare[n_taken], spare[n_taken + 1] = spare[n_taken + 1], spare[n_taken]
    return spare[n_taken]


@inline
def admit(roster: Roster, child: int, size: int, n_taken: int) -> tuple[int, int]:
    """Line up a child unless it is unfit. Returns the members, and the spare slots now taken."""
    roster.lineup[size], is_fit = child, roster.fitness[child] > UNFIT
    return size + is_fit, n_taken + (is_fit & (child == roster.spare[n_taken]))


@inline
def draw_mutants(rng: Rng, itemsets: Itemsets, settings: Settings, size: int, n_taken: int) -> int:
    """Move the members that will mutate to the next spare slots, away from their copies.

    Returns how many spare slots are then taken.
    """
    lineup = itemsets.roster.lineup
    for member in range(size):
        if random(rng) < settings.mutation_probability:
            source, slot = lineup[member], itemsets.roster.spare[n_taken]
            lineup[member], itemsets.lengths[slot], n_taken = slot, 0, n_taken + 1
            append_genes(itemsets, slot, source, 0, itemsets.lengths[source])
    return n_taken
