"""From rules as Python objects to a RuleSet over a dataset's attributes."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from qarmine.data.bounds import read_bound
from qarmine.data.dataset import DAY, Attribute
from qarmine.data.parts import DATE_PARTS, HAS, MISSING, Derived, derived
from qarmine.errors import InputError
from qarmine.rules.fuzzy import Fuzzy, positive_range
from qarmine.rules.rule import AnyOf, Bound, Condition, Rule, RuleSide, item_key
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of

Intervals = list[tuple[float, float]]

# The latest date that can be written, in its column's unit: some 30,000 years from 1970.
_FARTHEST = {"datetime": 1e12, "date": 1e12 / DAY}


def encode(rules: Iterable[Rule], attributes: tuple[Attribute, ...]) -> RuleSet:
    """Check rules against the attributes and pack them into arrays.

    A label that the attribute lacks is appended to it, so that it selects no row and still prints.
    The parts of columns that the rules test are appended to the attributes.
    """
    table = _ItemTable(attributes)
    sides = []
    for number, rule in enumerate(rules, 1):
        try:
            if not isinstance(rule, Rule):
                raise InputError(f"expected a Rule, found {type(rule).__name__}")
            for side in (rule.antecedent, rule.consequent):
                for item in _bottom_up(side):
                    table.add(item)
                sides.append(side)
        except InputError as error:
            raise error.at(f"rule {number}") from None

    numbers = {key: i for i, key in enumerate([*table.conditions, *table.any_of])}
    return RuleSet(
        table.attributes(),
        table.as_arrays(),
        np.array([numbers[item_key(item)] for side in sides for item in side], np.int32),
        starts_of([len(side) for side in sides]),
        tuple(
            tuple(tuple(numbers[item_key(item)] for item in branch) for branch in any_of.branches)
            for any_of in table.any_of.values()
        ),
        flags=table.flags(),
        fuzzy=table.fuzzy(),
    )


def _bottom_up(side: RuleSide) -> Iterator[Condition | AnyOf]:
    """Yield a side's items, each OR after those inside it."""
    if not side:
        raise InputError("each side, and each branch of an OR, needs at least one condition")
    for item in side:
        if isinstance(item, AnyOf):
            for branch in item.branches or [()]:
                yield from _bottom_up(branch)
        yield item


class _ItemTable:
    """The distinct items seen so far, each condition with its column and numeric intervals."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self._attributes = list(attributes)
        self._columns = {attribute.name: i for i, attribute in enumerate(attributes)}
        self._parts: dict[Attribute, int] = {}
        self._codes: dict[int, dict[str, int]] = {}
        self.conditions: dict[Hashable, tuple[Condition, int, Intervals]] = {}
        self.any_of: dict[Hashable, AnyOf] = {}

    def add(self, item: Condition | AnyOf) -> None:
        key = item_key(item)
        if isinstance(item, AnyOf):
            self.any_of[key] = item
        elif key not in self.conditions:
            column = self._column(item)
            attribute = self._attributes[column]
            if column not in self._codes:
                self._codes[column] = {label: code for code, label in enumerate(attribute.labels)}
            self.conditions[key] = item, column, intervals_of(item, attribute, self._codes[column])

    def _column(self, condition: Condition) -> int:
        """Give the position of the attribute that a condition tests. A new part is appended."""
        if condition.attribute not in self._columns:
            raise InputError.unknown("column", condition.attribute, self._columns)
        column = self._columns[condition.attribute]
        attribute = tested(self._attributes, column, condition)
        if not isinstance(attribute, Derived):
            return column
        if attribute not in self._parts:
            self._parts[attribute] = len(self._attributes)
            self._attributes.append(attribute)
        return self._parts[attribute]

    def attributes(self) -> tuple[Attribute, ...]:
        """Give the attributes with the labels that were added. Those leave a column unordered."""
        return tuple(
            replace(attribute, labels=tuple(self._codes[i]), ordered=False)
            if len(self._codes.get(i, ())) > len(attribute.labels)
            else attribute
            for i, attribute in enumerate(self._attributes)
        )

    def as_arrays(self) -> Conditions:
        entries = self.conditions.values()
        return Conditions.of(
            column=[column for _, column, _ in entries],
            low=[low for _, _, intervals in entries for low, _ in intervals],
            high=[high for _, _, intervals in entries for _, high in intervals],
            negated=[condition.negated for condition, _, _ in entries],
            n_intervals=[len(intervals) for _, _, intervals in entries],
        )

    def flags(self) -> np.ndarray | None:
        """Give the conditions' flags if they all have one; otherwise the data settles them."""
        said = [False if c.missing else c.flag for c, _, _ in self.conditions.values()]
        return None if None in said else np.array(said, bool)

    def fuzzy(self) -> Fuzzy | None:
        own = [condition for condition, _, _ in self.conditions.values()]
        triangles = np.array([c.triangle or [math.nan] * 3 for c in own], float)
        labels = tuple(c.label or "" for c in own)
        return Fuzzy(labels, triangles) if any(labels) else None


