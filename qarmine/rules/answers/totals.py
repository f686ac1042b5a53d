"""The sums behind a question's means and rates, over every row of a table however long."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qarmine.core.compile import kernel
from qarmine.rules.answers.design import arms_of
from qarmine.rules.encode import encode
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.referee.blocks import in_blocks
from qarmine.rules.referee.rows import antecedent_rows, rule_rows
from qarmine.rules.referee.weights import raw_weights
from qarmine.rules.rule import Rule, RuleSide


class Totals(NamedTuple):
    """The weight of some rows and the sum of their outcome, each of shape (rules, 3, 2).

    The rows are those of no arm, of the first and of the second; outside the antecedent and inside.
    `n_applied` rows satisfy some antecedent.
    """

    weights: np.ndarray
    sums: np.ndarray
    n_applied: int

    def means(self, rule: int, arms: slice = slice(None)) -> tuple[float, float, float]:
        """Give a rule's weight, its mean, and the mean of the other rows."""
        weights = self.weights[rule, arms].sum(axis=0)
        outside, inside = self.sums[rule, arms].sum(axis=0) / weights
        return float(weights[1]), float(inside), float(outside)


_found: WeakKeyDictionary[ScoredRules, Totals] = WeakKeyDictionary()


def totals_of(scored: ScoredRules) -> Totals:
    if scored not in _found:
        _found[scored] = _count(scored)
    return _found[scored]


def n_matching(scored: ScoredRules, sides: list[RuleSide]) -> list[int]:
    """Count the rows that satisfy each of some crisp sides, whether or not the outcome is known."""
    if not sides:
        return []
    rules = encode([Rule(side, side) for side in sides], scored.dataset.attributes)
    return referee(rules, scored.dataset, keep_repeats=True).counts[0].tolist()


def _count(scored: ScoredRules) -> Totals:
    rules, dataset, question, n_rules = (
        scored.rules,
        scored.dataset,
        scored.rules.question,
        len(scored),
    )
    if question.between:  # the second arm is counted as one more rule
        second = [arms_of(question.between, dataset).second]
        rules = encode([*rules, Rule(second, second)], dataset.attributes)
    sums, n_applied, total = np.zeros((2, n_rules, 3, 2)), 0, 0.0
    for own, block in in_blocks(rules, dataset, [question.weight, question.amount]):
        weights = raw_weights(block, question.weight) if question.weight else np.ones(block.n_rows)
        arms = np.zeros(block.n_rows, np.uint8)
        if question.between:
            is_known, is_second, _ = rule_rows(own, block, n_rules)
            arms += is_known.view(np.uint8) + is_second
        for rule in range(n_rules):
            judged, holds, follows = rule_rows(own, block, rule)
            values = block.cells(question.amount) if question.amount else follows.astype(float)
            _add(judged, holds, arms, values, weights, sums[0, rule], sums[1, rule])
        n_applied += int(antecedent_rows(own.take(np.arange(n_rules)), block).any(axis=0).sum())
        total += weights.sum()
    weights, of_outcome = sums * (dataset.n_all / total)
    return Totals(weights, of_outcome, n_applied)


@kernel
def _add(
    judged: np.ndarray,
    holds: np.ndarray,
    arms: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    of_weights: np.ndarray,
    of_values: np.ndarray,
) -> None:
    for row in range(len(values)):
        if judged[row] and values[row] == values[row]:
            of_weights[arms[row], np.uint8(holds[row])] += weights[row]
            of_values[arms[row], np.uint8(holds[row])] += weights[row] * values[row]
