"""Filling the cache of compiled code, by trying miners on made-up tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.driver import run_algorithm
from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.algorithms.task import Task
from qarmine.data.dataset import DAY, Attribute, Dataset
from qarmine.data.sparse import Baskets
from qarmine.errors import InputError, LimitError
from qarmine.rules.collection import RuleCollection
from qarmine.rules.formats.batches import rule_batches
from qarmine.rules.question import Question
from qarmine.rules.referee import referee
from qarmine.rules.referee.tautologies import find_tautologies
from qarmine.rules.scoring import score


def warm(name: str) -> None:
    """Compile what an algorithm needs on any table, with any kind of target."""
    for dataset in (plain_table(300), _awkward_table(), _baskets()):
        for target in (None, dataset.names[-1], dataset.names[0]):
            if (found := _try(name, dataset, target)) is not None:
                _store(found[:20] + found[:1])
                _show(found[:20])
        scored = _try_referee(dataset)
        _store(scored)
        scored.export("csv")
    _show(score(_awkward_table(), "b > 0 -> c > 0"))  # `mine` allows for dependent rows alike
    if find_algorithm(name).takes_questions:
        _try_questions(find_algorithm(name))


def _try_questions(algorithm: Algorithm) -> None:
    dataset = plain_table(300)
    dataset = replace(dataset, values=np.abs(dataset.values))  # so that any column can weigh
    for question in (Question(weight="a", control=("b",)), Question(between="a > 1")):
        found = run_algorithm(
            dataset, algorithm, algorithm.parameters(), 1, target="c", question=question
        )
        _show(found)
        _show(score(dataset, "d > 1 -> c > 1", target="c", **question.as_json()))


def lend_a_hand(names: Sequence[str], is_thorough: bool, number: int, n_helpers: int) -> None:
    """Compile one helper's share of these algorithms.

    The process that is helped starts with the first of them, so helpers start with what it needs
    later.
    """
    plain = replace(plain_table(300), has_independent_rows=True)
    deliver = _store if len(names) > 1 else _show  # several algorithms mean an experiment
    tasks: list[Callable[[], object]] = [lambda: deliver(_try_referee(plain))]
    if names[0] in BUILT_IN and (rehearse := find_algorithm(names[0]).rehearse):
        tasks.insert(0, partial(rehearse, Task(plain, seed=1)))
    for name in filter(BUILT_IN.__contains__, reversed(names[1:])):
        tasks.append(partial(warm, name) if is_thorough else partial(_try, name, plain, None))
    for task in tasks[number::n_helpers]:
        task()


def _try(name: str, dataset: Dataset, target: str | None) -> RuleCollection | None:
    """Run a miner briefly. None if it refuses the table, as some do baskets."""
    algorithm = find_algorithm(name)
    brief = {"max_evaluations": 1500, "max_length": 3}
    values = {key: own for key, own in brief.items() if key in algorithm.parameters.model_fields}
    with suppress(InputError, LimitError):
        parameters = algorithm.parameters.checked(values)
        return run_algorithm(dataset, algorithm, parameters, seed=1, target=target)
    return None


def _try_referee(dataset: Dataset) -> RuleCollection:
    """Have two rules checked and counted as those of a search are."""
    first, second, *_ = dataset.names
    rules = [
        f"{first} is filled -> {second} is filled",
        f"{second} is filled -> {first} is missing",
    ]
    scored = score(replace(dataset, has_independent_rows=True), rules)
    find_tautologies(scored.rules)
    referee(scored.rules, dataset)
    return scored


def _show(rules: RuleCollection) -> object:
    return rules.export("table")


def _store(rules: RuleCollection) -> object:
    """Ask for all that an experiment keeps of a run, which is computed only on demand."""
    return list(rule_batches(rules)), rules.summary, rules.digest


def _awkward_table() -> Dataset:
    """Make a table with blanks, duplicate rows, a series and dates."""
    table = plain_table(4000)
    values = np.repeat(table.values[:, :2000], 2, axis=1)
    values[0, ::7], values[2] = np.nan, np.cumsum(values[2])
    days = Attribute("day", "datetime", 0, DAY * 4000)
    attributes = (*table.attributes[:2], replace(table.attributes[2], low=-1e4, high=1e4))
    return Dataset(
        "awkward",
        (*attributes, days, *table.attributes[3:]),
        np.insert(values, 3, DAY * np.arange(4000), axis=0),
    )


def _baskets() -> Dataset:
    rng = np.random.default_rng(0)
    items, rows = rng.integers(20, size=1000), rng.integers(300, size=1000)
    pairs = np.append(items, items ^ 1), np.tile(rows, 2)
    names = [f"i{i}" for i in range(20)]
    return Dataset.of_baskets("baskets", names, Baskets.of_pairs(*pairs, (20, 300)))


def plain_table(n_rows: int) -> Dataset:
    """Make a table of four correlated numbers, and a label that follows two of them."""
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=n_rows) + rng.normal(scale=0.7, size=(4, n_rows))).clip(-9, 9)
    attributes = [Attribute(name, "real", -9, 9) for name in "abcd"]
    attributes.append(Attribute("label", "nominal", 0, 2, ("low", "middle", "high")))
    labels = np.digitize(numbers[0] + numbers[1] + rng.normal(size=n_rows), [-1, 1])
    return Dataset("plain", tuple(attributes), np.vstack([numbers, labels]))
