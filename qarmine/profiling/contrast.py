"""How an outcome differs between some rows and the others, with weights, controls or two periods.

Each such difference is one coefficient of a weighted regression, found as by Frisch, Waugh and
Lovell. With controls it is that of the rule. With two *arms*, such as two periods, it is that of
the rule times the arm: how much more the outcome changed in the rule's rows than in the others.
"""

import math
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import from_python, kernel
from qarmine.core.fisher import log_normal_tail
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.dependence.statistics import dot
from qarmine.profiling.strata import SETTLED, Factor, leverages, residuals

_LEAST_OVERLAP = 0.02  # of a rule's variance that the controls must leave, for rows to be compared

_log_tail = from_python(log_normal_tail)


class Design(NamedTuple):
    """What a comparison of rows allows for."""

    weights: np.ndarray  # (rows,), and 0 for a row that cannot be compared
    factors: tuple[Factor, ...] = ()
    arms: np.ndarray | None = None  # bool, (rows,): whether a row is of the second arm

    @property
    def only_weighs(self) -> bool:
        return not self.factors and self.arms is None

    def take(self, rows: np.ndarray) -> "Design":
        arms = None if self.arms is None else self.arms[rows]
        return Design(self.weights[rows], tuple(own.take(rows) for own in self.factors), arms)


class Difference(NamedTuple):
    """A difference in the outcome's units, which is NaN if no rows can be compared.

    `chi_square` tests it with independent rows. Each row has its part in the difference's error,
    and its share in the comparison.
    """

    size: float
    chi_square: float
    errors: np.ndarray
    shares: np.ndarray

    @property
    def standard_error(self) -> float:
        return math.sqrt(dot(self.errors, self.errors))

    def log_p(self, sign: int, effect: float) -> float:
        """Test whether it has this sign, where `effect` rows count as one."""
        return _log_tail(self.chi_square / effect) if sign * self.size > 0 else 0.0


class Contrast:
    """Compares sets of rows by an outcome, whose `values` are NaN where it is unknown."""

    def __init__(self, design: Design, values: np.ndarray) -> None:
        is_known = ~np.isnan(values)
        self._design, self.weights = design, design.weights * is_known
        values = np.where(is_known, values, 0)
        self._left = residuals(values, self.weights, design.factors)
        # An outcome that the factors fix leaves only rounding errors, which are not random.
        plain = residuals(values, self.weights, ()) if design.factors else self._left
        self._left *= _squares(self._left, self.weights) > SETTLED * _squares(plain, self.weights)
        self._leverages = leverages(self.weights, design.factors)
        if design.arms is not None:
            self._arms = residuals(design.arms, self.weights, design.factors)

    def to_search(self) -> tuple[np.ndarray, np.ndarray]:
        """Give a value and a precision for each row. Their plain means differ about as rules do."""
        if self._design.arms is None:
            return self._left, np.ones(len(self._left))
        precisions, left = self._arms * self._arms, _less(self._left, self._arms, self.weights)
        values = left * self._arms / np.maximum(precisions, SETTLED)
        return values, precisions * self.weights.sum() / max(dot(precisions, self.weights), SETTLED)

    def standing_for(self, consequent: Side) -> Side:
        """Give what rules explain in the place of their consequent, to measure a design effect."""
        if self._design.only_weighs:
            return consequent
        values = np.multiply(*self.to_search()) * self.weights
        grades = (values - values.min()) / (np.ptp(values) or 1) * np.iinfo(np.uint16).max
        return Side(values > 0, grades.astype(np.uint16), consequent.columns)

    def of_arms(self) -> Difference:
        """Compare the second arm with the first."""
        arms = residuals(np.asarray(self._design.arms), self.weights, ())
        return self._difference(self._left, self._arms, self.weights, arms)

    def of(self, holds: np.ndarray, among: np.ndarray) -> Difference:
        """Compare the rows in which a condition holds with the others, `among` some rows."""
        weights, factors = self.weights * among, self._design.factors
        if self._design.arms is None:
            plain = residuals(holds, weights, ())
            cause = residuals(holds, weights, factors) if factors else plain
            is_whole = not self.weights[~among].any()
            left = self._left if is_whole else residuals(self._left, weights, factors)
            return self._difference(left, cause, weights, plain)
        sides = [Factor(holds.astype(np.int32))]
        left, arms = (residuals(own, weights, sides) for own in (self._left, self._arms))
        left, cause = (_less(own, arms, weights) for own in (left, arms * holds))
        return self._difference(left, cause, weights, residuals(holds, weights, ()) * arms)

    def _difference(
        self, left: np.ndarray, cause: np.ndarray, weights: np.ndarray, plain: np.ndarray
    ) -> Difference:
        found = Difference(*_regress(left, cause, weights, self._leverages))
        if _squares(cause, weights) > max(_LEAST_OVERLAP * _squares(plain, weights), SETTLED):
            return found
        return found._replace(size=math.nan, chi_square=0.0)


@kernel
def means_by(holds: np.ndarray, values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Give the means of the rows marked and of the others. A value without weight may be NaN."""
    inside = outside = n_inside = n_outside = 0.0
    for row, weight in enumerate(weights):
        value, own = values[row] if weight > 0 else 0.0, weight * holds[row]
        inside, n_inside = inside + own * value, n_inside + own
        outside, n_outside = outside + (weight - own) * value, n_outside + (weight - own)
    return inside / n_inside, outside / n_outside


def _squares(values: np.ndarray, weights: np.ndarray) -> float:
    return dot(values * weights, values)


def _less(values: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Subtract from some residuals the multiple of others that fits them best."""
    weighted = others * weights
    return values - others * (dot(values, weighted) / max(dot(others, weighted), SETTLED))


@kernel
def _regress(
    values: np.ndarray, cause: np.ndarray, weights: np.ndarray, leverages: np.ndarray
) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Regress some residuals on others, and give the fields of a `Difference`.

    The test is the weaker of two score tests. One takes each row's variance from its own residual,
    so that unequal spreads, a few huge values or a few huge weights do not fool it. But it trusts a
    few rows that happen to be alike, which the other, with one variance for all, does not.
    """
    score = spread = own = of_causes = of_values = total = 0.0
    for row in range(len(values)):
        part, square = weights[row] * cause[row], values[row] * values[row] / (1 - leverages[row])
        score, spread = score + part * values[row], spread + part * cause[row]
        own, of_causes = own + part * part * square, of_causes + part * part
        of_values, total = of_values + weights[row] * square, total + weights[row]
    size, errors, shares = score / spread, np.empty(len(values)), np.empty(len(values))
    for row in range(len(values)):
        part = weights[row] * cause[row] / spread
        errors[row] = part * (values[row] - size * cause[row]) / math.sqrt(1 - leverages[row])
        shares[row] = part * cause[row]
    variance = max(own, of_causes * of_values / total)
    return size, score * score / variance if variance > 0 else 0.0, errors, shares
