"""Rules whose consequent follows from their antecedent by form alone, such as `a <= 5 -> a <= 7`.

No row is looked at. The bounds of a rule cut each of its columns into a few stretches, within which
every condition is constant. A rule is a tautology if no choice of stretches satisfies its
antecedent and fails its consequent.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, pairwise, product

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import Attribute
from qarmine.data.parts import Derived
from qarmine.rules.ruleset import RuleSet, is_about_blanks

_MOST_CASES = 10_000  # of one rule's ORs; a rule that needs more is kept

Demand = tuple[int, bool]  # an item, and whether it must hold
AllowedValues = dict[int, frozenset[float]]  # by attribute, the values that it may still take
_BLANK = math.inf  # stands for a blank among the choices, as no cell holds it


def find_tautologies(rules: RuleSet) -> np.ndarray:
    """Mark the tautologies among rules whose flags are settled."""
    flat, table = rules.flattened(), rules.conditions
    is_unbounded = np.isinf(table.low) & np.isinf(table.high)
    is_open = np.zeros(rules.n_conditions, bool)
    is_open[np.repeat(np.arange(len(is_open)), np.diff(table.starts))[is_unbounded]] = True
    # Few rules can be tautologies. Only those, and those with an OR after the arrow, are decided.
    marks = _find_suspects(
        flat.items, flat.starts, rules.source_columns, is_open, len(rules.attributes)
    )
    if rules.any_of:
        n_ors = np.append(0, np.cumsum(rules.items >= rules.n_conditions))
        marks |= n_ors[rules.starts[2::2]] > n_ors[rules.starts[1::2]]
    if marks.any():
        logic = _Logic(rules)
        for rule in np.flatnonzero(marks).tolist():
            marks[rule] = logic.follows(*rules.sides(rule))
    return marks


@kernel
def _find_suspects(
    items: np.ndarray, starts: np.ndarray, columns: np.ndarray, is_open: np.ndarray, n_columns: int
) -> np.ndarray:
    """Mark the rules whose consequent has an interval without bounds, or repeats a column."""
    marks, last_rule = np.zeros(len(starts) // 2, np.bool_), np.full(n_columns, -1)
    for rule in range(len(marks)):
        middle, is_suspect = np.uint64(starts[2 * rule + 1]), False
        for i in range(np.uint64(starts[2 * rule]), middle):
            last_rule[np.uint64(columns[items[i]])] = rule
        for i in range(middle, np.uint64(starts[2 * rule + 2])):
            column = np.uint64(columns[items[i]])
            is_suspect |= is_open[items[i]] | (last_rule[column] == rule)
            last_rule[column] = rule
        marks[rule] = is_suspect
    return marks


class _Logic:
    """Decides whether a consequent follows, one rule at a time.

    `is missing` is taken as a test of the cell's own column, like the tests of its value.
    """

    def __init__(self, rules: RuleSet) -> None:
        column, negated, starts, low, high = (array.tolist() for array in rules.conditions)
        self._rules = rules
        self._negated = negated
        self._sources = rules.source_columns.tolist()
        self._intervals = [list(zip(low[a:b], high[a:b], strict=True)) for a, b in pairwise(starts)]
        self._asks_blank = [is_about_blanks(rules.attributes[c]) for c in column]
        self._columns = np.where(self._asks_blank, self._sources, column).tolist()
        self._needs_value = (~np.asarray(rules.flags) & ~np.array(self._asks_blank)).tolist()

    def follows(self, antecedent: list[int], consequent: list[int]) -> bool:
        """Say whether no row could satisfy the antecedent and fail an item of the consequent."""
        given, then = (
            [condition for item in side for condition in self._rules.conditions_in(item)]
            for side in (antecedent, consequent)
        )
        choices = self._choices(given, then)
        demands = [(item, True) for item in antecedent]
        return not any(self._can_meet([*demands, (item, False)], choices) for item in consequent)

    def _choices(self, given: list[int], then: list[int]) -> AllowedValues:
        """List a value from each stretch, and a blank unless that takes the row out of the rule."""
        bounds: dict[int, list[float]] = defaultdict(lambda: [0.0])
        for condition in given + then:
            intervals = () if self._asks_blank[condition] else self._intervals[condition]
            bounds[self._columns[condition]] += filter(math.isfinite, chain(*intervals))
        tested = {self._columns[condition] for condition in given}
        filled = {self._sources[c] for c in given + then if self._needs_value[c]}
        choices = {}
        for column, own_bounds in bounds.items():
            attribute = self._rules.attributes[column]
            source = attribute.source if isinstance(attribute, Derived) else column
            values = _values_around(own_bounds, attribute if column in tested else None)
            choices[column] = frozenset(values if source in filled else [*values, _BLANK])
        return choices

    def _can_meet(self, demands: list[Demand], choices: AllowedValues) -> bool:
        """Say whether some choice of values meets all the demands, or the search is too long.

        Plain conditions narrow the choices. An OR splits the case into one for each of its `_ways`.
        """
        cases = [(demands, choices)]
        for _ in range(_MOST_CASES):
            if not cases:
                return False
            demands, choices = cases.pop()
            ors = [demand for demand in demands if demand[0] >= self._rules.n_conditions]
            choices = dict(choices)
            for item, holds in set(demands).difference(ors):
                column = self._columns[item]
                choices[column] = frozenset(
                    value for value in choices[column] if self._holds(item, value) == holds
                )
            if all(choices.values()):
                if not ors:
                    return True
                ways = islice(self._ways(*ors[0]), _MOST_CASES + 1)
                cases += [([*way, *ors[1:]], choices) for way in ways]
        return True

    def _ways(self, item: int, holds: bool) -> Iterator[list[Demand]]:
        """Yield the ways for an OR to hold, by a whole branch, or to fail, by an item of each."""
        branches = self._rules.any_of[item - self._rules.n_conditions]
        for way in branches if holds else product(*branches):
            yield [(part, holds) for part in way]

    def _holds(self, condition: int, value: float) -> bool:
        if self._asks_blank[condition]:
            value = float(value == _BLANK)
        intervals = self._intervals[condition] if value != _BLANK else ()
        return any(low <= value <= high for low, high in intervals) != self._negated[condition]


def _values_around(bounds: list[float], attribute: Attribute | None) -> list[float]:
    """Give values at and beside the bounds, of the kind that a column holds, if one is given.

    The kind is used only if the antecedent tests this column too. Otherwise a consequent that lists
    all of a column's labels would be dropped as a tautology.
    """
    if attribute is None or attribute.kind == "real":
        return [math.nextafter(b, towards) for b in bounds for towards in (-math.inf, b, math.inf)]
    values = [float(math.floor(b) + step) for b in bounds for step in (-1, 0, 1)]
    if attribute.kind == "nominal":
        return [min(max(value, 0), max(len(attribute.labels) - 1, 0)) for value in values]
    return values
