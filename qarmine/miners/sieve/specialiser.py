"""Step 3: growing drafts into rules, by refining them and adding conditions while these pay."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np

from qarmine.miners.sieve.candidates import CONDITION_COST, Candidate, Tester
from qarmine.miners.sieve.grid import TERM, joined, key_of
from qarmine.miners.sieve.matches import Residuals
from qarmine.miners.sieve.merit import NOVELTY
from qarmine.miners.sieve.refiner import Refiner
from qarmine.miners.sieve.table import Table
from qarmine.threads import in_threads

Draft = tuple[np.ndarray, int]  # terms, and the goal to refine them for

_NOVELTY_COST = 0.05  # the share by which a further condition must raise a draft's novelty
_UNREFINED = 0.8  # the share of the draft's novelty that it must reach before it is refined


class Specialiser:
    """Grows drafts in some `rows` of a table. Its `tester` tests them on all rows."""

    def __init__(
        self,
        table: Table,
        rows: np.ndarray | slice,
        max_length: int,
        alpha: float,
        has_target: bool,
    ) -> None:
        self.table, self.rows, self.max_length = table, rows, max_length
        grid = table.grid.take_rows(rows) if isinstance(rows, np.ndarray) else table.grid
        self._refiner = Refiner(table, grid, has_target)
        self.sample = self._refiner.sample
        self.tester = Tester(table, grid, self._refiner, max_length, alpha)
        self.is_retired = np.zeros(len(table.columns), bool)  # no new rule may use these columns
        self._grown: set[object] = set()

    def aim_at(self, residuals: Residuals) -> None:
        """Set what the goal of novelty is to explain. Every draft may then be grown again."""
        self._refiner.aim_at(residuals)
        self._grown.clear()

    def retire_families(self, columns: np.ndarray) -> None:
        """Use from now on none of the other columns that move together with these."""
        families = self.table.relations.families
        self.is_retired |= np.isin(families, families[columns])
        self.is_retired[columns] = False

    def further_terms(self, draft: np.ndarray, goal: int) -> tuple[np.ndarray, np.ndarray]:
        """Give the best further term on each free column, best first, and the merits."""
        columns = self.table.free_columns(draft["column"])
        columns = columns[~self.is_retired[columns]]
        terms = np.zeros(len(columns), TERM)
        terms["column"] = columns
        merits = self._refiner.find_terms(draft, goal, terms)
        order = np.argsort(-merits, kind="stable")
        return terms.take(order), merits[order]

    def grow(self, drafts: Iterable[Draft]) -> Iterator[Candidate]:
        """Grow each draft, and yield the stages of it that pass the quick test.

        A draft stops at a stage that an earlier one has reached. Threads may notice that late, so
        it is checked again here, in order, and their number changes no result.
        """

        def new_stages(draft: Draft) -> list[Draft]:
            return list(takewhile(self._is_new, self._stages(*draft)))

        for stages in in_threads(new_stages, drafts, self.sample.bins.size):
            for terms, goal in takewhile(self._is_new, stages):
                self._grown.add((goal, key_of(terms)))
                if rule := self.tester.tested(terms, goal):
                    yield rule

    def _is_new(self, stage: Draft) -> bool:
        terms, goal = stage
        return (goal, key_of(terms)) not in self._grown

    def _stages(self, draft: np.ndarray, goal: int) -> Iterator[Draft]:
        """Yield a draft once refined, and again with each further condition that pays."""
        draft = draft.copy()
        merit = self._refiner.refine(draft, goal)
        while True:
            yield draft, goal
            if goal == NOVELTY:
                to_beat, to_beat_unrefined = merit * (1 + _NOVELTY_COST), _UNREFINED * merit
            else:
                to_beat, to_beat_unrefined = merit + CONDITION_COST, merit
            if len(draft) == self.max_length or to_beat >= 1:
                return
            terms, merits = self.further_terms(draft, goal)
            if not len(terms) or merits[0] <= to_beat_unrefined:
                return
            draft = joined(draft, terms[:1])
            merit = self._refiner.refine(draft, goal)
            if merit < to_beat:
                return
