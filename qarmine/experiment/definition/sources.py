"""Finding and reading the files that an experiment's datasets come from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from qarmine.data import catalogue
from qarmine.data.dataset import Dataset
from qarmine.data.options import OPTIONS
from qarmine.data.readers.parquet import parquet_parts
from qarmine.rules.syntax.reading import read_rows
from qarmine.store.inputs import TABLE_SUFFIX, read_table

SourceEntry = Mapping[str, Any]  # an entry of an experiment's `datasets`


def read_source(source: SourceEntry, base: Path, data_dir: Path | None = None) -> list[Dataset]:
    """Read a dataset, followed by its test file if it has one. Paths start from `base`."""
    return read_parts(source, files_of(source, base, data_dir))


def read_parts(source: SourceEntry, parts: Sequence[Any]) -> list[Dataset]:
    """Read a table and any test table, as files or in memory, with the options of a source."""
    options = _reading_options(source)
    if isinstance(parts[0], Path) and parts[0].name.endswith(TABLE_SUFFIX):
        return [read_table(file, options["name"]) for file in parts]
    table = read_rows(parts[0], options)
    return [table, *(_read_test(test, table, options) for test in parts[1:])]


def _reading_options(source: SourceEntry) -> dict[str, Any]:
    """Pick the keywords for `read_dataset`. The column of groups is read even if it is dropped."""
    options = {key: value for key, value in source.items() if key in OPTIONS or key == "name"}
    return options | {"drop": [c for c in source.get("drop", ()) if c != source.get("group")]}


def files_of(source: SourceEntry, base: Path, data_dir: Path | None = None) -> list[Path]:
    """Find a dataset's file, and then its test file if it has one. A planted one has none."""
    own_dir = source.get("data_dir")
    data_dir = data_dir or (base / own_dir if own_dir else None)
    return [_locate(source[key], base, data_dir) for key in ("path", "test") if source.get(key)]


def beside(path: str, base: Path) -> Path | None:
    """Find a file or folder relative to the experiment. A catalogue name wins over a folder."""
    file = base / Path(path).expanduser()
    is_table = file.is_dir() and path not in catalogue.all_entries() and parquet_parts(file)
    return file if file.is_file() or is_table else None


def _locate(path: str, base: Path, data_dir: Path | None) -> Path:
    """Find a file relative to the experiment, or else by its name alone."""
    file = base / Path(path).expanduser()
    if found := beside(path, base) or (data_dir and beside(file.name, data_dir)):
        return found.absolute() if found.name == "-" else found  # a bare "-" would mean stdin
    return catalogue.locate(path if path == file.stem else str(file), data_dir)


def _read_test(test: Any, searched: Dataset, options: dict[str, Any]) -> Dataset:
    """Read a test file's columns as the same kinds as the training file's, whatever they hold."""
    kinds = {a.name: "real" if a.kind == "integer" else a.kind for a in searched.attributes}
    changes: dict[str, Any] = {"types": kinds} if not searched.is_baskets else {"drop": ()}
    return read_rows(test, options | changes)
