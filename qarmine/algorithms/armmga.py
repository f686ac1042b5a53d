"""ARMMGA.

A genetic algorithm for rules of a fixed length, in which each condition is one label or one of a
column's equal-width bins. The fitness, (1 + support)² / (1 + the antecedent's support), needs no
thresholds. Selection, crossover and mutation all favour members by their rank, and the result is
the population with the best mean fitness. It converges to copies, so expect one rule or very few.

Kept from KEEL:

- A rule's columns stay in file order, with the antecedent's first, so the results depend on the
  order of the columns.
- When a bin does not fit a first rule, the rule loses its last column, so early columns are
  favoured further.
- Only the very best children can mutate, and rarely.
- The tournaments that fill the next population draw from the worst quarter most often.
- A value on the edge between two bins lies in both.

Departures from KEEL:

- The first rules are dealt from a shuffled deck of all bins, and each covers some row.
- No draw leaves out the first or last of its choices, and edges close to zero are not moved.
- Bounds are printed as the values that a bin holds, and `difference_boundary`, which has no effect
  in KEEL, is left out.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.decoding import as_rules
from qarmine.algorithms.operators.genomes.bins import BinParameters, Bins, new_bins
from qarmine.algorithms.operators.genomes.roster import (
    Roster,
    find_equal,
    new_roster,
    release,
    remove_at,
    sort_fittest_first,
)
from qarmine.algorithms.operators.workspace import (
    MAX_GENERATIONS,
    Settings,
    Workspace,
    as_settings,
    memo_slot,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE
from qarmine.core.rng import Rng, below, draw_to_front, random, scramble, two_below
from qarmine.rules.ruleset import RuleSet

_MAX_FAILURES = 1000  # in a row, after which the first population stays smaller
_N_ELITE, _N_DRAWS = 3, 5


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


class BinRules(NamedTuple):
    items: np.ndarray  # int64, (slots, k): a rule's bins, ascending, on different columns
    splits: np.ndarray  # int64, (slots,): how many of them are the antecedent
    roster: Roster
    bins: Bins


class Record(NamedTuple):
    """The best population so far."""

    items: np.ndarray
    splits: np.ndarray  # 0 where there is no member
    quality: np.ndarray  # float64, (2,): its mean fitness, and minus the variance


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings, wanted = new_workspace(task), as_settings(params), params.population_size
    bins = new_bins(task.index, params.partitions)
    length, n_slots = min(params.rule_length, bins.n_columns), 3 * wanted + 3
    population = BinRules(
        np.zeros((n_slots, length), np.int64),
        np.zeros(n_slots, np.int64),
        new_roster(n_slots),
        bins,
    )
    best = Record(np.zeros((wanted, length), np.int64), np.zeros(wanted, np.int64), -np.ones(2))

    size = _populate(work, settings, population, best)
    for pause in pauses(task, params.max_evaluations):
        size = _evolve(work, settings, population, best, size, pause)
        task.checkpoint(lambda: _as_rules(task, bins, best))
    return _as_rules(task, bins, best)


def _as_rules(task: Task, bins: Bins, best: Record) -> RuleSet:
    items, splits = best.items[best.splits > 0], best.splits[best.splits > 0, None]
    genes = np.zeros((len(items), len(task.dataset.attributes)), GENE)
    places = np.arange(len(items))[:, None], bins.column[items]
    genes[places] = bins.genes[items]
    genes["role"][places] = np.where(np.arange(items.shape[1]) < splits, ANTECEDENT, CONSEQUENT)
    return as_rules(task, genes)


@kernel
def _populate(work: Workspace, settings: Settings, population: BinRules, best: Record) -> int:
    """Deal bins to each rule until it is complete, covers a row and is unlike the others.

    When a bin does not fit, the one on the last column leaves, which need not be the new one.
    """
    roster, deck = population.roster, np.arange(len(population.bins.column))
    n_dealt, size, n_failed = len(deck), 0, 0
    while size < settings.population_size and n_failed < _MAX_FAILURES:
        items, length, n_failed = population.items[size], 0, n_failed + 1
        split = population.splits[size] = 1 + below(work.rng, len(items) - 1)
        for _ in range(2 * len(deck)):
            if n_dealt == len(deck):
                draw_to_front(work.rng, deck, len(deck), len(deck))
                n_dealt = 0
            items[length], n_dealt = deck[n_dealt], n_dealt + 1
            if _has_column(population.bins, items[:length], items[length]):
                continue
            _put_in_order(items[: length + 1])
            if _counts(work, population.bins, items[: length + 1], split)[1] == 0:
                continue
            if length + 1 < len(items):
                length += 1
            elif find_equal(roster, roster.lineup[:size], _key(items, split)) < 0:
                _evaluate(work, population, roster.lineup[size])
                size, n_failed = size + 1, 0
                break
    _remember(population, size, best)
    return size


@kernel
def _evolve(
    work: Workspace, settings: Settings, population: BinRules, best: Record, size: int, pause: int
) -> int:
    roster = population.roster
    parents, children = np.empty_like(roster.lineup), np.empty_like(roster.lineup)
    for _ in range(MAX_GENERATIONS):
        sort_fittest_first(roster, roster.lineup[:size])
        release(roster, size)
        n_parents = 0
        for position in range(size):
            parents[n_parents] = roster.lineup[position]
            n_parents += _is_chosen(work.rng, 1 - position / size, settings.selection_probability)

        n_children = _breed(work, settings, population, parents[:n_parents], children)
        _mutate(work, settings, population, children[:n_children])
        size = _replace(work.rng, settings, roster, parents[:n_parents], children[:n_children])
        _remember(population, size, best)
        if work.meter[0] >= pause:
            break
    return size


@inline
def _is_chosen(rng: Rng, standing: float, probability: float) -> bool:
    return random(rng) * standing >= 1 - probability


@inline
def _has_column(bins: Bins, items: np.ndarray, new_item: int) -> bool:
    found = False
    for item in items:
        found |= bins.column[item] == bins.column[new_item]
    return found


@inline
def _counts(work: Workspace, bins: Bins, items: np.ndarray, split: int) -> tuple[int, int]:
    """Give x and xy: mostly from the memo, as the same rules recur."""
    key = _key(items, split)
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.x, counts.xy = _count_rows(work, bins, items, split)
    return counts.x, counts.xy


@routine
def _count_rows(work: Workspace, bins: Bins, items: np.ndarray, split: int) -> tuple[int, int]:
    x = xy = EVERY_ROW
    for position, item in enumerate(items):
        xy = narrow(work.index, work.cover, xy, bins.column[item], bins.genes[item])
        x = xy if position < split else x
    return x, xy


@inline
def _put_in_order(items: np.ndarray) -> None:
    for end in range(1, len(items)):
        for i in range(end, 0, -1):
            items[i - 1], items[i] = min(items[i - 1], items[i]), max(items[i - 1], items[i])


@inline
def _key(items: np.ndarray, split: int) -> np.uint64:
    key = scramble(np.uint64(split))
    for item in items:
        key = scramble(key + np.uint64(item))
    return key


@inline
def _evaluate(work: Workspace, population: BinRules, slot: int) -> None:
    """Put a rule's items in order, and set its key and fitness."""
    items, split, n = population.items[slot], population.splits[slot], work.index.order.shape[1]
    _put_in_order(items)
    x, xy = _counts(work, population.bins, items, split)
    population.roster.keys[slot] = _key(items, split)
    population.roster.fitness[slot] = (1 + xy / n) * (1 + xy / n) / (1 + x / n) if xy else 0.0
    work.meter[0] += 1


