"""How much each column alone could explain of some outcomes, judged on its coarse bins."""

import numpy as np

from qarmine.core.compile import kernel, shared
from qarmine.core.portable import log
from qarmine.miners.sieve.outcome import Outcome
from qarmine.miners.sieve.outcome.model import TINY
from qarmine.miners.sieve.prepare.bins import Bins
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.progress import step, tracked
from qarmine.threads import in_threads

_AT_ONCE = 128  # outcomes, whose sums then stay in the processor's cache


@step("screening")
def screen_outcomes(table: Prepared, bins: Bins, outcomes: list[Outcome]) -> np.ndarray:
    """Give each outcome about the χ² of its best rule of one term."""

    def best_of(start: int) -> np.ndarray:
        some = outcomes[start : start + _AT_ONCE]
        values = np.array([own.values[bins.fine[own.column]] for own in some])
        gains = _screen_all(bins, _standardised(values))
        return (gains.T * [table.causes_of(own.column) for own in some]).max(axis=1)

    starts = range(0, len(outcomes), _AT_ONCE)
    return np.concatenate(list(tracked(in_threads(best_of, starts, bins.fine.size), len(starts))))


@kernel
def _standardised(values: np.ndarray) -> np.ndarray:
    """Give each row a residual for each outcome, and then a weight of 1, or 0 where it is NaN."""
    rows = np.zeros((values.shape[1], 2 * len(values)), np.float32)
    for outcome in range(len(values)):
        n = total = squares = 0.0
        for value in values[outcome]:
            if value == value:
                n, total, squares = n + 1, total + value, squares + value * value
        variance = (squares - total * total / n) / n
        for row, value in enumerate(values[outcome]):
            if value == value and variance > 0:
                rows[row, outcome] = (value - total / n) / np.sqrt(variance)
                rows[row, len(values) + outcome] = 1
    return rows


@kernel
def _screen_all(bins: Bins, rows: np.ndarray) -> np.ndarray:
    """Give the gains of every column for every outcome: shape (columns, outcomes)."""
    gains = np.zeros((len(bins.fine), rows.shape[1] // 2), np.float32)
    sums = np.empty((bins.costs.shape[1] + 1, rows.shape[1]), np.float32)
    for column in range(len(gains)):
        clear(sums, bins.n_coarse[column])
        for row in range(len(rows)):
            own, added = sums[bins.coarse[column, row] + np.uint64(1)], rows[row]
            for i in range(len(added)):
                own[i] += added[i]
        judge_column(bins, column, sums, gains[column])
    return gains


@shared
def clear(sums: np.ndarray, n_bins: int) -> None:
    """Clear the sums of some bins and of the blanks. Bin b has `sums[b + 1]`."""
    for own in range(n_bins + 2):
        for i in range(sums.shape[1]):
            sums[own, i] = 0


@shared
def judge_column(bins: Bins, column: int, sums: np.ndarray, gains: np.ndarray) -> None:
    """Set each outcome's gain from one column, given its residuals and weights in each coarse bin.

    For a number that is the χ² of the best range. For labels it is the sum of each one's χ², less
    a price for naming it. Both compare with the rows in which the column is filled.
    """
    n_bins, n, tiny = bins.n_coarse[column], len(gains), np.float32(TINY)
    for cut in range(n_bins):
        for i in range(2 * n):
            sums[cut + 1, i] += sums[cut, i]
    total = sums[n_bins]
    for i in range(n):
        gains[i], total[n + i] = 0, total[n + i] + tiny
    for cut in range(1, n_bins + 1):  # centre the residuals
        for i in range(n):
            sums[cut, i] -= sums[cut, n + i] * total[i] / total[n + i]
    has_labels = bins.n_labels[column] > 0
    of_bound = np.float32(2 * log(float(n_bins)))
    for start in range(bins.n_labels[column] if has_labels else n_bins - 1):
        for stop in range(start + 1, start + 2 if has_labels else n_bins):
            low, high = sums[start], sums[stop]
            price = of_bound if has_labels or start else np.float32(0)
            for i in range(n):
                excess, weight = high[i] - low[i], high[n + i] - low[n + i]
                spread = weight * (total[n + i] - weight) + 1
                gain = excess * excess * total[n + i] / spread - price
                gains[i] = max(gains[i], gain + gains[i] if has_labels else gain)
