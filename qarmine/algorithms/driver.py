"""The driver: it runs any miner's search, stops it, and has the referee count its rules."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from qarmine import progress
from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.clock import TimedBudget
from qarmine.algorithms.constraints.targets import (
    about_column,
    about_condition,
    find_target,
    varies,
)
from qarmine.algorithms.cutting import MOST_GIVEN, within_limit
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Allowance, Generations, Rules, Task
from qarmine.compiling.interrupts import plain_interrupts
from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.rules.answers.design import checked, notes_on
from qarmine.rules.collection import RuleCollection
from qarmine.rules.encode import encode
from qarmine.rules.question import PLAIN, Question
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.referee.tautologies import find_tautologies
from qarmine.rules.ruleset import RuleSet
from qarmine.wording import counted

_NEARLY_ALL = 0.9  # of a budget; a miner may stop when too little is left for a generation


@dataclass(frozen=True, eq=False, repr=False)
class Mined(RuleCollection):
    """The rules of a run: a `RuleCollection` that knows how it was found.

    `seconds` covers the search and the recount, but neither compiling nor the row index;
    `search_seconds` leaves out the recount too.
    `snapshots` pairs a number of evaluations with the rules that the search held then.
    `n_tautologies` were dropped, as their consequent follows from their antecedent by form alone.
    Under an experiment's budget, `stop` is "budget" or "converged", and `clock` lets a timed run be
    repeated.
    """

    algorithm: Algorithm
    parameters: BaseParameters
    seed: int
    seconds: float
    search_seconds: float
    evaluations: int
    snapshots: list[tuple[int, ScoredRules]]
    curves: dict[str, list[float]]
    curve_evaluations: dict[str, list[int]]
    n_tautologies: int
    stop: str
    clock: str


def run_algorithm(
    dataset: Dataset,
    algorithm: Algorithm,
    parameters: BaseParameters,
    seed: int,
    *,
    target: str | None = None,
    question: Question = PLAIN,
    top: int | None = None,
    allowance: Allowance | None = None,
    snapshots: Iterable[int] = (),
    may_cut: bool = False,
) -> Mined:
    """Search and recount.

    A `question` adds weights, controls or arms to the target. An `allowance` takes the place of
    `max_evaluations`. `snapshots` are the numbers of evaluations at which to keep the rules.
    """
    check_minable(dataset)
    aim, searched = (None, dataset) if target is None else find_target(dataset, target)
    budget = getattr(parameters, "max_evaluations", None) or algorithm.default_budget(dataset)
    task = Task(searched, seed, aim.column if aim else None, allowance or budget)
    task.question = checked(replace(question, target=target), dataset)
    task.notes += notes_on(question, dataset)
    task.due_snapshots, task.may_cut = sorted(snapshots), may_cut
    if allowance:
        parameters = parameters.model_copy(update={"max_evaluations": task.budget.total})
    if aim and aim.condition:
        task.whole_target = dataset.attributes[aim.column], aim.column, dataset.cells(aim.column)

    def admitted(rules: RuleSet) -> RuleSet:
        if aim and aim.condition:
            rules = about_condition(rules, aim, dataset)
        elif aim and not algorithm.aims_at_target:
            rules = about_column(rules, aim.column)
        if rules.unconfirmed is not None:
            rules = replace(rules, unconfirmed=admitted(rules.unconfirmed))
        return replace(rules.settled(dataset), question=task.question)

    driver = _Driver(task, dataset, admitted)
    with task.stopwatch.running(), plain_interrupts(), progress.step("searching"):
        scored = driver.run(algorithm, parameters)
        if task.was_cut or (top is not None and top < len(scored)):
            most = top or MOST_GIVEN
            best = np.arange(most) if algorithm.ranks_rules else _by_performance(scored)[:most]
            scored = referee(scored.rules.take(best), dataset)
    return Mined(
        **vars(scored),
        algorithm=algorithm,
        parameters=parameters,
        seed=seed,
        seconds=task.stopwatch.seconds,
        search_seconds=driver.search_seconds,
        evaluations=task.budget.spent,
        notes=task.notes + _closing_notes(algorithm, task, driver, scored, top),
        inputs=(*dataset.files, *algorithm.files),
        snapshots=driver.snapshots,
        curves=dict(task.curves),
        curve_evaluations=dict(task.curve_evaluations),
        n_tautologies=driver.n_tautologies,
        stop=driver.stop,
        clock=task.budget.clock if isinstance(task.budget, TimedBudget) else "",
    )


class _Driver:
    """One run under way. `admit` turns the miner's rules into those that the user asked for."""

    def __init__(self, task: Task, dataset: Dataset, admit: Callable[[RuleSet], RuleSet]) -> None:
        self._task, self._dataset, self._admit = task, dataset, admit
        self.n_tautologies = 0
        self.stop = ""
        self.search_seconds = 0.0
        self.snapshots: list[tuple[int, ScoredRules]] = []

    def run(self, algorithm: Algorithm, parameters: BaseParameters) -> ScoredRules:
        """Let the miner go on until its budget is spent or it ends, and count its last rules."""
        self._task.report = self._after_generation
        self._await_snapshot()
        found = within_limit(algorithm.search, self._task, parameters)
        rules = found if isinstance(found, RuleSet) else self._follow(found)
        with self._task.stopwatch.paused():
            self.search_seconds = self._task.stopwatch.seconds
        if (budget := self._task.budget).is_strict:
            is_spent = budget.was_refused or budget.has_used(_NEARLY_ALL)
            self.stop = "budget" if is_spent else "converged"
        return self._counted(rules)

    def _follow(self, generations: Generations) -> Rules:
        """Take generations until the run ends, and give the last one's rules."""
        rules: Rules = partial(encode, [], self._task.dataset.attributes)
        with closing(generations):
            for rules in generations:
                self._after_generation(rules)
                if self._task.budget.ends_run():
                    break
        return rules

    def _after_generation(self, rules: Rules) -> None:
        task, budget = self._task, self._task.budget
        progress.advance(budget.progress)
        if task.due_snapshots and budget.spent >= task.due_snapshots[0]:
            task.due_snapshots = [due for due in task.due_snapshots if due > budget.spent]
            with task.stopwatch.paused():
                self.snapshots.append((budget.spent, self._counted(rules)))
            self._await_snapshot()

    def _await_snapshot(self) -> None:
        if self._task.due_snapshots:
            self._task.budget.pause_at(self._task.due_snapshots[0])

    def _counted(self, rules: Rules) -> ScoredRules:
        admitted = self._admit(rules if isinstance(rules, RuleSet) else rules())
        is_tautology = find_tautologies(admitted)
        self.n_tautologies = int(np.count_nonzero(is_tautology))
        if self.n_tautologies:
            admitted = admitted.take(np.flatnonzero(~is_tautology))
        return referee(admitted, self._dataset)


