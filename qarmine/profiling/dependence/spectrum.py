"""The design effect of an order of rows on the test of one rule.

Haar's wavelets split the variance of a series among *spans* of 2, 4, 8 and more rows. A span's
*power* is its variance for each wavelet, over that of the whole series. Independent rows have a
power of 1 at every span, and rows that are like their neighbours have more at the long ones.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.profiling.dependence.side import Side

_FEWEST_BLOCKS = 30  # for the spread of their sums to be an estimate
_FEWEST_WAVELETS = 8  # of one span, for its power to be an estimate
_CLEARNESS = 3.5  # the standard errors by which a series' power must pass 1
_LEAST_POWER = 1.02  # and the least that it must be, however many rows there are
_MOST_GROWTH = 4  # of the power from one span to the next: a random walk's

# A side wanders if one of its first spans has so many times the power of the shortest. A random
# walk has about 40 times as much in 16 rows as in 2.
_SHORT_SPANS, _WANDERS = 4, 12


@dataclass(frozen=True, eq=False)
class Series:
    """An order of the rows in which neighbours are alike. `text` describes it in a note.

    If the rows are `sorted_by` some columns, `strata` numbers the runs, and the differences between
    those are not held against a rule.
    """

    text: str
    order: np.ndarray
    strata: np.ndarray | None = None  # uint8, (rows,)
    sorted_by: frozenset[int] = frozenset()

    def design_effect(self, rows: np.ndarray, first: Side, second: Side) -> float:
        """Give Bartlett's factor among the rows marked, or the sandwich estimate if that is larger.

        The factor is the power of one side's residuals, averaged over the spans in which the other
        side varies. Of the two ways round, the smaller counts.
        """
        rows = self.order[rows[self.order]]
        if len(rows) < 4 or (self.sorted_by & first.columns and self.sorted_by & second.columns):
            return 1.0

        holds = [side.holds[rows].astype(np.uint16) for side in (first, second)]
        residuals = [_residuals(holds[0], holds[1]), _residuals(holds[1], holds[0])]
        powers, shares = [], []
        strata = None
        for number, side in enumerate((first, second)):
            noises = [residuals[number]]
            if side.grades is not None:
                noises.append(_residuals(side.grades[rows], holds[1 - number]))
            noises = [cells for cells in noises if cells.any()] or [holds[number].astype(float)]
            side_strata = self._strata_for(side, noises[-1], rows)
            spectra = (spectrum(cells, side_strata) for cells in noises)
            powers.append([noise.power() for noise in spectra if noise.is_serial()])
            if not powers[-1]:
                return 1.0
            shares.append(spectrum(holds[number].astype(float), side_strata).shares)
            if side_strata is not None:
                strata = side_strata
        bartlett = min(
            max((power * other_shares).sum() for power in side_powers)
            for side_powers, other_shares in zip(powers, reversed(shares), strict=True)
        )
        # Runs that begin and end together, such as one customer's rows, show only in the product.
        sandwich = spectrum(residuals[0] * residuals[1], strata).long_run_power()
        return max(bartlett, sandwich)

    def _strata_for(self, side: Side, cells: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
        """Give the strata within which a side is judged, or None to judge it over all the rows.

        The sorting excuses no side that tests a sorted column, or that wanders within the strata.
        """
        if self.strata is None or self.sorted_by & side.columns:
            return None
        power = spectrum(cells, self.strata[rows]).power()
        return None if power[:_SHORT_SPANS].max() > _WANDERS * power[0] else self.strata[rows]


class Spectrum(NamedTuple):
    """A series in Haar's wavelets, by span, the shortest first."""

    shares: np.ndarray  # of its variance
    sizes: np.ndarray  # the wavelets of each span

    def power(self) -> np.ndarray:
        """Give the power at each span.

        The longest spans have few wavelets, and a rule that fits by chance takes their variance
        out of the residuals. So their power is taken to go on growing as it did up to there.
        """
        power = self.shares * self.sizes.sum() / self.sizes
        last = np.count_nonzero(self.sizes >= _FEWEST_WAVELETS) - 1
        if last >= 3:
            floor = power[:last].min()
            excess = np.maximum(power - floor, 0.1)
            later, earlier = excess[last - 1 : last + 1].sum(), excess[last - 3 : last - 1].sum()
            growth = min(max(math.sqrt(later / earlier), 1), _MOST_GROWTH)
            steps = np.cumprod(np.full(len(power) - last, growth))[1:]
            power[last + 1 :] = np.maximum(power[last + 1 :], floor + later / (1 + growth) * steps)
        return power

    def _from_each_span_up(self) -> "Spectrum":
        """Pool each span with all the longer ones."""
        return Spectrum(*(np.cumsum(part[::-1])[::-1] for part in self))

    def is_serial(self) -> bool:
        """Say whether the longer spans have more power than chance gives."""
        shares, sizes = self._from_each_span_up()
        variance = 2 / (9 * sizes)  # Wilson and Hilferty's, of the cube root of a mean χ²
        bound = 1 - variance + _CLEARNESS * np.sqrt(variance * (1 - sizes / sizes[0]))
        power = shares * sizes[0] / sizes
        return bool((power > np.maximum(bound * bound * bound, _LEAST_POWER))[1:].any())

    def long_run_power(self) -> float:
        """Give the largest factor by which sums of blocks vary more than with independent rows."""
        shares, sizes = self._from_each_span_up()
        return float((shares * sizes[0] / sizes)[sizes >= _FEWEST_BLOCKS].max(initial=1))


