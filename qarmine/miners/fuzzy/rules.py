"""Every frequent, confident rule over a given set of fuzzy labels."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field

from qarmine.algorithms.cutting import MOST_GIVEN, within_limit
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import n_words
from qarmine.data.dataset import Dataset
from qarmine.errors import LimitError
from qarmine.evolution.itemsets.confidence import FilledRows
from qarmine.evolution.itemsets.derivation import Wanted, derive_rules
from qarmine.evolution.itemsets.trie import Bounds, Trie, list_items
from qarmine.miners.fuzzy.itemsets import LabelSearch
from qarmine.miners.fuzzy.labels import Triangles, as_conditions, check_degrees
from qarmine.miners.fuzzy.scales import Labels, Scales
from qarmine.rules.referee.degrees import UNIT, degree_blocks, sum_degrees
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.ruleset import RuleSet

_MOST_RULES = 5_000_000  # or itemsets, by default, ...
_MOST_CELLS = 20_000_000_000  # ... but lower if rules × rows would exceed this
_MOST_TRIED_CELLS = 40_000_000_000  # itemsets × rows × columns, in each try at a cut list
_RULES_PER_RECOUNT = 500_000


class FuzzyParameters(BaseParameters):
    unrecorded_defaults = ("labels",)

    labels: Labels = "uniform"
    partitions: Count = Field(3, ge=2, le=9, description="Labels for each numeric column (K).")
    best_label_only: bool = Field(
        False, description="Keep only the best-supported label of each column."
    )
    min_support: Fraction = Field(0.1, description="The least mean degree, inclusive.")
    min_confidence: Fraction = Field(0.8, description="The least confidence, inclusive.")
    max_length: Count | None = Field(None, ge=2, description="The most conditions in a rule.")
    max_rules: Count | None = Field(
        None,
        ge=1,
        le=10**9,
        description="Stop if there are more rules or itemsets. By default five million, or 20 "
        "billion / rows if that is fewer.",
    )


def find_rules(
    task: Task, params: FuzzyParameters, scales: Scales, triangles: np.ndarray, n_digits: int
) -> RuleSet:
    """Mine with the user's labels, and with these triangles for each of the other columns."""
    find = partial(_find, scales.in_units(triangles, n_digits))
    most = max(_MOST_TRIED_CELLS // task.dataset.values.size, 2 * MOST_GIVEN)
    return within_limit(find, task, params, most)


def _find(triangles: dict[int, Triangles], task: Task, params: FuzzyParameters) -> RuleSet:
    dataset = task.dataset
    limit = params.max_rules or min(_MOST_RULES, _MOST_CELLS // dataset.n_rows)
    least_sum = _least_sum(params.min_support, dataset.n_rows)
    labels = as_conditions(dataset, triangles, params.min_support * dataset.n_rows - 1)
    items, trie = _frequent_itemsets(labels, dataset, params, least_sum, limit)

    def as_rules(sides: np.ndarray) -> RuleSet:
        listed, starts = list_items(trie, sides)
        return replace(labels, items=items[listed].astype(np.int32), starts=starts)

    def confident(sides: np.ndarray) -> np.ndarray:
        rules = as_rules(sides)
        (x, _, xy), _ = sum_degrees(rules, dataset, ItemBitmaps(rules, dataset))
        return sides[np.repeat(xy / x >= params.min_confidence, 2)]

    may_precede = labels.conditions.column[items] != task.target
    wanted = Wanted(may_precede, task.may_follow(labels.conditions)[items], 1)
    derive = partial(derive_rules, trie, wanted, rows=FilledRows.none(trie))
    sides = _up_to(limit, derive(params.min_confidence))
    if n_blanks := _most_blanks(labels, dataset, items[wanted.consequents]):
        # Each blank in the consequent's column takes up to one degree out of x, which the trie does
        # not know. So more rules may be confident: derive all that could be, and recount them.
        lowest = params.min_confidence / (1 + params.min_confidence * n_blanks * UNIT / least_sum)
        sides = _up_to(limit, map(confident, _in_batches(derive(lowest * (1 - 1e-12)))))
    if not len(sides):
        task.why_empty = task.why_empty or (
            f"none reaches both min_support = {params.min_support:g} and min_confidence = "
            f"{params.min_confidence:g}; lower one of them"
        )
    return as_rules(sides)


def _frequent_itemsets(
    labels: RuleSet, dataset: Dataset, params: FuzzyParameters, least_sum: int, limit: int
) -> tuple[np.ndarray, Trie]:
    """Give the positions of the frequent labels, and the trie in which they are the items."""
    degrees = _degrees(labels, dataset)
    sums = degrees.sum(axis=1)
    is_kept = sums >= least_sum
    if params.best_label_only:
        is_kept &= _is_best_of_column(labels.conditions.column, sums)
    items = np.flatnonzero(is_kept)
    columns = labels.conditions.column[items]
    for position, item in enumerate(items):  # in place, as there may be gigabytes
        degrees[position] = degrees[item]

    too_long = limit.bit_length() + 1  # such an itemset has too many subsets
    longest = min(too_long, params.max_length or too_long, len(set(columns)))
    try:
        search = LabelSearch(degrees, columns, sums[items], dataset.n_rows, limit)
        return items, search.find_all(Bounds(least_sum, longest))
    except LimitError:
        raise _too_many(limit, "frequent itemsets") from None


def _up_to(limit: int, parts: Iterable[np.ndarray]) -> np.ndarray:
    """Join lists of rules, which have two nodes each, and stop if they pass the limit."""
    kept, n_rules = [], 0
    for sides in parts:
        kept.append(sides)
        n_rules += len(sides) // 2
        if n_rules > limit:
            raise _too_many(limit, "rules")
    return np.concatenate(kept)


def _in_batches(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Join short lists of rules, since each recount reads the whole table."""
    waiting: list[np.ndarray] = []
    for sides in parts:
        if sum(map(len, waiting)) >= 2 * _RULES_PER_RECOUNT:
            yield np.concatenate(waiting)
            waiting = []
        waiting.append(sides)
    yield np.concatenate(waiting)


def _degrees(labels: RuleSet, dataset: Dataset) -> np.ndarray:
    """Give each label's degree in each row, with zeros up to a multiple of 64 rows."""
    check_degrees(labels.n_conditions, dataset)
    degrees = np.empty((labels.n_conditions, 64 * n_words(dataset.n_rows)), np.int32)
    start = 0
    for block in degree_blocks(labels, dataset, ItemBitmaps(labels, dataset)):
        degrees[:, start : start + block.shape[1]] = block[: len(degrees)]
        start += block.shape[1]
    return degrees


def _least_sum(min_support: float, n_rows: int) -> int:
    """Give the least sum whose support, as the referee divides it, reaches the threshold."""
    sums = range(1, UNIT * n_rows + 1)
    return 1 + bisect_left(sums, min_support, key=lambda total: total / UNIT / n_rows)


def _is_best_of_column(columns: np.ndarray, sums: np.ndarray) -> np.ndarray:
    order = np.lexsort((-sums, columns))
    return np.isin(np.arange(len(sums)), order[np.unique(columns[order], return_index=True)[1]])


def _most_blanks(labels: RuleSet, dataset: Dataset, consequents: np.ndarray) -> int:
    """Give the most rows that the column of any of these labels takes out of a rule."""
    with_blanks = consequents[labels.takes_rows_out(dataset)[consequents]]
    columns = np.unique(labels.conditions.column[with_blanks])
    return max((int(np.isnan(dataset.values[column]).sum()) for column in columns), default=0)


def _too_many(limit: int, what: str) -> LimitError:
    return LimitError(
        f"there are more than {limit:,} {what}; set max_length, raise min_support, drop columns "
        "or raise max_rules"
    )
