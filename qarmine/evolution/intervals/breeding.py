"""A generation of children, from parents chosen by binary tournaments."""

from collections.abc import Callable

import numpy as np

from qarmine.algorithms.budget import has_budget, may_evaluate
from qarmine.compiling.intrinsics import choose, signed
from qarmine.core.compile import inline, kernel
from qarmine.core.rng import Rng, two_below
from qarmine.evolution.intervals.evaluation import evaluate, set_key, tighten_rule
from qarmine.evolution.intervals.variation import repair
from qarmine.evolution.population import Population, copy_rule
from qarmine.evolution.workspace import MAX_REJECTIONS, Workspace

_ENTRIES_PER_SLOT = 8  # of the hash table: it stays sparse, so a search mostly ends at once


def slots_to_breed(size: int) -> int:
    """Give the room that `breed` needs: the parents, their children, and the pair being tried."""
    return 2 * size + 2


def breeding(cross: Callable[..., None], mutate: Callable[..., None]) -> Callable[..., int]:
    """Make the kernel `breed` from two compiled operators.

    It breeds different, acceptable children of the first `size` rules. A child that equals a parent
    counts towards `n_wanted` but is dropped. The others are put after the parents; the number of
    slots in use is returned. If it `may_stop`, the generation ends with the budget.
    """

    @kernel
    def breed(
        work: Workspace, population: Population, size: int, n_wanted: int, may_stop: bool
    ) -> int:
        was_bred = np.zeros(len(population.keys), np.bool_)
        # A hash table of the rules so far. An entry holds 1 + a rule's slot, or 0 if it is free.
        directory = np.zeros(_ENTRIES_PER_SLOT * len(population.keys), np.uint32)
        for slot in range(size):
            directory[_find_entry(directory, population.keys, population.keys[slot])] = slot + 1
        end = size  # the first free slot
        n_bred = n_rejected = 0
        while n_bred < n_wanted and n_rejected < MAX_REJECTIONS and may_evaluate(work.meter):
            if may_stop and not has_budget(work.meter):
                break
            mother = father = _tournament(work.rng, population, size)
            while father == mother:
                father = _tournament(work.rng, population, size)
            cross(work, population, mother, father, end)
            for child in range(end, end + 2):
                mutate(work, population, child)
                repair(work, population, child)
                slot = _admit(work, population, directory, child, end)
                if slot < 0 or was_bred[slot]:
                    n_rejected += 1
                else:
                    was_bred[slot] = True
                    end = max(end, slot + 1)
                    n_bred += 1
                    n_rejected = 0
        return end

    return breed


@inline
def _tournament(rng: Rng, population: Population, size: int) -> int:
    first, second = two_below(rng, size)
    return choose(population.fitness[second] > population.fitness[first], second, first)


@inline
def _admit(
    work: Workspace, population: Population, directory: np.ndarray, child: int, end: int
) -> int:
    """Give a child's slot: that of an equal rule, or else `end`. Give -1 if it is unacceptable."""
    entry = _find_entry(directory, population.keys, set_key(work, population, child))
    if not directory[entry]:  # a copy of a listed rule is already tight and acceptable
        if not evaluate(work, population, child):
            return -1
        tighten_rule(work, population, child)
        entry = _find_entry(directory, population.keys, set_key(work, population, child))
    if not directory[entry]:
        directory[entry] = end + 1
        if child != end:
            copy_rule(population, end, population, child)
    return signed(directory[entry]) - 1


@inline
def _find_entry(directory: np.ndarray, keys: np.ndarray, key: np.uint64) -> np.uint64:
    """Find the entry of the hash table that has a key, or the free one where it belongs."""
    n_entries = np.uint64(len(directory))
    entry = (key >> np.uint64(32)) * n_entries >> np.uint64(32)
    while directory[entry] and keys[directory[entry] - np.uint64(1)] != key:
        entry = entry - np.uint64(1) if entry else n_entries - np.uint64(1)
    return entry


@inline
def replace_losers(population: Population, n_slots: int, survives: np.ndarray) -> int:
    """Move the survivors among the first `n_slots` to the front, and count them."""
    size = 0
    for slot in range(n_slots):
        size += survives[slot]
    free = 0
    for slot in range(size, n_slots):
        if survives[slot]:
            while survives[free]:
                free += 1
            copy_rule(population, free, population, slot)
            free += 1
    return size
