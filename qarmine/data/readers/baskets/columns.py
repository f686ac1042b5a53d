"""Tables with a column of items: a line for each item bought, or a list of them in a cell."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from qarmine.data.dataset import Dataset
from qarmine.data.options import NO_LISTS, ReadOptions
from qarmine.data.readers.baskets.lines import PADDING
from qarmine.data.readers.baskets.lists import Lists, as_before, encoded, gather
from qarmine.data.readers.baskets.returns import are_bought, quantity_column
from qarmine.data.readers.baskets.separators import find_separator, later_separator
from qarmine.data.readers.table import FileTable
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError

_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_LISTED = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))""")


Encoded = tuple[np.ndarray, list[Any]]  # each row's code, and for each code its text or texts


def read_columns(source: str, table: FileTable, options: ReadOptions) -> Dataset:
    """Read the baskets of a table's `item_column`. The table is emptied, to spare memory."""
    found = _purchases_in(source, table, options)
    table.columns.clear()
    pa.default_memory_pool().release_unused()
    dataset = group_rows(source, found, replace(options, **table.settled))
    return replace(dataset, notes=(*table.notes, *dataset.notes))


def baskets_of_rows(source: str, table: FileTable, options: ReadOptions) -> np.ndarray:
    """Give the number of the basket that each row belongs to, or -1 if it is in none."""
    return _purchases_in(source, table, options).baskets


class Purchases(NamedTuple):
    """For each row: its basket or -1, and its item, which is blank if it was returned."""

    baskets: np.ndarray
    items: Encoded
    notes: Sequence[str] = ()


def purchases(
    source: str, names: Sequence[str], column: Callable[[int], Encoded], options: ReadOptions
) -> Purchases:
    """Make a basket of the rows that share a key, or else of each row. `column` gives the cells."""
    codes, cells = column(find_column(source, str(options.item_column), names))
    rows, notes = np.arange(len(codes), dtype=np.int32), []
    if options.basket_column:
        rows = _number_baskets(*column(find_column(source, options.basket_column, names)), options)
        if n_lost := int((rows < 0).sum()):
            notes.append(f"rows with no {options.basket_column!r} are left out: {n_lost:,}")
    if name := quantity_column(names, options):
        lines = rows.astype(np.int64) * len(cells) + codes
        is_bought = are_bought(source, lines, column(find_column(source, name, names)), options)
        if n_lost := int((~is_bought).sum()):
            notes.append(f"rows whose {name!r} nets to 0 or less are no purchases: {n_lost:,}")
            codes, cells = np.where(is_bought, codes, len(cells)), [*cells, ""]
            # An order of nothing but returns is no basket.
            is_left = np.bincount(rows + 1, is_bought * (rows >= 0)) > 0
            if options.basket_column:
                rows = np.where(is_left, np.cumsum(is_left, dtype=np.int32) - 1, -1)[rows + 1]
    return Purchases(rows, (codes, cells), notes)


def _purchases_in(source: str, table: FileTable, options: ReadOptions) -> Purchases:
    def column(position: int) -> Encoded:
        _, cells = table.column(position)
        return encoded(cells if pa.types.is_string(cells.type) else cells.cast(pa.large_string()))

    return purchases(source, [own.name for own in table.headings], column, options)


def find_column(source: str, name: str, names: Sequence[str]) -> int:
    if (found := Spellings(names).find(name)) is None:
        raise InputError.unknown("column", name, names, place=source)
    return names.index(found)


def group_rows(source: str, found: Purchases, options: ReadOptions) -> Dataset:
    """Gather each basket's items.

    Where a basket has several rows, a text is one item whatever signs it holds, unless it is in
    brackets.
    """
    rows, (codes, cells), notes = found
    if (rows < 0).any():
        rows, codes = rows[rows >= 0], codes[rows >= 0]
    n_rows = int(rows.max(initial=-1)) + 1
    separator = options.item_separator or _item_separator(
        source, cells, options.earlier, has_long_baskets=n_rows < len(rows)
    )
    lists = Lists.of(_items(cell, None if separator == NO_LISTS else separator) for cell in cells)
    if (lists.sizes != 1).any():  # make a row for each item of a list
        sizes = lists.sizes[codes]
        shifts = np.repeat(lists.starts[codes + 1] - np.cumsum(sizes), sizes)
        codes, rows = np.arange(sizes.sum()) + shifts, np.repeat(rows, sizes)
    words = as_before(lists.words, options)
    dataset = gather(source, words, lists.codes[codes], rows, n_rows, _missing(options))
    settled = replace(options, item_separator=separator)
    return replace(dataset, notes=tuple(notes), reading=settled)


def _item_separator(
    source: str,
    cells: Sequence[str | Sequence[str]],
    earlier: ReadOptions | None,
    *,
    has_long_baskets: bool,
) -> str | None:
    """Find what separates the items of a cell, or give None if no cell shows it."""
    bare = [cell for cell in cells if isinstance(cell, str) and not _BRACKETED.fullmatch(cell)]
    texts = "\n".join(bare).encode()
    if earlier and earlier.items:
        signs = earlier.signs_in_items
        if earlier.item_separator != NO_LISTS:
            usual = earlier.item_separator or next((s for s in ",;|" if s not in signs), "\t")
            return later_separator(source, texts, usual, signs, "--item-separator")
        found = find_separator(texts)
        n_lists = sum(found in cell for cell in bare)
        if not has_long_baskets and found not in (" ", *signs) and n_lists > max(len(bare) / 2, 1):
            raise InputError(
                "most cells look like lists of items, but the rules' table had an item to a cell",
                place=source,
                remedy=f"give --item-separator {found!r} or --item-separator {NO_LISTS}",
            )
        return NO_LISTS
    if has_long_baskets:
        return NO_LISTS
    found = find_separator(texts)
    is_in_names = found == " " and not (b" " in texts and re.fullmatch(rb"[\d\s]*", texts))
    return None if is_in_names else found


def _missing(options: ReadOptions) -> set[str]:
    return {"", *PADDING, *options.missing}


def _number_baskets(codes: np.ndarray, keys: list[str], options: ReadOptions) -> np.ndarray:
    """Turn the codes of keys into numbers of baskets, with -1 for a missing key."""
    missing = _missing(options)
    is_key = np.array([key not in missing for key in keys], bool)
    return np.where(is_key, np.cumsum(is_key, dtype=np.int32) - 1, -1)[codes]


def _items(cell: str | Sequence[str], separator: str | None) -> Sequence[str]:
    """Give the items of a cell.

    >>> _items("['tea, green', 'jam']", None), _items("tea;jam", ";")
    (['tea, green', 'jam'], ['tea', 'jam'])
    """
    if not isinstance(cell, str):
        return cell
    if _BRACKETED.fullmatch(cell):
        return ["".join(forms) for forms in _LISTED.findall(cell[1:-1])]
    return cell.split(separator) if separator else [cell]
