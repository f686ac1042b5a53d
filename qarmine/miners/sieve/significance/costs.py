"""The correction for testing many rules: each possible rule gets a share of `alpha`.

The shares sum to at most 1, and each column's own values fix them before any rule is counted. Short
rules, round bounds and single labels get most, so small tables keep some power.

A rule's *cost* is minus the logarithm of its share: the nats that it takes to name it. That is the
sum of a cost for its choice of columns and one for each term.
"""

import math
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import from_python, inline, routine
from qarmine.core.portable import log
from qarmine.miners.sieve.prepare.bins import Bins, Term

PLACES = 20  # about how many rules are offered a further condition, before ten are reported
_SHORTER = 8  # each length of rule has so many times the share of the next
_SIMPLE = 0.8  # the share of a column's terms with one bound, or one label
_TREND = 0.25  # the part of that which goes to the test of a number's trend

nats = from_python(log)


class Levels(NamedTuple):
    """Costs that do not depend on a rule's terms, for kernels."""

    column: float  # of naming one column
    single: float  # minus the log of the p-value that a rule of one term needs, but for its term
    further: float  # the same for each of several terms, among the rows of the others


def length_costs(antecedents: np.ndarray, consequents: np.ndarray, max_terms: int) -> list[float]:
    """Give the cost of one choice of columns, for antecedents of 1, 2, ... terms.

    `antecedents` and `consequents` mark the columns that may stand on each side.
    """
    n_either = int((antecedents & consequents).sum())
    n_antecedents, n_outcomes_only = int(antecedents.sum()), int(consequents.sum()) - n_either
    sizes = range(1, max_terms + 1)
    n_choices = [
        n_either * math.comb(max(n_antecedents - 1, 0), size)
        + n_outcomes_only * math.comb(n_antecedents, size)
        for size in sizes
    ]
    n_choices[0] -= math.comb(n_either, 2)  # a rule between two columns is tested as its converse
    weights = [_SHORTER ** (max_terms - size) for size in sizes]
    return [nats(sum(weights) * max(n, 1) / w) for w, n in zip(weights, n_choices, strict=True)]


def trend_cost() -> float:
    """Give the cost of a number's rising or falling with an outcome, in place of any one bound."""
    return nats(2 / _TREND)


@routine
def cost_of(bins: Bins, term: Term) -> float:
    """Give the cost of a term among all the terms on its column."""
    if bins.n_labels[term.column]:
        return cost_of_labels(bins.n_fine[term.column], term.stop)
    return cost_of_range(bins, term.column, term.start, term.stop)


term_cost = from_python(cost_of)


@inline
def cost_of_range(bins: Bins, column: int, start: int, stop: int) -> float:
    """A cut has two sides. So has a band, whose two cuts can be named in either order."""
    n_bins, costs = bins.n_fine[column], bins.costs[column]
    if n_bins == 2:
        return log(2.0)
    if start == 0 or stop == n_bins:
        return log(2 / (_SIMPLE - _TREND)) + costs[start or stop]
    return log(1 / (1 - _SIMPLE)) + costs[start] + costs[stop]


@routine
def cost_of_labels(n_labels: int, size: int) -> float:
    """Give the cost of one set of `size` labels, which is at most half of them, or of the others.

    Larger sets share what single labels leave: all sets of k labels get 1 / (k·(k - 1)) of it.
    """
    share = (1 - _SIMPLE) / (size * (size - 1)) if size > 1 else _SIMPLE
    for i in range(size):  # divide by the number of such sets
        share *= (i + 1) / (n_labels - i)
    return -log(share / 2)
