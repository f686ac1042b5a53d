"""EARMGA.

Yan, Zhang and Zhang (2009) use a genetic algorithm for rules of a fixed length that needs no
minimum support. A condition is any set of labels, or any union of a column's equal-width bins. The
fitness is relative confidence: how far the antecedent closes the gap between the consequent's
support and 1. Every pair of members may breed, so a generation takes thousands of evaluations, and
a child competes with the members whose conditions are all wider or all narrower than its own.

Kept from KEEL, so that results can be compared with its own:

- A consequent that holds in every row gets the top fitness, so trivial rules (confidence 1,
  lift 1) can fill the result.
- Selection deletes the fittest members most often.
- Equal children of one generation all survive, so there are fewer rules than members.
- A value on the edge between two bins lies in both.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- Columns are drawn without bias, which is simpler. Edges close to zero are not moved, because that
  distorts columns of very small numbers.
- Bounds are printed as the values that the bins hold, as for every miner here.
- There is no `difference_boundary`, because it has no effect in KEEL.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import may_evaluate
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, add_to, narrow
from qarmine.core.rng import Rng, below, random, scramble
from qarmine.evolution.decoding import MIN_REPORTED_SUPPORT
from qarmine.evolution.population import Population, new_population, sort_fittest_first
from qarmine.evolution.workspace import (
    MAX_REJECTIONS,
    Workspace,
    as_settings,
    memo_entry,
    new_workspace,
)
from qarmine.miners.keel.bins import BinParameters, EqualBins, n_bins, new_bins
from qarmine.miners.keel.order import free_other_slots
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of

# How far a generation has come. One can take so long that `_breed` must return several times, to
# let Ctrl-C in. Meanwhile the order has the parents, then the children kept so far.
_GENERATION = np.dtype(
    [
        ("n_parents", "i8"),
        ("n_children", "i8"),
        ("mother", "i8"),  # the position of the next parent to breed with those after it
        ("to_beat", "f8"),  # a child no fitter than this would not survive
    ]
)

_NO_COLUMN = -1  # of a gene that is yet to be filled

_LOCUS = np.dtype([("column", "i8"), ("key", "u8")])  # the key hashes the column and its bins
_DISPLACED = 0


class Parameters(BinParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.75,
        description="A member is deleted if its fitness × a random number in [0, 1) exceeds this.",
    )
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that a pair of members breeds."
    )
    mutation_probability: Fraction = Field(
        default=0.1,
        description="A child mutates if its fitness × a random number in [0, 1) is below this.",
    )


@by_reference
class SetRules(NamedTuple):
    """A population whose genes are sets of bins. Every rule has the same number of genes."""

    population: Population  # for fitness and the order; its keys hash only a rule's columns
    loci: np.ndarray  # _LOCUS, (slots, genes)
    sets: np.ndarray  # uint64, (slots, genes, words): a bit for each bin of the gene's column
    splits: np.ndarray  # int64, (slots,): how many genes, from the first, are the antecedent
    parent_keys: np.ndarray  # uint64: each parent's key, or _DISPLACED once a child has beaten it
    bins: EqualBins
    side_rows: np.ndarray  # uint64, (2, words): room for the rows of the antecedent and consequent
    spare_rows: Bitmap  # room for those of one gene


def search(task: Task, params: Parameters) -> Generations:
    work = new_workspace(task, as_settings(params))
    rules = _new_rules(task, params)
    generation = np.zeros(1, _GENERATION)[0]

    size = _populate(work, rules)
    for _ in range(params.max_evaluations):  # bounded, in case no pair ever breeds
        if size < 2:
            task.note("too few rules of positive fitness were found to breed from")
            yield _as_rules(task, rules, size)
            break
        _select(work, rules, size, generation)
        while generation["mother"] < generation["n_parents"]:
            _breed(work, rules, generation, task.budget.spent + task.budget.stride)
            if task.budget.is_cut_off:
                break
        size = _replace(work, rules, generation)
        yield partial(_as_rules, task, rules, size)


@kernel
def _populate(work: Workspace, rules: SetRules) -> int:
    """Draw one rule of positive fitness, then add a mutant of every member, again and again."""
    order = rules.population.order
    size = n_failed = 0
    while 2 * size <= work.settings.population_size and n_failed < MAX_REJECTIONS:
        for original in order[: max(size, 1)]:
            if not may_evaluate(work.meter):
                return size
            if size:
                _copy_set_rule(rules, order[size], original)
                _mutate(work.rng, rules, order[size])
            else:
                _draw_rule(work.rng, rules, original)
            is_fit = _evaluate(work, rules, order[size]) > 0
            size += is_fit
            n_failed = 0 if is_fit else n_failed + 1
    return size


@kernel
def _select(work: Workspace, rules: SetRules, size: int, generation: Any) -> None:
    """Start a generation: delete members at random, unless fewer than two would be left."""
    population, n_kept = rules.population, 0
    for slot in population.order[:size]:
        population.spare[n_kept] = slot
        n_kept += random(work.rng) * population.fitness[slot] <= work.settings.selection_probability
    parents = population.spare[:n_kept] if n_kept >= 2 else population.order[:size]
    for position, slot in enumerate(parents):
        population.order[position], rules.parent_keys[position] = slot, population.keys[slot]
    generation.n_parents = len(parents)
    generation.n_children = generation.mother = generation.to_beat = 0


@kernel
def _breed(work: Workspace, rules: SetRules, generation: Any, pause: int) -> None:
    """Let each parent in turn breed with every later one, until the meter reaches `pause`.

    Only the children that may survive are kept: whenever they are twice a population, the worse
    half goes.
    """
    population, wanted = rules.population, work.settings.population_size
    n_genes = rules.loci.shape[1]
    n_parents, n_children = generation.n_parents, generation.n_children
    n_taken = 0  # of the spare slots
    parents, children = population.order[:n_parents], population.order[n_parents:]
    free_other_slots(population, n_parents + n_children)
    while generation.mother < n_parents and work.meter[0].spent < pause:
        mother = parents[generation.mother]
        generation.mother += 1
        for father in parents[generation.mother :]:
            if not may_evaluate(work.meter):
                break
            if random(work.rng) >= work.settings.crossover_probability:
                continue
            one, other = below(work.rng, n_genes), below(work.rng, n_genes)
            for pair in ((mother, father), (father, mother)):
                child = children[n_children] = population.spare[n_taken]
                _cross(rules, pair, min(one, other), max(one, other), child)
                fitness = _evaluate_and_mutate(work, rules, child)
                prevails = fitness > 0 and _displace_parents(rules, n_parents, child)
                if prevails and fitness > generation.to_beat:
                    n_children += 1
                    n_taken += 1
            if n_children >= 2 * wanted:
                sort_fittest_first(population, children[:n_children])
                generation.to_beat = population.fitness[children[wanted - 1]]
                n_children, n_taken = wanted, 0
                free_other_slots(population, n_parents + n_children)
    generation.n_children = n_children


@inline
def _evaluate_and_mutate(work: Workspace, rules: SetRules, child: int) -> float:
    """Give a child's fitness, after a mutation that is likelier the less fit it was."""
    fitness = _evaluate(work, rules, child)
    if random(work.rng) * fitness >= work.settings.mutation_probability:
        return fitness
    _mutate(work.rng, rules, child)
    return _evaluate(work, rules, child)


