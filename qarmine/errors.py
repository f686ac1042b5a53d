"""The errors that users can mend, as opposed to bugs."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 25


class InputError(ValueError):
    """The input is wrong. The message is one line that names the file, place and remedy."""


class LimitError(Exception):
    """A run outgrew a stated limit. The message names the limit and what to change."""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is not known, and what may have been meant.

    >>> unknown("algorithm", "mopnr", ["mopnar", "nigar"])
    "unknown algorithm 'mopnr'; did you mean 'mopnar'?"
    >>> unknown("column", "x", ["age", "plan"])
    "unknown column 'x'; choose from age, plan"
    """
    by_lower_case = {choice.lower(): choice for choice in known}
    problem = f"unknown {what} {name!r}"
    if close := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"{problem}; did you mean {by_lower_case[close[0]]!r}?"
    choices = list(by_lower_case.values())
    if not choices:
        return f"{problem}; there are none"
    more = ", ..." if len(choices) > _MOST_LISTED else ""
    return f"{problem}; choose from {', '.join(choices[:_MOST_LISTED])}{more}"
