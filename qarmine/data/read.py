"""The one way in for data: files, catalogue names and DataFrames."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

import numpy as np
import pyarrow as pa

from qarmine.data import catalogue
from qarmine.data.arrow import Cells, as_array, text_cells
from qarmine.data.blocks.sample import Sample, draw_sample
from qarmine.data.blocks.table import read_long
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.files.source import STANDARD_INPUT, unpacked_name
from qarmine.data.options import ReadOptions
from qarmine.data.readers.baskets.columns import read_columns
from qarmine.data.readers.baskets.hints import with_basket_hint
from qarmine.data.readers.baskets.lines import BasketLines, read_lines
from qarmine.data.readers.baskets.separators import signs_in
from qarmine.data.readers.build import build_dataset, kept_columns
from qarmine.data.readers.detect import DataFile
from qarmine.data.readers.table import FileTable, Heading, row_number
from qarmine.data.settled_options import joined
from qarmine.errors import InputError
from qarmine.writing import as_input

if TYPE_CHECKING:
    import pandas as pd


class ArrowTable(Protocol):
    """A table of polars, PyArrow, DuckDB or any other library with Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


DataLike: TypeAlias = Union[
    str, PathLike[str], Dataset, "pd.DataFrame", ArrowTable, Iterable[Iterable[Any]]
]


def read_source(
    source: DataLike | DataFile, options: ReadOptions, data_dir: str | PathLike[str] | None = None
) -> Dataset:
    """Read every row of a table. `qarmine.read_dataset` then keeps those of `where`."""
    if options.quantity_column and not options.item_column:
        raise InputError("--quantity-column needs an --item-column")
    if isinstance(source, str | PathLike):
        path = locate(source, data_dir)
        dataset = read_source(file := DataFile(path, options), options)
        is_pipe = str(path) == STANDARD_INPUT or not (path.is_file() or path.is_dir())
        again = file if is_pipe else path.absolute()
        name = (dataset.reading.database and dataset.reading.table) or name_of(path)
        return replace(dataset, name=name, files=(as_input(path),), source=again)
    if isinstance(source, Dataset):
        if not options.reads_baskets or source.baskets is not None:
            return _adjust(source, options)
        return _as_baskets(source, options)
    if isinstance(source, DataFile):
        return with_basket_hint(_read_file(source))
    return with_basket_hint(_read_object(source, options))


def open_table(source: DataLike | DataFile, options: ReadOptions) -> tuple[str, FileTable]:
    """Give the source's name for messages, and its table with the columns yet to be read.

    Where the options allow it, a long table gives a `Sample`.
    """
    if isinstance(source, DataFile):
        blocks = source.blocks()
        return source.place, (blocks and draw_sample(blocks, source.options)) or source.table()
    if isinstance(source, Dataset):
        return source.name, _as_table(source)
    import pandas as pd

    from qarmine.data.readers.typed import read_arrow, read_frame

    if isinstance(source, pd.DataFrame):
        return "DataFrame", read_frame(source)
    return "DataFrame", read_arrow(_as_arrow(source), options)


def locate(source: str | PathLike[str], data_dir: str | PathLike[str] | None = None) -> Path:
    """Find what a user names. A file wins over the catalogue, and the catalogue over a folder."""
    name = str(source)
    path = Path(source).expanduser() if name.startswith("~/") else Path(source)
    try:
        exists, is_folder = path.exists(), path.is_dir()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=name[:200]) from None
    if name == STANDARD_INPUT or (exists and not is_folder):
        return path
    is_bare = path.stem == name
    if not is_bare:
        if is_folder:
            return path
        raise InputError("no such file", place=name, remedy=_remedy_for_missing(name, path))
    if is_folder and name not in catalogue.all_entries():
        return catalogue.find(name, data_dir) or path
    return catalogue.locate(name, data_dir)


def _remedy_for_missing(name: str, path: Path) -> str:
    if "://" in name:
        return "download it, and name the file"
    with suppress(OSError, ValueError):
        others = [other.name for other in path.parent.iterdir()]
        if close := get_close_matches(path.name, others, n=1, cutoff=0.8):
            return f"did you mean {close[0]!r}?"
    return ""


