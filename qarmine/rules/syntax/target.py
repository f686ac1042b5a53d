"""The target of a search: a column, or one condition on a column."""

from dataclasses import dataclass

from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError
from qarmine.rules.encode import encode
from qarmine.rules.rule import Condition, Rule
from qarmine.rules.ruleset import Conditions
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser
from qarmine.rules.syntax.tokens import has_test


@dataclass(frozen=True, eq=False)
class Target:
    """The position of a column and, if the user chose an outcome, that one condition.

    The condition's own column is a position in `attributes`. Those are the dataset's, followed by
    a derived one for a condition such as `income is missing`.
    """

    column: int
    condition: Conditions | None
    attributes: tuple[Attribute, ...]
    typed: Condition | None = None


def parse_target(text: str, dataset: Dataset, what: str = "target") -> Target:
    """Read `churn`, `churn = Yes` or `price >= 300000`. A column's name always means the column."""
    text = str(text)
    if text in dataset.names or not has_test(text):
        return Target(dataset.position(text), None, dataset.attributes)
    try:
        condition = _one_condition(text, dataset)
    except InputError as error:
        place = f"{dataset.name}: {what} {text!r}"
        raise InputError(error.problem, place=place, remedy=error.remedy) from None
    rules = encode([Rule([condition], [condition])], dataset.attributes)
    return Target(int(rules.source_columns[0]), rules.conditions, rules.attributes, condition)


def _one_condition(text: str, dataset: Dataset) -> Condition:
    condition, *others = Parser(Binder(dataset, is_strict=True)).side(text)
    if others or not isinstance(condition, Condition):
        raise InputError(
            "this is more than one condition",
            remedy="write one, such as 'plan in {basic, gold}' or 'age in [20, 35]'",
        )
    if condition.triangle:
        raise InputError("a target cannot be fuzzy", remedy="name its column, or give a range")
    return condition
