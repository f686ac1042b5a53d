"""How a table was read, kept with its rules so that later rows are read the same way.

Left to themselves, a few rows may look like something else: the label 1 like a number, and
03/04/2024 like either of two days. So the readers write all that they infer into the options,
beside what the user typed, and rules keep those settled options whole.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.options import BASKET_LAYOUT, OPTIONS, ColumnOptions, ReadOptions
from qarmine.data.readers.cells.labels import has_numerals, literals_among

_REMEMBERED = [own.name for own in fields(ReadOptions) if own.compare]


def reading_of(dataset: Dataset, columns: np.ndarray, texts: Sequence[str] = ()) -> ReadOptions:
    """Give a table's settled options, for rules that test these columns, or those in some texts."""
    read = replace(dataset.reading, earlier=None, keeps_original=False, allows_blocks=False)
    attributes = [dataset.attributes[column] for column in np.unique(columns)]
    if dataset.is_baskets:
        items = tuple(attribute.name for attribute in attributes)
        return replace(read, baskets=read.item_column is None, items=items, columns={})
    settled, texts = {}, (*texts, *read.where)
    for attribute in (*attributes, *(a for a in dataset.attributes if is_named(a.name, texts))):
        own, labels = read.columns.get(attribute.name, ColumnOptions()), attribute.labels
        settled[attribute.name] = replace(
            own,
            kind=attribute.kind,
            literals=tuple(dict.fromkeys((*own.literals, *literals_among(labels)))),
            has_numerals=own.has_numerals or has_numerals(labels),
            order=labels if attribute.ordered else (),
            separator=attribute.separator or None,
        )
    return replace(read, columns=settled)


def is_named(column: str, texts: Sequence[str]) -> bool:
    """Say whether some typed conditions may test a column. Letter case is no matter there."""
    return any(re.search(rf"(?i)(?<!\w){re.escape(column)}(?!\w)", text) for text in texts)


def joined(first: ReadOptions, second: ReadOptions) -> ReadOptions:
    """Add one reading to another. Where they differ, the first holds."""
    both = _added(first, second, _REMEMBERED)
    needed = {*both["columns"], *both["items"], both["count"]}
    both["drop"] = tuple(name for name in both["drop"] if name not in needed)
    if first.reads_baskets or first.count:
        both |= {name: getattr(first, name) for name in (*BASKET_LAYOUT, "count")}
    both["types"] = {name: kind for name, kind in both["types"].items() if name not in first.order}
    both["order"] = {name: own for name, own in both["order"].items() if name not in first.types}
    return replace(first, **both)


def later_options(
    earlier: ReadOptions | None, keywords: Mapping[str, Any], needed: Collection[str | None] = ()
) -> ReadOptions:
    """Add the options that a user gives for later rows to those of the rules' own table.

    Options about columns wait for `ReadOptions.for_columns`. The `needed` ones are not dropped.
    A condition in `where` takes the place of the earlier ones on its column.
    """
    given = ReadOptions.from_keywords(keywords)
    if earlier is None:
        return given
    anew = [column for column in earlier.columns if is_named(column, given.where)]
    where = tuple(own for own in earlier.where if not any(is_named(c, [own]) for c in anew))
    earlier = replace(earlier, where=where)
    carried = [name for name, own in OPTIONS.items() if not (own.is_of_file or own.names_columns)]
    layout = given if given.reads_baskets or given.count else earlier
    both = _added(given, earlier, carried) | {n: getattr(layout, n) for n in BASKET_LAYOUT}
    both["quantity_column"] = given.quantity_column or both["quantity_column"]
    drop = tuple(name for name in earlier.drop if name not in needed)
    if layout.reads_baskets:  # it names items, which are known only once they are read
        both["drop"] = (*given.drop, *drop)
    return replace(given, **both, earlier=replace(earlier, drop=drop))


def with_columns_of_where(options: ReadOptions) -> ReadOptions:
    """Drop no column yet that is needed to choose the rows."""

    def kept(own: ReadOptions) -> ReadOptions:
        return replace(own, drop=tuple(c for c in own.drop if not is_named(c, options.where)))

    return replace(kept(options), earlier=options.earlier and kept(options.earlier))


def _added(first: ReadOptions, second: ReadOptions, names: Collection[str]) -> dict[str, Any]:
    def add(own: Any, other: Any) -> Any:
        if isinstance(own, Mapping):
            return {**other, **own}
        if isinstance(own, tuple | list):
            return tuple(dict.fromkeys((*other, *own)))
        return other if own is None or own is False else own

    return {name: add(getattr(first, name), getattr(second, name)) for name in names}


def as_json(options: ReadOptions | ColumnOptions) -> dict[str, Any]:
    """Give the options that are not at their defaults, as JSON's types."""
    usual = type(options)()
    names = (own.name for own in fields(options) if own.compare)
    found = {n: getattr(options, n) for n in names if getattr(options, n) != getattr(usual, n)}
    if "columns" in found:
        found["columns"] = {name: as_json(own) for name, own in found["columns"].items()}
    return found


def from_json(found: Mapping[str, Any]) -> ReadOptions:
    """Undo `as_json`. Raises `TypeError` or the like for what that cannot have written."""
    found = dict(found)
    if "kinds" in found:  # the form in which qarmine first wrote it, when times were in UTC
        literals = found.pop("literals", {})
        shared = {name: found.get(name) for name in ("decimal", "date_order")}
        found["columns"] = {
            name: {"kind": kind, "literals": literals.get(name, []), "is_utc": True, **shared}
            for name, kind in found.pop("kinds").items()
        }
    columns = {name: _checked(ColumnOptions, own) for name, own in found.pop("columns", {}).items()}
    for name, own in columns.items():
        ReadOptions(types={name: own.kind or "real"}, **own.conventions)  # raises if one is wrong
    return replace(_checked(ReadOptions, found), columns=columns)


def _checked(kind: Any, found: Mapping[str, Any]) -> Any:
    """Make options of JSON's values, each of which must have its field's type."""
    types = {own.name: own.type for own in fields(kind) if own.compare}

    def convert(value: Any, wanted: Any) -> Any:
        origin, inner = get_origin(wanted), get_args(wanted)
        if origin is Mapping:
            return {name: convert(own, inner[1]) for name, own in value.items()}
        if origin is Sequence and isinstance(value, list):
            return tuple(convert(own, inner[0]) for own in value)
        if origin is not Sequence and (origin in (Literal, Union) or isinstance(value, wanted)):
            return value  # the options check their own choices
        raise TypeError(value)

    return kind(**{name: convert(value, types[name]) for name, value in found.items()})