def name_of(path: Path) -> str:
    """Give the name that a dataset takes from its file.

    >>> name_of(Path("data/sales.csv.gz"))
    'sales'
    """
    return "stdin" if str(path) == STANDARD_INPUT else unpacked_name(path.absolute()).stem


def basket_lines(file: DataFile) -> BasketLines | None:
    """Read a file that has a basket to a line. Any other gives None."""
    options = file.options
    if not options.baskets or options.item_column or not file.has_plain_lines:
        return None
    lines = read_lines(file.place, file.utf8(), options)
    notes, reading = (*file.notes, *lines.baskets.notes), lines.baskets.reading
    baskets = replace(lines.baskets, notes=notes, reading=replace(reading, **file.settled))
    return lines._replace(baskets=_finish_baskets(baskets, options, lines.names))


def _read_file(file: DataFile) -> Dataset:
    options = file.options
    if lines := basket_lines(file):
        return lines.baskets
    if options.reads_baskets and file.format == "parquet":
        return _read_object(file.frame(), options, file.place)
    if options.item_column:
        table = file.table()
        columns = [heading.name for heading in table.headings]
        return _finish_baskets(read_columns(file.place, table, options), options, columns)
    _, table = open_table(file, options)
    if isinstance(table, Sample):
        return read_long(file.place, table, options)
    if options.baskets and options.earlier:  # it drops items, which this table need not have
        absent = set(options.earlier.drop) - {heading.name for heading in table.headings}
        options = replace(options, drop=[name for name in options.drop if name not in absent])
    dataset = build_dataset(file.place, table, options)
    if not options.baskets:
        return dataset
    baskets = _as_baskets(dataset, replace(options, drop=()))
    return replace(baskets, reading=replace(baskets.reading, drop=options.drop))


def _as_baskets(table: Dataset, options: ReadOptions) -> Dataset:
    baskets = _read_object(table.to_pandas(), options, table.name)
    return replace(baskets, name=table.name, files=table.files)


def _finish_baskets(baskets: Dataset, options: ReadOptions, columns: Iterable[str] = ()) -> Dataset:
    """Check baskets that were just read, and drop items. `drop` may also name the `columns`."""
    earlier = options.earlier or ReadOptions()
    may_all_be_empty = earlier.reads_baskets
    if not baskets.attributes and not (may_all_be_empty and baskets.n_rows):
        remedy = "list the items of one on each line"
        raise InputError("there are no baskets", place=baskets.name, remedy=remedy)
    if options.types or options.order or options.count:
        remedy = "leave out --type, --order and --count"
        raise InputError("the items of baskets have no types", place=baskets.name, remedy=remedy)
    names = baskets.names
    signs = tuple(dict.fromkeys((*baskets.reading.signs_in_items, *signs_in(names))))
    drop = tuple(dict.fromkeys((*baskets.reading.drop, *options.drop)))
    baskets = replace(baskets, reading=replace(baskets.reading, signs_in_items=signs, drop=drop))
    if not options.drop:
        return baskets
    not_items = {*columns, *earlier.drop}.difference(names)
    items = ReadOptions(drop=[name for name in options.drop if name not in not_items])
    if not items.drop:
        return baskets
    if may_all_be_empty and set(items.drop) == set(names):
        return baskets.take_columns([])
    return baskets.take_columns(kept_columns(baskets.name, names, items, what="item"))


def _read_object(data: Any, options: ReadOptions, place: str = "DataFrame") -> Dataset:
    """Read a list of baskets, or a table of pandas, polars or Arrow."""
    import pandas as pd

    from qarmine.data.readers.baskets.objects import read_basket_frame, read_lists

    if isinstance(data, list | tuple) or (options.baskets and isinstance(data, pd.Series)):
        return _finish_baskets(read_lists("baskets", data, options), options)
    is_pandas = isinstance(data, pd.DataFrame)
    is_sparse = is_pandas and {str(dtype) for dtype in data.dtypes} == {"Sparse[bool, False]"}
    if options.reads_baskets or is_sparse:
        frame = data if is_pandas else as_pandas(data)
        baskets = read_basket_frame(place, frame, options)
        return _finish_baskets(baskets, options, map(str, frame.columns))
    table = data.copy(deep=False) if is_pandas else _as_arrow(data)
    return replace(build_dataset(*open_table(table, options), options), source=table)


