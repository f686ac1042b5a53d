"""Pareto dominance on objectives that are all maximised: the rows of an (objectives, rules) array.

An `origin` has a zero for each. Its length is part of its type, so the loops over it unroll.
"""

import numpy as np

from qarmine.compiling.intrinsics import column_as_tuple
from qarmine.core.compile import inline, routine

Point = tuple[float, ...]


@inline
def point(objectives: np.ndarray, rule: int, origin: Point) -> Point:
    """Give a rule's objectives as a tuple. Pass the population's `origin`."""
    return column_as_tuple(origin, objectives, rule)


@inline
def dominates(a: Point, b: Point) -> bool:
    """Say whether `a` is no worse than `b` in any objective, and better in one."""
    no_worse, better = True, False
    for objective in range(len(a)):
        no_worse &= a[objective] >= b[objective]
        better |= a[objective] > b[objective]
    return no_worse & better


@routine
def count_dominators(objectives: np.ndarray, origin: Point, n_dominators: np.ndarray) -> None:
    """Count the rules that dominate each of the first `len(n_dominators)`, for `next_front`."""
    for rule in range(len(n_dominators)):
        own, total = point(objectives, rule, origin), 0
        for other in range(len(n_dominators)):
            total += dominates(point(objectives, other, origin), own)
        n_dominators[rule] = total


@routine
def next_front(
    objectives: np.ndarray, origin: Point, n_dominators: np.ndarray, front: np.ndarray
) -> int:
    """List the rules that no remaining rule dominates in `front`, remove them, and count them."""
    size = 0
    for rule in range(len(n_dominators)):
        front[np.uint64(size)] = rule
        size += n_dominators[rule] == 0
    for i in range(size):
        own = point(objectives, front[i], origin)
        for other in range(len(n_dominators)):
            n_dominators[other] -= dominates(own, point(objectives, other, origin))
        n_dominators[front[i]] = -1
    return size
