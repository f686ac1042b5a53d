"""Where jobs are done: in this process, in worker processes, or on a Dask cluster."""

import math
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import chain, groupby, islice

from qarmine.algorithms.warming.helpers import helpers_for
from qarmine.errors import InputError
from qarmine.experiment.execution.cluster import Cluster, cluster_outcomes
from qarmine.experiment.execution.progress import RunProgress
from qarmine.experiment.execution.worker import Worker, perform_in
from qarmine.experiment.job import Job, JobResult, perform
from qarmine.experiment.plan import Plan
from qarmine.processes import ProcessPool, StartError
from qarmine.threads import n_cores

_SECONDS_DEAF = 0.2  # on Windows, Ctrl-C is not heard during a wait
_BATCH_SECONDS = 0.02
_LEAST_SECONDS = 0.001  # the least time that a job takes, including writing its file

_Pairing = tuple[str, str]  # a dataset and an algorithm: runs that differ only in their seed


def outcomes(
    plan: Plan, jobs: Iterable[Job], n_workers: int, cluster: Cluster | None, progress: RunProgress
) -> Generator[tuple[Job, JobResult], None, None]:
    """Yield each job with its outcome, as they finish. Closing the generator stops the workers."""
    if cluster:
        yield from cluster_outcomes(jobs, cluster, progress.say)
        return
    if n_workers > 1 or _needs_isolation(plan):
        jobs = yield from _pool_outcomes(plan, iter(jobs), n_workers, progress)
    yield from ((job, perform(job, progress.compiling)) for job in jobs)


def count_workers(wanted: int | None, n_jobs: int) -> int:
    """Give the number of worker processes: by default, one for each core that may be used."""
    if wanted is not None and wanted < 1:
        raise InputError("must be at least 1", place=f"jobs = {wanted}")
    return max(1, min(wanted or n_cores(), n_jobs))


def _needs_isolation(plan: Plan) -> bool:
    """Say whether even one job at a time needs a worker process.

    Only another process can be stopped on time, or crash without taking the runner along.
    """
    has_plugins = not all(method.is_built_in for method in plan.methods)
    return has_plugins or plan.experiment.timeout is not None


def _pool_outcomes(
    plan: Plan, jobs: Iterator[Job], n_workers: int, progress: RunProgress
) -> Generator[tuple[Job, JobResult], None, Iterable[Job]]:
    """Keep a few jobs ahead of the workers, so that none waits and memory stays flat.

    Once a worker cannot start, no more jobs are handed out. Those left undone are returned.
    """
    undone: list[Job] = []
    reason = "none could replace one that ended"
    running: dict[Future[list[JobResult]], list[Job]] = {}
    seconds: dict[_Pairing, float] = {}  # of the latest run
    batches = _batches(jobs, seconds)
    names = list(dict.fromkeys(method.record.name for method in plan.methods))
    # Helper processes would exceed the allowed cores, or slow down a timed run.
    is_timed = plan.experiment.budget and plan.experiment.budget.seconds
    with (
        helpers_for([] if n_workers == 1 or is_timed else names) as get_help,
        ProcessPool(Worker, n_workers) as pool,
    ):

        def on_compiling() -> None:
            progress.compiling()
            get_help()

        while True:
            for batch in islice(batches, 0 if undone else 2 * n_workers - len(running)):
                running[pool.in_thread(partial(perform_in, pool, batch, on_compiling))] = batch
            if not running:
                break
            for future in wait(running, _SECONDS_DEAF, FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    done = future.result()
                except StartError as error:
                    done, reason = [], str(error)
                undone += batch[len(done) :]
                for job, outcome in zip(batch, done, strict=False):
                    seconds[_cell(job)] = outcome.row.get("seconds", math.inf)
                    yield job, outcome
    if undone:
        limit = ", and no timeout can stop them" if any(job.timeout for job in undone) else ""
        progress.say(f"Workers cannot start ({reason}), so runs are done one by one{limit}.")
    return chain(undone, chain.from_iterable(batches))


def _batches(jobs: Iterator[Job], seconds: dict[_Pairing, float]) -> Iterator[list[Job]]:
    """Yield jobs one by one, but several seeds together where `seconds` shows that they are quick.

    Handing a job over takes about as long as the quickest runs. A plug-in's jobs always go alone,
    since any of them may hang, and would then hold back the outcomes of the others.
    """
    for cell, seeds in groupby(jobs, _cell):
        for first in seeds:
            pace = seconds.get(cell, math.inf) if first.method.is_built_in else math.inf
            n_more = int(_BATCH_SECONDS / max(pace, _LEAST_SECONDS))
            yield [first, *islice(seeds, n_more)]  # noqa: B031  # the loop goes on after these


def _cell(job: Job) -> _Pairing:
    return job.key[:2]
