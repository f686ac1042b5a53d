"""File names made from users' names."""

import re
import zlib


def slug(name: str) -> str:
    """Make a name safe in any file system and in LaTeX. A checksum keeps altered ones apart.

    >>> slug("wine"), slug("../Wine 50%")
    ('wine', 'wine-50-87806423')
    """
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:60].strip("-")
    return plain if plain == name else f"{plain}-{zlib.crc32(name.encode()):08x}"
