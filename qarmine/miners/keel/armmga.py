"""ARMMGA.

Qodmanan, Nasiri and Minaei-Bidgoli (2011) use a genetic algorithm for rules of a fixed length, in
which each condition is one label or one of a column's equal-width bins. The fitness,
(1 + support)² / (1 + the antecedent's support), needs no thresholds. Selection, crossover and
mutation all favour members by their rank, and the result is the population with the best mean
fitness. It converges to copies, so expect one rule or very few.

Kept from KEEL, so that results can be compared with its own:

- A rule's columns stay in file order, with the antecedent's first, so the results depend on the
  order of the columns.
- While the first population is built, a rule that a new bin would leave without rows loses its last
  column, so early columns are favoured further.
- Only the very best children can mutate, and rarely.
- The tournaments that fill the next population draw from the worst quarter most often.
- A value on the edge between two bins lies in both.

Departures from KEEL:

- The first rules take their bins from a shuffled list of all bins, and each covers some row.
  KEEL's procedure can hang, or admit rules without rows.
- Every draw can give its first and last choice, which is simpler. Edges close to zero are not
  moved, because that distorts columns of very small numbers.
- Bounds are printed as the values that a bin holds, as for every miner here.
- There is no `difference_boundary`, because it has no effect in KEEL.
"""

from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record
from qarmine.core.chromosome import Chromosome
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT
from qarmine.core.lists import copy_to
from qarmine.core.rng import Rng, below, draw_to_front, random, scramble, two_below
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.population import (
    Population,
    copy_rule,
    find_key,
    new_population,
    sort_fittest_first,
)
from qarmine.evolution.workspace import (
    CountsRecord,
    Workspace,
    as_settings,
    count_rule,
    new_workspace,
)
from qarmine.miners.keel.bins import BinParameters, EqualBins, new_bins
from qarmine.miners.keel.order import find_equal, free_other_slots, remove_at
from qarmine.rules.ruleset import RuleSet

_MAX_FAILURES = 1000  # in a row, after which the first population stays smaller
_N_ELITE = 3  # the best children, which are sure to survive
_N_DRAWS = 5  # in a tournament
# What is known of the best population so far.
_RECORD = np.dtype([("mean_fitness", "f8"), ("variance", "f8"), ("size", "i8")])

# A member has no genes of its own. Its `used` lists its items: numbers of the bins in `work.own`.
# They ascend, so the consequent's are the last.


class Parameters(BinParameters):
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.95, description="The chance that the best member is a parent; less for others."
    )
    crossover_probability: Fraction = Field(
        default=0.85, description="About the chance that the two best breed; less for others."
    )
    mutation_probability: Fraction = Field(
        default=0.01, description="The chance that the best child mutates; less for others."
    )


def search(task: Task, params: Parameters) -> Generations:
    bins = new_bins(task.index, params.partitions)
    work = new_workspace(task, as_settings(params), own=bins)
    wanted, length = params.population_size, min(params.rule_length, bins.n_columns)
    # The members, up to one child more than them, and a mutant of each child.
    population = new_population(3 * wanted + 3, length)
    best = new_population(wanted, length)
    record = np.zeros(1, _RECORD)[0]

    size = _populate(work, population, best, record)
    while True:
        size = _evolve(work, population, best, record, size)
        yield partial(_as_rules, task, bins, best, record["size"])


def _as_rules(task: Task, bins: EqualBins, best: Population, size: int) -> RuleSet:
    genes = bins.genes.take(best.used[:size])
    n_consequents = best.members["n_consequents"][:size]
    is_consequent = np.arange(genes.shape[1])[::-1] < n_consequents[:, None]
    genes["role"] = np.where(is_consequent, CONSEQUENT, ANTECEDENT)
    return as_rules(task, genes)


@kernel
def _populate(work: Workspace, population: Population, best: Population, record: Any) -> int:
    """Deal bins to each rule until it is complete, covers a row and is unlike the others.

    When a bin does not fit, the one on the last column leaves, which need not be the new one.
    """
    deck = np.arange(len(work.own.genes))
    n_dealt = len(deck)  # so the deck is shuffled before the first bin is dealt
    size = n_failed = 0
    while size < work.settings.population_size and n_failed < _MAX_FAILURES:
        n_failed += 1
        items, length = population.used[size], 0
        n_consequents = _draw_sides(work.rng, population, size)
        for _ in range(2 * len(deck)):
            if n_dealt == len(deck):
                draw_to_front(work.rng, deck, len(deck), len(deck))
                n_dealt = 0
            items[length] = deck[n_dealt]
            n_dealt += 1
            if _has_column(work.own, items[:length], items[length]):
                continue
            counts = _sort_and_count(work, items[: length + 1], n_consequents)
            if counts.xy and length + 1 < len(items):
                length += 1
            elif counts.xy and find_key(population.keys, size, counts.key) < 0:
                _evaluate(work, population, population.order[size])
                size += 1
                n_failed = 0
                break
    _remember_if_best(population, size, best, record)
    return size