def spectrum(cells: np.ndarray, strata: np.ndarray | None) -> Spectrum:
    """Split the variance of a series by span, after taking out the mean of each stratum, if any."""
    if strata is not None:
        cells = cells - (np.bincount(strata, cells) / np.maximum(np.bincount(strata), 1))[strata]
    energies, sizes = _haar(cells)
    return Spectrum(energies / max(math.fsum(energies), 1e-300), sizes)


@kernel
def _haar(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each span's sum of squares and number of wavelets.

    Neighbouring blocks are merged again and again, and a span has the variance lost at its turn.
    """
    sums, energies, sizes = cells.copy(), np.zeros(64), np.zeros(64)
    n_blocks = len(cells)
    span, level = 1, 0
    while n_blocks > 1:
        n_whole, energy = len(cells) // (2 * span), 0.0
        for pair in range(np.uint64(n_whole)):
            first, second = sums[pair + pair], sums[pair + pair + np.uint64(1)]
            energy += (first - second) * (first - second)
            sums[pair] = first + second
        energies[level], sizes[level] = energy / (2 * span), n_blocks // 2
        if n_whole < n_blocks // 2:  # the last block is short
            first, second, n_last = sums[2 * n_whole], sums[2 * n_whole + 1], len(cells) % span
            gap = first * n_last - second * span
            energies[level] += gap * gap / (float(span) * n_last * (span + n_last))
            sums[n_whole] = first + second
        elif n_blocks % 2:
            sums[n_whole] = sums[n_blocks - 1]
        n_blocks, span, level = (n_blocks + 1) // 2, 2 * span, level + 1
    return energies[:level], sizes[:level]


@kernel
def _residuals(cells: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Subtract from whole numbers their mean among the rows with the same 0 or 1 in `given`."""
    total = n_given = total_given = 0
    for row in range(len(cells)):
        total, n_given = total + cells[row], n_given + given[row]
        total_given += cells[row] * given[row]
    inside = total_given / max(n_given, 1)
    outside = (total - total_given) / max(len(cells) - n_given, 1)
    residuals = np.empty(len(cells))
    for row in range(len(cells)):
        residuals[row] = cells[row] - (inside if given[row] else outside)
    return residuals
