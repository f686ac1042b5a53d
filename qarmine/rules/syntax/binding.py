"""Fitting the conditions of rules from elsewhere to a dataset's names, labels and flags."""

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from qarmine.data.blanks import blanks_of, is_item
from qarmine.data.bounds import read_bound
from qarmine.data.dataset import Attribute, Dataset, item_attribute
from qarmine.data.kinds import Kind
from qarmine.data.parts import Derived, options_of
from qarmine.data.readers.baskets.lists import tested_items
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError
from qarmine.rules.encode import intervals_of, tested, triangle_of
from qarmine.rules.rule import AnyOf, Bound, Condition, RuleSide, item_key

MAX_DEPTH = 50
TOO_DEEP = f"conditions are nested more than {MAX_DEPTH} deep; write the rule more simply"
OTHER_KINDS: tuple[Kind, ...] = ("datetime", "time", "nominal")  # tried if a column's own fails


class Binder:
    """Fits conditions to a dataset one by one, so that a reader can name the place of a mistake.

    `notes` collects what the user should know about labels and flags. A label that the data lacks
    is an error only if `is_strict`. Baskets have a column for each item, so an item that they lack
    is treated like such a label. Count the rules on the dataset that `fitted` gives.
    """

    def __init__(self, dataset: Dataset, *, is_strict: bool = False) -> None:
        self._attributes = {attribute.name: attribute for attribute in dataset.attributes}
        # Items of mined rules keep their exact spelling, even if these baskets lack them.
        self._names = Spellings([*self._attributes, *tested_items(dataset.reading)])
        blanks = blanks_of(dataset)
        self._is_flag = dict(zip(dataset.names, blanks.is_flag.tolist(), strict=True))
        is_partial = blanks.is_partial
        self._empty = {
            attribute.name
            for column, attribute in enumerate(dataset.attributes)
            if is_partial[column] and np.isnan(dataset.cells(column)).all()
        }
        self._is_strict = is_strict
        self._is_baskets = dataset.baskets is not None or all(map(is_item, dataset.attributes))
        self._labels: dict[tuple[str, bool], Spellings] = {}  # by name, and whether it is a part
        self._bound: dict[Hashable, Condition] = {}
        self.notes: dict[str, None] = {}  # an ordered set

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(self._attributes.values())

    def fitted(self, dataset: Dataset) -> Dataset:
        """Give the dataset as the rules need it.

        It gains an empty column for each item that they name and the baskets lack. A column that
        is blank throughout gets the kind that they take it for.
        """
        attributes, n_own = self.attributes, len(dataset.attributes)
        if attributes == dataset.attributes:
            return dataset
        if not (n_added := len(attributes) - n_own):
            return replace(dataset, attributes=attributes)
        if dataset.baskets is not None:
            items = [*range(n_own), *[-1] * n_added]
            return dataset.with_baskets(attributes, dataset.baskets.take_items(items))
        values = np.pad(dataset.values, ((0, n_added), (0, 0)), constant_values=np.nan)
        return replace(dataset, attributes=attributes, values=values)

    def attribute(self, name: str, part: str | None = None) -> Attribute:
        """Find a column, or a part of it."""
        if part:
            on_part = Condition(name, part=part)
            return tested([self._column_for(on_part)], 0, on_part)
        if (found := self._column(name)) is not None:
            return self._attributes[found]
        if self._is_strict or not self._is_baskets:
            raise InputError.unknown("column", name, self._attributes)
        self.notes[f"no basket has the item {name!r}"] = None
        self._is_flag[name] = True
        return self._attributes.setdefault(name, item_attribute(name))

    def _column_for(self, condition: Condition) -> Attribute:
        """Find a condition's column. If that is all blank, it takes any kind that suits."""
        column = self.attribute(condition.attribute)
        if column.name in self._empty and not column.labels:
            for kind in (column.kind, *OTHER_KINDS):
                with suppress(InputError):
                    retyped = replace(column, kind=kind)
                    intervals_of(condition, tested([retyped], 0, condition), {})
                    self._attributes[column.name] = retyped
                    return retyped
        return column

    def _column(self, name: str) -> str | None:
        """Give the data's own spelling of a column's name, if it has that column."""
        found = self._names.find(name)
        return found if found in self._attributes else None

    def is_item(self, name: str) -> bool:
        """Say whether a name can be a condition on its own."""
        found = self._column(name)
        return self._is_baskets if found is None else is_item(self._attributes[found])

    def condition(self, given: Condition) -> Condition:
        """Spell a condition as the data does, check that it suits its column, and settle `flag`."""
        if (key := item_key(given)) not in self._bound:
            column = self._column_for(given)
            attribute = tested([column], 0, given)
            condition = replace(given, attribute=column.name)
            if given.triangle is not None:
                condition = replace(condition, triangle=triangle_of(given, attribute))
            elif given.has is not None:
                condition = replace(condition, has=self._option(column, given))
            elif attribute.kind == "nominal" and not given.missing:
                condition = self._with_labels(condition, attribute)
            intervals_of(condition, attribute, {})  # raises if it does not suit
            if given.flag is None and not given.missing:
                condition = replace(condition, flag=self._settled_flag(column.name))
            self._bound[key] = condition
        return self._bound[key]

    def side(self, side: RuleSide, depth: int = 0) -> RuleSide:
        """Fit every condition of a side."""
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        return [
            AnyOf([self.side(branch, depth + 1) for branch in item.branches])
            if isinstance(item, AnyOf)
            else self.condition(item)
            for item in side
        ]

    def as_positive(self, strict: Condition) -> Condition:
        """Rewrite a strict bound on a flag as a closed one. Leave any other condition as it is.

        `x > 0` is held as `not x <= 0`, which would also hold on the blanks of a flag.
        """
        name, ((low, high),) = self._column(strict.attribute), strict.intervals
        if not self._is_flag.get(name or ""):
            return strict
        attribute = self.attribute(strict.attribute, strict.part)
        if attribute.kind == "nominal":
            excluded = self.condition(strict).values
            others = [label for label in attribute.labels if label not in excluded]
            return replace(strict, intervals=(), values=others, negated=False)
        sign = 1 if low is None else -1
        bound = sign * read_bound(attribute, str(high if low is None else low))
        is_whole = attribute.kind != "real" and math.isfinite(bound)
        beyond = sign * (math.floor(bound) + 1 if is_whole else math.nextafter(bound, math.inf))
        interval = (beyond, None) if low is None else (None, beyond)
        return replace(strict, intervals=[interval], negated=False)

    def _settled_flag(self, name: str) -> bool:
        """Decide from the data whether a column is a flag, for a condition that does not know."""
        self._note_blanks(name)
        return self._is_flag[name]

    def _note_blanks(self, name: str) -> None:
        """Warn if a column's blanks may have meant something else in the mined table."""
        if self._is_flag[name] and not is_item(self._attributes[name]):
            self.notes[f"blanks mean absent in column {name!r}, which has one value"] = None
        elif name in self._empty:
            note = (
                f"column {name!r} is blank in every row, so no test of its value holds; "
                "if its blanks mean absent, give the rules as JSON, which says so"
            )
            self.notes[note] = None

    def _with_labels(self, condition: Condition, attribute: Attribute) -> Condition:
        """Spell the labels, and list those between the bounds on an ordered column."""
        labels = [self._label(attribute, str(label)) for label in condition.values]
        if not attribute.ordered:
            return replace(condition, values=labels)
        for low, high in condition.intervals:
            first = self._position(attribute, low, 0)
            last = self._position(attribute, high, len(attribute.labels))
            labels += attribute.labels[first : last + 1]
        return replace(condition, intervals=(), values=labels)

    def _option(self, column: Attribute, condition: Condition) -> str:
        """Spell a typed option as the column's lists do. That of a counted rule stays as it is."""
        options = tuple(dict.fromkeys(chain(*options_of(column))))
        if condition.flag is not None and condition.has not in options:
            return str(condition.has)
        return self._label(column, str(condition.has), Spellings(options))

    def _position(self, attribute: Attribute, bound: Bound, no_bound: int) -> int:
        if bound is None:
            return no_bound
        return int(read_bound(attribute, self._label(attribute, str(bound))))

    def _spellings(self, attribute: Attribute) -> Spellings:
        if (key := (attribute.name, isinstance(attribute, Derived))) not in self._labels:
            self._labels[key] = Spellings(attribute.labels)
        return self._labels[key]

    def _label(self, attribute: Attribute, label: str, known: Spellings | None = None) -> str:
        """Spell a label as the data does. One that the data lacks stays as it is."""
        column, found = attribute.name, (known or self._spellings(attribute)).find(label)
        if found is None and attribute.has_more_labels:
            return label
        if found is None:
            if self._is_strict or isinstance(attribute, Derived):
                raise InputError.unknown("label", label, attribute.labels)
            self.notes[f"no row has the label {label!r} in column {column!r}"] = None
            return label
        if found != label:
            self.notes[f"read the label {label!r} as {found!r} in column {column!r}"] = None
        return found
