"""From a file's table of cells to a Dataset."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from qarmine.data import arrow
from qarmine.data.arrow import Cells
from qarmine.data.dataset import DAY, TIME_UNITS, Attribute, Dataset
from qarmine.data.kinds import LIST, Kind
from qarmine.data.limits import report_size
from qarmine.data.options import ColumnOptions, ReadOptions
from qarmine.data.readers.cells.dates import parse_dates
from qarmine.data.readers.cells.lists import likeliest_separator, list_separator
from qarmine.data.readers.cells.numbers import LARGEST_EXACT, hints_at_thousands, parse_numbers
from qarmine.data.readers.columns import ParsedColumn, has_fractions, read_column
from qarmine.data.readers.counts import expand
from qarmine.data.readers.table import (
    AmbiguousCellError,
    CellError,
    FileTable,
    Heading,
    StrayTextError,
    reject_first,
)
from qarmine.errors import InputError
from qarmine.progress import tracked
from qarmine.threads import in_threads

_EDGE_ROWS = 10  # text this near the top or the bottom may be units or a remark
# Later rows may hold a fraction, or a time of day, where the rules' table had none.
_WIDER: dict[Kind, Kind] = {"integer": "real", "date": "datetime"}


def kept_columns(
    source: str, names: list[str], options: ReadOptions, what: str = "column"
) -> list[int]:
    """Check the columns that the options name, and return the positions of those to keep."""
    known, dropped = set(names), set(options.drop)
    for name in (*options.drop, *options.types, *options.order, *filter(None, [options.count])):
        if name not in known:
            raise InputError.unknown(what, name, names, place=source)
    if known == dropped:
        raise InputError(f"no {what} is left to read", place=source)
    return [position for position, name in enumerate(names) if name not in dropped]


def build_dataset(source: str, table: FileTable, options: ReadOptions) -> Dataset:
    """Read each column. The table is emptied on the way, so that the data is held only once."""
    declares_columns = any(heading.kind for heading in table.headings)
    if not len(table.columns[0]) and not declares_columns:
        raise InputError("the table is empty", place=source)
    reader = ColumnReader(source, table, options)
    report_size(source, reader.n_rows, len(reader.kept))
    values = np.empty((len(reader.kept), reader.n_rows))
    targets = dict(zip(reader.kept, values, strict=True))

    def keep(position: int, column: ParsedColumn) -> ParsedColumn:
        targets[position][:], table.columns[position] = column.values, None
        return column._replace(values=targets[position])

    dataset = reader.dataset(reader.read_all(keep), values)
    pa.default_memory_pool().release_unused()
    count = dataset.reading.count
    return expand(dataset, count, table.locate) if count else dataset


class ColumnReader:
    """Reads the columns of a table one by one, and learns the file's conventions from them.

    In later rows, a cell that could be read in two ways is read as in the rules' table. Where the
    rest of the file contradicts that, the reading stops. So no cell ever gets two meanings.
    """

    def __init__(self, source: str, table: FileTable, options: ReadOptions) -> None:
        names = [heading.name for heading in table.headings]
        self._given = self.options = options.for_columns(names)
        self.source, self.table = source, table
        self.kept = kept_columns(source, names, self.options)
        self.n_rows = len(table.columns[0])
        self._earlier = options.earlier or ReadOptions()
        self._is_alike = self._earlier.separator == table.settled.get("separator")
        self._has_sampled_all = False

    def read_all(
        self, keep: Callable[[int, ParsedColumn], ParsedColumn] = lambda _, column: column
    ) -> list[ParsedColumn]:
        """Read the kept columns, and hand each to `keep` as soon as it is read.

        An ambiguous column waits for the others, which may reveal how the file writes its numbers
        and dates.
        """
        columns: dict[int, ParsedColumn] = {}

        def read(position: int, is_last_try: bool) -> None:
            if column := self.attempt(position, is_last_try=is_last_try):
                columns[position] = keep(position, column)

        for is_last_try in (False, True):
            unread = [position for position in self.kept if position not in columns]
            n_cells = self.n_rows * len(self.kept)
            tried = in_threads(partial(read, is_last_try=is_last_try), unread, n_cells)
            list(tracked(tried, len(unread)))
            self.learn(columns.values())
        return [columns[position] for position in self.kept]

    def dataset(self, columns: list[ParsedColumn], values: np.ndarray) -> Dataset:
        """Make a Dataset of some columns that were read, with all that was settled for them."""
        notes = (*self.table.notes, *(note for column in columns for note in column.named_notes))
        attributes, of_columns = tuple(map(self.attribute, columns)), map(self.settled, columns)
        settled = replace(self.options, **self.table.settled, columns=dict(of_columns))
        return Dataset(self.source, attributes, values, notes, reading=settled)

    def read(self, position: int, kind: Kind | None = None) -> ParsedColumn:
        """Read just one column. If it is ambiguous, a sample of the others may settle that."""
        if column := self.attempt(position, kind, is_last_try=False):
            return column
        self.learn_from_samples()
        column = self.attempt(position, kind, is_last_try=True)
        assert column is not None
        return column

    def attempt(
        self, position: int, kind: Kind | None = None, *, is_last_try: bool
    ) -> ParsedColumn | None:
        """Read a column as the options say, or else as `kind`, or else as the rules' table had it.

        An ambiguous column gives None. At the last try it is an error, if no assumption is safe.
        """
        name = self.table.headings[position].name
        earlier = self.options.earlier_column(name)
        expected = kind or (earlier.kind if earlier else None)
        if name in self.options.types or name in self.options.order:
            expected = None
        plain = self._plain_numbers(position, earlier) if expected in ("real", "integer") else None
        heading, cells = plain or self.table.column(position)
        if expected:
            heading = _as_kind(heading, _WIDER.get(expected, expected))
        else:
            heading = _with_options(heading, self.options)
        if earlier and (earlier.kind == "nominal") == (heading.kind == "nominal"):
            heading = replace(heading, earlier=earlier)
        elif expected:
            heading = replace(heading, earlier=ColumnOptions())

        options = self.options if earlier is None else self._given
        options, usual_mark = self._last_resort(heading, cells) if is_last_try else (options, None)
        try:
            column = read_column(heading, cells, options, usual_mark)
            column = self._with_conventions(column, options)
            if earlier:
                self._reject_second_meanings(column, cells, earlier)
        except CellError as error:
            if isinstance(error, AmbiguousCellError) and not is_last_try:
                return None
            if isinstance(error, StrayTextError) and self.table.has_lines:
                error.remedy += _advice_to_skip(*self.table.row_among_all(position, error.row))
            raise error.at(self.source, self.table.place(position, error.row), name) from None
        return _narrowed(column, expected)

    def learn(self, columns: Collection[ParsedColumn]) -> None:
        """Adopt the conventions on which all these columns agree."""
        self.options = replace(
            self.options,
            decimal=self.options.decimal or _only(column.decimal for column in columns),
            date_order=self.options.date_order or _only(column.date_order for column in columns),
        )

    def learn_from_samples(self) -> None:
        """Adopt the conventions that some cells of every column reveal."""
        if not self._has_sampled_all:
            self._has_sampled_all = True
            self.learn(list(filter(None, map(self._sampled, self.kept))))

    def decimal(self) -> str:
        """Give the file's decimal mark. If its numbers are all whole, its layout suggests one."""
        self.learn_from_samples()
        earlier = self._earlier.decimal if self._is_alike else None
        return self.options.decimal or earlier or self.table.decimal or "."

    def attribute(self, column: ParsedColumn) -> Attribute:
        """Give a column's attribute, with the file's decimal mark, and any separator of lists."""
        own, decimal = column.attribute, column.decimal or self.options.decimal or "."
        given, earlier = self.options.types.get(own.name), self.options.earlier_column(own.name)
        separator = earlier.separator if earlier else None
        if not separator and own.labels and given != "nominal" and not own.ordered:
            separator = (likeliest_separator if given == LIST else list_separator)(own.labels)
        return replace(own, decimal=decimal, separator=separator or "")

    def settled(self, column: ParsedColumn) -> tuple[str, ColumnOptions]:
        """Give a column's name and conventions. Those that it leaves open are the file's."""
        name, own = column.attribute.name, self._with_conventions(column, self.options)
        found = {key: getattr(own, key) for key in ("decimal", "date_order", "first_year")}
        earlier = self.options.earlier_column(name) or ColumnOptions()
        return name, replace(earlier, **{key: value for key, value in found.items() if value})

    @staticmethod
    def _with_conventions(column: ParsedColumn, options: ReadOptions) -> ParsedColumn:
        if column.attribute.kind in TIME_UNITS:
            return column._replace(date_order=column.date_order or options.date_order)
        is_number = column.attribute.kind in ("real", "integer")
        return column._replace(decimal=column.decimal or options.decimal) if is_number else column

    def _plain_numbers(
        self, position: int, earlier: ColumnOptions | None
    ) -> tuple[Heading, Cells] | None:
        """Convert text that is expected to hold numbers in one step, if all of it is plain."""
        marks = {self.options.decimal or self.table.decimal, (earlier and earlier.decimal) or "."}
        if self.table.has_lines and marks == {"."}:
            with suppress(pa.ArrowInvalid):
                numbers = self.table.columns[position].cast(pa.float64())
                return self.table.headings[position], numbers
        return None

    def _sampled(self, position: int) -> ParsedColumn | None:
        """Read some cells of a column, only for the conventions that they reveal."""
        name = self.table.headings[position].name
        if self.options.expected_kind(name) in ("nominal", LIST):  # 1.5 has no mark there
            return None
        with suppress(CellError, InputError):
            heading, cells = self.table.column(position)
            return read_column(heading, arrow.sample(cells), self.options, None)
        return None

    def _last_resort(self, heading: Heading, cells: Cells) -> tuple[ReadOptions, str | None]:
        """Give the options for an ambiguous column, and the decimal mark to assume, if any.

        The other columns come first, unless this one differed from them in the rules' table too.
        """
        earlier = heading.earlier or ColumnOptions()
        conventions = {}
        for name in ("decimal", "date_order"):
            own, shared = getattr(earlier, name), getattr(self._earlier, name)
            is_apart = own and own != shared
            conventions[name] = getattr(self._given if is_apart else self.options, name)
        if not conventions["decimal"] and earlier.decimal:
            is_in_doubt = arrow.matches(cells, ".*[.,].*") & ~self._binds(earlier, cells)
            conventions["decimal"] = None if is_in_doubt.any() else earlier.decimal
        conventions["date_order"] = conventions["date_order"] or earlier.date_order
        options = replace(self.options, **conventions)
        if earlier.decimal or self._may_group_thousands(earlier):
            return options, None
        return options, self.table.decimal or (None if hints_at_thousands(cells) else ".")

    def _binds(self, earlier: ColumnOptions, cells: Cells) -> np.ndarray:
        """Say in which cells the earlier decimal mark holds, whatever the others show.

        In a file of another layout, the other mark may well be the decimal one.
        """
        mark = earlier.decimal
        is_alike = self._is_alike if self._earlier.separator else self.table.decimal in (None, mark)
        binds = arrow.matches(cells, ".*" if mark and is_alike else f".*[{mark or '.'}].*")
        return binds & (not self._may_group_thousands(earlier))

    def _may_group_thousands(self, earlier: ColumnOptions) -> bool:
        """Say whether only this file can tell what 1.234 means, where whole numbers used to be."""
        is_other_layout = bool(self._earlier.separator) and not self._is_alike
        return earlier.kind == "integer" and is_other_layout and self.table.decimal != "."

    def _reject_second_meanings(
        self, column: ParsedColumn, cells: Cells, earlier: ColumnOptions
    ) -> None:
        """Stop at a cell that the file's other cells give another meaning than it has alone."""
        if not arrow.is_text(cells):
            return
        cells = arrow.without(cells, self.options.missing)
        mark, order = earlier.decimal or ".", earlier.date_order
        if column.decimal not in (None, mark, self._given.decimal):
            option, now = "--decimal", column.decimal
            one, other = (parse_numbers(cells, own, None)[0] for own in (mark, now))
            one = np.where(self._binds(earlier, cells), one, np.nan)
        elif order and column.date_order not in (None, order, self._given.date_order):
            option, now = "--date-order", column.date_order
            one, other = (parse_dates(cells, own).seconds for own in (order, now))
        else:
            return
        reject_first(
            (one < other) | (one > other),
            cells,
            "means one thing in the rules' table, and another by the rest of this file",
            f"give {option} {now} if this file is written so",
        )


