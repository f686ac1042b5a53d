"""Dates and times as people write them, read as seconds since 1970 or since midnight.

A time is that of the clock on the wall: 09:00 -0700 is nine in the morning.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import TICKS, Cells, distinct, floats, map_distinct, matches
from qarmine.data.dataset import DAY
from qarmine.data.options import DATE_ORDERS
from qarmine.data.readers.table import AmbiguousCellError

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
_DATE = "|".join(
    (
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.]\d{4}",
        r"\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d",
        rf"{_ORDINAL}[-/. ]+{_MONTH}[-/., ]+(?:\d\d)?\d\d",
        rf"{_MONTH}[-/. ]+{_ORDINAL}[-/., ]+(?:\d\d)?\d\d",
    )
)
_AM_PM = "[ \u00a0\u202f]?(?i:[ap]\\.? ?m\\.?)"
_NAMED_ZONE = r"[A-Z]{1,4}T|MSK|[A-Z][a-zA-Z]+(?:/[A-Z][-+\w]*)+"  # PDT, or Europe/Madrid
DATE_LIKE = (
    rf"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<date>{_DATE})"
    rf"(?:[T, ]+(?:at )?(?P<clock>\d\d?:\d\d(?::\d\d)?)(?P<fraction>[.,]\d+)? ?(?P<half>{_AM_PM})?"
    r" ?(?P<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|Z|UTC|GMT)?"
    rf"(?: ?\[?(?:{_NAMED_ZONE})\]?| \([^()]+\))?)?"
)
TIME_LIKE = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:{_AM_PM})?|\d\d?{_AM_PM}"
DURATION_LIKE = r"\d+:[0-5]\d:[0-5]\d(?:\.\d+)?"
_FIRST_CELLS = 100
_SOME_FRACTION = 0.5  # stands for any part of a second, which is noted and then cut off
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_LONG_YEAR = r"[^:]*\d{4}(?s:.*)"
_MIDDLE_OF_TIME, _HALF_OF_TIME = 95_633_352_000, 157_768_948_800  # seconds of the years 1 to 9999
_EARLY_START, _USUAL_START = 1930, 1950  # of the century in which years of two digits lie


class Dates(NamedTuple):
    """Dates as read, and the order of day, month and year that they reveal."""

    seconds: np.ndarray  # NaN where a cell is no date
    offsets: np.ndarray  # seconds ahead of UTC; NaN where a cell does not say
    order: str | None = None
    has_short_years: bool = False


def parse_dates(cells: Cells, order: str | None, usual_order: str | None = None) -> Dates:
    """Read dates. Without an `order`, the one that makes sense of most cells is taken.

    Dates like 01.02.2024 that allow two orders take the `usual_order`, or else have the day first.
    """
    with suppress(pa.ArrowInvalid):  # Arrow reads ISO dates far sooner
        cells[:_FIRST_CELLS].cast(pa.timestamp("us"))
        if dates := stored_dates(cells.cast(pa.timestamp("us"))):
            return dates
    parts = pc.extract_regex(cells, f"^(?:{DATE_LIKE})$")
    date, clock, fraction, half, zone = parts.flatten()
    midnights, revealed = _parse_days(date, order, usual_order)
    seconds = map_distinct(clock, _clock_seconds)
    if any(distinct(half)):
        seconds = np.where(matches(half, ".+"), seconds % (DAY / 2), seconds)
        seconds += matches(half, ".?[pP].*") * (DAY / 2)
    seconds += matches(fraction, ".*[1-9].*") * _SOME_FRACTION
    has_short_years = not all(re.search(r"\d{4}", text) for text in distinct(date))
    return Dates(midnights + seconds, map_distinct(zone, _zone_seconds), revealed, has_short_years)


def parse_times(cells: Cells) -> np.ndarray:
    """Return the seconds since midnight, NaN where a cell is no time of day."""
    return map_distinct(cells, _time_of_day)


def parse_durations(cells: Cells) -> np.ndarray:
    """Return the seconds of cells such as 26:30:00, and NaN for any others."""
    parts = pc.extract_regex(cells, r"^(?P<h>\d+):(?P<m>[0-5]\d):(?P<s>[0-5]\d(?:\.\d+)?)$")
    hours, minutes, seconds = map(floats, parts.flatten())
    return 3600 * hours + 60 * minutes + seconds


def stored_dates(cells: Cells) -> Dates | None:
    """Read cells that Arrow holds as dates or as moments. Any others give None."""
    if not (pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type)):
        return None
    moments = cells.cast(pa.timestamp("s")) if pa.types.is_date(cells.type) else cells
    per_second, zone = TICKS[moments.type.unit], moments.type.tz

    def seconds_of(own: Cells) -> np.ndarray:
        """Cut to whole seconds first, as a float does not hold a moment's nanoseconds."""
        whole = pc.floor_temporal(own, unit="second")
        seconds = np.round(floats(whole.cast(pa.int64())) / per_second)
        return seconds + _SOME_FRACTION * floats(pc.not_equal(own, whole))

    seconds = seconds_of(moments.cast(pa.timestamp(moments.type.unit)))
    if (np.abs(seconds - _MIDDLE_OF_TIME) > _HALF_OF_TIME).any():
        return None
    if not zone:
        return Dates(seconds, np.full(len(seconds), np.nan))
    is_offset = zone[0] in "+-"
    local = seconds + _zone_seconds(zone) if is_offset else seconds_of(pc.local_timestamp(moments))
    return Dates(local, local - seconds)


