"""What an analyst asks of a table. Rules keep it, and their figures answer it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from qarmine.errors import InputError

OPTIONS = {"weight": "--weight", "control": "--control", "between": "--between"}


@dataclass(frozen=True)
class Question:
    """The options of `mine` and `score` that have these names.

    `amount` names the target's column if that is a number, whose mean the rules are about.
    """

    target: str | None = None
    amount: str | None = None
    weight: str | None = None
    control: tuple[str, ...] = ()
    between: str | None = None

    @classmethod
    def of(cls, *, control: Any = None, **names: Any) -> Self:
        """Take options as users give them. A column may be named by a number, as in a DataFrame."""
        is_one = isinstance(control, str) or not isinstance(control, Iterable)
        controls = () if control is None else [control] if is_one else control
        for name, given in (*names.items(), *(("control", own) for own in controls)):
            if not isinstance(given, str | int | None):
                raise InputError(f"{name} takes the name of a column, not a {type(given).__name__}")
        texts = {name: None if given is None else str(given) for name, given in names.items()}
        return cls(control=tuple(dict.fromkeys(map(str, controls))), **texts)

    @property
    def options(self) -> list[str]:
        """The options in use that change how rows are compared."""
        return [option for name, option in OPTIONS.items() if getattr(self, name)]

    @property
    def texts(self) -> list[str]:
        """The columns and conditions that it names."""
        return list(filter(None, (self.target, self.weight, *self.control, self.between)))

    @property
    def is_plain(self) -> bool:
        """Whether a rule's four counts tell all that is asked."""
        return not (self.amount or self.options)

    def compares_like(self, other: "Question") -> bool:
        """Say whether both questions give a rule the same figures."""
        return replace(self, target=None) == replace(other, target=None)

    def after(self, earlier: "Question") -> "Question":
        """Add what was asked of the rules' own table, where nothing else is asked now."""
        kept = earlier if self.target is None else replace(earlier, amount=None)
        return replace(kept, **self.as_json())

    def as_json(self) -> dict[str, Any]:
        return {own.name: value for own in fields(self) if (value := getattr(self, own.name))}


PLAIN = Question()