@kernel
def _replace(work: Workspace, rules: SetRules, generation: Any) -> int:
    """Keep the fittest of the children and of the parents that none displaced."""
    population, size = rules.population, 0
    for position in range(generation.n_parents + generation.n_children):
        population.order[size] = population.order[position]
        size += position >= generation.n_parents or rules.parent_keys[position] != _DISPLACED
    sort_fittest_first(population, population.order[:size])
    return min(size, work.settings.population_size)


@inline
def _displace_parents(rules: SetRules, n_parents: int, child: int) -> bool:
    """Delete the less fit parents that are nested with a child, and say whether the child stays.

    At the first nested parent that is at least as fit, deleting stops and the child is dropped.
    """
    population, parent_keys = rules.population, rules.parent_keys
    key, fitness = population.keys[child], population.fitness[child]
    for position in range(n_parents):
        if parent_keys[position] == key and _are_nested(rules, child, population.order[position]):
            if fitness <= population.fitness[population.order[position]]:
                return False
            parent_keys[position] = _DISPLACED
    return True


# Drawing, mutating and crossing EARMGA's rules.


@inline
def _draw_rule(rng: Rng, rules: SetRules, slot: int) -> None:
    n_genes = rules.loci.shape[1]
    rules.splits[slot] = 1 + below(rng, n_genes - 1)
    for position in range(n_genes):
        rules.loci[slot, position].column = _NO_COLUMN
    for position in range(n_genes):
        _draw_gene(rng, rules, slot, position, 0.0)


