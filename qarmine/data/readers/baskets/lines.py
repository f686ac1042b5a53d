"""Text with a basket to a line: bare, quoted, padded, numbered, one-hot, FIMI or SPMF."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.limits import check_size
from qarmine.data.options import QUOTES, ReadOptions
from qarmine.data.readers.baskets.lists import Lists, tested_items
from qarmine.data.readers.baskets.onehot import as_one_hot, names_a_basket
from qarmine.data.readers.baskets.separators import find_separator, later_separator
from qarmine.data.readers.delimited import layout
from qarmine.errors import InputError

PADDING = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "?"})
_SPMF_HEAD = re.compile(rb"(?:[#%][^\n]*\n|\n)*@(?:CONVERTED_FROM|ITEM=)")
_SPMF_REMARK = re.compile(rb"^[@#%][^\n]*", re.MULTILINE)
_SPMF_NAME = re.compile(rb"^@ITEM=(\d+)=([^\n]*)", re.MULTILINE)
_NUMBERED = re.compile(r"(?P<stem>\D*?)\s*(?P<number>\d{1,18})\W?")  # 7, item2 or T100:
_MOST_TITLES = 10
_SAMPLE_CELLS = 1000
_FEWEST_NUMBERED = 10  # fewer lines of numbers may count up by chance


class BasketLines(NamedTuple):
    """Baskets, and how their file had them."""

    baskets: Dataset
    cells: Lists  # of each basket's line, with its number if it has one
    names: Sequence[str] = ()  # in the header, if there is one
    n_above: int = 0  # the filled lines above the header, but for those that the options skip


def read_lines(source: str, data: bytes, options: ReadOptions) -> BasketLines:
    """Read the baskets. Their `reading` has the layout that was found."""
    if options.data_line:
        remedy = f"give --header-line {options.data_line - 1} to skip the lines above"
        raise InputError("--data-line is not for --baskets", place=source, remedy=remedy)
    data = layout.up_to_line(data, options.last_line)
    check_size(source, data.count(b"\n"), 1)
    if _SPMF_HEAD.match(data):
        return _read_spmf(source, data, options)

    options = _with_lines_as_before(data, options)
    n_skipped = max((options.header_line or 0) - 1, 0)
    lists, settled = _split(source, data, options, n_skipped)
    tested = tested_items(options)
    for n_titles in _where_a_header_may_be(lists, options):
        table = lists.after(n_titles)
        notes = ["the lines above the header are skipped"] if n_titles else []
        if one_hot := as_one_hot(source, table, options):
            settled = replace(settled, has_item_columns=True)
            one_hot = replace(one_hot, notes=(*notes, *one_hot.notes), reading=settled)
            return BasketLines(one_hot, table, table.cells(0), n_titles)
        if (places := _find_places(table)) and tested.isdisjoint(table.cells(0)):
            names = table.cells(0)
            others = filter(None, np.delete(names, places).tolist())
            notes += [f"column {name!r} holds no items" for name in others]
            if options.header_line is None:
                notes.append(
                    "a line of names is read as a header; if it is a basket, give --header-line 0"
                )
            kept = [place for place in places if names[place] not in options.drop]
            baskets = _as_baskets(source, _only_places(table.after(1), kept), settled, notes)
            return BasketLines(baskets, table, names, n_titles)

    if options.header_line:
        lists, settled = _split(source, data, options, options.header_line)
        settled = replace(settled, skipped_lines=_checksum(data, options.header_line))
    if not _has_numbers(lists, options):
        return BasketLines(_as_baskets(source, lists, settled, []), lists)
    notes = ["the first cell of each line is read as the basket's number, not as an item"]
    settled = replace(settled, has_basket_numbers=True)
    return BasketLines(_as_baskets(source, lists.blanked(lists.starts[:-1]), settled, notes), lists)


def _with_lines_as_before(data: bytes, options: ReadOptions) -> ReadOptions:
    """Skip the first lines that were skipped in the rules' own file, if this one has them too."""
    earlier = options.earlier
    n_lines = earlier.header_line if earlier and options.header_line is None else None
    is_same = earlier and n_lines and _checksum(data, n_lines) == earlier.skipped_lines
    return replace(options, header_line=n_lines) if is_same else options


def _checksum(data: bytes, n_lines: int) -> int:
    return zlib.crc32(data[: layout.line_offset(data, n_lines)])


def _has_numbers(lists: Lists, options: ReadOptions) -> bool:
    """Say whether the first cells name the baskets. In later lines, they do if they did."""
    if not (options.earlier and (tested := tested_items(options))):
        return _is_numbered(lists)
    firsts = [lists.words[code] for code in np.unique(lists.codes[lists.starts[:-1]])]
    if options.earlier.has_basket_numbers:
        stems = {match and match["stem"] for match in map(_NUMBERED.fullmatch, firsts)}
        return len(stems) == 1 and None not in stems and len(firsts) == lists.n_lists
    return tested.isdisjoint(firsts) and _is_numbered(lists)


def _where_a_header_may_be(lists: Lists, options: ReadOptions) -> list[int]:
    """List the lines to try as a header: the first, and the first below any titles."""
    if options.header_line is None:
        return sorted({0, _count_titles(lists)})
    return [0] if options.header_line else []


def _as_baskets(source: str, lists: Lists, options: ReadOptions, notes: list[str]) -> Dataset:
    if padding := _padding(lists) - tested_items(options):
        notes = [*notes, f"{min(padding)!r} only fills up short lines, and is read as no item"]
    return replace(lists.as_dataset(source, options, padding), notes=tuple(notes), reading=options)


