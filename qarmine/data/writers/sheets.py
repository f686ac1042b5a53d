"""Writing a workbook of one sheet."""

import io
import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from python_calamine import CellError

from qarmine.errors import InputError
from qarmine.writing import scratch_folder, writing_scratch

MAX_SHEET_ROWS = 1_048_575  # below the names
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_LETTERS = 32_767
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_LAST_TIME = time(23, 59, 59, 999_000)  # a spreadsheet rounds any later one to the next day
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class Style(NamedTuple):
    """How a column shows: its width in letters, Excel's format of numbers, a hint on its name."""

    width: int
    numbers: str | None = None
    hint: str = ""


def check_sheet(n_rows: int, n_columns: int, what: str) -> None:
    """Refuse a table that no sheet can hold. `what` is the word for its rows."""
    sizes = ((n_rows, MAX_SHEET_ROWS, what), (n_columns, MAX_SHEET_COLUMNS, "columns"))
    for size, limit, noun in sizes:
        if size > limit:
            raise InputError(
                f"{size:,} {noun} are more than a sheet's {limit:,}", remedy="write a .csv file"
            )


def workbook(
    title: str, names: Sequence[str], columns: Sequence[Sequence[Any]], looks: Sequence[Style]
) -> bytes:
    """Write one sheet that sorts and filters. No text becomes a formula, a link or a number."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    contents = io.BytesIO()
    with scratch_folder() as scratch, writing_scratch():
        try:
            with Workbook(contents, {"constant_memory": True, "tmpdir": scratch}) as book:
                _add_sheet(book, title, names, columns, looks)
        except FileCreateError as error:
            raise error.args[0] from None
    return contents.getvalue()


def _add_sheet(
    book: Any,
    title: str,
    names: Sequence[str],
    columns: Sequence[Sequence[Any]],
    looks: Sequence[Style],
) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    times = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
    for position, (name, look) in enumerate(zip(names, looks, strict=True)):
        numbers = look.numbers and book.add_format({"num_format": look.numbers})
        sheet.set_column(position, position, look.width, numbers)
        sheet.write_string(0, position, name, bold)
        if look.hint:
            sheet.write_comment(0, position, look.hint)
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        for position, cell in enumerate(cells):
            if isinstance(cell, bool):
                sheet.write_boolean(row, position, cell)
            elif isinstance(cell, int | float | Decimal) and _fits_a_sheet(cell):
                sheet.write_number(row, position, cell)
            elif isinstance(cell, CellError):
                _write_error(sheet, row, position, cell.value)
            elif kind := _time_kind(cell):
                sheet.write_datetime(row, position, cell, times[kind])
            elif cell is not None and cell == cell and cell != "":  # NaN is a missing cell
                _write_text(sheet, row, position, str(cell), names[position])
    sheet.autofilter(0, 0, len(columns[0]), len(names) - 1)
    sheet.freeze_panes(1, 0)


def _fits_a_sheet(number: int | float | Decimal) -> bool:
    """Say whether a sheet can keep a number: it has no infinity, and only 15 digits."""
    if isinstance(number, float):
        return math.isfinite(number)
    return abs(float(number)) < 1e15 and Decimal(f"{float(number):.15g}") == number


def _time_kind(cell: Any) -> type | None:
    """Give the type of a date or time that a sheet can hold.

    It has no zones and no negative durations, and spreadsheets disagree before March 1900.
    """
    kind = next((kind for kind in _TIME_FORMATS if isinstance(cell, kind)), None)
    if kind is None or cell != cell or getattr(cell, "tzinfo", None):
        return None
    if kind is timedelta:
        return kind if cell >= timedelta() else None
    is_early = kind is not time and (cell.year, cell.month) < (1900, 3)
    is_late = kind is not date and (cell if kind is time else cell.time()) > _LAST_TIME
    return None if is_early or is_late else kind


def _write_error(sheet: Any, row: int, position: int, error: str) -> None:
    if error in _ERRORS:
        sheet.write_formula(row, position, f"={error}", None, error)
    else:  # the newer ones cannot be written as a value
        sheet.write_string(row, position, error)


def _write_text(sheet: Any, row: int, position: int, text: str, name: str) -> None:
    if len(text) > MAX_CELL_LETTERS:
        raise InputError(
            f"a sheet's cell holds at most {MAX_CELL_LETTERS:,} letters",
            place=f"row {row}, column {name!r}",
            remedy="write a .csv file",
        )
    sheet.write_string(row, position, text)
