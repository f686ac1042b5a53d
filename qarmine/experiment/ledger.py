"""Compare a results folder with a plan: which runs are done, which remain, and why."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from qarmine.errors import InputError
from qarmine.experiment.changes import Changes
from qarmine.experiment.job import Job, JobResult
from qarmine.experiment.plan import Plan
from qarmine.store import table
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import Manifest, Row
from qarmine.store.runfile import DamagedRunError, read_row
from qarmine.store.writer import FileInUseError, as_yaml, keep_replaced, set_aside, write_whole

_SECONDS_BETWEEN_TABLES = 2


class Ledger:
    """Keeps a results folder in step with the runs that finish. Creating one writes nothing.

    The run files are the truth, and runs.csv follows them. But a row without its file is the *sole
    record* of its run, as in a checkout with just runs.csv and experiment.yaml. While there is one,
    those two files are *held*: they stay as they are until every run is done.
    """

    def __init__(
        self,
        plan: Plan,
        folder: ResultsFolder,
        previous: Manifest | None,
        say: Callable[[str], None],
    ) -> None:
        self._plan, self._folder, self._manifest = plan, folder, plan.manifest(folder.path)
        self._say = say
        self._columns = table.recorded_columns(self._manifest)
        self._lines: dict[table.RunKey, bytes] = {}
        self._damaged: set[str] = set()
        self._table_due = 0.0
        self._is_manifest_current = self._said_in_use = False
        self.reasons: Counter[str] = Counter()
        self.n_failed = 0

        changes = previous and Changes(previous, self._manifest)
        recorded = _recorded_rows(folder)
        for job in plan:
            try:
                self._enter(job, read_row(folder.run_file(job.id)))
            except FileNotFoundError:
                change = changes and changes.affecting(job.key)
                self.reasons[change or _setback((recorded or {}).get(job.key), job)] += 1
            except (DamagedRunError, OSError):
                self._damaged.add(job.id)
                name = table.run_name(job.key)
                self.reasons[f"{folder.run_file(job.id)} is damaged ({name})"] += 1
        self._is_unreadable = recorded is None and self.n_due > 0
        self._sole_records = {
            run: row
            for key, row in (recorded or {}).items()
            if row["status"] == "ok"
            if (run := row.get("run") or table.run_name(key)) in self._damaged
            or not folder.run_file(run).exists()
        }
        self._is_held = self._is_unreadable or bool(self._sole_records)

    @property
    def n_due(self) -> int:
        return len(self._plan) - len(self._lines)

    def due(self) -> Iterator[Job]:
        return (job for job in self._plan if job.key not in self._lines)

    def open(self) -> None:
        """Begin to write: move damaged files out of the way, and show what is done already."""
        for run in self._damaged:
            set_aside(self._folder.run_file(run))
        self.update()

    def record(self, job: Job, outcome: JobResult) -> None:
        """Store a run's file and its row. runs.csv follows every few seconds."""
        row, run = outcome.row, job.id
        file, earlier = self._folder.run_file(run), self._sole_records.pop(run, None)
        if outcome.contents is None:
            self.n_failed += 1
            row = earlier or row  # a failure does not replace a result
        elif file.exists():  # the same run under another label
            row = read_row(file)
        else:
            write_whole(file, [outcome.contents])
        self._enter(job, row)
        if time.monotonic() > self._table_due:
            self.update()

    def update(self) -> None:
        """Write runs.csv so far, unless that would lose rows or the file is in use."""
        if self._is_held:
            return
        try:
            self._write()
        except FileInUseError as error:
            if not self._said_in_use:
                self._say(f"{error.file} is open in another program; close it before the end.")
            self._said_in_use = True

    def finish(self) -> None:
        """Write the whole experiment, and keep a copy of any result that this leaves out."""
        if self._is_unreadable or self._sole_records:
            copy = keep_replaced(self._folder)
            self._say(f"The earlier runs.csv had results that are not in this one; see {copy}.")
        self._write()

    def _write(self) -> None:
        """Write runs.csv in the plan's order. Writes are spaced to take at most 1% of the time.

        It is written first, so that a new experiment.yaml never sits beside an old plan's rows.
        """
        started = time.monotonic()
        lines = (self._lines.get(job.key, b"") for job in self._plan)
        header = table.csv_text([self._columns]).encode()
        try:
            write_whole(self._folder.runs_table_file, chain([header], lines))
        finally:
            took = time.monotonic() - started
            self._table_due = started + max(_SECONDS_BETWEEN_TABLES, 100 * took)
        if not self._is_manifest_current:
            write_whole(self._folder.manifest_file, [as_yaml(self._manifest.model_dump()).encode()])
            self._is_manifest_current = True

    def _enter(self, job: Job, row: Row) -> None:
        cells = row | job.cells
        line = table.csv_text([map(cells.get, self._columns)])
        self._lines[job.key] = line.encode(errors="replace")


def _recorded_rows(folder: ResultsFolder) -> dict[table.RunKey, Row] | None:
    """Read the last table; None if there is one that cannot be read."""
    try:
        return dict(table.read_rows(folder.runs_table_file))
    except InputError:
        return None if folder.runs_table_file.exists() else {}


def _setback(row: Row | None, job: Job) -> str:
    """Say why a run has no file."""
    if row and row["status"] != "ok":
        return f"failed last time ({row['status']})"
    return "the run's file is missing" if row and row.get("run") == job.id else "not run yet"
