"""The search for the rules of one outcome of a table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qarmine.core.bitmap import as_bitmaps
from qarmine.miners.sieve.outcome import Outcome
from qarmine.miners.sieve.outcome.model import Model
from qarmine.miners.sieve.prepare.bins import Bins, negation, new_terms, rows_of
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.refine.growth import grow, screen_columns
from qarmine.miners.sieve.refine.terms import new_scratch
from qarmine.miners.sieve.select.finding import Candidate, Finding
from qarmine.miners.sieve.significance.tester import Tester
from qarmine.threads import in_threads

_SCREENED = 5  # the best columns of the screening, that each give a rule of one term
GROWN = 2  # of those, the best that get further terms
_LEAST_SHARE = 0.003  # of the worth of an outcome's first rule, that a later one must have
_TURNED = 0.7  # the share of its worth that a rule on the commoner of two classes keeps
MOST_ROWS = 0.65  # the share that an antecedent may cover, where it can be chosen


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the searches of one table share. `bins` has the rows that are searched."""

    table: Prepared
    bins: Bins
    tester: Tester
    max_terms: int
    is_covered: np.ndarray  # by a rule so far, for each searched row

    def best_columns(self, model: Model, is_free: np.ndarray, most: int) -> list[int]:
        """List the free columns that promise to explain most of what a model leaves."""
        work = new_scratch(self.bins, model.residuals)
        screen_columns(self.bins, model.residuals, work, is_free)
        order = np.argsort(-work.gains, kind="stable")
        return order[is_free[order]][:most].tolist()

    def grow(
        self, model: Model, is_free: np.ndarray, seed: np.ndarray | int, sign: int, max_terms: int
    ) -> list[tuple[float, np.ndarray]]:
        """Grow an antecedent from a column or some terms, and give its worth at each length."""
        bins, families = self.bins, self.table.relations.families
        seed = new_terms(bins, (seed, 0, 1, 0)) if isinstance(seed, int) else seed
        work, levels = new_scratch(bins, model.residuals), self.tester.levels
        worths = grow(bins, model.residuals, work, levels, is_free, families, seed, sign, max_terms)
        return [(worth, work.stages[i, : i + 1]) for i, worth in enumerate(worths.tolist())]


class Draft(NamedTuple):
    """An antecedent under which an outcome is high (`sign` 1) or low (-1)."""

    outcome: Outcome
    terms: np.ndarray
    sign: int

    def mirror(self) -> "Draft":
        """Give the same finding about the other rows. There must be only one term."""
        return Draft(self.outcome, negation(self.terms), -self.sign)


class TargetSearch:
    """Grows rules on what an outcome's model leaves unexplained, from its best columns."""

    has_model = True
    is_sharp = False

    def __init__(self, setting: Setting, outcome: Outcome, interactions: list[np.ndarray]) -> None:
        self.promise, self.result = np.inf, int(setting.table.topics[outcome.column])
        self._setting, self._outcome, self._interactions = setting, outcome, interactions
        self._taken: list[Candidate] = []
        self._found: list[Candidate] | None = None

    def candidates(self, chosen: list[Candidate]) -> list[Candidate]:
        if self._found is None:
            if not self._taken:
                self._model = self._model_of(self._outcome)
            self._found = self._search(self._setting.table.causes_of(self._outcome.column))
        return self._found

    def sides(self, candidate: Candidate) -> np.ndarray:
        bins, (outcome, terms, _) = self._setting.bins, candidate.rule
        return as_bitmaps(np.array([rows_of(bins, terms), rows_of(bins, outcome.term)]))

    def test(self, candidate: Candidate) -> Finding | None:
        return self._setting.tester.test(*candidate.rule)

    def take(self, candidate: Candidate) -> None:
        self._model.add(rows_of(self._setting.bins, candidate.rule.terms))
        self._taken.append(candidate)
        self._found = None

    def _model_of(self, outcome: Outcome) -> Model:
        return self._setting.tester.comparison.model_of(outcome, self.is_sharp)

    def _search(self, is_free: np.ndarray) -> list[Candidate]:
        """Screening underrates a further bound on a column in use, so those are tried too."""
        in_use = [column for own in self._taken for column in own.rule.terms["column"].tolist()]
        columns = self._setting.best_columns(self._model, is_free, _SCREENED) + in_use
        singles = {c: self._grown(is_free, c, max_terms=1) for c in dict.fromkeys(columns)}
        best = sorted(singles, key=lambda c: -max((own.worth for own in singles[c]), default=0))
        found = [own for some in singles.values() for own in some]
        return self._ranked(found + self._grown_from(is_free, best[:GROWN]))

    def _grown_from(self, is_free: np.ndarray, columns: list[int]) -> list[Candidate]:
        """Grow rules to their full length, from some columns and from any interaction."""
        corners = [own for own in self._interactions if is_free[own["column"]].all()]
        seeds: list[np.ndarray | int] = [*corners, *columns]
        max_terms, n_cells = self._setting.max_terms, self._setting.bins.fine.size
        grown = in_threads(lambda seed: self._grown(is_free, seed, max_terms), seeds, n_cells)
        return [own for some in grown for own in some]

    def _grown(
        self, is_free: np.ndarray, seed: np.ndarray | int, max_terms: int
    ) -> list[Candidate]:
        """One term says the same both ways round, so it is grown for one sign only."""
        return [
            self._candidate(worth, Draft(self._outcome, terms, sign))
            for sign in self._outcome.signs[:max_terms]
            for worth, terms in self._setting.grow(self._model, is_free, seed, sign, max_terms)
            if worth
        ]

    def _ranked(self, found: list[Candidate]) -> list[Candidate]:
        """A change in some rows is one in all others too, so a later one must pass by its gain."""
        tester, least = self._setting.tester, 0.0
        if self._taken:
            of_test = 2 * tester.levels.single * tester.comparison.is_of_change
            least = max(_LEAST_SHARE * self._taken[0].worth, of_test)
        found = sorted((own for own in found if own.worth > least), key=lambda own: own.worth)
        distinct = {(own.rule.sign, frozenset(map(bytes, own.rule.terms))): own for own in found}
        return sorted(distinct.values(), key=lambda own: -own.worth)

    def _candidate(self, worth: float, draft: Draft) -> Candidate:
        """One term says the same both ways round. It speaks of a yes, unless that is too wide."""
        table, (outcome, terms, sign) = self._setting.table, draft
        is_even = table.is_number(outcome.column) or self._setting.tester.comparison.is_of_change
        if len(terms) == 1 and len(outcome.signs) == 2:
            draft = draft if sign > 0 else draft.mirror()
            if table.share_of(self._setting.bins, draft.terms) > (1 / 2 if is_even else MOST_ROWS):
                draft = draft.mirror()
        elif sign < 0 and not is_even:  # a reader must turn it round
            worth *= _TURNED
        causes = frozenset(table.topics[terms["column"]].tolist())
        return Candidate(worth, causes, self.result, draft)
