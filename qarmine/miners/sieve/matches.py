"""Counting one draft rule: which rows fail which of its terms, and tallies of those rows.

A *tally* packs two sums into one integer, so that one addition updates both. Its low half counts
some rows, and its high half the *hits* among them: the rows that satisfy the rule's other side. For
the goal of novelty, the halves are sums of the rows' weights and of their residuals.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel, routine, shared
from qarmine.core.measures import certainty_factor
from qarmine.miners.sieve.grid import Grid, Term
from qarmine.miners.sieve.merit import EVIDENCE, NOVELTY, STRENGTH, filled_discount, merit

MAX_TERMS = 8  # one bit of a byte for each

# Bit masks of terms, for `Matches.failures`:
ALL_TERMS, ANTECEDENT, CONSEQUENT = 0xFF, 0xFE, 0x01
NO_TERMS = 0  # which every row passes, unless it has a blank
_ANY_BLANK = 0xFF00

N_LANES = 4  # copies of the tallies, which rows are added to in turn
_LOW_HALF = 2**32 - 1


@by_reference
class Residuals(NamedTuple):
    """What the rules so far leave unexplained, as a tally for each row."""

    tallies: np.ndarray  # int64, (rows,): each row's weight and standardised residual
    unit: float  # the mean weight, which stands for one row
    skew: float  # of the outcome


@by_reference
class Matches(NamedTuple):
    """The arrays in which one thread counts one draft at a time."""

    failures: np.ndarray  # uint16, (rows,): bit t where term t fails, bit 8 + t where it is blank
    rows: np.ndarray  # uint32, (rows + 1,): scratch, for a list of rows
    tallies: np.ndarray  # int64, (lanes × cuts,): of the rows below each cut of one column
    by_bin: np.ndarray  # uint16, (cuts,): scratch, for a number about each label
    residuals: Residuals


def new_matches(grid: Grid) -> Matches:
    n_rows, n_cuts = grid.bins.shape[1], grid.surprises.shape[1]
    return Matches(
        failures=np.zeros(n_rows, np.uint16),
        rows=np.empty(n_rows + 1, np.uint32),
        tallies=np.empty(N_LANES * (n_cuts + 1), np.int64),
        by_bin=np.empty(n_cuts, np.uint16),
        residuals=Residuals(np.empty(0, np.int64), 1.0, 0.0),
    )


@shared
def apply_term(grid: Grid, matches: Matches, position: int, term: Term) -> None:
    """Record where one term of the draft fails."""
    column, bins = grid.columns[term.column], grid.bins[term.column]
    failures = matches.failures
    fails, blank = np.uint16(1 << position), np.uint16(256 << position)
    other_bits, none = np.uint16(0xFFFF ^ fails ^ blank), np.uint16(0)
    blank_bin = np.uint16(column.n_bins)
    inside, outside = (fails, none) if term.negated else (none, fails)
    if column.n_labels:
        by_bin = matches.by_bin
        for label in range(column.n_bins + 1):
            by_bin[label] = outside if label < column.n_bins else blank
        for i in range(term.stop):
            by_bin[term.labels[i]] = inside
        for row in range(len(failures)):
            failures[row] = failures[row] & other_bits | by_bin[bins[row]]
    else:
        start, stop = np.uint16(term.start), np.uint16(term.stop)
        for row in range(len(failures)):
            bits = inside if (bins[row] >= start) & (bins[row] < stop) else outside
            bits = blank if bins[row] == blank_bin else bits
            failures[row] = np.uint16(failures[row] & other_bits) | bits


@kernel
def apply_draft(grid: Grid, matches: Matches, draft: np.ndarray) -> None:
    """Record where each term of a draft fails."""
    for row in range(len(matches.failures)):
        matches.failures[row] = 0
    for position in range(len(draft)):
        apply_term(grid, matches, position, draft[position])


def passing(failures: np.ndarray, terms: int) -> np.ndarray:
    """Mark the rows that the draft is judged on, and where all the terms of a bit mask hold."""
    return failures & (terms | _ANY_BLANK) == 0


@routine
def count_passing(matches: Matches, terms: int) -> int:
    """Count the rows that `passing` would mark."""
    total, mask = np.uint32(0), np.uint16(terms | _ANY_BLANK)
    for row in range(len(matches.failures)):
        total = np.uint32(total + (np.uint16(matches.failures[row] & mask) == 0))
    return signed(total)


@routine
def count_rule(matches: Matches) -> tuple[int, int, int, int]:
    """Give the draft's n, x, y and xy."""
    x, y = count_passing(matches, ANTECEDENT), count_passing(matches, CONSEQUENT)
    return count_passing(matches, NO_TERMS), x, y, count_passing(matches, ALL_TERMS)


