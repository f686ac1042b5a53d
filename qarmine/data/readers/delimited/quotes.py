"""Which quotation marks enclose a file's cells, and those that only seem to."""

import csv
import io
import re

from qarmine.data.readers.delimited.layout import LayoutError

_SAMPLE_BYTES = 1 << 14
_LEAST_SHARE_OF_SEPARATORS = 0.7  # among three swallowed rows or more, some may be short
_PADDED_ROW = re.compile(rb'(?:.*\n)?[^,"\n]*(?:, [^,\n]*)+\n')
_SINGLE_QUOTED_CELL = re.compile(rb"(?:^|[,;|\t]) ?'[^']*'(?:[,;|\t]|$)")


def find_quote(data: bytes, *, is_later: bool = False) -> str:
    """Choose the kind of quotation mark that encloses cells.

    It is the single one if nine lines in ten have a cell in such marks, and there is no double one.
    One line is enough only in later rows, which may come alone.
    """
    sample = data[:_SAMPLE_BYTES]
    lines = [line for line in sample.split(b"\n")[1:] if line]
    n_quoted = sum(bool(_SINGLE_QUOTED_CELL.search(line)) for line in lines if b"'" in line)
    is_single = n_quoted > max(0.9 * len(lines), not is_later) and b'"' not in sample
    return "single" if is_single else "double"


def reject_swallowed_rows(
    source: str, data: bytes, separator: str, quote: str, n_above: int
) -> None:
    """Stop at a quoted cell of several lines that is badly closed, or whose lines are whole rows.

    That is what inch marks and ditto marks make. In prose a space follows a comma, so such commas
    do not count, unless the file's own separators are padded too.
    """
    if quote.encode() not in data:
        return
    is_padded = separator != "," or _PADDED_ROW.match(data)
    inner = re.compile(re.escape(separator) + ("" if is_padded else "(?! )"))
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    rows = csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    while True:
        first = n_above + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if (last := n_above + rows.line_num) == first:
            continue
        if not cells or any(_holds_rows(cell, inner, len(cells)) for cell in cells):
            raise LayoutError(
                f"a quotation mark joins lines {first} to {last}, which look like rows",
                place=f"{source}: line {first}",
                remedy="give --quote none if such marks are plain text, or else --quote double",
            )


def _holds_rows(cell: str, separator: re.Pattern[str], width: int) -> bool:
    """Say whether a cell has about a row's separators for each of its line breaks."""
    n_breaks = len(re.findall("\n+", cell))
    n_separators = len(separator.findall(cell))
    fewest = n_breaks * (width - 1) * (1 if n_breaks < 3 else _LEAST_SHARE_OF_SEPARATORS)
    return n_breaks > 0 and max(fewest, 1) <= n_separators <= n_breaks * width