def _as_arrow(frame: Any) -> pa.Table:
    kind = type(frame).__name__
    if hasattr(frame, "__arrow_c_stream__"):
        with suppress(pa.ArrowException):  # such as one column alone
            return pa.RecordBatchReader.from_stream(frame).read_all()
    is_lazy = hasattr(type(frame), "collect")
    remedy = (
        "collect() it first" if is_lazy else "give a path, or a table of pandas, polars or Arrow"
    )
    raise InputError(f"cannot read a {kind}", remedy=remedy)


def as_pandas(frame: ArrowTable) -> pd.DataFrame:
    """Convert a table to pandas. Lists go through Python, as Arrow cannot convert polars' own."""
    import pandas as pd

    table = _as_arrow(frame)
    columns = [
        pd.Series(cells.to_pylist()) if pa.types.is_nested(cells.type) else cells.to_pandas()
        for cells in table.columns
    ]
    return pd.concat(columns, axis=1, keys=table.column_names)


def _adjust(dataset: Dataset, options: ReadOptions) -> Dataset:
    """Apply the options to a dataset that has been read already."""
    if dataset.baskets is not None:
        absent = set(options.missing).intersection(dataset.names) if options.missing else ()
        return _finish_baskets(dataset, replace(options, drop=(*options.drop, *absent)))
    if options.types or options.order or options.missing or options.count:
        rebuilt = build_dataset(dataset.name, _as_table(dataset), options)
        both = joined(options, replace(dataset.reading, columns={}))
        is_independent = dataset.has_independent_rows or rebuilt.has_independent_rows
        old = {own.name: own for own in dataset.attributes}
        attributes = tuple(_written_as(own, old[own.name], options) for own in rebuilt.attributes)
        return replace(
            rebuilt,
            attributes=attributes,
            has_independent_rows=is_independent,
            files=dataset.files,
            source=dataset.source,
            reading=replace(both, columns=dataset.reading.columns),
        )
    if options.drop:
        kept = dataset.take_columns(kept_columns(dataset.name, dataset.names, options))
        dropped = (*dataset.reading.drop, *options.drop)
        return replace(kept, reading=replace(dataset.reading, drop=dropped))
    return dataset


def _written_as(new: Attribute, old: Attribute, options: ReadOptions) -> Attribute:
    """Keep what only a column's source showed, unless the options give it another kind."""
    if new.name in options.types or new.name in options.order:
        return new
    return replace(
        new, decimal=old.decimal, offsets=old.offsets, unit=old.unit, separator=old.separator
    )


def _as_table(dataset: Dataset) -> FileTable:
    """Turn a dataset back into cells, so that it can be read with other options."""
    attributes = {attribute.name: attribute for attribute in dataset.attributes}

    def as_cells(heading: Heading, values: np.ndarray) -> tuple[Heading, Cells]:
        attribute = attributes[heading.name]
        if attribute.kind in ("real", "integer"):
            return heading, pa.chunked_array([as_array(values, nan_is_null=True)])
        distinct, positions = np.unique(values, return_inverse=True)
        texts = [None if np.isnan(value) else attribute.show(value) for value in distinct]
        return heading, text_cells(texts).take(as_array(positions))

    return FileTable(
        headings=list(map(_heading_of, dataset.attributes)),
        columns=list(dataset.values),
        locate=row_number,
        notes=list(dataset.notes),
        decimal=".",
        prepare=as_cells,
    )


def _heading_of(attribute: Attribute) -> Heading:
    return Heading(
        attribute.name,
        attribute.kind,
        bounds=None if attribute.labels else (attribute.low, attribute.high),
        labels=attribute.labels,
        ordered=attribute.ordered,
        dtype=attribute.dtype,
    )