@kernel
def merits(grid: Grid, matches: Matches, draft: np.ndarray) -> tuple[float, float, float]:
    """Give the draft's strength, its evidence and its certainty factor."""
    apply_draft(grid, matches, draft)
    n, x, y, xy = count_rule(matches)
    excess = (xy * n - x * y) * filled_discount(n, len(matches.failures))
    certainty = certainty_factor(n, x, y, xy)
    return merit(STRENGTH, n, x, y, excess), merit(EVIDENCE, n, x, y, excess), certainty


@inline
def tally_of(matches: Matches, goal: int, row: int, other_side: int) -> int:
    """Tally one row, which is a hit if it passes the terms of the mask `other_side`."""
    if goal == NOVELTY:
        return matches.residuals.tallies[row]
    return 1 + (signed(matches.failures[row] & other_side == 0) << 32)


@shared
def tally_term(grid: Grid, matches: Matches, goal: int, position: int, column: int) -> int:
    """Fill `matches.tallies` for one term's column, and return the tally of all the rows judged.

    For the consequent, all rows are tallied and the antecedent's are hits. For any other term, the
    rows of the rest of the antecedent are tallied and the consequent's are hits.
    """
    others = np.uint16(_ANY_BLANK | (ANTECEDENT ^ 1 << position if position else 0))
    other_side, judged = CONSEQUENT if position else ANTECEDENT, 0
    tallies, n_bins, bins = matches.tallies, grid.columns[column].n_bins, grid.bins[column]
    clear_tallies(tallies, n_bins)
    for row in range(len(bins)):
        tally = tally_of(matches, goal, row, other_side)
        judged += tally * (matches.failures[row] <= ALL_TERMS)
        tallies[bins[row] + np.uint64(1)] += tally * (matches.failures[row] & others == 0)
    accumulate(tallies, n_bins)
    return judged


@inline
def clear_tallies(tallies: np.ndarray, n_bins: int) -> None:
    for cut in range(n_bins + 2):
        tallies[cut] = 0


@inline
def accumulate(tallies: np.ndarray, n_bins: int) -> None:
    """Turn the tallies of single bins into those of all the bins below each cut."""
    for cut in range(n_bins):
        tallies[cut + 1] += tallies[cut]


@inline
def tally_of_label(tallies: np.ndarray, label: int) -> int:
    return tallies[label + 1] - tallies[label]


@inline
def tally_in(grid: Grid, matches: Matches, term: Term) -> int:
    """Give the tally of the rows in which a term holds. Its column must have been tallied."""
    tallies, inside = matches.tallies, 0
    if grid.columns[term.column].n_labels:
        for i in range(term.stop):
            inside += tally_of_label(tallies, term.labels[i])
    else:
        inside = tallies[term.stop] - tallies[term.start]
    return tallies[grid.columns[term.column].n_bins] - inside if term.negated else inside


@inline
def unpack(tally: int) -> tuple[int, int]:
    """Give a tally's rows, and the hits among them."""
    return tally & _LOW_HALF, tally >> 32
