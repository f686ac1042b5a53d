"""Testing a rule on all of a table's rows: first as if they were independent, then as they are."""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.miners.sieve.outcome import Outcome, yes_or_no
from qarmine.miners.sieve.prepare.bins import MAX_TERMS, Bins, mark_bins
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.select.finding import Finding, Worded
from qarmine.miners.sieve.select.wording import conditions_of
from qarmine.miners.sieve.significance.costs import PLACES, Levels, length_costs, nats, term_cost
from qarmine.profiling.dependence.side import Side

_BLANK = 1 << MAX_TERMS
# A design effect is slow to measure. So a rule that would fail with this share of the last effect
# on the same columns is taken to be unconfirmed.
_GUESS = 0.7


class Tester:
    """Tests the rules of one table. `bins` has its cuts, in any of its rows."""

    def __init__(self, table: Prepared, bins: Bins, max_terms: int, alpha: float) -> None:
        self._table, self._bins, self._needed = table, bins, -nats(alpha)
        self._of_length = length_costs(table.antecedents, table.consequents, max_terms)
        self._of_length[0] -= nats(2.0)  # one term is also tested as both sides negated
        of_column = nats(float(max(table.antecedents.sum(), 1)))
        self._last_effects: dict[tuple[int, frozenset[int]], tuple[float, str]] = {}
        self.levels = Levels(
            column=of_column,
            single=self._needed + self._of_length[0] + nats(2.0),
            further=self._needed + of_column + nats(float(PLACES)),
        )

    def test(self, outcome: Outcome, terms: np.ndarray, sign: int) -> Finding | None:
        """Give the finding that an antecedent moves an outcome, or None if that may be chance.

        The rule must pass at a level that is corrected for every rule that could have been
        reported. Each of several terms must also pass among the rows of the others, corrected for
        all that could have stood in its place. A rule may not rest on repeated values.
        """
        table, bins = self._table, self._bins
        costs = [term_cost(bins, term) for term in terms]
        of_outcome = nats(2.0) if outcome.term is None else term_cost(bins, outcome.term[0])
        cost = self._of_length[len(terms) - 1] + sum(costs) + of_outcome
        needed = [self._needed + cost, *(self.levels.further + own for own in costs)]
        tests = range(1 if len(terms) == 1 else len(needed))
        counts = own_counts = _Counts(*_count(bins, table.bins, terms, outcome.column))
        if table.own_bins is not table.bins:
            own_counts = _Counts(*_count(bins, table.own_bins, terms, outcome.column))

        def passes(test: int, effect: float) -> bool:
            return all(
                outcome.log_p(own.inside, own.others[test], sign, effect) <= -needed[test]
                for own in ([counts] if counts is own_counts else [counts, own_counts])
            )

        if not all(passes(test, 1.0) for test in tests):
            return None
        whole = counts.inside, counts.others[0]
        consequent = outcome.consequent(bins, *whole, sign)
        stated = yes_or_no(bins, consequent)

        def correction(effect: float) -> float | None:
            """Give what turns Fisher's p of the printed counts into the corrected p of the test."""
            fisher = stated.log_p(*whole, 1, effect)
            corrected = max(outcome.log_p(*whole, sign, effect) + cost, fisher)
            return corrected - fisher if corrected <= -self._needed else None

        def conditions() -> list[Worded]:
            return [*conditions_of(table, bins, terms), *conditions_of(table, bins, consequent)]

        if (if_independent := correction(1.0)) is None:
            return None
        effects = []
        for test in tests if table.dependence.sources else ():
            columns = terms["column"].tolist() if test == 0 else [int(terms["column"][test - 1])]
            pair = outcome.column, frozenset(columns)
            last, reason = self._last_effects.get(pair, (1.0, ""))
            if not passes(test, max(_GUESS * last, 1.0)):
                return Finding(conditions, if_independent, doubt=reason)
            effects.append(self._design_effect(own_counts.failures, test, columns, stated))
            self._last_effects[pair] = effects[-1], table.dependence.reason
            if not passes(test, effects[-1]) or correction(effects[0]) is None:
                return Finding(conditions, if_independent, doubt=table.dependence.reason)
        effect = effects[0] if effects else 1.0
        return Finding(conditions, correction(effect) or 0.0, effect)

    def _design_effect(
        self, failures: np.ndarray, test: int, columns: list[int], stated: Outcome
    ) -> float:
        """Give the design effect of the whole rule's test, or of one term's among the others."""
        table, tested = self._table, 1 << test - 1 if test else _BLANK - 1

        def side(holds: np.ndarray, own: list[int]) -> Side:
            grades = table.bins[own[0]] if len(own) == 1 and table.is_number(own[0]) else None
            sources = {table.features[c].source for c in own if not table.features[c].part}
            return Side(holds, grades, sources)

        outcome = side((stated.values == 1).take(table.bins[stated.column]), [stated.column])
        among = failures | tested == tested
        return table.dependence.design_effect(among, side(failures & tested == 0, columns), outcome)


class _Counts(NamedTuple):
    """A rule's rows, counted in each bin of its outcome."""

    failures: np.ndarray  # uint16, (rows,): bit t is set where term t fails, and _BLANK for a blank
    inside: np.ndarray  # (bins,): the rows of the antecedent
    others: np.ndarray  # (1 + terms, bins): all other rows, then those that fail only each term


@kernel
def _count(
    bins: Bins, cells: np.ndarray, terms: np.ndarray, outcome: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_bins, failures = bins.n_fine[outcome], np.zeros(cells.shape[1], np.uint16)
    holds, bits = np.empty(bins.costs.shape[1], np.bool_), np.empty(bins.costs.shape[1], np.uint16)
    for position in range(len(terms)):
        mark_bins(bins, terms[position], holds)
        column = terms[position].column
        for own in range(bins.n_fine[column]):
            bits[own] = 0 if holds[own] else 1 << position
        bits[bins.n_fine[column]] = _BLANK
        for row in range(len(failures)):
            failures[row] |= bits[cells[column, row]]
    by_failures = np.zeros(((1 << len(terms)) + 1, n_bins + 1), np.int64)
    for row in range(len(failures)):
        failures[row] |= _BLANK * (cells[outcome, row] == n_bins)
        by_failures[np.uint64(min(failures[row], len(by_failures) - 1)), cells[outcome, row]] += 1
    others = np.zeros((1 + len(terms), n_bins + 1), np.int64)
    for own in range(n_bins):
        for failed in range(1, len(by_failures) - 1):
            others[0, own] += by_failures[failed, own]
        for position in range(len(terms)):
            others[1 + position, own] = by_failures[1 << position, own]
    return failures, by_failures[0], others
