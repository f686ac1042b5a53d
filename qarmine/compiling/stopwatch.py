"""Timing a run without the time that numba spends compiling or loading code."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from numba.core import event


class _Pauses(event.Listener):
    """Calls `before` and `after` around the outermost of some nested pauses."""

    def __init__(self, before: Callable[[], None], after: Callable[[], None], depth: int) -> None:
        self._before, self._after, self._depth = before, after, depth

    def on_start(self, _: object = None) -> None:
        self._depth += 1
        if self._depth == 1:
            self._before()

    def on_end(self, _: object = None) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._after()


class Stopwatch:
    """Counts the seconds inside `running`, less those inside `paused` or the compiler."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._pauses = _Pauses(self._stop, self._resume, depth=1)  # still until `running`

    @contextmanager
    def running(self) -> Iterator[None]:
        # A full garbage collection walks every loaded module, which takes longer than many runs.
        young, middle, old = gc.get_threshold()
        gc.set_threshold(young, middle, 2**30)
        self._pauses.on_end()
        try:
            with event.install_listener("numba:compiler_lock", self._pauses):
                yield
        finally:
            self._pauses.on_start()
            gc.set_threshold(young, middle, old)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses.on_start()
        try:
            yield
        finally:
            self._pauses.on_end()

    def _stop(self) -> None:
        self.seconds += time.perf_counter() - self._resumed

    def _resume(self) -> None:
        self._resumed = time.perf_counter()


def around_compiler(
    before: Callable[[], None], after: Callable[[], None]
) -> AbstractContextManager:
    """Call `before` and `after` whenever the block compiles or loads code."""
    return event.install_listener("numba:compiler_lock", _Pauses(before, after, depth=0))


class _FirstCompile(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce: Callable[[], None] | None = announce

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__
        # Objectives never reach a cache, and a plug-in's own functions need not.
        if self._announce and module.startswith("qarmine.") and not module.endswith(".callbacks"):
            self._announce()
            self._announce = None

    def on_end(self, _: object) -> None:
        """Only the start is of interest."""


def on_first_compile(announce: Callable[[], None]) -> AbstractContextManager:
    """Call `announce` when the block first compiles something that the cache does not hold."""
    return event.install_listener("numba:compile", _FirstCompile(announce))
