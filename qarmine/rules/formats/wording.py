"""Counts, percentages and p-values as people read them."""

import math
from collections.abc import Callable

import numpy as np

from qarmine.rules.referee import ScoredRules
from qarmine.wording import amount, counted

_BARELY = 0.05  # stands for any percentage nearer than 0.1 to 0 or 100


def rounded_percent(fractions: np.ndarray, is_fine: np.ndarray | bool = False) -> np.ndarray:
    """Round to whole percentages, or to tenths near the ends. Only 0 and 1 give 0% and 100%."""
    exact = 100 * fractions
    is_fine = is_fine | (exact < 1) | (exact > 99)
    tenths = np.where(is_fine, np.round(exact, 1), np.floor(exact + 0.5))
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


def percents_apart(*pairs: tuple[float, float]) -> Callable[[float], str]:
    """Give what writes shares with the fewest digits that tell each of some pairs apart.

    >>> spelt = percents_apart((0.31, 0.38), (0.0201, 0.0233))
    >>> spelt(0.31), spelt(0.0201), spelt(0.99999)
    ('31.0%', '2.0%', '>99.9%')
    """

    def with_decimals(decimals: int) -> Callable[[float], str]:
        least = 10.0 ** -(decimals + 2)
        return lambda share: (
            f"{share:.{decimals}%}" if least <= share <= 1 - least else percent(share)
        )

    ways = [percent, *map(with_decimals, (1, 2, 3))]
    n_alike = [sum(way(first) == way(second) for first, second in pairs) for way in ways]
    return ways[n_alike.index(min(n_alike))]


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
    return "basket" if scored.dataset.is_baskets else "row"


def counts_in_words(scored: ScoredRules, rule: int, spelt: Callable[[float], str] = percent) -> str:
    """Say what a rule's counts mean, and how many rows its blanks leave out."""
    (x, y, xy), row = scored.counts[:, rule].tolist(), row_noun(scored)
    n_rows = None if scored.unweighted is None else int(scored.unweighted[1, rule])
    n_blank = scored.dataset.n_all - int(scored.n_judged[rule])
    left_out = f"; {counted(n_blank, row)} with blanks left out" if n_blank else ""
    return in_words(scored.n[rule].item(), x, y, xy, row, n_rows, spelt) + left_out


def in_words(
    n: float,
    x: float,
    y: float,
    xy: float,
    row: str = "row",
    n_rows: int | None = None,
    spelt: Callable[[float], str] = percent,
) -> str:
    """Say what four counts mean. They may be sums of weights, and x then that of `n_rows`.

    >>> in_words(n=2000, x=450, y=700, xy=412)
    '412 of 450 rows (92%), against 35% overall'
    >>> in_words(n=2000.0, x=450.0, y=700.0, xy=412.0, n_rows=300)
    '92% of 300 rows by weight, against 35% overall'
    """
    overall = f"against {spelt(y / (n or 1))} overall"
    if isinstance(n, float):
        rows = f"the {row}s" if n_rows is None else counted(n_rows, row)
        return f"{spelt(xy / (x or 1))} of {rows} by weight, {overall}"
    confidence = f" ({spelt(xy / x)})" if x else ""
    by_degree = " by degree" if isinstance(x, float) else ""
    return f"{amount(xy)} of {counted(x, row)}{by_degree}{confidence}, {overall}"
