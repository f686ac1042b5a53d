"""A model of an outcome on the rules chosen so far, which tells what they leave unexplained.

It is a logistic regression for a yes or no, and a linear one for a number. Rows that satisfy the
same rules form a *group*, and the model is fitted to the groups. It uses no library's solver, whose
last digits vary by machine.
"""

import math
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel, routine
from qarmine.core.portable import LOG2_E, exp2
from qarmine.profiling.dependence.statistics import dot

# What `Residuals.rows` has for each row. The columns from BASIS on span the earlier rules.
RESIDUAL, WEIGHT, CENTRED, KNOWN, BASIS = range(5)

MOST_STEPS = 40  # of Newton's method
TINY = 1e-6


class Residuals(NamedTuple):
    """What a search sums over the rows of a rule. A row with an unknown outcome has only zeros.

    The rule would add S² / V to the model's χ². S is the sum of its rows' RESIDUAL. V is the sum of
    their WEIGHT, less the squared sums of their BASIS. CENTRED is the outcome less its plain mean.
    """

    rows: np.ndarray  # float64, (rows, BASIS + 1 + rules)
    total_weight: float
    rate: float  # the share of yes, or 0 for a number
    is_sharp: bool  # whether a rule's gain is weighed as `worth.gain_of` says


class Model:
    """The fit of an outcome's value in each searched row, which is NaN where it is unknown."""

    def __init__(
        self,
        values: np.ndarray,
        is_number: bool,
        weights: np.ndarray | float = 1.0,
        *,
        is_sharp: bool = False,
    ) -> None:
        self._is_number, self._is_sharp = is_number, is_sharp
        self._values, self._weights = np.nan_to_num(values), weights * ~np.isnan(values)
        self._mean = dot(self._weights, self._values) / (dot(self._weights, self._weights > 0) or 1)
        self._groups = np.zeros(len(values), np.int64)
        self._design = np.ones((1, 1))  # (1 + rules, groups): 1, then where each rule holds
        self.residuals = self._fit()

    def add(self, holds: np.ndarray) -> None:
        """Add a rule, whose antecedent holds in the rows marked. It splits each group in two."""
        parts = 2 * self._groups + holds
        has_rows = np.bincount(parts) > 0
        kept = np.flatnonzero(has_rows)
        self._groups = (np.cumsum(has_rows) - 1)[parts]
        self._design = np.vstack([self._design.take(kept // 2, axis=1), kept % 2])
        self.residuals = self._fit()

    def _fit(self) -> Residuals:
        rows, weight = _fitted_rows(
            self._values, self._weights, self._groups, self._design, self._mean, self._is_number
        )
        return Residuals(rows, weight, 0.0 if self._is_number else self._mean, self._is_sharp)


@kernel
def _fitted_rows(
    values: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
    design: np.ndarray,
    mean: float,
    is_number: bool,
) -> tuple[np.ndarray, float]:
    """Fit the model by Newton's method. Returns `Residuals.rows` and the sum of their weights.

    `counts` says for how many rows each row stands.
    """
    n_groups, n = design.shape[1], 0.0
    sizes, sums = np.zeros(n_groups), np.zeros(n_groups)
    for row in range(len(values)):
        sizes[groups[row]] += counts[row]
        sums[groups[row]] += counts[row] * values[row]
        n += counts[row]
    # Every row leans a little towards the mean, or a rule without exceptions would never settle.
    lean = 0.0 if is_number else 1 / (n + 1)
    fitted, odds, weights = np.full(n_groups, mean), np.zeros(n_groups), np.ones(n_groups)
    steps, basis = np.empty(n_groups), np.empty(design.shape)
    for _ in range(MOST_STEPS):
        for group in range(n_groups):
            if not is_number:
                fitted[group] = mean / (mean + (1 - mean) * exp2(-LOG2_E * odds[group]))
                weights[group] = fitted[group] * (1 - fitted[group])
            steps[group] = 0
        _orthonormalise(design, sizes, weights, basis)
        gain, longest = 0.0, 2.0  # a longer step in the log odds could overshoot
        for direction in basis:
            slope = 0.0
            for group in range(n_groups):
                wanted = sums[group] + lean * (mean * sizes[group] - sums[group])
                slope += direction[group] * (wanted - sizes[group] * fitted[group])
            for group in range(n_groups):
                steps[group] += slope * direction[group] * (sizes[group] > 0)
            gain += slope * slope
        if gain < TINY and not is_number:
            break
        for group in range(n_groups):
            longest = max(longest, abs(steps[group]))
        for group in range(n_groups):
            odds[group] += steps[group] * 2 / longest
            fitted[group] += steps[group] * is_number
        if is_number:
            break

    squares = total_weight = 0.0
    for row in range(len(values)):
        error = values[row] - fitted[groups[row]]
        squares += counts[row] * error * error
    scale = 1 / math.sqrt(max(squares / max(n, 1), TINY * TINY)) if is_number else 1.0
    rows = np.zeros((len(values), BASIS + len(basis)))
    for row in range(len(values)):
        count = counts[row]
        if count > 0:
            group, own, centred = groups[row], rows[row], values[row] - mean
            own[CENTRED], own[KNOWN], own[WEIGHT] = count * centred, count, count * weights[group]
            own[RESIDUAL] = count * (values[row] - lean * centred - fitted[group]) * scale
            total_weight += own[WEIGHT]
            for direction in range(len(basis)):
                own[BASIS + direction] = own[WEIGHT] * basis[direction, group]
    return rows, total_weight


@routine
def _orthonormalise(
    design: np.ndarray, sizes: np.ndarray, weights: np.ndarray, basis: np.ndarray
) -> None:
    """Set `basis` to span the design's rows, by Gram and Schmidt, with weights for the groups."""
    for later in range(len(design)):
        for group in range(len(sizes)):
            basis[later, group] = design[later, group]
        for earlier in range(later + 1):
            product = 0.0
            for group in range(len(sizes)):
                weight = sizes[group] * weights[group]
                product += weight * basis[earlier, group] * basis[later, group]
            if earlier == later:  # taking off this much of itself leaves it a length of 1
                product = 1 - 1 / math.sqrt(product) if product > TINY else 1.0
            for group in range(len(sizes)):
                basis[later, group] -= product * basis[earlier, group]
