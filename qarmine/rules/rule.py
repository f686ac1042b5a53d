"""One rule as plain Python objects that print, for people and plug-ins. Miners work on arrays.

A rule prints as `age in [20, 35] and not income in [0, 900] -> plan = basic`. Bounds are written in
full, so a printed rule selects exactly the rows that were counted.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, Self

from qarmine.data.options import ReadOptions
from qarmine.rules.question import PLAIN, Question
from qarmine.rules.words import bound_text, name_text, word

AND, ARROW = " and ", " -> "
NEW_ROWS, INDEPENDENT_ROWS = "new rows", "independent rows"  # what a p-value may take for granted
_OPPOSITES = {"<=": ">", ">=": "<"}

Bound = float | str | None  # a number, a date or time in ISO form, or no bound


@dataclass(frozen=True)
class Condition:
    """A test of one column: its value lies in one of `intervals`, or is one of `values`.

    Intervals are closed. A blank cell satisfies neither a condition nor its negation, and its row
    is left out of the rule's counts.

    Attributes
    ----------
    part
        "hour", "weekday" or "month", to test that part of a date.
    has
        Test whether the cell, which is a list of options, has this one.
    missing
        Test whether the cell is blank, in place of its value. The negation is "is filled".
    flag
        Whether the column's blanks mean absent: then they take no row out, and satisfy a negation.
        With None, the data at hand settles it. Conditions that differ only here are equal.
    label, triangle
        Make the condition fuzzy: a name such as "high", and the left foot, peak and right foot of
        its membership function. It then holds by a degree, and takes no other test.
    as_bound
        How a run of ordered labels prints, such as (">=", "M").
    is_item
        Whether it tests that a basket holds an item. It then prints as the item's name.

    Examples
    --------
    >>> print(Condition("at", [(None, 3)], part="hour"))
    hour(at) <= 3
    >>> print(Condition("income", label="high", triangle=(2000, 4000, 6000)))
    income is high(2000, 4000, 6000)
    """

    attribute: str
    intervals: Sequence[tuple[Bound, Bound]] = ()
    values: Sequence[str] = ()
    negated: bool = False
    _: KW_ONLY
    part: str | None = None
    has: str | None = None
    missing: bool = False
    label: str | None = None
    triangle: Sequence[float] | None = None
    flag: bool | None = field(default=None, compare=False)
    as_bound: tuple[str, str] | None = field(default=None, compare=False, repr=False)
    is_item: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "intervals", tuple(map(tuple, self.intervals)))
        labels = (self.values,) if isinstance(self.values, str) else tuple(self.values)
        object.__setattr__(self, "values", labels)
        if self.triangle is not None:
            object.__setattr__(self, "triangle", tuple(self.triangle))

    @property
    def needs_value(self) -> bool:
        """Whether a blank cell takes its row out of the rule's counts."""
        return not (self.missing or self.flag)

    def __str__(self) -> str:
        return item_text(self)


@dataclass(frozen=True)
class AnyOf:
    """An OR: it holds where all the conditions of at least one branch hold."""

    branches: Sequence[Sequence["Condition | AnyOf"]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "branches", tuple(map(tuple, self.branches)))


RuleSide = Sequence[Condition | AnyOf]


class Counts(NamedTuple):
    """A rule's counts on some table.

    Of the n rows that it was judged on, x satisfy its antecedent, y its consequent, and xy both.
    They may be sums of weights, or for a fuzzy rule of degrees. Where rows are not independent,
    `design_effect` of them count as one. `is_mined` says that the rule was found in those rows,
    and `log10_p` is then its miner's corrected p-value, if that gives one. If its question asks
    for more than counts, `difference` is the answer, with its `standard_error`.
    """

    n: float
    x: float
    y: float
    xy: float
    design_effect: float = 1.0
    is_mined: bool = True
    log10_p: float | None = None
    difference: float = math.nan
    standard_error: float = math.nan

    @property
    def numbers(self) -> tuple[float, ...]:
        """All that a later table is compared with."""
        return *self[:5], self.difference, self.standard_error

    @classmethod
    def read(cls, cells: Mapping[str, Any]) -> Self | None:
        """Take counts from a file, if it has all four and they can be true."""
        kind, slack = (float, 1e-6) if "rows" in cells else (int, 0)  # for sums of weights
        try:
            n, x, y, xy = (kind(cells[name]) for name in ("n", "x", "y", "xy"))
            effect, assumed = float(cells.get("design_effect", 1)), cells.get("p_assumes")
            log10_p = float(cells.get("log10_corrected_p", "nan"))
            answer = [math.nan if own in (None, "") else float(own) for own in answer_in(cells)]
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        if not (0 <= xy <= min(x, y) and x + y - xy <= n + slack < 2**40 and 1 <= effect < 2**40):
            return None
        own_p = log10_p if not assumed and -(2**40) < log10_p <= 0 else None
        return cls(n, x, y, xy, effect, assumed != NEW_ROWS, own_p, *answer)


