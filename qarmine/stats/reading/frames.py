"""The runs that `qarmine.load` gave, after a user has joined, filtered or trimmed them."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from qarmine.measures import SUMMARY
from qarmine.stats.reading.folders import holds_results, join, read_study
from qarmine.stats.study import Study
from qarmine.store.dataset_families import FOLDS
from qarmine.store.folder import ResultsFolder
from qarmine.store.frames import FOLDER

if TYPE_CHECKING:
    import pandas as pd

_OF_RUNS = {"dataset", "algorithm", "seed", "status", "digest", "run", *SUMMARY}


def as_study(frame: pd.DataFrame) -> Study | None:
    """Read a frame of runs together with their folders, or return None if that cannot be done.

    Every row must be a whole run, under the names that its folder has for it.
    """
    if not (set(frame.columns) >= _OF_RUNS and (parts := _by_folder(frame))):
        return None
    studies = []
    for folder, runs in parts:
        with tempfile.TemporaryDirectory() as scratch:
            runs.convert_dtypes().to_csv(selection := Path(scratch, "runs.csv"), index=False)
            studies.append(read_study(folder, selection))
    if sum(bool(run.id) for study in studies for run in study.runs()) < frame["run"].count():
        return None
    return join(studies) if len(studies) > 1 else studies[0]


def as_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Prepare a frame to be read as a long table: listed partitions become folds of a dataset."""
    wholes = {
        member: family.name
        for folder, _ in _by_folder(frame)
        for family in read_study(folder).families
        if family.reason not in ("", FOLDS)
        for member in family.members
    }
    if not wholes or "dataset" not in frame:
        return frame
    parts = frame["dataset"].astype(str)
    folds = parts + " " + frame["fold"].astype(str) if "fold" in frame else parts
    return frame.assign(dataset=parts.replace(wholes), fold=folds)


def _by_folder(frame: pd.DataFrame) -> list[tuple[ResultsFolder, pd.DataFrame]]:
    """Split the rows by their results folder. Give nothing unless each folder is still there."""
    named = frame if FOLDER in frame else frame.assign(**{FOLDER: frame.attrs.get(FOLDER)})
    groups = named.groupby(FOLDER, sort=False, dropna=False)
    parts = [(ResultsFolder(Path(str(path))), runs) for path, runs in groups]
    return parts if all(holds_results(folder) for folder, _ in parts) else []
