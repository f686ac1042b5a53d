"""Testing a rule on all of a table's rows: first as if they were independent, then as they are."""

import math
from functools import cached_property

import numpy as np

from qarmine.miners.sieve.outcome import Outcome, rank_of, yes_or_no
from qarmine.miners.sieve.outcome.comparison import Comparison
from qarmine.miners.sieve.outcome.counts import Split
from qarmine.miners.sieve.prepare.bins import Bins
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.select.finding import Finding, Worded
from qarmine.miners.sieve.select.wording import conditions_of
from qarmine.miners.sieve.significance import costs
from qarmine.miners.sieve.significance.costs import Levels, nats, term_cost
from qarmine.profiling.contrast import Difference
from qarmine.profiling.dependence.side import Side

# A design effect is slow to measure. So a rule that would fail with this share of the last effect
# on the same columns is taken to be unconfirmed.
_GUESS = 0.7


class Tester:
    """Tests the rules of one table. `bins` has its cuts, in any of its rows."""

    def __init__(
        self, table: Prepared, bins: Bins, comparison: Comparison, max_terms: int, alpha: float
    ) -> None:
        self.table, self.bins, self.comparison = table, bins, comparison
        self.log_alpha = nats(alpha)
        self.of_length = costs.length_costs(table.antecedents, table.consequents, max_terms)
        self.of_length[0] -= nats(2.0)  # one term is also tested as both sides negated
        of_column = nats(float(max(table.antecedents.sum(), 1)))
        self._last_effects: dict[tuple[int, frozenset[int]], tuple[float, str]] = {}
        self.levels = Levels(
            column=of_column,
            single=self.of_length[0] + nats(2.0) - self.log_alpha,
            further=of_column + nats(float(costs.PLACES)) - self.log_alpha,
        )

    def test(self, outcome: Outcome, terms: np.ndarray, sign: int) -> Finding | None:
        """Give the finding that an antecedent moves an outcome, or None if that may be chance."""
        trial, dependence = _Trial(self, outcome, terms, sign), self.table.dependence
        if not all(trial.passes(test, 1.0) for test in trial.tests):
            return None
        unconfirmed, effects = Finding(trial.conditions, trial.log_p(0, 1.0)), [1.0]
        for test in trial.tests if dependence.sources else ():
            pair = outcome.column, frozenset(trial.columns(test))
            last, reason = self._last_effects.get(pair, (1.0, ""))
            if not trial.passes(test, max(_GUESS * last, 1.0)):
                return unconfirmed._replace(doubt=reason)
            effects[test:] = [trial.design_effect(test)]
            self._last_effects[pair] = effects[test], dependence.reason
            if not trial.passes(test, effects[test]):
                return unconfirmed._replace(doubt=dependence.reason)
        return Finding(trial.conditions, trial.log_p(0, effects[0]), effects[0])


