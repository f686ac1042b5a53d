"""A data file: which format it has, and the reader for that."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qarmine.data import limits
from qarmine.data.files.formats import DATABASES, STATISTICAL, format_of
from qarmine.data.files.source import Source
from qarmine.data.options import ReadOptions
from qarmine.data.readers.declared import read_declared
from qarmine.data.readers.delimited import read_delimited
from qarmine.data.readers.delimited.blocks import delimited_blocks, n_columns_in
from qarmine.data.readers.records import read_records
from qarmine.data.readers.table import Blocks, FileTable
from qarmine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from qarmine.data.readers.databases import Database
    from qarmine.data.readers.parquet import ParquetTable


class DataFile:
    """A file, standard input, or a folder of Parquet files. It can be read more than once."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self.options = path, options
        self._sheet_name: str | None = None
        self.format = "folder" if path.is_dir() else format_of(self._source)
        self.place = str(path) if path.is_dir() else self._source.place
        if options.sheet and self.format != "workbook":
            raise InputError("only a workbook has sheets", place=path, remedy="leave out --sheet")
        if options.query and self.format not in DATABASES:
            raise InputError(
                "only a database takes a query", place=path, remedy="leave out --query"
            )
        if self.format == "workbook":
            self.options = replace(options, separator=",", quote="double")

    def again(self, options: ReadOptions) -> DataFile:
        """Give the same contents with other options. A pipe could not be opened a second time."""
        other = copy(self)
        other.options = options
        vars(other).pop("_stored", None)
        return other

    @property
    def has_plain_lines(self) -> bool:
        """Whether each line could be a basket. A .dat file without KEEL's header may be FIMI's."""
        is_bare = self.format == "keel" and b"@rel" not in self._source.head.lower()
        return is_bare or self.format in ("text", "workbook")

    @property
    def notes(self) -> list[str]:
        """What the user should know of the encoding or the sheet, once they have been read."""
        return [] if self.format == "folder" else self._source.notes

    @property
    def settled(self) -> dict[str, Any]:
        """The encoding, the sheet or the table that was taken, once it has been read."""
        if self.format in DATABASES:
            return {**self._stored.settled, "database": self.format}  # type: ignore[union-attr]
        if self.format == "workbook":
            return {"sheet": self._sheet_name, "separator": None, "quote": None}
        return {} if self.format == "folder" else {"encoding": self._source.encoding}

    def utf8(self) -> bytes:
        """Give the text. A sheet is written as CSV."""
        if self.format != "workbook":
            return self._source.text().encode()
        from qarmine.data.readers.workbook import as_csv

        return as_csv(self._sheet())

    def table(self, **layout: Any) -> FileTable:
        """Give the cells. `layout` has options that overrule the file's own."""
        return self._finished(self._table(replace(self.options, **layout)))

    def blocks(self) -> Blocks | None:
        """Give the way to read a long table in blocks, or None if it is to be held whole."""
        options = self.options
        is_counted = options.count or (options.earlier and options.earlier.count)
        if not options.allows_blocks or options.reads_baskets or is_counted or not self._is_long:
            return None

        def blocks(positions: Collection[int] | None) -> Iterator[FileTable]:
            if self.format == "text":
                return map(self._finished, delimited_blocks(self._source, self.options))
            return map(self._finished, self._stored.blocks(positions))

        return blocks

    @property
    def _is_long(self) -> bool:
        if self.format in ("folder", "parquet", *DATABASES):
            n_columns = len(self._stored.names)
            is_long = self._stored.n_rows > limits.most_held(n_columns)
        elif self.format == "text" and self._source.has_more(
            limits.most_held(limits.MAX_COLUMNS), limits.SAMPLE_CELLS
        ):
            n_columns = n_columns_in(self._source, self.options)
            is_long = self._source.has_more(limits.most_held(n_columns), limits.MAX_BYTES)
        else:
            return False
        if is_long:
            size = limits.sample_rows(n_columns), n_columns - len(self.options.drop)
            limits.check_size(self.place, *size)
            limits.report_size(self.place, *size)
        return is_long

    def _finished(self, table: FileTable) -> FileTable:
        table.settled = table.settled | self.settled
        table.notes = [*self.notes, *table.notes]
        if table.original and self.format == "text":
            # It will be written as UTF-8, which spreadsheets recognise only by the mark.
            was_not_utf8 = bool(self.notes)
            has_mark = was_not_utf8 or self._source.head.startswith(codecs.BOM_UTF8)
            table.original = replace(table.original, has_byte_order_mark=has_mark)
        return table

    def frame(self) -> pd.DataFrame:
        """Read Parquet through pandas, for baskets. Unlike a Table, it keeps lists in cells."""
        return self._stored.arrow().to_pandas()  # type: ignore[union-attr]

    @cached_property
    def _stored(self) -> Database | ParquetTable:
        """Open a file that knows its own rows and columns."""
        file = self._path if self.format == "folder" else self._source.file
        if self.format not in DATABASES:
            from qarmine.data.readers.parquet import ParquetTable

            return ParquetTable(self.place, file or self._source.read(), self.options)
        if file is None:
            problem = "a database cannot be read from a pipe or an archive"
            raise InputError(problem, place=self.place, remedy="name the file itself")
        from qarmine.data.readers.databases import Database

        return Database(file, self.format, self.options)

    @cached_property
    def _source(self) -> Source:
        earlier = self.options.earlier
        return Source(self._path, self.options.encoding, earlier.encoding if earlier else None)

    def _table(self, options: ReadOptions) -> FileTable:
        if self.format in ("folder", "parquet", *DATABASES):
            return self._stored.table()
        if self.format in STATISTICAL:
            from qarmine.data.readers.statistical import read_statistical

            data, file = self._source.read(), self._source.file
            return read_statistical(self.place, data, self.format, file, options)
        if self.format == "json":
            return read_records(
                self.place, self._source.text(), keeps_original=options.keeps_original
            )
        is_laid_out = options.separator or options.header_line is not None or options.earlier
        is_keel = self.format == "keel" and (b"@" in self._source.head or not is_laid_out)
        if is_keel or self.format == "arff":
            return read_declared(self.place, self._source.text, is_arff=not is_keel)
        if self.format == "workbook" and options.keeps_original:
            from qarmine.data.readers.workbook import as_csv

            rows = self._sheet()
            return read_delimited(self.place, lambda: as_csv(rows), options, rows)
        return read_delimited(self.place, self.utf8, options)

    def _sheet(self) -> list[list[Any]]:
        from qarmine.data.readers.workbook import read_sheet

        data = self._source.read()
        self._sheet_name, rows, self._source.notes = read_sheet(self.place, data, self.options)
        return rows
