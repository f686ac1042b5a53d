"""The places where one column may be cut.

They depend on that column alone. So every possible rule can be counted beforehand, and the test can
be corrected for all of them.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.lists import count_below
from qarmine.core.portable import log
from qarmine.data.dataset import DAY
from qarmine.profiling.features import Feature
from qarmine.profiling.roundness import gap_for_bound, roundest

_COARSE_BINS = 16  # the most of a number
_FINE_BINS = 1024  # the most labels, and the most windows in which a number is cut
_CLOCK_STEPS = (1, 60, 300, 900, 3600, DAY)  # seconds


@dataclass(frozen=True)
class Cuts:
    """A column's fine bins, and the coarse ones that screening uses.

    Cut c lies between bins c - 1 and c, so 0 and `n_bins` stand for no bound. A nominal column has
    a bin for each label, commonest first, and its last bin gathers any rare ones.
    Two labels, ordered labels and flags are cut like numbers.
    """

    smallest: np.ndarray  # (bins,): the smallest value in each bin
    largest: np.ndarray
    sizes: np.ndarray  # (bins,): its rows
    coarse: np.ndarray  # the coarse cuts, from 0 to n_bins
    costs: np.ndarray  # (cuts,): the nats that it takes to name each cut; round ones take fewer
    n_labels: int = 0  # the leading bins that each hold a single label

    @property
    def n_bins(self) -> int:
        return len(self.sizes)


def cut_column(column: Feature, bins: np.ndarray) -> Cuts:
    """Cut a column, and fill in each row's bin. A blank cell gets the one after the last."""
    attribute, values = column.attribute, column.numbers()
    is_unordered = column.has_classes or (attribute.kind == "nominal" and not attribute.ordered)
    if is_unordered and (cuts := _cut_labels(column, values, bins)):
        return cuts
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    if attribute.kind in ("time", "datetime") and not column.is_flag:
        cuts = _by_clock(ordered)
    else:
        cuts = _by_value(ordered, has_digits=attribute.kind in ("real", "integer"))
    _find_bins(values, cuts.largest, bins)
    return cuts


def _cut_labels(column: Feature, values: np.ndarray, bins: np.ndarray) -> Cuts | None:
    """Give each label a bin, and fill in `bins`. Gives None if there are at most two labels."""
    if column.attribute.kind == "nominal":
        labels = np.arange(len(column.attribute.labels))
        codes = np.fmin(values, len(labels)).astype(np.intp)
    else:
        labels = np.unique(values[~np.isnan(values)])
        codes = labels.searchsorted(values)
    sizes = np.bincount(codes, minlength=len(labels) + 1)[:-1]  # blanks have the last code
    if np.count_nonzero(sizes) <= 2:
        return None
    cuts = _by_label(sizes)
    bin_of_code = np.append(np.full(len(sizes), cuts.n_bins - 1), cuts.n_bins)
    bin_of_code[cuts.smallest] = np.arange(cuts.n_bins)
    bins[:] = bin_of_code.astype(np.uint16)[codes]
    return replace(cuts, smallest=labels[cuts.smallest], largest=labels[cuts.largest])


def _by_label(sizes: np.ndarray) -> Cuts:
    """Make bins of the codes that have these numbers of rows, commonest first."""
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    codes = by_size[:_FINE_BINS]
    n_bins = len(codes)
    has_rest = len(by_size) > n_bins  # then the last bin gathers all the rare labels
    return Cuts(
        smallest=codes,
        largest=codes,
        sizes=np.append(sizes[codes[:-1]], sizes[by_size[n_bins - 1 :]].sum()),
        coarse=np.arange(n_bins + 1),
        costs=np.zeros(n_bins + 1),
        n_labels=n_bins - has_rest,
    )