@inline
def _breed(
    work: Workspace,
    settings: Settings,
    population: BinRules,
    parents: np.ndarray,
    children: np.ndarray,
) -> int:
    """Cross pairs in order of rank, into the first spare slots; failing that, list the parents."""
    n, n_children, rng = len(parents), 0, work.rng
    for i in range(n):
        for j in range(i + 1, n):
            standing = (1 - i / n) * (1 - j / n)
            if (
                n_children >= settings.population_size
                or standing < 1 - settings.crossover_probability
            ):
                break
            if _is_chosen(rng, standing, settings.crossover_probability):
                one, other = two_below(rng, population.items.shape[1])
                for pair in ((parents[i], parents[j]), (parents[j], parents[i])):
                    child = children[n_children] = population.roster.spare[n_children]
                    _cross(population, pair, min(one, other), max(one, other), child)
                    _evaluate(work, population, child)
                    n_children += 1
    if n_children == 0:
        for i in range(n):
            children[i] = parents[i]
    return n_children or n


@inline
def _cross(population: BinRules, pair: tuple[int, int], start: int, stop: int, child: int) -> None:
    """Take the mother's items from `start` to `stop`, then the father's from there, in a ring."""
    (mother, father), items = pair, population.items
    length, k = stop - start, items.shape[1]
    for position in range(length):
        items[child, position] = items[mother, start + position]
    for position in range(stop, stop + k):
        item = items[father, position - k * (position >= k)]
        if length < k and not _has_column(population.bins, items[child, :length], item):
            items[child, length] = item
            length += 1
    population.splits[child] = population.splits[father if start else mother]


