"""EARMGA.

A genetic algorithm for rules of a fixed length that needs no minimum support. A condition is any
set of labels, or any union of a column's equal-width bins. The fitness is relative confidence: how
far the antecedent closes the gap between the consequent's support and 1. Every pair of members may
breed, so a generation takes thousands of evaluations, and a child competes with the members whose
conditions are all wider or all narrower than its own.

Kept from KEEL:

- A consequent that holds in every row gets the top fitness, so trivial rules (confidence 1,
  lift 1) can fill the result.
- Selection deletes the fittest members most often.
- Equal children of one generation all survive, so there are fewer rules than members.
- A value on the edge between two bins lies in both.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- Columns are drawn without bias, and edges close to zero are not moved.
- Bounds are printed as the values that the bins hold, and `difference_boundary`, which has no
  effect in KEEL, is left out.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.decoding import MIN_REPORTED_SUPPORT
from qarmine.algorithms.operators.genomes.bins import BinParameters, Bins, n_bins, new_bins
from qarmine.algorithms.operators.genomes.roster import (
    Roster,
    new_roster,
    release,
    sort_fittest_first,
)
from qarmine.algorithms.operators.workspace import (
    MAX_REJECTIONS,
    Settings,
    Workspace,
    as_settings,
    memo_slot,
    new_workspace,
    stride,
)
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, add_to, narrow
from qarmine.core.intrinsics import copy_record
from qarmine.core.rng import Rng, below, random, scramble
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of

MEMBER = np.dtype(
    [
        ("split", "i8"),  # how many of its genes, from the first, are the antecedent
        ("xy", "i8"),
    ]
)
LOCUS = np.dtype([("column", "i8"), ("key", "u8")])  # the key hashes the column and its bins


class Parameters(BinParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.75, description="A member is deleted if a draw × its fitness exceeds this."
    )
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that a pair of members breeds."
    )
    mutation_probability: Fraction = Field(
        default=0.1, description="A child mutates if a draw × its fitness is below this."
    )


class SetRules(NamedTuple):
    loci: np.ndarray  # LOCUS, (slots, k)
    sets: np.ndarray  # uint64, (slots, k, words): a bit for each bin of the gene's column
    members: np.ndarray  # MEMBER, (slots,)
    roster: Roster  # its keys hash only the columns that a rule uses
    parent_keys: np.ndarray  # uint64: those keys by parent, or 0 for one that a child displaced
    bins: Bins
    rows: np.ndarray  # uint64, (3, words): room for the rows of both sides and of one gene


class Generation(NamedTuple):
    """A generation under way. The roster lists its parents, then the children kept so far."""

    n_parents: int
    n_children: int
    mother: int  # the next parent to meet those after it
    bar: float  # a child no fitter than this would not survive


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings = new_workspace(task), as_settings(params)
    population = _new_population(task, params)

    def rules() -> RuleSet:
        return _as_rules(task, population, size)

    size = _populate(work, settings, population)
    for _ in range(params.max_evaluations):  # the end comes even if no pair ever breeds
        if size < 2:
            task.note("too few rules of positive fitness were found to breed from")
            break
        generation = _select(task.rng, settings, population, size)
        while generation.mother < generation.n_parents:
            pause = task.evaluations + stride(task)
            generation = _breed(work, settings, population, generation, pause)
        size = _replace(settings, population, generation)

        task.checkpoint(rules)
        if task.evaluations >= params.max_evaluations:
            break
    return rules()


def _new_population(task: Task, params: Parameters) -> SetRules:
    bins = new_bins(task.index, params.partitions)
    n_slots = 3 * params.population_size + 2  # the parents, and children until they are culled
    shape = n_slots, min(params.rule_length, bins.n_columns)
    return SetRules(
        np.zeros(shape, LOCUS),
        np.zeros((*shape, bitmap.n_words(int(np.diff(bins.starts).max()))), np.uint64),
        np.zeros(n_slots, MEMBER),
        new_roster(n_slots),
        np.zeros(params.population_size, np.uint64),
        bins,
        bitmap.new_bitmaps(3, task.dataset.n_rows),
    )


def _as_rules(task: Task, population: SetRules, size: int) -> RuleSet:
    slots = population.roster.lineup[:size]
    slots = slots[population.members["xy"][slots] / task.dataset.n_rows >= MIN_REPORTED_SUPPORT]
    loci, splits = population.loci[slots].ravel(), population.members["split"][slots]
    sets = population.sets[slots].reshape(len(loci), population.sets.shape[2])
    _, distinct, items = np.unique(loci["key"], return_index=True, return_inverse=True)
    conditions = _as_conditions(task, population.bins, loci["column"][distinct], sets[distinct])
    sizes = np.stack([splits, population.loci.shape[1] - splits], axis=1).ravel()
    return RuleSet(task.dataset.attributes, conditions, items.astype(np.int32), starts_of(sizes))


def _as_conditions(task: Task, bins: Bins, columns: np.ndarray, sets: np.ndarray) -> Conditions:
    """Write sets of bins as unions of intervals, joining bins that have no value between them."""
    bits = np.unpackbits(sets.astype("<u8").view(np.uint8), axis=1, bitorder="little")
    owner, held = np.nonzero(bits)
    first, stop = (bins.genes[end][bins.starts[columns[owner]] + held] for end in ("first", "stop"))
    owner, first, stop = (array[first < stop] for array in (owner, first, stop))

    opens, levels = np.ones(len(owner), bool), task.index.levels
    opens[1:] = (owner[1:] != owner[:-1]) | (first[1:] > stop[:-1])
    low, high = levels[first[opens]], levels[stop[np.roll(opens, -1)] - 1]
    return Conditions.of(columns, low, high, n_intervals=np.bincount(owner[opens]))


@kernel
def _populate(work: Workspace, settings: Settings, population: SetRules) -> int:
    """Draw one rule of positive fitness, then add a mutant of every member, again and again."""
    lineup, size, n_failed = population.roster.lineup, 0, 0
    while 2 * size <= settings.population_size and n_failed < MAX_REJECTIONS:
        for original in lineup[: max(size, 1)]:
            if size:
                _copy_rule(population, lineup[size], original)
                _mutate(work.rng, population, lineup[size])
            else:
                _draw_rule(work.rng, population, original)
            is_fit = _evaluate(work, population, lineup[size]) > 0
            size, n_failed = size + is_fit, 0 if is_fit else n_failed + 1
    return size


@kernel
def _select(rng: Rng, settings: Settings, population: SetRules, size: int) -> Generation:
    """Start a generation: delete members at random, unless fewer than two would be left."""
    roster, n_kept = population.roster, 0
    for slot in roster.lineup[:size]:
        roster.spare[n_kept] = slot
        n_kept += random(rng) * roster.fitness[slot] <= settings.selection_probability
    parents = roster.spare[:n_kept] if n_kept >= 2 else roster.lineup[:size]
    for position, slot in enumerate(parents):
        roster.lineup[position], population.parent_keys[position] = slot, roster.keys[slot]
    return Generation(len(parents), 0, 0, 0.0)


@kernel
def _breed(
    work: Workspace, settings: Settings, population: SetRules, generation: Generation, pause: int
) -> Generation:
    """Let mothers breed with every later parent, and keep the children that may survive."""
    roster, k, wanted = population.roster, population.loci.shape[1], settings.population_size
    n_parents, n_children, mother, bar = generation
    parents, children, n_taken = roster.lineup[:n_parents], roster.lineup[n_parents:], 0
    release(roster, n_parents + n_children)
    while mother < n_parents and work.meter[0] < pause:
        for father in parents[mother + 1 :]:
            if random(work.rng) >= settings.crossover_probability:
                continue
            one, other = below(work.rng, k), below(work.rng, k)
            for pair in ((parents[mother], father), (father, parents[mother])):
                child = children[n_children] = roster.spare[n_taken]
                _cross(population, pair, min(one, other), max(one, other), child)
                fitness = _mature(work, settings, population, child)
                if fitness > 0 and _displaces(population, n_parents, child) and fitness > bar:
                    n_children, n_taken = n_children + 1, n_taken + 1
            if n_children >= 2 * wanted:
                sort_fittest_first(roster, children[:n_children])
                n_children, n_taken, bar = wanted, 0, roster.fitness[children[wanted - 1]]
                release(roster, n_parents + n_children)
        mother += 1
    return Generation(n_parents, n_children, mother, bar)


@inline
def _mature(work: Workspace, settings: Settings, population: SetRules, child: int) -> float:
    """Give a child's fitness, after a mutation that is likelier the less fit it was."""
    fitness = _evaluate(work, population, child)
    if random(work.rng) * fitness >= settings.mutation_probability:
        return fitness
    _mutate(work.rng, population, child)
    return _evaluate(work, population, child)


