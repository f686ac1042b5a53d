"""Telling a row of totals from a row about something that is called Total."""

import re
from collections.abc import Sequence

import numpy as np

from qarmine.data.arrow import Cells, text_cells, trimmed
from qarmine.data.options import DECIMAL_MARKS
from qarmine.data.readers.cells.numbers import parse_numbers
from qarmine.data.readers.delimited.layout import TOTAL, Record


def false_total(rows: Sequence[Record], columns: Sequence[Cells]) -> Record | None:
    """Find a row that is headed "Total", but whose numbers are not those of the columns above."""
    for row in rows:
        if TOTAL.fullmatch(row.filled[0]):
            cells = zip(map(str.strip, row.cells), columns, strict=False)
            sums = [(text, above) for text, above in cells if text][1:]
            if not sums or not all(_sums_up(text, above) for text, above in sums):
                return row
    return None


def _sums_up(text: str, above: Cells) -> bool:
    """Say whether a cell is its column's sum or, if it has a fraction, its mean.

    Each of the numbers may have been rounded to the digits that the cell shows.
    """
    for mark in DECIMAL_MARKS:
        [total], _ = parse_numbers(text_cells([text]), mark, None)
        values, _ = parse_numbers(trimmed(above), mark, None)
        values = values[np.isfinite(values)]
        fraction = re.search(rf"[{mark}](\d+)", text)
        unit = 10.0 ** -(len(fraction[1]) if fraction else 0) / (100 if "%" in text else 1)
        is_exact = not fraction and (values == values.round()).all()
        slack = 1e-12 * np.abs(values).sum() + (0 if is_exact else unit * len(values) ** 0.5)
        if abs(values.sum() - total) <= slack:
            return True
        if fraction and len(values) > 1 and abs(values.mean() - total) <= unit / 2:
            return True
    return False
