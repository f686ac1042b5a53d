"""Working on a population's order: the list of its members' slots. Copies may share a slot."""

import numpy as np

from qarmine.core.compile import inline
from qarmine.evolution.population import Population


@inline
def free_other_slots(population: Population, size: int) -> None:
    """List as spare every slot but those of the first `size` members."""
    is_spare = population.scratch[0]
    n_spare = 0
    for slot in range(len(is_spare)):
        is_spare[slot] = True
    for position in range(size):
        is_spare[population.order[position]] = False
    for slot in range(len(is_spare)):
        population.spare[np.uint64(n_spare)] = slot
        n_spare += is_spare[slot] != 0


@inline
def find_equal(population: Population, slots: np.ndarray, key: np.uint64) -> int:
    """Find the first position in a list of slots whose rule has this key, or -1."""
    for position in range(len(slots)):
        if population.keys[slots[position]] == key:
            return position
    return -1


@inline
def remove_at(slots: np.ndarray, position: int) -> int:
    """Delete one position of a list by moving the rest up, and return the new length."""
    rest = slots[position:]
    for i in range(len(rest) - 1):
        rest[i] = rest[i + 1]
    return len(slots) - 1
