"""Choosing the best term on one column, among the rows in which a rule's other terms hold."""

import math
from typing import NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, routine, shared
from qarmine.core.lists import sort_by
from qarmine.miners.sieve.outcome.model import BASIS, CENTRED, KNOWN, RESIDUAL, WEIGHT, Residuals
from qarmine.miners.sieve.outcome.worth import (
    FURTHER_LABEL,
    MOST_DEVIANCE,
    SECOND_BOUND,
    gain_of,
    sharpness,
    worth_of,
)
from qarmine.miners.sieve.prepare.bins import MAX_LABELS, MAX_TERMS, TERM, Bins, Term
from qarmine.miners.sieve.screen.columns import clear
from qarmine.miners.sieve.significance.costs import cost_of_labels, cost_of_range

MOST_TURNS = 5  # in which bounds or terms are fitted to each other
_TAIL = 9.0  # the χ² by which each tail of a band must differ from its middle
_TEST_SLACK = 5.0  # a χ² with the p-value p is about so much below -2 log p
_LEAST_NEW = 1e-3  # the weight of a rule that earlier rules must leave unexplained


@by_reference
class Scratch(NamedTuple):
    """Room for one thread's work on a rule."""

    failures: np.ndarray  # uint8, (rows,): bit t is set where term t fails
    listed: np.ndarray  # uint32, (rows,): the rows in which the other terms hold
    sums: np.ndarray  # float64, (cuts + 1, width): of `Residuals.rows`, below each cut
    by_label: np.ndarray  # the same for each label, before they are put in order
    rough: np.ndarray  # float32, (cuts + 1, 2): residuals and weights, for screening
    gains: np.ndarray  # float32, (columns,): from screening
    order: np.ndarray  # int64, (cuts,): of labels
    keys: np.ndarray  # float64, (4, cuts): for that order, and room to sort by them
    holds: np.ndarray  # bool, (cuts,)
    terms: np.ndarray  # TERM, (MAX_TERMS + 1,): those of the rule, and last one that is tried
    stages: np.ndarray  # TERM, (MAX_TERMS, MAX_TERMS): the rule as it was at each length


def new_scratch(bins: Bins, residuals: Residuals) -> Scratch:
    (n_rows, width), n_cuts = residuals.rows.shape, bins.costs.shape[1]
    return Scratch(
        failures=np.empty(n_rows, np.uint8),
        listed=np.empty(n_rows, np.uint32),
        sums=np.empty((n_cuts + 1, width)),
        by_label=np.empty((n_cuts + 1, width)),
        rough=np.empty((n_cuts + 1, 2), np.float32),
        gains=np.empty(len(bins.fine), np.float32),
        order=np.empty(n_cuts, np.int64),
        keys=np.empty((4, n_cuts)),
        holds=np.empty(n_cuts, bool),
        terms=np.zeros(MAX_TERMS + 1, TERM),
        stages=np.zeros((MAX_TERMS, MAX_TERMS), TERM),
    )


@shared
def choose_term(
    bins: Bins,
    residuals: Residuals,
    work: Scratch,
    n_listed: int,
    sign: int,
    level: float,
    term: Term,
) -> tuple[float, float]:
    """Give a term the bounds or labels of most worth. Returns that worth and the rule's gain.

    The term must move the outcome in the direction of `sign` on its own too, and not only given the
    earlier rules, by enough to pass a test whose log p is minus `level` and the term's cost. If no
    term does, it gets the one with most gain, and the gain is 0.
    """
    column, sums = term.column, work.sums
    n_bins, n_labels = bins.n_fine[column], bins.n_labels[column]
    spread = _sum_by_bin(bins, residuals, work, n_listed, column)
    n_fit = _order_labels(bins, work, column, sign) if n_labels else n_bins
    for cut in range(n_bins):
        for i in range(sums.shape[1]):
            sums[cut + 1, i] += sums[cut, i]
    # Leaving out the blanks is no finding, so what that alone would gain is taken off.
    total, blank = sums[n_bins], sums[n_bins + 1]
    shift = total[RESIDUAL] / (total[WEIGHT] + _LEAST_NEW)
    shift -= (total[RESIDUAL] + blank[RESIDUAL]) / (total[WEIGHT] + blank[WEIGHT] + _LEAST_NEW)
    shift *= sign * shift > 0

    best, best_gain, most_gain = -np.inf, 0.0, 0.0
    chosen, anchor, strongest = (0, 0, 0), 0, 0
    for _ in range(1 if n_labels or n_bins == 2 else MOST_TURNS):
        for cut in range(1, min(n_fit + 1, n_bins)):
            for negated in range(1 if n_labels else 2):
                part = min(anchor, cut), max(anchor, cut), negated
                weight = _sum(sums, n_bins, part, WEIGHT)
                excess = _sum(sums, n_bins, part, RESIDUAL) - shift * weight
                if sign * excess <= 0:
                    continue
                variance = weight
                for i in range(BASIS, sums.shape[1]):
                    explained = _sum(sums, n_bins, part, i)
                    variance -= explained * explained
                if variance < _LEAST_NEW:
                    continue
                most = MOST_DEVIANCE * excess * excess / variance  # a quick bound on the gain
                if most * most * sharpness(residuals, weight) <= max(min(best, most_gain), 0) ** 2:
                    continue
                gain = gain_of(residuals, excess, variance, weight)
                size = min(cut, n_bins - cut) if n_labels == n_bins else cut
                if n_labels and size > MAX_LABELS:
                    continue
                if gain > most_gain:
                    most_gain, strongest = gain, cut
                    chosen = chosen if best_gain or anchor else part
                if n_labels:
                    cost = cost_of_labels(n_bins, size)
                    share = FURTHER_LABEL * (size - (size == cut))
                else:
                    cost = cost_of_range(bins, column, part[0], part[1])
                    share = SECOND_BOUND * (anchor > 0)
                worth = worth_of(gain, share, cost)
                # A lone bound may pass by the trend of its column, which has a lower cost.
                has_trend = n_listed == len(work.listed) and not (n_labels or anchor or n_bins == 2)
                least = 2 * (level + cost * (not has_trend)) - _TEST_SLACK
                if worth > best and _holds_alone(sums, n_bins, part, sign / spread, least):
                    best, best_gain, chosen = worth, gain, part
        if anchor == strongest:
            break
        anchor = strongest
    term.start, term.stop, term.negated = chosen
    if n_labels:
        _name_labels(term, work.order, chosen[1], n_bins)
    return best, best_gain


