"""A data file: which format it has, and the reader for that."""

from __future__ import annotations

import codecs
import re
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qarmine.data.files.source import Source
from qarmine.data.options import ReadOptions
from qarmine.data.readers.declared import read_declared
from qarmine.data.readers.delimited import read_delimited
from qarmine.data.readers.records import read_records
from qarmine.data.readers.table import FileTable
from qarmine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMAT_BY_ENDING = {
    **{".dat": "keel", ".arff": "arff", ".parquet": "parquet", ".pq": "parquet"},
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
}
_FORMAT_BY_START = {
    b"PK\3\4|\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    rb'[\s\[]*\{\s*"[^\n]*?"\s*:': "json",
    rb"(?is)\s*@relation\b.*\n@(in|out)puts?\b": "keel",
    rb"(?i)(?:%[^\n]*+|\s)*+@relation\b": "arff",
}


class DataFile:
    """A file, standard input, or a folder of Parquet files. It can be read more than once."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self.options = path, options
        self._sheet_name: str | None = None
        self.format = "folder" if path.is_dir() else _format(self._source)
        self.place = str(path) if path.is_dir() else self._source.place
        if options.sheet and self.format != "workbook":
            raise InputError("only a workbook has sheets", place=path, remedy="leave out --sheet")
        if self.format == "workbook":
            self.options = replace(options, separator=",", quote="double")

    def again(self, options: ReadOptions) -> DataFile:
        """Give the same contents with other options. A pipe could not be opened a second time."""
        other = copy(self)
        other.options = options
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
        """The encoding or the sheet that was taken, once it has been read."""
        if self.format == "workbook":
            return {"sheet": self._sheet_name, "separator": None, "quote": None}
        return {} if self.format == "folder" else {"encoding": self._source.encoding}

    def utf8(self) -> bytes:
        """Give the text. A sheet is written as CSV."""
        if self.format != "workbook":
            return self._source.utf8()
        from qarmine.data.readers.workbook import as_csv

        return as_csv(self._sheet())

    def table(self, **layout: Any) -> FileTable:
        """Give the cells. `layout` has options that overrule the file's own."""
        table = self._table(replace(self.options, **layout))
        table.settled |= self.settled
        table.notes[:0] = self.notes
        if table.original and self.format == "text":
            # It will be written as UTF-8, which spreadsheets recognise only by the mark.
            was_not_utf8 = bool(self.notes)
            has_mark = was_not_utf8 or self._source.head.startswith(codecs.BOM_UTF8)
            table.original = replace(table.original, has_byte_order_mark=has_mark)
        return table

    def frame(self) -> pd.DataFrame:
        """Read Parquet through pandas, for baskets. Unlike a Table, it keeps lists in cells."""
        from qarmine.data.readers.parquet_and_frames import read_parquet_frame

        return read_parquet_frame(self.place, self._source.read())

    @cached_property
    def _source(self) -> Source:
        earlier = self.options.earlier
        return Source(self._path, self.options.encoding, earlier.encoding if earlier else None)

    def _table(self, options: ReadOptions) -> FileTable:
        if self.format in ("folder", "parquet"):
            from qarmine.data.readers.parquet_and_frames import read_parquet, read_parquet_folder

            if self.format == "folder":
                return read_parquet_folder(self._path, options)
            return read_parquet(self.place, self._source.read(), options)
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


def _format(source: Source) -> str:
    """Tell the format by the name's ending, or else by how the contents begin."""
    if kind := _FORMAT_BY_ENDING.get(source.name.suffix.lower()):
        return kind
    fitting = (kind for start, kind in _FORMAT_BY_START.items() if re.match(start, source.head))
    return next(fitting, "text")
