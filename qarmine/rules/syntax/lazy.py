"""Fitting rules to a table of which only the columns that they test are read."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from qarmine.data.blanks import blanks_of
from qarmine.data.blocks.table import read_sample
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.readers.build import ColumnReader
from qarmine.data.readers.columns import ParsedColumn
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError
from qarmine.rules.rule import AnyOf, Condition, RuleSide
from qarmine.rules.syntax.binding import OTHER_KINDS, Binder


class LazyBinder(Binder):
    """A binder that reads a column only when a condition needs it.

    An error in a column is raised only when a side that tests it is `required`. So a table may lack
    the outcome, or hold anything there.

    A condition that has its `flag` comes from counted rules, not from typed text. It is not fitted
    until it is required, and its labels must match exactly, so that a row's result never depends on
    the rows beside it.
    """

    def __init__(self, reader: ColumnReader) -> None:
        super().__init__(Dataset(reader.source, (), np.empty((0, 0))))
        self._reader = reader
        self._is_baskets = False
        self._positions = {
            reader.table.headings[position].name: position for position in reader.kept
        }
        self._names = Spellings(self._positions)
        self._columns: dict[str, ParsedColumn] = {}
        self._faults: dict[str, InputError] = {}
        self._required: set[str] = set()
        self._settled: set[str] = set()  # columns whose `flag` was decided from the data

    def required(self, side: RuleSide) -> RuleSide:
        """Finish fitting a side, and raise any error that was deferred for its columns."""
        return [
            AnyOf(list(map(self.required, item.branches)))
            if isinstance(item, AnyOf)
            else self._require(item)
            for item in side
        ]

    def dataset(self) -> Dataset:
        """Give the columns of the required sides."""
        chosen = [column for name, column in self._columns.items() if name in self._required]
        attributes = tuple(self._attributes[column.attribute.name] for column in chosen)
        return replace(read_sample(self._reader, chosen), attributes=attributes)

    def attribute(self, name: str, part: str | None = None) -> Attribute:
        """Find a column or a part of it, or give a stand-in and keep the fault for later."""
        if self._column(name) is None:
            source = self._reader.source
            self._faults.setdefault(
                name, InputError.unknown("column", name, self._positions, place=source)
            )
        with suppress(InputError):  # `_tried` meets the same fault
            return super().attribute(name, part)
        return Attribute(name, "real", 0, 0)

    def condition(self, given: Condition) -> Condition:
        return self._tried(given) if given.flag is None and not given.missing else given

    def _require(self, given: Condition) -> Condition:
        fitted = self._tried(given)
        if fault := self._faults.get(given.attribute):
            raise fault
        self._required.add(fitted.attribute)
        if fitted.attribute in self._settled:
            self._note_blanks(fitted.attribute)
        return fitted

    def _settled_flag(self, name: str) -> bool:
        self._settled.add(name)  # its note is added only if the column is required
        return self._is_flag[name]

    def _tried(self, given: Condition) -> Condition:
        """Fit a condition, or keep its fault for later and give it back as it is.

        A few rows may not show a column's kind, so the column is read as other kinds if need be.
        """
        self.attribute(given.attribute)
        if (name := self._column(given.attribute)) is None:
            return given
        try:
            return super().condition(given)
        except InputError as error:
            fault, first = error, self._columns[name]
        for kind in OTHER_KINDS:
            with suppress(InputError):
                self._keep(self._reader.read(self._positions[name], kind))
                return super().condition(given)
        self._keep(first)
        self._faults[given.attribute] = fault
        return given

    def as_positive(self, strict: Condition) -> Condition:
        try:
            return super().as_positive(strict)
        except InputError:  # `_tried` meets the same fault
            return strict

    def _column(self, name: str) -> str | None:
        found = self._names.find(name)
        if found is not None and found not in self._columns and name not in self._faults:
            try:
                self._keep(self._reader.read(self._positions[found]))
            except InputError as error:
                self._faults[name] = error
        return found if found in self._columns else None

    def _keep(self, column: ParsedColumn) -> None:
        """Take in a column that was read, in place of any earlier reading of it."""
        attribute, name = self._reader.attribute(column), column.attribute.name
        self._columns[name] = column
        self._attributes[name] = attribute
        blanks = blanks_of(Dataset(name, (attribute,), column.values[None]))
        self._is_flag[name] = bool(blanks.is_flag[0])
        if blanks.is_partial[0] and np.isnan(column.values).all():
            self._empty.add(name)
        self._labels.pop((name, False), None)

    def _with_labels(self, condition: Condition, attribute: Attribute) -> Condition:
        if condition.flag is None or condition.intervals or condition.part:
            return super()._with_labels(condition, attribute)
        for label in map(str, condition.values):
            if (near := self._spellings(attribute).find(label)) not in (label, None):
                where = f"in column {attribute.name!r}"
                self.notes[f"the label {near!r} {where} is not the rules' {label!r}"] = None
        return condition
