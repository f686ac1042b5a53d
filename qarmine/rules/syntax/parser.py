"""Reading rules in the printed syntax, and in the other ways that people type it.

rule       = ["if"] either ("->" | "then") either
either     = all {"or" all}
all        = term {("and" | ",") term}
term       = {"not"} ("(" either ")" | comparison)
comparison = subject ["not"] test | value "<" subject "<" value | an item of baskets
           | name "has" option
           | subject "is" ["not"] ("missing" | "filled")
           | subject "is" label "(" value "," value "," value ")"
subject    = name | ("hour" | "weekday" | "month") "(" name ")"
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from qarmine.data.dataset import PRESENT
from qarmine.data.parts import DATE_PARTS
from qarmine.errors import InputError
from qarmine.rules.rule import AND, ARROW, AnyOf, Condition, Rule, RuleSide, item_text
from qarmine.rules.syntax.binding import MAX_DEPTH, TOO_DEEP, Binder
from qarmine.rules.syntax.tokens import Tokens

Parsed = TypeVar("Parsed")

_ORDERS = ("<", "<=", ">", ">=")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Parser:
    """Reads lines against a dataset. Errors begin with "column N: "."""

    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self._seen: dict[str, Condition | AnyOf] = {}  # by their printed text

    def rule(self, line: str, start: int = 0) -> Rule:
        """Read the rule that begins at this position of a line."""
        if rule := self._from_seen_items(line[start:]):
            return rule
        rule = self._parse(line, start, self._rule)
        self._seen |= {item_text(item): item for item in (*rule.antecedent, *rule.consequent)}
        return rule

    def side(self, text: str) -> RuleSide:
        """Read a text that is one side of a rule."""
        return self._parse(text, 0, self._either)

    def _from_seen_items(self, text: str) -> Rule | None:
        """Put a rule together from items that were parsed before, if it has no others.

        A file of a million rules repeats a few items, which need parsing only once.
        """
        try:
            sides = [[self._seen[item] for item in side.split(AND)] for side in text.split(ARROW)]
        except KeyError:
            return None
        return Rule(*sides) if len(sides) == 2 else None

    def _parse(self, line: str, start: int, read: Callable[[], Parsed]) -> Parsed:
        self._tokens = Tokens(line, start)
        try:
            parsed = read()
            self._tokens.expect("'and', 'or' or the end of the line", "end")
        except InputError as error:
            raise error.at(f"column {self._tokens.next.column}") from None
        return parsed

    def _rule(self) -> Rule:
        self._tokens.take("if")
        antecedent = self._either()
        self._tokens.expect("'and', 'or' or '->'", "->")
        return Rule(antecedent, self._either())

    def _either(self, depth: int = 0) -> RuleSide:
        branches = [self._all(depth)]
        while self._tokens.take("or"):
            branches.append(self._all(depth))
        return _any_of(branches)

    def _all(self, depth: int) -> RuleSide:
        items = [*self._term(depth)]
        while self._tokens.take("and", ","):
            items += self._term(depth)
        return items

    def _term(self, depth: int) -> RuleSide:
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if self._tokens.take("not"):
            return self._binder.side(_negation(self._term(depth + 1)))
        if self._tokens.take("("):
            inside = self._either(depth + 1)
            self._tokens.expect("'and', 'or' or ')'", ")")
            return inside
        start = self._tokens.position
        side = self._comparison()
        try:
            return self._binder.side(side)
        except InputError:
            self._tokens.position = start  # so that the error points at the condition
            raise

    def _comparison(self) -> RuleSide:
        tokens, start = self._tokens, self._tokens.position
        if (pair := tokens.take_option()) and not self._binder.is_item(" has ".join(pair)):
            return [Condition(pair[0], has=pair[1])]
        tokens.position = start
        subject = self._subject()
        if (is_missing := tokens.take_state()) is not None:
            return [replace(subject, missing=True, negated=not is_missing)]
        if (label := tokens.take_fuzzy_label()) is not None:
            vertices: Any = self._values(")")  # the binder makes numbers of them
            return [replace(subject, label=label, triangle=vertices)]
        if order := tokens.take(*_ORDERS):
            return self._bounded(subject, order)
        is_bare = tokens.next.sign not in ("=", "!=", "in", "not")
        if is_bare and self._binder.is_item(subject.attribute):
            return [replace(subject, values=[PRESENT])]
        negated = tokens.take("not")
        wanted = "=, !=, <, <=, >, >=, 'in' or 'is missing'"
        sign = tokens.expect(wanted, "=", "!=", "in", "between")
        side = self._between(subject) if sign == "between" else self._members(subject)
        return _negation(side) if bool(negated) != (sign == "!=") else side

    def _subject(self) -> Condition:
        """Read what is tested, as a condition that has no test yet."""
        tokens = self._tokens
        first, name = tokens.next.source.lower(), tokens.name()
        if first == name.lower() and first in DATE_PARTS and tokens.take("("):
            name = tokens.name()
            tokens.expect("')'", ")")
            return Condition(name, part=first)
        return Condition(name)

    def _bounded(self, left: Condition, order: str) -> RuleSide:
        """Read the rest of `x < 5`, or of `1 < x < 5`, in which `left` turns out to be a value."""
        tokens, start = self._tokens, self._tokens.position
        if tokens.next.word is not None:
            middle = self._subject()
            if second_order := tokens.take(*_ORDERS):
                first = self._ordered(middle, _MIRRORED[order], left.attribute)
                return _joined(first, self._ordered(middle, second_order, tokens.bound()))
        tokens.position = start
        return [self._ordered(left, order, tokens.bound())]

    def _between(self, subject: Condition) -> RuleSide:
        low = self._tokens.bound()
        self._tokens.expect("'and'", "and")
        return [replace(subject, intervals=[(low, self._tokens.bound())])]

    def _members(self, subject: Condition) -> RuleSide:
        """Read a value, a set of them, or a union of intervals."""
        tokens = self._tokens
        if tokens.take("{"):
            return [replace(subject, values=[] if tokens.take("}") else self._values("}"))]
        if tokens.next.sign not in ("[", "("):
            return [replace(subject, values=[tokens.phrase("a value")])]
        if self._binder.attribute(subject.attribute, subject.part).kind == "nominal":
            closing = "]" if tokens.take("[", "(") == "[" else ")"
            return [replace(subject, values=self._values(closing))]
        pieces = [self._interval(subject)]
        while tokens.take("u"):
            pieces.append(self._interval(subject))
        if any(len(piece) > 1 or piece[0].negated for piece in pieces):
            return _any_of([*pieces])
        return [replace(subject, intervals=[piece[0].intervals[0] for piece in pieces])]

    def _values(self, closing: str) -> list[str]:
        values = [self._tokens.phrase("a value")]
        while self._tokens.expect(f"',' or '{closing}'", ",", closing) == ",":
            values.append(self._tokens.phrase("a value"))
        return values

    def _interval(self, subject: Condition) -> list[Condition]:
        """Read an interval such as `(20, 35]`. An excluded bound is a condition of its own."""
        tokens = self._tokens
        opening, low = tokens.expect("'['", "[", "("), tokens.phrase("a number or date")
        tokens.expect("','", ",")
        high, closing = tokens.phrase("a number or date"), tokens.expect("']'", "]", ")")
        above = below = replace(subject, intervals=[(None, None)])
        if low.lower() not in ("-inf", "-infinity"):
            above = self._ordered(subject, ">=" if opening == "[" else ">", low)
        if high.lower().lstrip("+") not in ("inf", "infinity"):
            below = self._ordered(subject, "<=" if closing == "]" else "<", high)
        return _joined(above, below)

    def _ordered(self, subject: Condition, order: str, value: str) -> Condition:
        """Build a comparison. Intervals are closed, so `x < 5` is held as `not x >= 5`."""
        bounds = (value, None) if order in (">=", "<") else (None, value)
        condition = replace(subject, intervals=[bounds], negated="=" not in order)
        return self._binder.as_positive(condition) if condition.negated else condition


def _joined(first: Condition, second: Condition) -> list[Condition]:
    """Make one interval of a closed lower bound and a closed upper one."""
    if not (first.intervals and second.intervals):
        return [first, second]
    (low, no_high), (no_low, high) = first.intervals[0], second.intervals[0]
    if first.negated or second.negated or (no_high, no_low) != (None, None):
        return [bound for bound in (first, second) if bound.intervals[0] != (None, None)]
    return [replace(first, intervals=[(low, high)])]


def _any_of(branches: list[RuleSide]) -> RuleSide:
    return branches[0] if len(branches) == 1 else [AnyOf(branches)]


def _negation(side: RuleSide) -> RuleSide:
    """Negate a side by De Morgan's laws, which hold as a rule is judged only on known values."""
    return _any_of(
        [
            [part for branch in item.branches for part in _negation(branch)]
            if isinstance(item, AnyOf)
            else [replace(item, negated=not item.negated)]
            for item in side
        ]
    )
