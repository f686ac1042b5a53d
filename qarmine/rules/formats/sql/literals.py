"""Names, texts and numbers in SQL, written so that SQLite reads back exactly the same."""

import math
import re
from decimal import Decimal

from qarmine.rules.words import bound_text

_LARGEST_SHIFT = 62  # 2**62 is still an integer to SQLite


def literal(value: str | float) -> str:
    if isinstance(value, str):
        quoted = "'" + value.replace("'", "''") + "'"
        return re.sub("[\0-\x1f]", lambda control: f"' || char({ord(control[0])}) || '", quoted)
    if isinstance(value, int):
        return str(int(value))
    if math.isinf(value):
        return "9e999" if value > 0 else "-9e999"
    return bound_text(value) if is_read_exactly(value) else _as_binary_fraction(value)


def is_among(expression: str, values: list[str | float]) -> str:
    listed = ", ".join(dict.fromkeys(map(literal, values)))
    return f"{expression} IN ({listed})" if len(set(values)) != 1 else f"{expression} = {listed}"


def is_read_exactly(number: float) -> bool:
    """Say whether SQLite reads a number's decimal form as this very float.

    It may miss the last bit of a decimal that is long, extreme or midway between two floats.
    """
    if number.is_integer() and abs(number) <= 2**53:
        return True
    decimal = Decimal(repr(number))
    _, digits, exponent = decimal.as_tuple()
    distance = float(abs(decimal - Decimal(number))) / math.ulp(number)
    return len(digits) <= 15 and abs(int(exponent)) <= 22 and distance < 0.498


def _as_binary_fraction(number: float) -> str:
    """Write a float as an integer and powers of two, which involves no rounding.

    >>> _as_binary_fraction(0.1 + 0.2)
    '(1.0 * 5404319552844596 / 18014398509481984)'
    """
    fraction, exponent = math.frexp(number)
    n_shifts, rest = divmod(abs(exponent - 53), _LARGEST_SHIFT)
    terms = [int(fraction * 2**53), 2**rest, *[2**_LARGEST_SHIFT] * n_shifts]
    return f"(1.0 * {(' * ' if exponent > 53 else ' / ').join(map(str, terms))})"
