"""Values as people type them in a rule: the inverse of `Attribute.show`."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from qarmine.data.arrow import text_cells
from qarmine.data.dataset import DAY, Attribute
from qarmine.data.readers.cells.dates import parse_dates, parse_times
from qarmine.data.readers.cells.numbers import parse_numbers
from qarmine.data.readers.table import AmbiguousCellError
from qarmine.errors import InputError

_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}([T ][\d:.]+)?")
_A_DATE = "a date such as 2024-12-31"
_WANTED = {"date": _A_DATE, "datetime": _A_DATE, "time": "a time such as 14:30"}


def read_bound(attribute: Attribute, text: str) -> float:
    """Give the value that a text stands for in a column, or raise `InputError`.

    The text is as `Attribute.show` writes it, or as a file may. A label gives its position.
    The result may lie between the column's values, as noon does between two dates.

    >>> share, at = Attribute("share", "real", 0, 1), Attribute("at", "time", 0, DAY)
    >>> read_bound(share, "30%"), read_bound(share, "$1,200"), read_bound(at, "1:30 AM")
    (0.3, 1200.0, 5400.0)
    """
    if attribute.kind == "nominal":
        if text not in attribute.labels:
            place = f"column {attribute.name!r}"
            raise InputError.unknown("label", text, attribute.labels, place=place)
        return float(attribute.labels.index(text))
    if attribute.kind == "time":
        value = parse_times(text_cells([text.strip()]))[0]
    elif attribute.is_temporal:
        value = _seconds(text.strip(), attribute.offsets) / (DAY if attribute.kind == "date" else 1)
    else:
        value = _number(text.strip(), attribute.decimal)
    if math.isnan(value):
        wanted = _WANTED.get(attribute.kind, "a number")
        raise InputError(f"column {attribute.name!r} needs {wanted}, not {text!r}")
    return float(value)


def _seconds(text: str, offsets: Sequence[float]) -> float:
    """Read a date as seconds since 1970, or give NaN. An offset must be one of the column's."""
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return (np.datetime64(text) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    try:
        [seconds], [offset], *_ = parse_dates(text_cells([text]), None)
    except AmbiguousCellError as error:
        raise InputError(error.problem, remedy="write the one that you mean") from None
    if offsets and offset not in offsets and not math.isnan(seconds + offset):
        there = np.datetime64(int(seconds - offset + offsets[0]), "s")
        raise InputError(
            f"{text!r} is in another time zone than its column",
            remedy=f"write the time as the column's clocks show it, such as {there}",
        )
    return seconds


def _number(text: str, decimal: str) -> float:
    """Read a number. A bare 1.234 is a fraction; in 1,234 or 1.234 € the file's mark decides."""
    with suppress(ValueError):
        return float(text)
    cells = text_cells([text])
    try:
        return parse_numbers(cells, None, None)[0][0]
    except AmbiguousCellError:
        return parse_numbers(cells, decimal, None)[0][0]
