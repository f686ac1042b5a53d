"""95% intervals that allow for weights and for groups of rows.

Each starts from every row's part in an estimate's error, and its share in the estimate. A group's
parts are added up, and the sums are taken as independent (Bell and McCaffrey, 2002).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.rules.evidence import Z, wilson_interval


class Error(NamedTuple):
    """An estimate's variance, the degrees of freedom of that, and its skew."""

    variance: float
    degrees: float
    skew: float = 0.0

    @property
    def t(self) -> float:
        """Student's t for 95%, by the formula of Gaver and Kafadar (1984)."""
        degrees = max(self.degrees, 2)
        return math.sqrt(degrees * math.expm1(Z * Z * (degrees - 1.5) / (degrees - 1) ** 2))


def error_of(
    parts: np.ndarray, shares: np.ndarray, groups: Sequence[np.ndarray], effect: float
) -> Error:
    """Give the widest of the errors by rows, times a design `effect`, and by each grouping."""
    by_rows = _of_units(parts, shares)
    errors = [_of_units(np.bincount(own, parts), np.bincount(own, shares)) for own in groups]
    errors = [own for own in errors if own.degrees > 0]  # or the rule is about that one group
    if not errors or effect * by_rows.variance > 2 * max(own.variance * own.t for own in errors):
        errors.append(by_rows._replace(variance=effect * by_rows.variance))
    return max([by_rows, *errors], key=lambda own: np.nan_to_num(own.variance) * own.t**2)


def _of_units(parts: np.ndarray, shares: np.ndarray) -> Error:
    if shares.max(initial=1 if not len(shares) else 0) > 1 - 1e-9:
        return Error(math.nan, 0)
    scale = np.abs(parts).max() or 1.0  # so that no cube overflows
    parts, squares = parts / scale / np.sqrt(1 - shares), shares * shares
    variance, degrees = parts @ parts, squares.sum() ** 2 / (squares @ squares) - 1
    skew = (parts * parts) @ parts / variance**1.5 if variance else 0.0
    return Error(float(variance * scale * scale), float(degrees), float(skew))


def of_difference(size: float, error: Error) -> tuple[float, float]:
    margin = error.t * math.sqrt(error.variance)
    return size - margin, size + margin


def of_mean(mean: float, error: Error) -> tuple[float, float]:
    """Lean the interval towards the long tail, by Hall's transformation (1992)."""
    skew, ends = error.skew, np.array([error.t, -error.t])
    if abs(skew) > 1e-6:
        ends = 3 / skew * (np.cbrt(1 + skew * (ends - skew / 6)) - 1)
    low, high = (mean - ends * math.sqrt(error.variance)).tolist()
    return low, high


def of_rate(rate: float, error: Error, n_effective: float) -> tuple[float, float]:
    """Give Wilson's interval for the rows that would have this error (Korn and Graubard, 1998)."""
    if 0 < rate < 1 and error.variance > 0:
        n_effective = rate * (1 - rate) / error.variance * (Z / error.t) ** 2
    low, high = wilson_interval(np.array(rate * n_effective), np.array(n_effective))
    return float(low), float(high)
