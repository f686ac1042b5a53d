"""The data of stored runs, read again for what their counts do not tell. No plug-in is loaded."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from qarmine.errors import InputError
from qarmine.experiment.reproducing.verify import experiment_in
from qarmine.experiment.splits import run_data
from qarmine.experiment.splits.run_data import RunData
from qarmine.experiment.whole_run import parsed, whole_run
from qarmine.rules.collection import RuleCollection
from qarmine.rules.referee import referee
from qarmine.store.folder import ResultsFolder
from qarmine.store.table import read_rows
from qarmine.wording import counted
from qarmine.writing import as_input


class StoredData:
    """The tables that a folder's runs searched. It holds those of one dataset at a time."""

    def __init__(self, folder: ResultsFolder, data_dir: Path | None) -> None:
        manifest = folder.read_manifest()
        self._folder, self._data_dir = folder, data_dir
        self._experiment = experiment_in(manifest, folder)
        self._records = {record.name: record for record in manifest.datasets}
        self._held: dict[str, RunData] = {}

    def table(self, name: str) -> RunData:
        """Give the table with a record's name, or raise if its data is gone or has changed."""
        record = self._records[name]
        if name not in self._held:
            whole = self._records[record.share_of or name]
            self._held = {
                data.record.name: data
                for entry in self._experiment.datasets
                if entry.name == (whole.fold_of or whole.name)
                for data in run_data.load(
                    entry, self._experiment, self._folder.path, self._data_dir
                )
            }
        data, sums = self._held.get(name), (record.checksum, record.test_checksum)
        if data is None or (data.record.checksum, data.record.test_checksum) != sums:
            problem = "its data has changed since the runs, or is now read differently"
            raise InputError(problem, place=record.fold_of or name)
        return data

    def whole_run(self, name: str, texts: list[str]) -> dict[str, float]:
        """Measure a run from the texts of its first rules."""
        data = self.table(name)
        scored = referee(parsed(texts, data.searched), data.searched, keep_repeats=True)
        tested = data.on_held_out_rows(scored.rules)
        return whole_run(scored, tested, np.arange(len(texts)), data.record)


class StoredRules(Mapping[tuple[str | int, ...], RuleCollection]):
    """Each finished run's rules, by its dataset, algorithm, any fold, and seed.

    They are read, and counted on the rows that were searched, when they are asked for.
    """

    def __init__(self, folder: ResultsFolder, data_dir: Path | None) -> None:
        self._data = StoredData(folder, data_dir)
        self._runs: dict[tuple[str | int, ...], tuple[str, Path]] = {}
        for (table, label, seed), row in read_rows(folder.runs_table_file):
            if row["status"] == "ok":
                fold = [int(row["fold"])] if row.get("fold") else []
                self._runs[row["dataset"], label, *fold, seed] = table, folder.run_file(row["run"])

    def __getitem__(self, key: tuple[str | int, ...]) -> RuleCollection:
        name, file = self._runs[key]
        table = self._data.table(name).searched
        scored = referee(parsed(file, table), table, keep_repeats=True)
        return RuleCollection(**vars(scored), inputs=(*table.files, as_input(file)))

    def __iter__(self) -> Iterator[tuple[str | int, ...]]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"<the rules of {counted(len(self), 'run')}, such as {next(iter(self), None)}>"
