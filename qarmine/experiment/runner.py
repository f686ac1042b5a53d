"""Running an experiment: plan it, do what its results folder lacks, and store each run."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qarmine.compiling.stopwatch import on_first_compile
from qarmine.errors import InputError
from qarmine.experiment.definition.spec import read_experiment
from qarmine.experiment.definition.staging import stage_experiment
from qarmine.experiment.execution.cluster import Cluster
from qarmine.experiment.execution.dispatch import count_workers, outcomes
from qarmine.experiment.execution.progress import RunProgress
from qarmine.experiment.ledger import Ledger
from qarmine.experiment.plan import Plan, make_plan
from qarmine.experiment.tuning import scores_of, settled, tuning_plan
from qarmine.store.folder import ResultsFolder
from qarmine.store.frames import runs_frame
from qarmine.store.records import Manifest
from qarmine.store.writer import check_folder, keep_inputs, locked, previous_manifest
from qarmine.wording import counted
from qarmine.writing import scratch_folder, writing_scratch

if TYPE_CHECKING:
    import pandas as pd

_MOST_REASONS = 20


@dataclass(frozen=True)
class Results:
    """Where an experiment's results are, and how this call went.

    `n_kept` runs were there already. `n_failed` of the others failed. `plan` says what was due.
    It can stand wherever the folder's path does.
    """

    path: Path
    n_runs: int
    n_kept: int
    n_failed: int
    plan: str

    def __fspath__(self) -> str:
        return str(self.path)

    def to_pandas(self) -> pd.DataFrame:
        """Read runs.csv: a row for each run."""
        return runs_frame(ResultsFolder(self.path))


def run_experiment(
    given: Path | Mapping[str, Any],
    output: Path | None,
    jobs: int | None,
    cluster: Cluster | None,
    data_dir: Path | None,
    dry_run: bool,
) -> Results:
    """Do the runs that a results folder lacks, of an experiment file or a dict with its keys."""
    progress = RunProgress()
    with ExitStack() as stack:
        if isinstance(given, Path):
            file, staging, experiment = given, None, read_experiment(given)
        else:
            file, staging = Path("experiment"), stack.enter_context(scratch_folder())
            with writing_scratch():
                experiment = stage_experiment(given, staging, data_dir)
        folder = ResultsFolder(output or _default_folder(experiment.name, file))
        previous = previous_manifest(folder)
        with on_first_compile(progress.compiling):
            plan = make_plan(experiment, file, data_dir, staging)
            tuning = tuning_plan(plan, file) if experiment.tune else None
        plans = [plan, tuning] if tuning else [plan]
        inputs = [own for each in plans for own in each.inputs]
        inputs += [] if staging else [file]
        check_folder(folder, inputs)
        for data in (data for each in plans for data in each.datasets):
            for note in data.searched.notes:
                progress.say(f"{data.record.fold_of or data.record.name}: {note}")

        def carry_out(plan: Plan, folder: ResultsFolder, previous: Manifest | None) -> Results:
            if not dry_run:
                keep_inputs(folder, staging.iterdir() if staging else ())
            ledger = Ledger(plan, folder, previous, progress.say)
            n_kept, description = len(plan) - ledger.n_due, _describe(plan, ledger)
            if not dry_run:
                progress.say(description)
                _do_due_runs(plan, ledger, count_workers(jobs, ledger.n_due), cluster, progress)
            return Results(folder.path, len(plan), n_kept, ledger.n_failed, description)

        if not dry_run:
            stack.enter_context(locked(folder))
        if tuning is None:
            return carry_out(plan, folder, previous)

        inner = ResultsFolder(folder.tuning_folder)
        earlier = previous_manifest(inner)
        check_folder(inner, inputs)
        if not dry_run:
            stack.enter_context(locked(inner))
        tuned = carry_out(tuning, inner, earlier)
        if dry_run and (tuned.n_kept < tuned.n_runs or earlier != tuning.manifest(inner.path)):
            n_runs = len(plan) // len(plan.methods) * len(experiment.algorithms)
            then = f"{experiment.name}: then {counted(n_runs, 'run')}, with each sweep's winner."
            return Results(folder.path, n_runs, 0, 0, f"{tuned.plan}\n{then}")
        if tuned.n_failed:
            progress.say(f"{counted(tuned.n_failed, 'run')} failed in tuning, and scored 0.")
        plan = settled(plan, tuning, scores_of(tuning, inner))
        progress.say(str(plan.tuning))
        return carry_out(plan, folder, previous)


def _default_folder(name: str, file: Path) -> Path:
    if name.startswith(".") or set(name) & set('/\\:*?"<>|'):
        raise InputError(
            f"{name!r} cannot name a folder",
            place=f"{file}: name",
            remedy="change it or give --output",
        )
    return Path("results", name)


def _describe(plan: Plan, ledger: Ledger) -> str:
    grid = f"{len(plan.datasets):,} × {len(plan.methods):,} × {len(plan.experiment.seeds):,}"
    tables = "folds of datasets" if plan.experiment.folds else "datasets"
    runs = counted(len(plan), "run")
    lines = [
        f"{plan.experiment.name}: {runs} ({tables} × algorithms × seeds = {grid}), "
        f"{len(plan) - ledger.n_due:,} already done, {ledger.n_due:,} to do."
    ]
    reasons = ledger.reasons.most_common()
    if list(ledger.reasons) != ["not run yet"]:
        lines += [
            f"  {counted(count, 'run')}: {reason}" for reason, count in reasons[:_MOST_REASONS]
        ]
    if n_others := sum(count for _, count in reasons[_MOST_REASONS:]):
        lines.append(f"  {counted(n_others, 'run')}: other reasons")
    return "\n".join(lines)


def _do_due_runs(
    plan: Plan, ledger: Ledger, n_workers: int, cluster: Cluster | None, progress: RunProgress
) -> None:
    ledger.open()
    if not ledger.n_due:
        ledger.finish()
        return
    finished = outcomes(plan, ledger.due(), n_workers, cluster, progress)
    try:
        with progress.bar(ledger.n_due) as advance, closing(finished):
            for job, outcome in finished:
                ledger.record(job, outcome)
                if outcome.contents is None:
                    progress.failed(job, outcome)
                advance()
    except BaseException:
        ledger.update()
        raise
    ledger.finish()