def _closing_notes(
    algorithm: Algorithm, task: Task, driver: _Driver, scored: ScoredRules, top: int | None
) -> list[str]:
    name, notes = algorithm.name, []
    if task.budget.has_stalled:
        notes.append("the search stopped early, because its population bred no more rules")
    if driver.stop == "converged":
        notes.append(f"converged: the search ended by itself within its budget of {task.budget}")
    if n_dropped := driver.n_tautologies:
        which = counted(n_dropped, "rule")
        notes.append(f"dropped {which} whose consequent follows from the antecedent by form alone")
    if task.target is not None and not algorithm.aims_at_target:
        notes.append(f"{name} cannot aim at a target, so its rules were filtered")
    n_rules = len(scored) + len(scored.unconfirmed)
    if top is not None and 0 < n_rules < top:
        reason = task.why_no_more or f"{name} found no more with these settings"
        notes.append(f"only {counted(n_rules, 'rule')} of the {top:,} asked for: {reason}")
    if n_rules == 0:
        advice = f"`qarmine algorithms {name}` lists its parameters"
        reason = task.why_empty or f"{name} found none with these settings; {advice}"
        notes.append(f"no rules: {reason}")
    return notes


def is_minable(dataset: Dataset) -> bool:
    return len(list(islice(filter(varies, dataset.values), 2))) == 2


def check_minable(dataset: Dataset) -> None:
    """Refuse a table in which no column can say anything about another."""
    if dataset.n_rows == 0:
        raise InputError("there are no rows to mine", place=dataset.name)
    if not is_minable(dataset):
        raise InputError(
            "rules need at least two columns that are not constant", place=dataset.name
        )


def _by_performance(scored: ScoredRules) -> np.ndarray:
    """Order rules by falling certainty factor × support."""
    measured = map(scored.measures, scored.parts())
    performance = np.concatenate([part["certainty_factor"] * part["support"] for part in measured])
    return np.argsort(-performance, kind="stable")
