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

_FEWEST_ROWS = 10  # below this, a column may count up or lack repeats by chance
_NEARLY_ALL = 0.95
_IDENTIFIER_WORDS = {"id", "key", "index", "idx", "code", "uid", "row", "serial", "#"}
_TIME_WORDS = {"year", "yr", "month", "week", "day", "hour", "time", "age", "año", "jahr"}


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
    values = np.asarray(dataset.values[column], float)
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
    """Look for labels that hardly repeat, or whole numbers that count up or are named as a key."""
    if len(values) < _FEWEST_ROWS or n_distinct < _NEARLY_ALL * len(values):
        return False
    if attribute.kind == "nominal":
        return True
    if attribute.kind not in ("integer", "real") or (np.floor(values) < values).any():
        return False
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", attribute.name).lower()
    words = re.findall(r"[^\W\d_]+|#", spaced) or [""]
    is_dense = float(values.max()) - float(values.min()) < 2 * len(values)
    if words[-1] == "id" or words[0] == "id" or (words[-1] in _IDENTIFIER_WORDS and is_dense):
        return True
    return bool((np.abs(np.diff(values)) == 1).all()) and _TIME_WORDS.isdisjoint(words)
