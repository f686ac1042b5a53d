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
from qarmine.algorithms.operators.bins import BinParameters, Bins, n_bins, new_bins
from qarmine.algorithms.operators.genomes import MIN_REPORTED_SUPPORT
from qarmine.algorithms.operators.roster import Roster, new_roster, release, sort_fittest_first
from qarmine.algorithms.operators.space import MAX_REJECTIONS
from qarmine.algorithms.operators.workspace import (
    Settings,
    Workspace,
    as_settings,
    memo_slot,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, add_to, narrow
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.rng import Rng, below, random, scramble
from qarmine.rules.ruleset import Conditions, RuleSet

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
    columns_keys = np.zeros(params.population_size, np.uint64)

    size, n_idle = _populate(work, settings, population), 0
    while size >= 2:
        before, n_parents = task.evaluations, _select(task.rng, settings, population.roster, size)
        generation = Generation(n_parents, 0, 0, 0.0)
        while generation.mother < n_parents:
            pause = next(pauses(task, 2**62))
            generation = _breed(work, settings, population, columns_keys, generation, pause)
        size = _replace(settings, population.roster, columns_keys, generation)

        task.checkpoint(lambda: _as_rules(task, population, size))  # noqa: B023
        n_idle = 0 if task.evaluations > before else n_idle + 1
        if task.evaluations >= params.max_evaluations or n_idle > 1000:
            break
    return _as_rules(task, population, size)


def _new_population(task: Task, params: Parameters) -> SetRules:
    bins = new_bins(task.index, params.partitions)
    n_slots = 3 * params.population_size + 2  # the parents, and children until they are culled
    shape = n_slots, min(params.rule_length, len(task.dataset.attributes))
    return SetRules(
        np.zeros(shape, LOCUS),
        np.zeros((*shape, bitmap.n_words(int(np.diff(bins.starts).max()))), np.uint64),
        np.zeros(n_slots, MEMBER),
        new_roster(n_slots),
        bins,
        bitmap.new_bitmaps(3, task.dataset.n_rows),
    )


def _as_rules(task: Task, population: SetRules, size: int) -> RuleSet:
    """Write the members as rules, joining the bins of a gene that have no value between them."""
    slots, bins, levels = population.roster.lineup[:size], population.bins, task.index.levels
    slots = slots[population.members["xy"][slots] / task.dataset.n_rows >= MIN_REPORTED_SUPPORT]
    columns, splits = population.loci["column"][slots].ravel(), population.members["split"][slots]
    sets = population.sets[slots].reshape(len(columns), population.sets.shape[2]).astype("<u8")
    gene, held = np.nonzero(np.unpackbits(sets.view(np.uint8), axis=1, bitorder="little"))
    first, stop = (bins.genes[end][bins.starts[columns[gene]] + held] for end in ("first", "stop"))
    gene, first, stop = gene[first < stop], first[first < stop], stop[first < stop]

    opens = np.ones(len(gene), bool)
    opens[1:] = (gene[1:] != gene[:-1]) | (first[1:] > stop[:-1])
    low, high = levels[first[opens]], levels[stop[np.roll(opens, -1)] - 1]
    conditions = Conditions.of(columns, low, high, n_intervals=np.bincount(gene[opens]))
    sizes = np.stack([splits, population.loci.shape[1] - splits], axis=1)
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)


@kernel
def _populate(work: Workspace, settings: Settings, population: SetRules) -> int:
    """Draw one rule of positive fitness, then add a mutant of every member, again and again."""
    size = n_failed = 0
    while 2 * size <= settings.population_size and n_failed < MAX_REJECTIONS:
        for original in range(max(size, 1)):
            if size:
                _copy_rule(population, size, original)
                _mutate(work.rng, population, size)
            else:
                _draw_rule(work.rng, population, size)
            is_fit = _evaluate(work, population, size) > 0
            size, n_failed = size + is_fit, 0 if is_fit else n_failed + 1
    return size


@kernel
def _select(rng: Rng, settings: Settings, roster: Roster, size: int) -> int:
    """Delete members at random, unless fewer than two would be left."""
    n_kept = 0
    for slot in roster.lineup[:size]:
        roster.spare[n_kept] = slot
        n_kept += random(rng) * roster.fitness[slot] <= settings.selection_probability
    if n_kept >= 2:
        size = n_kept
        for position in range(size):
            roster.lineup[position] = roster.spare[position]
    return size


@kernel
def _breed(
    work: Workspace,
    settings: Settings,
    population: SetRules,
    columns_keys: np.ndarray,
    generation: Generation,
    pause: int,
) -> Generation:
    """Let mothers breed with every later parent, and keep the children that may survive.

    `columns_keys` has the key of each parent, or 0 once a child has displaced it.
    """
    rng, roster, k = work.rng, population.roster, population.loci.shape[1]
    n_parents, n_children, mother, bar = generation
    if mother == 0:
        for parent in range(n_parents):
            columns_keys[parent] = roster.keys[roster.lineup[parent]]
    release(roster, n_parents + n_children)
    n_taken = 0
    while mother < n_parents and work.meter[0] < pause:
        for father in range(mother + 1, n_parents):
            if random(rng) >= settings.crossover_probability:
                continue
            one, other, pair = below(rng, k), below(rng, k), (mother, father)
            for first, second in (pair, pair[::-1]):
                child, parents = (
                    roster.spare[n_taken],
                    (roster.lineup[first], roster.lineup[second]),
                )
                _cross(population, parents, min(one, other), max(one, other), child)
                fitness = _evaluate(work, population, child)
                if random(rng) * fitness < settings.mutation_probability:
                    _mutate(rng, population, child)
                    fitness = _evaluate(work, population, child)
                if fitness > 0 and _displaces(population, columns_keys[:n_parents], child) & (
                    fitness > bar
                ):
                    roster.lineup[n_parents + n_children] = child
                    n_children, n_taken = n_children + 1, n_taken + 1
            if n_children >= 2 * settings.population_size:
                sort_fittest_first(roster, roster.lineup[n_parents : n_parents + n_children])
                n_children, n_taken = settings.population_size, 0
                bar = roster.fitness[roster.lineup[n_parents + n_children - 1]]
                release(roster, n_parents + n_children)
        mother += 1
    return Generation(n_parents, n_children, mother, bar)


@kernel
def _replace(
    settings: Settings, roster: Roster, columns_keys: np.ndarray, generation: Generation
) -> int:
    """Keep the fittest of the children and of the parents that none displaced."""
    size = 0
    for position in range(generation.n_parents + generation.n_children):
        roster.lineup[size] = roster.lineup[position]
        size += position >= generation.n_parents or columns_keys[position] != 0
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
    if column < 0 or len(loci) < n_columns:
        column = below(rng, n_columns)
        while _find_column(loci, column) >= 0:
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
        counts.x, counts.y, counts.xy = _count(work, population, signed(slot))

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
def _displaces(population: SetRules, columns_keys: np.ndarray, child: int) -> bool:
    """Delete the parents nested with a child, until one is at least as fit: then say no."""
    roster = population.roster
    key, fitness = roster.keys[child], roster.fitness[child]
    for position in range(len(columns_keys)):
        if columns_keys[position] == key and _are_nested(
            population, child, roster.lineup[position]
        ):
            if fitness <= roster.fitness[roster.lineup[position]]:
                return False
            columns_keys[position] = 0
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
