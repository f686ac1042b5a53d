"""An outcome: what rules are to explain. It gives each row a residual and a weight, and has a test.

A yes or no is modelled by its log odds, and a number by its mean. A class is a yes or no. So is the
consequent of a rule that is found without a target.
"""

import math
from dataclasses import dataclass

import numpy as np

from qarmine.miners.sieve.outcome.p_values import log_p_of_means, log_p_of_rates
from qarmine.miners.sieve.prepare.bins import Bins, bins_of, negation, new_terms
from qarmine.miners.sieve.prepare.table import Prepared

_BALANCED = 0.45  # from this share on, neither of two classes is the rarer
_EXTREMES = 3  # of n numbers, the highest and the lowest √n / 3 are pulled in to the next one


@dataclass(frozen=True, eq=False)
class Outcome:
    """A value for each bin of a column, and NaN for the bin of its blanks.

    A yes or no has the values 1 and 0, and the `term` that means yes. `signs` says whether rules
    may tell where the outcome is high (1), or also where it is low (-1).
    """

    column: int
    values: np.ndarray
    term: np.ndarray | None = None
    signs: tuple[int, ...] = (1, -1)

    @property
    def is_number(self) -> bool:
        return self.term is None

    def log_p(self, inside: np.ndarray, outside: np.ndarray, sign: int, effect: float) -> float:
        """Test whether the outcome is higher, or lower, in one set of rows than in another.

        The sets are given by their counts in each bin. `effect` rows count as one.
        """
        test = log_p_of_means if self.is_number else log_p_of_rates
        return test(inside[:-1], outside[:-1], sign * self.values[:-1], effect)

    def consequent(
        self, bins: Bins, inside: np.ndarray, outside: np.ndarray, sign: int
    ) -> np.ndarray:
        """Give the term that a rule ends in. For a number, that is the bound that tells most."""
        if self.term is not None:
            return self.term if sign > 0 else negation(self.term)
        cut = _best_cut(bins, self.column, *((inside, outside) if sign > 0 else (outside, inside)))
        return new_terms(bins, (self.column, 0, cut, sign > 0))


def yes_or_no(bins: Bins, term: np.ndarray, signs: tuple[int, ...] = (1, -1)) -> Outcome:
    """Make the outcome that is 1 where a term holds."""
    column = int(term["column"][0])
    holds = bins_of(bins, term)[0, : bins.n_fine[column]]
    return Outcome(column, np.append(holds, np.nan), term, signs)


def classes_of(table: Prepared, bins: Bins, column: int, most: int) -> list[Outcome]:
    """Give an outcome for each of the commonest labels, or one for the rarer of two values."""
    cuts = table.cuts[column]
    if cuts.n_labels:
        terms = (new_terms(bins, (column, own, own + 1, 0)) for own in range(cuts.n_labels)[:most])
        return [yes_or_no(bins, term, signs=(1,)) for term in terms]
    rarer = int(cuts.sizes[0] >= _BALANCED * cuts.sizes.sum())  # if about even, yes or 1
    return [yes_or_no(bins, new_terms(bins, (column, rarer, rarer + 1, 0)))]


def amount_of(table: Prepared, column: int) -> Outcome:
    """Give the outcome of a number's own values. A few wild cells must not hide every finding."""
    cuts, cells = table.cuts[column], table.features[column].numbers()
    scale = max(abs(cuts.smallest[0]), abs(cuts.largest[-1]))  # so that no square overflows
    is_filled = ~np.isnan(cells)
    offsets = (cells / scale - (cuts.smallest / scale)[table.bins[column] * is_filled])[is_filled]
    means = cuts.smallest / scale + np.bincount(table.bins[column][is_filled], offsets) / cuts.sizes
    below = np.cumsum(cuts.sizes)
    n_extreme = math.isqrt(below[-1]) // _EXTREMES
    low, high = below.searchsorted([n_extreme, below[-1] - n_extreme + 1])
    if low < high:
        means = means.clip(means[low], means[high])
    return Outcome(column, np.append((means - means[0]) / np.ptp(means), np.nan))


def rank_of(table: Prepared, column: int) -> Outcome:
    """Give the outcome of a number's ranks."""
    sizes = table.cuts[column].sizes
    return Outcome(column, np.append((np.cumsum(sizes) - sizes / 2) / sizes.sum(), np.nan))


def _best_cut(bins: Bins, column: int, higher: np.ndarray, lower: np.ndarray) -> int:
    """Find the cut of a number that best parts two sets of rows, given by their counts in each bin.

    That is the cut with the largest χ² less its price, of those that leave more of `higher` above.
    """
    x_below, below = np.cumsum(higher[:-1], dtype=float), np.cumsum((higher + lower)[:-1])
    x, n = x_below[-1], float(below[-1])
    excess = (x * below - n * x_below)[:-1]
    spread = x * (n - x) * below[:-1] * (n - below[:-1])
    chi_square = n * excess * np.abs(excess) / np.maximum(spread, 1)
    return 1 + int((chi_square - 2 * bins.costs[column, 1 : len(below)]).argmax())
