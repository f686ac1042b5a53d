"""Measuring, outlining and wrapping users' names, which may be in any script."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from qarmine.pages.fonts import USUAL, drawable, families_for, has_font

KEYS_FILE = "keys.csv"
_MEASURED_AT = 100  # points


class Keys:
    """Short stand-ins, such as [K1], for the stretches of names that the fonts at hand lack."""

    def __init__(self) -> None:
        self.by_text: dict[str, str] = {}

    def printable(self, text: str, can_print: Callable[[str], bool] = has_font) -> str:
        """Put a text on one line, with a key in place of each stretch that cannot be printed."""
        return drawable(text, self._key, can_print)

    def _key(self, text: str) -> str:
        return self.by_text.setdefault(text, f"[K{len(self.by_text) + 1}]")

    def used_in(self, printed: str) -> dict[str, str]:
        """What the keys in a printed text stand for."""
        found = set(re.findall(r"\[K\d+\]", printed))
        return {key: text for text, key in self.by_text.items() if key in found}

    def legend(self, printed: str) -> str:
        """A sentence that lists the keys in a printed text, and says where they are explained."""
        keys = ", ".join(self.used_in(printed))
        return f"{keys}: names in a script with no font here; see {KEYS_FILE}." if keys else ""


@cache
def font_file(family: str = USUAL) -> str:
    return findfont(FontProperties(family=[family], style="normal", weight=400, stretch="normal"))


@cache
def is_usual(letter: str) -> bool:
    """Whether the usual font has a letter that is written on its own, from left to right."""
    is_plain = unicodedata.bidirectional(letter) not in ("R", "AL", "NSM")
    return is_plain and bool(get_font(font_file()).get_char_index(ord(letter)))


@cache
def advance(letter: str, family: str = "") -> float:
    """A letter's width in ems, in this family or else in the first that has it."""
    font = _font(family or families_for(letter)[-1])
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / _MEASURED_AT  # 16.16 fixed point


@cache
def _font(family: str) -> FT2Font:
    font = FT2Font(font_file(family))
    font.set_size(_MEASURED_AT, 72)
    return font


@cache
def outline(text: str, size: float) -> Path:
    """The shapes of a text's letters, in points from the start of its baseline."""
    font = FontProperties(family=families_for(text), style="normal", weight=400, stretch="normal")
    return TextPath((0, 0), text.replace("$", r"\$"), size=size, prop=font, usetex=False)


@lru_cache(2**14)
def wrapped(text: str, room: float, width_of: Callable[[str], float]) -> list[str]:
    """Break a text into lines: at spaces, in a long word after punctuation, or else anywhere.

    Each line keeps its last space, so that the lines join to the text.

    >>> wrapped("ab nigar[p=0.3] abcdefghij", 8, len)
    ['ab ', 'nigar[p=', '0.3] abc', 'defghij']
    """
    lines = [""]
    for word in re.findall(r"\S+ *", text):
        parts = (
            [word]
            if width_of(word.rstrip()) <= room
            else re.findall(r".+?(?:[\[=,_/-]+ *|$)", word)
        )
        for part in parts:
            for piece in [part] if width_of(part.rstrip()) <= room else part:
                if lines[-1] and width_of((lines[-1] + piece).rstrip()) > room:
                    lines.append("")
                lines[-1] += piece
    return lines
