"""A population of interval rules in flat arrays: a gene for every column, and one consequent."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.core.compile import inline
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED
from qarmine.core.intrinsics import copy_record
from qarmine.rules.ruleset import Conditions, RuleSet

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


def as_rules(task: Task, genes: np.ndarray) -> RuleSet:
    """Write located genes, shape (rules, columns), as rules whose bounds are observed values."""
    roles, index = genes["role"], task.index
    rule, column = np.nonzero(roles != UNUSED)
    order = np.lexsort((roles[rule, column], rule))
    rule, column = rule[order], column[order]
    first, stop, negated = (genes[field][rule, column] for field in ("first", "stop", "negated"))
    # A negation that excludes no value says the same as the column's whole range.
    vacuous, whole = negated & (first == stop), index.columns[column]
    low = index.levels[np.where(vacuous, whole["first"], first)]
    high = index.levels[np.where(vacuous, whole["stop"], stop) - 1]
    sizes = np.stack([(roles == side).sum(axis=1) for side in (ANTECEDENT, CONSEQUENT)], axis=1)
    conditions = Conditions.of(column, low, high, negated & ~vacuous)
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)
