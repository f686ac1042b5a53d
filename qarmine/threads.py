"""The processor's cores, and threads on them for the parts of one large job."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

THREADS = "QARMINE_THREADS"
_WORTH_THREADS = 500_000  # cells; less work is done before a thread would help


@cache
def n_cores() -> int:
    """Count the cores that this process may use, within a container's quota or a SLURM job."""
    with warnings.catch_warnings(action="ignore"):  # joblib's own pools need shared memory
        from joblib import cpu_count

    allotted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    return min(cpu_count(), max(int(allotted), 1)) if allotted.isdecimal() else cpu_count()


def n_threads(n_cells: float = _WORTH_THREADS) -> int:
    """Say how many threads to use on a table of so many cells.

    A small one gets one thread, and any other one for each core, or as many as $QARMINE_THREADS
    says.
    """
    if n_cells < _WORTH_THREADS:
        return 1
    wanted = os.environ.get(THREADS, "")
    return max(int(wanted), 1) if wanted.isdecimal() else n_cores()


def in_threads(
    work: Callable[[Part], Result], parts: Iterable[Part], n_cells: float
) -> Iterator[Result]:
    """Map `work` over the parts of a table of so many cells, on threads if that is worth it.

    Results come in order, and few parts are begun ahead, so memory stays flat.
    """
    if (size := n_threads(n_cells)) == 1:
        yield from map(work, parts)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    begun: deque[Future[Result]] = deque()
    threads = ThreadPoolExecutor(size)
    try:
        for part in parts:
            begun.append(threads.submit(work, part))
            if len(begun) > 2 * size:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)


def ahead(parts: Iterator[Part]) -> Iterator[Part]:
    """Yield the parts of a large job, none of which is None, while a thread gets the next."""
    if n_threads() == 1:
        yield from parts
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = thread.submit(next, parts, None)
            yield part


def do_in_threads(work: Callable[[Part], object], parts: Iterable[Part], n_cells: float) -> None:
    """Do as `in_threads` does, for work that gives no result."""
    deque(in_threads(work, parts, n_cells), maxlen=0)
