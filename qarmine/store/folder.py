"""Reading a results folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from pydantic import ValidationError

from qarmine.errors import InputError
from qarmine.store.records import FORMAT_VERSION, History, Manifest

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # quick on thousands of seeds


class NewerFormatError(InputError):
    """The folder is sound, but this version of qarmine would misread it."""


@dataclass(frozen=True)
class ResultsFolder:
    """A folder that holds `experiment.yaml`, `runs.csv` and a Parquet file for each run."""

    path: Path

    @property
    def manifest_file(self) -> Path:
        return self.path / "experiment.yaml"

    @property
    def runs_table_file(self) -> Path:
        return self.path / "runs.csv"

    @property
    def runs_folder(self) -> Path:
        return self.path / "runs"

    @property
    def inputs_folder(self) -> Path:
        """Where tables and functions that were given in Python are kept."""
        return self.path / "inputs"

    @property
    def tuning_folder(self) -> Path:
        """The results folder of the runs that settled the sweeps."""
        return self.path / "tuning"

    def run_file(self, run: str) -> Path:
        return self.runs_folder / f"{run}.parquet"

    def read_manifest(self) -> Manifest:
        file = self.manifest_file
        try:
            manifest = Manifest.model_validate(yaml.load(file.read_bytes(), _LOADER))
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"not a results folder, as it has no {file.name}",
                place=self.path,
                remedy="name the folder that `qarmine run` wrote",
            ) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", place=file) from None
        except (yaml.YAMLError, ValidationError):
            raise InputError("damaged, or not written by `qarmine run`", place=file) from None
        if manifest.format > FORMAT_VERSION:
            raise NewerFormatError(f"{file}: written by a newer qarmine; upgrade to use it")
        return manifest

    def read_rules(self, run: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read a run's rules, one to a row."""
        return self.open_rules(run).read(columns, use_threads=False)

    def open_rules(self, run: str) -> pq.ParquetFile:
        """Open a run's file, to read from it more than once: opening takes longer than reading."""
        return pq.ParquetFile(self.run_file(run), pre_buffer=False)

    def read_history(self, run: str) -> History:
        metadata = pq.read_metadata(self.run_file(run)).metadata
        return History.model_validate_json(metadata.get(b"qarmine.history", b"{}"))
