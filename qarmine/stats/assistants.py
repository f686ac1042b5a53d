"""Assistants: other processes that import a slow library and draw figures, to save time."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from typing import TypeVar

from qarmine.processes import Process, ProcessError, ProcessPool
from qarmine.threads import n_threads

Part = TypeVar("Part")
Result = TypeVar("Result")

_MOST_ASSISTANTS = 3
_BLAS_THREADS = "OPENBLAS_NUM_THREADS"
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's default is 700 or 2,000

_current: ContextVar[ProcessPool[Process] | None] = ContextVar("assistants", default=None)


@contextmanager
def assisted(*slow_modules: str) -> Iterator[None]:
    """Keep assistants during this block, of which the first starts to import `slow_modules`."""
    with _quick_imports():
        if n_threads() == 1:
            yield
            return
        with ProcessPool(Process, min(n_threads() - 1, _MOST_ASSISTANTS)) as assistants:
            earlier = _current.set(assistants)
            try:
                _offer(_import, slow_modules)
                yield
            finally:
                _current.reset(earlier)


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Avoid two costs of importing libraries, which takes most of a small report's time.

    The garbage collector would search the new modules again and again. And OpenBLAS, which comes
    with both NumPy and SciPy, would start threads that spin on the core of an assistant.
    """
    thresholds, is_users_choice = gc.get_threshold(), _BLAS_THREADS in os.environ
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault(_BLAS_THREADS, "1")
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if not is_users_choice:
            del os.environ[_BLAS_THREADS]


def by_assistant(work: Callable[[Part], Result], part: Part) -> Result:
    """Do work in an assistant, which has imported the slow modules, or here if none can."""
    return _collect(_offer(work, part), work, part)


def with_assistants(work: Callable[[Part], Result], parts: Sequence[Part]) -> Iterator[Result]:
    """Like `map`. This process starts at the first part, and any assistants at the last."""
    futures = [_offer(work, part) for part in reversed(parts)]
    for part, future in zip(parts, reversed(futures), strict=True):
        yield work(part) if future and future.cancel() else _collect(future, work, part)


def _offer(work: Callable[[Part], Result], part: Part) -> Future[Result] | None:
    assistants = _current.get()
    return assistants.submit(partial(_assist, work), part) if assistants else None


def _collect(future: Future[Result] | None, work: Callable[[Part], Result], part: Part) -> Result:
    """Wait for an assistant's result. Work that it fails at is done here, where errors show."""
    if future:
        with suppress(ProcessError):
            return future.result()
    return work(part)


def _assist(work: Callable[[Part], Result], part: Part) -> Result:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return work(part)


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)