def _read_spmf(source: str, data: bytes, options: ReadOptions) -> BasketLines:
    names = {key.decode(): name.decode().strip() for key, name in _SPMF_NAME.findall(data)}
    lists, settled = _split(source, _SPMF_REMARK.sub(b"", data), options, options.header_line or 0)
    named = lists._replace(words=[names.get(word, word) for word in lists.words])
    return BasketLines(replace(named.as_dataset(source, options), reading=settled), named)


def _split(
    source: str, data: bytes, options: ReadOptions, n_skipped: int
) -> tuple[Lists, ReadOptions]:
    """Cut the filled lines after the skipped ones into cells. Also gives the settled options."""
    earlier = options.earlier if tested_items(options) else None
    separator, quote = options.separator, options.quote or (earlier.quote if earlier else None)
    if earlier and earlier.separator and not separator and earlier.item_column is None:
        signs = earlier.signs_in_items
        separator = later_separator(source, data, earlier.separator, signs, "--separator")
    separator = separator or find_separator(data)
    settled = replace(options, separator=separator, quote=quote)
    mark = QUOTES[quote or "double"]
    if not mark or mark.encode() not in data:
        return Lists.split(data, separator).after(n_skipped).without_empty(), settled
    rows = layout.records(source, data, separator, mark, strict=True)
    lists = Lists.of(row.cells for row in rows if row.line > n_skipped)
    if not len(lists.codes) or lists.sizes.max() > 1:
        return lists, settled
    # A spreadsheet has quoted each whole line. In later lines, it may be an item's own sign.
    if earlier and not earlier.has_quoted_lines:
        n_lists = sum(separator in word for word in lists.words)
        if separator in earlier.signs_in_items or n_lists < 2:
            return lists, settled
    whole = Lists.of(lists.words[code].split(separator) for code in lists.codes.tolist())
    return whole, replace(settled, has_quoted_lines=True)


def _count_titles(lists: Lists) -> int:
    """Count the first lines that are much emptier than the fullest of them."""
    n_lines = min(lists.n_lists, _MOST_TITLES + 1)
    n_filled = [sum(map(bool, lists.cells(line))) for line in range(n_lines)]
    return next((line for line, n in enumerate(n_filled) if 2 * n > max(n_filled)), 0)


def _find_places(lists: Lists) -> list[int]:
    """List the cells of the first line that number the places of items, as item1, item2 do."""
    if lists.n_lists < 2 or lists.sizes[0] < lists.sizes.max():
        return []
    names = lists.cells(0)
    found = {at: match for at, name in enumerate(names) if (match := _NUMBERED.fullmatch(name))}
    stems = {match["stem"] for match in found.values()}
    if len(found) < 2 or len(stems) > 1:
        return []
    [stem] = stems
    n_others = sum(at not in found and not names_a_basket(name) for at, name in enumerate(names))
    if n_others > (len(found) if stem else 0):
        return []
    numbers = sorted(int(match["number"]) for match in found.values())
    if numbers[0] > 2 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return []
    places = list(found)
    below = _only_places(lists.after(1), places)
    if below.marks({names[place] for place in places}).any():
        return []
    # Where the items themselves are written so, the line is a basket.
    items = (_NUMBERED.fullmatch(below.words[code]) for code in islice(below.codes, _SAMPLE_CELLS))
    return [] if any(match and match["stem"] == stem for match in items) else places


def _only_places(lists: Lists, places: list[int]) -> Lists:
    """Empty every cell that is not at one of these positions in its line."""
    positions = np.arange(len(lists.codes)) - np.repeat(lists.starts[:-1], lists.sizes)
    return lists.blanked(np.flatnonzero(~np.isin(positions, places)))


def _is_numbered(lists: Lists) -> bool:
    """Say whether the first cells name the baskets: none repeats, and they count up."""
    firsts = lists.codes[lists.starts[:-1]]
    if len(firsts) < 3 or len(firsts) > len(lists.words) or np.bincount(firsts).max() > 1:
        return False
    texts = [lists.words[code] for code in firsts.tolist()]
    found = [match for text in texts[1:] if (match := _NUMBERED.fullmatch(text))]
    if len(found) < len(texts) - 1 or not _NUMBERED.fullmatch(texts[0]):
        return False
    steps = np.diff([int(match["number"]) for match in found])
    if len({match["stem"] for match in found}) > 1 or steps.min() < 1:
        return False
    others = np.unique(np.delete(lists.codes, lists.starts[:-1]))
    stem = found[0]["stem"]
    if not any(re.fullmatch(re.escape(stem) + r"\d+", lists.words[code]) for code in others):
        return len(others) > 0
    # The items look just like the first cells, so it takes more to tell them apart.
    if len(firsts) < _FEWEST_NUMBERED:
        return False
    return steps.max() == 1 or not np.isin(firsts, others).any()


def _padding(lists: Lists) -> set[str]:
    """Find the marks of a missing cell that only ever end lines, which are then equally long."""
    marks = set(PADDING.intersection(lists.words))
    if not marks or not len(lists.codes) or lists.sizes.min() < lists.sizes.max():
        return set()
    is_padding = lists.marks({"", *marks}).reshape(lists.n_lists, -1)
    is_followed = lists.marks(marks).reshape(is_padding.shape)[:, :-1] & ~is_padding[:, 1:]
    return set() if is_followed.any() else marks
