"""The search for the rules of one of a table's many outcomes, when there is no target."""

import numpy as np

from qarmine.miners.sieve.outcome import Outcome, yes_or_no
from qarmine.miners.sieve.outcome.model import Model
from qarmine.miners.sieve.outcome.worth import FURTHER_CONDITION
from qarmine.miners.sieve.prepare.bins import filled_in, rows_of
from qarmine.miners.sieve.refine.search import GROWN, MOST_ROWS, Draft, Setting, TargetSearch
from qarmine.miners.sieve.select.finding import Candidate, Finding
from qarmine.rules.answers.reversals import Reversals


class OpenSearch(TargetSearch):
    """Without a target, a number is no outcome as a whole. Its first rule cuts it in two."""

    is_sharp = True

    def __init__(
        self,
        setting: Setting,
        outcome: Outcome,
        interactions: list[np.ndarray],
        promise: float,
        reversals: Reversals,
    ) -> None:
        super().__init__(setting, outcome, interactions)
        self.promise, self._whole, self._reversals = promise, outcome, reversals
        self._stated: dict[Candidate, Draft] = {}

    def candidates(self, chosen: list[Candidate]) -> list[Candidate]:
        """Two columns stand across the arrow from each other for one outcome only."""
        table = self._setting.table
        others = [own for own in chosen if own not in self._taken]
        barred = {own.result for own in others if self.result in own.causes}
        barred.update(*(own.causes for own in others if own.result == self.result))
        if self._found is None or any(own.causes & barred for own in self._found[:1]):
            is_barred = np.isin(table.topics, list(barred))
            self._found = self._search(table.causes_of(self._whole.column) & ~is_barred)
            self.promise = self._found[0].worth if self._found else 0
        return [own for own in self._found if not own.causes & barred]

    def test(self, candidate: Candidate) -> Finding | None:
        """A rule on two sides of a cut is told of the side that has more rows without a rule."""
        draft, setting = candidate.rule, self._setting
        if len(draft.terms) == 1 and self._whole.is_number:
            mirror = draft.mirror()
            is_narrow = setting.table.share_of(setting.bins, mirror.terms) <= MOST_ROWS
            if is_narrow and self._n_uncovered(mirror) > self._n_uncovered(draft):
                draft = mirror
        self._stated[candidate] = draft
        finding = setting.tester.test(*draft)
        if finding is None or not (finding.is_confirmed or self._is_plain(draft)):
            return None
        return None if setting.tester.comparison.is_plain and self._is_indirect(draft) else finding

    def take(self, candidate: Candidate) -> None:
        if not self._taken:
            self._aim_at(candidate.rule.outcome)
        super().take(candidate)
        self._setting.is_covered[self._cover(self._stated[candidate])] = True
        self.promise = candidate.worth / 2

    def _aim_at(self, outcome: Outcome) -> None:
        self._outcome, self._model = outcome, self._model_of(outcome)

    def _search(self, is_free: np.ndarray) -> list[Candidate]:
        setting, is_uncut = self._setting, self._whole.is_number and not self._taken
        if not self._taken:
            self._aim_at(self._whole)
        columns = setting.best_columns(self._model, is_free, GROWN)
        if is_uncut and columns:
            self._cut_by(setting.grow(self._model, is_free, columns[0], 1, 1)[0][1])
        found = self._ranked(self._grown_from(is_free, columns))
        if is_uncut and found:  # the cut and the best antecedent are fitted to each other once more
            self._cut_by(terms := found[0].rule.terms)
            found = self._ranked(found + self._grown(is_free, terms.copy(), len(terms)))
        return list(filter(self._is_news, found))

    def _cut_by(self, terms: np.ndarray) -> None:
        """Aim at the part of the number that tells most about an antecedent."""
        setting, column = self._setting, self._whole.column
        is_known = filled_in(setting.bins, terms["column"])
        model = Model(np.where(is_known, rows_of(setting.bins, terms), np.nan), is_number=False)
        ((_, term),) = setting.grow(model, setting.table.antecedents, column, 1, 1)
        if term["stop"][0]:
            self._aim_at(yes_or_no(setting.bins, term))

    def _candidate(self, worth: float, draft: Draft) -> Candidate:
        """A number's bound is one more part for a reader to take in."""
        return super()._candidate(worth * (1 - FURTHER_CONDITION * self._whole.is_number), draft)

    def _is_news(self, candidate: Candidate) -> bool:
        """A rule must single out some rows. A column explains an outcome again only in others.

        Beside another condition, a blank mostly tells who was asked, so it must stand alone.
        """
        bins, draft = self._setting.bins, candidate.rule
        is_blankness = self._setting.table.relations.is_blankness
        if len(draft.terms) > 1 and any(map(is_blankness, draft.terms["column"])):
            return False
        holds = rows_of(bins, draft.terms)
        if draft.outcome.is_number or np.count_nonzero(holds) > MOST_ROWS * len(holds):
            return False
        related = (own.rule for own in self._taken if own.causes & candidate.causes)
        return not any(
            own.sign != draft.sign or (holds & rows_of(bins, own.terms)).any() for own in related
        )

    def _is_plain(self, draft: Draft) -> bool:
        """On a few groups or a series, a second condition or bound only fits their accidents."""
        bounds = (own for own in (draft.terms, draft.outcome.term) if own is not None)
        return len(draft.terms) == 1 and not any(own["start"].any() for own in bounds)

    def _is_indirect(self, draft: Draft) -> bool:
        """Say whether another column explains a rule away. Its own rules then tell more."""
        setting, (outcome, terms, _) = self._setting, draft
        bins, columns = setting.bins, np.append(terms["column"], outcome.column)
        is_known = filled_in(bins, columns).astype(float)
        values = outcome.values.take(bins.fine[outcome.column])
        own = [setting.table.features[column].source for column in columns]
        return bool(self._reversals.of(rows_of(bins, terms), values, is_known, own))

    def _cover(self, draft: Draft) -> np.ndarray:
        """Mark the searched rows that satisfy both sides of a rule."""
        bins, (outcome, terms, sign) = self._setting.bins, draft
        return rows_of(bins, terms) & (outcome.values == (sign > 0)).take(bins.fine[outcome.column])

    def _n_uncovered(self, draft: Draft) -> int:
        return int(np.count_nonzero(self._cover(draft) & ~self._setting.is_covered))
