"""Text files, in the encodings that editors and spreadsheets save."""

import codecs
import io
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from qarmine.errors import InputError, Place

_MARKS = {
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    codecs.BOM_UTF8: "utf-8",
}
_TELLING_LINES = 2000
_USUAL, _HEAD_START = "Windows-1252", 0.006  # a letter or two, as in año, fit many encodings
_REMEDY = "save it as UTF-8, or give its --encoding"


def read_text(path: Path) -> str:
    """Read a file for which there is no `--encoding`, such as rules or an experiment."""
    try:
        return decode(path.read_bytes(), path)[0]
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=path) from None
    except InputError as error:
        raise error.with_remedy("save it as UTF-8") from None


def decode(
    data: bytes,
    place: Place,
    encoding: str | None = None,
    likely: str | None = None,
    n_above: int = 0,
) -> tuple[str, str]:
    """Give the text, whose lines end in a plain newline, and the name of its encoding.

    Bytes that are not UTF-8 are tried in the `likely` encoding, and then as chardet reads them.
    `n_above` lines of the file come before these bytes.
    """
    text, encoding = (
        (_decode_as(data, place, encoding, n_above), encoding)
        if encoding
        else _guess(data, place, likely)
    )
    if (zero := text.find("\0")) >= 0:
        line = n_above + text.count("\n", 0, zero) + 1
        problem = f"not text in a known encoding, as line {line} has a zero byte"
        raise InputError(problem, place=place, remedy=f"remove that, or {_REMEDY}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, codecs.lookup(encoding).name


def marked_encoding(data: bytes) -> str | None:
    """Name the encoding that a byte order mark shows."""
    return next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)


def count_of(data: bytes, sign: str = "\n") -> int:
    """Count the line breaks, or another sign. NumPy lets other threads go on meanwhile."""
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(sign)))


def _guess(data: bytes, place: Place, likely: str | None) -> tuple[str, str]:
    if marked := marked_encoding(data):
        return _decode_as(data, place, marked), marked
    for encoding in ("utf-8", *([likely] if likely and not likely.startswith("utf") else [])):
        with suppress(UnicodeError, LookupError):
            return data.decode(encoding), encoding
    import chardet

    # Lines of numbers would drown the few words that tell.
    lines = islice(filterfalse(bytes.isascii, io.BytesIO(data)), _TELLING_LINES)
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(
        b"".join(lines), ignore_threshold=True, encoding_era=era, exclude_encodings=["utf-8"]
    )
    scores = {own["encoding"]: own["confidence"] for own in reversed(guesses)}
    if None in scores:
        raise InputError("not text in a known encoding", place=place, remedy=_REMEDY)
    scores[_USUAL] = scores.get(_USUAL, 0) + _HEAD_START
    found = str(max(scores, key=lambda name: scores[name]))
    return _decode_as(data, place, found), found


def _decode_as(data: bytes, place: Place, encoding: str, n_above: int = 0) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"byte 0x{error.object[error.start]:02X} is not {encoding}",
            place=f"{place}: line {n_above + line}",
            remedy="mend it, or give another --encoding",
        ) from None
    except (LookupError, UnicodeError):
        remedy = "give one such as utf-8, cp1250, cp1251, gbk or shift_jis"
        raise InputError(f"unknown encoding {encoding!r}", remedy=remedy) from None
