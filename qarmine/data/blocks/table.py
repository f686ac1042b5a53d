"""A long table as a Dataset: its sample is held, and its blocks are read when they are needed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data import arrow, limits
from qarmine.data.arrow import Cells
from qarmine.data.blanks import blanks_of
from qarmine.data.blocks.sample import Sample, draw_sample
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.readers.build import ColumnReader
from qarmine.data.readers.columns import ParsedColumn, read_column
from qarmine.data.readers.table import CellError, FileTable, Heading
from qarmine.data.settled_options import reading_of
from qarmine.errors import InputError
from qarmine.progress import advance
from qarmine.threads import ahead, in_threads

_FEW_BOUNDS = 30


def read_long(source: str, sample: Sample, options: ReadOptions) -> Dataset:
    """Read every column of a sample. One that has all the rows is an ordinary table."""
    reader = ColumnReader(source, sample, options)
    dataset = read_sample(reader, reader.read_all())
    return dataset if sample.n_all > sample.n_rows else replace(dataset, whole=None)


def read_sample(reader: ColumnReader, columns: list[ParsedColumn]) -> Dataset:
    """Make a Dataset of some columns of the reader's table. A `Sample` also gives its `whole`."""
    sample = reader.table
    n_rows = sample.n_rows if isinstance(sample, Sample) else reader.n_rows
    values = np.empty((len(columns), n_rows))
    for target, column in zip(values, columns, strict=True):
        target[:] = column.values[:n_rows]
    dataset = reader.dataset(columns, values)
    if not isinstance(sample, Sample):
        return dataset
    opened = {sample.headings[position].name for position in sample.open_columns}
    attributes = tuple(replace(a, has_more_labels=a.name in opened) for a in dataset.attributes)
    dataset = replace(dataset, attributes=attributes)
    return replace(dataset, whole=LongTable(dataset, sample, columns))


class LongTable:
    """All the rows of a table, as `Whole` describes them."""

    def __init__(self, dataset: Dataset, sample: Sample, columns: list[ParsedColumn]) -> None:
        self.n_rows, self.file_blocks = sample.n_all, sample.blocks
        self._place, self._options, self._notes = dataset.name, dataset.reading, dataset.notes
        self._settled = reading_of(dataset, np.arange(len(columns)))
        self._positions = {heading.name: at for at, heading in enumerate(sample.headings)}
        self._labels: dict[str, tuple[Cells, np.ndarray]] = {}  # each known text, and its code
        self.blanks: dict[Attribute, tuple[bool, bool]] = {}
        for attribute, column in zip(dataset.attributes, columns, strict=True):
            has_blanks, is_flag = blanks_of(Dataset("", (attribute,), column.values[None]))
            self.blanks[attribute] = bool(has_blanks[0]), bool(is_flag[0])
            if attribute.kind == "nominal":
                position = self._positions[attribute.name]
                codes, texts = self._texts(sample, position)
                values = np.full(len(texts) + 1, -1.0)  # for a category that no cell has
                values[codes] = column.values
                is_known = values[:-1] != -1
                self._labels[attribute.name] = texts.filter(is_known), values[:-1][is_known]

    def blocks(
        self, attributes: Sequence[Attribute], bounds: Sequence[np.ndarray] | None = None
    ) -> Iterator[Dataset]:
        tables = ahead(self.file_blocks([self._positions[own.name] for own in attributes]))
        read, n_read = partial(self.read, attributes=attributes, bounds=bounds), 0
        for block in in_threads(read, tables, limits.BLOCK_CELLS):
            n_read += block.n_rows
            advance(min(n_read / self.n_rows, 1))
            yield block
        if n_read != self.n_rows:
            problem = "its rows changed while it was being read"
            raise InputError(problem, place=self._place, remedy="work on a copy")

    def read(
        self,
        block: FileTable,
        attributes: Sequence[Attribute],
        bounds: Sequence[np.ndarray] | None = None,
    ) -> Dataset:
        """Read some columns of one block."""
        values, found = np.empty((len(attributes), len(block.columns[0]))), list(attributes)
        for column, attribute in enumerate(attributes):
            position = self._positions[attribute.name]
            if attribute.name in self._labels:
                found[column] = self._read_labels(block, position, attribute, values[column])
            else:
                own = None if bounds is None else bounds[column]
                values[column] = self._read_values(block, position, attribute, own)
        return Dataset(self._place, tuple(found), values)

    def resampled(
        self,
        attributes: Sequence[Attribute],
        *,
        key: str = "",
        tested: Sequence[Attribute] = (),
        is_kept: Callable[[Dataset], np.ndarray] | None = None,
    ) -> Dataset | None:
        def kept_blocks(positions: Collection[int] | None) -> Iterator[FileTable]:
            assert is_kept is not None
            needed = positions and {*positions, *(self._positions[own.name] for own in tested)}
            for block in self.file_blocks(needed):
                if len(rows := np.flatnonzero(is_kept(self.read(block, tested)))):
                    yield block.take(rows)

        names = [own.name for own in attributes]
        others = tuple(name for name in self._positions if name not in names)
        options = replace(self._options, drop=others, earlier=replace(self._settled, drop=()))
        sample = draw_sample(kept_blocks if is_kept else self.file_blocks, options, key=key)
        return read_long(self._place, sample, options) if sample else None

    def _texts(self, block: FileTable, position: int) -> tuple[np.ndarray, Cells]:
        codes, distinct = arrow.as_codes(block.columns[position])
        return codes, block.prepared(position, distinct)[1].cast(pa.string())

    def _read_labels(
        self, block: FileTable, position: int, attribute: Attribute, values: np.ndarray
    ) -> Attribute:
        """Fill in the codes of labels. Give the attribute, with any labels that are new."""
        (codes, texts), (known, meant) = self._texts(block, position), self._labels[attribute.name]
        places = arrow.floats(pc.index_in(texts, known.combine_chunks()))
        lookup = np.append(meant, np.nan)[np.nan_to_num(np.append(places, -1), nan=-1).astype(int)]
        if len(new := np.flatnonzero(np.isnan(places) & arrow.is_present(texts))):
            added = texts.take(arrow.as_array(new))
            labels = tuple(dict.fromkeys((*attribute.labels, *added.to_pylist())))
            lookup[new] = arrow.positions(added, labels)
            attribute = replace(attribute, labels=labels)
        lookup.take(codes, out=values, mode="wrap")
        return attribute

    def _read_values(
        self, block: FileTable, position: int, attribute: Attribute, bounds: np.ndarray | None
    ) -> np.ndarray:
        cells, before = block.columns[position], self._settled.columns[attribute.name]
        if arrow.is_number(cells) and not self._options.missing:
            if not attribute.dtype:
                return arrow.floats(cells)
            if bounds is not None and len(bounds) <= _FEW_BOUNDS:
                return _printed_at(bounds, arrow.floats(cells), attribute.dtype)
        kind = "real" if before.kind == "integer" else before.kind
        heading = Heading(attribute.name, kind, earlier=before)
        try:
            options = replace(self._options, **before.conventions)
            return read_column(heading, block.column(position)[1], options, ".").values
        except CellError as error:
            raise error.at(self._place, block.locate(error.row), attribute.name) from None


def _printed_at(bounds: np.ndarray, values: np.ndarray, dtype: str) -> np.ndarray:
    """Give short floats the value that they print as, but only where a bound could tell.

    Printing every cell would take far longer than reading it.
    """
    with np.errstate(over="ignore"):
        nearest = bounds.astype(dtype)
    values = values.copy()
    for short in nearest:
        values[values == float(short)] = float(str(short))
    return values
