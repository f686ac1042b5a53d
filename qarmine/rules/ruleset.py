"""Rules in flat arrays, which is how millions of them travel from a search to the disk."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import TIME_UNITS, Attribute
from qarmine.rules.rule import AnyOf, Bound, Condition, Rule

Branches = tuple[tuple[int, ...], ...]


class Conditions(NamedTuple):
    """A table of conditions. Number c tests whether `column[c]` lies in one of its intervals.

    Those are `low[i]` to `high[i]`, inclusive, for i from `starts[c]` to `starts[c + 1] - 1`.
    Labels are given by their codes, and an infinite bound is no bound.
    """

    column: np.ndarray  # int64
    negated: np.ndarray  # bool
    starts: np.ndarray  # int64
    low: np.ndarray  # float64
    high: np.ndarray  # float64

    @staticmethod
    def of(
        column: np.ndarray | Sequence[int],
        low: np.ndarray | Sequence[float],
        high: np.ndarray | Sequence[float],
        negated: np.ndarray | Sequence[bool] | None = None,
        n_intervals: np.ndarray | Sequence[int] | None = None,
    ) -> Conditions:
        """Build the table. By default conditions are positive and have one interval each."""
        size = len(column)
        return Conditions(
            np.array(column, np.int64),
            np.zeros(size, bool) if negated is None else np.array(negated, bool),
            np.arange(size + 1) if n_intervals is None else starts_of(n_intervals),
            np.array(low, float),
            np.array(high, float),
        )


def starts_of(sizes: np.ndarray | Sequence[int]) -> np.ndarray:
    """Give the position where each of several lists starts when they are joined, and the end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(np.asarray(sizes, np.int64), out=starts[1:])
    return starts


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules over some attributes, each side a list of item numbers.

    Rule r's antecedent is `items[starts[2r]:starts[2r + 1]]`, and its consequent follows, up to
    `starts[2r + 2]`. The first items are the `conditions`. The ORs in `any_of` are numbered after
    them; each lists its branches, which hold earlier items.

    A miner that knows how many rules it could have reported gives `log_corrections`: for each rule,
    the log of the factor by which its p-value must be multiplied.
    """

    attributes: tuple[Attribute, ...]
    conditions: Conditions
    items: np.ndarray  # int32
    starts: np.ndarray  # int64
    any_of: tuple[Branches, ...] = ()
    log_corrections: np.ndarray | None = None

    @staticmethod
    def without_sharing(
        attributes: tuple[Attribute, ...], conditions: Conditions, side_sizes: np.ndarray
    ) -> RuleSet:
        """Deal the conditions out in order, to sides of these sizes: shape (rules, 2)."""
        items = np.arange(len(conditions.column), dtype=np.int32)
        return RuleSet(attributes, conditions, items, starts_of(np.ravel(side_sizes)))

    def __len__(self) -> int:
        return len(self.starts) // 2

    def __iter__(self) -> Iterator[Rule]:
        items = self.item_objects
        for rule in range(len(self)):
            antecedent, consequent = self.sides(rule)
            yield Rule(tuple(items[i] for i in antecedent), tuple(items[i] for i in consequent))

    @property
    def n_conditions(self) -> int:
        return len(self.conditions.column)

    def sides(self, rule: int) -> tuple[list[int], list[int]]:
        start, middle, stop = self.starts[2 * rule : 2 * rule + 3]
        return self.items[start:middle].tolist(), self.items[middle:stop].tolist()

    def conditions_in(self, item: int) -> list[int]:
        """List the conditions that an item is made of."""
        if item < self.n_conditions:
            return [item]
        parts = (part for branch in self.any_of[item - self.n_conditions] for part in branch)
        return [condition for part in parts for condition in self.conditions_in(part)]

    def flattened(self) -> RuleSet:
        """Replace each OR by the conditions inside it. This changes what a rule selects."""
        if not self.any_of:
            return self
        inside = [self.conditions_in(item) for item in self.items.tolist()]
        items = np.array([condition for group in inside for condition in group], np.int32)
        starts = starts_of([len(group) for group in inside])[self.starts]
        return replace(self, items=items, starts=starts, any_of=())

    @cached_property
    def side_lengths(self) -> np.ndarray:
        """The number of conditions on each side, those inside an OR included: (rules, 2)."""
        return np.diff(self.flattened().starts).reshape(-1, 2)

    def take(self, rules: np.ndarray) -> RuleSet:
        """Keep the rules at these positions."""
        items, starts = _take(self.items, self.starts, np.asarray(rules, np.int64))
        corrections = None if self.log_corrections is None else self.log_corrections[rules]
        return replace(self, items=items, starts=starts, log_corrections=corrections)

    @cached_property
    def item_objects(self) -> list[Condition | AnyOf]:
        """Every item as a Python object, in the order of their numbers."""
        column, negated, starts, low, high = (array.tolist() for array in self.conditions)
        intervals = list(zip(low, high, strict=True))
        objects: list[Condition | AnyOf] = [
            _condition(self.attributes[column[c]], intervals[starts[c] : starts[c + 1]], negated[c])
            for c in range(self.n_conditions)
        ]
        for branches in self.any_of:
            objects.append(AnyOf([[objects[item] for item in branch] for branch in branches]))
        return objects


def _condition(
    attribute: Attribute, intervals: list[tuple[float, float]], negated: bool
) -> Condition:
    if attribute.kind != "nominal":
        bounds = [_bounds(attribute, low, high) for low, high in intervals]
        return Condition(attribute.name, intervals=bounds, negated=negated)
    last = len(attribute.labels) - 1
    codes = (
        code
        for low, high in intervals
        for code in range(math.ceil(max(low, 0)), math.floor(min(high, last)) + 1)
    )
    labels = [attribute.labels[code] for code in dict.fromkeys(codes)]
    return Condition(attribute.name, values=labels, negated=negated)


def _bounds(attribute: Attribute, low: float, high: float) -> tuple[Bound, Bound]:
    """Write dates as text. They are whole days or seconds, so rounding inwards loses no row."""
    if attribute.kind in TIME_UNITS:
        return (
            None if math.isinf(low) else attribute.show(math.ceil(low)),
            None if math.isinf(high) else attribute.show(math.floor(high)),
        )
    return None if math.isinf(low) else low, None if math.isinf(high) else high


@kernel
def _take(
    items: np.ndarray, starts: np.ndarray, rules: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    new_starts = np.zeros(2 * len(rules) + 1, np.int64)
    for i, rule in enumerate(rules):
        for side in (1, 2):
            new_starts[2 * i + side] = (
                new_starts[2 * i] + starts[2 * rule + side] - starts[2 * rule]
            )
    new_items = np.empty(new_starts[-1], np.int32)
    for i, rule in enumerate(rules):
        for offset in range(new_starts[2 * i + 2] - new_starts[2 * i]):
            new_items[new_starts[2 * i] + offset] = items[starts[2 * rule] + offset]
    return new_items, new_starts
