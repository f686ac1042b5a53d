"""Rules in flat arrays, so that millions of them can be counted and written quickly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.parts import MISSING, Derived, sources
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.facts import Structure
from qarmine.rules.decode import as_condition
from qarmine.rules.fuzzy import Fuzzy
from qarmine.rules.question import PLAIN, Question
from qarmine.rules.rule import AnyOf, Condition, Rule

Branches = tuple[tuple[int, ...], ...]
PER_RULE = ("log_p", "design_effects", "earlier", "p_assumes")  # a row for each rule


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

    def take(self, chosen: Sequence[int]) -> Conditions:
        """Keep the conditions at these positions."""
        at = list(chosen)
        intervals = [i for c in at for i in range(self.starts[c], self.starts[c + 1])]
        sizes = np.diff(self.starts)[at]
        return Conditions.of(
            self.column[at], self.low[intervals], self.high[intervals], self.negated[at], sizes
        )


def starts_of(sizes: np.ndarray | Sequence[int]) -> np.ndarray:
    """Give the position where each of several lists starts when they are joined, and the end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(np.asarray(sizes, np.int64), out=starts[1:])
    return starts


def is_about_blanks(attribute: Attribute) -> bool:
    """Say whether this is the derived column that `is missing` tests."""
    return isinstance(attribute, Derived) and attribute.part == MISSING


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules over some attributes, each side a list of item numbers.

    Rule r's antecedent is `items[starts[2r]:starts[2r + 1]]`, and its consequent follows, up to
    `starts[2r + 2]`. The first items are the `conditions`. The ORs in `any_of` are numbered after
    them; each lists its branches, which hold earlier items.

    Attributes
    ----------
    attributes
        Those of the table, and then any that are `Derived` from them.
    question
        What the rules answer. If it has weights, their counts are sums of those.
    log_p
        For each rule, the log of its p-value, corrected for all that could have been reported.
    p_assumes
        For each rule, what its p-value takes for granted: `NEW_ROWS`, `INDEPENDENT_ROWS` or "".
    unconfirmed
        Further rules that the miner found, which pass its test only if rows are independent.
    doubt
        Of such rules: why the rows are not, in plain words.
    design_effects
        Where rows are not independent: for each rule, how many of them count as one.
    groups
        The plain groups of rows among the causes of that, such as customers. Intervals use them.
    flags
        For each condition, whether the blanks of its column mean absent. None until `settled`.
    structure
        What the miner found out about the table and spent no rule on; None if it did not look.
    earlier
        For rules that were counted on another table: the `Counts.numbers` of each.
    fuzzy
        The triangles, if any condition has one. The rules' counts are then sums of degrees.
    """

    attributes: tuple[Attribute, ...]
    conditions: Conditions
    items: np.ndarray  # int32
    starts: np.ndarray  # int64
    any_of: tuple[Branches, ...] = ()
    question: Question = PLAIN
    log_p: np.ndarray | None = None
    design_effects: np.ndarray | None = None
    groups: tuple[Groups, ...] = ()
    flags: np.ndarray | None = None
    structure: tuple[Structure, ...] | None = None
    earlier: np.ndarray | None = None
    fuzzy: Fuzzy | None = None
    p_assumes: np.ndarray | None = None
    unconfirmed: RuleSet | None = None
    doubt: str = ""

    @staticmethod
    def without_sharing(
        attributes: tuple[Attribute, ...], conditions: Conditions, side_sizes: np.ndarray
    ) -> RuleSet:
        """Build rules that use each condition once, in order. `side_sizes` has shape (rules, 2)."""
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

    @property
    def source_columns(self) -> np.ndarray:
        """The column of the table that each condition tests, whole or in a part."""
        return sources(self.attributes)[self.conditions.column]

    def settled(self, dataset: Dataset) -> RuleSet:
        """Decide from this table which columns are flags, unless the rules already know."""
        if self.flags is not None:
            return self
        return replace(self, flags=self._test_values_of(blanks_of(dataset).is_flag))

    def widened(self, attributes: tuple[Attribute, ...], positions: list[int]) -> RuleSet:
        """Move the rules to a wider table, in which their columns have these positions."""
        parts = [a for a in self.attributes if isinstance(a, Derived)]
        moved = np.array([*positions, *range(len(attributes), len(attributes) + len(parts))])
        return replace(
            self,
            attributes=(*attributes, *(replace(a, source=positions[a.source]) for a in parts)),
            conditions=self.conditions._replace(column=moved[self.conditions.column]),
        )

    def takes_rows_out(self, dataset: Dataset) -> np.ndarray:
        """Mark the conditions that cannot be judged on every row of this table."""
        flags = np.asarray(self.settled(dataset).flags)
        return self._test_values_of(blanks_of(dataset).has_blanks) & ~flags

    def _test_values_of(self, is_chosen: np.ndarray) -> np.ndarray:
        """Mark the conditions on the chosen columns, but for those that ask if a cell is blank."""
        if not is_chosen.any():
            return np.zeros(self.n_conditions, bool)
        columns, places = np.unique(self.conditions.column, return_inverse=True)
        by_value = [not is_about_blanks(self.attributes[column]) for column in columns.tolist()]
        return is_chosen[self.source_columns] & np.array(by_value, bool)[places]

    def sides(self, rule: int) -> tuple[list[int], list[int]]:
        """Give the item numbers of a rule's antecedent and of its consequent."""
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

    def crisp(self) -> RuleSet:
        """Replace each fuzzy condition by the interval in which its degree is a half or more."""
        if self.fuzzy is None:
            return self
        low, high = self.conditions.low.copy(), self.conditions.high.copy()
        left, peak, right = self.fuzzy.triangles[self.fuzzy.is_fuzzy].T
        intervals = self.conditions.starts[:-1][self.fuzzy.is_fuzzy]
        low[intervals], high[intervals] = (left + peak) / 2, (peak + right) / 2
        return replace(self, conditions=self.conditions._replace(low=low, high=high), fuzzy=None)

    @cached_property
    def side_lengths(self) -> np.ndarray:
        """The number of conditions on each side, those inside an OR included: (rules, 2)."""
        return np.diff(self.flattened().starts).reshape(-1, 2)

    def take(self, rules: np.ndarray) -> RuleSet:
        """Keep the rules at these positions."""
        items, starts = _take(self.items, self.starts, np.asarray(rules, np.int64))
        per_rule = {name: v[rules] for name in PER_RULE if (v := getattr(self, name)) is not None}
        return replace(self, items=items, starts=starts, **per_rule)

    @cached_property
    def item_objects(self) -> list[Condition | AnyOf]:
        """Every item as a Python object, in the order of their numbers."""
        column, negated, starts, low, high = (array.tolist() for array in self.conditions)
        intervals = list(zip(low, high, strict=True))
        flags = [None] * self.n_conditions if self.flags is None else self.flags.tolist()
        objects: list[Condition | AnyOf] = [
            as_condition(
                self.attributes, column[c], intervals[starts[c] : starts[c + 1]], negated[c], flag
            )
            for c, flag in enumerate(flags)
        ]
        if self.fuzzy:
            for c in np.flatnonzero(self.fuzzy.is_fuzzy).tolist():
                name = self.attributes[column[c]].name
                label, triangle = self.fuzzy.labels[c], self.fuzzy.triangles[c].tolist()
                objects[c] = Condition(name, label=label, triangle=triangle, flag=flags[c])
        for branches in self.any_of:
            objects.append(AnyOf([[objects[item] for item in branch] for branch in branches]))
        return objects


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