@kernel
def _replace(settings: Settings, population: SetRules, generation: Generation) -> int:
    """Keep the fittest of the children and of the parents that none displaced."""
    roster, size = population.roster, 0
    for position in range(generation.n_parents + generation.n_children):
        roster.lineup[size] = roster.lineup[position]
        size += position >= generation.n_parents or population.parent_keys[position] != 0
    sort_fittest_first(roster, roster.lineup[:size])
    return min(size, settings.population_size)


@inline
def _copy_gene(population: SetRules, slot: int, position: int, source: int, at: int) -> None:
    copy_record(population.loci[slot, position], population.loci[source, at])
    for word in range(population.sets.shape[2]):
        population.sets[slot, position, word] = population.sets[source, at, word]


@inline
def _copy_rule(population: SetRules, slot: int, source: int) -> None:
    population.members[slot].split = population.members[source].split
    for position in range(population.loci.shape[1]):
        _copy_gene(population, slot, position, source, position)


@inline
def _find_column(loci: np.ndarray, column: int) -> int:
    found = -1
    for position in range(len(loci)):
        found = position if loci[position].column == column else found
    return found


@inline
def _draw_gene(rng: Rng, population: SetRules, slot: int, position: int, share: float) -> None:
    """Move a gene to a column that its rule lacks, if any, with about this share of the bins."""
    loci, held, bins = population.loci[slot], population.sets[slot, position], population.bins
    n_columns, column = len(bins.starts) - 1, loci[position].column
    if column < 0 or len(loci) < bins.n_columns:
        column = below(rng, n_columns)
        while _find_column(loci, column) >= 0 or n_bins(bins, column) == 0:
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


