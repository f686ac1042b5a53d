"""A rule's rows and the others, counted in each bin of its outcome."""

from typing import NamedTuple, Self

import numpy as np

from qarmine.core.compile import kernel
from qarmine.miners.sieve.prepare.bins import MAX_TERMS, Bins, mark_bins

_BLANK = 1 << MAX_TERMS


class Split(NamedTuple):
    """Test 0 sets the rule's rows against all others. Test t takes those that fail only term t."""

    failures: np.ndarray  # uint16, (rows,): a bit for each term that fails, and _BLANK for a blank
    inside: np.ndarray  # (bins,): the rows of the antecedent
    others: np.ndarray  # (tests, bins)

    @classmethod
    def of(cls, bins: Bins, cells: np.ndarray, terms: np.ndarray, outcome: int) -> Self:
        return cls(*_count(bins, cells, terms, outcome))

    def rows(self, test: int) -> tuple[np.ndarray, np.ndarray]:
        """Mark the rows in which a test's terms hold, and all the rows that it compares."""
        tested = 1 << test - 1 if test else _BLANK - 1
        return self.failures & tested == 0, self.failures | tested == tested


@kernel
def _count(
    bins: Bins, cells: np.ndarray, terms: np.ndarray, outcome: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_bins, failures = bins.n_fine[outcome], np.zeros(cells.shape[1], np.uint16)
    holds, bits = np.empty(bins.costs.shape[1], np.bool_), np.empty(bins.costs.shape[1], np.uint16)
    for position in range(len(terms)):
        mark_bins(bins, terms[position], holds)
        column = terms[position].column
        for own in range(bins.n_fine[column]):
            bits[own] = 0 if holds[own] else 1 << position
        bits[bins.n_fine[column]] = _BLANK
        for row in range(len(failures)):
            failures[row] |= bits[cells[column, row]]
    by_failures = np.zeros(((1 << len(terms)) + 1, n_bins + 1), np.int64)
    for row in range(len(failures)):
        failures[row] |= _BLANK * (cells[outcome, row] == n_bins)
        by_failures[np.uint64(min(failures[row], len(by_failures) - 1)), cells[outcome, row]] += 1
    others = np.zeros((1 + len(terms), n_bins + 1), np.int64)
    for own in range(n_bins):
        for failed in range(1, len(by_failures) - 1):
            others[0, own] += by_failures[failed, own]
        for position in range(len(terms)):
            others[1 + position, own] = by_failures[1 << position, own]
    return failures, by_failures[0], others
