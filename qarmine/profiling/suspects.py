"""Columns that would lead to rules that are true but tell nothing."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute, Dataset
from qarmine.profiling.copies import find_copies
from qarmine.progress import step
from qarmine.threads import in_threads

IDENTIFIER = "is an identifier"

_FIRST_ROWS = 10_000
_FEWEST_ROWS = 10  # below this, a column may count up or lack repeats by chance
_NEARLY_ALL = 0.95
_IDENTIFIER_WORDS = {"id", "key", "index", "idx", "code", "uid", "row", "serial", "#"}
_TIME_WORDS = {"year", "yr", "month", "week", "day", "date", "hour", "time", "age", "año", "jahr"}
_YEARS = 1500, 2100


class Suspect(NamedTuple):
    """A column's position, and what is wrong with it in words that can follow its name."""

    column: int
    reason: str
    original: int | None = None  # the column of which it is a copy


@step("checking columns")
def find_suspects(dataset: Dataset) -> list[Suspect]:
    """Find the empty, constant, identifier and copied columns. Of two copies, name the later."""
    if dataset.baskets is not None:  # items that always go together are a finding
        everywhere = np.flatnonzero(dataset.baskets.counts == dataset.n_rows).tolist()
        return [Suspect(column, "is in every basket") for column in everywhere]
    columns = range(len(dataset.attributes))
    seen = list(in_threads(partial(_look_at, dataset), columns, dataset.n_rows * len(columns)))
    reasons = {column: reason for column, (reason, _) in enumerate(seen) if reason}
    n_distinct = {column: count for column, (_, count) in enumerate(seen) if count > 1}
    originals = find_copies(dataset, n_distinct)
    for copy, original in originals.items():
        reasons[copy] = f"is a copy of {dataset.attributes[original].name}"
    return [Suspect(column, reasons[column], originals.get(column)) for column in sorted(reasons)]


def _look_at(dataset: Dataset, column: int) -> tuple[str, int]:
    """Give what is wrong with a column on its own, and the number of its distinct values.

    The number is 0 for a column that need not be checked for being a copy.
    """
    attribute = dataset.attributes[column]
    values = np.asarray(dataset.cells(column), float)
    is_blank = np.isnan(values)
    present = values[~is_blank] if is_blank.any() else values
    if is_item(attribute):
        return ("" if is_blank.any() else "is in every basket"), 0
    if len(present) == 0:
        return "is empty", 0
    ascending = np.sort(present)
    count = 1 + int(np.count_nonzero(ascending[1:] != ascending[:-1]))
    if count == 1 and len(present) >= _NEARLY_ALL * len(values):
        return "is constant", 0
    return (IDENTIFIER, 0) if _is_identifier(attribute, present, count) else ("", count)


def _is_identifier(attribute: Attribute, values: np.ndarray, n_distinct: int) -> bool:
    """Look for labels that hardly repeat, or whole numbers that are named or spaced as a key."""
    if len(values) < _FEWEST_ROWS or n_distinct < _NEARLY_ALL * len(values):
        return False
    if attribute.kind == "nominal":
        return not attribute.separator
    if not _are_whole(attribute, values):
        return False
    words = _words_in(attribute.name)
    is_dense = float(values.max()) - float(values.min()) < 2 * len(values)
    if "id" in (words[0], words[-1]) or (words[-1] in _IDENTIFIER_WORDS and is_dense):
        return True
    return not _tells_time(words, values) and _is_serial(values)


def names_rows(attribute: Attribute, cells: np.ndarray) -> bool:
    """Say by its first rows whether a column is an identifier, or only numbers groups."""
    values = (first := cells[:_FIRST_ROWS])[~np.isnan(first)]
    is_identifier = _is_identifier(attribute, values, len(np.unique(values)))
    return is_identifier or numbers_groups(attribute, values, is_key=False)


def numbers_groups(attribute: Attribute, cells: np.ndarray, is_key: bool) -> bool:
    """Say whether a number with repeats only names groups of rows, so that no bound means anything.

    It does if it is called an id, or if it `is_key` to groups and counts up through the file.
    """
    words = _words_in(attribute.name)
    is_named = "id" in (words[0], words[-1])
    if not (is_named or is_key) or not _are_whole(attribute, values := cells[~np.isnan(cells)]):
        return False
    n_rises, n_falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    counts_up = n_rises >= _NEARLY_ALL * (n_rises + n_falls)
    is_once = n_rises + n_falls < 2 * len(np.unique(values))  # a counter of visits starts anew
    return is_named or bool(counts_up and is_once and not _tells_time(words, values))


def _are_whole(attribute: Attribute, values: np.ndarray) -> bool:
    return attribute.kind in ("integer", "real") and bool((np.floor(values) == values).all())


def _words_in(name: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+|#", spaced) or [""]


def _tells_time(words: list[str], values: np.ndarray) -> bool:
    are_years = _YEARS[0] <= values.min() and values.max() <= _YEARS[1]
    return bool(are_years) or not _TIME_WORDS.isdisjoint(words)


def _is_serial(values: np.ndarray) -> bool:
    """Say whether whole numbers count the rows, or avoid each other as no measurement does.

    A measurement repeats a value about half as often as it has two that differ by 1. A serial
    number with gaps has such neighbours too, but no repeats. Without gaps it must be in order,
    since it could be a rank.
    """
    gaps = np.diff(np.sort(values))
    n_repeats, n_neighbours = np.count_nonzero(gaps == 0), np.count_nonzero(gaps == 1)
    if n_neighbours == len(gaps):
        return bool((np.abs(np.diff(values)) == 1).all())
    return bool(n_neighbours >= _FEWEST_ROWS and n_repeats <= (1 - _NEARLY_ALL) * n_neighbours)
