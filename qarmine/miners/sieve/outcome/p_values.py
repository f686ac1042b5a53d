"""One-sided tests of whether an outcome is higher in one set of rows than in another.

Each takes the sets' counts in each bin of the outcome, the outcome's value in each bin, and the
design effect: the number of rows that count as one. Each gives the logarithm of a p-value.
"""

import numpy as np

from qarmine.core.compile import kernel, routine
from qarmine.core.fisher import log_fisher_p, log_normal_tail
from qarmine.core.measures import deflated
from qarmine.core.portable import LOG2_E, exp2, log
from qarmine.miners.sieve.outcome.model import MOST_STEPS


@kernel
def log_p_of_rates(
    inside: np.ndarray, outside: np.ndarray, values: np.ndarray, effect: float
) -> float:
    """Fisher's exact test, for an outcome of two values."""
    n = x = y = xy = 0
    higher = 0.0
    for value in values:
        higher = max(higher, value)
    for own in range(len(values)):
        n, x = n + inside[own] + outside[own], x + inside[own]
        if values[own] == higher:
            y, xy = y + inside[own] + outside[own], xy + inside[own]
    return log_fisher_p(*deflated(n, x, y, xy, effect))


@kernel
def log_p_of_means(
    inside: np.ndarray, outside: np.ndarray, values: np.ndarray, effect: float
) -> float:
    """The weaker of two tests of the means, since each is fooled where the other is not.

    Welch's test allows for unequal spreads, and takes a few huge values for the few rows that they
    are. But it trusts a small set whose values happen to be close together. The permutation test
    does not; its p-value is found by the saddlepoint method, which holds for any skew.
    """
    n_in, mean_in, spread_in = _moments(inside, values)
    n_out, mean_out, spread_out = _moments(outside, values)
    if min(n_in, n_out) < 2 or mean_in <= mean_out:
        return 0.0
    gap, error_in, error_out = mean_in - mean_out, spread_in / (n_in - 1), spread_out / (n_out - 1)
    welch = gap * gap / (error_in + error_out)
    if error_in + error_out > 0:  # Student's t is turned into a χ² as by Wallace (1959)
        share = error_in / (error_in + error_out)
        degrees = 1 / (share * share / (n_in - 1) + (1 - share) * (1 - share) / (n_out - 1))
        welch = degrees * log(1 + welch / degrees)
    both = inside + outside
    permuted = 2 * (n_in * _rate(both, values, mean_in) + n_out * _rate(both, values, mean_out))
    return log_normal_tail(min(welch, permuted) / effect)


@routine
def _moments(counts: np.ndarray, values: np.ndarray) -> tuple[float, float, float]:
    """Give the number of rows, their mean and their variance."""
    n = total = squares = 0.0
    for own in range(len(values)):
        n, total = n + counts[own], total + counts[own] * values[own]
    for own in range(len(values)):
        squares += counts[own] * (values[own] - total / n) * (values[own] - total / n)
    return n, total / n, squares / n


@routine
def _rate(counts: np.ndarray, values: np.ndarray, mean: float) -> float:
    """Give Cramér's rate: how unlikely it is, in nats a row, that draws from these have this mean.

    It is the most that -log E[exp(t·(value - mean))] reaches for any t, so stopping early is safe.
    """
    n, tilt, step, best = _moments(counts, values)[0], 0.0, 0.0, -np.inf
    for _ in range(MOST_STEPS):
        total = first = second = 0.0
        for own in range(len(values)):
            if counts[own]:
                gap = values[own] - mean
                weight = counts[own] * exp2(min(max(LOG2_E * (tilt + step) * gap, -500), 500))
                total += weight
                first += weight * gap
                second += weight * gap * gap
        rate = -log(total / n)
        if rate < best:  # it has overshot
            step /= 2
        elif rate - best < 1e-3 * rate or second == 0:
            return rate
        else:
            best, tilt, step = rate, tilt + step, -first / second
    return best