def answer_in(figures: Mapping[str, Any]) -> tuple[Any, Any]:
    """Pick the difference that answers a rule's question, and its standard error."""
    difference = figures.get("adjusted_difference", figures.get("difference", math.nan))
    return difference, figures.get("standard_error", math.nan)


@dataclass(frozen=True, eq=False)
class Rule:
    """If all of `antecedent` holds, then all of `consequent` does.

    A rule that was counted on some table has its `counts`, its `question`, and a `precedent` for
    reading other tables. They make no difference to equality.

    >>> print(Rule([Condition("age", [(20, 35)])], [Condition("plan", values=["basic"])]))
    age in [20, 35] -> plan = basic
    """

    antecedent: RuleSide
    consequent: RuleSide
    counts: Counts | None = field(default=None, kw_only=True, repr=False)
    precedent: ReadOptions | None = field(default=None, kw_only=True, repr=False)
    question: Question = field(default=PLAIN, kw_only=True, repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self._sides == other._sides

    def __hash__(self) -> int:
        return hash(self._sides)

    @property
    def _sides(self) -> tuple[RuleSide, RuleSide]:
        return tuple(self.antecedent), tuple(self.consequent)

    def __str__(self) -> str:
        return rule_text(self)


def item_key(item: Condition | AnyOf) -> Hashable:
    """Give a key that tells items apart by their flags too, which equality overlooks."""
    if isinstance(item, AnyOf):
        return tuple(tuple(map(item_key, branch)) for branch in item.branches)
    return item, item.flag


def conditions_of(side: RuleSide) -> Iterator[Condition]:
    """Yield a side's conditions, those inside an OR included."""
    for item in side:
        if isinstance(item, AnyOf):
            for branch in item.branches:
                yield from conditions_of(branch)
        else:
            yield item


def renamed(side: RuleSide, names: Mapping[str, str]) -> RuleSide:
    """Give a side whose conditions call some columns by other names."""
    return [
        AnyOf([renamed(branch, names) for branch in item.branches])
        if isinstance(item, AnyOf)
        else replace(item, attribute=names.get(item.attribute, item.attribute))
        for item in side
    ]


def rule_text(rule: Rule) -> str:
    """Write a rule on one line.

    >>> young, basic = Condition("age", [(None, 35)]), Condition("plan type", values="basic")
    >>> rule_text(Rule([young], [basic]))
    'age <= 35 -> "plan type" = basic'
    """
    return side_text(rule.antecedent) + ARROW + side_text(rule.consequent)


def side_text(side: RuleSide) -> str:
    return AND.join(map(item_text, side))


def item_text(item: Condition | AnyOf) -> str:
    if isinstance(item, AnyOf):
        return f"({' or '.join(map(side_text, item.branches))})"
    name = name_text(item.attribute)
    if item.missing:
        return f"{name} is {'filled' if item.negated else 'missing'}"
    if item.triangle:
        return f"{name} is {word(item.label or '')}({', '.join(map(bound_text, item.triangle))})"
    if item.is_item:
        return f"not {name}" if item.negated else name
    if item.has is not None:
        return f"{'not ' * item.negated}{name} has {word(item.has)}"
    if item.part:
        name = f"{item.part}({name})"
    test = _test_text(item)
    if not item.negated:
        return f"{name} {test}"
    operator, operand = test.split(" ", 1)
    if operator in _OPPOSITES and not item.flag:  # "x > 1" would not read as true of a blank
        return f"{name} {_OPPOSITES[operator]} {operand}"
    return f"not {name} {test}"


def _test_text(condition: Condition) -> str:
    """Write what follows the column's name, as if the condition were not negated."""
    if condition.as_bound:
        return f"{condition.as_bound[0]} {word(condition.as_bound[1])}"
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
