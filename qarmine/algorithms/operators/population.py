"""A population in flat arrays: each rule has a gene for every column, and three objectives."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.core.compile import inline
from qarmine.core.cover import EVERY_ROW, Cover, narrow
from qarmine.core.gene import GENE
from qarmine.core.index import Index
from qarmine.core.intrinsics import copy_record

LIFT, PERFORMANCE, BREVITY = 0, 1, 2  # the objectives: lift, certainty factor × support, 1/k

MEMBER = np.dtype(
    [
        ("length", "i8"),  # how many genes it uses
        ("x", "i8"),  # its counts as evaluated, before it was tightened
        ("y", "i8"),
        ("xy", "i8"),
        ("merit", "f8"),  # the higher wins a tournament
        ("offered", "?"),  # the archive has seen it
    ],
    align=True,
)


class Population(NamedTuple):
    """Room for some rules. How many of the slots are in use is the caller's to know."""

    genes: np.ndarray  # GENE, (slots, columns)
    used: np.ndarray  # uint32, (slots, columns): the consequent's column, then the antecedent's
    members: np.ndarray  # MEMBER, (slots,)
    keys: np.ndarray  # uint64, (slots,): equal for equal rules
    objectives: np.ndarray  # float64, (3, slots)


_SLOT_AXES = (0, 0, 0, 0, 1)


def new_population(task: Task, n_slots: int) -> Population:
    shape = n_slots, len(task.dataset.attributes)
    return Population(
        np.zeros(shape, GENE),
        np.zeros(shape, np.uint32),
        np.zeros(n_slots, MEMBER),
        np.zeros(n_slots, np.uint64),
        np.zeros((3, n_slots)),
    )


def take(population: Population, slots: np.ndarray) -> Population:
    """Make a new population of copies of these slots."""
    return Population._make(
        array.take(slots, axis) for array, axis in zip(population, _SLOT_AXES, strict=True)
    )


def join(first: Population, second: Population) -> Population:
    return Population._make(
        np.concatenate((a, b), axis, dtype=a.dtype)
        for a, b, axis in zip(first, second, _SLOT_AXES, strict=True)
    )


@inline
def copy_rule(target: Population, to_slot: int, source: Population, from_slot: int) -> None:
    for column in range(target.genes.shape[1]):
        copy_record(target.genes[to_slot, column], source.genes[from_slot, column])
        target.used[to_slot, column] = source.used[from_slot, column]
    copy_record(target.members[to_slot], source.members[from_slot])
    target.keys[to_slot] = source.keys[from_slot]
    for objective in range(3):
        target.objectives[objective, to_slot] = source.objectives[objective, from_slot]


@inline
def count_member(
    index: Index, cover: Cover, population: Population, slot: int, too_few: float
) -> tuple[int, int]:
    """Put a rule's rows in `cover`, and return x and xy; or zeros, once `too_few` are left."""
    x = xy = EVERY_ROW
    for position in range(population.members[slot].length - 1, -1, -1):
        column = population.used[slot, position]
        x, xy = xy, narrow(index, cover, xy, column, population.genes[slot, column])
        if xy <= too_few:
            return 0, 0
    return x, xy


@inline
def find_key(keys: np.ndarray, n_keys: int, key: np.uint64) -> int:
    """Find the last of the first `n_keys` that equals this one, or -1. The scan vectorises."""
    found = -1
    for slot in range(n_keys):
        found = max(found, slot if keys[slot] == key else -1)
    return found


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
