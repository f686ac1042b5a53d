"""How a rule's rows are compared with the others: plainly, or with weights, controls or arms."""

from collections.abc import Callable
from functools import cache

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.miners.sieve.outcome import Outcome, yes_or_no
from qarmine.miners.sieve.outcome.counts import Split
from qarmine.miners.sieve.outcome.model import Model
from qarmine.miners.sieve.prepare.bins import Bins, new_terms
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.profiling.contrast import Contrast, Design
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.dependence.statistics import dot
from qarmine.rules.answers.design import columns_of, design_of, with_mix

# Gives the log of a p-value, from the number of a test in a `Split` and a design effect.
Tests = Callable[[int, float], float]


class Comparison:
    """The plain comparison, in which counts tell all. `bins` has the rows that are searched."""

    is_plain, is_of_change = True, False

    def __init__(self, table: Prepared, bins: Bins) -> None:
        self._table, self._bins = table, bins
        self._latest: tuple[Outcome, Contrast] | None = None

    def asked(self, outcome: Outcome) -> Outcome:
        return outcome

    def model_of(self, outcome: Outcome, is_sharp: bool) -> Model:
        values = outcome.values.take(self._bins.fine[outcome.column])
        return Model(values, outcome.is_number, is_sharp=is_sharp and not outcome.is_number)

    def tests(self, outcome: Outcome, split: Split, sign: int) -> Tests:
        return lambda test, effect: outcome.log_p(split.inside, split.others[test], sign, effect)

    def consequent(self, outcome: Outcome, split: Split, sign: int) -> np.ndarray:
        return outcome.consequent(self._bins, split.inside, split.others[0], sign)

    def side(self, outcome: Outcome, stated: Side) -> Side:
        """Give what stands for a rule's consequent when its design effect is measured."""
        return stated

    def contrast(self, outcome: Outcome) -> Contrast:
        """Give what compares all of the table's rows by an outcome. The last one is kept."""
        if self._latest is None or self._latest[0] is not outcome:
            self._latest = outcome, Contrast(self._design_for(outcome), self._values(outcome))
        return self._latest[1]

    def _design_for(self, outcome: Outcome) -> Design:
        return Design(np.ones(self._table.bins.shape[1]))

    def _values(self, outcome: Outcome) -> np.ndarray:
        return outcome.values.take(self._table.bins[outcome.column])


class AskedComparison(Comparison):
    """The comparison of a question, by a `Contrast`. The searched `rows` are given."""

    is_plain = False

    def __init__(self, table: Prepared, bins: Bins, rows: np.ndarray, task: Task) -> None:
        super().__init__(table, bins)
        self._rows, self._task = rows, task
        self._design = design_of(task.question, task.dataset)
        self.is_of_change = self._design.arms is not None
        self._designs: dict[Outcome, Design] = {}

    def asked(self, outcome: Outcome) -> Outcome:
        """A change may go either way. Of two classes, it is told of the later, such as yes."""
        if not self.is_of_change or outcome.term is None:
            return outcome
        has_two = self._bins.n_fine[outcome.column] == 2
        later = new_terms(self._bins, (outcome.column, 1, 2, 0))
        return yes_or_no(self._bins, later if has_two else outcome.term)

    def model_of(self, outcome: Outcome, is_sharp: bool) -> Model:
        """The weights sum to the effective number of rows, so that they add no evidence."""
        design = self._design_for(outcome).take(self._rows)
        values = outcome.values.take(self._bins.fine[outcome.column])
        weights = design.weights * ~np.isnan(values)
        weights *= dot(weights, weights > 0) / (dot(weights, weights) or 1)
        if design.only_weighs:
            is_sharp &= not outcome.is_number
            return Model(values, outcome.is_number, weights, is_sharp=is_sharp)
        values, precisions = Contrast(design, values).to_search()
        return Model(values, True, weights * precisions)

    def tests(self, outcome: Outcome, split: Split, sign: int) -> Tests:
        difference = cache(lambda test: self.contrast(outcome).of(*split.rows(test)))
        return lambda test, effect: difference(test).log_p(sign, effect)

    def consequent(self, outcome: Outcome, split: Split, sign: int) -> np.ndarray:
        """Where the plain counts may point the other way, a number is cut near its median."""
        if self._design.only_weighs:
            return super().consequent(outcome, split, sign)
        sign, sizes = 1 if self.is_of_change else sign, split.inside + split.others[0]
        is_high = 2 * np.cumsum(sizes) - sizes > sizes.sum()
        halves = sizes * (is_high == (sign > 0)), sizes * (is_high != (sign > 0))
        return outcome.consequent(self._bins, *halves, sign)

    def side(self, outcome: Outcome, stated: Side) -> Side:
        return self.contrast(outcome).standing_for(stated)

    def _design_for(self, outcome: Outcome) -> Design:
        if not self.is_of_change:
            return self._design
        if outcome not in self._designs:
            question, dataset = self._task.question, self._task.dataset
            barred = [self._table.features[outcome.column].source, *columns_of(question, dataset)]
            design, _ = with_mix(self._design, dataset, self._values(outcome), barred)
            self._designs = {outcome: design}
        return self._designs[outcome]
