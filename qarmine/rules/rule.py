"""One rule as plain Python objects, for people and plug-ins. Miners work on arrays instead."""

from collections.abc import Sequence
from dataclasses import dataclass

Bound = float | str | None  # a number, a date in ISO form, or no bound


@dataclass(frozen=True)
class Condition:
    """A test of one column: its value lies in one of `intervals`, or is one of `values`.

    Intervals are closed. A missing value satisfies neither a condition nor its negation.

    >>> Condition("age", intervals=[(20, 35)])
    Condition(attribute='age', intervals=((20, 35),), values=(), negated=False)
    """

    attribute: str
    intervals: Sequence[tuple[Bound, Bound]] = ()
    values: Sequence[str] = ()
    negated: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "intervals", tuple(map(tuple, self.intervals)))
        labels = (self.values,) if isinstance(self.values, str) else tuple(self.values)
        object.__setattr__(self, "values", labels)


@dataclass(frozen=True)
class AnyOf:
    """An OR: it holds where all the conditions of at least one branch hold."""

    branches: Sequence[Sequence["Condition | AnyOf"]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "branches", tuple(map(tuple, self.branches)))


Side = Sequence[Condition | AnyOf]


@dataclass(frozen=True)
class Rule:
    """If all of `antecedent` holds, then all of `consequent` does.

    >>> print(Rule([Condition("age", [(20, 35)])], [Condition("plan", values=["basic"])]))
    age in [20, 35] -> plan = basic
    """

    antecedent: Side
    consequent: Side

    def __str__(self) -> str:
        from qarmine.rules.text import rule_text  # which imports this module

        return rule_text(self)
