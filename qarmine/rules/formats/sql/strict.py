"""A column in DuckDB or PostgreSQL, which convert nothing unless they are told to.

A text file's column may have been loaded as text, or as the type that it looks like. The casts here
read both. They are tried in DuckDB, and sqlglot writes them in each dialect.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import sqlglot

from qarmine.rules.formats.sql.columns import SqlColumn, in_iso_order
from qarmine.rules.formats.sql.literals import is_among, is_read_exactly, literal

_TYPES = {"date": "DATE", "datetime": "TIMESTAMP", "time": "TIME"}


def in_dialect(sql: str, dialect: str) -> str:
    return sqlglot.transpile(sql, read="sqlite", write=dialect)[0]


class StrictColumn(SqlColumn):
    def __init__(self, *written: Any) -> None:
        super().__init__(*written)
        self._text, self._is_category = f"CAST({self.cell} AS TEXT)", False

    def bound(self, bound: float | str) -> str:
        if isinstance(bound, str) or (math.isfinite(bound) and is_read_exactly(float(bound))):
            return super().bound(bound)
        return f"CAST('{bound}' AS DOUBLE)"

    @cached_property
    def value(self) -> str:
        kind = None if self._cells is None else self._cells.type
        if self.attribute.dtype.startswith("float"):
            return f"CAST({self.cell} AS DOUBLE)"
        if kind is not None and pa.types.is_timestamp(kind):
            local = f"{self.cell} AT TIME ZONE {self._zone(kind.tz)}" if kind.tz else self.cell
            return f"date_trunc('second', CAST({local} AS TIMESTAMP))"
        if kind is None and self.attribute.is_temporal:
            return self._cast(self.cell)
        return super().value

    @staticmethod
    def _zone(zone: str) -> str:
        """An offset of whole hours has a name, in which its sign is turned round."""
        is_hours = zone[0] in "+-" and zone.endswith("00")
        return literal(f"Etc/GMT{-int(zone[:3]):+}" if is_hours else zone)

    def _number_of(self, part: str) -> str:
        return f"CAST(EXTRACT({part.replace('weekday', 'dow')} FROM {self.value}) AS INTEGER)"

    @cached_property
    def _blanks(self) -> list[str | float]:
        """Unlike SQLite, these databases keep a NaN, and take it for the largest number."""
        has_nan = any(cell != cell for cell in self._distinct(np.isnan(self._values)))
        return [*super()._blanks, *["NaN"] * has_nan]

    @property
    def _is_marker(self) -> str:
        return is_among(self._text if self._is_text else self.cell, self._blanks)

    def _cast(self, text: str) -> str:
        """A database may cast a cell before it looks at the other conditions, so guard the cast."""
        guarded = f"CASE WHEN {self.is_filled} THEN {text} END" if self._blanks else text
        return f"CAST({guarded} AS {_TYPES.get(self.attribute.kind, 'DOUBLE')})"

    def _numbers(self, examples: dict[str | float, float]) -> Iterator[str]:
        yield self._cast(self.cell)
        text = self._without_signs(examples)
        text = f"replace({text}, ',', '.')" if self.attribute.decimal == "," else text
        yield self._cast(text)
        yield self._cast(f"CASE WHEN trim({text}) = '-' THEN '0' ELSE {text} END")

    def _dates(self) -> Iterator[str]:
        # A column of times with zones has lost their clocks. Without a cast, that is an error.
        text = f"trim({self.cell if self.attribute.offsets else self._text})"
        lengths = (19, 16) if self.attribute.kind != "time" else (8,)
        yield from (self._cast(f"substr({text}, 1, {length})") for length in lengths)
        for turned in in_iso_order(text):
            yield self._cast(f"CASE WHEN substr({text}, 5, 1) = '-' THEN {text} ELSE {turned} END")

    def _tried(self, expression: str, cells: list[str | float]) -> list[Any]:
        read = f"CAST({expression} AS TEXT)" if self.attribute.is_temporal else expression
        rows = f"(SELECT unnest(?) AS {self.cell.removeprefix('t.')}) AS t"
        with suppress(duckdb.Error), duckdb.connect() as database:
            query = f"SELECT TRY({in_dialect(read, 'duckdb')}) FROM {rows}"
            return [own for (own,) in database.execute(query, [list(map(str, cells))]).fetchall()]
        return [None] * len(cells)
