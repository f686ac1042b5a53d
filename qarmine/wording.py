"""Numbers, lists and long names as they read in a sentence or a table."""

import math
import re
from collections.abc import Callable, Iterable
from itertools import chain

UNDEFINED = "–"
_MOST_NAMED = 30
_LONGEST_CUT = 400  # letters that a shortened text keeps, at most
_PARAMETER = re.compile(r"(?<=[\[,])\w+=")  # in a sweep's label
_LONG_PARAMETER = re.compile(r"(?<=[\[,])(\w{4})\w{2,}=")


def amount(count: float) -> str:
    """Write a count, or a sum of degrees."""
    return f"{count:,.1f}" if isinstance(count, float) else f"{count:,}"


def counted(count: float, noun: str) -> str:
    """Write a count of some things.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def number(value: float, decimals: int | None = None) -> str:
    """Write a number to so many decimals, or else to three significant digits.

    >>> number(0.5, 2), number(0.04999), number(1234.5), number(1.5e-7), number(float("inf"))
    ('0.50', '0.0500', '1234', '1.50e-07', '∞')
    """
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) >= 1e9 or (decimals is None and 0 < abs(value) < 1e-4):
        return f"{value:.2e}"
    if decimals is None:
        exponent = int(f"{value:.2e}".partition("e")[2])
        decimals = max(0, 2 - exponent) if value else 0
    return f"{value:z.{decimals}f}"


def listed(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    """Join names as a sentence does. Any beyond the first `most` are only counted.

    >>> listed(["a"]), listed(["a", "b", "c"]), listed("abcdefgh", most=5)
    ('a', 'a, b and c', 'a, b, c, d, e and 3 more')
    """
    names = list(names)
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, room: float, width_of: Callable[[str], float] = len) -> str:
    """Fit a text into a width. The names of a sweep's parameters go first, and then its middle.

    >>> [shortened("nigar[niche_threshold=0.3,size=50]", room) for room in (24, 16, 10)]
    ['nigar[nich…=0.3,size=50]', 'nigar[0.3,50]', 'nigar…,50]']
    """
    forms = [text, _LONG_PARAMETER.sub(r"\1…=", text), _PARAMETER.sub("", text)]
    last = forms[-1]
    lengths = range(min(len(last), _LONGEST_CUT) - 1, 1, -1)
    cuts = (f"{last[: n - n // 2]}…{last[-(n // 2) :]}" for n in lengths)
    for form in chain(forms, cuts):
        if width_of(form) <= room:
            break
    return form
