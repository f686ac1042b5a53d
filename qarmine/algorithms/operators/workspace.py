"""For kernels that run many generations in one call: what they are given, and when they return."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import n_words
from qarmine.core.compile import inline
from qarmine.core.cover import Cover, new_cover
from qarmine.core.index import Index
from qarmine.core.rng import Rng

Settings = Any  # a method's parameters as a record, which compiled code reads by the same names

COUNTS = np.dtype(
    [("key", "u8"), ("x", "i4"), ("y", "i4"), ("xy", "i4"), ("n_marked", "i4")], align=True
)
MAX_GENERATIONS = 1000  # in one call, so that it ends even if no generation evaluates anything
MAX_REJECTIONS = 20_000  # after so many unusable rules in a row, a step goes on with what it has
_MEMO_SIZE = 8192
_WORDS_PER_CALL = 50_000_000  # of bitmaps: some hundredths of a second


class Workspace(NamedTuple):
    index: Index  # type: ignore[assignment]  # hides tuple.index
    cover: Cover  # the rows of the rule counted last
    rng: Rng
    meter: np.ndarray
    memo: np.ndarray  # COUNTS: those of recent rules, each at its `memo_slot`


def new_workspace(task: Task) -> Workspace:
    cover, memo = new_cover(task.dataset.n_rows), np.zeros(_MEMO_SIZE, COUNTS)
    return Workspace(task.index, cover, task.rng, task.meter, memo)


def as_settings(params: BaseParameters) -> Settings:
    return np.array(tuple(value for _, value in params), _record_type(type(params)))[()]


@cache
def _record_type(parameters: type[BaseParameters]) -> np.dtype:
    fields = parameters.model_fields.items()
    return np.dtype([(name, "i8" if field.annotation is int else "f8") for name, field in fields])


def stride(task: Task) -> int:
    """Say how many evaluations a kernel may make before it returns, so that Ctrl-C works."""
    n_columns, n_rows = task.dataset.values.shape
    return 1 + _WORDS_PER_CALL // (n_columns * (n_words(n_rows) + 50))


def pauses(task: Task, budget: int, n_checkpoints: int = 50) -> Iterator[int]:
    """Yield the readings of the meter at which a kernel should return, until `budget` is reached.

    There is at least one. The kernel ends its generation first, so they change no result.
    """
    step = min(stride(task), 1 + budget // n_checkpoints)
    while True:
        before = task.evaluations
        yield min(before + step, budget)
        if task.evaluations >= budget:
            return
        if task.evaluations == before:
            task.note("the search stopped early, because its population bred no more rules")
            return


@inline
def memo_slot(key: np.uint64) -> np.uint64:
    """Find the one place where the memo may hold the counts of the rule with this key."""
    return key % np.uint64(_MEMO_SIZE)
