"""The places where one column may be cut.

They depend on that column alone. So every possible rule can be counted beforehand, and the test can
be corrected for all of them.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from qarmine.core import portable
from qarmine.core.compile import from_python, kernel
from qarmine.core.lists import count_below
from qarmine.data.dataset import DAY
from qarmine.profiling.features import Feature
from qarmine.profiling.roundness import gap_for_bound, roundest, roundness_of_scale

MAX_COARSE_BINS = 64  # of a column of labels
_COARSE_BINS = 16  # of any other column, about
_FINE_BINS = 1024  # the most labels, and the most windows in which a number is cut
_FEWEST_IN_TAIL = 5  # rows that a coarse cut must leave on either side
_COARSE_SHARE = 0.85  # of a column's error budget, for its few coarse cuts
_MOST_DIGITS = 5  # a longer bound costs no more

_MINUTE, _HOUR = 60, 3600
_ROUND_TIMES = (15 * _MINUTE, _HOUR, DAY)  # a bound costs a digit for each that does not divide it
_CLOCK_STEPS = (_MINUTE, 5 * _MINUTE, *_ROUND_TIMES)
_MOST_CLOCK_BINS = 400

_log = from_python(portable.log)


@dataclass(frozen=True)
class Cuts:
    """A column's fine bins, and the coarse ones that the first screening uses.

    Cut c lies between bins c - 1 and c, so 0 and `n_bins` stand for no bound. A nominal column has
    a bin for each label, commonest first, and its last bin of either kind gathers any rare ones.
    Two labels, ordered labels and flags are cut like numbers.
    """

    smallest: np.ndarray  # (bins,): the smallest value in each bin
    largest: np.ndarray
    sizes: np.ndarray  # (bins,): its rows
    coarse: np.ndarray  # the coarse cuts, from 0 to n_bins
    digits: np.ndarray  # (2, cuts): the digits that each cut takes as a lower and an upper bound
    surprises: np.ndarray  # (cuts,): minus the log of each cut's share of the column's error budget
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
        coarse=np.append(np.arange(min(n_bins, MAX_COARSE_BINS)), n_bins),
        digits=np.zeros((2, n_bins + 1)),
        surprises=np.zeros(n_bins + 1),
        n_labels=n_bins - has_rest,
    )


def _by_clock(ordered: np.ndarray) -> Cuts:
    """Cut at whole minutes, hours or days, so that a bin runs from 10:00 to 10:59."""
    span = ordered[-1] - ordered[0]
    longer = DAY * math.ceil(span / DAY / _MOST_CLOCK_BINS)
    step = next((step for step in _CLOCK_STEPS if span <= step * _MOST_CLOCK_BINS), longer)
    precision = next(unit for unit in (DAY, _HOUR, _MINUTE, 1) if not (ordered % unit).any())
    step = max(step, precision)
    floored = ordered // step * step
    ranks = np.append(_starts_of_runs(floored), len(ordered))
    smallest = floored[ranks[:-1]]
    largest = np.append(smallest[1:], smallest[-1] + step) - precision
    digits = np.zeros((2, len(ranks)))
    digits[:, 1:-1] = 1 + sum(smallest[1:] % unit != 0 for unit in _ROUND_TIMES)
    return _with_coarse_cuts(smallest, largest, ranks, digits)


def _with_coarse_cuts(
    smallest: np.ndarray, largest: np.ndarray, ranks: np.ndarray, digits: np.ndarray
) -> Cuts:
    """Choose the coarse cuts, and share the column's error budget among all cuts.

    `ranks` has the number of rows below each cut.
    """
    coarse = _coarse_cuts(ranks, digits.mean(axis=0))
    n_coarse, n_fine = len(coarse) - 2, len(ranks) - len(coarse)
    surprises = np.full(len(ranks), _log(max(n_fine, 1) / (1 - _COARSE_SHARE)))
    surprises[coarse] = _log(max(n_coarse, 1) / (_COARSE_SHARE if n_fine else 1))
    return Cuts(smallest, largest, np.diff(ranks), coarse, digits, surprises)


def _by_value(ordered: np.ndarray, has_digits: bool) -> Cuts:
    """Cut sorted numbers between all different values or, if those are many, at round ones."""
    n = len(ordered)
    ranks = _starts_of_runs(ordered)
    if len(ranks) > _FINE_BINS:
        ranks = _ranks_of_round_values(ordered)
    ranks = np.append(ranks, n)
    smallest, largest = ordered[ranks[:-1]], ordered[ranks[1:] - 1]

    digits = np.zeros((2, len(ranks)))
    if has_digits:
        spread = ordered[9 * n // 10] - ordered[n // 10] or ordered[-1] - ordered[0]
        as_lower, as_upper = (smallest[1:], largest[:-1]), (largest[:-1], smallest[1:])
        for side, gap in enumerate([as_lower, as_upper]):
            finer = roundness_of_scale(spread) - roundest(*gap_for_bound(*gap))[1]
            digits[side, 1:-1] = 1 + np.clip(finer / 2, 0, _MOST_DIGITS - 1)

    return _with_coarse_cuts(smallest, largest, ranks, digits)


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


def _coarse_cuts(ranks: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """Choose a cut near each of a few quantiles: a round one, or the edge of a common value."""
    n, cuts = ranks[-1], np.arange(1, len(ranks) - 1)
    n_windows = min(_COARSE_BINS, max(4, math.isqrt(n) // 2 * 2))
    if len(cuts) >= n_windows:
        places = ranks[cuts] * n_windows / n
        windows = np.rint(places)
        centres = windows.clip(0.25, n_windows - 0.25)  # a cut in each tail as well
        larger_bin = np.maximum(ranks[cuts] - ranks[cuts - 1], ranks[cuts + 1] - ranks[cuts])
        drawback = digits[cuts] / 4 + np.abs(places - centres) - larger_bin * n_windows / n
        best_first = np.lexsort((drawback, windows))
        cuts = cuts[best_first[np.unique(windows[best_first], return_index=True)[1]]]
        smaller_side = np.minimum(ranks[cuts], n - ranks[cuts])
        cuts = cuts[smaller_side >= min(_FEWEST_IN_TAIL, n // 4)]
    return np.concatenate([[0], cuts, [len(ranks) - 1]])


@kernel
def _find_bins(values: np.ndarray, largest: np.ndarray, bins: np.ndarray) -> None:
    for row in range(len(values)):
        bins[row] = count_below(largest, values[row])
