"""The candidates for rules without a target: their worth, and which repeat each other.

A rule's *cover* is the rows that satisfy both its sides, and its *mirror* those that satisfy
neither. Columns that move together count as one here: their family stands for them.
"""

import math

import numpy as np

from qarmine.core.bitmap import as_bitmaps
from qarmine.miners.sieve.candidates import Candidate
from qarmine.miners.sieve.drafts import outcome_ranks
from qarmine.miners.sieve.grid import Term
from qarmine.miners.sieve.matches import ANTECEDENT, CONSEQUENT, NO_TERMS, passing
from qarmine.miners.sieve.table import Table
from qarmine.miners.sieve.wording import are_negations

# A rule's strength, as a share of the first rule's:
_STRONG = 0.8  # from here it is reported even if it brings no new column and few new rows
WEAK = 0.45  # below this it is not reported at all
_AS_GOOD = {2: 0.85, 3: 0.7}  # by length: a rephrasing this strong may stand in for a rule

# The overlap of two covers:
_SAME_ROWS = 0.85  # the Jaccard index from which any two rules say the same
_NESTED = 0.8  # the share of the smaller from which two related rules do
_STANDS_IN = 0.6  # the Jaccard index from which a weaker rule only stands in for another
_REPHRASED = 0.7  # the Jaccard index from which two phrasings are one finding

# What a rule must have:
_LEAST_CERTAINTY = 0.4  # as a share of its strength: with less it barely beats the base rate
_NEARLY_ALL = 0.7  # of the rows; if both its sides have more, it barely does so too
_ROWS_OF_A_REPEAT = 0.12  # the share that a second rule on the same columns must cover anew
_MOST_ROWS = 0.6  # in an antecedent that is preferred for being about the rarer class

# The parts of a rule's worth, besides its strength:
_CERTAINTY_WEIGHT = 0.25
_NEW_ROWS_WEIGHT = 0.35  # for rows that no chosen rule covers ...
_MANY_NEW_ROWS = 0.33  # ... which this share of all rows earns in full

# Factors on its worth:
_LIKELY_OUTCOME = 1.1  # for a rule about the last column, if that holds labels
_NEGATION_DISCOUNT = 0.93  # for each "not", and for a set or a band as the outcome
_OUTCOME_DISCOUNT = 0.95  # for each chosen rule about the same column
_COMMON_OUTCOME = 0.65  # it loses the share of the rows by which its consequent is commoner


