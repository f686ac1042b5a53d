"""Which of a run's rules are read, and which of those are findings.

Only the searched rows and the rules' form decide that, and the order is the miner's own. So handing
in more rules gains a miner nothing: nobody searches them on its behalf.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

MOST_READ = 100  # rules of a run, for its information and its recovery
MOST_PICKED_FROM = 300  # for its front and best rules; few archives of QAR-CIP-NSGA-II hold more
LEAST_OVERLAP = 0.8  # the Jaccard index of a planted antecedent's rows and of one that recovers it

# Why a rule is no finding, as a report names it.
BOTH_SIDES, ALL_OR_NO_ROWS, REPEAT = "same column", "nearly all rows", "repeats"

_QUOTED = r'"(?:[^"\\]|\\.)*"'
# A condition as it is printed: its column, perhaps as in `hour(at)`, its test, and what follows it.
_CONDITION = re.compile(
    rf'\(*((?:not )?(?:\w+\()?({_QUOTED}|[^\s()"]+)(?:{_QUOTED}|[^" ]+| (?!and |or |-> ))*+)'
    r"( and | or | -> |$)"
)


class Form(NamedTuple):
    """The columns that a rule's antecedent and its consequent test, and their conditions."""

    given: frozenset[str]
    then: frozenset[str]
    conditions: tuple[frozenset[str], frozenset[str]]


def form_of(text: str) -> Form:
    """Read a rule as qarmine prints it. Names stay as they are written there.

    >>> form = form_of('(hour(at) <= 3 or not "a or b" = x) and c > 1 -> at is filled')
    >>> sorted(form.given), sorted(form.then)
    (['"a or b"', 'at', 'c'], ['at'])
    """
    columns: tuple[list[str], list[str]] = [], []
    conditions: tuple[list[str], list[str]] = [], []
    side = 0
    for condition, column, joint in _CONDITION.findall(text):
        columns[side].append(column)
        conditions[side].append(condition)
        side |= joint == " -> "
    given, then = map(frozenset, conditions)
    return Form(frozenset(columns[0]), frozenset(columns[1]), (given, then))


def strongest(certainty_factor: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Order the rules of a miner that does not rank them: by certainty factor × support."""
    return np.argsort(-certainty_factor * support, kind="stable")


class Shortlist(NamedTuple):
    """Some rules in the order in which they are read.

    `counts` has the shape (4, rules): n, x, y and xy on the searched rows. `text` gives the text of
    the rule at a place in the list.
    """

    counts: np.ndarray
    text: Callable[[int], str]

    def faults(self, places: Iterable[int] | None = None) -> Iterator[tuple[int, Form, str]]:
        """Yield the place and form of each rule, and why it is no finding, or "" if it is one.

        A rule repeats an earlier one if it has the same counts and shares a condition on each side,
        as it does if it only adds conditions that hold on every row.
        """
        counts = self.counts.T.tolist()
        earlier: dict[tuple[float, ...], list[Form]] = defaultdict(list)
        for place in range(len(counts)) if places is None else places:
            form, (n, x, y, _) = form_of(self.text(place)), counts[place]
            (given, then), alike = form.conditions, earlier[tuple(counts[place])]
            if form.given & form.then:
                yield place, form, BOTH_SIDES
            elif not (0 < x < n and 0 < y < n):
                yield place, form, ALL_OR_NO_ROWS
            elif any(given & old.conditions[0] and then & old.conditions[1] for old in alike):
                yield place, form, REPEAT
            else:
                alike.append(form)
                yield place, form, ""

    def findings(self) -> Iterator[int]:
        """Yield the places of the findings."""
        return (place for place, _, fault in self.faults() if not fault)
