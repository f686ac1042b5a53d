"""Signs that a table is really baskets, and the option that would read it so."""

import re
from dataclasses import replace

import numpy as np

from qarmine.data.dataset import BOOLEANS, Attribute, Dataset
from qarmine.data.readers.baskets.lines import PADDING
from qarmine.data.readers.baskets.onehot import names_a_basket
from qarmine.shell import quoted

_SAMPLE_ROWS = 2000
_FEWEST_ROWS = 10
_ITEM_NAME = re.compile(
    r"(?:item|product|article|sku|stock)s?[\W_]*(?:id|no|code|name|description)?|description",
    re.IGNORECASE,
)


def with_basket_hint(table: Dataset) -> Dataset:
    """Add a note if a table looks like baskets."""
    if table.is_baskets or table.n_rows < _FEWEST_ROWS:
        return table
    if not (options := _options_to_give(table.attributes, table.values[:, :_SAMPLE_ROWS])):
        return table
    note = f"this looks like baskets, but is read as a table; for rules on items give {options}"
    return replace(table, notes=(*table.notes, note))


def _options_to_give(attributes: tuple[Attribute, ...], values: np.ndarray) -> str | None:
    first_is_key = _is_unique(values[0]) and not _lists_items(attributes[0])
    others = slice(1 if first_is_key else 0, None)
    if any(test(attributes[others], values[others]) for test in (_is_one_hot, _is_padded)):
        return "--baskets"
    return _column_options(attributes, values)


def _column_options(attributes: tuple[Attribute, ...], values: np.ndarray) -> str | None:
    """Look for a column of items, and one of baskets: by their names, or as the only two."""
    is_pair = len(attributes) == 2
    keys = [
        column
        for column, attribute in enumerate(attributes)
        if names_a_basket(attribute.name) or (is_pair and column == 0)
    ]
    for item, attribute in enumerate(attributes):
        is_named = bool(_ITEM_NAME.fullmatch(attribute.name))
        if not is_named and not (is_pair and item == 1 and attribute.labels):
            continue
        option = f"--item-column {quoted(attribute.name)}"
        for key in keys:
            are_named = is_named and names_a_basket(attributes[key].name)
            is_listed = _is_unique(values[key]) and _lists_items(attribute)
            if key != item and (is_listed or _groups_items(values[key], values[item], are_named)):
                return f"--basket-column {quoted(attributes[key].name)} {option}"
        if is_named and _lists_items(attribute):
            return option
    return None


def _is_unique(values: np.ndarray) -> bool:
    return len(np.unique(values)) == len(values)


def _is_one_hot(attributes: tuple[Attribute, ...], values: np.ndarray) -> bool:
    """Look for four columns or more of 0 and 1, or of false and true, with under 40% of ones."""
    return (
        len(attributes) >= 4
        and all(a.labels == BOOLEANS or (not a.labels and a.low >= 0) for a in attributes)
        and bool(np.isin(values, (0, 1)).all() and values.mean() < 0.4)
    )


def _is_padded(attributes: tuple[Attribute, ...], values: np.ndarray) -> bool:
    """Look for columns that share their labels, in rows that end early and seldom repeat one."""
    if len(attributes) < 3 or not all(a.labels for a in attributes[:2]):
        return False
    if len(set(attributes[0].labels) & set(attributes[1].labels)) < 3:
        return False
    rows = [list(map(_item_or_blank, attributes, row)) for row in values.T[:100]]
    filled = [list(filter(None, row)) for row in rows]
    return (
        len(set(map(len, filled))) > 1
        and all(row[: len(own)] == own for row, own in zip(rows, filled, strict=True))
        and sum(len(set(own)) < len(own) for own in filled) <= len(rows) / 10
    )


def _item_or_blank(attribute: Attribute, value: float) -> str:
    text = "" if np.isnan(value) else attribute.show(value)
    return "" if text in PADDING else text


def _groups_items(keys: np.ndarray, items: np.ndarray, are_named: bool) -> bool:
    """Look for keys whose rows hold different items and, unless names tell, lie side by side."""
    n_keys, n_rows = len(np.unique(keys)), len(keys)
    if n_keys < 5 or n_keys == n_rows or len(np.unique(items)) < 3:
        return False
    n_pairs = np.unique(np.stack([keys, items]), axis=1).shape[1]
    is_in_runs = np.count_nonzero(np.diff(keys)) < n_keys <= 0.8 * n_rows
    return bool(n_pairs >= 0.9 * n_rows and (are_named or is_in_runs))


def _lists_items(attribute: Attribute) -> bool:
    """Look for labels that are lists of different lengths, of words that recur."""
    lists = [re.split(r"\s*[,;|]\s*", label) for label in attribute.labels[:_SAMPLE_ROWS]]
    words = [word for own in lists for word in own]
    return len(set(map(len, lists))) > 1 and len(words) > 1.5 * max(len(set(words)), len(lists))
