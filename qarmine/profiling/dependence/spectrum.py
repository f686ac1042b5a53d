"""What an order of the rows does to the test of one rule.

Haar's wavelets split the variance of a series among *spans* of 2, 4, 8 and more rows. A span's
*power* is its variance for each wavelet, over that of the whole series. Independent rows have a
power of 1 at every span, and rows that are like their neighbours have more at the long ones.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from qarmine.core.compile import kernel
from qarmine.profiling.dependence import statistics as st
from qarmine.profiling.dependence.side import Fitted
from qarmine.profiling.dependence.sorting import Sorting
from qarmine.profiling.dependence.statistics import TINY, correlation

_FEW_WAVELETS = 15  # those of the four longest spans, which are too few to be judged apart


@dataclass(frozen=True, eq=False)
class Series:
    """An order of the rows in which neighbours are alike.

    `text` describes it in a note, and `reason` says why it leaves a rule unconfirmed.
    """

    text: str
    reason: str
    order: np.ndarray
    sorting: Sorting = field(default_factory=Sorting)

    def inflation(self, rows: np.ndarray, first: Fitted, second: Fitted) -> st.Inflation | None:
        """Give the smaller of both sides' Bartlett factors, or a larger estimate from blocks.

        Runs that begin and end together, such as one customer's rows, show only in the blocks.
        """
        sides, places, sorted_by = (first, second), self._places(rows), self.sorting.columns
        unsorted = [side for side in sides if sorted_by.isdisjoint(side.columns)]
        cut = next((side.holds > 0 for side in sides if sorted_by & side.columns), None)
        left = [self.sorting.residuals(own.residuals, rows, cut) for own in unsorted]
        if sorted_by and not (left and all(is_serial(own[places], st.TO_FIND) for own in left)):
            return None
        x, y = sides
        if cut is not None and self.sorting.ranks is None:  # the other classes differ by nature
            x, y = (s._replace(residuals=left[0]) if s is unsorted[0] else s for s in sides)
            sides = x, y
        if (places[1:] < places[:-1]).any():
            x, y = (Fitted(h[places], v[places], r[places], n, c) for h, v, r, n, c in sides)
        ways = (x, y), (y, x)
        for time, other in ways:  # a rule on time itself may be one clean step
            if _is_monotone(time) and not is_serial(_less_step(other, time), st.TO_COUNT):
                return None
        of_trend = _shared_trend(x, y) if len(unsorted) == 2 else 1.0
        if not (is_serial(x.residuals, st.TO_COUNT) and is_serial(y.residuals, st.TO_COUNT)):
            return (of_trend, len(places)) if of_trend > 1 else None
        factor, degrees = min(_bartlett(own.holds, other) for own, other in ways)
        # Short spans bear on the power of long ones too, unless the sides wander like random walks,
        # or one is time itself, whose curve has taken up the other's long swings.
        if all(s.n_slopes < 2 or not _is_monotone(o) for s, o in ways):
            strata = self.sorting._replace(ranks=None)
            swings = _swings(*(strata.residuals(s.values, rows)[places] for s in (first, second)))
            degrees = max(degrees, min(swings, _FEW_WAVELETS))
        # A sorting gives both residuals the strata's levels, which their product would square.
        pairs = (x.holds, y.residuals), (y.holds, x.residuals), (x.residuals, y.residuals)
        in_blocks = min(_long_run_power(a * b) for a, b in (pairs[:2] if sorted_by else pairs[2:]))
        return max(factor, in_blocks, of_trend), degrees

    def robust(self, rows: np.ndarray, products: np.ndarray) -> float:
        """Give the factor by which sums of neighbours vary more than with independent rows."""
        return _long_run_power(products[self._places(rows)])

    def within(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Replace each value by the root of its step from the one before, which tames jumps."""
        places, steps = self._places(rows), np.zeros(len(values))
        steps[places[1:]] = np.diff(values[places])
        steps = np.sign(steps) * np.sqrt(np.abs(steps) * (np.abs(steps) > TINY))
        return steps - steps.mean()

    def _places(self, rows: np.ndarray) -> np.ndarray:
        """Put the marked rows in order, each given by its place among them."""
        return self.order if rows.all() else (np.cumsum(rows) - 1)[self.order[rows[self.order]]]


