"""The column, if there is one, that turns a rule round or explains it away."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.profiling.confounders import NEAR_COPY, Confounders
from qarmine.profiling.contrast import Contrast, Design, means_by
from qarmine.profiling.strata import factor_of
from qarmine.profiling.suspects import names_rows
from qarmine.rules.evidence import Z

_TRIED = 3  # the columns that leave least of the difference in a sample are measured on all rows
_PROMISING = 2 / 3  # the most that they may leave there
_NEGLIGIBLE = 0.1  # a share of the difference that counts as none, however many rows show it
_MOST_LEVELS = 6  # that get figures of their own

# For each of a column's values: its name, and the outcome in the rule's rows and in the others.
ByLevel = list[tuple[str, float, float]]


class Reversal(NamedTuple):
    """The outcome in the rule's rows and in the others, as if both had one mix of a column."""

    column: int
    inside: float
    outside: float
    is_turned: bool
    by_level: ByLevel


class Reversals:
    """Checks rules against each other column of a table."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._confounders = dataset, Confounders(dataset)

    def of(
        self, holds: np.ndarray, values: np.ndarray, weights: np.ndarray, own: Collection[int]
    ) -> Reversal | None:
        """Find the column that leaves least of a rule's difference, if it surely leaves under half.

        What it leaves must also go the other way, be negligible, or be no more than chance gives. A
        near copy of either side does not count, nor do the rule's `own` columns.
        """
        inside, outside = means_by(holds, values, weights)
        if not abs(raw := inside - outside) > 0:
            return None
        seen = self._confounders.within(holds, values, weights)
        left = np.where(
            np.minimum(seen.overlap, seen.unexplained) > NEAR_COPY, seen.difference, raw
        )
        left = np.round(left / raw, 9)
        left[list(own)] = 1
        for column in own if (left < _PROMISING).any() else ():
            left[self._confounders.copies_of(column)] = 1
        promising = np.flatnonzero(left < _PROMISING).tolist()
        tried = sorted(promising, key=lambda c: (left[c], self._dataset.attributes[c].name))[
            :_TRIED
        ]
        found = filter(None, (self._within(c, holds, values, weights, raw) for c in tried))
        return min(found, key=lambda own: round((own.inside - own.outside) / raw, 9), default=None)

    def _within(
        self, column: int, holds: np.ndarray, values: np.ndarray, weights: np.ndarray, raw: float
    ) -> Reversal | None:
        attribute, cells = self._dataset.attributes[column], self._dataset.cells(column)
        if names_rows(attribute, cells):
            return None
        factor = factor_of(attribute, cells)
        is_filled = (factor.levels > 0) | (factor.levels.max() == 1)  # a flag's blanks mean absent
        plain, adjusted = (
            Contrast(Design(weights * is_filled, factors), values).of(holds, is_filled)
            for factors in ((), (factor,))
        )
        if not plain.size / raw > 1 / 2 or not abs(plain.size) > Z * plain.standard_error:
            return None
        left, margin = adjusted.size / plain.size, Z * adjusted.standard_error / abs(plain.size)
        if not (left + margin < 1 / 2 and left < max(margin, _NEGLIGIBLE)):
            return None
        by_level = []
        if factor.levels.max() <= _MOST_LEVELS and not len(factor.offsets):
            for level in range(1, factor.levels.max() + 1):
                rows = factor.levels == level
                means = means_by(holds, values, weights * rows)
                if not np.isnan(means).any():
                    by_level.append((attribute.show(cells[rows.argmax()]), means[0], means[1]))
        # The levels count as they do in the difference: more, the more evenly the rule splits them.
        inside = means_by(holds, values, np.sqrt(adjusted.shares * weights))[0]
        return Reversal(column, inside, inside - adjusted.size, left < -margin, by_level)
