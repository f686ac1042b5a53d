"""An experiment's splits as CSV files, for a miner that runs elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.experiment.definition.sources import files_of
from qarmine.experiment.definition.spec import located, read_experiment
from qarmine.experiment.splits import run_data
from qarmine.store.filenames import slug
from qarmine.store.table import csv_text
from qarmine.writing import new_folders, write_files

INDEX = "splits.csv"


def export_splits(file: Path, folder: Path, data_dir: Path | None) -> int:
    """Write each table as the miners get it, its held-out rows, and a list. Count the tables.

    No algorithm is loaded, so the rival's plug-in need not exist yet.
    """
    experiment, tables, inputs = read_experiment(file), [], [file]
    for number, entry in enumerate(experiment.datasets):
        with located(f"{file}: datasets[{number}]"):
            for source in run_data.expand(entry, file.parent):
                inputs += files_of(source.model_dump(), file.parent, data_dir)
                tables += run_data.load(source, experiment, file.parent, data_dir)
    contents: dict[Path, Iterator[bytes] | list[bytes]] = {}
    index = [["name", "searched", "held_out", "target"]]
    for data in (table.without_groups for table in tables):
        record = data.record
        stem = f"{slug(record.fold_of)}-{record.fold}" if record.fold_of else slug(record.name)
        names = [f"{stem}-train.csv", f"{stem}-test.csv" if data.held_out else ""]
        if folder / names[0] in contents:
            problem = f"two datasets would be written to {names[0]}"
            raise InputError(problem, place=file, remedy="give one another `name`")
        for name, rows in zip(names, (data.searched, data.held_out), strict=True):
            contents |= {folder / name: _as_csv(rows)} if rows else {}
        index.append([record.name, *names, record.target or ""])
    with new_folders(folder):
        write_files(contents | {folder / INDEX: [csv_text(index).encode()]}, inputs)
    return len(tables)


def _as_csv(table: Dataset) -> Iterator[bytes]:
    """Make a file's text when it is written. Baskets get a line each, and no header."""
    if table.baskets is None:
        yield table.to_pandas().convert_dtypes().to_csv(index=False, lineterminator="\n").encode()
        return
    baskets: list[list[str]] = [[] for _ in range(table.n_rows)]
    for item, name in enumerate(table.names):
        for row in table.baskets.rows_of(item).tolist():
            baskets[row].append(name)
    yield csv_text(baskets).encode()