@kernel
def _evolve(
    work: Workspace, population: Population, best: Population, record: Any, size: int
) -> int:
    """Run generations on `size` members, and return their new number."""
    parents, children = np.empty_like(population.order), np.empty_like(population.order)
    while goes_on(work.meter):
        n_parents = _select(work, population, size, parents)
        n_children = _breed(work, population, parents[:n_parents], children)
        _mutate(work, population, children[:n_children])
        size = _replace(work, population, parents[:n_parents], children[:n_children])
        _remember_if_best(population, size, best, record)
    return size


@inline
def _select(work: Workspace, population: Population, size: int, parents: np.ndarray) -> int:
    """List members in `parents`, fittest first and with a chance by rank, and count them."""
    sort_fittest_first(population, population.order[:size])
    free_other_slots(population, size)
    n_parents = 0
    for position in range(size):
        parents[n_parents] = population.order[position]
        n_parents += _is_chosen(work.rng, 1 - position / size, work.settings.selection_probability)
    return n_parents


@inline
def _draw_sides(rng: Rng, population: Population, slot: int) -> int:
    """Draw how many of a rule's items form its consequent, and return that number."""
    most = population.used.shape[1] - 1
    population.members[slot].n_consequents = most - below(rng, most)
    return population.members[slot].n_consequents


@inline
def _sort_and_count(work: Workspace, items: np.ndarray, n_consequents: int) -> CountsRecord:
    """Put a rule's items in ascending order, and give its counts and key."""
    for end in range(1, len(items)):
        for i in range(end, 0, -1):
            items[i - 1], items[i] = min(items[i - 1], items[i]), max(items[i - 1], items[i])
    key = scramble(np.uint64(n_consequents))
    for item in items:
        key = scramble(key + np.uint64(item))
    return count_rule(work, Chromosome(work.own.genes, items[::-1], n_consequents), key)


@inline
def _is_chosen(rng: Rng, standing: float, probability: float) -> bool:
    """Draw whether a member takes part. Its `standing` falls from 1 for the best towards 0."""
    return random(rng) * standing >= 1 - probability


@inline
def _has_column(bins: EqualBins, items: np.ndarray, new_item: int) -> bool:
    found = False
    for item in items:
        found |= bins.genes[item].column == bins.genes[new_item].column
    return found


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    counts = _sort_and_count(work, population.used[slot], population.members[slot].n_consequents)
    support, coverage = counts.xy / work.n_rows, counts.x / work.n_rows
    population.keys[slot] = counts.key
    population.fitness[slot] = (1 + support) * (1 + support) / (1 + coverage) if support else 0.0
    work.meter[0].spent += 1


@inline
def _breed(
    work: Workspace, population: Population, parents: np.ndarray, children: np.ndarray
) -> int:
    """Cross pairs in order of rank, list the children's slots in `children`, and count them.

    They take the first spare slots. If no pair breeds, the parents stand in for the children.
    """
    rng, probability = work.rng, work.settings.crossover_probability
    n_parents, n_children = len(parents), 0
    for i in range(n_parents):
        for j in range(i + 1, n_parents):
            standing = (1 - i / n_parents) * (1 - j / n_parents)
            if n_children >= work.settings.population_size or standing < 1 - probability:
                break
            if _is_chosen(rng, standing, probability):
                one, other = two_below(rng, population.used.shape[1])
                for pair in ((parents[i], parents[j]), (parents[j], parents[i])):
                    child = children[n_children] = population.spare[n_children]
                    _cross(work.own, population, pair, min(one, other), max(one, other), child)
                    _evaluate(work, population, child)
                    n_children += 1
    if n_children == 0:
        copy_to(children, parents)
    return n_children or n_parents


