"""A table of results from elsewhere: wide, with a column for each algorithm, or long."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from qarmine.data import arrow
from qarmine.data.options import ReadOptions
from qarmine.data.readers.delimited import read_delimited
from qarmine.data.readers.delimited.layout import LayoutError
from qarmine.data.readers.table import FileTable
from qarmine.errors import InputError
from qarmine.measures import Direction
from qarmine.stats.inference.scores import Scores
from qarmine.stats.reading import long_table, wide_table
from qarmine.stats.reading.cells import LAYOUT, RawTable

MOST_CELLS = 200_000  # of a wide table; a long one may have as many rows
_TINY = 1e-3  # a measure whose values are all smaller is compared in a unit of its own


def read_scores(
    source: str, load: Callable[[], bytes], better: Direction | None, test_share: float | None
) -> tuple[list[Scores], list[str]]:
    """Read the scores on each measure from UTF-8 text, with notes on how they were read."""
    raw = RawTable(source, _read_cells(source, load))
    raw.notes += [f"In the file, {note}." for note in raw.table.notes]
    raw.cut_spreads()
    while raw.names[0].startswith("column_") and _starts_with_index(raw):
        del raw.table.headings[0], raw.table.columns[0]
    roles = long_table.find_roles(raw)
    size = raw.n_rows * (1 if roles else len(raw.names))
    if size > MOST_CELLS:
        what = "rows" if roles else "cells"
        raise InputError(f"{size:,} {what} are more than the limit of {MOST_CELLS:,}", place=source)
    if roles:
        scores = long_table.read(raw, roles, better, test_share)
    else:
        scores = [wide_table.read(raw, better)]
    if test_share and not any(own.folds for own in scores):
        remedy = "number them in a column 'fold'"
        raise InputError("--test-share is for a table of folds", place=source, remedy=remedy)
    return list(map(_with_unit, scores)), raw.notes


def _with_unit(scores: Scores) -> Scores:
    """Choose a unit in which tiny values do not all tie."""
    largest = np.abs(scores.values[np.isfinite(scores.values)]).max(initial=0)
    return replace(scores, unit=10 ** np.ceil(np.log10(largest))) if 0 < largest < _TINY else scores


def _read_cells(source: str, load: Callable[[], bytes]) -> FileTable:
    """Read the text. A first row of numbers is a header only if it seems to name algorithms."""
    try:
        return read_delimited(source, load, ReadOptions())
    except LayoutError as error:  # its remedies are the options of other commands
        with suppress(InputError):
            table = read_delimited(source, load, ReadOptions(header_line=1))
            if wide_table.has_numbers_for_names(RawTable(source, table)):
                return table
        raise error.with_remedy(LAYOUT) from None


def _starts_with_index(raw: RawTable) -> bool:
    """Whether the first column is empty, or an index as pandas and R write it."""
    first, *others = raw.table.columns
    if others and first.null_count == len(first):
        return True
    if not others or not arrow.matches(first, r"\d+").all():
        return False
    return raw.has_labels(1) or long_table.find_roles(raw) is not None
