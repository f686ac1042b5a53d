"""The table as the sieve searches it, every cell replaced by its bin, and rules on those bins."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.compile import kernel, routine
from qarmine.profiling.cuts import Cuts

MAX_TERMS = 8  # in a rule: one bit of a byte for each
MAX_LABELS = 24  # in a term

# A *term* is a condition on bins. On a column whose bins are in order, it holds in the bins `start`
# to `stop - 1`. On a column of labels it holds in the bins `labels[:stop]`. A negated term holds in
# the other bins. No term holds on a blank.
TERM = np.dtype(
    [
        ("column", "i8"),
        ("start", "i8"),
        ("stop", "i8"),
        ("negated", "i8"),
        ("labels", "u2", MAX_LABELS),
    ]
)
Term = Any  # a record of TERM


@by_reference
class Bins(NamedTuple):
    """The bin of every cell. A blank is in the bin after its column's last."""

    fine: np.ndarray  # uint16, (columns, rows)
    coarse: np.ndarray  # uint16, (columns, rows): fewer bins for a number, the same for labels
    n_fine: np.ndarray  # int64, (columns,)
    n_coarse: np.ndarray
    n_labels: np.ndarray  # the leading bins that each hold one label; 0 if the bins are in order
    costs: np.ndarray  # float64, (columns, cuts): as in `Cuts`


def gather_bins(all_cuts: list[Cuts], fine: np.ndarray) -> Bins:
    """Gather what kernels need of some rows, whose `fine` bins are given."""
    coarse = np.empty_like(fine)
    costs = np.zeros((len(fine), max(cuts.n_bins for cuts in all_cuts) + 1))
    for column, cuts in enumerate(all_cuts):
        coarse_of_bin = cuts.coarse.searchsorted(np.arange(cuts.n_bins + 1), "right") - 1
        coarse[column] = coarse_of_bin.take(fine[column])
        costs[column, : cuts.n_bins + 1] = cuts.costs
    sizes = np.array([(c.n_bins, len(c.coarse) - 1, c.n_labels) for c in all_cuts]).T.copy()
    return Bins(fine, coarse, sizes[0], sizes[1], sizes[2], costs)


def new_terms(bins: Bins, *ranges: Sequence[Any]) -> np.ndarray:
    """Make terms from tuples (column, start, stop, negated). On labels, `start` is the bin."""
    terms = np.zeros(len(ranges), TERM)
    for position, (column, start, stop, negated) in enumerate(ranges):
        if bins.n_labels[column]:
            terms[position] = column, 0, 1, negated, (start, *[0] * (MAX_LABELS - 1))
        else:
            terms[position] = column, start, stop, negated, 0
    return terms


def negation(terms: np.ndarray) -> np.ndarray:
    negated = terms.copy()
    negated["negated"] ^= 1
    return negated


def filled_in(bins: Bins, columns: np.ndarray) -> np.ndarray:
    """Mark the rows in which none of some columns is blank."""
    return (bins.fine[columns] < bins.n_fine[columns, None]).all(axis=0)


@kernel
def bins_of(bins: Bins, terms: np.ndarray) -> np.ndarray:
    """Mark the bins in which each term holds: shape (terms, the most bins of any column + 1)."""
    holds = np.zeros((len(terms), bins.costs.shape[1]), np.bool_)
    for position in range(len(terms)):
        mark_bins(bins, terms[position], holds[position])
    return holds


@kernel
def rows_of(bins: Bins, terms: np.ndarray) -> np.ndarray:
    """Mark the rows in which all of some terms hold."""
    rows, holds = np.ones(bins.fine.shape[1], np.bool_), np.empty(bins.costs.shape[1], np.bool_)
    for term in terms:
        mark_bins(bins, term, holds)
        for row, own in enumerate(bins.fine[term.column]):
            rows[row] &= holds[own]
    return rows


@routine
def mark_bins(bins: Bins, term: Term, holds: np.ndarray) -> None:
    has_labels, n_bins = bins.n_labels[term.column] > 0, bins.n_fine[term.column]
    for own in range(n_bins):
        holds[own] = (term.start <= own < term.stop and not has_labels) != term.negated
    for i in range(term.stop if has_labels else 0):
        holds[term.labels[i]] = not term.negated
    holds[n_bins] = False
