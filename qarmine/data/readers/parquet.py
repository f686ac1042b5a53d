"""Parquet files, and folders of them that hold the parts of one table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet

from qarmine.data import limits
from qarmine.data.arrow import Cells
from qarmine.data.options import ReadOptions
from qarmine.data.readers.table import FileTable, Heading, name_columns
from qarmine.data.readers.typed import from_arrow, stored_names
from qarmine.errors import InputError
from qarmine.threads import in_threads, n_threads

# Formats that keep replaced rows on disk: what gives each away, and a reader of its current rows.
_VERSIONED = {
    "Delta Lake": ("_delta_log", "polars.read_delta"),
    "Iceberg": ("metadata/*.metadata.json*", "pyiceberg"),
    "Hudi": (".hoodie", "hudi"),
}
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
_BUFFER_BYTES = 1 << 20
_FEW_BYTES = 3  # a text that takes fewer is stored as a code


class ParquetTable:
    """The rows of a file, of its bytes, or of a folder. A subfolder `year=2024` adds a column."""

    def __init__(self, place: str, stored: Path | bytes, options: ReadOptions) -> None:
        self._place, self._options = place, options
        self._parts: list[Path | bytes] = [stored]
        self._keys: dict[str, pa.Array] = {}  # with a value for each part
        if isinstance(stored, Path) and stored.is_dir():
            if not (paths := parquet_parts(stored)):
                problem = "a folder without Parquet files"
                raise InputError(problem, place=stored, remedy="name a file")
            _reject_versioned(stored, paths)
            self._parts, self._keys = [stored / path for path in paths], _keys_in(paths)
        schemas, self.n_rows = [], 0
        for part in range(len(self._parts)):
            with self._opened(part) as file:
                schemas.append(file.schema_arrow)
                self.n_rows += file.metadata.num_rows
        schema = schemas[0]
        if schemas[1:]:
            with self._reporting_damage():
                schema = pa.unify_schemas(schemas, promote_options="permissive")
        for name in [name for name in self._keys if name not in schema.names]:
            schema = schema.append(pa.field(name, self._keys[name].type))
        self._schema, self.names = schema, stored_names(schema, options)

    def table(self) -> FileTable:
        return from_arrow(self._place, self.arrow(self.names), self._options)

    def arrow(self, names: list[str] | None = None) -> pa.Table:
        """Read some columns whole, or else all that are stored."""
        names = self._schema.names if names is None else names
        limits.check_size(self._place, self.n_rows, len(names))

        def read(part: int) -> pa.Table:
            with self._opened(part) as file:
                found = file.read(names, use_threads=self._options.keeps_original)
                is_alone = len(self._parts) == 1 and not self._keys
                return found if is_alone else self._completed(found, part, names)

        return pa.concat_tables(in_threads(read, range(len(self._parts)), self.n_rows * len(names)))

    def blocks(self, positions: Collection[int] | None) -> Iterator[FileTable]:
        """Do as `Blocks` says. Texts that are stored as codes stay so until they are prepared."""
        names = [n for at, n in enumerate(self.names) if positions is None or at in positions]
        coded = [] if self._options.keeps_original else self._coded(names)
        n_rows, n_above = limits.block_rows(len(self.names)), 0
        for part in range(len(self._parts)):
            with self._opened(part) as file:
                own = [name for name in coded if name in file.schema_arrow.names]
            with self._opened(part, read_dictionary=own, buffer_size=_BUFFER_BYTES) as file:
                for batch in file.iter_batches(n_rows, columns=names, use_threads=n_threads() > 1):
                    found = self._completed(
                        pa.Table.from_batches([batch]), part, self.names, names, own
                    )
                    yield _with_codes(from_arrow(self._place, found, self._options, n_above), coded)
                    n_above += len(batch)

    def _coded(self, names: list[str]) -> list[str]:
        with self._opened(0) as file:
            if not file.num_row_groups:
                return []
            group = file.metadata.row_group(0)
        chunks = map(group.column, range(group.num_columns))
        few = {
            c.path_in_schema
            for c in chunks
            if c.total_uncompressed_size < _FEW_BYTES * c.num_values
        }
        texts = (pa.string(), pa.large_string())
        return [name for name in names if name in few and self._schema.field(name).type in texts]

    def _completed(
        self,
        found: pa.Table,
        part: int,
        names: list[str],
        wanted: Collection[str] | None = None,
        coded: Collection[str] = (),
    ) -> pa.Table:
        """Give a part's rows the columns and the types of the whole table."""

        def cells(name: str) -> Cells | pa.Array:
            kind = self._schema.field(name).type
            if name in found.column_names:
                return found[name] if name in coded else found[name].cast(kind)
            if name in self._keys and (wanted is None or name in wanted):
                return pa.repeat(self._keys[name][part], len(found)).cast(kind)
            return pa.nulls(len(found), kind if wanted is None or name in wanted else pa.null())

        return pa.table(list(map(cells, names)), names, metadata=self._schema.metadata)

    @contextmanager
    def _opened(self, part: int, **settings: object) -> Iterator[parquet.ParquetFile]:
        stored = self._parts[part]
        with (
            self._reporting_damage(),
            pa.BufferReader(stored) if isinstance(stored, bytes) else pa.OSFile(str(stored)) as raw,
        ):
            yield parquet.ParquetFile(raw, pre_buffer=False, **settings)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"not a readable Parquet table: {reason}", place=self._place) from None


