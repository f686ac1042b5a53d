"""Reading a results folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from qarmine.store.records import History, Manifest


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

    def run_file(self, run: str) -> Path:
        return self.path / "runs" / f"{run}.parquet"

    def read_manifest(self) -> Manifest:
        return Manifest.model_validate(yaml.safe_load(self.manifest_file.read_bytes()))

    def read_rules(self, run: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read a run's rules, one to a row."""
        return pq.ParquetFile(self.run_file(run)).read(columns)

    def read_history(self, run: str) -> History:
        metadata = pq.read_metadata(self.run_file(run)).metadata
        return History.model_validate_json(metadata.get(b"qarmine.history", b"{}"))
