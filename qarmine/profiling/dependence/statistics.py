"""Least squares and ratios of variances, in arithmetic that is the same on every machine."""

import math
from typing import Any

import numpy as np

from qarmine.core.compile import kernel

TINY = 1e-9  # a sum of squares below this is rounding error
_DEGREE = 3  # of the polynomial in a number's rank that stands for its effect

TO_FIND = 3.5  # the standard errors by which one of many columns must show dependence
TO_COUNT = 2.0  # and those by which a rule's side must, once a source of it is known

Inflation = tuple[float, float]  # the factor on a test's variance, and its degrees of freedom


@kernel
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """Sum the products without BLAS, whose order of adding differs between machines."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Correlate two arrays that have a mean of 0."""
    return dot(first, second) / (math.sqrt(dot(first, first) * dot(second, second)) + TINY)


def mid_ranks(sizes: np.ndarray) -> np.ndarray:
    """Give the ranks, from -1 to 1, of values that occur so many times each."""
    return (2 * np.cumsum(sizes) - sizes) / sizes.sum() - 1


def less_means(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Subtract from each value the mean of those with the same number."""
    return values - (np.bincount(numbers, values) / np.maximum(np.bincount(numbers), 1))[numbers]


def residuals_given(
    values: np.ndarray, codes: np.ndarray, has_step: bool
) -> tuple[np.ndarray, int]:
    """Subtract a polynomial in the ranks of some whole numbers, and count its slopes.

    With `has_step`, odd codes have a level of their own. The fit is by Gram and Schmidt's method.
    """
    sizes, sums = np.bincount(codes), np.bincount(codes, values)
    terms = list(np.vander(mid_ranks(sizes), _DEGREE + 1, increasing=True).T.copy())
    basis: list[np.ndarray] = []
    for term in [*terms, np.arange(len(sizes)) % 2.0] if has_step else terms:
        for unit in basis:
            term -= unit * dot(term * sizes, unit)
        if (square := dot(term * sizes, term)) > TINY:
            basis.append(term / math.sqrt(square))
    return values - np.sum([unit * dot(unit, sums) for unit in basis], 0)[codes], len(basis) - 1


def standard_errors(ratio: Any, above: Any, below: Any) -> np.ndarray:
    """Turn F ratios with these degrees of freedom into normal deviates (Paulson, 1942)."""
    root, first, second = np.cbrt(ratio), 2 / (9 * above), 2 / (9 * below)
    return np.round(((1 - second) * root - 1 + first) / np.sqrt(first + second * root * root), 2)