class Pool:
    """The candidates as arrays, how they relate to each other, and which may still be chosen.

    Methods take and give a rule as its position in `rules`.
    """

    def __init__(self, table: Table, rules: list[Candidate]) -> None:
        self.rules = rules
        self._strengths = np.array([rule.strength for rule in rules])
        self._evidence = np.array([rule.evidence for rule in rules])

        # Their rows, as bitmaps.
        failures = np.array([rule.failures for rule in rules])
        sides = NO_TERMS, ANTECEDENT, CONSEQUENT
        judged, x, y = (as_bitmaps(passing(failures, side)) for side in sides)
        self._consequents, self._covers, self._mirrors = y, x & y, judged & ~x & ~y
        self._sizes, self._n_rows = _count(self._covers), failures.shape[1]

        # Their columns. `_uses` has the shape (rules, families), and `_outcomes` indexes families.
        tested = [table.relations.families[rule.terms["column"]] for rule in rules]
        families = np.unique(np.concatenate(tested))
        self._uses = np.zeros((len(rules), len(families)), bool)
        for uses, of_rule in zip(self._uses, tested, strict=True):
            uses[families.searchsorted(of_rule)] = True
        outcomes = [rule.terms["column"][0] for rule in rules]
        self._outcomes = families.searchsorted(table.relations.families[outcomes])
        self._ranks = outcome_ranks(table.grid)[outcomes]
        self._has_classes = table.grid.columns["n_labels"][outcomes] > 0
        self._is_binary = table.grid.columns["n_bins"][outcomes] == 2

        # How well they read.
        shares = np.array([_count(x), _count(y)]) / np.maximum(_count(judged), 1)
        self._is_for_rarer = np.array([_is_for_rarer(table, rule.terms[0]) for rule in rules])
        self._is_for_rarer &= shares[0] <= _MOST_ROWS
        self._worth = np.array([_worth(table, *each) for each in zip(rules, *shares, strict=True)])
        self._worth[self._ranks > 1] *= _LIKELY_OUTCOME

        # What changes as rules are taken.
        self.is_open = self._worth > 0
        self._is_repeat = np.zeros(len(rules), bool)  # it has the columns of a chosen rule
        self._must_cover = np.zeros(len(rules), bool)  # it is allowed only for many new rows
        self._uncovered = ~np.zeros_like(x[0])
        self._is_unmentioned = np.ones(len(families), bool)
        self._first_strength = 0.0

    def worthiest(self) -> int | None:
        """Close the rules that are too weak by now, and give the one to take next, if any.

        A rule on just the columns of an earlier one waits until no other is left.
        """
        n_new = _count(self._covers & self._uncovered)
        is_news = (2 * n_new > self._sizes) | (self._uses & self._is_unmentioned).any(axis=1)
        self.is_open &= self._strengths >= np.where(is_news, WEAK, _STRONG) * self._first_strength
        self.is_open &= ~self._must_cover | (n_new >= _ROWS_OF_A_REPEAT * self._n_rows)
        if not self.is_open.any():
            return None
        is_fresh = self.is_open & ~self._is_repeat
        is_open = is_fresh if is_fresh.any() else self.is_open
        for_new_rows = _NEW_ROWS_WEIGHT * np.minimum(n_new / self._n_rows / _MANY_NEW_ROWS, 1)
        gains = np.where(is_open, self._worth * (1 - _NEW_ROWS_WEIGHT + for_new_rows), -np.inf)
        rule = self._without_stand_ins(int(gains.argmax()))
        return self._for_rarer_class(self._best_phrasing(rule, is_open), is_open)

    def take(self, rule: int) -> None:
        """Count a rule as chosen, and close those that it makes redundant."""
        self.is_open &= ~self._redundant_with(rule)
        self.is_open[rule] = False

        # A rule on the same columns must now cover many new rows, unless it is another way to the
        # same outcome or is about another class.
        is_about_same = self._outcomes == self._outcomes[rule]
        agreement = _jaccard(self._consequents, self._consequents[rule])
        is_other_class = self._has_classes & (agreement == 0)
        is_sibling = is_about_same & ((agreement >= _REPHRASED) | is_other_class)
        self._is_repeat |= self._on_columns_of(rule)
        self._must_cover |= self._on_columns_of(rule) & ~is_sibling

        self._worth[is_about_same] *= _OUTCOME_DISCOUNT
        self._uncovered &= ~self._covers[rule]
        self._is_unmentioned &= ~self._uses[rule]
        self._first_strength = self._first_strength or self._strengths[rule]

    def _on_columns_of(self, rule: int) -> np.ndarray:
        return (self._uses == self._uses[rule]).all(axis=1)

    def _without_stand_ins(self, rule: int) -> int:
        """Prefer a rule that explains the same outcome, on much the same rows, better in every way.

        A column that merely follows the true one must not win for being new to the reader.
        """
        is_better = self.is_open & (self._outcomes == self._outcomes[rule])
        is_better &= ~self._on_columns_of(rule) & ~self._must_cover
        is_better &= self._strengths > self._strengths[rule]
        is_better &= self._evidence > self._evidence[rule]
        is_better &= _jaccard(self._covers, self._covers[rule]) >= _STANDS_IN
        if not is_better.any():
            return rule
        return int(np.where(is_better, self._evidence, -np.inf).argmax())

    def _best_phrasing(self, rule: int, is_open: np.ndarray) -> int:
        """Prefer the same finding with a label as its outcome, at the bounds that fit that best."""
        as_good = _AS_GOOD[min(len(self.rules[rule].terms), 3)] * self._strengths[rule]
        is_rival = is_open & (self._ranks > 0) & (self._strengths >= as_good)
        is_rival &= self._on_columns_of(rule)
        is_rival &= _jaccard(self._covers, self._covers[rule]) >= _REPHRASED
        if not is_rival.any():
            return rule
        return int(np.where(is_rival, 2 * self._ranks + self._evidence, -np.inf).argmax())

    def _for_rarer_class(self, rule: int, is_open: np.ndarray) -> int:
        """Of two classes, prefer the finding's mirror image if that is about the rarer."""
        is_rival = is_open & self._is_for_rarer & (self._outcomes == self._outcomes[rule])
        is_rival &= self._on_columns_of(rule) & (self._strengths >= _STRONG * self._strengths[rule])
        if self._is_for_rarer[rule] or not is_rival.any():
            return rule
        return int(np.where(is_rival, self._evidence, -np.inf).argmax())

    def _redundant_with(self, rule: int) -> np.ndarray:
        """Mark the rules that would only repeat one.

        Those are any with the same rows, its converse, and a related rule that is its mirror image
        or is nested with it. Rules are related if they share their outcome's column, or any two
        columns.
        """
        covers, cover, mirror = self._covers, self._covers[rule], self._mirrors[rule]
        is_about_same = self._outcomes == self._outcomes[rule]
        is_related = is_about_same | ((self._uses & self._uses[rule]).sum(axis=1) > 1)
        is_converse = (
            ~is_about_same & self._uses[:, self._outcomes[rule]] & self._uses[rule, self._outcomes]
        )
        is_mirror = _jaccard(covers, mirror) >= _REPHRASED
        if self._is_binary[rule]:
            is_mirror |= self._on_columns_of(rule) & (_nesting(covers, mirror) >= _NESTED)
        is_within = is_related & (is_mirror | (_nesting(covers, cover) >= _NESTED))
        return (_jaccard(covers, cover) >= _SAME_ROWS) | is_within | is_converse