@inline
def _draw_rule(rng: Rng, population: SetRules, slot: int) -> None:
    k = population.loci.shape[1]
    population.members[slot].split = 1 + below(rng, k - 1)
    for position in range(k):
        population.loci[slot, position].column = -1
    for position in range(k):
        _draw_gene(rng, population, slot, position, 0.0)


@inline
def _mutate(rng: Rng, population: SetRules, slot: int) -> None:
    k = population.loci.shape[1]
    population.members[slot].split, position = 1 + below(rng, k - 1), below(rng, k)
    n_all = n_bins(population.bins, population.loci[slot, position].column)
    _draw_gene(
        rng, population, slot, position, bitmap.count(population.sets[slot, position]) / n_all
    )


@inline
def _cross(
    population: SetRules, parents: tuple[int, int], first: int, last: int, child: int
) -> None:
    """Copy the mother, with the father's genes from `first` to `last`, or others on new columns."""
    (mother, father), loci, k = parents, population.loci, population.loci.shape[1]
    population.members[child].split = population.members[mother if first else father].split
    for position in range(k):
        _copy_gene(population, child, position, mother, position)
        if first <= position <= last:
            loci[child, position].column = -1
    for position in range(first, last + 1):
        source, following = position, last
        while _find_column(loci[child], loci[father, source].column) >= 0:
            source = following = (following + 1) * (following + 1 < k)
        _copy_gene(population, child, position, father, source)


@inline
def _evaluate(work: Workspace, population: SetRules, slot: int) -> float:
    """Set a rule's key, count and fitness, and return the fitness."""
    member, n = population.members[slot], work.index.order.shape[1]
    key = columns_key = np.uint64(0)
    for position, locus in enumerate(population.loci[slot]):
        key += scramble(locus.key + np.uint64(position < member.split))
        columns_key += scramble(np.uint64(locus.column + 1))
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.x, counts.y, counts.xy = _count(work, population, slot)

    # Rounding in exactly this form decides which exact rules tie at 1.
    x, y, support = counts.x / n, counts.y / n, counts.xy / n
    if counts.xy == 0 or counts.y == n:
        fitness = 1.0 * (counts.xy > 0)
    else:
        fitness = min(1.0, (support - x * y) / (x * (1 - y)))
    population.roster.keys[slot], population.roster.fitness[slot] = columns_key, fitness
    member.xy = counts.xy
    work.meter[0] += 1
    return fitness


@routine
def _count(work: Workspace, population: SetRules, slot: int) -> tuple[int, int, int]:
    rows, bins, split = population.rows, population.bins, population.members[slot].split
    for position, locus in enumerate(population.loci[slot]):
        side, opens_side = rows[int(position >= split)], position in (0, split)
        union = side if opens_side else rows[2]
        bitmap.clear(union)
        for i in range(n_bins(bins, locus.column)):
            if bitmap.has_row(population.sets[slot, position], i):
                gene = bins.genes[bins.starts[locus.column] + i]
                size = narrow(work.index, work.cover, EVERY_ROW, locus.column, gene)
                add_to(work.cover, size, union)
        if not opens_side:
            bitmap.intersect(side, side, union)
    return bitmap.count(rows[0]), bitmap.count(rows[1]), bitmap.count_common(rows[0], rows[1])


@inline
def _displaces(population: SetRules, n_parents: int, child: int) -> bool:
    """Delete the parents nested with a child, until one is at least as fit: then say no."""
    roster, parent_keys = population.roster, population.parent_keys
    key, fitness = roster.keys[child], roster.fitness[child]
    for position in range(n_parents):
        if parent_keys[position] == key and _are_nested(population, child, roster.lineup[position]):
            if fitness <= roster.fitness[roster.lineup[position]]:
                return False
            parent_keys[position] = 0
    return True


@inline
def _are_nested(population: SetRules, one: int, other: int) -> bool:
    """Of two rules on the same columns, say whether one has all the bins of the other."""
    only_one = only_other = np.uint64(0)
    for position, locus in enumerate(population.loci[one]):
        at = _find_column(population.loci[other], locus.column)
        for word in range(population.sets.shape[2]):
            first, second = population.sets[one, position, word], population.sets[other, at, word]
            only_one, only_other = only_one | first & ~second, only_other | second & ~first
    return only_one == 0 or only_other == 0


ALGORITHM = Algorithm(
    "earmga",
    search,
    Parameters,
    summary="a genetic algorithm for rules of a fixed length over unions of equal-width bins",
    citation="X. Yan, C. Zhang and S. Zhang, Expert Systems with Applications 36(2) (2009) "
    "3066–3076.",
)