@inline
def _cross(
    bins: EqualBins,
    population: Population,
    pair: tuple[int, int],
    start: int,
    stop: int,
    child: int,
) -> None:
    """Give a child the mother's items from `start` to `stop - 1`, and fill up with the father's.

    The father's are read from `stop` on, wrapping round, skipping columns that the child has.
    """
    mother, father = pair
    items = population.used
    length, n_items = stop - start, items.shape[1]
    for position in range(length):
        items[child, position] = items[mother, start + position]
    for position in range(stop, stop + n_items):
        item = items[father, position - n_items * (position >= n_items)]
        if length < n_items and not _has_column(bins, items[child, :length], item):
            items[child, length] = item
            length += 1
    sides_from = father if start else mother  # the parent that gave the first position
    copy_record(population.members[child], population.members[sides_from])


@inline
def _mutate(work: Workspace, population: Population, children: np.ndarray) -> None:
    """Give some children a bin of another column and new sides, and sort them all by fitness."""
    rng, items = work.rng, population.used
    first_free = work.settings.population_size + 1  # of the spare slots; children have the others
    n_mutants = 0
    sort_fittest_first(population, children)
    for position in range(len(children)):
        if not _is_chosen(rng, 1 - position / len(children), work.settings.mutation_probability):
            continue
        child, item = children[position], below(rng, len(work.own.genes))
        if _has_column(work.own, items[child], item):
            continue
        mutant = population.spare[first_free + n_mutants]
        copy_rule(population, mutant, population, child)
        items[mutant, below(rng, items.shape[1])] = item
        _draw_sides(rng, population, mutant)
        _evaluate(work, population, mutant)
        if find_equal(population, children, population.keys[mutant]) < 0:
            children[position] = mutant
            n_mutants += 1
    if n_mutants:
        sort_fittest_first(population, children)


@routine
def _replace(
    work: Workspace, population: Population, parents: np.ndarray, children: np.ndarray
) -> int:
    """Line up the best children, then the winners of tournaments, and return the new size.

    Both lists come sorted. A winner leaves its list, or an equal parent leaves in its place.
    """
    size = min(_N_ELITE, len(children))
    copy_to(population.order, children[:size])
    children = children[size:]
    while size < work.settings.population_size and len(parents) + len(children):
        winner = _tournament(work.rng, children if len(children) else parents)
        if len(children) and len(parents):
            rival = _tournament(work.rng, parents)
            winner = rival if population.fitness[rival] > population.fitness[winner] else winner
        population.order[size] = winner
        size += 1

        position = find_equal(population, parents, population.keys[winner])
        if position >= 0:
            parents = parents[: remove_at(parents, position)]
        else:
            position = find_equal(population, children, population.keys[winner])
            children = children[: remove_at(children, position)]
    return size


@inline
def _tournament(rng: Rng, slots: np.ndarray) -> int:
    """Give the best of a few draws from a sorted list, whose quarters weigh 1, 2, 3 and 4.

    Each draw is a ticket from 0 to 10, of which the quarters own [0, 1), [1, 3), [3, 6) and
    [6, 10). The lowest ticket is the best, so only that one is turned into a position.
    """
    ticket = 10.0
    for _ in range(min(_N_DRAWS, len(slots))):
        ticket = min(ticket, 10 * random(rng))
    quarters = min(ticket, (ticket + 1) / 2, (ticket + 3) / 3, (ticket + 6) / 4)
    return slots[min(int(quarters / 4 * len(slots)), len(slots) - 1)]


@routine
def _remember_if_best(population: Population, size: int, best: Population, record: Any) -> None:
    """Keep a population whose mean fitness is the best so far; on a tie, the more uniform."""
    members, fitness = population.order[:size], population.fitness
    mean = variance = 0.0
    for slot in members:
        mean += fitness[slot] / size
    for slot in members:
        variance += (fitness[slot] - mean) * (fitness[slot] - mean) / size
    if (mean, -variance) >= (record.mean_fitness, -record.variance):
        record.mean_fitness, record.variance, record.size = mean, variance, size
        for position, slot in enumerate(members):
            copy_rule(best, position, population, slot)


ALGORITHM = Algorithm(
    "armmga",
    search,
    Parameters,
    summary="a rank-based genetic algorithm for rules of a fixed length over equal-width bins",
    citation="H. R. Qodmanan, M. Nasiri and B. Minaei-Bidgoli, Expert Systems with Applications 38 "
    "(2011) 288–298.",
)
