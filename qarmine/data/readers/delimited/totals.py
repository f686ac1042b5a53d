"""Telling a row of totals from a row about something that is called Total."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from qarmine.data.arrow import Cells, text_cells, trimmed
from qarmine.data.options import DECIMAL_MARKS
from qarmine.data.readers.cells.numbers import parse_numbers
from qarmine.data.readers.delimited.layout import TOTAL, Record


def false_total(rows: Sequence[Record], blocks: Iterable[Sequence[Cells]]) -> Record | None:
    """Find a row that is headed "Total", but whose numbers are not those of the columns above."""
    if not (totals := [row for row in rows if TOTAL.fullmatch(row.filled[0])]):
        return None
    sums: defaultdict[tuple[int, str], np.ndarray] = defaultdict(lambda: np.zeros(4))
    for columns in blocks:
        for (column, cells), mark in product(enumerate(columns), DECIMAL_MARKS):
            values, _ = parse_numbers(trimmed(cells), mark, None)
            values = values[np.isfinite(values)]
            n_fractions = (values != values.round()).sum()
            sums[column, mark] += len(values), values.sum(), np.abs(values).sum(), n_fractions
    for row in totals:
        _, *cells = [(at, text.strip()) for at, text in enumerate(row.cells) if text.strip()]
        fits = (
            any(_sums_up(text, mark, *sums[at, mark]) for mark in DECIMAL_MARKS)
            for at, text in cells
        )
        if not sums or not cells or not all(fits):
            return row
    return None


def _sums_up(text: str, mark: str, n: float, total: float, size: float, n_fractions: float) -> bool:
    """Say whether a cell is the sum of n numbers or, if it has a fraction, their mean.

    Each of the numbers may have been rounded to the digits that the cell shows.
    """
    [stated], _ = parse_numbers(text_cells([text]), mark, None)
    fraction = re.search(rf"[{mark}](\d+)", text)
    unit = 10.0 ** -(len(fraction[1]) if fraction else 0) / (100 if "%" in text else 1)
    slack = 1e-12 * size + (unit * n**0.5 if fraction or n_fractions else 0)
    is_mean = bool(fraction) and n > 1 and abs(total / n - stated) <= unit / 2
    return is_mean or abs(total - stated) <= slack
