"""Checking that recorded results reproduce, from experiment.yaml and runs.csv alone."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from qarmine.algorithms.clock import Replay
from qarmine.algorithms.plugins.own_functions import with_functions
from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.compiling.stopwatch import on_first_compile
from qarmine.experiment.changes import Changes
from qarmine.experiment.definition.sources import beside
from qarmine.experiment.definition.spec import Experiment, located
from qarmine.experiment.execution.cluster import Cluster
from qarmine.experiment.execution.dispatch import count_workers, outcomes
from qarmine.experiment.execution.progress import RunProgress
from qarmine.experiment.job import Job
from qarmine.experiment.plan import Plan, make_plan
from qarmine.experiment.reproducing import audit
from qarmine.experiment.splits import grouping
from qarmine.measures import DETAILS, HELD_OUT, SUMMARY, WHOLE_RUN
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import AlgorithmRecord, Manifest, Row
from qarmine.store.table import RunKey, read_header, read_rows, run_name
from qarmine.wording import counted

_TOLERANCE = 1e-9  # a mean's last digits depend on the order in which NumPy adds
_FIT_TOLERANCE = 1e-5  # bits; with a target, information comes from an optimiser
_EDITED = "a file was edited"


class Difference(NamedTuple):
    what: str  # empty if there is none
    cause: str


@dataclass(frozen=True)
class Verification:
    """How each run that was checked differs from its record, and any faults of the header."""

    manifest: Manifest
    runs: dict[RunKey, Difference]
    n_runs: int
    in_columns: list[str]
    found_by_name: list[str]  # changed datasets that were looked for without --data-dir

    @property
    def differences(self) -> dict[str, list[str]]:
        """A line for each run or column that differs, under its likely cause."""
        by_cause: dict[str, list[str]] = {}
        named = [("runs.csv", Difference(fault, _EDITED)) for fault in self.in_columns]
        for name, (what, cause) in named + [(run_name(k), d) for k, d in self.runs.items()]:
            if what:
                by_cause.setdefault(cause, []).append(f"{name}: {what}")
        return by_cause

    def __str__(self) -> str:
        lines = []
        for cause, runs in self.differences.items():
            lines += [f"Likely cause: {cause}", *(f"  {run}" for run in runs)]
        if self.found_by_name:
            lines.append(
                f"If `run` took {self.found_by_name[0]} from --data-dir, give it here too."
            )
        n_different = sum(map(len, self.differences.values()))
        outcome = f"{n_different:,} different" if n_different else "all the same as recorded"
        return "\n".join(
            [*lines, f"Checked {len(self.runs):,} of {counted(self.n_runs, 'run')}: {outcome}."]
        )


def verify_folder(
    path: Path, sample: int | None, jobs: int | None, cluster: Cluster | None, data_dir: Path | None
) -> Verification:
    """Do the runs again, or a sample of them, and compare. Nothing is written."""
    folder, progress = ResultsFolder(path), RunProgress()
    then, rows = folder.read_manifest(), list(read_rows(folder.runs_table_file))
    recorded, faults = dict(rows), audit.faults_of_rows(then, rows)
    with on_first_compile(progress.compiling):
        plan = make_plan(experiment_in(then, folder), folder.manifest_file, data_dir)
    chosen = list(plan) if sample is None else _sample(plan, sample)
    due = [_as_recorded(job, recorded[job.key]) for job in chosen if job.key in recorded]
    judge = _RunChecker(then, plan.manifest(path))

    found = dict.fromkeys(
        (job.key for job in chosen), Difference("not in runs.csv", "the experiment is unfinished")
    )
    finished = outcomes(plan, due, count_workers(jobs, len(due)), cluster, progress)
    with progress.bar(len(due)) as advance, closing(finished):
        for job, outcome in finished:
            found[job.key] = judge.compare(job, recorded[job.key], outcome.row, job.key in faults)
            advance()
    strays = sorted(recorded.keys() - {job.key for job in plan})
    found |= dict.fromkeys(strays, Difference("not in experiment.yaml", _EDITED))
    for key, fault in faults.items():
        what, cause = found.get(key, Difference("", ""))
        found[key] = Difference(f"{what}, {fault}", cause) if what else Difference(fault, _EDITED)

    in_columns = audit.faults_of_columns(then, read_header(folder.runs_table_file))
    found_by_name = [] if data_dir else _changed_by_name(then, plan)
    return Verification(then, found, len(plan) + len(strays), in_columns, found_by_name)


def _changed_by_name(then: Manifest, plan: Plan) -> list[str]:
    """List the changed datasets that were found by name, and so perhaps in another folder."""
    recorded = {record.checksum for record in then.datasets}
    records = (data.record for data in plan.datasets)
    changed = {r.fold_of or r.name for r in records if r.checksum not in recorded}
    return [
        str(source.name)
        for source in plan.sources
        if source.name in changed and source.path and not source.data_dir
        if not beside(source.path, plan.base)
    ]


def _as_recorded(job: Job, row: Row) -> Job:
    """Have a timed run follow its recorded clock, however long that takes on this machine."""
    budget = job.method.record.budget
    if not (budget and budget.seconds and row["evaluations"].isdecimal()):
        return job
    replay = Replay.of(row.get("clock", ""), int(row["evaluations"]))
    return job._replace(replay=replay, timeout=None)


def experiment_in(manifest: Manifest, folder: ResultsFolder) -> Experiment:
    """Turn a record back into the experiment that it stands for, with paths from the folder."""
    paths = {key: f"{path}:{key.partition('@')[0]}" for key, path in manifest.plugins.items()}
    algorithms = [
        {"name": manifest.plugins.get(a.label, a.name), "label": a.label}
        | with_functions(a.parameters if a.label in paths else _still_taken(a), paths.get)
        for a in manifest.algorithms
    ]
    keys = {"name", "seeds", "holdout", "folds", "budget", "timeout", "snapshots"}
    settings = manifest.model_dump(include=keys)
    with located(str(folder.manifest_file)):
        return Experiment(datasets=_as_split(manifest), algorithms=algorithms, **settings)  # type: ignore[arg-type]


def _as_split(manifest: Manifest) -> list[dict[str, Any]]:
    """List the sources. Those of a folder that records no split were split row by row."""
    by_rows = {r.fold_of or r.name for r in manifest.datasets if r.is_split and r.split is None}
    return [
        {"group": grouping.OFF} | source if source.get("name") in by_rows else source
        for source in manifest.sources
    ]


def _still_taken(record: AlgorithmRecord) -> dict[str, Any]:
    """Leave out the parameters that a later revision of a built-in algorithm has dropped."""
    if record.name in BUILT_IN and (now := find_algorithm(record.name)).revision != record.revision:
        return {k: v for k, v in record.parameters.items() if k in now.parameters.model_fields}
    return record.parameters


def _sample(plan: Plan, size: int) -> list[Job]:
    """Choose the same runs every time, from each algorithm in turn."""
    by_label: dict[str, list[Job]] = {}
    for job in sorted(plan, key=lambda job: hashlib.sha256(run_name(job.key).encode()).digest()):
        by_label.setdefault(job.method.record.label, []).append(job)
    in_turn = [job.key for turn in zip(*by_label.values(), strict=True) for job in turn]
    chosen = set(in_turn[:size])
    return [job for job in plan if job.key in chosen]


def _differences(old: Row, new: Row) -> Iterator[str]:
    if old["status"] != new["status"]:
        reason = f" ({new['message']})" if new["status"] != "ok" else ""
        yield f"status was {old['status']}, now {new['status']}{reason}"
    elif old["digest"] != new.get("digest", ""):
        yield f"digest was {old['digest']}, now {new.get('digest')}"
        if not _agree(old.get("rules", ""), new.get("rules")):
            yield f"rules was {old.get('rules')}, now {new.get('rules')}"
    else:
        for column in ("evaluations", *SUMMARY, *DETAILS, *HELD_OUT):
            if column in old and not _agree(old[column], new.get(column)):
                yield f"{column} was {old[column] or 'empty'}, now {new.get(column)}"
        for column in ("tautologies", *WHOLE_RUN):  # a run from before these were stored has none
            if old.get(column) and not _agree(old[column], new.get(column), _FIT_TOLERANCE):
                yield f"{column} was {old[column]}, now {new.get(column)}"
        for column in ("stop", "clock"):
            if column in old and old[column] != new.get(column, ""):
                yield f"{column} was {old[column] or 'empty'}, now {new.get(column) or 'empty'}"


def _agree(cell: str, value: float | None, tolerance: float = 1e-12) -> bool:
    if value is None:
        return not cell
    try:
        return math.isclose(float(cell), value, rel_tol=_TOLERANCE, abs_tol=tolerance)
    except ValueError:
        return False


class _RunChecker:
    """Compares runs, knowing how the experiment now differs from its record."""

    def __init__(self, then: Manifest, now: Manifest) -> None:
        self._changes = Changes(then, now)
        self._upgrades = "".join(
            f"; {name} went from {then.versions.get(name)} to {version}"
            for name, version in now.versions.items()
            if then.versions.get(name) != version
        )

    def compare(self, job: Job, old: Row, new: Row, is_faulty: bool) -> Difference:
        what = ", ".join(_differences(old, new))
        if not what and self._changes.by_dataset[job.data.record.name]:
            what = "the same rules, but from other data"
        return Difference(
            what, self._changes.affecting(job.key) or self._guess(job, old, new, is_faulty)
        )

    def _guess(self, job: Job, old: Row, new: Row, is_faulty: bool) -> str:
        """Guess why a run differs when its data and its algorithm's revision have not changed."""
        label = job.method.record.label
        if {old["status"], new["status"]} & {"timeout", "lost"}:
            return "this machine's speed or memory"
        if is_faulty:
            return f"the parameters of {label} in experiment.yaml, or runs.csv, were edited"
        return (
            f"the code of {label} changed without a new revision, or does not follow its seed, "
            f"or runs.csv was edited{self._upgrades}"
        )