def is_serial(cells: np.ndarray, least: float) -> bool:
    """Say whether, at some span, blocks of rows differ by `least` standard errors."""
    shares, sizes = np.cumsum(spectrum(cells)[:, :0:-1], axis=1)  # each span with the longer ones
    rest = len(cells) - 1 - sizes
    ratios = shares / sizes / (np.maximum(1 - shares, TINY) / rest)
    return bool((st.standard_errors(ratios, sizes, rest) >= least).any())


def _swings(first: np.ndarray, second: np.ndarray) -> float:
    """Count the independent stretches that two series share.

    It goes by sums of neighbouring rows, as noise on top of a slow series hides how slow that is.
    """
    starts = np.arange(0, len(first), max(len(first) // (4 * _FEW_WAVELETS), 1))
    sums = (np.add.reduceat(own, starts) for own in (first, second))
    both = math.prod(max(correlation(own[1:], own[:-1]), 0) for own in sums)
    return len(starts) * (1 - both) / (1 + both) / 2


def _is_monotone(side: Fitted) -> bool:
    return bool(np.ptp(np.sign(np.diff(side.values))) <= 1)


def _less_step(side: Fitted, other: Fitted) -> np.ndarray:
    """Subtract a side's mean where the other side holds, and where it does not."""
    return st.less_means(side.values, (other.holds > 0).astype(int))


def _long_run_power(cells: np.ndarray) -> float:
    """Give the largest power of the spans from some length up, while they have enough wavelets."""
    shares, sizes = np.cumsum(spectrum(cells)[:, ::-1], axis=1)
    return float((shares * sizes[-1] / sizes)[sizes >= _FEW_WAVELETS // 2].max(initial=1))


def _shared_trend(first: Fitted, second: Fitted) -> float:
    """Give the factor by which the sides' squared correlation shrinks without a straight trend.

    It is 1 unless each side has a trend that the other does not account for.
    """
    time = np.arange(len(first.values)) - (len(first.values) - 1) / 2
    trends = correlation(first.values, time), correlation(second.values, time)
    for side, others in zip((first, second), reversed(trends), strict=True):
        left = correlation(side.residuals, time)
        if len(time) * left * left <= st.TO_COUNT**2 * (1 - others * others) + TINY:
            return 1.0
    both = correlation(first.values, second.values)
    partial = max((both - trends[0] * trends[1]) * np.sign(both), TINY)
    unexplained = (1 - trends[0] * trends[0]) * (1 - trends[1] * trends[1])
    return max(both * both * min(unexplained / (partial * partial), len(time)), 1.0)


def _bartlett(holds: np.ndarray, other: Fitted) -> st.Inflation:
    """Average the power of one side's residuals over the spans in which the other side varies.

    The fit takes its degrees of freedom from those spans, and with them any chance likeness of
    the two sides. So a span is given no less power than a shorter one. The degrees of freedom of
    the average are Satterthwaite's.
    """
    (weights, sizes), shares = spectrum(holds), spectrum(other.residuals)[0]
    degrees = np.maximum(sizes - other.n_slopes * weights, sizes / 2)
    parts = weights * np.maximum.accumulate(shares * sizes.sum() / degrees)
    return float(parts.sum()), float(parts.sum() ** 2 / (st.dot(parts, parts / sizes) + TINY))


@kernel
def spectrum(cells: np.ndarray) -> np.ndarray:
    """Give each span's share of the variance, and its number of wavelets: shape (2, spans).

    Neighbouring blocks are merged again and again, and a span has the variance lost at its turn.
    """
    sums, found = cells.copy(), np.zeros((2, 64))
    n_blocks, span, level, total = len(cells), 1, 0, TINY
    while n_blocks > 1:
        energy = 0.0
        for pair in range(n_blocks // 2):
            first, second = sums[2 * pair], sums[2 * pair + 1]
            n_second = min(span, len(cells) - (2 * pair + 1) * span)  # the last block is short
            gap = first * n_second - second * span
            energy += gap * gap / (float(span) * n_second * (span + n_second))
            sums[pair] = first + second
        if n_blocks % 2:
            sums[n_blocks // 2] = sums[n_blocks - 1]
        found[0, level], found[1, level], total = energy, n_blocks // 2, total + energy
        n_blocks, span, level = (n_blocks + 1) // 2, 2 * span, level + 1
    found[0] /= total
    return found[:, :level]