def _worth(table: Table, rule: Candidate, x_share: float, y_share: float) -> float:
    """Weigh a rule's strength by how well it reads. It is 0 if its mirror image says it better."""
    certainty = min(rule.strength, rule.certainty)
    negations = are_negations(rule.terms, table.columns, table.cuts)
    says_little = (
        certainty < _LEAST_CERTAINTY * rule.strength or min(x_share, y_share) > _NEARLY_ALL
    )
    if says_little or (negations[0] and any(negations[1:])):
        return 0.0
    n_flaws = sum(negations) + table.is_long(rule.terms[0])
    worth = (1 - _CERTAINTY_WEIGHT) * rule.strength + _CERTAINTY_WEIGHT * certainty
    worth *= math.prod([_NEGATION_DISCOUNT] * n_flaws)  # not `**`, which varies by machine
    return worth * min(1, 1 + _COMMON_OUTCOME - y_share)


def _is_for_rarer(table: Table, consequent: Term) -> bool:
    """Say whether a consequent is the rarer of two classes."""
    column = consequent["column"]
    is_binary = table.cuts[column].n_bins == 2
    return is_binary and consequent["start"] ^ consequent["negated"] == table.rarer_bin(column)


def _jaccard(bitmaps: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Give the rows that each bitmap shares with another, as a share of the rows of either."""
    return _count(bitmaps & other) / np.maximum(_count(bitmaps | other), 1)


def _nesting(bitmaps: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Give the rows that each bitmap shares with another, as a share of the smaller of the two."""
    return _count(bitmaps & other) / np.maximum(np.minimum(_count(bitmaps), _count(other)), 1)


def _count(bitmaps: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bitmaps).sum(axis=-1, dtype=np.int64)
