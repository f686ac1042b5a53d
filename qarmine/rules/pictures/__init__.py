"""Rules drawn on their data.

This file imports no Matplotlib, so that a picture's name can be checked before any work is done.
"""

from pathlib import Path

from qarmine.errors import InputError

_PICTURES = ("png", "pdf", "svg")


def picture_format_of(file: Path) -> str:
    if (suffix := file.suffix[1:].lower()) not in _PICTURES:
        raise InputError("a plot's name must end in .png, .pdf or .svg", place=file)
    return suffix