@inline
def _mutate(rng: Rng, rules: SetRules, slot: int) -> None:
    """Redraw a rule's split and one of its genes, which keeps about its share of the bins."""
    n_genes = rules.loci.shape[1]
    rules.splits[slot] = 1 + below(rng, n_genes - 1)
    position = below(rng, n_genes)
    n_held = bitmap.count(rules.sets[slot, position])
    n_all = n_bins(rules.bins, rules.loci[slot, position].column)
    _draw_gene(rng, rules, slot, position, n_held / n_all)


@inline
def _cross(rules: SetRules, parents: tuple[int, int], first: int, last: int, child: int) -> None:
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
        while _find_column(loci[child], loci[father, source].column) >= 0:
            source = following = following + 1 if following + 1 < n_genes else 0
        _copy_gene(rules, child, position, father, source)


@inline
def _copy_set_rule(rules: SetRules, slot: int, source: int) -> None:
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


# EARMGA's rules, whose conditions are sets of bins: how they are held, counted and written.


def _new_rules(task: Task, params: Parameters) -> SetRules:
    bins = new_bins(task.index, params.partitions)
    n_slots = 3 * params.population_size + 2  # the parents, and children until they are culled
    shape = n_slots, min(params.rule_length, bins.n_columns)
    most_bins = int(np.diff(bins.starts).max())
    return SetRules(
        population=new_population(n_slots, n_genes=0),
        loci=np.zeros(shape, _LOCUS),
        sets=np.zeros((*shape, bitmap.n_words(most_bins)), np.uint64),
        splits=np.zeros(n_slots, np.int64),
        parent_keys=np.zeros(params.population_size, np.uint64),
        bins=bins,
        side_rows=bitmap.new_bitmaps(2, task.dataset.n_rows),
        spare_rows=bitmap.new_bitmap(task.dataset.n_rows),
    )


def _as_rules(task: Task, rules: SetRules, size: int) -> RuleSet:
    """Write the first `size` members as rules, except the very rare ones."""
    slots = rules.population.order[:size]
    supports = rules.population.members["xy"][slots] / task.dataset.n_rows
    slots = slots[supports >= MIN_REPORTED_SUPPORT]
    loci, splits = rules.loci[slots].ravel(), rules.splits[slots]
    sets = rules.sets[slots].reshape(len(loci), rules.sets.shape[2])
    _, distinct, items = np.unique(loci["key"], return_index=True, return_inverse=True)
    conditions = _as_conditions(task, rules.bins, loci["column"][distinct], sets[distinct])
    sizes = np.stack([splits, rules.loci.shape[1] - splits], axis=1).ravel()
    return RuleSet(task.dataset.attributes, conditions, items.astype(np.int32), starts_of(sizes))


