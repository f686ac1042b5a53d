"""The design effect of groups of rows on the test of one rule."""

import math
from dataclasses import dataclass

import numpy as np

from qarmine.core.compile import kernel
from qarmine.profiling.dependence.side import Side

_FEWEST_GROUPS = 30  # for the sandwich estimate
_SANDWICH_FROM = 1.2  # below this Moulton's factor stands, so that noise in the other costs nothing

# With few groups the correlations are uncertain, and a rule that fits by chance hides them. So
# their part of the effect is raised by the factor 1 + _CAUTION / groups.
_CAUTION = 20

# The last axis of `_moments`: the rows, those in which the side holds, and the sums of its grades
# and of their squares.
_ROWS, _HITS, _GRADES, _SQUARES = range(4)


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of rows: those with the same entry in `numbers` belong together.

    `text` describes them in a note. A rule that tests the `label_column` is about the groups
    themselves, and so has no design effect from them.
    """

    text: str
    numbers: np.ndarray  # int32, (rows,)
    label_column: int | None = None
    are_copies: bool = False

    def design_effect(self, rows: np.ndarray, first: Side, second: Side) -> float:
        """Give Moulton's factor among the rows marked, or the sandwich estimate if that is larger.

        The factor is 1 + (size - 1) × the product of both sides' correlations within groups.
        """
        if self.label_column in first.columns | second.columns or not rows.any():
            return 1.0
        correlations, n_groups = 1.0, self.numbers.max() + 1
        for side, other in ((first, second), (second, first)):
            grades = side.holds.astype(np.uint16) if side.grades is None else side.grades
            moments = _moments(self.numbers, n_groups, rows, side.holds, other.holds, grades)
            correlations *= _correlation_within(moments)
            if correlations == 0:
                return 1.0
        size, sandwich = _size_and_sandwich(moments)
        caution = 1 if self.are_copies else 1 + _CAUTION / n_groups
        effect = 1 + correlations * (size - 1) * caution
        return max(effect, sandwich) if effect >= _SANDWICH_FROM else effect


@kernel
def _moments(
    numbers: np.ndarray,
    n_groups: int,
    rows: np.ndarray,
    holds: np.ndarray,
    given: np.ndarray,
    grades: np.ndarray,
) -> np.ndarray:
    """Sum a side up by group, and by whether the other side holds: shape (groups, 2, 4)."""
    moments = np.zeros((n_groups, 2, 4))
    for row in range(len(rows)):
        if rows[row]:
            own, grade = moments[np.uint64(numbers[row]), np.uint64(given[row])], float(grades[row])
            own[_ROWS] += 1
            own[_HITS] += holds[row]
            own[_GRADES] += grade
            own[_SQUARES] += grade * grade
    return moments


def _correlation_within(moments: np.ndarray) -> float:
    """Give a side's correlation within groups, or that of its grades if larger: from 0 to 1."""
    both = _correlation(moments, _HITS, _HITS), _correlation(moments, _GRADES, _SQUARES)
    found = [correlation for correlation in both if not math.isnan(correlation)]
    if not found:  # the other side leaves no residual, so judge this one on its own
        pooled = np.zeros_like(moments)
        pooled[:, 0] = moments.sum(axis=1)
        found = [_correlation(pooled, _HITS, _HITS)]
    return min(max(0.0, *found), 1.0)


@kernel
def _correlation(moments: np.ndarray, sums: int, squares: int) -> float:
    """Give the correlation within groups of the residuals given the other side; NaN if all are 0.

    `sums` and `squares` say which of the moments hold the values and their squares.
    """
    n_rows, totals = np.full(2, 1e-9), np.zeros(2)
    for group in range(len(moments)):
        for given in range(2):
            n_rows[given] += moments[group, given, _ROWS]
            totals[given] += moments[group, given, sums]
    means = totals[0] / n_rows[0], totals[1] / n_rows[1]
    shared = most = 0.0  # the products of residuals within groups, and the most that they could be
    for group in range(len(moments)):
        size = moments[group, 0, _ROWS] + moments[group, 1, _ROWS]
        if size > 1:
            total = square = 0.0
            for given in range(2):
                own, mean = moments[group, given], means[given]
                total += own[sums] - mean * own[_ROWS]
                square += own[squares] - mean * (2 * own[sums] - mean * own[_ROWS])
            shared += (total * total - square) / size
            most = most + square - square / size
    return shared / most if most > 1e-6 else np.nan


@kernel
def _size_and_sandwich(moments: np.ndarray) -> tuple[float, float]:
    """Give the size of the groups on which the test rests, and the sandwich estimate of the effect.

    The size is weighted by each group's part in the variance of a side, so that a rule about a few
    large groups pays for them. The estimate needs many groups, and is 1 otherwise.
    """
    table = np.zeros((2, 2))  # by the other side, then by this one
    for group in moments:
        for given in range(2):
            table[given, 0] += group[given, _ROWS] - group[given, _HITS]
            table[given, 1] += group[given, _HITS]
    n = table[0, 0] + table[0, 1] + table[1, 0] + table[1, 1]
    shares = (table[1, 0] + table[1, 1]) / n, (table[0, 1] + table[1, 1]) / n
    first_size = second_size = variance_by_group = variance_by_row = 0.0
    n_groups = 0
    for group in moments:
        size, score = group[0, _ROWS] + group[1, _ROWS], 0.0
        for given in range(2 if size else 0):
            for holds in range(2):
                count = group[given, _HITS] if holds else group[given, _ROWS] - group[given, _HITS]
                if count:
                    first_size += size * count * (given - shares[0]) * (given - shares[0])
                    second_size += size * count * (holds - shares[1]) * (holds - shares[1])
                    # Each side's residual, given the other.
                    product = given - table[1, holds] / (table[0, holds] + table[1, holds])
                    product *= holds - table[given, 1] / (table[given, 0] + table[given, 1])
                    score += count * product
                    variance_by_row += count * product * product
        variance_by_group += score * score
        n_groups += size > 0
    first_size /= max(n * shares[0] * (1 - shares[0]), 1e-9)
    second_size /= max(n * shares[1] * (1 - shares[1]), 1e-9)
    sandwich = variance_by_group / max(variance_by_row, 1e-9) if n_groups >= _FEWEST_GROUPS else 1.0
    return max(first_size, second_size), sandwich
