"""The design effect of each source of dependence on the test of one rule.

1. Each side is regressed on the other, so that rows which are alike only because the rule is true
   cost nothing.
2. If both sides' residuals follow a source, it inflates the test's variance. That factor is an
   estimate, and few units make it a poor one, which Student's t allows for.
3. A rule may also hold *within* the groups, or from each row of a series to the next. Their
   differences cannot explain that, so the rule keeps at least that much evidence.
"""

import math

import numpy as np

from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.side import Fitted, Side, fit_side
from qarmine.profiling.dependence.spectrum import Series
from qarmine.profiling.dependence.statistics import TINY, TO_FIND, correlation, dot

Source = Groups | Series

# A χ² that passes a test after any usual correction. The effect on a rule with more evidence is the
# plain ratio of variances, which is what its interval needs.
_AMPLE = 64


def effects_of(sources: list[Source], rows: np.ndarray, first: Side, second: Side) -> list[float]:
    """Give, for each source, the rule's χ² with independent rows over the χ² that it deserves."""
    n_rows = np.count_nonzero(rows)
    if not sources or any(np.count_nonzero(s.holds & rows) in (0, n_rows) for s in (first, second)):
        return [1.0] * len(sources)
    sides = fit_side(rows, first, second), fit_side(rows, second, first)
    r_square = min(max(correlation(sides[0].holds, sides[1].holds) ** 2, TINY), 1 - 1 / n_rows)
    claimed, t_square = -n_rows * math.log1p(-r_square), n_rows * r_square / (1 - r_square)
    deserved = {}
    for source in sources:
        if (inflation := source.inflation(rows, *sides)) and inflation[0] > 1:
            factor, degrees = inflation  # Student's t is turned into a χ² as by Wallace (1959)
            plain, allowed = claimed / factor, degrees * math.log1p(t_square / factor / degrees)
            deserved[source] = plain if allowed > _AMPLE else min(plain, allowed)
    within = 0.0
    if deserved and min(deserved.values()) < _AMPLE and claimed > TO_FIND**2:
        active = sorted(deserved, key=lambda source: deserved[source])
        within = min(_chi_square_within(active, sources, rows, *sides), _AMPLE)
        within *= within > TO_FIND**2  # less may be chance, and would only narrow an interval
    return [max(claimed / max(deserved.get(source, claimed), within), 1.0) for source in sources]


def _chi_square_within(
    active: list[Source], sources: list[Source], rows: np.ndarray, first: Fitted, second: Fitted
) -> float:
    """Test the sides within the active groups, and by their steps in the first active series.

    This is a score test with a robust variance. It gives 0 if they go against the rule there.
    """
    series = [source for source in active if isinstance(source, Series)]
    x, y = _towards_condition(first), _towards_condition(second)
    for source in [own for own in active if own not in series] + [*series[:1]]:
        x, y = source.within(rows, x), source.within(rows, y)
    score, products = dot(x, y), x * y
    if min(dot(x, x), dot(y, y)) < TINY or score * dot(first.holds, second.holds) <= 0:
        return 0.0
    errors = x * (y - x * (score / dot(x, x)))
    robust = dot(errors, errors) * max(source.robust(rows, errors) for source in sources)
    return score * score / max(dot(products, products), robust)


def _towards_condition(side: Fitted) -> np.ndarray:
    """Give a side's ranks if it is one bound, rising towards its end, or else whether it holds."""
    values = side.values * np.sign(dot(side.values, side.holds))
    return values if values[side.holds > 0].min() > values[side.holds < 0].max() else side.holds
