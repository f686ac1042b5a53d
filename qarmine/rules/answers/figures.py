"""The figures with which rules answer a question, beyond their four counts.

They are counted from the rules and the table alone, when they are first needed.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qarmine.profiling.contrast import Contrast, Design, means_by
from qarmine.profiling.dependence.side import Side
from qarmine.rules.answers import intervals
from qarmine.rules.answers.design import arms_of, columns_of, design_of, with_mix
from qarmine.rules.answers.reversals import Reversals
from qarmine.rules.answers.totals import totals_of
from qarmine.rules.evidence import evidence
from qarmine.rules.evidence.changes import changes
from qarmine.rules.evidence.design_effects import in_sample
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import alone, item_rows, rule_rows
from qarmine.rules.referee.weights import weights_of
from qarmine.rules.ruleset import is_about_blanks

# Unless an option asks for them, a larger set of rules gets no such figures. Between these numbers
# of rules, rules × rows must fit `_MOST_CELLS`.
FEWEST_RULES, _MOST_RULES, _MOST_CELLS = 100, 1000, 40_000_000
ARMS = ("first", "second")  # begin the names of the figures of each arm
NAMES = ("reversed_by", *ARMS)  # the figures that hold a column's name or a label, or ""

Figures = dict[str, Any]
_found: WeakKeyDictionary[ScoredRules, list[Figures]] = WeakKeyDictionary()


def evidence_and_answers(scored: ScoredRules, part: slice = slice(None)) -> dict[str, np.ndarray]:
    """Give all that is known of a part of the rules but their counts and measures, by column."""
    columns, figures = evidence(scored, part), figures_of(scored)
    for name in figures[0] if figures else ():
        if name != "reversal":
            columns[name] = np.array([own[name] for own in figures])[part]
    return columns | changes(scored, part, columns)


def nested(figures: Figures) -> Figures:
    """Gather the figures of each arm, of one rule or of many, under its name in "between"."""
    between, others = {}, dict(figures)
    for arm in ARMS if ARMS[0] in figures else ():
        own = {n.removeprefix(f"{arm}_"): others.pop(n) for n in figures if n.startswith(f"{arm}_")}
        between[str(np.ravel(others.pop(arm))[0])] = own
    return others | {"between": between} if between else others


def figures_of(scored: ScoredRules) -> list[Figures]:
    """Give each rule's figures by name. The list is empty for baskets and for fuzzy rules."""
    if scored not in _found:
        most = np.clip(_MOST_CELLS // max(scored.dataset.n_rows, 1), FEWEST_RULES, _MOST_RULES)
        is_crisp = not scored.dataset.is_baskets and not scored.rules.fuzzy
        is_counted = is_crisp and (len(scored) <= most or scored.rules.question.options)
        with np.errstate(all="ignore"):  # a rule without rows has NaN for its figures
            _found[scored] = list(Answers(scored)) if is_counted and scored.dataset.n_rows else []
    return _found[scored]


class RuleRows(NamedTuple):
    """For each row: whether a rule's sides hold, the outcome, and its weight if it is judged."""

    holds: np.ndarray
    follows: np.ndarray
    values: np.ndarray  # the amount that is asked about, or else `follows`
    weights: np.ndarray


class Answers:
    """Counts the figures of a set of rules."""

    def __init__(self, scored: ScoredRules) -> None:
        self._scored, self._dataset, self._rules = scored, scored.dataset, scored.rules
        self._question = scored.rules.question
        self._weights = weights_of(scored.dataset, self._question.weight)
        self._latest: tuple[object, Contrast] | None = None  # most rules share their outcome

    def __iter__(self) -> Iterator[Figures]:
        for rule in range(len(self._scored)):
            rows = self.rows_of(rule)
            counts = self._scored.unweighted
            found = {} if counts is None else {"rows": int(counts[1, rule])}
            found |= self._levels(rule, rows) | self._asked(rule, rows) | self._turn(rule, rows)
            yield self._of_whole(rule, found) if self._dataset.is_sample else found

    def rows_of(self, rule: int) -> RuleRows:
        judged, holds, follows = rule_rows(self._rules, self._dataset, rule)
        values = self._number if self._question.amount else follows.astype(float)
        assert values is not None
        return RuleRows(holds, follows, values, self._weights * (judged & ~np.isnan(values)))

    def contrast(self, rule: int) -> Contrast:
        """Give what compares rows by a rule's outcome, as the question asks."""
        one, amount = alone(self._rules, rule), self._question.amount
        outcome = amount or [one.item_objects[item] for item in one.sides(0)[1]]
        if self._latest is None or self._latest[0] != outcome:
            holds, known = item_rows(one, self._dataset, one.sides(0)[1])
            values = np.where(known.all(axis=0), holds.all(axis=0), np.nan)
            values = self._dataset.cells(amount) if amount else values
            design = self._design
            if self._question.between:
                tested = one.source_columns[one.flattened().sides(0)[1]].tolist()
                barred = tested + columns_of(self._question, self._dataset)
                design = with_mix(design, self._dataset, values, barred)[0]
            self._latest = outcome, Contrast(design, values)
        return self._latest[1]

    def standing_for(self, rule: int, consequent: Side) -> Side:
        """Give what stands for a rule's consequent when its design effect is measured."""
        return (
            self.contrast(rule).standing_for(consequent) if self._question.options else consequent
        )

    @np.errstate(all="ignore")
    def log_p(self, effects: np.ndarray) -> np.ndarray:
        """Test each rule as the question asks: in its own direction, or a change in both."""
        log_p = np.empty(len(effects))
        for rule, effect in enumerate(in_sample(effects, self._dataset).tolist()):
            rows = self.rows_of(rule)
            found = self.contrast(rule).of(rows.holds, rows.weights > 0)
            high, low = means_by(rows.follows, rows.values, rows.weights)
            signs = (1, -1) if self._question.between else (-1 if high < low else 1,)
            log_p[rule] = min(found.log_p(sign, effect) for sign in signs) + math.log(len(signs))
        return log_p

    @cached_property
    def _number(self) -> np.ndarray | None:
        """The cells of the amount, or else of the one number that every consequent bounds."""
        rules, dataset = self._rules.flattened(), self._dataset
        if self._question.amount:
            return dataset.cells(self._question.amount)
        items = [item for rule in range(len(rules)) for item in rules.sides(rule)[1]]
        if dataset.is_sample:  # nobody asked, so it is not worth a pass over the table
            return None
        column, *others = set(rules.conditions.column[items].tolist())
        is_whole = column < len(dataset.attributes) and not is_about_blanks(
            rules.attributes[column]
        )
        is_number = is_whole and not others and rules.attributes[column].kind in ("integer", "real")
        return dataset.cells(column) if is_number else None

    @cached_property
    def _design(self) -> Design:
        return design_of(self._question, self._dataset)

    @cached_property
    def _reversals(self) -> Reversals:
        return Reversals(self._dataset)

    def _columns(self, rule: int) -> list[int]:
        rules = self._rules
        conditions = [c for side in rules.sides(rule) for i in side for c in rules.conditions_in(i)]
        return rules.source_columns[conditions].tolist()

    def _error(
        self, rule: int, parts: np.ndarray, shares: np.ndarray, rows: np.ndarray | slice
    ) -> intervals.Error:
        tested = self._columns(rule)
        groups = [own.numbers[rows] for own in self._rules.groups if own.label_column not in tested]
        return intervals.error_of(parts, shares, groups, self._effects[rule])

    @cached_property
    def _effects(self) -> np.ndarray:
        return in_sample(self._scored.design_effects, self._dataset)

    def _of_whole(self, rule: int, found: Figures) -> Figures:
        """Put a long table's exact levels in place of its sample's. Intervals move with them."""
        x, _, xy = self._scored.counts[:, rule]
        if "confidence_low" in found:
            holds, follows, _, weights = self.rows_of(rule)
            shift = np.nan_to_num(xy / x - means_by(holds, follows, weights)[0])
            for name in ("confidence_low", "confidence_high"):
                found[name] = float(np.clip(found[name] + shift, 0, 1))
        if "mean" in found:
            weight, mean, other = totals_of(self._scored).means(rule)
            found |= {
                name: found[name] - found["mean"] + mean for name in ("mean_low", "mean_high")
            }
            found |= {"mean": mean, "other_mean": other, "excess": weight * (mean - other)}
        return found

    def _levels(self, rule: int, rows: RuleRows) -> Figures:
        """Give the means, and the intervals of the rule's own rate and mean."""
        found: Figures = {}
        if self._question.weight or self._rules.groups:
            rate, error, shares = self._level(rule, rows, rows.follows)
            n_effective = 1 / (shares @ shares * self._effects[rule])
            ends = intervals.of_rate(rate, error, n_effective) if len(shares) else (0.0, 1.0)
            found["confidence_low"], found["confidence_high"] = ends
        if self._number is not None:
            rows = rows._replace(weights=rows.weights * ~np.isnan(self._number))
            mean, error, _ = self._level(rule, rows, self._number)
            found |= {
                "mean": mean,
                "other_mean": means_by(rows.holds, self._number, rows.weights)[1],
            }
            found["mean_low"], found["mean_high"] = intervals.of_mean(mean, error)
            found["excess"] = float(rows.weights @ rows.holds) * (mean - found["other_mean"])
        return found

    def _level(
        self, rule: int, rows: RuleRows, values: np.ndarray
    ) -> tuple[float, intervals.Error, np.ndarray]:
        inside = np.flatnonzero(rows.holds & (rows.weights > 0))
        values, weights = values[inside].astype(float), rows.weights[inside]
        shares = weights / weights.sum()
        mean = float(values[0] + (values - values[0]) @ shares) if len(values) else math.nan
        return mean, self._error(rule, shares * (values - mean), shares, inside), shares

    def _asked(self, rule: int, rows: RuleRows) -> Figures:
        """Give the difference that the question is about: as it stands, and all else equal."""
        question = self._question
        if question.is_plain:
            return {}

        totals = totals_of(self._scored)
        _, inside, outside = totals.means(rule)
        found: Figures = {"difference": inside - outside}
        if question.between:
            arms, gaps = arms_of(question.between, self._dataset), []
            kind = "mean" if question.amount else "confidence"
            for arm, (which, name) in enumerate(zip(ARMS, arms.names, strict=True), 1):
                x, inside, outside = totals.means(rule, slice(arm, arm + 1))
                found |= {which: name, f"{which}_x": x if question.weight else round(x)}
                found |= {f"{which}_{kind}": inside, f"{which}_other_{kind}": outside}
                gaps.append(inside - outside)
            found["difference"] = gaps[1] - gaps[0]
        size, _, parts, shares = self.contrast(rule).of(rows.holds, rows.weights > 0)
        error = self._error(rule, parts, shares, slice(None))
        if question.control or question.between:
            found["adjusted_difference"] = size
            found["adjusted_low"], found["adjusted_high"] = intervals.of_difference(size, error)
        return found | {"standard_error": float(np.sqrt(error.variance))}

    def _turn(self, rule: int, rows: RuleRows) -> Figures:
        """Name the column that turns the rule round or explains it away, with the figures in it."""
        question, found = self._question, None
        if not question.between:  # a change already allows for every column
            weight = [self._dataset.position(question.weight)] if question.weight else []
            found = self._reversals.of(
                rows.holds, rows.values, rows.weights, self._columns(rule) + weight
            )
        return {
            "reversed_by": self._dataset.names[found.column] if found else "",
            "within": found.inside if found else np.nan,
            "other_within": found.outside if found else np.nan,
            "reversal": found,
        }
