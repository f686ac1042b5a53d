"""Labels that could pass for something else: a missing cell, a Boolean or another number."""

import re
from collections.abc import Collection, Iterable, Sequence

from qarmine.data.dataset import BOOLEANS

NO_LABEL = ("", "?", "<null>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N")
NO_LABEL_OR_NA = (*NO_LABEL, "NA")
# A whole number, bare or as a float is written. 1.000 may be a thousand, and 01 is a code.
_NUMERAL = re.compile(r"(0|-?[1-9]\d*)(?:[.,]00?)?|-?\d(?:\.\d{1,14})?e\+1[0-5]")
_MAY_VARY = re.compile(f"{_NUMERAL.pattern}|(?i:true|false)")


def are_codes(labels: Sequence[str]) -> bool:
    """Say whether NA would be one of several codes, as beside EU."""
    return sum(len(label) == 2 and label.isupper() for label in labels) > 1


def has_numerals(labels: Sequence[str]) -> bool:
    return any(map(_NUMERAL.fullmatch, labels))


def literals_among(labels: Sequence[str]) -> tuple[str, ...]:
    """List the labels whose meaning a few rows alone would not show.

    >>> literals_among(["1", "2", "2.0", "3.0", "NULL", "True", "tea"])
    ('2', '2.0', '3.0', 'NULL', 'True')
    """
    odd = {label for label in filter(_MAY_VARY.fullmatch, labels) if _usual(label) != label}
    odd |= set(NO_LABEL_OR_NA).intersection(labels)
    twins = set(map(_usual, odd)).intersection(labels)
    return tuple(sorted(odd | twins | ({"NA"} if are_codes(labels) else set())))


def respellings(
    texts: Iterable[str], literals: Collection[str], *, numerals: bool = True
) -> dict[str, str]:
    """Map each text that is another way to write an earlier label to that label.

    >>> respellings(["1.0", "2", "TRUE", "tea"], literals=["2.0"])
    {'1.0': '1', '2': '2.0', 'TRUE': 'true'}
    """
    literals = set(literals)
    own = {_usual(label): label for label in sorted(literals)[::-1] if _NUMERAL.fullmatch(label)}
    varying = filter(_MAY_VARY.fullmatch, texts)
    odd = (t for t in varying if t not in literals and (numerals or t.lower() in BOOLEANS))
    return {text: new for text in odd if (new := own.get(_usual(text), _usual(text))) != text}


def _usual(text: str) -> str:
    """Give the usual spelling of a Boolean or a whole number. Any other text stays."""
    if numeral := _NUMERAL.fullmatch(text):
        return numeral[1] or f"{float(text):.15f}".rstrip("0").rstrip(".")
    return text.lower() if text.lower() in BOOLEANS else text
