"""What separates the items of a basket, in a first file and in later ones."""

import re
from collections.abc import Sequence

from qarmine.data.readers.delimited.layout import SEPARATORS
from qarmine.errors import InputError


def find_separator(data: bytes) -> str:
    """Take the commonest separator, or spaces if there is none."""
    present = [separator for separator in SEPARATORS if separator.encode() in data]
    return max(present, key=lambda separator: data.count(separator.encode()), default=" ")


def signs_in(items: Sequence[str]) -> tuple[str, ...]:
    """List the separators that are part of some item's name."""
    names = "\n".join(items)
    return tuple(sign for sign in f"{SEPARATORS} " if sign in names)


def later_separator(
    source: str, data: bytes, earlier: str, signs_in_items: Sequence[str], option: str
) -> str:
    """Keep the earlier separator, unless several lines show that this file has another.

    Where a new sign may be a separator or part of a name, the user must give the `option`.
    """
    signs = dict.fromkeys([earlier, *(own for own in SEPARATORS if own not in signs_in_items)])
    if re.fullmatch(rb"[\d\s]*", data) and " " not in signs_in_items:
        signs[" "] = None
    elif earlier == " ":
        del signs[" "]  # beside any other separator, spaces are part of a name
    counts = {sign: data.count(sign.encode()) for sign in signs}
    best = max(counts, key=lambda sign: counts[sign], default=earlier)
    if best == earlier or not counts[best]:
        return earlier
    on_two_lines = b"\n" in data[data.find(best.encode()) : data.rfind(best.encode())]
    if on_two_lines and not counts.get(earlier):
        return best
    raise InputError(
        f"{best!r} may separate items or be part of one; the rules' baskets had {earlier!r}",
        place=source,
        remedy=f"give {option} {best!r} or {option} {earlier!r}",
    )
