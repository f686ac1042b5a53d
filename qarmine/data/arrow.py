"""Steps between Arrow, NumPy and Python.

Arrow's own conversions would import pandas, which adds a quarter of a second to every command.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from qarmine.threads import in_threads, n_threads

Cells: TypeAlias = pa.ChunkedArray

TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}  # in a second, by the unit of a time
_SAMPLE_SIZE = 200


def text_cells(texts: Sequence[str | None]) -> Cells:
    """Make a column of text, where None is a missing cell."""
    encoded = [text.encode() if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    present = np.packbits(np.array([text is not None for text in texts], bool), bitorder="little")
    buffers = [pa.py_buffer(part) for part in (present, offsets, b"".join(encoded))]
    return pa.chunked_array([pa.Array.from_buffers(pa.large_string(), len(texts), buffers)])


def of_objects(cells: Sequence[object]) -> Cells:
    """Make a column of Python's values. If they have no common type, it is text."""
    with suppress(pa.ArrowException):
        return pa.chunked_array([cells])
    return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]])


def is_text(cells: Cells) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def is_number(cells: Cells) -> bool:
    return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)


def end_to_end(parts: Sequence[Cells]) -> Cells:
    """Join the parts of a column. Where their types differ, take floats or else text."""
    typed = [own for own in parts if own.type != pa.null()] or parts
    kind = typed[0].type
    if any(own.type != kind for own in typed):
        kind = pa.float64() if all(map(is_number, typed)) else pa.string()
    return pa.chunked_array([c for own in parts for c in own.cast(kind, safe=False).chunks], kind)


def floats(cells: Cells) -> np.ndarray:
    """Return numbers, booleans or well-formed text as float64, with NaN for a missing cell."""
    if not len(cells):  # combining no chunks would import pandas
        return np.empty(0)
    cells = cells.cast(pa.float64(), safe=False)
    array = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if array.null_count == len(array):
        return np.full(len(array), np.nan)
    values = viewed(array, np.float64)
    if not array.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return np.where(bits[array.offset : array.offset + len(array)], values, np.nan)


def viewed(numbers: pa.Array, dtype: type) -> np.ndarray:
    """View Arrow's numbers as NumPy's, of the same type. A missing one may have any value."""
    stop = numbers.offset + len(numbers)
    return np.frombuffer(numbers.buffers()[1] or b"", dtype, stop)[numbers.offset :]


def matches(cells: Cells, pattern: str) -> np.ndarray:
    """Say which cells are, as a whole, of this pattern."""
    return floats(pc.match_substring_regex(cells, f"^(?:{pattern})$")) == 1


def positions(cells: Cells, texts: Sequence[str]) -> np.ndarray:
    """Return each cell's position in `texts`, or NaN."""
    return floats(pc.index_in(cells, text_cells(texts).cast(cells.type)))


def distinct(cells: Cells) -> list[str]:
    """List the cells that are not missing, once each, in order of appearance."""
    return cells.unique().drop_null().to_pylist()


def as_codes(cells: Cells) -> tuple[np.ndarray, Cells]:
    """Give each cell's position among the distinct ones, or -1 if it is missing, and those."""
    if not pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_encode()
    coded = cells.combine_chunks()
    codes = coded.indices.cast(pa.int32())
    codes = codes.fill_null(-1) if codes.null_count else codes
    return viewed(codes, np.int32), pa.chunked_array([coded.dictionary])


def without(cells: Cells, markers: Sequence[str]) -> Cells:
    """Turn the cells that equal a marker into missing ones."""
    if not markers:
        return cells
    if not any(markers) and pc.min(pc.binary_length(cells)).as_py():  # quickly: none is empty
        return cells
    is_marker = pc.is_in(cells, text_cells(markers).cast(cells.type))
    if not pc.any(is_marker).as_py():
        return cells
    return pc.if_else(is_marker, pa.nulls(len(cells), cells.type), cells)


def may_hold(cells: Cells, sign: str) -> bool:
    """Say quickly whether some text could have this ASCII sign in it."""
    return any((own == ord(sign)).any() for own in _bytes_of(cells))


def trimmed(cells: Cells) -> Cells:
    """Remove the space around each text. A look at the bytes spares most columns the work."""
    is_bare = all(own.min(initial=127) > ord(" ") for own in _bytes_of(cells))
    return cells if is_bare else pc.utf8_trim_whitespace(cells)


def _bytes_of(cells: Cells) -> Iterator[np.ndarray]:
    """Give each chunk's stored text, even outside its slice. A byte past ASCII is negative."""
    return (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in cells.chunks)


def is_present(cells: Cells) -> np.ndarray:
    return floats(cells.is_valid()) == 1 if cells.null_count else np.ones(len(cells), bool)


def map_distinct(cells: Cells, convert: Callable[[str], float]) -> np.ndarray:
    """Convert each distinct text once. A missing cell, or a ValueError, gives NaN."""
    texts = distinct(cells)
    results = np.full(len(texts) + 1, np.nan)
    for position, text in enumerate(texts):
        with suppress(ValueError):
            results[position] = convert(text)
    return results[np.nan_to_num(positions(cells, texts), nan=-1).astype(int)]


def sample(cells: Cells) -> Cells:
    """Take some cells that are not missing, evenly from top to bottom."""
    present = cells.drop_null() if cells.null_count else cells
    return present.take(as_array(np.arange(0, len(present), max(len(present) // _SAMPLE_SIZE, 1))))


def as_array(values: np.ndarray, *, nan_is_null: bool = False) -> pa.Array:
    """Wrap an array of numbers, or copy one of texts."""
    if values.dtype.kind == "U":
        return text_cells(values.tolist()).chunk(0)
    values = np.ascontiguousarray(values)
    valid = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little")) if nan_is_null else None
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(values)])


def split_rows(
    data: bytes | memoryview,
    n_columns: int,
    separator: str = ",",
    quote: str = '"',
    *,
    trims: bool = True,
) -> list[Cells]:
    """Split delimited UTF-8 into columns of text, skipping rows with nothing in them.

    Raises `pyarrow.ArrowInvalid` if there is no row, or one of another width.
    """
    names = [str(column) for column in range(n_columns)]
    in_parallel = n_threads(len(data)) > 1
    columns = csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)),
        csv.ReadOptions(column_names=names, use_threads=in_parallel, block_size=1 << 23),
        csv.ParseOptions(
            delimiter=separator, quote_char=quote or False, newlines_in_values=bool(quote)
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns
    if trims:
        for position, cells in enumerate(in_threads(trimmed, columns, len(data))):
            columns[position] = cells  # in place, so that the table is held only once
    _drop_empty_rows(columns)
    return columns


def _drop_empty_rows(columns: list[Cells]) -> None:
    """Filter the columns in place. Usually the first one shows that no row is empty."""
    is_filled = None
    for cells in columns:
        has_text = pc.binary_length(trimmed(cells)).cast(pa.bool_())
        is_filled = has_text if is_filled is None else pc.or_(is_filled, has_text)
        if pc.all(is_filled).as_py():
            return
    for position, cells in enumerate(columns):
        columns[position] = cells.filter(is_filled)