def parse_formatted(cells: Cells, date_format: str) -> Dates:
    """Read dates in one declared format."""

    def offset(text: str) -> float:
        return (datetime.strptime(text, date_format).utcoffset() or timedelta()).total_seconds()

    offsets = map_distinct(cells, offset) if "%z" in date_format else np.full(len(cells), np.nan)
    seconds = map_distinct(cells, partial(_seconds, date_format=date_format))
    return Dates(seconds, offsets, has_short_years="%y" in date_format)


def place_short_years(cells: Cells, dates: Dates, first_year: int | None) -> tuple[int, list[str]]:
    """Move each date whose year has two digits to its century, in place.

    00 to 29 are in this century, and 50 to 99 in the last. 30 to 49 are in this one, unless the
    column also has a year from 50 to 69, as dates of birth do. Returns the first year, and notes.
    A column of full years gets the first year that suits it, for later rows.
    """
    seconds = dates.seconds
    is_short = dates.has_short_years and ~np.isnan(seconds) & ~matches(cells, _LONG_YEAR)
    if not len(rows := np.flatnonzero(is_short)):
        is_early = (seconds < _seconds(str(_USUAL_START), "%Y")).any()
        return first_year or (_EARLY_START if is_early else _USUAL_START), []
    days = (seconds[rows] // DAY).astype("datetime64[D]")
    years = days.astype("datetime64[Y]").astype(int) + 1970
    is_old = (years % 100 >= 50) & (years % 100 < 70)
    first = first_year or (_EARLY_START if is_old.any() else _USUAL_START)
    placed = first + (years - first) % 100
    months = days.astype("datetime64[M]")
    shift = (months + 12 * (placed - years)).astype("datetime64[D]") - months
    seconds[rows] += shift.astype("timedelta64[D]").astype(int) * DAY
    if first_year or not ((years % 100 >= 30) & (years % 100 < 70)).any():
        return first, []
    span = f"{placed.min()} to {placed.max()}"
    return first, [f"has years of two digits, read as {span}; --first-year moves them"]


def _parse_days(
    dates: Cells, order: str | None, usual_order: str | None
) -> tuple[np.ndarray, str | None]:
    """Return each date's midnight in seconds, and the order if only one fits the dates."""
    readings = {
        candidate: map_distinct(dates, partial(_midnight, order=candidate))
        for candidate in ([order] if order else DATE_ORDERS)
    }
    n_unread = {candidate: np.isnan(days).sum() for candidate, days in readings.items()}
    best, *rivals = (c for c in readings if n_unread[c] == min(n_unread.values()))
    if any(map(_DOTTED.fullmatch, distinct(dates))):  # the day nearly always comes first
        best = usual_order if usual_order and usual_order in rivals else best
        return readings[best], None if rivals else best
    for rival in rivals:
        differs = np.abs(readings[best] - readings[rival]) > 0
        if differs.any():
            row = int(differs.argmax())
            one, other = (np.datetime64(int(readings[c][row] // DAY), "D") for c in (best, rival))
            raise AmbiguousCellError(
                row,
                f"{dates[row].as_py()!r} may be {one} or {other}",
                f"give --date-order {best} or --date-order {rival}",
            )
    return readings[best], None if rivals else best


def _midnight(text: str, order: str) -> float:
    """Read a date in this order, unless a leading year or a month's name settles the matter."""
    fields = re.findall(rf"\d+|{_MONTH}", text)
    if len(fields[0]) == 4 and fields[0].isdigit():
        order = "ymd"
    elif not (fields[0] + fields[1]).isdigit():
        order = "dmy" if fields[0].isdigit() else "mdy"
    day, month, year = (fields[order.index(letter)] for letter in "dmy")
    date_format = f"%d {'%m' if month.isdigit() else '%b'} {'%Y' if len(year) == 4 else '%y'}"
    return _seconds(f"{day} {month[:3]} {year}", date_format)


def _seconds(text: str, date_format: str) -> float:
    moment = datetime.strptime(text, date_format)
    return moment.replace(tzinfo=UTC).timestamp()


def _clock_seconds(text: str) -> float:
    hours, minutes, seconds = [*map(int, re.findall(r"\d+", text)), 0, 0, 0][:3]
    if hours > 24 or minutes > 59 or seconds > 60:
        raise ValueError(text)
    return 3600 * hours + 60 * minutes + seconds


def _time_of_day(text: str) -> float:
    if not re.fullmatch(TIME_LIKE, text):
        raise ValueError(text)
    clock, *fraction = re.split(r"[.,](?=\d)", text)
    has_fraction = any(re.search("[1-9]", part) for part in fraction)
    seconds = _clock_seconds(clock) + _SOME_FRACTION * has_fraction
    if half := re.search("[ap]", text.lower()):
        seconds = seconds % (DAY / 2) + (half[0] == "p") * (DAY / 2)
    if seconds > DAY:
        raise ValueError(text)
    return seconds


def _zone_seconds(text: str) -> float:
    if not text:
        raise ValueError(text)
    offset = _clock_seconds(re.sub(r"(?<=\d)(?=\d\d$)", ":", text))
    return -offset if "-" in text else offset
