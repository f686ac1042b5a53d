"""What a miner is given: the data, random numbers, a budget, and ways to report on its way."""

from collections import defaultdict
from collections.abc import Callable, Generator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qarmine.algorithms.budget import Budget
from qarmine.algorithms.clock import Replay, TimedBudget
from qarmine.compiling.stopwatch import Stopwatch
from qarmine.core.index import Index, build_index
from qarmine.core.rng import new_rng
from qarmine.data.dataset import Attribute, Dataset
from qarmine.rules.question import PLAIN
from qarmine.rules.ruleset import Conditions, RuleSet

Rules = RuleSet | Callable[[], RuleSet]  # a function is called only if the rules are needed
Generations = Generator[Rules, None, None]

NO, YES = 0, 1  # the labels of the target's column, if the target is an outcome

_indexes: WeakKeyDictionary[Dataset, Index] = WeakKeyDictionary()


class Allowance(NamedTuple):
    """An experiment's budget, in evaluations or seconds. With `replay`, no clock is read."""

    evaluations: int | None = None
    seconds: float | None = None
    replay: Replay | None = None


class Task:
    """One run's view of its dataset.

    Attributes
    ----------
    target
        The position of the column that every consequent must test, if the user chose one.
    question
        All that the user asks: the target as it was given, and any weights, controls and arms.
    whole_target
        If the user chose an outcome, such as `price >= 300000`, the target column holds only
        `NO` and `YES`. This is then the column as it was: attribute, position and cells.
    rng
        The state for the functions of `qarmine.core.rng`. It depends on the seed alone.
    report
        Hands the driver the current rules, for a miner that keeps its own loop and cannot yield.
    due_snapshots
        The numbers of evaluations at which the driver has yet to keep the rules, ascending.
    why_empty
        A miner that finds no rules may give the reason here.
    why_no_more
        The same, for fewer rules than were asked for.
    may_cut, was_cut
        Whether too long a list of rules may still be cut to its best, and whether it was.
    """

    def __init__(
        self,
        dataset: Dataset,
        seed: int,
        target: int | None = None,
        budget: int | Allowance | None = None,
    ) -> None:
        self.dataset, self.seed, self.target = dataset, seed, target
        self.rng, self.stopwatch = new_rng(seed), Stopwatch()
        if not isinstance(budget, Allowance):
            self.budget = Budget(dataset, budget)
        elif budget.seconds:
            self.budget = TimedBudget(dataset, budget.seconds, self.stopwatch, budget.replay)
        else:
            self.budget = Budget(dataset, budget.evaluations, is_strict=True)
        self.question = PLAIN
        self.due_snapshots: list[int] = []
        self.whole_target: tuple[Attribute, int, np.ndarray] | None = None
        self.report: Callable[[Rules], None] = lambda rules: None
        self.notes: list[str] = []
        self.why_empty = self.why_no_more = ""
        self.may_cut = self.was_cut = False
        self.curves: dict[str, list[float]] = defaultdict(list)
        self.curve_evaluations: dict[str, list[int]] = defaultdict(list)

    @property
    def has_outcome(self) -> bool:
        """Whether the target is an outcome, so that only rules that predict `YES` are wanted."""
        return self.whole_target is not None

    def may_follow(self, items: Conditions) -> np.ndarray:
        """Mark the items, each one label or one bin, that the target allows in a consequent."""
        if self.target is None:
            return np.ones(len(items.column), bool)
        is_on_target = items.column == self.target
        return is_on_target & (items.low == YES) if self.has_outcome else is_on_target

    @property
    def index(self) -> Index:
        """The row index. It is built once for a dataset, and not in any run's time."""
        if self.dataset not in _indexes:
            with self.stopwatch.paused():
                _indexes[self.dataset] = build_index(self.dataset)
        return _indexes[self.dataset]

    def note(self, message: str) -> None:
        """Tell the user something about this run, once."""
        if message not in self.notes:
            self.notes.append(message)
