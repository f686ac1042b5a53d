"""Runs on a Dask cluster. Its workers need no shared disk: everything travels with the jobs.

Each thread of a Dask worker hands its jobs to a worker process of our own. So timeouts and crashes
behave as they do locally, and compiled code never keeps the Dask worker from its heartbeat.
"""

import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, NamedTuple, Self

import qarmine
from qarmine.errors import InputError, LimitError
from qarmine.experiment.execution.worker import Worker, perform_in
from qarmine.experiment.job import Job, JobResult, failure, perform
from qarmine.processes import ProcessPool, StartError
from qarmine.shell import quoted

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 1
_JOBS_A_THREAD = 4
_FEWEST_JOBS = 64  # an adaptive cluster grows only if it sees work waiting

_workers = ProcessPool(Worker)  # inside a Dask worker: one for each of its threads
_one_by_one = Lock()  # runs in one process would disturb each other's clocks

_File = str | PathLike[str] | None


class Cluster(NamedTuple):
    """A scheduler's address, and the keywords for Dask's `Security` that the user has given."""

    address: str
    tls: dict[str, str]

    @classmethod
    def given(
        cls, scheduler: str | None, tls_ca_file: _File, tls_cert: _File, tls_key: _File
    ) -> Self | None:
        files = {"tls_ca_file": tls_ca_file, "tls_client_cert": tls_cert, "tls_client_key": tls_key}
        tls = {name: fspath(file) for name, file in files.items() if file}
        if tls and not (scheduler or "").startswith("tls://"):
            raise InputError("the files for TLS need a --scheduler that begins with tls://")
        for file in tls.values():
            if not Path(file).is_file():
                raise InputError("no such file", place=file)
        return cls(scheduler, tls) if scheduler else None


def cluster_outcomes(
    jobs: Iterable[Job], cluster: Cluster, say: Callable[[str], None]
) -> Iterator[tuple[Job, JobResult]]:
    """Yield outcomes as they arrive. Dask repeats the jobs of a worker that it loses."""
    address = cluster.address
    with (
        _connected(cluster) as client,
        _when_no_workers(client, lambda: say(f"Waiting for a worker to join {address}.")),
    ):
        from distributed import as_completed

        client.wait_for_workers(1)
        _check_versions(client)

        @cache
        def sent(payload: object) -> Any:
            """Send data as a task. Unlike scattered data, that survives the loss of a worker."""
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # "large graph"
                return client.submit(_unwrap, _Parcel(payload), pure=False)

        waiting, finished = iter(jobs), as_completed(loop=client.loop)
        running: dict[Any, Job] = {}

        def top_up() -> None:
            capacity = max(_FEWEST_JOBS, _JOBS_A_THREAD * sum(client.nthreads().values()))
            for job in islice(waiting, max(capacity - len(running), 0)):
                arguments = qarmine.__version__, sent(job.data), sent(job.method), *job[2:]
                future = client.submit(_perform, *arguments, pure=False)
                running[future] = job
                finished.add(future)

        top_up()
        for batch in finished.batches():
            for future in batch:
                yield running.pop(future), _outcome_of(future, address)
            top_up()


@contextmanager
def _when_no_workers(client: Any, announce: Callable[[], None]) -> Iterator[None]:
    """Tell the user whenever the cluster has no workers, also at the start."""
    is_over = Event()

    def watch() -> None:
        had_workers = True
        with suppress(Exception):  # the runner itself reports a lost scheduler
            while not is_over.is_set():
                has_workers = bool(client.nthreads())
                if had_workers and not has_workers:
                    announce()
                had_workers = has_workers
                is_over.wait(_WATCH_SECONDS)

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


@contextmanager
def _connected(cluster: Cluster) -> Iterator[Any]:
    address = cluster.address
    try:
        from distributed import Client, Security
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError("--scheduler needs Dask", remedy=f"run: {_dask_installer()}") from None
    security, is_tls = Security(**cluster.tls), address.startswith("tls://")
    if is_tls and not all(
        security.get_tls_config_for_role("client")[f] for f in ("ca_file", "cert")
    ):
        remedy = "give --tls-ca-file, --tls-cert and --tls-key"
        raise InputError("TLS needs certificates", place=address, remedy=remedy)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"no connection to a Dask scheduler: {error.__cause__ or error}",
            place=address,
            remedy="check the address" + (", the certificates and the key" if is_tls else ""),
        ) from None
    try:
        yield client
    except OSError as error:
        raise _scheduler_lost(address) from error
    finally:
        with silence_logging_cmgr(logging.CRITICAL):  # or a lost scheduler prints tracebacks
            client.close(timeout=2)


def _dask_installer() -> str:
    """Give the command that installs Dask in this environment. One made by uv has no pip."""
    python = quoted(sys.executable)
    install = (
        f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    )
    return f'{install} "dask[distributed]"'


def _scheduler_lost(address: str) -> LimitError:
    return LimitError(f"{address}: the scheduler is gone; run again to do the remaining runs")


def _check_versions(client: Any) -> None:
    def installed_version() -> str:  # a nested function is sent as code and needs no qarmine
        try:
            return __import__("qarmine").__version__
        except ImportError:
            return "none"

    for worker, version in client.run(installed_version).items():
        if version != qarmine.__version__:
            raise _wrong_version(f"worker {worker}", version, qarmine.__version__)


def _wrong_version(worker: str, found: str, wanted: str) -> InputError:
    return InputError(
        f"{worker} has qarmine version {found}, not {wanted}",
        remedy="install the same version everywhere",
    )


def _outcome_of(future: Any, address: str) -> JobResult:
    if future.cancelled():
        raise _scheduler_lost(address)
    try:
        return future.result()
    except Exception as error:
        return failure("lost", f"{type(error).__name__}: {error}")


class _Parcel:
    """Keeps Dask from taking a dataclass apart to look for tasks in it."""

    def __init__(self, contents: object) -> None:
        self.contents = contents


def _unwrap(parcel: _Parcel) -> object:
    return parcel.contents


def _perform(version: str, *job: Any) -> JobResult:
    """Do a job on a Dask worker, in a worker process of our own if one can start."""
    if version != qarmine.__version__:  # this worker joined after the check
        return failure("error", str(_wrong_version("its worker", qarmine.__version__, version)))
    try:
        return perform_in(_workers, [Job(*job)], lambda: None)[0]
    except StartError:
        with _one_by_one:
            return perform(Job(*job), lambda: None)
