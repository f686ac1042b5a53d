"""Text files, in the encodings that editors and spreadsheets save."""

import codecs
import logging
from pathlib import Path

from qarmine.errors import InputError, Place

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns of an empty file


def read_text(path: Path) -> str:
    """Read a file for which there is no `--encoding`, such as rules or an experiment."""
    try:
        return decode(path.read_bytes(), path)[0]
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=path) from None
    except InputError as error:
        raise error.with_remedy("save it as UTF-8") from None


def decode(
    data: bytes, place: Place, encoding: str | None = None, likely: str | None = None
) -> tuple[str, str]:
    """Give the text, whose lines end in a plain newline, and the name of its encoding.

    Bytes that are not Unicode are tried in the `likely` encoding, and then in Windows-1252. A table
    has too few words for a guess: detectors take a Spanish header over numbers for Thai or Chinese.
    """
    text: str | None
    if encoding:
        text = _decode_as(data, place, encoding)
        is_damaged = False
    else:
        from bs4.dammit import UnicodeDammit  # slow to import, and not every command reads text

        usual = likely if likely and not likely.startswith("utf") else "cp1252"
        found = UnicodeDammit(data, user_encodings=["utf-8", usual, "cp1252"])
        text = found.unicode_markup
        encoding = found.original_encoding or "utf-8"
        is_damaged = found.contains_replacement_characters and bool(text)
    remedy = "save it as UTF-8, or give its --encoding"
    if text is None or is_damaged:
        raise InputError("not text in a known encoding", place=place, remedy=remedy)
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        problem = f"not text in a known encoding, as line {line} has a zero byte"
        raise InputError(problem, place=place, remedy=f"remove that, or {remedy}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, codecs.lookup(encoding).name


def _decode_as(data: bytes, place: Place, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"byte 0x{error.object[error.start]:02X} is not {encoding}",
            place=f"{place}: line {line}",
            remedy="mend it, or give another --encoding",
        ) from None
    except (LookupError, UnicodeError):
        remedy = "give one such as utf-8, cp1250, cp1251, gbk or shift_jis"
        raise InputError(f"unknown encoding {encoding!r}", remedy=remedy) from None
