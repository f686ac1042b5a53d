"""Baskets that are Python objects: lists of items, and DataFrames in any layout."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.readers.baskets.columns import Purchases, group_rows, purchases
from qarmine.data.readers.baskets.lists import Lists, gather, tested_items
from qarmine.data.readers.baskets.onehot import names_a_basket, presence
from qarmine.errors import InputError


def read_lists(source: str, baskets: Iterable[Any], options: ReadOptions) -> Dataset:
    def items(number: int, basket: Any) -> Iterable[str]:
        if not _is_list(basket):
            raise InputError(
                f"expected a list of items, found {type(basket).__name__}",
                place=f"{source}: basket {number}",
                remedy="give a list of lists, a DataFrame or a path",
            )
        return map(_text, basket)

    lists = Lists.of(items(number, basket) for number, basket in enumerate(baskets, 1))
    return replace(lists.as_dataset(source, options), reading=options)


def read_basket_frame(source: str, frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    """Read a column of items, a column for each item, or else rows of items."""
    names = list(map(str, frame.columns))
    if options.item_column:
        found_in = purchases(source, names, lambda at: _encoded(frame.iloc[:, at]), options)
        return group_rows(source, found_in, options)
    tested, earlier = tested_items(options), options.earlier or ReadOptions()
    columns = dict(enumerate(column for _, column in frame.items()))
    is_key = partial(_is_key, is_known=earlier.has_basket_numbers)
    numbers = {at for at, own in columns.items() if names_a_basket(names[at]) and is_key(own)}
    options = replace(options, has_basket_numbers=bool(numbers))
    left_out = numbers | {at for at in columns if names[at] in options.drop}
    columns = {at: own for at, own in columns.items() if at not in left_out}
    # A few rows may not show the layout. The rules' items then do, as names or as cells.
    are_items = not tested.isdisjoint(names) and (earlier.has_item_columns or not _counts(names))
    had_lists = bool(tested) and not (are_items or earlier.has_item_columns)
    held = {
        position: None if had_lists else _rows_that_hold(column, is_item=are_items)
        for position, column in columns.items()
    }
    found = {position: rows for position, rows in held.items() if rows is not None}
    if found and len(found) == len(held):  # a column for each item
        codes = np.repeat(list(found), [len(rows) for rows in found.values()])
        dataset = gather(source, names, codes, np.concatenate(list(found.values())), len(frame))
        return replace(dataset, reading=replace(options, has_item_columns=True))
    if len(columns) == 1:
        rows = np.arange(len(frame), dtype=np.int32)
        return group_rows(source, Purchases(rows, _encoded(*columns.values())), options)
    if are_items or 2 * len(found) > len(held):  # meant as a column for each item
        raise InputError(
            "its cells do not say whether an item is present",
            place=f"{source}: column {names[min(held.keys() - found.keys())]!r}",
            remedy="drop it, or give basket_column and item_column",
        )
    return read_lists(source, frame.iloc[:, list(columns)].itertuples(index=False), options)


def _counts(names: list[str]) -> bool:
    """Say whether columns are merely numbered, as pandas does with those that have no names."""
    return all(map(str.isdecimal, names))


def _is_key(column: pd.Series, *, is_known: bool) -> bool:
    is_long_enough = len(column) > (0 if is_known else 2)
    return is_long_enough and not _is_list(column.iloc[0]) and (is_known or column.is_unique)


def _rows_that_hold(column: pd.Series, *, is_item: bool) -> np.ndarray | None:
    """List the rows in which a column says that its item is present, if that is what it says."""
    cells = column.array
    rows = None
    if isinstance(cells, pd.arrays.SparseArray) and not presence(_text(cells.fill_value)):
        cells, rows = cells.sp_values, cells.sp_index.indices
    codes, words = _encoded(pd.Series(cells))
    says = [presence(word) if isinstance(word, str) else None for word in words]
    is_count = any(word not in ("0", "1") and str(word)[:1].isdigit() for word in words)
    if None in says or (is_count and not is_item and rows is None and "0" not in words):
        return None  # numbers without a zero are items, not quantities
    found = np.flatnonzero(np.array(says, bool)[codes])
    return found if rows is None else rows[found]


def _encoded(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Give each cell's code, and for each code its text or its list of texts."""
    if column.dtype.kind == "O" and any(map(_is_list, column.dropna().iloc[:100])):
        cells = [list(map(_text, cell)) if _is_list(cell) else _text(cell) for cell in column]
        return np.arange(len(cells)), cells
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return codes, list(map(_text, distinct))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _text(value: Any) -> str:
    """Write an item as text. A blank turns pandas' whole numbers into floats, so 7.0 is 7."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)
