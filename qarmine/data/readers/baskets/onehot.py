"""Tables with a column for each item, whose cells say whether a basket holds it."""

import re
from dataclasses import replace

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.readers.baskets.lists import Lists, gather, tested_items
from qarmine.errors import InputError

_NO = frozenset({"", "?", "na", "nan", "false", "f", "no", "n"})
_YES = frozenset({"true", "t", "yes", "y", "x"})
_PLAIN_MARKS = frozenset({"0", "1", "0.0", "1.0", "true", "false"})
_QUANTITY = re.compile(r"\d+(?:\.\d*)?")
# With more cells than this that are no marks, in more columns than this, the lines list items.
_MOST_UNCLEAR_CELLS = 0.05
_MOST_UNCLEAR_COLUMNS = 1 / 3
# Signs of quantities: the share of lines that hold a number twice, and of cells that are 0.
_FEWEST_REPEATS = 0.1
_FEWEST_ZEROS = 0.3
_BASKET_NAME = re.compile(
    r"(?:basket|order|trans(?:action)?|invoice|receipt|bill|ticket|cart|session|customer|member)s?"
    r"[\W_]*(?:id|no|nr|num|number)?\W*|t?id|index|unnamed: 0|",
    re.IGNORECASE,
)


def names_a_basket(name: str) -> bool:
    """Say whether a column of this name would hold the numbers of baskets."""
    return bool(_BASKET_NAME.fullmatch(name))


def presence(word: str) -> bool | None:
    """Read a cell as present or absent, or give None if it says neither.

    >>> [presence(word) for word in ("1", "0.0", "True", "", "tea")]
    [True, False, True, False, None]
    """
    if _QUANTITY.fullmatch(word):
        return float(word) > 0
    if word.lower() in _YES:
        return True
    return False if word.lower() in _NO else None


def as_one_hot(source: str, lists: Lists, options: ReadOptions) -> Dataset | None:
    """Read a line of item names over marks or quantities; give None for any other layout.

    The first column may number the baskets.
    """
    sizes = lists.sizes
    if len(sizes) < 2 or not 2 <= sizes.min() == sizes.max():
        return None
    names = lists.cells(0)
    cells = lists.after(1).codes.reshape(-1, sizes[0])
    is_item = np.array([name not in options.drop for name in names])
    is_item[0] &= not (names_a_basket(names[0]) and _is_key(cells[:, 0]))
    says = [False if word in options.missing else presence(word) for word in lists.words]
    is_unclear = np.array([said is None for said in says])[cells] & is_item
    is_present = np.array([bool(said) for said in says])[cells] & is_item
    is_one_hot = _is_as_before(lists, cells[:, is_item], options)
    if is_one_hot is None:
        is_one_hot = _are_names(lists, cells[:, is_item], is_present[:, is_item])
    if not is_one_hot:
        return None
    if is_unclear.any():
        is_widespread = is_unclear.any(axis=0).mean() > _MOST_UNCLEAR_COLUMNS
        if is_widespread and is_unclear.mean() > _MOST_UNCLEAR_CELLS:
            return None
        row, column = np.argwhere(is_unclear)[0]
        raise InputError(
            f"{lists.words[cells[row, column]]!r} does not say whether an item is present",
            place=f"{source}: row {row + 1}, column {names[column]!r}",
            remedy="write 0 or 1, or --drop the column",
        )
    rows, columns = np.nonzero(is_present)
    dataset = gather(source, names, columns, rows, len(cells))
    left_out = [name for name in names[:1] if name and not is_item[0] and name not in options.drop]
    return replace(dataset, notes=tuple(f"column {name!r} is no item" for name in left_out))


def _is_as_before(lists: Lists, cells: np.ndarray, options: ReadOptions) -> bool | None:
    """Let the items that the rules test say whether the first line names columns, if they can."""
    if not (options.earlier and (tested := tested_items(options))):
        return None
    named = tested.intersection(lists.cells(0))
    if options.earlier.has_item_columns:
        return True if named else None
    used = {lists.words[code] for code in np.unique(cells)}
    if used & tested:
        return False
    return True if named and {word.lower() for word in used} <= _PLAIN_MARKS else None


def _is_key(codes: np.ndarray) -> bool:
    """Say whether a column takes more values than marks would."""
    return len(np.unique(codes)) > min(2, len(codes) - 1)


def _are_names(lists: Lists, cells: np.ndarray, is_present: np.ndarray) -> bool:
    """Say whether the first line names items over marks or quantities, and is not a basket.

    Numbers could be either. Unlike items, quantities have gaps between them, and repeat in a line
    or are often 0.
    """
    if is_present.all() or not is_present.any():
        return False
    names = [name for name in lists.cells(0) if name]
    used = {lists.words[code].lower() for code in np.unique(cells)}
    if len(set(names)) < len(names) or set(names) <= used:
        return False
    if used <= _NO | _YES | {"0", "1", "0.0", "1.0"}:
        return True
    is_zero = np.array([word in ("0", "0.0") for word in lists.words])[cells]
    all_different = -1 - np.arange(cells.shape[1])
    in_order = np.sort(np.where(is_present, cells, all_different), axis=1)
    has_repeats = (np.diff(in_order, axis=1) == 0).any(axis=1).mean() > _FEWEST_REPEATS
    is_gap = ~is_present[:, :-1] & is_present[:, 1:]
    return bool(is_gap.any() and (has_repeats or is_zero.mean() > _FEWEST_ZEROS))
