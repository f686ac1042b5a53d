"""Counts, percentages and p-values as people read them."""

import math

import numpy as np

from qarmine.rules.referee import ScoredRules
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


def percent_range(low: float, high: float, joint: str = " to ") -> str:
    """Write the ends of an interval, with the digits that tell them apart.

    >>> percent_range(0.31, 0.38), percent_range(0.0201, 0.0233)
    ('31% to 38%', '2.0% to 2.3%')
    """
    forms = [map(percent, (low, high))] + [
        map(f"{{:.{n}%}}".format, (low, high)) for n in (1, 2, 3)
    ]
    return joint.join(
        next((ends for ends in map(list, forms) if ends[0] != ends[1]), [percent(low)] * 2)
    )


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


def row_noun(scored: ScoredRules) -> str:
    """Say what the output calls a row: "row" or "basket"."""
    return "row" if scored.dataset.baskets is None else "basket"


def counts_in_words(scored: ScoredRules, rule: int) -> str:
    """Say what a rule's counts mean, and how many rows its blanks leave out."""
    (x, y, xy), row = scored.counts[:, rule].tolist(), row_noun(scored)
    n_rows = None if scored.unweighted is None else int(scored.unweighted[1, rule])
    n_blank = scored.dataset.n_all - int(scored.n_judged[rule])
    left_out = f"; {counted(n_blank, row)} with blanks left out" if n_blank else ""
    return in_words(scored.n[rule].item(), x, y, xy, row, n_rows) + left_out


def in_words(
    n: float, x: float, y: float, xy: float, row: str = "row", n_rows: int | None = None
) -> str:
    """Say what four counts mean. They may be sums of weights, and x then that of `n_rows`.

    >>> in_words(n=2000, x=450, y=700, xy=412)
    '412 of 450 rows (92%), against 35% overall'
    >>> in_words(n=2000.0, x=450.0, y=700.0, xy=412.0, n_rows=300)
    '92% of 300 rows by weight, against 35% overall'
    """
    overall = f"against {percent(y / (n or 1))} overall"
    if isinstance(n, float):
        rows = f"the {row}s" if n_rows is None else counted(n_rows, row)
        return f"{percent(xy / (x or 1))} of {rows} by weight, {overall}"
    confidence = f" ({percent(xy / x)})" if x else ""
    by_degree = " by degree" if isinstance(x, float) else ""
    return f"{amount(xy)} of {counted(x, row)}{by_degree}{confidence}, {overall}"
