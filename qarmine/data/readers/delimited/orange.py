"""The two rows that Orange writes below the names: each column's type, and its role."""

import re

from qarmine.data.readers.delimited.layout import Record

MISSING = ("?", "~", ".", "NA", "nan")
_TYPE = re.compile("[dcst]|discrete|continuous|string|text|time|basket")
_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]|.+=.*")


def find_declarations(header: Record, below: list[Record]) -> tuple[int, set[int]] | None:
    """Give the last line of those rows, and the columns that they declare to hold labels.

    A type is a known word, a list of labels or nothing. Roles are known words, and at least one
    column has none, so the row of roles may be quite empty.
    """
    lines = {row.line - header.last_line: [cell.strip() for cell in row.cells] for row in below[:2]}
    types, roles = lines.get(1, []), [cell for cell in lines.get(2, []) if cell]
    words = [cell for cell in types if cell and " " not in cell]
    if not all(map(_TYPE.fullmatch, words)) or len(roles) >= len(header.filled):
        return None
    if not all(_ROLE.fullmatch(word) for role in roles for word in re.split(r"(?<!\\) +", role)):
        return None
    if not words and not (any(types) and "class" in roles):
        return None
    nominal = {n for n, cell in enumerate(types) if cell in ("d", "discrete") or " " in cell}
    return header.last_line + 2, nominal
