"""The measures of a rule X → Y, each from four integer counts.

Of the `n` rows that the rule is judged on, `x` satisfy the antecedent, `y` the consequent and `xy`
both. Each measure is one division of two integers, so equal fractions give equal floats. Confidence
is 0 when x is 0; any other undefined measure takes its value under independence.
"""

import math

import numpy as np

from qarmine.core.compile import inline, kernel
from qarmine.measures import MEASURES


@inline
def confidence(x: int, xy: int) -> float:
    return xy / x if x else 0.0


@inline
def lift(n: int, x: int, y: int, xy: int) -> float:
    return xy * n / (x * y) if x * y else 1.0


@inline
def conviction(n: int, x: int, y: int, xy: int) -> float:
    if x == 0 or y == n:
        return 1.0
    return x * (n - y) / (n * (x - xy)) if x > xy else math.inf


@inline
def certainty_factor(n: int, x: int, y: int, xy: int) -> float:
    excess = xy * n - x * y
    return excess / (x * (n - y if excess > 0 else y)) if excess else 0.0


@inline
def netconf(n: int, x: int, y: int, xy: int) -> float:
    return (xy * n - x * y) / (x * (n - x)) if 0 < x < n else 0.0


@inline
def yules_q(n: int, x: int, y: int, xy: int) -> float:
    agree, disagree = xy * (n - x - y + xy), (x - xy) * (y - xy)
    return (agree - disagree) / (agree + disagree) if agree + disagree else 0.0


@inline
def deflated(n: int, x: int, y: int, xy: int, effect: float) -> tuple[int, int, int, int]:
    """Let `effect` rows count as one. Each cell of the 2 × 2 table is rounded to the nearest."""
    both, neither = int(xy / effect + 0.5), int((n - x - y + xy) / effect + 0.5)
    x_only, y_only = int((x - xy) / effect + 0.5), int((y - xy) / effect + 0.5)
    return both + x_only + y_only + neither, both + x_only, both + y_only, both


def measure_all(
    n: int | np.ndarray, counts: np.ndarray, n_rows: int | None = None
) -> dict[str, np.ndarray]:
    """Compute every measure of many rules from their n, and their x, y and xy: shape (3, rules).

    Support is a share of the table's `n_rows`, which may be left out if `n` is that number.
    """
    kind = np.float64 if counts.dtype.kind == "f" else np.int64  # for sums of degrees or weights
    table, each_n = np.empty((len(MEASURES), counts.shape[1])), np.empty(counts.shape[1], kind)
    each_n[:] = n
    n_rows = int(n) if n_rows is None else n_rows
    _fill_table(table, n_rows, each_n, np.ascontiguousarray(counts, kind))
    return dict(zip(MEASURES, table, strict=True))


@kernel
def _fill_table(table: np.ndarray, n_rows: int, each_n: np.ndarray, counts: np.ndarray) -> None:
    for rule in range(counts.shape[1]):
        n, x, y, xy = each_n[rule], counts[0, rule], counts[1, rule], counts[2, rule]
        table[0, rule] = xy / n_rows if n_rows else 0.0
        table[1, rule] = confidence(x, xy)
        table[2, rule] = lift(n, x, y, xy)
        table[3, rule] = conviction(n, x, y, xy)
        table[4, rule] = certainty_factor(n, x, y, xy)
        table[5, rule] = netconf(n, x, y, xy)
        table[6, rule] = yules_q(n, x, y, xy)
