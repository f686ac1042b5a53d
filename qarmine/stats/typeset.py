"""Text for LaTeX's default fonts: how to escape it, and how wide it is at 8 pt."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from unicodedata import east_asian_width

import numpy as np
from matplotlib.path import Path

from qarmine.pages.fonts import stretches
from qarmine.stats.lettering import advance, is_usual, outline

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
DRAWN = r"\qarmineletter"
_DRAWING = re.compile(re.escape(DRAWN) + r"\{(.*?)\}")
_DRAWING_COMMANDS = r"""% Letters that LaTeX's fonts lack, as outlines from an installed font.
\def\qarminedraw#1#2#3{\ifcsname qarmine\detokenize{#1}\endcsname\else
\expandafter\newbox\csname qarmine\detokenize{#1}\endcsname
\global\setbox\csname qarmine\detokenize{#1}\endcsname\hbox to#2pt{%
\special{pdf:\ifdefined\XeTeXversion content \fi q #3 f Q}\hss}\fi}%
\protected\def\qarmineletter#1{%
\scalebox{\csname strip@pt\endcsname\dimexpr\csname f@size\endcsname pt/8}%
{\copy\csname qarmine\detokenize{#1}\endcsname}}%
"""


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


@cache
def escape(text: str) -> str:
    r"""Make a line of printable text print as itself. `drawings` defines any other letters.

    >>> print(escape("a_b & <c> 50%"))
    a\_b \& $<$c$>$ 50\%
    """
    parts = []
    for is_spelled, stretch in stretches(text, lambda character: bool(_spelling(character))):
        if is_spelled:
            dashes = re.split("(?<=-)(?=-)", stretch)  # -- would be one dash
            parts.append("{}".join("".join(map(_spelling, part)) for part in dashes))
        else:
            parts += (f"{DRAWN}{{{letters}}}" for letters in _drawn_together(stretch))
    return "".join(parts)


def _drawn_together(text: str) -> Iterator[str]:
    """Cut a text into what is drawn as one: a letter, or a stretch of letters that join."""
    for is_single, stretch in stretches(text, lambda c: is_usual(c) or east_asian_width(c) in "WF"):
        yield from stretch if is_single else [stretch]


def drawings(latex: str) -> str:
    """Define the letters of other scripts that some LaTeX uses, as outlines from an installed font.

    So pdflatex, which has no such fonts, prints them without any package.
    """
    lines = [
        rf"\qarminedraw{{{text}}}{{{width_of(text):.2f}}}{{{_painted(text)}}}%" + "\n"
        for text in dict.fromkeys(_DRAWING.findall(latex))
    ]
    return "".join([_DRAWING_COMMANDS, *lines]) if lines else ""


@cache
def _painted(text: str) -> str:
    """A text's outline in PDF's operators, on short lines."""
    words, last = [], np.zeros(2)
    for numbers, code in outline(text, FONT_SIZE).iter_segments(simplify=False):
        points = numbers.reshape(-1, 2)
        if code == Path.CURVE3:  # PDF has only cubic curves
            points = np.array(
                [(last + 2 * points[0]) / 3, (points[1] + 2 * points[0]) / 3, points[1]]
            )
        operator = "m" if code == Path.MOVETO else "l" if len(points) == 1 else "c"
        spelled = " ".join([*(f"{value:.2f}" for value in points.flat), operator])
        words.append("h" if code == Path.CLOSEPOLY else spelled)
        last = points[-1]
    return "\n".join(" ".join(words[start : start + 4]) for start in range(0, len(words), 4))


@cache
def _ems(character: str) -> float:
    if not _spelling(character):
        return advance(character) + 0.01
    if character in _SYMBOLS or not character.isascii() or character == " ":
        return _WIDER * _EMS.get(character, _USUAL_EMS)
    return _WIDER * advance(character, "cmr10")


@cache
def width_of(text: str, *, bold: bool = False) -> float:
    """The points that a text takes in Computer Modern, which is wider than Times."""
    return FONT_SIZE * sum(map(_ems, text)) * (_BOLD if bold else 1)
