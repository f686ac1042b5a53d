"""Pareto dominance on three objectives, all maximised. They are the rows of a (3, rules) array."""

import numpy as np

from qarmine.core.compile import inline, routine

ObjectiveValues = tuple[float, float, float]


@inline
def point(objectives: np.ndarray, rule: int) -> ObjectiveValues:
    return objectives[0, rule], objectives[1, rule], objectives[2, rule]


@inline
def dominates(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    """Say whether `a` is no worse than `b` in any objective, and better in one."""
    no_worse, better = True, False
    for objective in range(len(a)):
        no_worse &= a[objective] >= b[objective]
        better |= a[objective] > b[objective]
    return no_worse & better


@routine
def count_dominators(objectives: np.ndarray, n_dominators: np.ndarray) -> None:
    """Count the rules that dominate each of the first `len(n_dominators)`, for `next_front`."""
    for rule in range(len(n_dominators)):
        own, total = point(objectives, rule), 0
        for other in range(len(n_dominators)):
            total += dominates(point(objectives, other), own)
        n_dominators[rule] = total


@routine
def next_front(objectives: np.ndarray, n_dominators: np.ndarray, front: np.ndarray) -> int:
    """List the rules that no remaining rule dominates in `front`, remove them, and count them."""
    size = 0
    for rule in range(len(n_dominators)):
        front[np.uint64(size)] = rule
        size += n_dominators[rule] == 0
    for i in range(size):
        own = point(objectives, front[i])
        for other in range(len(n_dominators)):
            n_dominators[other] -= dominates(own, point(objectives, other))
        n_dominators[front[i]] = -1
    return size
