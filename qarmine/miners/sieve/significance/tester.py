"""Testing a rule on all of a table's rows: first as if they were independent, then as they are."""

import numpy as np

from qarmine.miners.sieve.outcome import Outcome, yes_or_no
from qarmine.miners.sieve.outcome.comparison import Comparison
from qarmine.miners.sieve.outcome.counts import Split
from qarmine.miners.sieve.prepare.bins import Bins
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.select.finding import Finding, Worded
from qarmine.miners.sieve.select.wording import conditions_of
from qarmine.miners.sieve.significance.costs import PLACES, Levels, length_costs, nats, term_cost
from qarmine.profiling.dependence.side import Side

# A design effect is slow to measure. So a rule that would fail with this share of the last effect
# on the same columns is taken to be unconfirmed.
_GUESS = 0.7


class Tester:
    """Tests the rules of one table. `bins` has its cuts, in any of its rows."""

    def __init__(
        self, table: Prepared, bins: Bins, comparison: Comparison, max_terms: int, alpha: float
    ) -> None:
        self.comparison = comparison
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
        table, bins, comparison = self._table, self._bins, self.comparison
        costs = [term_cost(bins, term) for term in terms]
        of_outcome = nats(2.0) if outcome.term is None else term_cost(bins, outcome.term[0])
        cost = self._of_length[len(terms) - 1] + sum(costs) + of_outcome
        needed = [self._needed + cost, *(self.levels.further + own for own in costs)]
        tests = range(1 if len(terms) == 1 else len(needed))
        split = own_split = Split.of(bins, table.bins, terms, outcome.column)
        if table.own_bins is not table.bins:
            own_split = Split.of(bins, table.own_bins, terms, outcome.column)
        splits = [split] if split is own_split else [split, own_split]
        log_ps = [comparison.tests(outcome, own, sign) for own in splits]

        def passes(test: int, effect: float) -> bool:
            return all(log_p(test, effect) <= -needed[test] for log_p in log_ps)

        if not all(passes(test, 1.0) for test in tests):
            return None
        consequent = comparison.consequent(outcome, split, sign)
        stated = yes_or_no(bins, consequent)

        def corrected(effect: float) -> float:
            """Give the log of the rule's p-value. It claims no more than its plain counts show."""
            least = stated.log_p(split.inside, split.others[0], 1, effect)
            return max(log_ps[0](0, effect) + cost, least if comparison.is_plain else -np.inf)

        def conditions() -> list[Worded]:
            return [*conditions_of(table, bins, terms), *conditions_of(table, bins, consequent)]

        if (if_independent := corrected(1.0)) > -self._needed:
            return None
        effects = []
        for test in tests if table.dependence.sources else ():
            columns = terms["column"].tolist() if test == 0 else [int(terms["column"][test - 1])]
            pair = outcome.column, frozenset(columns)
            last, reason = self._last_effects.get(pair, (1.0, ""))
            if not passes(test, max(_GUESS * last, 1.0)):
                return Finding(conditions, if_independent, doubt=reason)
            holds, among = own_split.rows(test)
            follows = (stated.values == 1).take(table.bins[stated.column])
            result = comparison.side(outcome, self._side(follows, [stated.column]))
            effects.append(
                table.dependence.design_effect(among, self._side(holds, columns), result)
            )
            self._last_effects[pair] = effects[-1], table.dependence.reason
            if not passes(test, effects[-1]) or corrected(effects[0]) > -self._needed:
                return Finding(conditions, if_independent, doubt=table.dependence.reason)
        effect = effects[0] if effects else 1.0
        return Finding(conditions, corrected(effect), effect)

    def _side(self, holds: np.ndarray, columns: list[int]) -> Side:
        table, features = self._table, [self._table.features[c] for c in columns]
        grades = (
            table.bins[columns[0]] if len(columns) == 1 and table.is_number(columns[0]) else None
        )
        return Side(holds, grades, {own.source for own in features if not own.part})
