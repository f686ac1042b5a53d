"""Run jobs in another process, so that a timeout can stop them and a crash loses one run."""

import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from qarmine.compiling.stopwatch import around_compiler
from qarmine.experiment.job import Job, JobResult, failure, perform
from qarmine.processes import Process, ProcessError, ProcessPool, StartError, tell

_DATA = "data"
_held: dict[str, Any] = {}  # inside a worker: its latest data, and each method by its identity


class _Signal(Enum):
    """A message that a worker may send before a job's outcome."""

    CLOCK_ON = auto()
    CLOCK_OFF = auto()
    COMPILING = auto()


class Worker(Process):
    """A process for jobs. It is sent each dataset and method once."""

    stderr = None  # what a miner prints is shown

    def __init__(self) -> None:
        super().__init__()
        self._data: tuple[str, str] | None = None
        self._methods: set[str] = set()

    def perform(self, jobs: list[Job], announce_compiling: Callable[[], None]) -> list[JobResult]:
        """Do some jobs in turn. If the process dies, the list ends with the job that it was on."""
        self.send(_perform_abridged, list(map(self._abridged, jobs)))
        outcomes: list[JobResult] = []
        for job in jobs:
            try:
                outcomes.append(self._await_outcome(job.timeout, announce_compiling))
            except TimeoutError:
                message = f"stopped after the timeout of {job.timeout:g} s"
                return [*outcomes, failure("timeout", message)]
            except ProcessError as error:
                return [*outcomes, failure("lost", f"its worker {error}")]
            if self.has_timed_out:  # it fired as this job ended; do not fail the next one
                break
        return outcomes

    def _abridged(self, job: Job) -> Job:
        """Leave out of a job the data and the method that the worker holds already."""
        held: dict[str, Any] = {}
        if self._data == (data := (job.data.record.name, job.data.record.identity)):
            held["data"] = None
        if job.method.identity in self._methods:
            held["method"] = job.method.identity
        self._data = data
        self._methods.add(job.method.identity)
        return job._replace(**held)

    def _await_outcome(self, seconds_left: float | None, announce: Callable[[], None]) -> JobResult:
        message = self.receive()
        while isinstance(message, _Signal):
            if message is _Signal.COMPILING:
                announce()
            if message is _Signal.CLOCK_ON and seconds_left is not None:
                started = time.monotonic()
                message = self.receive(seconds_left)
                seconds_left -= time.monotonic() - started
            else:
                message = self.receive()
        return message


def perform_in(
    pool: ProcessPool[Worker], jobs: list[Job], announce_compiling: Callable[[], None]
) -> list[JobResult]:
    """Do some jobs in this thread's worker. If it dies, a new worker does the rest.

    If that one cannot start, the list ends early. If the first cannot, this raises `StartError`.
    """
    outcomes = pool.process().perform(jobs, announce_compiling)
    with suppress(StartError):
        while rest := jobs[len(outcomes) :]:
            outcomes += pool.process().perform(rest, announce_compiling)
    return outcomes


def _perform_abridged(job: Job) -> JobResult:
    """Inside a worker, do a job whose data and method may be those of earlier jobs."""
    data = _held[_DATA] = job.data or _held[_DATA]
    method = _held[job.method] if isinstance(job.method, str) else job.method
    _held[method.identity] = method
    if job.timeout:
        tell(_Signal.CLOCK_ON)
    with around_compiler(lambda: tell(_Signal.CLOCK_OFF), lambda: tell(_Signal.CLOCK_ON)):
        return perform(job._replace(data=data, method=method), lambda: tell(_Signal.COMPILING))
