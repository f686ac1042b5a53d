"""A table or a query's result in a file of SQLite or DuckDB, which is opened only for reading."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from qarmine.data import limits
from qarmine.data.arrow import end_to_end, of_objects
from qarmine.data.options import ReadOptions
from qarmine.data.readers.table import FileTable
from qarmine.data.readers.typed import from_arrow
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError
from qarmine.wording import listed
from qarmine.writing import scratch_folder

_MOST_LISTED = 20
_FETCHED_CELLS = 500_000  # SQLite gives each as a Python object
_TABLES = {
    "sqlite": "SELECT 'main', name FROM sqlite_master "
    "WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name",
    "duckdb": "SELECT table_schema, table_name FROM information_schema.tables ORDER BY 1, 2",
}
# A query may read no other file and load no extension. It spills to disk past this much memory.
_DUCKDB = """
    USE qarmine_file; SET TimeZone = 'UTC'; SET enable_progress_bar = false;
    SET memory_limit = '600MB'; SET enable_external_access = false
"""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def subquery(query: str) -> str:
    """Put a query in brackets, within which it can only read."""
    return f"(\n{query.strip().rstrip(';')}\n)"


class Database:
    """The rows that `options` choose in a file. `settled` has the table or the query."""

    def __init__(self, file: Path, dialect: str, options: ReadOptions) -> None:
        self._file, self._dialect, self._options = file, dialect, options
        with self._connected() as database:
            found = database.execute(_TABLES[dialect]).fetchall()
            tables = {".".join(own[own[0] == "main" :]): own for own in found}
            self.settled = self._chosen(tables)
            query, table = self.settled["query"], self.settled["table"]
            self._from = subquery(query) if query else ".".join(map(identifier, tables[table]))
            cursor = database.execute(f"SELECT * FROM {self._from} LIMIT 0")
            self.names = [column[0] for column in cursor.description]

    @cached_property
    def n_rows(self) -> int:
        with self._connected() as database:
            return database.execute(f"SELECT count(*) FROM {self._from}").fetchone()[0]

    def table(self) -> FileTable:
        limits.check_size(self._file, self.n_rows, len(self.names))
        if not (parts := list(self._batches(range(len(self.names))))):
            raise InputError("the table is empty", place=self._file)
        return self._as_table(list(map(end_to_end, zip(*parts, strict=True))), 0)

    def blocks(self, positions: Collection[int] | None) -> Iterator[FileTable]:
        """Do as `Blocks` says."""
        n_above, every = 0, range(len(self.names))
        for columns in self._batches(every if positions is None else positions):
            yield self._as_table(columns, n_above)
            n_above += len(columns[0])

    def _chosen(self, tables: Collection[str]) -> dict[str, Any]:
        given, earlier = self._options, self._options.earlier or ReadOptions()
        if query := given.query or (None if given.table else earlier.query):
            return {"query": query, "table": None}
        if not tables:
            raise InputError("the database has no tables", place=self._file)
        only = next(iter(tables)) if len(tables) == 1 and not given.table else None
        if name := only or Spellings(tables).find(given.table or earlier.table or ""):
            return {"query": None, "table": name}
        if given.table:
            raise InputError.unknown("table", given.table, tables, place=self._file)
        problem = f"holds the tables {listed(map(repr, tables), _MOST_LISTED)}"
        raise InputError(problem, place=self._file, remedy="give --table with one, or --query")

    def _as_table(self, columns: list[Any], n_above: int) -> FileTable:
        return from_arrow(str(self._file), pa.table(columns, self.names), self._options, n_above)

    def _batches(self, positions: Collection[int]) -> Iterator[list[pa.ChunkedArray]]:
        """Yield all columns, of which only those at these positions are filled."""
        every, read = [f"c{at}" for at in range(len(self.names))], sorted(positions)
        query = (
            f"WITH qarmine_rows({', '.join(every)}) AS (SELECT * FROM {self._from}) "
            f"SELECT {', '.join(every[at] for at in read)} FROM qarmine_rows"
        )
        n_rows = limits.block_rows(len(every))
        with self._connected() as database:
            if self._dialect == "duckdb":
                batches = (batch.columns for batch in database.sql(query).to_arrow_reader(n_rows))
            else:
                cursor = database.execute(query)
                n_rows = min(n_rows, _FETCHED_CELLS // len(read) + 1)
                fetched = iter(lambda: cursor.fetchmany(n_rows), [])
                batches = (list(map(of_objects, zip(*rows, strict=True))) for rows in fetched)
            for batch in batches:
                found, blank = dict(zip(read, batch, strict=True)), pa.nulls(len(batch[0]))
                yield [pa.chunked_array(found.get(at, blank)) for at in range(len(every))]

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        """Lend a connection. A failure within the block becomes an InputError."""
        library: Any = __import__("duckdb" if self._dialect == "duckdb" else "sqlite3")
        try:
            if self._dialect == "sqlite":
                address = f"{self._file.absolute().as_uri()}?mode=ro"
                with closing(library.connect(address, uri=True, check_same_thread=False)) as own:
                    yield own
                return
            path = str(self._file.absolute()).replace("'", "''")
            with (
                scratch_folder() as spare,
                library.connect(config={"temp_directory": str(spare)}) as own,
            ):
                yield own.execute(f"ATTACH '{path}' AS qarmine_file (READ_ONLY); {_DUCKDB}")
        except (library.Error, pa.ArrowException) as error:
            reason = " ".join(str(error).partition("\n\n")[0].split())
            remedy = "give one SELECT, or a --table" if self._options.query else ""
            raise InputError(f"cannot be read: {reason}", place=self._file, remedy=remedy) from None
