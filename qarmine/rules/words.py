"""How names, labels and numbers are written in a rule, so that they read back exactly."""

import json
import re

KEYWORDS = frozenset({"and", "or", "not", "in", "between", "if", "then"})
BARE_WORD = r"(?:(?!->)[\w.@%/+:#&$?*~^|-])+"  # anything else is written in double quotes

_is_bare = re.compile(BARE_WORD).fullmatch


def name_text(name: str) -> str:
    """Write a column's name like `word`, but also quote it if it looks like a formula."""
    return _quoted(name) if name.startswith(("+", "-", "@")) else word(name)


def bound_text(bound: float | str | None) -> str:
    """Write a number in the shortest form that reads back exactly; a date is text already."""
    return bound if isinstance(bound, str) else repr(float(bound or 0)).removesuffix(".0")


def word(text: str) -> str:
    """Write a name or label, in quotes if it would be ambiguous without them."""
    if _is_bare(text) and text.lower() not in KEYWORDS and not text.startswith("#"):
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
