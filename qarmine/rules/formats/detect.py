"""Reading a file of rules in whichever format it has."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from qarmine.data.files.text import read_text
from qarmine.data.options import ReadOptions
from qarmine.data.readers.detect import DataFile
from qarmine.errors import InputError
from qarmine.rules.formats import csv, json, keel, pmml, text
from qarmine.rules.rule import Counts, Rule
from qarmine.rules.syntax.binding import Binder

MAX_BYTES = 10**9


def read_contents(contents: str, binder: Binder) -> Iterable[Rule]:
    """Read rules from a text, whose first characters tell its format."""
    if re.match(r"\s*[{[]", contents):
        return json.read(contents, binder)
    if contents.startswith("<!doctype html"):
        raise InputError("a page is not read back", remedy="export the rules as JSON")
    if re.match(r"\s*<", contents):
        if "<!DOCTYPE" in contents or "<!ENTITY" in contents:
            raise InputError(
                "XML with a DOCTYPE or entities is not read", remedy="remove the declaration"
            )
        return (pmml if re.search(r"<(?:\w+:)?PMML\b", contents) else keel).read(contents, binder)
    if re.match(r"-- 1\. .*\nSELECT ", contents):
        raise InputError("SQL is not read back", remedy="export the rules in any other format")
    return (csv if csv.HEADER.match(contents) else text).read(contents, binder)


def read_run(file: Path, binder: Binder) -> Iterator[Rule]:
    """Read the rules of a run's Parquet file."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(file) as run:
            if "text" not in run.schema_arrow.names:
                raise InputError(
                    "has no column 'text'", remedy="give a file from an experiment's runs/"
                )
            names = {"text", *Counts._fields}.intersection(run.schema_arrow.names)
            rows = (row for batch in run.iter_batches(columns=names) for row in batch.to_pylist())
            cells = ((str(row["text"] or ""), Counts.read(row)) for row in rows)
            yield from csv.read_cells(cells, binder, first_row=1)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from None


def load_rules(file: Path) -> str | None:
    """Give a file's text, or None for a run's Parquet file. A sheet is taken as CSV."""
    if file.is_file() and file.stat().st_size > MAX_BYTES:
        raise InputError(
            f"larger than the limit of {MAX_BYTES:,} bytes", place=file, remedy="score fewer rules"
        )
    if file.suffix.lower() == ".xlsx":
        return DataFile(file, ReadOptions()).utf8().decode()
    return None if file.suffix.lower() == ".parquet" else read_text(file)
