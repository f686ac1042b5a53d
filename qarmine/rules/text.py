"""The printed form of a rule: `age in [20, 35] and not income in [0, 900] -> plan = basic`.

Bounds are written in full, so a printed rule selects exactly the rows that were counted.
"""

import json
import re

from qarmine.rules.rule import AnyOf, Bound, Condition, Rule, Side

AND, ARROW = " and ", " -> "
KEYWORDS = frozenset({"and", "or", "not", "in", "between", "if", "then"})
BARE_WORD = r"(?:(?!->)[\w.@%/+:#&$?*~^|-])+"  # anything else is written in double quotes

_OPPOSITES = {"<=": ">", ">=": "<"}
_is_bare = re.compile(BARE_WORD).fullmatch


def rule_text(rule: Rule) -> str:
    """Write a rule on one line.

    >>> young, basic = Condition("age", [(None, 35)]), Condition("plan type", values="basic")
    >>> rule_text(Rule([young], [basic]))
    'age <= 35 -> "plan type" = basic'
    """
    return side_text(rule.antecedent) + ARROW + side_text(rule.consequent)


def side_text(side: Side) -> str:
    return AND.join(map(item_text, side))


def item_text(item: Condition | AnyOf) -> str:
    if isinstance(item, AnyOf):
        return f"({' or '.join(map(side_text, item.branches))})"
    name, test = _name_text(item.attribute), _test_text(item)
    if not item.negated:
        return f"{name} {test}"
    operator, operand = test.split(" ", 1)
    if operator in _OPPOSITES:
        return f"{name} {_OPPOSITES[operator]} {operand}"
    return f"not {name} {test}"


def _name_text(name: str) -> str:
    """A name may begin a cell, where a spreadsheet would take these signs for a formula's start."""
    return _quoted(name) if name.startswith(("+", "-", "@")) else word(name)


def _test_text(condition: Condition) -> str:
    match condition.intervals, condition.values:
        case (), (label,):
            return f"= {word(label)}"
        case (), labels:
            return f"in {{{', '.join(map(word, labels))}}}"
        case ((None, high),), _ if high is not None:
            return f"<= {bound_text(high)}"
        case ((low, None),), _ if low is not None:
            return f">= {bound_text(low)}"
        case ((low, high),), _ if low == high is not None:
            return f"= {bound_text(low)}"
    intervals = (
        f"[{'-inf' if low is None else bound_text(low)}, "
        f"{'inf' if high is None else bound_text(high)}]"
        for low, high in condition.intervals
    )
    return f"in {' U '.join(intervals)}"


def bound_text(bound: Bound) -> str:
    """Write a number in the shortest form that reads back exactly; a date is text already."""
    return bound if isinstance(bound, str) else repr(float(bound or 0)).removesuffix(".0")


def word(text: str) -> str:
    """Write a name or label, in quotes if it could be taken for anything else."""
    if _is_bare(text) and text.lower() not in KEYWORDS and not text.startswith("#"):
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
