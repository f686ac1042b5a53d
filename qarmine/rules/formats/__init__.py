"""The written forms of rules, one to a module. Each has `write`, which yields bytes in pieces.

The HTML page also has pictures, and is made by `rules/html/page.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from qarmine.errors import InputError

if TYPE_CHECKING:
    from qarmine.rules.referee import ScoredRules

FORMATS = ("table", "text", "csv", "json", "html", "xlsx", "sql", "pmml", "keel")
DIALECTS = ("sqlite", "duckdb", "postgres")  # of SQL
BINARY = ("xlsx",)
WITH_UNCONFIRMED = ("table", "json", "html")  # the others have no place for such rules
_ONLY_CRISP = ("sql", "pmml")  # a row is in a query or an itemset, or it is not
_BY_SUFFIX = {"": "table", "txt": "table", "xml": "keel", "htm": "html"} | {
    name: name for name in FORMATS
}


def write(scored: ScoredRules, name: str, dialect: str | None = None) -> Iterator[bytes]:
    """Give the rules in the named format, as pieces of bytes."""
    if name.lower() not in FORMATS:
        raise InputError.unknown("format", name, FORMATS)
    if scored.rules.fuzzy and len(scored):
        check_holds_fuzzy(name)
    dialects = [checked_dialect(name, dialect)] if dialect else []
    return import_module(f"{__name__}.{name.lower()}").write(scored, *dialects)


def checked_dialect(name: str, dialect: str) -> str:
    if name.lower() != "sql":
        raise InputError("only SQL has a dialect", remedy="write sql, or leave the dialect out")
    if (known := dialect.lower().replace("postgresql", "postgres")) not in DIALECTS:
        raise InputError.unknown("dialect", dialect, DIALECTS)
    return known


def check_show_rows(name: str, n_rows: int) -> None:
    if not isinstance(n_rows, int) or n_rows < 0:
        raise InputError(f"show_rows is {n_rows!r}", remedy="give a number of rows, such as 5")
    if n_rows and name.lower() != "html":
        raise InputError("only a page shows rows", remedy="write html, or leave the option out")


def check_holds_fuzzy(name: str) -> None:
    """Refuse a format in which fuzzy rules cannot be written."""
    if name.lower() in _ONLY_CRISP:
        raise InputError(f"{name} cannot hold fuzzy rules", remedy="write json, csv or keel")


def format_of(file: Path) -> str:
    """Choose the format that a file's name asks for."""
    if (suffix := file.suffix[1:].lower()) not in _BY_SUFFIX:
        raise InputError(
            "cannot tell the format from the name",
            place=file,
            remedy="end it in .txt, .csv, .json, .html, .xlsx, .sql, .pmml or .xml",
        )
    return _BY_SUFFIX[suffix]
