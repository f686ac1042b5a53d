"""What the selector chooses among, and what it asks of the search for one outcome's rules."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from qarmine.data.dataset import Attribute


class Worded(NamedTuple):
    """A condition: a column or a part of it, and closed intervals. A label is one of one code."""

    source: int
    part: Attribute | None
    lows: list[float]
    highs: list[float]
    negated: bool = False


class Finding(NamedTuple):
    """A rule that has passed its test, with its consequent last.

    It is *confirmed* if it passes after allowing for dependent rows, of which `design_effect` count
    as one. `log_p` is the log of its corrected p-value.
    """

    conditions: Callable[[], list[Worded]]  # few findings are chosen, so these are worded late
    log_p: float
    design_effect: float = 1.0
    doubt: str = ""  # why it is unconfirmed

    @property
    def is_confirmed(self) -> bool:
        return not self.doubt


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule that is yet to be tested. `rule` is in its search's own form."""

    worth: float
    causes: frozenset[int]  # the columns of its antecedent, or their families
    result: int  # the same for its consequent
    rule: Any


class Search(Protocol):
    """The search for the rules of one outcome.

    Attributes
    ----------
    promise
        About the most that its next rule can be worth.
    result
        The column of its rules' consequents, or that column's family.
    has_model
        Whether a candidate's worth already allows for the rules that were taken from this search.
    """

    promise: float
    result: int
    has_model: bool

    def candidates(self, chosen: list[Candidate]) -> Iterable[Candidate]:
        """List by falling worth the rules that could follow those chosen, of any outcome."""

    def sides(self, candidate: Candidate) -> np.ndarray:
        """Give bitmaps of the rows of a candidate's antecedent and of its consequent."""

    def test(self, candidate: Candidate) -> Finding | None: ...

    def take(self, candidate: Candidate) -> None:
        """Note that a candidate was chosen."""
