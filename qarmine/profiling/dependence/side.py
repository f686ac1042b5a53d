"""One side of a rule, and what is left of it once the other side is fitted."""

from typing import NamedTuple

import numpy as np

from qarmine.profiling.dependence.statistics import TINY, dot, mid_ranks, residuals_given


class Side(NamedTuple):
    """One side of a rule, in every row of the table."""

    holds: np.ndarray  # bool
    grades: np.ndarray | None  # uint16: if it is one condition on a number, that number's rank
    columns: set[int]  # the table's columns that it tests
    is_whole: bool = False  # the test is of those ranks, and not of the condition


class Fitted(NamedTuple):
    """One side in the rows of a test. Each array has a mean of 0."""

    holds: np.ndarray
    values: np.ndarray  # its number's ranks, or else the same as `holds`
    residuals: np.ndarray  # of `values`, given the other side
    n_slopes: int  # that the fit of the other side took
    columns: set[int]


def fit_side(rows: np.ndarray, side: Side, other: Side) -> Fitted:
    """Regress a side on a curve in the other's number, with a step at the other's cut.

    The step alone would leave most of a graded cause's effect, which would pass for dependence. A
    side without a number gets only the curve, as the step would hide two slow series that happen
    to cross their cuts together. A side that is fitted exactly is judged as it stands.
    """
    holds, own, given = side.holds[rows], _codes(side, rows), _codes(other, rows)
    values = mid_ranks(np.bincount(own))[own]
    left, n_slopes = residuals_given(values, given, has_step=side.grades is not None)
    residuals = left if dot(left, left) > TINY else values
    return Fitted(
        values if side.is_whole else holds - holds.mean(), values, residuals, n_slopes, side.columns
    )


def _codes(side: Side, rows: np.ndarray) -> np.ndarray:
    """Number the rows in the order of their grades, oddly where the side holds."""
    if side.grades is None:
        return side.holds[rows].astype(np.intp)
    grades = side.grades[rows]  # a short table uses few of them
    return 2 * np.cumsum(np.bincount(grades) > 0)[grades] + side.holds[rows]
