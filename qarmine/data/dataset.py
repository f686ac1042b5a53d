"""A table of numbers, dates and labels, as every other part of qarmine sees it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast

import numpy as np

from qarmine.data.kinds import Kind
from qarmine.data.options import ReadOptions
from qarmine.data.sparse import MAX_DENSE_CELLS, Baskets
from qarmine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TIME_UNITS: dict[str, Literal["D", "s"]] = {"date": "D", "datetime": "s"}
DAY = 86_400  # seconds
BOOLEANS = ("false", "true")  # their one spelling, whatever the source
PRESENT = "present"  # the one label of a basket's item; an absent item is a missing cell


@dataclass(frozen=True)
class Attribute:
    """A column's name, kind and domain.

    Every value is held as a float: a label as its position in `labels`, a date as days since
    1970, a datetime as seconds since 1970, a time as seconds since midnight. All kinds but "real"
    hold whole numbers only. The domain [low, high] is finite and contains every value of the
    column. `ordered` says that the labels run from least to most. `decimal` is the mark with
    which the file wrote its numbers, and `dtype` NumPy's name for how it stored them, if
    that is not as they are held here: a short float, or a duration. A datetime is the clock on the
    wall, and `offsets` are the seconds by which its source said that clock was ahead of UTC. `unit`
    is how the file wrote an amount around its digits, such as "${}". Labels that are lists of
    options have a `separator`. A long table's column `has_more_labels` if too many to list.
    """

    name: str
    kind: Kind
    low: float
    high: float
    labels: tuple[str, ...] = ()
    ordered: bool = False
    decimal: str = field(default=".", compare=False, repr=False)
    dtype: str = field(default="", compare=False, repr=False)
    offsets: Sequence[float] = field(default=(), compare=False, repr=False)
    unit: str = field(default="{}", compare=False, repr=False)
    separator: str = field(default="", compare=False, repr=False)
    has_more_labels: bool = field(default=False, compare=False, repr=False)

    @property
    def is_temporal(self) -> bool:
        """Whether the values are dates or times of day, which are written as text."""
        return self.kind == "time" or self.kind in TIME_UNITS

    def show(self, value: float) -> str:
        """Write a value in the shortest form that reads back exactly, by `bounds.read_bound`.

        >>> Attribute("day", "date", 0, 365).show(31), Attribute("x", "real", 0, 9).show(2.0)
        ('1970-02-01', '2')
        >>> Attribute("at", "time", 0, DAY).show(3660), Attribute("at", "time", 0, DAY).show(3661)
        ('01:01', '01:01:01')
        """
        if self.kind == "nominal":
            return self.labels[int(value)]
        if self.kind in TIME_UNITS:
            return str(np.datetime64(int(value), TIME_UNITS[self.kind]))
        if self.kind == "time":
            minutes, seconds = divmod(int(value), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
        return repr(float(value) + 0.0).removesuffix(".0")


class Whole(Protocol):
    """A table that is too long to hold. `blanks` says of each column what `Blanks` does."""

    n_rows: int
    blanks: dict[Attribute, tuple[bool, bool]]

    def blocks(
        self, attributes: Sequence[Attribute], bounds: Sequence[np.ndarray] | None = None
    ) -> Iterator[Dataset]:
        """Read these columns in blocks. Labels that an attribute lacks are added to the block's.

        If its values are only compared with some `bounds`, a column may be read more quickly.
        """

    def resampled(
        self,
        attributes: Sequence[Attribute],
        *,
        key: str = "",
        tested: Sequence[Attribute] = (),
        is_kept: Callable[[Dataset], np.ndarray] | None = None,
    ) -> Dataset | None:
        """Draw a sample anew: by whole groups of a `key`, or of the rows that pass a test."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A named table.

    `values` is a C-contiguous float64 array of shape (attributes, rows), with NaN for a missing
    cell and no infinity. For `baskets` it only stands for such an array, so take one column at a
    time, as `values[column]`. `notes` are what the reader has to tell the user about the file.
    `has_independent_rows` says that each row is known to be a unit of its own, as in a table of
    frequencies, however many rows are alike and whatever their order. `reading` has the options
    that it was read with, and all that its readers settled by themselves. `files` has the file or
    folder that it came from, so that nothing is written over it.

    Of a long table, the values are a sample, and `whole` has all the rows. What must be exact goes
    through `blocks` and `n_all`, which serve any table.
    """

    name: str
    attributes: tuple[Attribute, ...]
    values: np.ndarray
    notes: tuple[str, ...] = ()
    has_independent_rows: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)
    files: tuple[Path, ...] = ()
    source: Any = None  # the path, pipe or table where `source_columns.py` finds these rows again
    whole: Whole | None = None

    @staticmethod
    def of_baskets(name: str, items: Sequence[str], baskets: Baskets) -> Dataset:
        """Give each item a column. Equal baskets are those of separate customers."""
        attributes = tuple([item_attribute(item) for item in items])
        return Dataset(name, attributes, cast(np.ndarray, baskets), has_independent_rows=True)

    @property
    def baskets(self) -> Baskets | None:
        """The sparse cells, if the rows are baskets and the columns their items."""
        cells: object = self.values
        return cells if isinstance(cells, Baskets) else None

    def with_baskets(self, attributes: tuple[Attribute, ...], baskets: Baskets) -> Dataset:
        return replace(self, attributes=attributes, values=cast(np.ndarray, baskets))

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @property
    def n_all(self) -> int:
        """The rows of the whole table, even if only a sample is held."""
        return self.n_rows if self.whole is None else self.whole.n_rows

    @property
    def is_sample(self) -> bool:
        return self.whole is not None

    @property
    def is_baskets(self) -> bool:
        return self.baskets is not None

    def cells(self, column: int | str) -> np.ndarray:
        """Give a column's values, by its position or its name."""
        return self.values[self.position(column) if isinstance(column, str) else column]

    def blocks(self) -> Iterator[Dataset]:
        """Yield all the rows, in as few parts as fit in memory."""
        return iter([self]) if self.whole is None else self.whole.blocks(self.attributes)

    def resampled(self, **how: Any) -> Dataset:
        """Do as `Whole.resampled`. The result has no rows if none passes the test."""
        assert self.whole is not None
        if (found := self.whole.resampled(self.attributes, **how)) is None:
            return self.take_rows(np.empty(0, int))
        return replace(self, attributes=found.attributes, values=found.values, whole=found.whole)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def position(self, name: str) -> int:
        """Find a column by its name. A DataFrame's column 0 is read as "0", so either finds it."""
        name = str(name)
        if name not in self.names:
            raise InputError.unknown("column", name, self.names, place=self.name)
        return self.names.index(name)

    @cached_property
    def checksum(self) -> str:
        """A hash of all that a miner can see: names, kinds, domains, labels and values."""
        header = [(a.name, a.kind, float(a.low), float(a.high), a.labels) for a in self.attributes]
        digest = hashlib.sha256(json.dumps(header).encode())
        if ordered := [a.name for a in self.attributes if a.ordered]:
            digest.update(json.dumps(ordered).encode())
        if self.has_independent_rows and self.baskets is None:
            digest.update(b"independent rows")
        # Baskets are hashed like the table that they stand for, unless that is too large.
        if self.baskets is not None and len(self.baskets) * self.n_rows > MAX_DENSE_CELLS:
            for part in (self.baskets.shape, self.baskets.starts, self.baskets.rows):
                digest.update(np.asarray(part, "<i8").data)
        else:
            for column in self.values:  # one bit pattern for every NaN, and one for both zeros
                digest.update(np.where(np.isnan(column), np.inf, column + 0.0).astype("<f8").data)
        return digest.hexdigest()[:16]

    def take_rows(self, rows: np.ndarray) -> Dataset:
        """Keep the rows at these positions. Domains stay those of the whole table."""
        if self.baskets is not None:
            return self.with_baskets(self.attributes, self.baskets.take_rows(rows))
        return replace(self, values=self.values.take(rows, axis=1), source=None, whole=None)

    def take_columns(self, columns: Sequence[int]) -> Dataset:
        """Keep the columns at these positions."""
        attributes = tuple(self.attributes[column] for column in columns)
        if self.baskets is not None:
            return self.with_baskets(attributes, self.baskets.take_items(columns))
        return replace(self, attributes=attributes, values=self.values[list(columns)])

    def to_pandas(self) -> pd.DataFrame:
        """Return the table with float, categorical, datetime and time columns."""
        import pandas as pd

        def convert(attribute: Attribute, column: np.ndarray) -> object:
            if attribute.kind == "nominal":
                codes = np.nan_to_num(column, nan=-1).astype(int)
                return pd.Categorical.from_codes(codes, attribute.labels, attribute.ordered)
            if attribute.kind in TIME_UNITS:
                return column.astype(f"datetime64[{TIME_UNITS[attribute.kind]}]")
            if attribute.kind == "time":
                return [None if np.isnan(value) else _time(int(value)) for value in column]
            return column

        columns = zip(self.attributes, np.asarray(self.values), strict=True)
        return pd.DataFrame({a.name: convert(a, column) for a, column in columns})

    def __repr__(self) -> str:
        rows, columns = ("rows", "columns") if self.baskets is None else ("baskets", "items")
        rows += f" of {self.n_all}" if self.is_sample else ""
        return f"<Dataset {self.name}: {self.n_rows} {rows} × {len(self.attributes)} {columns}>"


def item_attribute(name: str) -> Attribute:
    """Make the column of a basket's item, in a third of the time of a frozen class's own way."""
    item = object.__new__(Attribute)
    vars(item).update(name=name, kind="nominal", low=0.0, high=0.0, labels=(PRESENT,))
    return item


def _time(seconds: int) -> time:
    """Convert seconds since midnight. Python has no 24:00, so that is the day's last moment."""
    return time.max if seconds >= DAY else time(seconds // 3600, seconds // 60 % 60, seconds % 60)