def _by_clock(ordered: np.ndarray) -> Cuts:
    """Cut at whole minutes, hours or days, so that a bin runs from 10:00 to 10:59."""
    span = ordered[-1] - ordered[0]
    longer = DAY * math.ceil(span / DAY / _FINE_BINS)
    step = next((step for step in _CLOCK_STEPS[1:] if span <= step * _FINE_BINS), longer)
    precision = next(unit for unit in _CLOCK_STEPS[::-1] if not (ordered % unit).any())
    step = max(step, precision)
    floored = ordered // step * step
    ranks = np.append(_starts_of_runs(floored), len(ordered))
    smallest = floored[ranks[:-1]]
    largest = np.append(smallest[1:], smallest[-1] + step) - precision
    roundness = (smallest[1:, None] % _CLOCK_STEPS == 0).sum(axis=1)
    return Cuts(smallest, largest, np.diff(ranks), _coarse_cuts(ranks), _costs(roundness, ranks))


def _by_value(ordered: np.ndarray, has_digits: bool) -> Cuts:
    """Cut sorted numbers between all different values or, if those are many, at round ones."""
    ranks = _starts_of_runs(ordered)
    if len(ranks) > _FINE_BINS:
        ranks = _ranks_of_round_values(ordered)
    ranks = np.append(ranks, len(ordered))
    smallest, largest = ordered[ranks[:-1]], ordered[ranks[1:] - 1]
    gaps = (smallest[1:], largest[:-1]), (largest[:-1], smallest[1:])  # for a lower or upper bound
    roundness = np.maximum(*(roundest(*gap_for_bound(*gap))[1] for gap in gaps)) * has_digits
    return Cuts(smallest, largest, np.diff(ranks), _coarse_cuts(ranks), _costs(roundness, ranks))


@kernel
def _costs(roundness: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Give the cost of each cut, from the roundness of those between the bins.

    A cut stands for the rows up to the next one on either side that is as round. Its share grows
    with those rows to the power 1.5, up to a coarse bin's, so a few round cuts get most.
    """
    costs, total = np.zeros(len(ranks)), 0.0
    for cut in range(1, len(ranks) - 1):
        low, high = cut - 1, cut + 1
        while low > 0 and roundness[low - 1] < roundness[cut - 1]:
            low -= 1
        while high < len(roundness) + 1 and roundness[high - 1] < roundness[cut - 1]:
            high += 1
        n_rows = min((ranks[high] - ranks[low]) / 2, ranks[-1] / _COARSE_BINS)
        costs[cut] = n_rows * math.sqrt(n_rows)
        total += costs[cut]
    for cut in range(1, len(ranks) - 1):
        costs[cut] = log(total / costs[cut])
    return costs


def _starts_of_runs(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))


def _ranks_of_round_values(ordered: np.ndarray) -> np.ndarray:
    """Cut on both sides of the roundest number in each of many equally full windows."""
    edges = ordered[np.arange(_FINE_BINS + 1) * (len(ordered) - 1) // _FINE_BINS]
    marks = roundest(edges[:-1], edges[1:])[0]
    slack = 4 * np.spacing(np.abs(marks))
    ranks = [[0], ordered.searchsorted(marks - slack), ordered.searchsorted(marks + slack, "right")]
    distinct = np.unique(np.concatenate(ranks)).astype(np.int64)
    return distinct[distinct < len(ordered)]


def _coarse_cuts(ranks: np.ndarray) -> np.ndarray:
    """Choose the cut nearest to each of a few quantiles. `ranks` has the rows below each cut."""
    n_windows = min(_COARSE_BINS, max(2, math.isqrt(ranks[-1]) // 2))
    if len(ranks) <= n_windows + 1:
        return np.arange(len(ranks))
    between = (ranks[1:-2] + ranks[2:-1]) / 2
    nearest = 1 + between.searchsorted(np.arange(1, n_windows) * ranks[-1] / n_windows)
    return np.array([0, *dict.fromkeys(nearest.tolist()), len(ranks) - 1])


@kernel
def _find_bins(values: np.ndarray, largest: np.ndarray, bins: np.ndarray) -> None:
    for row in range(len(values)):
        bins[row] = count_below(largest, values[row])