def _with_codes(table: FileTable, coded: list[str]) -> FileTable:
    """Let some columns be prepared as the texts that they are, and not as categories."""
    names, usual = set(name_columns(coded)[0]), table.prepare

    def prepare(heading: Heading, cells: Cells) -> tuple[Heading, Cells]:
        return usual(heading, cells.cast(pa.string()) if heading.name in names else cells)

    original = table.original and replace(table.original, has_fixed_types=True)
    return replace(table, prepare=prepare, original=original)


def _keys_in(paths: list[Path]) -> dict[str, pa.Array]:
    """Read the folders named like `year=2024` in each path, as whole numbers if all are such."""
    folders = ([name.partition("=") for name in path.parent.parts] for path in paths)
    pairs = [{unquote(key): unquote(value) for key, sign, value in own if sign} for own in folders]
    keys = {}
    for name in dict.fromkeys(name for own in pairs for name in own):
        texts = [None if (text := own.get(name)) == _NO_KEY else text for own in pairs]
        keys[name] = pa.array(texts, pa.string())
        with suppress(pa.ArrowInvalid):
            keys[name] = keys[name].cast(pa.int32())
    return keys


def _reject_versioned(folder: Path, parts: list[Path]) -> None:
    """Stop at files that lie within a table whose log says which of them still count."""
    root = folder.resolve()
    for parent in {parent for part in parts for parent in (root / part).parents}:
        for kind, (sign, reader) in _VERSIONED.items():
            with suppress(OSError):
                if any(parent.glob(sign)):
                    raise InputError(
                        f"holds files of a table of {kind}, which keeps deleted rows among them",
                        place=folder,
                        remedy=f"read it with {reader}, and save that as one Parquet file",
                    )


def parquet_parts(folder: Path) -> list[Path]:
    """List a folder's Parquet files, relative to it and in order."""
    paths = (path.relative_to(folder) for path in folder.rglob("*"))
    return sorted(filter(_is_part, paths), key=_natural_order)


def _is_part(path: Path) -> bool:
    """Say whether a file holds rows. Spark and Dask hide their bookkeeping behind _ or a point."""
    is_hidden = any(name.startswith(("_", ".")) for name in path.parts)
    return path.suffix.lower() in (".parquet", ".pq") and not is_hidden


def _natural_order(path: Path) -> str:
    """Put part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())
