"""The interface for plug-ins: the data, random numbers, and compiled evaluation on a budget."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial, wraps
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from qarmine.algorithms.batch import Batch, batch_rules, check_batch, count_batch
from qarmine.algorithms.parameters import BaseParameters, MaxEvaluations
from qarmine.algorithms.task import Generations, Task
from qarmine.core import rng
from qarmine.core.compile import kernel
from qarmine.core.cover import Cover, new_cover
from qarmine.core.measures import measure_all
from qarmine.data.dataset import Attribute
from qarmine.errors import InputError, LimitError
from qarmine.rules.encode import encode
from qarmine.rules.referee import referee
from qarmine.rules.rule import Rule
from qarmine.rules.ruleset import RuleSet


class Parameters(BaseParameters):
    """A plug-in's parameters. Subclass this to add your own, each with a default."""

    max_evaluations: MaxEvaluations = 50_000


Found = Batch | Iterable[Rule]
PluginSearch = Callable[["Problem", Any], Found | Generator[Found, None, Any]]


class BudgetSpentError(LimitError):
    """A plug-in asked for evaluations that its budget does not have."""


class Problem:
    """What a plug-in's `search` is given.

    Attributes
    ----------
    dataset
        The rows to search. Its `values` have the shape (columns, rows), and are read-only.
    seed
        For a library's own random numbers; otherwise use `random`.
    target
        The position of the column that every consequent must test, or None.
    """

    def __init__(self, task: Task) -> None:
        values = task.dataset.values.view()
        values.flags.writeable = False  # the referee and later runs count on the same array
        self.dataset = replace(task.dataset, values=values)
        self.seed, self.target = task.seed, task.target
        self._task = task
        self._offered: Found | None = None
        self._offered_at = -1  # evaluations

    @property
    def remaining(self) -> int:
        """How many rules may still be evaluated. With seconds: very many, until the time is up."""
        return self._task.budget.remaining

    @property
    def until_snapshot(self) -> int:
        """How many rules may be evaluated before a snapshot is due, and `checkpoint` is wanted."""
        if due := self._task.due_snapshots:
            return min(max(due[0] - self._task.budget.spent, 1), self.remaining)
        return self.remaining

    def random(self, *shape: int) -> np.ndarray:
        """Draw numbers from [0, 1) that depend on the seed alone, on any machine."""
        numbers = np.empty(shape)
        _fill_randomly(self._task.rng, numbers.reshape(-1))
        return numbers

    def evaluate(self, rule: Rule) -> dict[str, float]:
        """Give one rule's counts n, x, y and xy and its seven measures, for one evaluation."""
        rules = encode([rule], self.dataset.attributes)
        column, negated, starts, low, high = rules.conditions
        is_plain = rules.flags is None and len(rules.attributes) == len(self.dataset.attributes)
        if not is_plain or rules.any_of or (np.diff(starts) != 1).any():  # no Batch can hold it
            self.spend(1)
            scored = referee(rules, self._task.dataset)
            scores = self._scores(np.vstack([scored.n, scored.counts]))
        else:
            side = np.repeat([Batch.ANTECEDENT, Batch.CONSEQUENT], np.diff(rules.starts))
            at = rules.items
            scores = self.evaluate_batch(Batch(column[at], side, low[at], high[at], negated[at]))
        return {name: values.item() for name, values in scores.items()}

    def evaluate_batch(self, batch: Batch) -> dict[str, np.ndarray]:
        """Like `evaluate`, with an array over the rules for each count and measure."""
        check_batch(batch, self.dataset.attributes)
        self.spend(len(batch))
        return self._scores(count_batch(batch, self._task.index, self._cover))

    def note(self, message: str) -> None:
        """Tell the user something about this run."""
        self._task.note(message)

    def record(self, name: str, value: float) -> None:
        """Add a point to a curve of your own, at the evaluations spent so far."""
        if not isinstance(name, str) or not isinstance(value, Real | np.bool_):
            raise InputError(f"record takes a name and one number, not {name!r} and {value!r}")
        self._task.curves[name].append(float(value) if math.isfinite(value) else math.nan)
        self._task.curve_evaluations[name].append(self._task.budget.spent)

    def checkpoint(self, found: Found) -> None:
        """Offer the best rules so far: for a snapshot, and as the result if the budget runs out."""
        self._offered = found = list(found) if isinstance(found, Iterator) else found
        self._offered_at = self._task.budget.spent
        self._task.report(lambda: _as_rules(found, self.dataset.attributes))

    def spend(self, n_evaluations: int) -> None:
        """Put evaluations on the meter. Call this yourself only for rules counted elsewhere."""
        budget = self._task.budget
        # Right after a checkpoint a stop loses nothing, so the miner needs no grace.
        can_stop = n_evaluations > 0 and self._offered_at == budget.spent
        if not budget.permits(n_evaluations) or (can_stop and budget.is_cut_off):
            own_limit = f"max_evaluations = {budget.total:,}"
            limit = f"its budget of {budget}" if budget.is_strict else own_limit
            raise BudgetSpentError(
                f"the miner asked for more than {limit}; it must stop when problem.remaining is 0, "
                "or offer its rules on the way with problem.checkpoint"
            )
        self._task.budget.meter["spent"] += n_evaluations

    def _scores(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        n, x, y, xy = counts
        return {"n": n, "x": x, "y": y, "xy": xy} | measure_all(n, counts[1:], self.dataset.n_rows)

    @cached_property
    def _cover(self) -> Cover:
        return new_cover(self.dataset.n_rows)


def on_a_budget(search: PluginSearch) -> Callable[[Task, Any], Generations]:
    """Turn a plug-in's `search` into an Algorithm's."""

    @wraps(search)
    def metered(task: Task, params: Parameters) -> Generations:
        problem = Problem(task)
        try:
            for found in _generations(search(problem, params)):
                problem.checkpoint(found)
                yield partial(_as_rules, problem._offered, task.dataset.attributes)
        except BudgetSpentError:
            if problem._offered is None:
                raise
            task.budget.was_refused = True
            yield partial(_as_rules, problem._offered, task.dataset.attributes)

    return metered


def _generations(found: Any) -> Iterator[Found]:
    """Give a search's rules after each generation, however it hands them over.

    It may return them, yield them one by one, or yield all that it has now and then.
    """
    if not isinstance(found, Generator):
        yield found
        return
    with closing(found):
        first: Any = next(found, [])
        if isinstance(first, Rule):
            yield [first, *found]
        else:
            yield from chain([first], found)


def _as_rules(found: Found | None, attributes: tuple[Attribute, ...]) -> RuleSet:
    if isinstance(found, Batch):
        return batch_rules(found, attributes)
    if not isinstance(found, Iterable):
        raise InputError(f"search must return a Batch or a list of Rules, not {found!r}")
    return encode(found, attributes)


@kernel
def _fill_randomly(state: rng.Rng, numbers: np.ndarray) -> None:
    for i in range(len(numbers)):
        numbers[i] = rng.random(state)
