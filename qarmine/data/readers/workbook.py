"""Spreadsheet workbooks, read as the text that a sheet would be saved as."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from qarmine.data.limits import check_size
from qarmine.data.options import ReadOptions
from qarmine.errors import InputError

_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb"number-rows-spanned=.(?!1\D)")
# In .xlsx, a cell with a formula and no value. A result that is text may well be empty.
_NO_RESULT = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[ >][^<]*</f>(?:<v ?/>|<v></v>|</c>)')


def read_sheet(
    source: str, data: bytes, options: ReadOptions
) -> tuple[str, list[list[Any]], list[str]]:
    """Give the name and the rows of one sheet, and notes."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            earlier = options.earlier.sheet if options.earlier else None
            name = options.sheet or (earlier if earlier in book.sheet_names else None)
            name = _choose_sheet(source, book, name)
            sheet, merged = _load(book, name, data)
    except (CalamineError, OSError, ElementTree.ParseError) as error:
        raise InputError(
            f"not a readable workbook ({error})",
            place=source,
            remedy="save it again, or name it .csv if it is text",
        ) from None
    check_size(source, sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=options.keeps_original)
    notes = []
    if _fill_merged_cells(merged, rows):
        notes.append("a cell that is merged over several rows counts for each of them")
    if _has_uncomputed_formulas(data):
        notes.append(
            "the workbook has formulas that were never computed, which read as missing or 0; "
            "open it in a spreadsheet and save it"
        )
    return name, rows, notes


def as_csv(rows: list[list[Any]]) -> bytes:
    """Write a sheet as comma-separated UTF-8, a row on each line."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_show, row) for row in rows)
    return text.getvalue().encode()


def _choose_sheet(source: str, book: CalamineWorkbook, name: str | None) -> str:
    if name is not None:
        if name not in book.sheet_names:
            raise InputError.unknown("sheet", name, book.sheet_names, place=source)
        return name
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(names) > 1:
        names = [n for n in names if book.get_sheet_by_name(n, load_merged_cells=False).height]
    if len(names) > 1:
        raise InputError(
            "several sheets hold data", place=source, remedy=f"give --sheet, one of {names}"
        )
    return (names or book.sheet_names)[0]


def _load(book: CalamineWorkbook, name: str, data: bytes) -> tuple[CalamineSheet, list[_Range]]:
    """Give a sheet and its merged cells."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet, list(_merged_in_ods(data, name))
    return sheet, sheet.merged_cell_ranges


def _merged_in_ods(data: bytes, name: str) -> Iterator[_Range]:
    """Find the cells of an OpenDocument sheet that span rows, which calamine does not report."""
    with ZipFile(io.BytesIO(data)) as book:
        xml = book.read("content.xml") if "content.xml" in book.namelist() else b""
    if not _SPANS_ROWS.search(xml):
        return
    row = 0
    sheet = None
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if (event, element.tag) == ("start", f"{_ODS}table"):
            sheet = element.get(f"{_ODS}name")
        elif (event, element.tag) == ("end", f"{_ODS}table-row"):
            if sheet == name:
                yield from _merged_in_row(element, row)
                row += _count(element, "rows-repeated")
            element.clear()


def _merged_in_row(cells: ElementTree.Element, row: int) -> Iterator[_Range]:
    column = 0
    for cell in cells:
        if (height := _count(cell, "rows-spanned")) > 1:
            yield (row, column), (row + height - 1, column + _count(cell, "columns-spanned") - 1)
        column += _count(cell, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    text = element.get(f"{_ODS}number-{what}", "")
    return int(text) if text.isdecimal() else 1


def _fill_merged_cells(merged: list[_Range], rows: list[list[Any]]) -> bool:
    """Copy a merged cell's value to the rows that it spans, and say whether there was one.

    It is not copied sideways, where a title would turn into a row of names, nor into a row that
    is otherwise empty, which only makes the cell taller.
    """
    is_filled = False
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(map(_show, row)):
                row[left], is_filled = rows[top][left], True
    return is_filled


def _has_uncomputed_formulas(data: bytes) -> bool:
    """Say whether an .xlsx file has formulas whose results were never saved.

    Scripts save a formula without a result, or with 0 and a request to compute on opening.
    """
    with suppress(BadZipFile, KeyError), ZipFile(io.BytesIO(data)) as book:
        is_pending = b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml")
        sheets = (book.read(n) for n in book.namelist() if n.startswith("xl/worksheets/"))
        return any(
            b"</f>" in xml and (_NO_RESULT.search(xml) or (is_pending and b"</f><v>0</v>" in xml))
            for xml in sheets
        )
    return False


def _show(cell: object) -> str:
    """Write a cell on one line. 1.234 becomes 1.2340, so that it cannot be taken for 1,234."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        has_three_decimals = text[-4:-3] == "." and "e" not in text
        return f"{text}0" if has_three_decimals else text
    if isinstance(cell, timedelta) and cell.days > 0:
        return f"{cell // timedelta(hours=1)}:{str(cell).split(':', 1)[1]}"
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if isinstance(cell, CellError) else " ".join(str(cell).splitlines())
