"""From a condition in a RuleSet's arrays to a Python object."""

import math
from collections.abc import Sequence
from dataclasses import replace

from qarmine.data.blanks import is_item
from qarmine.data.dataset import DAY, Attribute
from qarmine.data.parts import HAS, MISSING, Derived
from qarmine.rules.rule import Bound, Condition


def as_condition(
    attributes: Sequence[Attribute],
    column: int,
    intervals: list[tuple[float, float]],
    negated: bool,
    flag: bool | None,
) -> Condition:
    """Give the `Condition` that tests these intervals of a column, in its names and labels."""
    attribute = attributes[column]
    if not isinstance(attribute, Derived):
        return _on_values(attribute, intervals, negated, flag)
    name = attributes[attribute.source].name
    if attribute.part not in (MISSING, HAS):
        on_part = _on_values(attribute, intervals, negated, flag)
        return replace(on_part, attribute=name, part=attribute.part)
    (is_so,) = _codes(attribute, intervals)  # both or neither would be no test at all
    if attribute.part == HAS:
        return Condition(name, negated=negated == is_so, has=attribute.option, flag=flag)
    return Condition(name, negated=negated == is_so, missing=True)


def _on_values(
    attribute: Attribute, intervals: list[tuple[float, float]], negated: bool, flag: bool | None
) -> Condition:
    if attribute.kind != "nominal":
        bounds = [_bounds(attribute, low, high) for low, high in intervals]
        return Condition(attribute.name, bounds, negated=negated, flag=flag)
    codes = _codes(attribute, intervals)
    labels = [attribute.labels[code] for code in codes]
    if labels and is_item(attribute):
        return Condition(attribute.name, values=labels, negated=negated, flag=flag, is_item=True)
    as_bound = _as_bound(attribute.labels, codes) if attribute.ordered else None
    return Condition(attribute.name, values=labels, negated=negated, flag=flag, as_bound=as_bound)


def _codes(attribute: Attribute, intervals: list[tuple[float, float]]) -> list[int]:
    """List the codes of the labels that lie in the intervals."""
    last = len(attribute.labels) - 1
    codes = (
        code
        for low, high in intervals
        for code in range(math.ceil(max(low, 0)), math.floor(min(high, last)) + 1)
    )
    return list(dict.fromkeys(codes))


def _as_bound(labels: tuple[str, ...], codes: list[int]) -> tuple[str, str] | None:
    """Express two or more ordered labels as `>=` or `<=`, if they run to one end of the order."""
    if 1 < len(codes) < len(labels):
        if max(codes) == len(codes) - 1:
            return "<=", labels[max(codes)]
        if min(codes) == len(labels) - len(codes):
            return ">=", labels[min(codes)]
    return None


def _bounds(attribute: Attribute, low: float, high: float) -> tuple[Bound, Bound]:
    """Give an interval as a `Condition` has it: None for no bound, and dates and times as text.

    Those are whole days or seconds, so rounding inwards loses no row.
    """
    if not attribute.is_temporal:
        return None if math.isinf(low) else low, None if math.isinf(high) else high
    if attribute.kind == "time":  # no clock shows a bound outside the day
        if low > DAY or high < 0:
            low, high = 1, 0  # an empty interval
        low, high = low if low >= 0 else -math.inf, high if high <= DAY else math.inf
    return (
        None if math.isinf(low) else attribute.show(math.ceil(low)),
        None if math.isinf(high) else attribute.show(math.floor(high)),
    )
