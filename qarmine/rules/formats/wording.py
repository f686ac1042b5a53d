"""Percentages and p-values as people read them."""

import math

import numpy as np

from qarmine.wording import amount, counted

_BARELY = 0.05  # stands for any percentage nearer than 0.1 to 0 or 100


def rounded_percent(fractions: np.ndarray) -> np.ndarray:
    """Round to whole percentages, or to tenths near the ends. Only 0 and 1 give 0% and 100%."""
    exact = 100 * fractions
    tenths = np.where((exact < 1) | (exact > 99), np.round(exact, 1), np.floor(exact + 0.5))
    barely_some, nearly_all = (exact > 0) & (exact < 0.1), (exact > 99.9) & (fractions < 1)
    return np.select([barely_some, nearly_all], [_BARELY, 100 - _BARELY], tenths)


def percent_text(rounded: float) -> str:
    return {_BARELY: "<0.1%", 100 - _BARELY: ">99.9%"}.get(rounded, f"{rounded:g}%")


def percent(fraction: float) -> str:
    """Write a share so that 0% means none and 100% means all.

    >>> [percent(share) for share in (0, 1e-6, 0.004, 0.35, 0.996, 0.9999, 1)]
    ['0%', '<0.1%', '0.4%', '35%', '99.6%', '>99.9%', '100%']
    """
    return percent_text(float(rounded_percent(np.array(fraction, float))))


def p_text(log10_p: float) -> str:
    """Write a p-value from its logarithm, since it may be too small for a float.

    >>> [p_text(log10_p) for log10_p in (0, -1.5, -7.001, -1234.5)]
    ['1', '0.032', '1.0e-7', '3.2e-1235']
    """
    if log10_p >= -3:
        return f"{10**log10_p:.2g}"
    exponent = math.floor(log10_p)
    digits, carry = f"{10 ** (log10_p - exponent):.1e}".split("e")
    return f"{digits}e{exponent + int(carry)}"


def in_words(n_rows: int, n: int, x: float, y: float, xy: float, row: str = "row") -> str:
    """Say what a rule's counts mean, on a table of `n_rows`.

    >>> in_words(2000, n=2000, x=450, y=700, xy=412)
    '412 of 450 rows (92%), against 35% overall'
    >>> in_words(2400, n=2000, x=450, y=700, xy=412)
    '412 of 450 rows (92%), against 35% overall; 400 rows with blanks left out'
    """
    confidence = f" ({percent(xy / x)})" if x else ""
    by_degree = " by degree" if isinstance(x, float) else ""
    overall = f"against {percent(y / max(n, 1))} overall"
    left_out = f"; {counted(n_rows - n, row)} with blanks left out" if n < n_rows else ""
    return f"{amount(xy)} of {counted(x, row)}{by_degree}{confidence}, {overall}{left_out}"
