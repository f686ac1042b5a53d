"""Settling an experiment's sweeps on other datasets, so that only their winners join it."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, product
from pathlib import Path
from statistics import fmean

from qarmine.errors import InputError
from qarmine.experiment.definition.spec import StatsEntry
from qarmine.experiment.methods import Method, n_settings
from qarmine.experiment.plan import Plan, make_plan
from qarmine.measures import HELD_OUT_INFORMATION
from qarmine.store.dataset_families import families
from qarmine.store.fingerprints import share_rows
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import SweepRecord, TuningRecord
from qarmine.store.table import read_rows

_HOLDOUT = 0.3  # if the experiment holds out no rows itself


def tuning_plan(study: Plan, file: Path) -> Plan:
    """Plan every setting of every sweep on the datasets of `tune`, as the study would run it."""
    given = study.experiment
    changes = {
        "name": f"{given.name}, tuning",
        "datasets": given.tune,
        "tune": [],
        "algorithms": [entry for entry in given.algorithms if entry.sweep],
        "holdout": None if given.folds else given.holdout or _HOLDOUT,
        "snapshots": [],
        "stats": StatsEntry(),
    }
    plan = make_plan(given.model_copy(update=changes), file, study.data_dir, study.staging, "tune")
    _check_apart(plan, study, f"{file}: tune")
    return plan


def _check_apart(tuning: Plan, study: Plan, place: str) -> None:
    """Refuse to tune on a file of the study, or on a table that has its rows."""
    files = {file.resolve() for file in study.data_files}
    shared = [file.name for file in tuning.data_files if file.resolve() in files]
    tables = (
        {r.fold_of or r.name: r.fingerprint for d in plan.datasets if (r := d.record).fingerprint}
        for plan in (tuning, study)
    )
    pairs = product(*(own.items() for own in tables))
    shared += [name for (name, ours), (_, theirs) in pairs if share_rows(ours, theirs)]
    if shared:
        problem = f"the study has the rows of {shared[0]} too, so tuning there would flatter it"
        raise InputError(problem, place=place, remedy="tune on other datasets")


def sweeps_of(plan: Plan) -> list[list[Method]]:
    """Group the methods by their entry in `algorithms`."""
    ends = list(accumulate(map(n_settings, plan.experiment.algorithms)))
    return [plan.methods[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def scores_of(tuning: Plan, folder: ResultsFolder) -> dict[str, float]:
    """Give each setting's mean held-out information over the datasets. A failed run has none."""
    by_cell, finished = defaultdict(list), set()
    for (dataset, label, _), row in read_rows(folder.runs_table_file):
        by_cell[dataset, label].append(float(row[HELD_OUT_INFORMATION.key] or 0))
        finished |= {label} if row["status"] == "ok" else set()
    wholes = families([data.record for data in tuning.datasets])
    return {
        label: fmean(fmean(fmean(by_cell[part, label]) for part in w.members) for w in wholes)
        for method in tuning.methods
        if (label := method.record.label) in finished
    }


def settled(study: Plan, tuning: Plan, scores: dict[str, float]) -> Plan:
    """Keep of each sweep its setting with the best score, or the first of several."""
    methods, sweeps, control = [], [], study.control
    for settings in sweeps_of(study):
        if not (sweep := settings[0].sweep):
            methods += settings
            continue
        scored = [method for method in settings if method.record.label in scores]
        if not scored:
            problem = f"every run of {sweep} failed, so no setting can be chosen"
            raise InputError(problem, place="tune", remedy="mend the cause above, and run again")
        best = max(scored, key=lambda method: scores[method.record.label])
        methods.append(replace(best, record=best.record.model_copy(update={"swept": []})))
        own = {method.record.label: scores[method.record.label] for method in scored}
        sweeps.append(SweepRecord(scores=own, winner=best.record.label))
        if control == sweep and all(method.record.label != sweep for method in study.methods):
            control = best.record.label
    records = [data.record for data in tuning.datasets]
    record = TuningRecord(
        datasets={r.fold_of or r.name: r.fingerprint.rows for r in records if r.fingerprint},
        holdout=tuning.experiment.holdout,
        folds=tuning.experiment.folds,
        sweeps=sweeps,
    )
    return replace(study, methods=methods, control=control, tuning=record)
