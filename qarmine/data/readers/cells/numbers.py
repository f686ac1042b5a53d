"""Numbers as people write them: 1.5, 1,5, 1.234,5, $1,234.50, 12%, (3)."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import TICKS, Cells, distinct, floats, matches, may_hold, text_cells
from qarmine.data.options import DECIMAL_MARKS
from qarmine.data.readers.table import AmbiguousCellError

LARGEST_EXACT = 2**53
_FIRST_CELLS = 100
_GAP = "[ \u00a0\u202f]"
_GROUPING = " \u00a0\u202f'’"
_INFINITY = "(?i:[+-]?(?:inf|infinity|∞))"
# Codes that are also words, such as ALL, CUP and TOP, are left out: TOP10 is a label.
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES "
    "KRW MXN MYR NGN NOK NZD PHP PKR PLN RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
_WORDS = r"[Kk]r\.?|Rs\.?|Rp\.?|zł|Kč|Ft|lei|TL|元|円"
CURRENCY = "|".join(["[A-Z]{0,3}[$¢-¥฿\u20a0-\u20cf]", *_CODES.split(), _WORDS])
_MONEY = f"{_GAP}*(?:{CURRENCY}){_GAP}*"
_DASH = r"[-–—](?:\?\?)?"  # an accountant's zero
NUMBER_LIKE = (
    rf"[-+−( ]*(?:{_MONEY})?[-+−( ]*(?:\d[\d.,{_GROUPING}]*|[.,]\d+)(?:[eE][+-]?\d+)?"
    rf"{_GAP}?[-–%)]*(?:{_MONEY})?[-)]*|{_MONEY}{_DASH}|{_DASH}{_MONEY}|{_INFINITY}"
)
# A mark that cannot group thousands: after 0 or four digits, or before other than three.
_NO_GROUPING = r"(?:^[+-]?0?|\d{4})[.,]|[.,](?:\d{0,2}(?:\D|$)|\d{4})"


def parse_numbers(
    cells: Cells, decimal: str | None, usual_mark: str | None
) -> tuple[np.ndarray, str | None]:
    """Return the values, NaN where a cell is no number, and the decimal mark that they reveal.

    Without a `decimal`, the mark that makes sense of more cells is taken. Where both make sense
    of all, the format's `usual_mark` settles a column without commas; any other is ambiguous.
    """
    for mark in decimal or DECIMAL_MARKS:
        with suppress(pa.ArrowInvalid):
            values = _read_plain(cells, mark)
            if decimal or not (may_hold(cells, mark) and _has(cells, f"[{mark}]")):
                return values, None
            if mark == usual_mark or _has(cells, _NO_GROUPING):
                return values, mark
            raise _ambiguous(cells)
    bare = _strip_units(cells)
    if decimal:
        return _read(bare, decimal), None
    with_point, with_comma = _read(bare, "."), _read(bare, ",")
    if lead_of_point := int(np.isnan(with_comma).sum() - np.isnan(with_point).sum()):
        return (with_point, ".") if lead_of_point > 0 else (with_comma, ",")
    if np.array_equal(with_point, with_comma, equal_nan=True):
        return with_point, None
    if usual_mark == "." and not _has(bare, ","):
        return with_point, usual_mark
    raise _ambiguous(cells)


def unit_of(cells: Cells) -> str:
    """Give the currency or per cent sign of the first cell that has one, around a "{}"."""
    for text in cells.filter(pc.match_substring_regex(cells, r"[^\d.,-]")).to_pylist():
        if before := re.search(rf"((?:{CURRENCY}){_GAP}?){_GAP}*[-−(]?[\d.,]", text):
            return f"{before[1]}{{}}"
        if after := re.search(rf"\d[.,)–-]*({_GAP}?(?:%|{CURRENCY}))", text):
            return f"{{}}{after[1]}"
    return "{}"


def currencies_in(cells: Cells) -> list[str]:
    """List the currencies that some cells name, in order of appearance."""
    found = pc.extract_regex(cells, f"(?P<currency>{CURRENCY})").flatten()[0]
    return list(filter(None, distinct(found)))


def hints_at_thousands(cells: Cells) -> bool:
    """Say whether cells like 1.234 may well be whole numbers.

    They may if they have a currency, stand among numbers without a point, or all end in 0.
    """
    return _has(cells, rf"{CURRENCY}|^[^.]*\d[^.]*$") or not _has(cells, r"\.\d\d[1-9]")


def _ambiguous(cells: Cells) -> AmbiguousCellError:
    row = int(matches(cells, ".*[.,].*").argmax())
    problem = f"the mark in {cells[row].as_py()!r} may set off decimals or thousands"
    return AmbiguousCellError(row, problem, "give --decimal . or --decimal ,")


def first_rounded(cells: Cells, values: np.ndarray) -> int | None:
    """Find a whole number with more digits than a float holds."""
    for row in np.flatnonzero(np.abs(values) >= LARGEST_EXACT).tolist():
        text = str(cells[row].as_py())
        if re.fullmatch(r"[+-]?\d+", text) and int(text) != int(values[row]):
            return row
    return None


def as_printed(cells: Cells) -> Cells:
    """Widen a short float to the number that it prints as: 0.3, and not 0.30000001192."""
    if cells.type == pa.float16():  # Arrow prints these with a float32's digits
        distinct, rows = np.unique(floats(cells).astype(np.float16), return_inverse=True)
        cells = text_cells(distinct.astype(str).tolist()).take(rows)
    return cells.cast(pa.string()).cast(pa.float64())


def in_seconds(durations: Cells) -> Cells:
    per_second = TICKS[durations.type.unit]
    return pc.divide(durations.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)


def _has(cells: Cells, pattern: str) -> bool:
    """Say whether the pattern occurs in some cell. The first few often spare a full search."""
    parts = cells[:_FIRST_CELLS], *cells.chunks
    return any(pc.any(pc.match_substring_regex(part, pattern)).as_py() for part in parts)


def _strip_units(cells: Cells) -> Cells:
    """Remove one currency, write every minus as a leading hyphen, and per cent as a power."""
    if not _has(cells, rf"[−(%]|\d[.,]?[-–]$|{CURRENCY}"):
        return cells
    currencies = currencies_in(cells[:_FIRST_CELLS]) or currencies_in(cells) or ["$"]
    currency = f"{_GAP}*{currencies[0].replace('$', '[$]').replace('.', '[.]')}{_GAP}*"
    for pattern, replacement in (
        (f"^(?:{currency}{_DASH}|{_DASH}{currency})$", "0"),
        (currency, ""),
        ("−", "-"),
        (r"(\d[.,])[-–]$", r"\100"),  # 12,- has no cents
        (r"^\((.*)\)$", r"-\1"),
        (r"^(.*\d)-$", r"-\1"),
        (f"{_GAP}?%$", "e-2"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _read_plain(cells: Cells, decimal: str) -> np.ndarray:
    """Read bare numbers quickly, or raise `pyarrow.ArrowInvalid`."""
    if decimal == ",":  # a point must then fail, or 1.234 would pass as a fraction
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "not a number"), ",", ".")
    return floats(cells)


def _read(cells: Cells, decimal: str) -> np.ndarray:
    """Read numbers with this decimal mark, whose digits may be grouped by the other one."""
    other = "," if decimal == "." else "."
    group = f"[{other}{_GROUPING}]"
    in_thousands = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:,\d\d)+{group}\d{{3}}"  # 12,34,567, as in India
    whole = rf"(?:\d+|{in_thousands}|{in_lakhs})"
    number = rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?|{_INFINITY}"
    is_number = pc.match_substring_regex(cells, f"^(?:{number})$")
    cells = pc.if_else(is_number, cells, pa.nulls(len(cells), cells.type))
    for old, new in (*((mark, "") for mark in other + _GROUPING), (decimal, "."), ("∞", "inf")):
        cells = pc.replace_substring(cells, old, new)
    return floats(cells)
