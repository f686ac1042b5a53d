"""A workbench for one draft rule: which rows fail which of its terms."""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.sieve.grid import Grid, Term
from qarmine.algorithms.sieve.merit import EVIDENCE, STRENGTH, merit
from qarmine.core.compile import kernel, routine
from qarmine.core.measures import certainty_factor

MAX_TERMS = 8  # one bit of a byte for each


class Bench(NamedTuple):
    failures: np.ndarray  # uint8, (rows,): bit t is set where term t does not hold
    rows: np.ndarray  # uint32, (rows + 1,): scratch
    tallies: np.ndarray  # int64, (cuts + 1,): see `tally`


def new_bench(grid: Grid) -> Bench:
    n_rows, n_cuts = grid.bins.shape[1], grid.shares.shape[1]
    return Bench(
        np.zeros(n_rows, np.uint8), np.empty(n_rows + 1, np.uint32), np.empty(n_cuts + 1, np.int64)
    )


@routine
def apply_term(grid: Grid, bench: Bench, position: int, term: Term) -> None:
    """Record where one term of the draft fails."""
    bins, failures, bit = grid.bins[term.column], bench.failures, np.uint8(1 << position)
    start, stop, negated = np.uint16(term.start), np.uint16(term.stop), term.negated != 0
    missing = np.uint16(grid.columns[term.column].n_bins)
    for row in range(len(failures)):
        fails = (((bins[row] >= start) & (bins[row] < stop)) == negated) | (bins[row] == missing)
        failures[row] = failures[row] | bit if fails else failures[row] & ~bit


@routine
def apply_draft(grid: Grid, bench: Bench, draft: np.ndarray) -> None:
    for row in range(len(bench.failures)):
        bench.failures[row] = 0
    for position in range(len(draft)):
        apply_term(grid, bench, position, draft[position])


@routine
def count_passing(bench: Bench, terms: int) -> int:
    """Count the rows where all the terms of a bit mask hold."""
    total, mask = 0, np.uint8(terms)
    for row in range(len(bench.failures)):
        total += np.uint8(bench.failures[row] & mask) == 0
    return total


@routine
def count_rule(bench: Bench) -> tuple[int, int, int]:
    """Give the draft's x, y and xy."""
    return count_passing(bench, ~1), count_passing(bench, 1), count_passing(bench, ~0)


@kernel
def merits(bench: Bench) -> tuple[float, float, float]:
    """Give the draft's merit for each goal, and its certainty factor."""
    n, (x, y, xy) = len(bench.failures), count_rule(bench)
    excess, certainty = xy * n - x * y, certainty_factor(n, x, y, xy)
    return merit(STRENGTH, n, x, y, excess), merit(EVIDENCE, n, x, y, excess), certainty