@inline
def _mutate(
    work: Workspace, settings: Settings, population: BinRules, children: np.ndarray
) -> None:
    """Give some children a bin of another column and a new split, and leave them sorted."""
    rng, roster, items, n_mutants = work.rng, population.roster, population.items, 0
    sort_fittest_first(roster, children)
    for position in range(len(children)):
        if not _is_chosen(rng, 1 - position / len(children), settings.mutation_probability):
            continue
        child, item = children[position], below(rng, len(population.bins.column))
        if _has_column(population.bins, items[child], item):
            continue
        mutant = roster.spare[settings.population_size + 1 + n_mutants]
        for i in range(items.shape[1]):
            items[mutant, i] = items[child, i]
        items[mutant, below(rng, items.shape[1])] = item
        population.splits[mutant] = 1 + below(rng, items.shape[1] - 1)
        _evaluate(work, population, mutant)
        if find_equal(roster, children, roster.keys[mutant]) < 0:
            children[position], n_mutants = mutant, n_mutants + 1
    if n_mutants:
        sort_fittest_first(roster, children)


@routine
def _replace(
    rng: Rng, settings: Settings, roster: Roster, parents: np.ndarray, children: np.ndarray
) -> int:
    """Line up the best children, then winners of tournaments between two sorted lists."""
    size = min(_N_ELITE, len(children))
    for position in range(size):
        roster.lineup[position] = children[position]
    children = children[size:]
    while size < settings.population_size and len(parents) + len(children):
        winner = _tournament(rng, children if len(children) else parents)
        if len(children) and len(parents):
            rival = _tournament(rng, parents)
            winner = rival if roster.fitness[rival] > roster.fitness[winner] else winner
        roster.lineup[size], size = winner, size + 1

        position = find_equal(roster, parents, roster.keys[winner])
        if position >= 0:
            parents = parents[: remove_at(parents, position)]
        else:
            position = find_equal(roster, children, roster.keys[winner])
            children = children[: remove_at(children, position)]
    return size


@inline
def _tournament(rng: Rng, slots: np.ndarray) -> int:
    """Give the best of a few draws from a sorted list, whose quarters weigh 1, 2, 3 and 4."""
    ticket = 10.0
    for _ in range(min(_N_DRAWS, len(slots))):
        ticket = min(ticket, 10 * random(rng))
    quarters = min(ticket, (ticket + 1) / 2, (ticket + 3) / 3, (ticket + 6) / 4)
    return slots[min(int(quarters / 4 * len(slots)), len(slots) - 1)]


@routine
def _remember(population: BinRules, size: int, best: Record) -> None:
    """Keep a population whose mean fitness is the best so far; on a tie, the more uniform."""
    members, fitness = population.roster.lineup[:size], population.roster.fitness
    mean = variance = 0.0
    for slot in members:
        mean += fitness[slot] / size
    for slot in members:
        variance += (fitness[slot] - mean) * (fitness[slot] - mean) / size
    if (mean, -variance) >= (best.quality[0], best.quality[1]):
        best.quality[0], best.quality[1] = mean, -variance
        for position in range(len(best.splits)):
            best.splits[position] = 0
        for position, slot in enumerate(members):
            best.splits[position] = population.splits[slot]
            for i in range(best.items.shape[1]):
                best.items[position, i] = population.items[slot, i]


ALGORITHM = Algorithm(
    "armmga",
    search,
    Parameters,
    summary="a rank-based genetic algorithm for rules of a fixed length over equal-width bins",
    citation="H. R. Qodmanan, M. Nasiri and B. Minaei-Bidgoli, Expert Systems with Applications 38 "
    "(2011) 288–298.",
)
