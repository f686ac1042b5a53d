"""File names made from users' names, and paths as they are recorded."""

import os
import re
import zlib
from pathlib import Path


def slug(name: str) -> str:
    """Make a name safe in any file system and in LaTeX. A checksum keeps altered ones apart.

    >>> slug("wine"), slug("../Wine 50%")
    ('wine', 'wine-50-87806423')
    """
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:60].strip("-")
    return plain if plain == name else f"{plain}-{zlib.crc32(name.encode()):08x}"


def seen_from(folder: Path, file: Path) -> str:
    """Give the path that leads from a folder to a file."""
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # no path leads from one Windows drive to another
        return file.resolve().as_posix()
