"""Fonts for figures, whose labels may be in any script."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import groupby

from matplotlib.font_manager import FontEntry, findSystemFonts, fontManager, get_font

USUAL = "DejaVu Sans"  # it comes with Matplotlib


def families_for(text: str) -> list[str]:
    """List the installed fonts that a text needs, as a value for `font.family`."""
    return list(dict.fromkeys([USUAL, *filter(None, map(_family_of, sorted(set(text))))]))


def has_font(letter: str) -> bool:
    return _family_of(letter) is not None


def _code_points(text: str) -> str:
    return "".join(f"[U+{ord(letter):04X}]" for letter in text)


def drawable(
    text: str, stand_in: Callable[[str], str] = _code_points, test: Callable[[str], bool] = has_font
) -> str:
    """Put a text on one line, with a stand-in for each stretch of letters that fail the test."""
    if text.isascii() and text.isprintable():
        return text
    line = " ".join(unicodedata.normalize("NFC", text).split())
    stretches = groupby(line, lambda letter: letter.isprintable() and test(letter))
    return "".join("".join(own) if passes else stand_in("".join(own)) for passes, own in stretches)


@cache
def _family_of(letter: str) -> str | None:
    """Name the first font that has a letter, if any has."""
    if letter == "\n":
        return USUAL
    fonts = (font for look_again in (False, True) for font in _plain_fonts(look_again))
    return next((font.name for font in fonts if _has(font, letter)), None)


def _has(font: FontEntry, letter: str) -> bool:
    try:
        return bool(get_font(font.fname).get_char_index(ord(letter)))
    except (OSError, RuntimeError):  # gone since it was listed, or made of bitmaps
        return False


@cache
def _plain_fonts(look_again: bool) -> list[FontEntry]:
    """List the upright fonts of normal weight, sans-serif ones first.

    Matplotlib's list dates from its first use; `look_again` adds the fonts installed since. Its
    Last Resort font is left out, as that has only a box for every letter.
    """
    listed = {font.fname for font in fontManager.ttflist}
    for file in sorted(set(findSystemFonts()) - listed) if look_again else ():
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(file)
    plain = (font for font in fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    fonts = [font for font in plain if "Last Resort" not in font.name]
    return sorted(
        fonts, key=lambda f: (f.name != USUAL, "Sans" not in f.name, "Mono" in f.name, f.name)
    )
