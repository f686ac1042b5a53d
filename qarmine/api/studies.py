"""Running experiments from Python, and reading and checking their results."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from qarmine.errors import InputError
from qarmine.experiment.execution.cluster import Cluster
from qarmine.experiment.reproducing.stored import StoredRules
from qarmine.experiment.reproducing.verify import verify_folder
from qarmine.experiment.runner import Results, run_experiment
from qarmine.store.folder import ResultsFolder
from qarmine.store.frames import RUN_COLUMNS, rules_frame, runs_frame

if TYPE_CHECKING:
    import pandas as pd


def run(
    path: str | PathLike[str] | Mapping[str, Any],
    *,
    output: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    tls_ca_file: str | PathLike[str] | None = None,
    tls_cert: str | PathLike[str] | None = None,
    tls_key: str | PathLike[str] | None = None,
    data_dir: str | PathLike[str] | None = None,
    dry_run: bool = False,
) -> Results:
    """Do the runs of an experiment that are missing from its results folder.

    Wrong input raises `InputError` before anything starts. A run that fails does not raise: it is
    shown, recorded, and counted in `n_failed`.

    Parameters
    ----------
    path
        An experiment file, or a dict with the same keys. In a dict, a DataFrame may stand for a
        dataset's path, and a function `search(problem)` or `search(problem, params)` for an
        algorithm's name; `datasets` and `algorithms` may also be dicts, by name and by label.
        Such tables and functions are copied to `inputs/` in the results folder, for `verify`.
    output
        The results folder; by default results/NAME under the current folder.
    jobs
        How many runs to do at once; by default one for each core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    tls_ca_file, tls_cert, tls_key
        For a tls:// address: the authority's certificate, your own, and its key, as PEM files.
    data_dir
        A folder in which to look for datasets by name.
    dry_run
        Only work out the plan, and write nothing.

    Returns
    -------
    Results
        The folder's `path`, and the numbers of runs. `load`, `compare` and `verify` take it.

    Examples
    --------
    >>> study = {"datasets": ["wine"], "algorithms": ["mopnar", "random"], "folds": 5, "seeds": 3}
    >>> run(study | {"budget": {"evaluations": 5000}}, dry_run=True).n_runs
    30
    """
    if not isinstance(path, str | PathLike | Mapping):
        raise InputError(f"cannot run a {type(path).__name__}", remedy="give a path or a dict")
    cluster = Cluster.given(scheduler, tls_ca_file, tls_cert, tls_key)
    given = path if isinstance(path, Mapping) else Path(path)
    return run_experiment(given, _optional(output), jobs, cluster, _optional(data_dir), dry_run)


@overload
def load(
    folder: str | PathLike[str], *, rules: bool = False, objects: Literal[False] = False
) -> pd.DataFrame: ...
@overload
def load(
    folder: str | PathLike[str],
    *,
    rules: bool = False,
    objects: Literal[True],
    data_dir: str | PathLike[str] | None = None,
) -> StoredRules: ...


def load(
    folder: str | PathLike[str],
    *,
    rules: bool = False,
    objects: bool = False,
    data_dir: str | PathLike[str] | None = None,
) -> pd.DataFrame | StoredRules:
    """Read the results of an experiment.

    Parameters
    ----------
    folder
        A results folder, or what `run` returned.
    rules
        Give a row for each rule of each run, with its text, counts and measures.
    objects
        Give a `RuleCollection` for each run, in a mapping by dataset, algorithm, any fold, and
        seed. That needs the data, which is in `data_dir` if it has moved.

    Returns
    -------
    pandas.DataFrame
        A row for each run, with the columns of runs.csv and its `folder`. `compare` takes it.
    """
    if objects:
        return StoredRules(ResultsFolder(Path(folder)), _optional(data_dir))
    return (rules_frame if rules else runs_frame)(ResultsFolder(Path(folder)))


def verify(
    folder: str | PathLike[str],
    *,
    sample: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    tls_ca_file: str | PathLike[str] | None = None,
    tls_cert: str | PathLike[str] | None = None,
    tls_key: str | PathLike[str] | None = None,
    data_dir: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Do recorded runs again, and compare them with the record. Nothing is written.

    Parameters
    ----------
    folder
        A results folder, or what `run` returned. Its plug-ins are run, so it must be one you trust.
    sample
        Check only so many runs: the same ones each time, from every algorithm in turn.
    jobs, scheduler, tls_ca_file, tls_cert, tls_key, data_dir
        As for `run`.

    Returns
    -------
    pandas.DataFrame
        A row for each run that was checked: `dataset`, `algorithm`, any `fold`, `seed`, whether it
        is the `same`, and otherwise the `difference` and its likely `cause`. A fault in the header
        of runs.csv has a row too, so all is well if `same.all()`.
    """
    import pandas as pd

    if sample is not None and sample < 1:
        raise InputError("must be at least 1", place=f"sample = {sample}")
    cluster = Cluster.given(scheduler, tls_ca_file, tls_cert, tls_key)
    verdict = verify_folder(Path(folder), sample, jobs, cluster, _optional(data_dir))
    folds = {d.name: (d.fold_of, d.fold) for d in verdict.manifest.datasets if d.fold}
    no_run = ("", "", None, None)
    rows: list[tuple[Any, ...]] = [(*no_run, False, *fault) for fault in verdict.in_columns]
    for (name, label, seed), (difference, cause) in verdict.runs.items():
        dataset, fold = folds.get(name, (name, None))
        is_same = not difference
        rows.append((dataset, label, fold, seed, is_same, difference, "" if is_same else cause))
    frame = pd.DataFrame(rows, columns=[*RUN_COLUMNS, "same", "difference", "cause"])
    return frame if folds else frame.drop(columns="fold")


def _optional(path: str | PathLike[str] | None) -> Path | None:
    return Path(path) if path else None
