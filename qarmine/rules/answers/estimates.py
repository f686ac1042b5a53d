"""The model behind a target's rules, and its estimate for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from qarmine.core.regression import fit_classes, log_rates, patterns_of
from qarmine.errors import InputError
from qarmine.rules.answers.outcomes import MOST_OUTCOMES, outcomes_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import antecedent_rows
from qarmine.rules.referee.weights import weights_of
from qarmine.rules.rule import Condition, Rule

MOST_MODELLED = 30  # the first so many rules
_DIGITS = 10
_KINDS = ("mean", "chance", "class")
ESTIMATE, CHANCE = "estimate", "estimate_chance"  # the names of the new columns


@dataclass(frozen=True)
class RuleModel:
    """A regression on the rules' antecedents: linear for a "mean", and else logistic.

    Each of the `outcomes` has a list of `weights`: an intercept, and then one for each rule. Their
    sum in a row is its mean, the log odds of its "chance", or the score of its "class". `sizes` has
    each rule's x, by which a model knows its own rules.
    """

    kind: str
    outcomes: Sequence[str]
    weights: Sequence[Sequence[float]]
    sizes: Sequence[float]

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> Self:
        model = cls(**found)
        is_finite = np.isfinite(weights := np.array(model.weights, float)).all()
        if (
            model.kind not in _KINDS
            or not is_finite
            or weights.shape != (len(model.outcomes), 1 + len(model.sizes))
        ):
            raise ValueError(found)
        return model

    def estimates(self, rules: Sequence[Rule], holds: np.ndarray) -> dict[str, np.ndarray]:
        """Give the new columns, from where each rule holds: (rules, rows)."""
        if [own.counts and own.counts.x for own in rules[:MOST_MODELLED]] != list(self.sizes):
            remedy = "fit it anew: `qarmine score DATA RULES -o new.json`"
            raise InputError("the rules have changed since their model was fitted", remedy=remedy)
        features, groups = patterns_of(holds[:MOST_MODELLED])
        scores = features @ np.array(self.weights, float).T
        if self.kind == "mean":
            return {ESTIMATE: np.array(_rounded(scores)[0])[groups]}
        if self.kind == "chance":
            return {ESTIMATE: np.exp(-np.logaddexp(0, -scores)).round(_DIGITS)[groups, 0]}
        labels, chances = np.array(self.outcomes)[scores.argmax(axis=1)], log_rates(scores)
        return {
            ESTIMATE: labels[groups],
            CHANCE: np.exp(chances.max(axis=1)).round(_DIGITS)[groups],
        }

    @property
    def meaning(self) -> str:
        if self.kind == "class":
            return f"the likeliest class, and {CHANCE} its chance"
        return f"the {self.kind} of {self.outcomes[0]}"


def model_of(scored: ScoredRules) -> RuleModel | None:
    """Fit the model on the rules' own table, if they have a target that it can estimate."""
    question, dataset = scored.rules.question, scored.dataset
    is_crisp = not dataset.is_baskets and not scored.rules.fuzzy
    if question.target is None or question.between or not is_crisp:
        return None
    outcomes = outcomes_of(question, dataset, MOST_OUTCOMES + 1)
    if not 0 < len(outcomes) <= MOST_OUTCOMES:
        return None
    first = scored.rules.take(np.arange(min(len(scored), MOST_MODELLED)))
    xs = scored.counts[0, :MOST_MODELLED].tolist()
    features, groups = patterns_of(antecedent_rows(first, dataset))
    weights = weights_of(dataset, question.weight) * ~np.isnan(outcomes[0].values)
    sizes = np.bincount(groups, weights)
    sums = np.array([np.bincount(groups, weights * np.nan_to_num(o.values)) for o in outcomes]).T
    if question.amount and sizes.any():
        roots = np.sqrt(sizes)[:, None]
        fitted = np.linalg.lstsq(features * roots, sums / np.where(roots, roots, 1))[0]
        return RuleModel("mean", [outcomes[0].text], _rounded(fitted), xs)
    counts = np.column_stack([sizes - sums[:, 0], sums]) if len(outcomes) == 1 else sums
    if question.amount or counts.sum(axis=0).min() < 1e-9:
        return None
    fitted = fit_classes(features, counts)
    if len(outcomes) == 1:
        return RuleModel("chance", [outcomes[0].text], _rounded(np.diff(fitted)), xs)
    return RuleModel("class", [own.label for own in outcomes], _rounded(fitted), xs)


def _rounded(weights: np.ndarray) -> list[list[float]]:
    """Drop the last digits, which differ between machines."""
    return [[float(f"{weight:.{_DIGITS}g}") for weight in own] for own in weights.T.tolist()]


def best_items(rules: Sequence[Rule], lacks: np.ndarray) -> dict[str, np.ndarray]:
    """Give each basket the item of the most confident rule that applies and whose item it lacks.

    `lacks` marks those rules: (rules, baskets). Without one, the item is "" and its chance NaN.
    """
    items, chances = np.full(lacks.shape[1], "", object), np.full(lacks.shape[1], np.nan)
    for rule, rows in zip(rules, lacks, strict=True):
        if rule.counts is None:
            remedy = "count them first: `qarmine score DATA RULES -o rules.json`"
            raise InputError("--predict needs the rules' counts", remedy=remedy)
        item, *others = rule.consequent
        if isinstance(item, Condition) and not (others or item.negated) and rule.counts.x:
            is_better = rows & ~(chances >= rule.counts.xy / rule.counts.x)
            items[is_better], chances[is_better] = item.attribute, rule.counts.xy / rule.counts.x
    return {ESTIMATE: items.astype(str), CHANCE: chances.round(_DIGITS)}
