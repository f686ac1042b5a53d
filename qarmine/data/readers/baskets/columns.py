"""Tables with a column of items: a line for each item bought, or a list of them in a cell."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from qarmine.data.dataset import Dataset
from qarmine.data.options import NO_LISTS, ReadOptions
from qarmine.data.readers.baskets.lines import PADDING
from qarmine.data.readers.baskets.lists import Lists, as_before, encoded, gather
from qarmine.data.readers.baskets.separators import find_separator, later_separator
from qarmine.data.readers.table import FileTable
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError

_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_LISTED = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))""")


def read_columns(source: str, table: FileTable, options: ReadOptions) -> Dataset:
    """Read the baskets of a table's `item_column`. The table is emptied, to spare memory."""
    keys = _column(source, table, options.basket_column) if options.basket_column else None
    items = _column(source, table, str(options.item_column))
    table.columns.clear()
    pa.default_memory_pool().release_unused()
    dataset = group_rows(source, keys, *items, replace(options, **table.settled))
    return replace(dataset, notes=(*table.notes, *dataset.notes))


def baskets_of_rows(source: str, table: FileTable, options: ReadOptions) -> np.ndarray:
    """Give the number of the basket that each row belongs to, or -1 if it names none."""
    return _number_baskets(*_column(source, table, str(options.basket_column)), options)


def _column(source: str, table: FileTable, name: str) -> tuple[np.ndarray, list[str]]:
    """Give a column as `encoded` does."""
    _, cells = table.column(find_column(source, name, [own.name for own in table.headings]))
    return encoded(cells if pa.types.is_string(cells.type) else cells.cast(pa.large_string()))


def find_column(source: str, name: str, names: Sequence[str]) -> int:
    if (found := Spellings(names).find(name)) is None:
        raise InputError.unknown("column", name, names, place=source)
    return names.index(found)


def group_rows(
    source: str,
    keys: tuple[np.ndarray, list[str]] | None,
    codes: np.ndarray,
    cells: Sequence[str | Sequence[str]],
    options: ReadOptions,
) -> Dataset:
    """Make a basket of the rows that share a key, or else of each row.

    Row r holds `cells[codes[r]]`, and `keys` are encoded likewise. Where a basket has several rows,
    a text is one item whatever signs it holds, unless it is in brackets.
    """
    rows = np.arange(len(codes), dtype=np.int32)
    notes = []
    if keys is not None:
        rows = _number_baskets(*keys, options)
        if n_lost := int((rows < 0).sum()):
            notes.append(f"rows with no {options.basket_column!r} are left out: {n_lost:,}")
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