def _as_conditions(
    task: Task, bins: EqualBins, columns: np.ndarray, sets: np.ndarray
) -> Conditions:
    """Write sets of bins as unions of intervals, joining bins that have no value between them."""
    bits = np.unpackbits(sets.astype("<u8").view(np.uint8), axis=1, bitorder="little")
    owner, place = np.nonzero(bits)  # of each bin that is held: its set, and place in its column
    held = bins.starts[columns[owner]] + place
    first, stop = bins.genes["first"][held], bins.genes["stop"][held]
    has_values = first < stop
    owner, first, stop = owner[has_values], first[has_values], stop[has_values]

    opens = np.ones(len(owner), bool)  # the bin begins an interval
    opens[1:] = (owner[1:] != owner[:-1]) | (first[1:] > stop[:-1])
    closes = np.roll(opens, -1)
    low, high = task.index.levels[first[opens]], task.index.levels[stop[closes] - 1]
    return Conditions.of(columns, low, high, n_intervals=np.bincount(owner[opens]))


@inline
def _evaluate(work: Workspace, rules: SetRules, slot: int) -> float:
    """Set a rule's key, count and fitness, and return the fitness."""
    population = rules.population
    key = columns_key = np.uint64(0)
    for position, locus in enumerate(rules.loci[slot]):
        key += scramble(locus.key + np.uint64(position < rules.splits[slot]))
        columns_key += scramble(np.uint64(locus.column + 1))
    counts = memo_entry(work, key)
    if counts.is_new:
        counts.n, counts.x, counts.y, counts.xy = _count(work, rules, slot)

    # Rounding decides which rules of confidence 1 tie at a fitness of 1, so keep KEEL's formula.
    n = max(counts.n, 1)
    x, y, support = counts.x / n, counts.y / n, counts.xy / n
    if counts.xy == 0 or counts.y == n:
        fitness = 1.0 if counts.xy else 0.0
    else:
        fitness = min(1.0, (support - x * y) / (x * (1 - y)))
    population.keys[slot], population.fitness[slot] = columns_key, fitness
    population.members[slot].xy = counts.xy
    work.meter[0].spent += 1
    return fitness


@routine
def _count(work: Workspace, rules: SetRules, slot: int) -> tuple[int, int, int, int]:
    """Give n, x, y and xy. A gene's rows are the union of its bins'; a side's, what all share."""
    index, bins, split = work.index, rules.bins, rules.splits[slot]
    for position, locus in enumerate(rules.loci[slot]):
        side = rules.side_rows[int(position >= split)]
        opens_side = position in (0, split)
        union = side if opens_side else rules.spare_rows
        bitmap.clear(union)
        for i in range(n_bins(bins, locus.column)):
            if bitmap.has_row(rules.sets[slot, position], i):
                gene = bins.genes[bins.starts[locus.column] + i]
                size = narrow(index, work.cover, EVERY_ROW, gene)
                add_to(work.cover, size, union)
        if not opens_side:
            bitmap.intersect(side, side, union)

    antecedent, consequent = rules.side_rows[0], rules.side_rows[1]
    xy = bitmap.count_common(antecedent, consequent)
    if not index.has_unknowns:
        return work.n_rows, bitmap.count(antecedent), bitmap.count(consequent), xy
    judged, n = rules.spare_rows, work.n_rows
    bitmap.add_all_rows(judged, n)
    for locus in rules.loci[slot]:
        n = bitmap.intersect(judged, judged, index.bitmaps[index.columns[locus.column].known])
    return n, bitmap.count_common(antecedent, judged), bitmap.count_common(consequent, judged), xy


@inline
def _find_column(loci: np.ndarray, column: int) -> int:
    """Find the position of a rule's gene on a column, or -1."""
    found = -1
    for position in range(len(loci)):
        found = position if loci[position].column == column else found
    return found


@inline
def _are_nested(rules: SetRules, one: int, other: int) -> bool:
    """Of two rules on the same columns, say whether one has all the bins of the other."""
    only_one = only_other = np.uint64(0)
    for position, locus in enumerate(rules.loci[one]):
        at = _find_column(rules.loci[other], locus.column)
        for word in range(rules.sets.shape[2]):
            first, second = rules.sets[one, position, word], rules.sets[other, at, word]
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