class _Trial:
    """The tests of one rule, numbered as in a `Split`.

    The rule must pass at a level that is corrected for every rule that could have been reported.
    Each of several terms must also pass among the rows of the others, corrected for all that could
    have stood in its place. A rule may not rest on repeated values.

    A rule of one bound has a second way. If its whole column has a *trend* with the outcome, the
    bound need only be corrected for the other bounds on these two columns.
    """

    def __init__(self, tester: Tester, outcome: Outcome, terms: np.ndarray, sign: int) -> None:
        self._tester, self._outcome, self._terms, self._sign = tester, outcome, terms, sign
        self._table, self._bins = table, bins = tester.table, tester.bins
        self.tests = range(1 if len(terms) == 1 else 1 + len(terms))
        cells = [table.bins] if table.own_bins is table.bins else [table.bins, table.own_bins]
        self._splits = [Split.of(bins, own, terms, outcome.column) for own in cells]
        self._log_ps = [tester.comparison.tests(outcome, own, sign) for own in self._splits]
        self._trend_effect = 1.0

        of_terms = [term_cost(bins, term) for term in terms]
        self._of_outcome = nats(2.0) if outcome.term is None else term_cost(bins, outcome.term[0])
        self._of_terms, further = sum(of_terms) + self._of_outcome, tester.levels.further
        self._costs = [tester.of_length[len(terms) - 1] + self._of_terms]
        self._costs += [further + tester.log_alpha + own for own in of_terms]

    def passes(self, test: int, effect: float) -> bool:
        return self.log_p(test, effect) <= self._tester.log_alpha

    def log_p(self, test: int, effect: float) -> float:
        """Give the log of a test's corrected p-value, where `effect` rows count as one."""
        own, log_alpha = max(log_p(test, effect) for log_p in self._log_ps), self._tester.log_alpha
        corrected, within = own + self._costs[test], own + self._of_terms - nats(4.0)
        if corrected > log_alpha >= within and self._has_trend:  # which gives both directions
            corrected = max(within, self._trend_log_p(max(effect, self._trend_effect)))
        if test or corrected > log_alpha or not self._tester.comparison.is_plain:
            return corrected
        split = self._splits[0]  # a rule claims no more than its printed counts show
        return max(corrected, self._stated.log_p(split.inside, split.others[0], 1, effect))

    def columns(self, test: int) -> list[int]:
        return self._terms["column"][slice(test - 1, test) if test else slice(None)].tolist()

    def conditions(self) -> list[Worded]:
        terms = np.concatenate([self._terms, self._stated.term])
        return conditions_of(self._table, self._bins, terms)

    def design_effect(self, test: int) -> float:
        """Measure it for a test, and for the trend too if only that can save the rule."""
        holds, among = self._splits[-1].rows(test)
        follows = (self._stated.values == 1).take(self._table.bins[self._outcome.column])
        cause = self._side(holds, self.columns(test))
        result = self._side(follows, [self._outcome.column])
        result = self._tester.comparison.side(self._outcome, result)
        effect = self._table.dependence.design_effect(among, cause, result)
        is_short = self._log_ps[-1](0, effect) + self._costs[0] > self._tester.log_alpha
        if self._has_trend and is_short and self.passes(0, effect):
            wholes = (side._replace(is_whole=True) for side in (cause, result))
            self._trend_effect = self._table.dependence.design_effect(among, *wholes)
        return effect

    @cached_property
    def _stated(self) -> Outcome:
        """The consequent, as a yes or no."""
        term = self._tester.comparison.consequent(self._outcome, self._splits[0], self._sign)
        return yes_or_no(self._bins, term)

    @cached_property
    def _bounds(self) -> np.ndarray:
        """The antecedent's terms, and the outcome's own if that is on a number."""
        if self._outcome.term is None or not self._table.is_number(self._outcome.column):
            return self._terms
        return np.concatenate([self._terms, self._outcome.term])

    @cached_property
    def _has_trend(self) -> bool:
        is_bound = len(self._terms) == 1 and self._table.is_number(self._terms["column"][0])
        has_band = self._bounds["start"].any()
        return is_bound and not (has_band or self._tester.comparison.is_of_change)

    @cached_property
    def _trend(self) -> Difference:
        """How the outcome goes with the ranks of the antecedent's column."""
        table, column = self._table, self._terms["column"][0]
        outcome = rank_of(table, self._outcome.column) if len(self._bounds) > 1 else self._outcome
        ranks = rank_of(table, column).values.take(table.own_bins[column])
        _, among = self._splits[-1].rows(0)
        return self._tester.comparison.contrast(outcome).of(np.nan_to_num(ranks), among)

    def _trend_log_p(self, effect: float) -> float:
        of_outcome = nats(2.0) if len(self._bounds) > 1 else self._of_outcome
        sign = self._sign * math.prod(2 * self._bounds["negated"] - 1)
        log_p = self._trend.log_p(sign, effect)
        return log_p + self._tester.of_length[0] + costs.trend_cost() + of_outcome

    def _side(self, holds: np.ndarray, columns: list[int]) -> Side:
        table, features = self._table, [self._table.features[c] for c in columns]
        is_one_number = len(columns) == 1 and table.is_number(columns[0])
        grades = table.bins[columns[0]] if is_one_number else None
        return Side(holds, grades, {own.source for own in features if not own.part})
