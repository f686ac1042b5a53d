"""Arithmetic that a search can decide by: powers, logarithms and rounding, from + - * /.

The system's powers and logarithms differ in their last bit between machines, which would send a
search down another path. These are within 1e-14 of the true value, and the same everywhere.
"""

import math

from qarmine.core.compile import kernel, routine

LOG2_E = 1.4426950408889634
_LN_2 = 0.6931471805599453


@routine
def exp2(x: float) -> float:
    """Raise 2 to a finite power."""
    whole = math.floor(x + 0.5)
    exponent, series = (x - whole) * _LN_2, 1.0
    for term in range(14, 0, -1):
        series = 1 + series * (exponent * (1 / term))
    return math.ldexp(series, whole)


@routine
def log(x: float) -> float:
    """Take the natural logarithm of a positive, finite number."""
    mantissa, exponent = math.frexp(x)
    if mantissa < 0.75:
        mantissa, exponent = 2 * mantissa, exponent - 1
    ratio, series = (mantissa - 1) / (mantissa + 1), 0.0
    for term in range(23, 0, -2):  # log m = 2 atanh((m - 1) / (m + 1))
        series = series * ratio * ratio + 1 / term
    return 2 * ratio * series + exponent * _LN_2


@kernel
def share_of(total: int, share: float) -> int:
    """Round a share of a total up to a count. 0.07 of 100 is 7, though the product is above 7."""
    return math.ceil(total * share - 1e-9)
