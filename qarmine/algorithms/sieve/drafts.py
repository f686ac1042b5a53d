"""From the screened pairs to the draft rules that are worth refining."""

from collections.abc import Iterator

import numpy as np

from qarmine.algorithms.sieve.grid import TERM, Grid
from qarmine.algorithms.sieve.pairs import best_pairs

_REUSE_DISCOUNT = (
    0.97  # for each earlier draft on a column, so that all parts of a table get a turn
)
_POOL = 20  # pairs kept for each one that is chosen


def pair_drafts(grid: Grid, n_pairs: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the most promising rules between two columns, with the goal that each was chosen by."""
    for goal, pairs in enumerate(best_pairs(grid, _POOL * n_pairs)):
        for draft in _varied(grid, pairs, n_pairs):
            yield draft, goal


def _varied(grid: Grid, pairs: np.ndarray, n_pairs: int) -> Iterator[np.ndarray]:
    """Yield pairs from all over the table, each also with both sides negated."""
    promise, causes, effects = pairs["merit"].copy(), pairs["antecedent"], pairs["consequent"]
    for _ in range(min(n_pairs, len(pairs))):
        best = promise.argmax()
        _, cause, start, stop, effect, effect_start, effect_stop, opposed = pairs[best].item()
        for column in (cause, effect):
            promise[(causes == column) | (effects == column)] *= _REUSE_DISCOUNT
        promise[best] = -1
        consequent = effect, *grid.coarse_cuts[effect, [effect_start, effect_stop]]
        antecedent = cause, *grid.coarse_cuts[cause, [start, stop]]
        for negated in (False, True):
            yield np.array([(*consequent, opposed != negated), (*antecedent, negated)], TERM)
