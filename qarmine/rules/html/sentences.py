"""Rules in plain English, for a reader who knows neither the syntax nor any statistics."""

import math
from collections.abc import Sequence

from qarmine.rules.rule import AnyOf, Bound, Condition, RuleSide
from qarmine.rules.words import bound_text

_DAYS = {
    day[:3]: day
    for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
}
# By whether the bound is the low one, and whether the condition is negated.
_OF_NUMBERS = {(1, 0): "at least", (0, 0): "at most", (1, 1): "below", (0, 1): "above"}
_OF_TIMES = {(1, 0): "no earlier than", (0, 0): "no later than", (1, 1): "before", (0, 1): "after"}


class Name(str):
    """A column's name, a label or a number within a sentence, which a page sets apart."""


def phrase(side: RuleSide, basket: str = "the basket") -> list[str]:
    """Say what a side requires, in pieces.

    >>> young, paying = Condition("age", [(None, 35)]), Condition("plan", values=["a", "b"])
    >>> "".join(phrase([young, paying]))
    'age is at most 35 and plan is a or b'
    """
    items = [item for item in side if isinstance(item, Condition) and item.is_item]
    if len(items) < len(side):
        return _joined([_item(item, len(side) > 1) for item in side], " and ")
    groups = [
        [verb, *_joined(names, " and ", ", ")]
        for verb, is_negated in ((" has ", False), (" lacks ", True))
        if (names := [[Name(item.attribute)] for item in items if item.negated == is_negated])
    ]
    return [basket, *_joined(groups, " but")]


def _joined(parts: Sequence[Sequence[str]], last: str, between: str | None = None) -> list[str]:
    """Join lists of pieces, with `last` before the last and `between`, if given, elsewhere."""
    pieces: list[str] = []
    for position, part in enumerate(parts):
        joint = last if position == len(parts) - 1 else between or last
        pieces += [joint, *part] if position else part
    return pieces


def _item(item: Condition | AnyOf, is_one_of_several: bool) -> list[str]:
    if isinstance(item, AnyOf):
        either = ["either ", *_joined([phrase(branch) for branch in item.branches], ", or ")]
        return ["(", *either, ")"] if is_one_of_several else either
    name = Name(item.attribute)
    if item.missing:
        return [name, " is filled in" if item.negated else " is blank"]
    if item.triangle:
        label = Name((item.label or "").replace("_", " "))
        return [name, " is ", label, f" (around {_value(_rough_peak(*item.triangle))})"]
    if item.is_item:
        return ["the basket lacks " if item.negated else "the basket has ", name]
    if item.has is not None:
        return [name, " does not include " if item.negated else " includes ", Name(item.has)]
    subject = [f"the {item.part} of ", name] if item.part else [name]
    return [*subject, " is ", *(_intervals(item) if item.intervals else _labels(item))]


def _rough_peak(left: float, peak: float, right: float) -> float:
    """Round a triangle's peak to the third digit of its width.

    >>> _rough_peak(11.03, 12.930000000000001, 14.83)
    12.93
    """
    return round(peak, 2 - math.floor(math.log10(right - left))) if left < right else peak


def _labels(condition: Condition) -> list[str]:
    no = "not " if condition.negated else ""
    if condition.as_bound:
        sign, label = condition.as_bound
        if condition.negated and not condition.flag:
            return ["below " if sign == ">=" else "above ", Name(label)]
        return [no, Name(label), " or higher" if sign == ">=" else " or lower"]
    days = _DAYS if condition.part == "weekday" else {}
    labels: list[list[str]] = [[Name(days.get(label, label))] for label in condition.values]
    labels = labels or [["nothing"]]
    if condition.negated and len(labels) > 1:
        return ["neither ", *_joined(labels, " nor ", ", ")]
    return [no, *_joined(labels, " or ", ", ")]


def _intervals(condition: Condition) -> list[str]:
    (low, high), *others = condition.intervals
    is_one_bound = not others and (low is None) != (high is None)
    holds_on_blanks = condition.negated and condition.flag  # which "below 5" would not say
    if is_one_bound and not holds_on_blanks:
        return _interval(low, high, condition.negated)
    if condition.negated and not (others or holds_on_blanks or low == high):
        return [*_interval(low, None, True), " or ", *_interval(None, high, True)]
    ranges = [_interval(*interval) for interval in condition.intervals]
    if not condition.negated:
        return _joined(ranges, " or ")
    return ["neither " if others else "not ", *_joined(ranges, " nor ")]


def _interval(low: Bound, high: Bound, is_negated: bool = False) -> list[str]:
    if low is None and high is None:
        return ["filled in"]
    if low is None or high is None:
        bound = high if low is None else low
        words = _OF_TIMES if isinstance(bound, str) else _OF_NUMBERS
        return [words[low is not None, is_negated] + " ", _value(bound)]
    return [_value(low)] if low == high else ["from ", _value(low), " to ", _value(high)]


def _value(bound: Bound) -> Name:
    if isinstance(bound, str):
        return Name(bound.removesuffix("T00:00:00").replace("T", " "))
    is_large = bound is not None and 10_000 <= abs(bound) < 1e15
    return Name(f"{bound:,}".removesuffix(".0") if is_large else bound_text(bound))
