"""The few cells of a long column that decide how it is read."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data import arrow
from qarmine.data.arrow import Cells
from qarmine.data.dataset import DAY
from qarmine.data.kinds import LIST
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.dates import parse_dates, parse_times
from qarmine.data.readers.cells.numbers import parse_numbers
from qarmine.data.readers.columns import NO_VALUE, has_fractions, without_markers
from qarmine.data.readers.table import AmbiguousCellError, FileTable
from qarmine.errors import InputError

MOST_DISTINCT = 10_000
_TIMES = 2  # a word that comes once may be a typo, unlike one that comes again


class Witnesses:
    """Gathers such cells of one column, block by block.

    While a column has few distinct cells, they are all witnesses. Past that, they are the extremes,
    a fraction, and the cells that are no number or no date. The column is then `is_open`.
    """

    def __init__(self, position: int, name: str, options: ReadOptions) -> None:
        self.cells: list[Cells] = []
        self.rows: list[np.ndarray] = []
        self.is_open = False
        self._position, self._options = position, options
        self._are_labels = name in options.order or options.expected_kind(name) in ("nominal", LIST)
        self._seen: Counter[Any] = Counter()
        self._parse: Callable[[Cells], np.ndarray] | None = None

    def look_at(self, block: FileTable, n_above: int) -> None:
        """Keep a block's witnesses. A column of a type that is not read has none."""
        cells = block.columns[self._position]
        is_typed = arrow.is_number(cells) or pa.types.is_timestamp(cells.type)
        with suppress(pa.ArrowException, InputError):
            if is_typed and not self._are_labels:
                self._keep(cells, self._telling(cells, _stored_values(cells)), n_above)
                return
            if not self.is_open:
                self._keep(cells, self._unseen(cells), n_above)
                if len(self._seen) < MOST_DISTINCT:
                    return
                self._open(self._prepared(block, arrow.end_to_end(self.cells)))
            self._keep(cells, self._telling_texts(cells, self._prepared(block, cells)), n_above)

    def _keep(self, cells: Cells, rows: np.ndarray, n_above: int) -> None:
        if len(rows):
            self.cells.append(cells.take(arrow.as_array(rows)))
            self.rows.append(n_above + rows)

    def _prepared(self, block: FileTable, cells: Cells) -> Cells:
        texts = block.prepared(self._position, cells)[1].cast(pa.string())
        return arrow.without(texts, [*NO_VALUE, *self._options.missing])

    def _open(self, texts: Cells) -> None:
        """Choose the way of reading that suits most cells so far. With none, they are labels."""
        decimal, order = self._options.decimal, self._options.date_order
        parsers: list[Callable[[Cells], np.ndarray]] = [
            lambda cells: parse_numbers(cells, decimal, ".")[0],
            lambda cells: parse_dates(cells, order).seconds / DAY,
            parse_times,
        ]
        self.is_open, self._seen = True, Counter()
        for parse in () if self._are_labels else parsers:
            with suppress(AmbiguousCellError):
                if np.isnan(parse(texts.drop_null())).mean() > 1 / 2:
                    continue
            self._parse = parse
            return

    def _telling_texts(self, cells: Cells, texts: Cells) -> np.ndarray:
        if self._parse is None:
            return self._unseen_among(cells, ~arrow.is_present(texts))
        try:
            values = self._parse(texts)
        except AmbiguousCellError as error:
            return np.array([error.row])
        rows = self._telling(cells, values)
        if has_fractions(values):
            return rows
        zeros = np.flatnonzero(arrow.floats(pc.starts_with(texts, "0")) == 1)
        is_padded = arrow.matches(texts.take(arrow.as_array(zeros)), r"0\d{2,}")
        return np.union1d(rows, zeros[is_padded][:1])

    def _telling(self, cells: Cells, values: np.ndarray) -> np.ndarray:
        """Find the extremes, a fraction, and each kind of cell that has no value."""
        values = without_markers(values, self._options.missing)
        rows = [values.argmin(), values.argmax()]  # which find any NaN
        if np.isnan(values[rows[0]]):
            is_blank = np.isnan(values)
            rows = [] if is_blank.all() else [np.nanargmin(values), np.nanargmax(values)]
            rows += list(self._unseen_among(cells, is_blank))
        for part in (values[:100], values) if not pa.types.is_integer(cells.type) else ():
            if (is_fraction := np.floor(part) < part).any():
                rows.append(is_fraction.argmax())
                break
        return np.unique(np.array(rows, np.int64))

    def _unseen_among(self, cells: Cells, is_chosen: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(is_chosen)
        return rows[self._unseen(cells.take(arrow.as_array(rows)))] if len(rows) else rows

    def _unseen(self, cells: Cells) -> np.ndarray:
        """Find the first rows of each distinct cell, unless it has been seen often enough."""
        codes, distinct = arrow.as_codes(cells)
        keys = [*(own if own == own else "nan" for own in distinct.to_pylist()), None]
        is_wanted = np.array([self._seen[key] < _TIMES for key in keys])
        is_wanted[-1] &= cells.null_count > 0
        rows = np.flatnonzero(is_wanted[codes]) if is_wanted.any() else np.empty(0, np.int64)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        is_early = np.append([True] * _TIMES, codes[rows[_TIMES:]] != codes[rows[:-_TIMES]])
        kept = []
        for row in np.sort(rows[is_early[: len(rows)]]).tolist():
            if len(self._seen) >= MOST_DISTINCT:
                break
            if self._seen[key := keys[codes[row]]] < _TIMES:
                self._seen[key] += 1
                kept.append(row)
        return np.array(kept, np.int64)


def _stored_values(cells: Cells) -> np.ndarray:
    """Give numbers as they are, and moments in days."""
    if arrow.is_number(cells):
        return arrow.floats(cells)
    return arrow.floats(cells.cast(pa.int64())) / (DAY * arrow.TICKS[cells.type.unit])