@inline
def _sum(sums: np.ndarray, n_bins: int, part: tuple, i: int) -> float:
    """Sum one column of the residuals over the bins of a part: its start, stop and negation."""
    inside = sums[part[1], i] - sums[part[0], i]
    return sums[n_bins, i] - inside if part[2] else inside


@routine
def _sum_by_bin(
    bins: Bins, residuals: Residuals, work: Scratch, n_listed: int, column: int
) -> float:
    """Sum the listed rows in each bin. Returns the outcome's standard deviation among them."""
    clear(work.sums, bins.n_fine[column])
    n = total = squares = 0.0
    for row in work.listed[:n_listed]:
        own, added = work.sums[bins.fine[column, row] + np.uint64(1)], residuals.rows[row]
        for i in range(len(added)):
            own[i] += added[i]
        n, total = n + added[KNOWN], total + added[CENTRED]
        squares += added[CENTRED] * added[CENTRED]
    return math.sqrt(max(squares - total * total / n, 0.0) / n)


@routine
def _holds_alone(sums: np.ndarray, n_bins: int, part: tuple, scale: float, least: float) -> bool:
    """Say whether a part's own rows differ from the others by a χ² of `least`, in the right way.

    Each tail of a band must differ from its middle too.
    """
    start, stop, negated = part
    if start > 0:
        middle, inwards = (start, stop, 0), -scale if negated else scale
        for tail in ((0, start, 0), (stop, n_bins, 0)):
            if not _chi_square(sums, n_bins, middle, tail, inwards) >= _TAIL:
                return False
    return _chi_square(sums, n_bins, part, (start, stop, 1 - negated), scale) > max(least, 0.0)


@routine
def _chi_square(sums: np.ndarray, n_bins: int, high: tuple, low: tuple, scale: float) -> float:
    """Compare the outcome's mean in two parts. The result is negative if `high` has the lower."""
    n_high, n_low = _sum(sums, n_bins, high, KNOWN), _sum(sums, n_bins, low, KNOWN)
    gap = _sum(sums, n_bins, high, CENTRED) / n_high - _sum(sums, n_bins, low, CENTRED) / n_low
    return gap * scale * abs(gap * scale) * n_high * n_low / (n_high + n_low)


@routine
def _order_labels(bins: Bins, work: Scratch, column: int, sign: int) -> int:
    """Put the labels' sums in order, so that the best sets are the first so many.

    A label whose own rows go against the rule would mislead a reader, so those come last. Returns
    the number of the others.
    """
    n_bins, by_label, order, total = bins.n_fine[column], work.by_label, work.order, work.sums[0]
    for label in range(n_bins):
        for i in range(len(total)):
            by_label[label, i] = work.sums[label + 1, i]
            total[i] += by_label[label, i]
    n_fit = 0
    for label in range(n_bins):
        own = by_label[label]
        excess = own[RESIDUAL] - own[WEIGHT] * total[RESIDUAL] / (total[WEIGHT] + _LEAST_NEW)
        is_fit = sign * (own[CENTRED] * total[KNOWN] - own[KNOWN] * total[CENTRED]) > 0
        is_fit &= label < bins.n_labels[column]  # the bin of rare labels cannot be named
        score = sign * excess / math.sqrt(own[WEIGHT] + _LEAST_NEW)
        order[label], work.keys[0, label] = label, -score if is_fit else np.inf
        n_fit += is_fit
    sort_by(order[:n_bins], work.keys[0], work.keys[1:])
    for i in range(len(total)):
        total[i] = 0
        for place in range(n_bins):
            work.sums[place + 1, i] = by_label[order[place], i]
    return n_fit


@routine
def _name_labels(term: Term, order: np.ndarray, size: int, n_bins: int) -> None:
    """Let a term hold on the first `size` labels in order: by naming them, or else the others."""
    term.negated = 2 * size > n_bins
    term.start, term.stop = 0, n_bins - size if term.negated else size
    for i in range(MAX_LABELS):
        term.labels[i] = order[i + size * term.negated] if i < term.stop else 0