def _advice_to_skip(row: int, n_rows: int) -> str:
    """Name the option that skips a row, if it is near the top or the bottom."""
    if row < min(_EDGE_ROWS, n_rows / 2):
        return "; if the line is no data, give --header-line or --data-line"
    return "; if the line is no data, give --last-line" if n_rows - row <= _EDGE_ROWS else ""


def _with_options(heading: Heading, options: ReadOptions) -> Heading:
    """Let --order, --count and --type overrule what the file declares of a column."""
    if labels := options.order.get(heading.name):
        return Heading(heading.name, "nominal", labels=tuple(labels), ordered=True)
    is_count = heading.name == options.count
    kind: Any = "real" if is_count else options.types.get(heading.name, heading.kind)
    return _as_kind(heading, "nominal" if kind == LIST else kind)


def _as_kind(heading: Heading, kind: Kind | None) -> Heading:
    if kind == heading.kind:
        return heading
    bounds = heading.bounds if kind in ("real", "integer") else None
    return Heading(heading.name, kind, bounds, date_format=heading.date_format, dtype=heading.dtype)


def _narrowed(column: ParsedColumn, kind: Kind | None) -> ParsedColumn:
    """Turn a column that was read as the `_WIDER` kind into this one, if its cells allow it."""
    if kind not in _WIDER:
        return column
    wide = column.attribute
    unit = DAY if kind == "date" else 1
    values = column.values / unit
    if has_fractions(values) or max(-wide.low, wide.high) > LARGEST_EXACT:
        return column
    low, high = float(np.floor(wide.low / unit)), float(np.ceil(wide.high / unit))
    return column._replace(attribute=replace(wide, kind=kind, low=low, high=high), values=values)


def _only(choices: Iterable[str | None]) -> str | None:
    """Give the one choice that was made, or None if there were several or none."""
    made = set(choices) - {None}
    return made.pop() if len(made) == 1 else None
