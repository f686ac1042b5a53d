"""Random search.

It draws rules independently and keeps those with the highest netconf, so it shows what a budget of
evaluations achieves without learning. Every method should beat it. Each rule is built around a
random row. A numeric condition spans that row's value and another random row's, and a nominal one
takes that row's label. Rules with the same columns and counts are kept once.

This file is also the worked example of a plug-in: a copy of it runs as one.
"""

import numpy as np
from pydantic import Field

import qarmine
from qarmine import Batch, Fraction, Problem

BATCH_SIZE = 4096


class Parameters(qarmine.Parameters):
    n_rules: int = Field(default=50, ge=1, description="How many rules to keep.")
    max_antecedent: int = Field(
        default=3, ge=1, le=100, description="The most conditions in an antecedent."
    )
    min_support: Fraction = Field(default=0.05, description="The least support of a kept rule.")


def search(problem: Problem, params: Parameters) -> Batch:
    best = waiting = draw_rules(problem, 0, params.max_antecedent)  # an empty batch
    best_keys = np.empty((0, 4 + best.column.shape[1]))  # −netconf, xy, x, y and the columns
    while problem.remaining:
        if len(waiting) == 0:
            waiting = draw_rules(problem, min(BATCH_SIZE, problem.remaining), params.max_antecedent)
            to_beat = -best_keys[-1, 0] if len(best) == params.n_rules else 0
        # End a batch at each snapshot, so that the snapshot is taken at the exact count.
        batch, waiting = waiting[: problem.until_snapshot], waiting[problem.until_snapshot :]
        scores = problem.evaluate_batch(batch)
        good = (scores["support"] >= params.min_support) & (scores["netconf"] > to_beat)

        # Sorting these keys puts the highest netconf first, and brings repeats together.
        columns = np.where(batch.side == Batch.UNUSED, -1, batch.column)[good]
        columns[:, 1:].sort()
        counts = [scores[name][good] for name in ("xy", "x", "y")]
        keys = np.vstack([best_keys, np.column_stack([-scores["netconf"][good], *counts, columns])])
        kept = np.unique(keys, axis=0, return_index=True)[1][: params.n_rules]
        best, best_keys = (best + batch[good])[kept], keys[kept]
        problem.checkpoint(best)
    return best


def draw_rules(problem: Problem, n_rules: int, max_antecedent: int) -> Batch:
    """Draw rules whose first condition is the consequent, and in which no column occurs twice."""
    values, width = problem.dataset.values, 1 + max_antecedent
    n_columns, n_rows = values.shape

    def below(limit: int, n_each: int) -> np.ndarray:
        return (problem.random(n_rules, n_each) * limit).astype(np.int64)

    consequent = below(n_columns, 1)
    if problem.target is not None:
        consequent[:] = problem.target
    others = (consequent + 1 + below(n_columns - 1, max_antecedent)) % n_columns
    column = np.hstack([consequent, others])

    n_antecedents = 1 + below(max_antecedent, 1)
    side = np.where(np.arange(width) <= n_antecedents, Batch.ANTECEDENT, Batch.UNUSED)
    side[:, 0] = Batch.CONSEQUENT
    for place in range(2, width):
        repeats_a_column = (column[:, :place] == column[:, [place]]).any(axis=1)
        side[repeats_a_column, place] = Batch.UNUSED

    is_nominal = np.array([a.kind == "nominal" for a in problem.dataset.attributes])
    anchor = values[column, below(n_rows, 1)]
    other = np.where(is_nominal[column], anchor, values[column, below(n_rows, width)])
    return Batch(column, side, np.fmin(anchor, other), np.fmax(anchor, other))
