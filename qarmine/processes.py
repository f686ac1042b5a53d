"""Other Python processes. Every one that qarmine starts is a `Process` of a `ProcessPool`.

They are started by `subprocess`, and each has pipes of its own. `multiprocessing`, and loky and
Pebble which build on it, would import files from the current folder while they start, and cannot
be used inside a Dask worker. Their pools also need shared memory.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, Generic, Self, TypeVar, cast

from qarmine.threads import THREADS

Part = TypeVar("Part")
Result = TypeVar("Result")

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
_GREETING = f"qarmine on Python {sys.hexversion}\n".encode()
_SECONDS_TO_GREET = 60
_ONE_THREAD = dict.fromkeys(
    (THREADS, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
_PR_SET_PDEATHSIG = 1

_answers: IO[bytes]  # inside a process, the pipe to its parent


class ProcessError(Exception):
    """A process has ended before it answered."""


class StartError(ProcessError):
    """No process could be started, so none of the work was begun."""


class Process:
    """A Python that calls functions for one thread of this one. What it prints is discarded."""

    stderr: int | None = subprocess.DEVNULL

    def __init__(self) -> None:
        if hasattr(sys, "frozen") or not sys.executable:
            raise StartError("this program has no Python to start")
        try:
            self._child = subprocess.Popen(
                # -P keeps the current folder off the path, until our own path replaces it.
                [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr,
                env=_ONE_THREAD | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for this process, which then ends the others
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # so on Windows
            )
        except OSError as error:
            raise StartError(f"{sys.executable}: {error.strerror}") from None
        self._output = cast(IO[bytes], self._child.stdout)
        self._has_greeted = self.has_timed_out = False

    @property
    def is_alive(self) -> bool:
        return not self.has_timed_out and self._child.poll() is None

    def call(self, work: Callable[[Part], Result], part: Part) -> Result:
        """Have the process compute `work(part)`. An exception there ends the process."""
        self.send(work, [part])
        return self.receive()

    def send(self, work: Callable[[Part], object], parts: Sequence[Part]) -> None:
        """Have the process call `work` on each part in turn, and `tell` each result."""
        if not self._has_greeted:
            if not self._within(_SECONDS_TO_GREET, lambda: _GREETING in self._output):
                self.close()
                raise StartError(f"{sys.executable} does not start as this Python")
            self._has_greeted = True
        with suppress(OSError):  # `receive` says how the process has ended
            _write(cast(IO[bytes], self._child.stdin), (work, parts))

    def receive(self, seconds: float | None = None) -> Any:
        """Wait for what the process tells next. After `seconds`, kill it: a `TimeoutError`."""
        try:
            return self._within(seconds, lambda: pickle.load(self._output))
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
        if self.has_timed_out:
            raise TimeoutError
        if (code := self._child.returncode) >= 0:
            raise ProcessError(f"exited with status {code}")
        hint = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
        raise ProcessError(f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}")

    def kill(self) -> None:
        """End the process, and any that it has started. Any thread may call this."""
        if sys.platform != "win32" and self._child.returncode is None:
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._child:  # closes the pipes and waits
            pass

    def _within(self, seconds: float | None, read: Callable[[], Result]) -> Result:
        if seconds is None:
            return read()
        timer = threading.Timer(seconds, self._time_out)
        timer.start()
        try:
            return read()
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self.has_timed_out = True
        self.kill()


Kind = TypeVar("Kind", bound=Process)


class ProcessPool(Generic[Kind]):
    """Threads that each have a process. Leaving a `with` block kills those, whatever they do."""

    def __init__(self, kind: type[Kind], size: int = 1) -> None:
        self._kind, self._threads = kind, ThreadPoolExecutor(size)
        self._by_thread: dict[int, Kind] = {}
        self._lock, self._is_closed = threading.Lock(), False

    def process(self) -> Kind:
        """Give the calling thread's process, which is started at first and after a death."""
        thread = threading.get_ident()
        with self._lock:
            if self._is_closed:
                raise StartError("the pool is closed")
            if thread not in self._by_thread or not self._by_thread[thread].is_alive:
                self._by_thread[thread] = self._kind()
            return self._by_thread[thread]

    def submit(self, work: Callable[[Part], Result], part: Part) -> Future[Result]:
        """Have the next free process compute `work(part)`. The future may hold a `ProcessError`."""
        return self.in_thread(lambda: self.process().call(work, part))

    def in_thread(self, talk: Callable[[], Result]) -> Future[Result]:
        """Have the next free thread call a function, which may talk to its `process`."""
        try:
            return self._threads.submit(talk)
        except RuntimeError as error:  # a limit on processes counts threads too
            refused: Future[Result] = Future()
            refused.set_exception(StartError(str(error)))
            return refused

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for process in self._by_thread.values():
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._by_thread.values():
            process.close()


def with_helpers(
    work: Callable[[Part], Result], parts: Sequence[Part], n_helpers: int
) -> Iterator[Result]:
    """Like `map`. This process starts at the first part, and the helpers at the last.

    A part that a helper fails at is done here, where an error shows.
    """
    if n_helpers < 1:
        yield from map(work, parts)
        return
    with ProcessPool(Process, n_helpers) as pool:
        futures = [pool.submit(work, part) for part in reversed(parts)]
        for part, future in zip(parts, reversed(futures), strict=True):
            yield work(part) if future.cancel() or future.exception() else future.result()


def tell(message: object) -> None:
    """Inside a process, send something for its parent to `receive`."""
    sys.stdout.flush()
    _write(_answers, message)


def _write(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """Be a process: do what the parent sends, and end with the parent, even in mid-work."""
    global _answers
    if sys.platform == "linux":  # this also stops compiled code, which no thread can interrupt
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    pipe, _answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the work prints goes to standard error
    orders: SimpleQueue[Any] = SimpleQueue()

    def read() -> None:
        try:
            while True:
                orders.put(pickle.load(pipe))
        finally:
            os._exit(1)

    threading.Thread(target=read, daemon=True).start()
    _answers.write(b"\n" + _GREETING)  # on a line of its own, whatever Python printed at its start
    _answers.flush()
    while True:
        work, parts = orders.get()
        for part in parts:
            tell(work(part))
