"""A population of rules in flat arrays."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import borrowed, copy_record
from qarmine.compiling.references import by_reference
from qarmine.core.chromosome import Chromosome
from qarmine.core.compile import inline, routine
from qarmine.core.gene import new_genes
from qarmine.core.lists import sort_by

MEMBER = np.dtype(
    [
        ("length", "i8"),  # how many genes it uses
        ("n_consequents", "i8"),  # how many of those are the consequent
        ("x", "i8"),  # its counts when it was evaluated
        ("y", "i8"),
        ("xy", "i8"),
        ("n", "i4"),
        ("offered", "?"),  # the archive has seen it
        ("has_cover", "?"),  # evaluating it left its rows in the workspace
    ],
    align=True,
)


@by_reference
class Population(NamedTuple):
    """Slots for some rules. The caller tracks how many are in use.

    The members are those in the first slots or, where sorting and copying should move no genes,
    those that `order` lists. A miner of the first kind may use `order` and `spare` as scratch.
    """

    genes: np.ndarray  # GENE, (slots, columns)
    used: np.ndarray  # uint32, (slots, columns): as in a Chromosome
    members: np.ndarray  # MEMBER, (slots,)
    keys: np.ndarray  # uint64, (slots,): equal for equal rules
    fitness: np.ndarray  # float64, (slots,): the higher is the better
    objectives: np.ndarray  # float64, (objectives, slots), all maximised
    order: np.ndarray  # uint32, (slots,)
    spare: np.ndarray  # uint32, (slots,): the slots that no member has
    scratch: np.ndarray  # float64, (3, slots): for sorting
    origin: tuple[float, ...]  # as in `dominance.py`


_SLOT_AXES = (0, 0, 0, 0, 0, 1)  # which axis has the slots, from `genes` to `objectives`


def new_population(n_slots: int, n_genes: int, n_objectives: int = 0) -> Population:
    """Make unused genes on the first columns. Each rule has a consequent of one gene."""
    positions, members = np.arange(n_genes, dtype=np.uint32), np.zeros(n_slots, MEMBER)
    members["n_consequents"] = 1
    return _with_order(
        new_genes(n_slots, positions),
        np.tile(positions, (n_slots, 1)),
        members,
        np.zeros(n_slots, np.uint64),
        np.zeros(n_slots),
        np.zeros((n_objectives, n_slots)),
    )


def take(population: Population, slots: np.ndarray) -> Population:
    """Make a new population of copies of these slots."""
    arrays = zip(population[:6], _SLOT_AXES, strict=True)
    return _with_order(*(array.take(slots, axis) for array, axis in arrays))


def join(first: Population, second: Population) -> Population:
    """Make a new population of the slots of both."""
    arrays = zip(first[:6], second[:6], _SLOT_AXES, strict=True)
    return _with_order(*(np.concatenate((a, b), axis, dtype=a.dtype) for a, b, axis in arrays))


def _with_order(*arrays: np.ndarray) -> Population:
    slots = np.arange(len(arrays[0]), dtype=np.uint32)
    scratch, origin = np.zeros((3, len(slots))), (0.0,) * max(3, len(arrays[-1]))
    return Population._make((*arrays, slots, slots.copy(), scratch, origin))


@inline
def rule_at(population: Population, slot: int) -> Chromosome:
    member = population.members[slot]
    used = borrowed(population.used[slot, : member.length])
    return Chromosome(borrowed(population.genes[slot]), used, member.n_consequents)


@routine
def copy_rule(target: Population, to_slot: int, source: Population, from_slot: int) -> None:
    """Copy a rule with its counts, fitness and objectives."""
    for column in range(target.genes.shape[1]):
        copy_record(target.genes[to_slot, column], source.genes[from_slot, column])
        target.used[to_slot, column] = source.used[from_slot, column]
    copy_record(target.members[to_slot], source.members[from_slot])
    target.keys[to_slot] = source.keys[from_slot]
    target.fitness[to_slot] = source.fitness[from_slot]
    for objective in range(len(target.objectives)):
        target.objectives[objective, to_slot] = source.objectives[objective, from_slot]


@inline
def find_key(keys: np.ndarray, n_keys: int, key: np.uint64) -> int:
    """Find the last of the first `n_keys` that equals this one, or -1. The scan vectorises."""
    found = -1
    for slot in range(n_keys):
        found = max(found, slot if keys[slot] == key else -1)
    return found


@inline
def sort_fittest_first(population: Population, slots: np.ndarray) -> None:
    """Sort a list of slots in place. Equals keep their order."""
    sort_by(slots[::-1], population.fitness, population.scratch)