def tested(attributes: Sequence[Attribute], column: int, condition: Condition) -> Attribute:
    """Give the attribute that a condition on this column tests: the column, or a part of it."""
    attribute, part = attributes[column], condition.part
    if part is not None and part not in DATE_PARTS:
        raise InputError.unknown("part of a date", part, DATE_PARTS)
    if part and attribute.kind not in DATE_PARTS[part]:
        wanted = "times of day" if part == "hour" else "dates"
        raise InputError(f"column {attribute.name!r} holds no {wanted}, so it has no {part}")
    if condition.has is not None:
        if attribute.kind != "nominal":
            raise InputError(f"column {attribute.name!r} holds no lists", remedy="test it with =")
        return derived(attributes, column, HAS, condition.has)
    part = MISSING if condition.missing else part
    return derived(attributes, column, part) if part else attribute


def intervals_of(condition: Condition, attribute: Attribute, codes: dict[str, int]) -> Intervals:
    """Give a condition's intervals as numbers, or raise if it does not suit the attribute.

    `codes` has the number of each label. A label that is not among them is added.
    """
    if condition.triangle is not None or condition.label is not None:
        return [positive_range(*triangle_of(condition, attribute))]
    if condition.missing or condition.has is not None:
        if condition.intervals or condition.values:
            raise InputError(
                "a test for missing cells or for an option takes no intervals or values"
            )
        return [(1, 1)]
    if attribute.kind != "nominal":
        intervals = [*condition.intervals, *((value, value) for value in condition.values)]
        return [
            (_number(attribute, low, -math.inf), _number(attribute, high, math.inf))
            for low, high in intervals
        ]
    if condition.intervals:
        raise InputError(
            f"column {attribute.name!r} holds labels, so it takes no interval",
            remedy="list the ones that you mean",
        )
    chosen = [codes.setdefault(str(label), len(codes)) for label in condition.values]
    return [(code, code) for code in chosen]


def triangle_of(condition: Condition, attribute: Attribute) -> list[float]:
    """Check a fuzzy condition, and give its vertices as numbers."""
    if attribute.kind not in ("real", "integer") or condition.part or condition.missing:
        raise InputError(f"column {attribute.name!r} holds no numbers, so it takes no fuzzy label")
    if condition.negated or condition.intervals or condition.values:
        raise InputError("a fuzzy condition cannot be negated, and takes no interval or value")
    vertices = [_number(attribute, vertex, math.inf) for vertex in condition.triangle or ()]
    is_triangle = len(vertices) == 3 and math.isfinite(vertices[2] - vertices[0])
    if not condition.label or not is_triangle or vertices != sorted(vertices):
        remedy = "write one such as high(20, 40, 60)"
        raise InputError("a fuzzy label needs a name and three rising numbers", remedy=remedy)
    return vertices


def _number(attribute: Attribute, bound: Bound, no_bound: float) -> float:
    """Give a bound as its column holds values. `no_bound` is the infinity that None stands for."""
    if bound is None:
        return no_bound
    value = float(bound) if isinstance(bound, Real) else read_bound(attribute, str(bound))
    if math.isnan(value) or value == -no_bound:
        raise InputError(f"column {attribute.name!r} needs a number, not {bound!r}")
    if _FARTHEST.get(attribute.kind, math.inf) < abs(value) < math.inf:
        raise InputError(
            f"column {attribute.name!r} needs a date such as 2024-12-31, not {bound!r}"
        )
    return value
