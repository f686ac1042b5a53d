"""The one discretisation: a table becomes items, each a bin of a numeric column or one label.

A bin is written from its smallest value to its largest, so its closed interval selects exactly the
rows that were put in it. A missing value is in no item.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel
from qarmine.core.lists import count_below
from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import Attribute, Dataset
from qarmine.rules.referee.scan import as_floats, condition_bitmaps, filled_rows
from qarmine.rules.ruleset import Conditions

Binning = Literal["width", "frequency"]

_EVERYDAY_RANGE = (0.01, 10_000)
_FEW_BINS = 8
_MAGNITUDE = np.int64(2**63 - 1)  # all bits of a float except the sign


@by_reference
class Items(NamedTuple):
    """Items in order of column, then value. Those of one column share no row."""

    conditions: Conditions  # each is positive and has one interval
    counts: np.ndarray  # int64, (items,): the rows of each
    bitmaps: np.ndarray  # uint64, (items, words)


def discretise(
    dataset: Dataset,
    partitions: int,
    binning: Binning = "width",
    min_count: int = 1,
    max_count: float = math.inf,
) -> Items:
    """Cut each numeric column into bins, and keep the items of `min_count` to `max_count` rows."""
    conditions, counts = find_bins(dataset, partitions, binning)
    kept = np.flatnonzero((counts >= min_count) & (counts <= max_count))
    conditions = take_bins(conditions, kept)
    return Items(conditions, counts[kept], condition_bitmaps(conditions, dataset.values))


def find_bins(dataset: Dataset, partitions: int, binning: Binning) -> tuple[Conditions, np.ndarray]:
    """Give every bin and label, empty ones included, and the number of rows of each."""
    if dataset.baskets is not None:
        zeros = np.zeros(len(dataset.baskets))
        return Conditions.of(np.arange(len(zeros)), zeros, zeros), dataset.baskets.counts
    found = []
    for attribute, column in zip(dataset.attributes, dataset.values, strict=True):
        cells = as_floats(column)
        cuts = _cuts(attribute, cells, partitions, binning)
        found.append((_fill_few_bins if len(cuts) < _FEW_BINS else _fill_bins)(cells, cuts))
    columns = np.repeat(np.arange(len(found)), [len(bins) for bins in found])
    counts, low, high = np.concatenate(found).T
    return Conditions.of(columns, low, high), counts.astype(np.int64)


def take_bins(bins: Conditions, chosen: np.ndarray) -> Conditions:
    return Conditions.of(bins.column[chosen], bins.low[chosen], bins.high[chosen])


def known_rows(columns: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Give the rows that items of these columns are judged on: shape (items, words).

    If that is all rows for every item, there are no words.
    """
    is_partial = blanks_of(dataset).is_partial
    if not is_partial[columns].any():
        return np.empty((len(columns), 0), np.uint64)
    distinct, positions = np.unique(columns, return_inverse=True)
    cells = ([dataset.cells(c)] if is_partial[c] else [] for c in distinct)
    known = [filled_rows(own, dataset.n_rows) for own in cells]
    return np.array(known)[positions]


def _cuts(attribute: Attribute, cells: np.ndarray, partitions: int, binning: Binning) -> np.ndarray:
    """Give the upper ends of all bins but the last. A value on a cut is in the lower bin."""
    if attribute.kind == "nominal":
        return np.arange(len(attribute.labels) - 1.0)
    if binning == "frequency":
        return _equal_frequency_cuts(cells, partitions)
    return _equal_width_cuts(attribute.low, attribute.high, partitions)


def _equal_width_cuts(low: float, high: float, partitions: int) -> np.ndarray:
    """Cut the domain evenly.

    Rounding can put a cut just under a value that lies on it. For ranges of ordinary size we round
    as KEEL does, to reproduce its published counts. For others we raise each cut very slightly, so
    that rescaling a table does not push such values into the upper bin.
    """
    half_width = (high / 2 - low / 2) / partitions  # halves, because a range can overflow
    cuts = 2 * (low / 2 + half_width * np.arange(1, partitions))
    if _EVERYDAY_RANGE[0] <= high - low <= _EVERYDAY_RANGE[1]:
        return cuts
    return cuts + min(8 * math.ulp(max(abs(low), abs(high))), half_width / 1000)


def _equal_frequency_cuts(cells: np.ndarray, partitions: int) -> np.ndarray:
    """Cut between the two different values that lie nearest to each quantile."""
    values, sizes = np.unique(cells[~np.isnan(cells)], return_counts=True)
    ranks = np.cumsum(sizes[:-1])
    quantiles = sizes.sum() * np.arange(1, partitions) / partitions
    middles = (ranks[:-1] + ranks[1:]) / 2
    return values[np.searchsorted(middles, quantiles)] if len(ranks) else values


@kernel
def _fill_bins(cells: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Give each bin's number of rows, smallest value and largest value: shape (bins, 3)."""
    bins = np.empty((len(cuts) + 1, 3))
    for b in range(len(bins)):
        bins[b, 0], bins[b, 1], bins[b, 2] = 0, np.inf, -np.inf
    for value in cells:
        if value == value:
            at = count_below(cuts, value)
            bins[at, 0] += 1
            if value < bins[at, 1]:
                bins[at, 1] = value
            if value > bins[at, 2]:
                bins[at, 2] = value
    return bins


@kernel
def _fill_few_bins(cells: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Like `_fill_bins`, in a pass for each bin. It vectorises, as floats compare as integers."""
    bins, cell_bits = np.empty((len(cuts) + 1, 3)), cells.view(np.int64)
    bin_bits = bins.view(np.int64)
    for b in range(len(bins)):
        above, up_to = cuts[b - 1] if b else -np.inf, cuts[b] if b < len(cuts) else np.inf
        count, lowest, highest = 0, _MAGNITUDE, -_MAGNITUDE
        for i in range(len(cells)):
            inside, rank = (cells[i] > above) & (cells[i] <= up_to), _ranked(cell_bits[i])
            count += inside
            lowest = min(lowest, rank if inside else _MAGNITUDE)
            highest = max(highest, rank if inside else -_MAGNITUDE)
        bins[b, 0], bin_bits[b, 1], bin_bits[b, 2] = count, _ranked(lowest), _ranked(highest)
    return bins


@inline
def _ranked(bits: np.int64) -> np.int64:
    """Turn a float's bits into an integer that sorts as the float does, or back again."""
    return bits ^ (bits >> 63 & _MAGNITUDE)
