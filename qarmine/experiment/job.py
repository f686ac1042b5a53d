"""One run of an experiment: from its description to its row and file, the same on any worker."""

import traceback
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from qarmine.algorithms.clock import Replay
from qarmine.algorithms.driver import run_algorithm
from qarmine.algorithms.task import Allowance
from qarmine.compiling.interrupts import plain_interrupts
from qarmine.compiling.stopwatch import on_first_compile
from qarmine.data.arrow import as_array
from qarmine.errors import InputError, LimitError
from qarmine.experiment.hardware import machine
from qarmine.experiment.methods import Method
from qarmine.experiment.shapes import shapes_of
from qarmine.experiment.splits.run_data import RunData
from qarmine.experiment.whole_run import reading_order, shortlist, whole_run
from qarmine.measures import HELD_OUT, HELD_OUT_PREFIX
from qarmine.rules.formats.batches import rule_batches
from qarmine.rules.referee import ScoredRules
from qarmine.store.records import History, Row, Snapshot, run_id
from qarmine.store.runfile import encode_run
from qarmine.store.table import RunKey, as_message

MAX_SNAPSHOT_RULES = 250_000  # they are in the file's metadata, which Parquet limits to 100 MB


class Job(NamedTuple):
    data: RunData
    method: Method
    seed: int
    snapshots: tuple[int, ...]
    timeout: float | None
    replay: Replay | None = None  # the clock of a timed run that is to be repeated

    @property
    def key(self) -> RunKey:
        return self.data.record.name, self.method.record.label, self.seed

    @property
    def cells(self) -> Row:
        """The cells of runs.csv that say which run this is."""
        record = self.data.record
        return {
            "dataset": record.fold_of or record.name,
            "algorithm": self.method.record.label,
            "fold": record.fold,
            "seed": self.seed,
        }

    @property
    def id(self) -> str:
        return run_id(self.data.record, self.method.record, self.seed, self.snapshots)


class JobResult(NamedTuple):
    """A run's cells in runs.csv, with the contents of its file or the traceback of its bug."""

    row: Row
    contents: bytearray | None = None
    traceback: str = ""


def failure(status: str, message: str, trace: str = "") -> JobResult:
    return JobResult({"status": status, "message": as_message(message)}, traceback=trace)


def perform(job: Job, announce_compiling: Callable[[], None]) -> JobResult:
    """Do a run. A failure is returned as its outcome, not raised."""
    try:
        with plain_interrupts(), on_first_compile(announce_compiling):
            return _mine(job)
    except LimitError as error:
        return failure("limit", str(error))
    except MemoryError:
        return failure("limit", "out of memory; use fewer --jobs or less data")
    except InputError as error:
        return failure("error", str(error))
    except (Exception, SystemExit) as error:
        return failure("error", f"{type(error).__name__}: {error}", traceback.format_exc())


def _mine(job: Job) -> JobResult:
    data, (algorithm, parameters) = job.data, job.method.loaded
    if data.record.group and "group" in algorithm.parameters.model_fields:
        parameters = parameters.model_copy(update={"group": data.record.group})
    elif data.record.group:
        data = data.without_groups
    budget = job.method.record.budget
    mined = run_algorithm(
        data.searched,
        algorithm,
        parameters,
        job.seed,
        target=data.record.target,
        allowance=Allowance(budget.evaluations, budget.seconds, job.replay) if budget else None,
        snapshots=job.snapshots,
    )
    kept = _thinned(mined.snapshots)
    if len(kept) < len(mined.snapshots):
        mined.notes.append(
            f"kept {len(kept):,} of {len(mined.snapshots):,} snapshots, as a run's file has room "
            f"for {MAX_SNAPSHOT_RULES:,} of their rules"
        )
    tested, is_ranked = data.on_held_out_rows(mined.rules), job.method.record.is_ranked
    row = {
        "status": "ok",
        "seconds": mined.seconds,
        "evaluations": mined.evaluations,
        "digest": mined.digest,
        **_summary(mined, tested, reading_order(mined, is_ranked=is_ranked), data),
        "tautologies": mined.n_tautologies,
        "stop": mined.stop,
        "clock": mined.clock,
        "machine": machine(),
        "run": job.id,
        "message": as_message("; ".join(mined.notes)),
    }
    if budget and budget.seconds:  # the budget covers the search, not the recount
        row["seconds"] = mined.search_seconds
        row["recount_seconds"] = mined.seconds - mined.search_seconds
    snapshots = [_snapshot(*at, data, is_ranked=is_ranked) for at in kept]
    history = History(
        snapshots=snapshots, curves=mined.curves, curve_evaluations=mined.curve_evaluations
    )
    return JobResult(row, encode_run(_stored_rules(mined, tested), row, history))


def _summary(
    scored: ScoredRules, tested: ScoredRules | None, order: np.ndarray, data: RunData
) -> Row:
    summary = scored.summary | whole_run(scored, tested, order, data.record)
    if tested is None:
        return summary
    return summary | {column: tested.summary[key] for column, key in HELD_OUT.items()}


def _stored_rules(scored: ScoredRules, tested: ScoredRules | None) -> Iterator[pa.RecordBatch]:
    start, shapes = 0, shapes_of(scored.rules, scored.dataset)
    for batch in rule_batches(scored, tested):
        for name, values in shapes.items():
            batch = batch.append_column(name, as_array(values[start : start + len(batch)]))
        start += len(batch)
        yield batch


def _thinned(snapshots: list[tuple[int, ScoredRules]]) -> list[tuple[int, ScoredRules]]:
    """Keep every k-th snapshot, for the smallest k at which their rules fit the limit."""
    for step in range(1, len(snapshots) + 1):
        if sum(len(rules) for _, rules in snapshots[::step]) <= MAX_SNAPSHOT_RULES:
            return snapshots[::step]
    return []


def _snapshot(evaluations: int, scored: ScoredRules, data: RunData, *, is_ranked: bool) -> Snapshot:
    order = reading_order(scored, is_ranked=is_ranked)
    measures, tested = scored.measures(), data.on_held_out_rows(scored.rules)
    shapes = shapes_of(scored.rules, scored.dataset)
    columns = {"length": scored.rules.side_lengths.sum(axis=1)} | shapes
    for prefix, own in (("", scored), (HELD_OUT_PREFIX, tested)):
        if own is not None:
            counts = zip(("n", "x", "y", "xy"), (own.n, *own.counts), strict=True)
            columns |= {prefix + name: values for name, values in counts}
    return Snapshot(
        evaluations=evaluations,
        summary=_summary(scored, tested, order, data),
        findings=order[list(shortlist(scored, order).findings())].tolist(),
        rules={name: values.tolist() for name, values in columns.items()},
        antecedent_length=scored.rules.side_lengths[:, 0].tolist(),
        **{name: measures[name].tolist() for name in ("support", "lift", "certainty_factor")},
    )
