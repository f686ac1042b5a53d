"""Step 2 without a target: from the screenings to the draft rules that are worth refining."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from qarmine.miners.sieve.grid import Grid, joined, new_draft
from qarmine.miners.sieve.interactions import LEAST_INTERACTION, interaction_drafts
from qarmine.miners.sieve.merit import EVIDENCE, PROOF, STRENGTH
from qarmine.miners.sieve.pairs import best_pairs
from qarmine.miners.sieve.specialiser import Draft, Specialiser
from qarmine.miners.sieve.table import Table

_PAIRS_KEPT = 1000  # for each goal
_PAIRS_PER_BATCH = 26  # for each goal; a pair gives two drafts
_REUSE_DISCOUNT = 0.97  # for each earlier draft on a column, so that all of a table gets a turn
_MOST_CLASSES = 4  # of a last column of labels, that get drafts of their own
_DRAFTS_PER_CLASS = 6
_MOST_OUTCOMES = 20  # tried with a column of more labels than the screening holds


def outcome_ranks(grid: Grid) -> np.ndarray:
    """Rank how like an outcome each column looks.

    A number has 0, and a column of labels or of two values has 1, or 2 if it is the last. A column
    that may not be a consequent has -1.
    """
    ranks = ((grid.columns["n_labels"] > 0) | (grid.columns["n_bins"] == 2)).astype(int)
    ranks[np.flatnonzero(grid.columns["consequent"])[-1]] *= 2
    return np.where(grid.columns["consequent"], ranks, -1)


def batches_of_drafts(specialiser: Specialiser) -> Iterator[list[Draft]]:
    """Yield the most promising rules of the screenings, and then ever less promising ones."""
    grid, table = specialiser.sample, specialiser.table
    by_goal = best_pairs(grid, table.relations, _PAIRS_KEPT)
    n_outcomes = np.count_nonzero(grid.columns["consequent"])
    outcomes = np.argsort(outcome_ranks(grid), kind="stable")[::-1][:n_outcomes]
    least = LEAST_INTERACTION * by_goal[STRENGTH]["merit"].max(initial=0)
    others = [
        *interaction_drafts(specialiser, outcomes, least),
        *_class_drafts(specialiser, outcomes[0]),
        *_rare_labels(grid, table, outcomes[:_MOST_OUTCOMES]),
    ]
    varied = [_varied(grid, pairs) for pairs in by_goal]
    batch = _next_pairs(varied) + [(draft, EVIDENCE) for draft in others]
    while batch:
        yield batch
        batch = _next_pairs(varied)


def _next_pairs(by_goal: list[Iterator[np.ndarray]]) -> list[Draft]:
    return [
        (draft, goal)
        for goal, drafts in enumerate(by_goal)
        for draft in islice(drafts, 2 * _PAIRS_PER_BATCH)
    ]


def _varied(grid: Grid, pairs: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the best pairs, preferring unused columns. Each comes again with both sides negated."""
    promise = pairs["merit"].copy()
    antecedents, consequents = pairs["antecedent"].copy(), pairs["consequent"].copy()
    for _ in range(len(pairs)):
        best = promise.argmax()
        _, x_column, x_start, x_stop, y_column, y_start, y_stop, opposed = pairs[best].item()
        for column in (x_column, y_column):
            promise[(antecedents == column) | (consequents == column)] *= _REUSE_DISCOUNT
        promise[best] = -1
        antecedent = x_column, *grid.coarse_cuts[x_column, [x_start, x_stop]]
        consequent = y_column, *grid.coarse_cuts[y_column, [y_start, y_stop]]
        for negated in (False, True):
            yield new_draft(grid, (*consequent, opposed != negated), (*antecedent, negated))


def _class_drafts(specialiser: Specialiser, outcome: int) -> Iterator[np.ndarray]:
    """Yield drafts for the classes of a last column of labels, even if other pairs are better."""
    grid = specialiser.sample
    if outcome_ranks(grid)[outcome] < 2:
        return
    for label in range(min(grid.columns["n_bins"][outcome], _MOST_CLASSES)):
        draft = new_draft(grid, (outcome, label, label + 1, False))
        terms, _ = specialiser.further_terms(draft, PROOF)
        yield from (joined(draft, term) for term in terms[:_DRAFTS_PER_CLASS])


def _rare_labels(grid: Grid, table: Table, outcomes: np.ndarray) -> Iterator[np.ndarray]:
    """Pair each column of many labels with some outcomes. Refining then finds the label."""
    has_many = grid.columns["n_labels"] > grid.columns["n_coarse"]
    if not has_many.any():
        return
    for outcome in outcomes:
        stop = grid.coarse_cuts[outcome, max(1, grid.columns["n_coarse"][outcome] // 2)]
        free = table.free_columns(np.array([outcome]))
        for column in free[has_many[free]]:
            for negated in (False, True):
                yield new_draft(grid, (outcome, 0, stop, negated), (column, 0, 1, False))
