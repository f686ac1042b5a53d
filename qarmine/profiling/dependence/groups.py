"""What groups of rows do to the test of one rule."""

from dataclasses import dataclass

import numpy as np

from qarmine.profiling.dependence import statistics as st
from qarmine.profiling.dependence.side import Fitted
from qarmine.profiling.dependence.statistics import TINY, dot


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of rows: those with the same entry in `numbers` belong together.

    `text` describes them in a note, and `reason` says why they leave a rule unconfirmed. A rule
    that tests the `label_column` is about the groups themselves, and they cost it nothing.
    """

    text: str
    reason: str
    numbers: np.ndarray  # int32, (rows,)
    label_column: int | None = None
    are_copies: bool = False

    def inflation(self, rows: np.ndarray, first: Fitted, second: Fitted) -> st.Inflation | None:
        """Give the smaller of both sides' Moulton factors, or a larger cluster-robust estimate."""
        if self.label_column in first.columns | second.columns:
            return None
        numbers = self.numbers[rows].astype(np.intp)
        one = _moulton(numbers, first.holds, second)
        if not (one and (other := _moulton(numbers, second.holds, first))):
            return None
        factor, degrees = min(one, other)
        products = first.holds * second.residuals, second.holds * first.residuals
        return max(factor, min(self.robust(rows, own) for own in products)), degrees

    def robust(self, rows: np.ndarray, products: np.ndarray) -> float:
        """Give the factor by which the groups' sums vary more than with independent rows."""
        products = products - products.mean()
        sums = np.bincount(self.numbers[rows], products)
        return dot(sums, sums) / (dot(products, products) + TINY)

    def within(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Take out of some values all that differs between the groups."""
        return st.less_means(values, self.numbers[rows])


def _moulton(numbers: np.ndarray, holds: np.ndarray, other: Fitted) -> st.Inflation | None:
    """Give 1 + (size - 1) × the intraclass correlation of the other side's residuals.

    The size is the number of rows that share a value of `holds` in effect: 1 if that ignores the
    groups. The correlation is from the analysis of variance, and its degrees are Satterthwaite's.
    """
    sizes, held = np.bincount(numbers).astype(float), np.bincount(numbers, holds)
    n_rows, n_groups, spread = len(numbers), int(np.count_nonzero(sizes)), dot(holds, holds)
    size, weights = dot(held, held) / spread, 1 / np.maximum(sizes, 1)
    if size <= 1 or n_groups in (1, n_rows):
        return None
    noise, degrees = other.residuals, n_groups - 1 - other.n_slopes * dot(held**2, weights) / spread
    if 2 * degrees < n_groups - 1:  # so few groups could be fitted by chance
        noise, degrees = other.values, n_groups - 1.0
    between = dot(np.bincount(numbers, noise) ** 2, weights)
    within = max(dot(noise, noise) - between, TINY) / (n_rows - n_groups)
    between /= degrees
    if st.standard_errors(between / within, degrees, np.inf) < st.TO_COUNT:
        return None
    usual_size = (n_rows - dot(sizes, sizes) / n_rows) / (n_groups - 1)
    shared = (between - within) / usual_size
    variance = within + size * shared
    from_between = min(size * between / usual_size / variance, 1)
    return variance / (within + shared), degrees / (from_between * from_between)
