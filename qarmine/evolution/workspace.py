"""What the kernels of a search are given, and how they count a rule."""

from typing import Any, NamedTuple

import numpy as np

from qarmine.algorithms.budget import Meter
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import YES, Task
from qarmine.compiling.references import by_reference
from qarmine.core.chromosome import Chromosome, cover_rule
from qarmine.core.compile import inline
from qarmine.core.cover import Cover, new_cover
from qarmine.core.gene import Gene, set_bounds
from qarmine.core.index import Index
from qarmine.core.rng import Rng

Settings = Any  # a method's parameters as a record or named tuple, read by the same names

NO_TARGET = -1
MAX_REJECTIONS = 20_000  # after so many unusable rules in a row, a step goes on with what it has
_MEMO_SIZE = 8192

CountsRecord = Any  # a record of _COUNTS
_COUNTS = np.dtype(
    [
        ("key", "u8"),
        ("n", "i4"),
        ("x", "i4"),
        ("y", "i4"),
        ("xy", "i4"),
        ("n_marked", "i4"),  # the rows of the rule that earlier rules cover
        ("is_new", "?"),  # the memo did not hold this rule
    ],
    align=True,
)


@by_reference
class Workspace(NamedTuple):
    """What a search's kernels are given: the table, random numbers, the meter and settings."""

    index: Index  # type: ignore[assignment]  # hides tuple.index
    cover: Cover  # the rows of the rule counted last
    rng: Rng
    meter: Meter
    memo: np.ndarray  # _COUNTS: those of recent rules
    settings: Settings
    n_rows: int
    target: int  # a column, or NO_TARGET
    has_outcome: bool  # only the label YES of that column is to be predicted
    own: Any  # whatever else this miner's kernels need: an array, or a named tuple of them


def new_workspace(task: Task, settings: Settings, own: Any = None) -> Workspace:
    """Make a run's workspace. `settings` and `own` are any numbers, arrays or named tuples."""
    return Workspace(
        index=task.index,
        cover=new_cover(task.dataset.n_rows),
        rng=task.rng,
        meter=task.budget.meter,
        memo=np.zeros(_MEMO_SIZE, _COUNTS),
        settings=settings,
        n_rows=task.dataset.n_rows,
        target=NO_TARGET if task.target is None else task.target,
        has_outcome=task.has_outcome,
        own=own,
    )


def as_settings(params: BaseParameters, **derived: float) -> Settings:
    """Put the parameters that are plain numbers in a record, with any values derived from them."""
    fields = type(params).model_fields
    values = {name: value for name, value in params if fields[name].annotation in (int, float)}
    kinds = [(name, "i8" if fields[name].annotation is int else "f8") for name in values]
    kinds += [(name, "i8" if isinstance(value, int) else "f8") for name, value in derived.items()]
    return np.array((*values.values(), *derived.values()), kinds)[()]


@inline
def keep_outcome(work: Workspace, gene: Gene) -> None:
    """Make a gene on the target's column predict the chosen outcome. Call this after a change.

    Otherwise a search could waste its budget on the opposite outcome, which is not reported.
    """
    if work.has_outcome and gene.column == work.target:
        set_bounds(gene, YES, YES)
        gene.negated = False


@inline
def count_rule(work: Workspace, rule: Chromosome, key: np.uint64) -> CountsRecord:
    """Give a rule's x and xy. Most come from the memo, because a search meets a rule many times.

    If the counts are new, `work.cover` holds the rule's rows, and the caller may add other counts.
    """
    counts = memo_entry(work, key)
    if counts.is_new:
        counts.x, counts.xy = cover_rule(work.index, work.cover, rule, 0.0)
    return counts


@inline
def memo_entry(work: Workspace, key: np.uint64) -> CountsRecord:
    """Give the memo's entry for a rule. If it is new, the caller must fill it in."""
    counts = work.memo[key % np.uint64(_MEMO_SIZE)]
    counts.is_new, counts.key = counts.key != key, key
    return counts


@inline
def forget_counts(work: Workspace) -> None:
    """Empty the memo. A miner that keeps `n_marked` there calls this when it marks more rows."""
    for counts in work.memo:
        counts.key = 0
