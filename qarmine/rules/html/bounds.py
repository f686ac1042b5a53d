"""The shortest bounds that select the same rows, for miners that give every digit."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.parts import cells_of
from qarmine.rules.ruleset import RuleSet

_READABLE = 4  # a bound with no more digits stays as it is


def with_short_bounds(rules: RuleSet, dataset: Dataset) -> RuleSet:
    """Round long bounds, and open a range that runs to the end of its column.

    A sample does not tell which rows a bound selects, so its rules stay as they are.
    """
    column, _, starts, low, high = rules.conditions
    low, high, used = low.copy(), high.copy(), np.unique(rules.flattened().items)
    used = used[~rules.fuzzy.is_fuzzy[used]] if rules.fuzzy else used
    for tested in () if dataset.is_sample else set(column[used].tolist()):
        if (attribute := rules.attributes[tested]).kind == "nominal":
            continue
        cells = cells_of(rules.attributes, dataset.values, tested)
        values = np.unique(cells[~np.isnan(cells)])
        for i in (i for c in used[column[used] == tested] for i in range(starts[c], starts[c + 1])):
            n_below, n_within = values.searchsorted(low[i]), values.searchsorted(high[i], "right")
            if low[i] == high[i] or n_below >= n_within:
                continue
            if math.isfinite(low[i] + high[i]) and (n_below == 0) != (n_within == len(values)):
                low[i], high[i] = (-np.inf, high[i]) if n_below == 0 else (low[i], np.inf)
            if not attribute.is_temporal:
                low[i] = next(b for b in _roundings(low[i]) if values.searchsorted(b) == n_below)
                high[i] = next(
                    b for b in _roundings(high[i]) if values.searchsorted(b, "right") == n_within
                )
    return replace(rules, conditions=rules.conditions._replace(low=low, high=high))


def _roundings(bound: float) -> Iterator[float]:
    """Yield a bound with ever more digits, the nearer of two first, and at last itself."""
    exact = Decimal(repr(float(bound))).normalize()
    n_digits = len(exact.as_tuple().digits)
    for kept in range(1, n_digits) if n_digits > _READABLE else ():
        both = (float(Context(kept, way).plus(exact)) for way in (ROUND_FLOOR, ROUND_CEILING))
        yield from sorted(both, key=lambda rounded: abs(rounded - bound))
    yield bound
