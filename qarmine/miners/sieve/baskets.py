"""The sieve on baskets. Each item is an outcome, and its candidates come from sparse counts."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from qarmine.core.bitmap import as_bitmaps
from qarmine.data.sparse import Baskets
from qarmine.miners.sieve.prepare.baskets import BasketIndex
from qarmine.miners.sieve.screen.baskets import find_candidates
from qarmine.miners.sieve.select.finding import Candidate, Finding, Worded
from qarmine.miners.sieve.significance.baskets import BasketRule, BasketTester


class ItemSearch:
    """The rules that end in one item."""

    has_model = False

    def __init__(self, index: BasketIndex, tester: BasketTester, rules: list[BasketRule]) -> None:
        self._index, self._tester, self.promise = index, tester, rules[0].worth
        self.result = rules[0].consequent
        self._passed: list[Candidate] = []
        self._untested = filter(tester.passes, rules)

    def candidates(self, chosen: list[Candidate]) -> Iterator[Candidate]:
        """Leave out a rule that fails its test, or whose items are all those of an earlier one."""
        earlier = [set(own.rule.itemset) for own in chosen]
        for own in chain(self._passed.copy(), map(self._add_passed, self._untested)):
            if not any(map(set(own.rule.itemset).issubset, earlier)):
                yield own

    def _add_passed(self, rule: BasketRule) -> Candidate:
        self._passed.append(Candidate(rule.worth, frozenset(rule.antecedent), self.result, rule))
        return self._passed[-1]

    def sides(self, candidate: Candidate) -> np.ndarray:
        holds = np.zeros((2, self._index.n), bool)
        for own, items in zip(holds, (candidate.rule.antecedent, (candidate.result,)), strict=True):
            own[self._index.rows_with(items)] = True
        return as_bitmaps(holds)

    def test(self, candidate: Candidate) -> Finding:
        """Every candidate has passed. Most rules fail, and sooner than their overlap is known."""
        rule = candidate.rule
        items = [Worded(item, None, [0], [0]) for item in (*rule.antecedent, rule.consequent)]
        return Finding(lambda: items, self._tester.log_p(rule))

    def take(self, candidate: Candidate) -> None:
        """Nothing is fitted. The selector allows for the overlap of an item's rules."""


def item_searches(
    baskets: Baskets, sides: tuple[list[int], list[int]], max_terms: int, alpha: float
) -> list[ItemSearch]:
    """Give a search for each item that has candidates. `sides` has the items allowed on each."""
    index = BasketIndex(baskets)
    tester = BasketTester(index, sides, max_terms, alpha)
    by_item: dict[int, list[BasketRule]] = defaultdict(list)
    for rule in find_candidates(index, tester):
        by_item[rule.consequent].append(rule)
    return [ItemSearch(index, tester, rules) for rules in by_item.values()]
