"""A population as a list of slot numbers, so that sorting it or copying a member moves no genes."""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import inline
from qarmine.core.sorting import sort_by


class Roster(NamedTuple):
    """How many members there are is the caller's to know. Copies may share a slot."""

    lineup: np.ndarray  # uint32: the slots of the members, in order
    spare: np.ndarray  # uint32: the slots that `release` found unused
    fitness: np.ndarray  # float64, by slot
    keys: np.ndarray  # uint64, by slot: equal for equal rules
    scratch: np.ndarray  # float64, (3, slots)


def new_roster(n_slots: int) -> Roster:
    return Roster(
        np.arange(n_slots, dtype=np.uint32),
        np.arange(n_slots, dtype=np.uint32),
        np.zeros(n_slots),
        np.zeros(n_slots, np.uint64),
        np.zeros((3, n_slots)),
    )


@inline
def release(roster: Roster, size: int) -> None:
    """List as spare every slot but those of the first `size` members."""
    is_spare, n_spare = roster.scratch[0], 0
    for slot in range(len(is_spare)):
        is_spare[slot] = True
    for position in range(size):
        is_spare[roster.lineup[position]] = False
    for slot in range(len(is_spare)):
        roster.spare[np.uint64(n_spare)] = slot
        n_spare += is_spare[slot] != 0


@inline
def sort_fittest_first(roster: Roster, slots: np.ndarray) -> None:
    """Sort a list of slots in place. Equals keep their order."""
    sort_by(slots[::-1], roster.fitness, roster.scratch)


@inline
def find_equal(roster: Roster, slots: np.ndarray, key: np.uint64) -> int:
    """Find the first position in a list of slots whose rule has this key, or -1."""
    for position in range(len(slots)):
        if roster.keys[slots[position]] == key:
            return position
    return -1


@inline
def remove_at(slots: np.ndarray, position: int) -> int:
    """Close a list up over one position, and return its new length."""
    rest = slots[position:]
    for i in range(len(rest) - 1):
        rest[i] = rest[i + 1]
    return len(slots) - 1
