"""What the user sees on standard error while an experiment runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock

from qarmine.experiment.job import Job, JobResult
from qarmine.store.table import run_name


class RunProgress:
    def __init__(self) -> None:
        self._said_compiling = Lock()  # never released, so only one thread prints
        self._shown_tracebacks: set[str] = set()

    def say(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def compiling(self) -> None:
        if self._said_compiling.acquire(blocking=False):
            self.say("Compiling for this machine; later runs will not need to.")

    @contextmanager
    def bar(self, total: int) -> Iterator[Callable[[], None]]:
        """Show a bar in a terminal, below any messages, and give what advances it by a run."""
        if not sys.stderr.isatty():
            yield lambda: None
            return
        from rich import console, progress

        with progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            refresh_per_second=4,
            redirect_stdout=False,
            transient=True,
        ) as bar:
            yield partial(bar.advance, bar.add_task("", total=total))

    def failed(self, job: Job, outcome: JobResult) -> None:
        """Show a failure at once, with its traceback the first time that its method has one."""
        self.say(f"failed: {run_name(job.key)}: {outcome.row['status']}: {outcome.row['message']}")
        if outcome.traceback and job.method.record.name not in self._shown_tracebacks:
            self._shown_tracebacks.add(job.method.record.name)
            self.say(outcome.traceback.rstrip())
