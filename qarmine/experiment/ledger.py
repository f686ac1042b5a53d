"""The state of a results folder against a plan: which runs are done, which are due, and why."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from qarmine.errors import InputError
from qarmine.experiment.changes import Changes
from qarmine.experiment.job import Job, Outcome
from qarmine.experiment.plan import Plan
from qarmine.store import table
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import Manifest, Row
from qarmine.store.runfile import DamagedRunError, read_row
from qarmine.store.writer import set_aside, write_manifest, write_whole

_SECONDS_BETWEEN_TABLES = 2


class Ledger:
    """Creating one only reads the folder. The run files are the truth; runs.csv follows them."""

    def __init__(self, plan: Plan, folder: ResultsFolder, previous: Manifest | None) -> None:
        self._plan, self._folder, self._manifest = plan, folder, plan.manifest(folder.path)
        self._columns = table.columns(any(data.held_out for data in plan.datasets))
        self._lines: dict[table.RunKey, bytes] = {}
        self._damaged: set[str] = set()
        self._table_due = 0.0
        self.reasons: Counter[str] = Counter()
        self.n_failed = 0

        changes = previous and Changes(previous, self._manifest)
        setbacks = self._setbacks()
        for job in plan:
            try:
                self._enter(job, read_row(folder.run_file(job.id)))
            except FileNotFoundError:
                change = changes and changes.affecting(job.key)
                self.reasons[change or setbacks.get(job.key, "not run yet")] += 1
            except (DamagedRunError, OSError):
                self._damaged.add(job.id)
                name = table.run_name(job.key)
                self.reasons[f"{folder.run_file(job.id)} is damaged ({name})"] += 1

    @property
    def n_due(self) -> int:
        return len(self._plan) - len(self._lines)

    def due(self) -> Iterator[Job]:
        return (job for job in self._plan if job.key not in self._lines)

    def open(self) -> None:
        """Make the folder describe this plan. The table goes first, to be rid of outdated rows."""
        for run in self._damaged:
            set_aside(self._folder.run_file(run))
        self.write_table()
        write_manifest(self._folder, self._manifest)

    def record(self, job: Job, outcome: Outcome) -> None:
        row, file = outcome.row, self._folder.run_file(job.id)
        if outcome.contents is None:
            self.n_failed += 1
        elif file.exists():  # the same run under another label
            row = read_row(file)
        else:
            write_whole(file, [outcome.contents])
        self._enter(job, row)
        if time.monotonic() > self._table_due:
            self.write_table()

    def write_table(self) -> None:
        """Write runs.csv in the plan's order, seldom enough to take 1% of the time at most."""
        started = time.monotonic()
        lines = (self._lines.get(job.key, b"") for job in self._plan)
        header = table.csv_line(self._columns).encode()
        write_whole(self._folder.runs_table_file, chain([header], lines))
        self._table_due = started + max(_SECONDS_BETWEEN_TABLES, 100 * (time.monotonic() - started))

    def _enter(self, job: Job, row: Row) -> None:
        cells = row | dict(zip(("dataset", "algorithm", "seed"), job.key, strict=True))
        self._lines[job.key] = table.csv_line(map(cells.get, self._columns)).encode(
            errors="replace"
        )

    def _setbacks(self) -> dict[table.RunKey, str]:
        """Say what became of each run of the last table that has no file now."""
        setbacks = {}
        with suppress(InputError):
            for key, row in table.read_rows(self._folder.runs_table_file):
                if row["status"] != "ok":
                    setbacks[key] = f"failed last time ({row['status']})"
                elif not self._folder.run_file(row.get("run", "")).exists():
                    setbacks[key] = "the run's file is missing"
        return setbacks
