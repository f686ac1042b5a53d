"""A file with a basket to a line, as a table that can be written out again."""

from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import as_array, text_cells
from qarmine.data.options import QUOTES
from qarmine.data.readers.baskets.lines import BasketLines
from qarmine.data.readers.delimited import layout
from qarmine.data.readers.detect import DataFile
from qarmine.data.readers.table import Original


def lines_as_written(file: DataFile, lines: BasketLines) -> Original:
    """Give the file's own table if it has a header, and else each basket's number and items."""
    if lines.names:
        return _below_header(file, lines)
    cells, firsts = lines.cells, lines.cells.starts[:-1]
    words = text_cells(cells.words).chunk(0)
    numbers = as_array(np.arange(1, cells.n_lists + 1)).cast(words.type)
    if lines.baskets.reading.has_basket_numbers:
        numbers, cells = words.take(as_array(cells.codes[firsts])), cells.blanked(firsts)
    is_filled = ~cells.marks({""})
    starts = as_array(np.append(0, np.cumsum(is_filled))[cells.starts])
    lists = pa.LargeListArray.from_arrays(starts, words.take(as_array(cells.codes[is_filled])))
    columns = [numbers, pc.binary_join(lists, text_cells([", "])[0])]
    return Original(["basket", "items"], [pa.chunked_array([own]) for own in columns])


def _below_header(file: DataFile, lines: BasketLines) -> Original:
    """Read the file again as a table, with a row for every line that was a basket."""
    settled, data = lines.baskets.reading, file.utf8()
    separator, quote = settled.separator or ",", settled.quote or "double"
    rows = layout.records(file.place, data, separator, QUOTES[quote])
    rows = (row for row in rows if row.line >= (settled.header_line or 0))
    header = next(islice(rows, lines.n_above, None))
    table = file.table(
        separator=separator,
        quote=quote,
        header_line=header.line,
        data_line=header.last_line + 1,
        last_line=settled.last_line or data.count(b"\n") + 2,
        short_rows=True,
    )
    return table.as_written()
