"""EARMGA's rules, whose conditions are sets of bins: how they are held, counted and written."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline, routine
from qarmine.core.cover import EVERY_ROW, add_to, narrow
from qarmine.core.rng import scramble
from qarmine.evolution.decoding import MIN_REPORTED_SUPPORT
from qarmine.evolution.population import Population, new_population
from qarmine.evolution.workspace import Workspace, memo_entry
from qarmine.miners.keel.bins import BinParameters, EqualBins, n_bins, new_bins
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of

LOCUS = np.dtype([("column", "i8"), ("key", "u8")])  # the key hashes the column and its bins
DISPLACED = 0


@by_reference
class SetRules(NamedTuple):
    """A population whose genes are sets of bins. Every rule has the same number of genes."""

    population: Population  # for fitness and the order; its keys hash only a rule's columns
    loci: np.ndarray  # LOCUS, (slots, genes)
    sets: np.ndarray  # uint64, (slots, genes, words): a bit for each bin of the gene's column
    splits: np.ndarray  # int64, (slots,): how many genes, from the first, are the antecedent
    parent_keys: np.ndarray  # uint64: each parent's key, or DISPLACED once a child has beaten it
    bins: EqualBins
    side_rows: np.ndarray  # uint64, (2, words): room for the rows of the antecedent and consequent
    spare_rows: Bitmap  # room for those of one gene


def new_rules(task: Task, params: BinParameters, population_size: int) -> SetRules:
    bins = new_bins(task.index, params.partitions)
    n_slots = 3 * population_size + 2  # the parents, and children until they are culled
    shape = n_slots, min(params.rule_length, bins.n_columns)
    most_bins = int(np.diff(bins.starts).max())
    return SetRules(
        population=new_population(n_slots, n_genes=0),
        loci=np.zeros(shape, LOCUS),
        sets=np.zeros((*shape, bitmap.n_words(most_bins)), np.uint64),
        splits=np.zeros(n_slots, np.int64),
        parent_keys=np.zeros(population_size, np.uint64),
        bins=bins,
        side_rows=bitmap.new_bitmaps(2, task.dataset.n_rows),
        spare_rows=bitmap.new_bitmap(task.dataset.n_rows),
    )


def as_rules(task: Task, rules: SetRules, size: int) -> RuleSet:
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
    owner, place = np.nonzero(
        bits
    )  # of each bin that is held: its set, and its place in its column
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
def evaluate(work: Workspace, rules: SetRules, slot: int) -> float:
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
def find_column(loci: np.ndarray, column: int) -> int:
    """Find the position of a rule's gene on a column, or -1."""
    found = -1
    for position in range(len(loci)):
        found = position if loci[position].column == column else found
    return found


@inline
def are_nested(rules: SetRules, one: int, other: int) -> bool:
    """Of two rules on the same columns, say whether one has all the bins of the other."""
    only_one = only_other = np.uint64(0)
    for position, locus in enumerate(rules.loci[one]):
        at = find_column(rules.loci[other], locus.column)
        for word in range(rules.sets.shape[2]):
            first, second = rules.sets[one, position, word], rules.sets[other, at, word]
            only_one, only_other = only_one | first & ~second, only_other | second & ~first
    return only_one == 0 or only_other == 0
