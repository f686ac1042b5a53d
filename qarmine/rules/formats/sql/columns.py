"""A column as the user's table holds it, and the SQL that reads it as qarmine did.

A database gets the cells as they are written: with their spaces, their words for a blank, and their
numbers and dates as text. An expression for such text is tried in SQLite before it is used.
"""

import math
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.dataset import BOOLEANS, Attribute
from qarmine.data.readers.cells.numbers import CURRENCY
from qarmine.data.readers.databases import identifier
from qarmine.errors import InputError
from qarmine.rules.formats.sql.literals import is_among, literal

_NO_DURATION = -(2**63)  # what pandas stores for a missing one
_FIELDS = {"hour": "%H", "weekday": "%w", "month": "%m"}
_TRIED_CELLS = 2000  # plus one cell of each shape
_SIGNS = {"%": "e-2", "(": "-", "−": "-"}  # what these mean within a number; others mean nothing
# Where the year, the month and the day begin, in 2024/12/31, 31/12/2024 and 12/31/2024.
_DATE_PLACES = ((1, 6, 9), (7, 4, 1), (7, 1, 4))


class SqlColumn:
    """A column with its name and cells as they are written, and the `values` that they gave."""

    def __init__(
        self, attribute: Attribute, values: np.ndarray, name: str, cells: pa.ChunkedArray | None
    ) -> None:
        self.attribute, self._values, self._cells = attribute, values, cells
        self.cell = f"t.{identifier(name)}"  # SQLite would take an unknown bare name for a text
        self._text = self.cell  # what functions on text are given
        self._is_category = cells is not None and pa.types.is_dictionary(cells.type)
        if cells is not None and self._is_category:
            self._cells = cells.cast(cells.type.value_type)

    @property
    def _is_text(self) -> bool:
        """Whether numbers and dates reach the database as text."""
        return self._cells is not None and not self._is_numeric and not self.attribute.dtype

    @property
    def is_blank(self) -> str:
        return (
            f"({self.cell} IS NULL OR {self._is_marker})"
            if self._blanks
            else f"{self.cell} IS NULL"
        )

    @property
    def is_filled(self) -> str:
        return f"NOT {self._is_marker}" if self._blanks else f"{self.cell} IS NOT NULL"

    @property
    def _is_marker(self) -> str:
        return is_among(self._comparable, self._blanks)

    def if_filled(self, test: str) -> str:
        """Make a test false on cells such as "N/A". NULL needs no such guard."""
        return f"{self.is_filled} AND {test}" if self._blanks else test

    def has_label(self, labels: Sequence[str]) -> str:
        """Test for some labels, in every way in which the table writes them."""
        written = [cell for label in labels for cell in self._spellings.get(label, [label])]
        if self.attribute.labels and set(self.attribute.labels) <= set(BOOLEANS):
            # A table may spell them in any case, or hold 0 and 1.
            texts = [*labels, *(str(BOOLEANS.index(label)) for label in labels), *map(str, written)]
            return is_among(f"lower({self._text})", [text.lower() for text in texts])
        return is_among(self._comparable, written)

    def has_option(self, option: str) -> str:
        """Test a list for an option, with or without spaces beside the separators."""
        mark, *others = list(self.attribute.separator or ";|,")
        text = f"trim({self._text})"
        for old in (*others, f"{mark} ", f" {mark}"):
            text = f"replace({text}, {literal(old)}, {literal(mark)})"
        text = f"{literal(mark)} || {text} || {literal(mark)}"
        return f"instr({text}, {literal(mark + option + mark)}) > 0"

    def part(self, name: str) -> str:
        number = self._number_of(name)
        return (
            f"substr('SunMonTueWedThuFriSat', 1 + 3 * {number}, 3)" if name == "weekday" else number
        )

    def _number_of(self, part: str) -> str:
        return f"CAST(strftime('{_FIELDS[part]}', {self.value}) AS INTEGER)"

    def bound(self, bound: float | str) -> str:
        return literal(in_sqlite(bound) if isinstance(bound, str) else float(bound))

    @cached_property
    def value(self) -> str:
        """The expression for a cell's number, or for its date or time in ISO form."""
        attribute = self.attribute
        if attribute.dtype.startswith("timedelta"):  # pandas stores a count of its unit
            return f"{self.cell} / {np.timedelta64(1, 's').astype(attribute.dtype).astype(int)}.0"
        if self._cells is None and attribute.is_temporal:  # ISO text has several forms
            return f"{attribute.kind}({self.cell})"
        if not self._is_text:
            return self._comparable
        examples = self._examples()
        for expression in self._dates() if attribute.is_temporal else self._numbers(examples):
            if (wrong := self._first_misread(expression, examples)) is None:
                return expression
        raise InputError(
            f"SQL cannot read {wrong!r} as it was read here",
            place=f"column {attribute.name!r}",
            remedy="save the table with plain numbers and ISO dates and times, or use `apply`",
        )

    @property
    def _is_numeric(self) -> bool:
        kind = pa.null() if self._cells is None else self._cells.type
        return pa.types.is_integer(kind) or pa.types.is_floating(kind)

    @property
    def _comparable(self) -> str:
        """The cell, as a number if it was one. pandas stores categories as text."""
        return f"{self.cell} + 0" if self._is_category and self._is_numeric else self.cell

    @cached_property
    def _blanks(self) -> list[str | float]:
        """The cells that were read as blank, but are not NULL in a database."""
        if self.attribute.dtype.startswith("timedelta"):
            return [_NO_DURATION]
        cells = self._distinct(np.isnan(self._values))
        return [cell for cell in cells if cell == cell]

    @cached_property
    def _spellings(self) -> dict[str, list[str | float]]:
        spellings: dict[str, list[str | float]] = {}
        for cell, value in self._distinct(~np.isnan(self._values)).items():
            spellings.setdefault(self.attribute.show(value), []).append(cell)
        return spellings

    def _distinct(self, rows: np.ndarray) -> dict[str | float, float]:
        """Map each cell of some rows, as a database holds it, to its value."""
        if self._cells is None:
            return {}
        cells, values = self._cells.filter(rows), self._values[rows]
        distinct = cells.unique().drop_null()
        firsts = pc.index_in(distinct, cells.combine_chunks()).to_numpy()
        held = (c if isinstance(c, str | int | float) else str(c) for c in distinct.to_pylist())
        return dict(zip(held, values[firsts].tolist(), strict=True))

    def _examples(self) -> dict[str | float, float]:
        """Take cells from top to bottom, and one of each shape, such as 00/00/0000."""
        assert self._cells is not None
        texts = self._cells.cast(pa.large_string()).combine_chunks()
        shapes = pc.replace_substring_regex(texts, r"\d", "0")
        is_example = np.zeros(len(texts), bool)
        is_example[:: max(len(texts) // _TRIED_CELLS, 1)] = True
        is_example[pc.index_in(shapes.unique(), shapes).to_numpy()] = True
        return self._distinct(is_example & ~np.isnan(self._values))

    def _numbers(self, examples: dict[str | float, float]) -> Iterator[str]:
        """Yield ways to read a number. Each leaves alone a cell that is a number already."""
        yield f"{self.cell} + 0"
        text = self._without_signs(examples)
        if self.attribute.decimal == ",":
            text = f"iif(typeof({self.cell}) = 'text', replace({text}, ',', '.'), {self.cell})"
        yield f"{text} + 0"

    def _without_signs(self, examples: dict[str | float, float]) -> str:
        """Take a currency, and the marks between thousands, out of a number's text."""
        text, signs = self._text, "".join(map(str, examples))
        for word in sorted(set(re.findall(f"(?:{CURRENCY})", signs)), key=len, reverse=True):
            text, signs = f"replace({text}, {literal(word)}, '')", signs.replace(word, "")
        for sign in sorted(set(signs) - set(f"0123456789+-eE{self.attribute.decimal}")):
            text = f"replace({text}, {literal(sign)}, {literal(_SIGNS.get(sign, ''))})"
        return text

    def _dates(self) -> Iterator[str]:
        """Yield ways to read a date or a time. Each also reads a cell that is in ISO form."""
        kind = self.attribute.kind
        for cell in (self.cell, f"trim({self.cell})"):
            # `substr` cuts off the offset from UTC, so that SQLite keeps the local time.
            whole = [] if self.attribute.offsets else [cell]
            for text in (*whole, f"substr({cell}, 1, 19)", f"substr({cell}, 1, 16)"):
                yield f"{kind}({text})"
            for text in in_iso_order(cell):
                yield f"coalesce({kind}({text}), {kind}({cell}))"

    def _tried(self, expression: str, cells: list[str | float]) -> list[Any]:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE t ({self.cell.removeprefix('t.')})")
            database.executemany("INSERT INTO t VALUES (?)", zip(cells))
            found = database.execute(f"SELECT {expression} FROM t ORDER BY t._rowid_")
            return [read for (read,) in found]

    def _first_misread(
        self, expression: str, examples: dict[str | float, float]
    ) -> str | float | None:
        found = self._tried(expression, list(examples))
        for (cell, value), read in zip(examples.items(), found, strict=True):
            if read is None or (
                self.attribute.is_temporal and read != in_sqlite(self.attribute.show(value))
            ):
                return cell
            if not self.attribute.is_temporal and not math.isclose(read, value, rel_tol=1e-14):
                return cell
        return None


def in_iso_order(cell: str) -> Iterator[str]:
    """Yield a date's text with its year, month and day put in that order, for each usual order."""
    for places in _DATE_PLACES:
        parts = (f"substr({cell}, {at}, {n})" for at, n in zip(places, (4, 2, 2), strict=True))
        yield " || '-' || ".join(parts) + f" || substr({cell}, 11, 9)"


def in_sqlite(moment: str) -> str:
    """Spell a date or a time as SQLite's functions do.

    >>> in_sqlite("10:59"), in_sqlite("2024-03-01T08:30:00")
    ('10:59:00', '2024-03-01 08:30:00')
    """
    return f"{moment}:00" if len(moment) == len("10:59") else moment.replace("T", " ")
