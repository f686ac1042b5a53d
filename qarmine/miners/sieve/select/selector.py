"""The one selector: again and again, take the rule of most worth that passes its test.

A rule's worth allows for the earlier rules of its own outcome, through the outcome's model. For the
rules of other outcomes it is lowered by its *overlap* with them. Nothing raises a worth, so an
outcome is searched, and a rule is tested, only when it could still win.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from qarmine.miners.sieve.select.finding import Candidate, Finding, Search

_SAME = 0.9  # the overlap from which two rules say the same

# Without a target:
_WEAK = 0.07  # the share of the first rule's worth that any other must have
_NEW_SEARCHES = 3  # the outcomes that are first searched for each rule, and so many times at first


class _Turn(NamedTuple):
    """A search's place in the queue, whose least entry comes first."""

    is_doubtful: bool  # it has no confirmed rule left
    has_had_turn: bool
    rank: float  # minus the most that its next rule can be worth
    number: int


def select(searches: Sequence[Search], n_rows: int, *, has_target: bool) -> Iterator[Finding]:
    """Yield findings in the order of their choice.

    An unconfirmed rule is taken only when no search has a confirmed one. With a target, every class
    gets its first rule before any gets a second.
    """
    selector = _Selector(n_rows, has_target)
    heap = [_Turn(False, False, -search.promise, number) for number, search in enumerate(searches)]
    heapify(heap)
    begun: set[int] = set()
    deferred: list[_Turn] = []  # until the next rule
    while heap:
        turn = heappop(heap)
        search = searches[turn.number]
        to_beat = -heap[0].rank if heap and heap[0][:2] == turn[:2] else 0.0
        worth = search.promise * selector.interest_in(search.result)
        if worth >= to_beat:
            if turn.number not in begun and search.has_model and not has_target:
                if len(begun) >= _NEW_SEARCHES * (len(selector.chosen) + _NEW_SEARCHES):
                    deferred.append(turn)
                    continue
                begun.add(turn.number)
            worth, winner = selector.best_of(search, to_beat, turn.is_doubtful)
            if winner:
                yield selector.take(search, winner)
                turn = turn._replace(is_doubtful=False, has_had_turn=has_target)
                while deferred:
                    heappush(heap, deferred.pop())
        if worth > 0:
            heappush(heap, turn._replace(rank=-worth))
        elif not turn.is_doubtful:
            heappush(heap, turn._replace(is_doubtful=True))


class _Selector:
    """The rules chosen so far, and what each candidate is worth after them."""

    def __init__(self, n_rows: int, has_target: bool) -> None:
        self.chosen: list[Candidate] = []
        self._n_rows, self._has_target = n_rows, has_target
        self._owners: list[Search] = []
        self._n_by_result: Counter[int] = Counter()
        self._findings: dict[Candidate, Finding | None] = {}
        self._sides: dict[Candidate, np.ndarray] = {}
        self._overlaps: dict[Candidate, tuple[int, float]] = {}  # with the first so many chosen

    def interest_in(self, result: int) -> float:
        """Without a target, a table's columns share the rules: each further one counts less."""
        return 1.0 if self._has_target else 1 / (1 + self._n_by_result[result])

    def best_of(
        self, search: Search, to_beat: float, takes_any: bool
    ) -> tuple[float, Candidate | None]:
        """Give a search's best rule and its worth or, if it falls short, a bound on that worth."""
        while True:
            worth, best = 0.0, None
            for candidate in search.candidates(self.chosen):
                if candidate.worth * self.interest_in(search.result) <= worth:
                    break
                if self._has_failed(candidate, takes_any):
                    continue
                if (own := candidate.worth * self._share_left(search, candidate)) > worth:
                    worth, best = own, candidate
            if best is None or worth < to_beat:
                return worth, None
            if best in self._findings:
                return worth, best
            self._findings[best] = search.test(best)

    def take(self, search: Search, candidate: Candidate) -> Finding:
        finding = self._findings[candidate]
        assert finding is not None
        search.take(candidate)
        self.chosen.append(candidate)
        self._owners.append(search)
        self._n_by_result[search.result] += 1
        return finding

    def _has_failed(self, candidate: Candidate, takes_any: bool) -> bool:
        if candidate not in self._findings:
            return False
        finding = self._findings[candidate]
        return finding is None or not (takes_any or finding.is_confirmed)

    def _share_left(self, search: Search, candidate: Candidate) -> float:
        """Give the share of a candidate's worth that the earlier rules leave it."""
        share = self.interest_in(search.result)
        if not self._has_target:
            if search.has_model and self.chosen and candidate.worth < _WEAK * self.chosen[0].worth:
                return 0.0
        elif search.has_model:
            return share
        likeness = self._overlap(search, candidate) / _SAME
        return share * max(1 - likeness * likeness * likeness * likeness, 0)  # a little is harmless

    def _overlap(self, search: Search, candidate: Candidate) -> float:
        n_seen, most = self._overlaps.get(candidate, (0, 0.0))
        pairs = zip(self._owners[n_seen:], self.chosen[n_seen:], strict=True)
        if others := [self._rows(*p) for p in pairs if not (p[0] is search and search.has_model)]:
            found = _overlaps(self._rows(search, candidate), np.array(others), self._n_rows)
            most = max(most, float(found.max()))
        self._overlaps[candidate] = len(self.chosen), most
        return most

    def _rows(self, search: Search, candidate: Candidate) -> np.ndarray:
        if candidate not in self._sides:
            self._sides[candidate] = search.sides(candidate)
        return self._sides[candidate]


def _overlaps(sides: np.ndarray, others: np.ndarray, n: int) -> np.ndarray:
    """Say how much a rule is like each of some others, or like its converse or its mirror image.

    That is the product of the correlations of their sides, which is the correlation of their tests.
    `sides` has two bitmaps, and `others` the shape (rules, 2, words).
    """

    def count(bitmaps: np.ndarray) -> np.ndarray:
        return np.bitwise_count(bitmaps).sum(axis=-1, dtype=np.int64).astype(float)

    own, theirs = count(sides)[:, None, None], count(others)
    excess = n * count(sides[:, None, None] & others) - own * theirs
    first, second = np.abs(excess) / np.sqrt(np.maximum(own * (n - own) * theirs * (n - theirs), 1))
    return np.maximum(first[:, 0] * second[:, 1], first[:, 1] * second[:, 0])
