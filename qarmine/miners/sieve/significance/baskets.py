"""The tests that a rule on baskets must pass.

Fisher's test is corrected for every rule that could have been reported. Each item of a longer
antecedent must raise the consequent's chance among the baskets of the others. And since a large
basket is likelier to hold anything, a rule must beat what the size of its baskets explains.
"""

import math
from typing import NamedTuple

import numpy as np

from qarmine.core import fisher
from qarmine.core.compile import from_python, kernel, routine
from qarmine.miners.sieve.outcome.worth import FURTHER_CONDITION
from qarmine.miners.sieve.prepare.baskets import BasketIndex, Itemset
from qarmine.miners.sieve.significance.costs import PLACES, length_costs, nats

_log_p = from_python(fisher.log_fisher_p)

_FEWEST_BASKETS = 3  # a rarer item can pass no test that is worth its share of alpha
_SIZE_MARGIN = 1.2  # on the odds that size explains, because that model is only roughly true


class BasketRule(NamedTuple):
    strength: float
    antecedent: Itemset
    consequent: int
    x: int
    xy: int

    @property
    def worth(self) -> float:
        return self.strength * (1 - FURTHER_CONDITION * (len(self.antecedent) - 1))

    @property
    def itemset(self) -> Itemset:
        return tuple(sorted((*self.antecedent, self.consequent)))


class BasketTester:
    """Tests rules on the items that are allowed on each side and are common enough.

    Leaving out items by their own counts is fair, because Fisher's test is conditional on those.
    `costs[k]` is minus the log of the share of alpha of a rule with k items on its left.
    """

    def __init__(
        self, index: BasketIndex, sides: tuple[list[int], list[int]], max_terms: int, alpha: float
    ) -> None:
        self._index, self.log_alpha = index, nats(alpha)
        allowed = np.zeros((2, len(index.counts)), bool)
        allowed[0, sides[0]] = allowed[1, sides[1]] = True
        allowed &= (index.counts >= _FEWEST_BASKETS) & (index.counts < index.n)
        self.antecedents, self.consequents = allowed
        self.costs = [math.inf, *length_costs(self.antecedents, self.consequents, max_terms)]
        self._n_antecedents = int(self.antecedents.sum())
        self._n_by_room: dict[Itemset, np.ndarray] = {}
        self._sizes, self._n_of_size = np.unique(index.sizes, return_counts=True)

    def allows(self, antecedent: Itemset, consequent: int) -> bool:
        return bool(self.consequents[consequent]) and all(self.antecedents[i] for i in antecedent)

    def log_p(self, rule: BasketRule) -> float:
        """Give the log of a rule's corrected p-value."""
        y = self._index.count((rule.consequent,))
        return _log_p(self._index.n, rule.x, y, rule.xy) + self.costs[len(rule.antecedent)]

    def passes(self, rule: BasketRule) -> bool:
        n, y = self._index.n, self._index.count((rule.consequent,))
        level = self.log_alpha - self.costs[len(rule.antecedent)]
        return (
            self.log_p(rule) <= self.log_alpha
            and self._needs_each_item(rule)
            and _log_p(n, rule.x, self._raised_for_size(rule.antecedent, y), rule.xy) <= level
        )

    def _raised_for_size(self, antecedent: Itemset, y: int) -> int:
        """Give the count that an item of y baskets would have if all were like the antecedent's."""
        index = self._index
        if antecedent not in self._n_by_room:
            sizes = index.sizes.take(index.rows_with(antecedent))
            self._n_by_room[antecedent] = np.bincount(sizes)[len(antecedent) :]
        chance = _chance_by_size(self._sizes, self._n_of_size, y, self._n_by_room[antecedent])
        chance *= _SIZE_MARGIN / (1 + (_SIZE_MARGIN - 1) * chance)
        return max(y, min(math.ceil(chance * index.n), index.n))

    def _needs_each_item(self, rule: BasketRule) -> bool:
        """Test each item in the baskets of the others, corrected for all that could replace it."""
        if len(rule.antecedent) == 1:
            return True
        index = self._index
        level = self.log_alpha - nats(float(self._n_antecedents * PLACES))
        for item in sorted(rule.antecedent, key=lambda item: -index.counts[item]):
            others = tuple(other for other in rule.antecedent if other != item)
            hits = index.count(tuple(sorted((*others, rule.consequent))))
            if _log_p(index.count(others), rule.x, hits, rule.xy) > level:
                return False
        return True


@kernel
def _chance_by_size(
    sizes: np.ndarray, n_of_size: np.ndarray, y: int, n_by_room: np.ndarray
) -> float:
    """Give an item's mean chance in some baskets, of which `n_by_room[k]` have k other items.

    Each place in any basket holds the item with the same chance. That is fitted by bisection, so
    that y of all baskets hold it, of which `n_of_size[i]` have the size `sizes[i]`.
    """
    low, high = 0.0, 1.0
    for _ in range(50):
        miss = (low + high) / 2
        low, high = (miss, high) if _n_holding(sizes, n_of_size, miss) > y else (low, miss)
    return _n_holding(np.arange(len(n_by_room)), n_by_room, low) / n_by_room.sum()


@routine
def _n_holding(sizes: np.ndarray, n_of_size: np.ndarray, miss: float) -> float:
    """Give the baskets expected to hold an item, if each place lacks it with the chance `miss`."""
    total, all_miss, n_places = 0.0, 1.0, 0
    for i in range(len(sizes)):
        while n_places < sizes[i]:
            all_miss, n_places = all_miss * miss, n_places + 1
        total += n_of_size[i] * (1 - all_miss)
    return total
