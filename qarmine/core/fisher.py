"""Fisher's exact test and the normal tail, in portable arithmetic: a search decides by them."""

import math

from qarmine.core.compile import routine
from qarmine.core.portable import LOG2_E, exp2, log

_HALF_LOG_2_PI = 0.9189385332046728


@routine
def log_fisher_p(n: int, x: int, y: int, xy: int) -> float:
    """Give the log of the chance that independent sets of x and y rows share xy rows or more."""
    if xy * n > x * y:
        return _log_upper_tail(n, x, y, xy)
    if xy <= max(0, x + y - n):
        return 0.0
    return log(1 - exp2(LOG2_E * _log_upper_tail(n, x, n - y, x - xy + 1)))


@routine
def log_normal_tail(chi_square: float) -> float:
    """Bound the log of the chance that a normal deviate exceeds the root of this, after Mills."""
    return min(-(chi_square + log(2 * math.pi * chi_square)) / 2, 0.0) if chi_square > 0 else 0.0


@routine
def _log_upper_tail(n: int, x: int, y: int, xy: int) -> float:
    """Sum the hypergeometric terms from xy upwards, which must lie above the mean."""
    term = total = 1.0
    for k in range(xy, min(x, y)):
        term *= (x - k) * (y - k) / ((k + 1) * (n - x - y + k + 1))
        total += term
        if term < 1e-16 * total:
            break
    return _log_choose(y, xy) + _log_choose(n - y, x - xy) - _log_choose(n, x) + log(total)


@routine
def _log_choose(n: int, k: int) -> float:
    return _log_factorial(n) - _log_factorial(k) - _log_factorial(n - k)


@routine
def _log_factorial(n: int) -> float:
    if n < 30:
        product = 1.0
        for factor in range(2, n + 1):
            product *= factor
        return log(product)
    inverse = 1 / n
    square = inverse * inverse  # Stirling's series
    correction = inverse * (1 / 12 - square * (1 / 360 - square / 1260))
    return (n + 0.5) * log(float(n)) - n + _HALF_LOG_2_PI + correction
