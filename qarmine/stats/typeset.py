"""Text for LaTeX's default fonts: how to escape it, and how wide it is at 8 pt."""

import re
import unicodedata
from functools import cache

from qarmine.stats.lettering import advance

FONT_SIZE = 8  # points
LINE = 9.5  # points from one baseline to the next
_WIDER = 1.07  # Computer Modern at 8 pt, against the same at 10 pt scaled down
_BOLD = 1.16  # its bold, against its regular

_SYMBOLS = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{opener: f"{{{opener}}}" for opener in "[*`"},  # these mean something after \\, ! or ?
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", '"': r"\texttt{\char34}", "–": "--", "’": "'"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "±": r"$\pm$", "×": r"$\times$", "−": "$-$"},
    **{"∞": r"$\infty$", "→": r"$\rightarrow$", "∈": r"$\in$", "∉": r"$\notin$", "¬": r"$\neg$"},
    **{"↑": r"$\uparrow$", "↓": r"$\downarrow$", "…": r"\dots{}", "µ": r"$\mu$"},
    # A true superscript would be smaller than publishers allow.
    **{"†": r"$\dagger$", "‡": r"$\ddagger$", "²": r"\raisebox{.6ex}{2}"},
    **{"°": r"\raisebox{.6ex}{$\circ$}", "“": "``", "”": "''"},
    **{letter: letter for letter in "ßæÆœŒøØłŁ¡¿"},
}
# The widths of symbols in ems. One that is not listed is taken to be as wide as _USUAL_EMS.
_USUAL_EMS = 0.84
_EMS = {"–": 0.5, "†": 0.45, "‡": 0.45, "_": 0.5, "[": 0.28, "∞": 1, "→": 1, "…": 1.4, " ": 0.34}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON)([A-Z]+)$")


@cache
def _spelling(character: str) -> str:
    """The LaTeX that prints a character in the default fonts, or nothing if they lack it."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if character < "\u0180" and letter.isascii() and accents and accents[0] in _ACCENTS:
        return character
    if greek := _GREEK.match(unicodedata.name(character, "")):
        return f"$\\{greek[1].lower().replace('lamda', 'lambda')}$"
    return ""


def can_spell(character: str) -> bool:
    return bool(_spelling(character))


@cache
def escape(text: str) -> str:
    r"""Make a line print as itself. A letter that LaTeX's fonts lack is left as it is.

    >>> print(escape("a_b & <c> 50%"))
    a\_b \& $<$c$>$ 50\%
    """
    parts = re.split("(?<=-)(?=-)", text)  # -- would be one dash
    return "{}".join("".join(_spelling(c) or c for c in part) for part in parts)


@cache
def _ems(character: str) -> float:
    if character in _SYMBOLS or not character.isascii() or character == " ":
        return _WIDER * _EMS.get(character, _USUAL_EMS)
    return _WIDER * advance(character, "cmr10")


@cache
def width_of(text: str, *, bold: bool = False) -> float:
    """The points that a text takes in Computer Modern, which is wider than Times."""
    return FONT_SIZE * sum(map(_ems, text)) * (_BOLD if bold else 1)
