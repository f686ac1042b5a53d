"""Lines of a shop's export that are no purchases, since the item was returned."""

import re
from collections.abc import Sequence

import numpy as np

from qarmine.data.arrow import text_cells
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.numbers import parse_numbers
from qarmine.data.readers.table import AmbiguousCellError
from qarmine.errors import InputError

_QUANTITY = re.compile(
    r"(?i)(?:[a-z]+[\W_]?)?(?:quantity|qty|qnty|units|menge|anzahl|cantidad|quantit[éeà]|quantidade)"
    r"(?:[\W_]?(?:sold|ordered))?"
)


def quantity_column(names: Sequence[str], options: ReadOptions) -> str | None:
    """Give the column that the user has named, or else the one that is named like a quantity."""
    free = set(names).difference(options.drop, [options.basket_column, options.item_column])
    found = list(filter(_QUANTITY.fullmatch, free))
    return options.quantity_column or (found[0] if len(found) == 1 else None)


def are_bought(
    source: str, lines: np.ndarray, quantities: tuple[np.ndarray, list[str]], options: ReadOptions
) -> np.ndarray:
    """Mark the rows whose item is left in its basket, once all their quantities are added up.

    Equal numbers in `lines` mean one item of one basket. A row without a quantity counts as 1.
    """
    codes, texts = quantities
    cells = text_cells([text or None for text in texts])
    try:
        values = parse_numbers(cells, options.decimal, ".")[0]
    except AmbiguousCellError:  # in either reading, a return cancels its purchase
        values = parse_numbers(cells, ".", None)[0]
    if options.quantity_column and np.isnan(values).all() and any(texts):
        place = f"{source}: column {options.quantity_column!r}"
        raise InputError("quantities must be numbers", place=place, remedy="name another column")
    if not (values <= 0).any():
        return np.ones(len(lines), bool)
    pairs = np.unique(lines, return_inverse=True)[1]
    return (np.bincount(pairs, np.nan_to_num(values, nan=1)[codes]).round(9) > 0)[pairs]
