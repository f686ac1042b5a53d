"""A fact about a table, as it is reported beside the rules."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Structure:
    """A fact about how a table is built, such as a column that is the sum of two others."""

    kind: str
    columns: tuple[str, ...]
    text: str
