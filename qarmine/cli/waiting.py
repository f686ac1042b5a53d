"""While the user waits: a progress bar, and a prompt answer to Ctrl-C."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from qarmine import progress

INTERRUPTED = 130  # the shell's exit status for Ctrl-C
_QUIET_SECONDS = 1.0  # before a step is shown
_FRAME_SECONDS = 0.2
_BAR_WIDTH = 16
_LINE_WIDTH = 44


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """End the process at Ctrl-C, even inside the compiler or a long kernel.

    Python would wait for those to return. Nothing may be written to a file meanwhile.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    # Python writes a signal's number here at once, even while it cannot run a handler.
    signals, listener = socket.socketpair()
    signals.setblocking(False)

    def watch() -> None:
        with listener:
            while number := listener.recv(1):
                if number[0] == signal.SIGINT:
                    os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    previous = signal.set_wakeup_fd(signals.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signals.close()


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show each step that takes a while, if standard error is a terminal."""
    earlier = progress.display.set(_ProgressBar() if sys.stderr and sys.stderr.isatty() else None)
    try:
        yield
    finally:
        progress.display.reset(earlier)


class _ProgressBar:
    """One line for the innermost step. A thread draws it, so it moves while a kernel runs."""

    def __init__(self) -> None:
        self._steps: list[tuple[str, float | None]] = []
        self._has_ended = threading.Event()

    def begin(self, title: str) -> None:
        self._steps.append((title, None))
        if len(self._steps) == 1:
            self._has_ended.clear()
            self._drawer = threading.Thread(target=self._draw, daemon=True)
            self._drawer.start()

    def advance(self, share: float) -> None:
        if self._steps:
            self._steps[-1] = self._steps[-1][0], min(share, 1)

    def end(self) -> None:
        if len(self._steps) == 1:
            self._has_ended.set()
            self._drawer.join()
        self._steps.pop()

    def _draw(self) -> None:
        """Redraw the line until the step ends. The cursor stays at its start, for any message."""
        start = time.monotonic()
        if self._has_ended.wait(_QUIET_SECONDS):
            return
        while not self._has_ended.is_set():
            title, share = self._steps[-1]
            bar = ""
            if share is not None:
                bar = f"[{'#' * int(share * _BAR_WIDTH):{_BAR_WIDTH}}] {share:.0%}, "
            line = f"{title}: {bar}{time.monotonic() - start:.0f} s"
            click.echo(f"{line:{_LINE_WIDTH}}\r", nl=False, err=True)
            self._has_ended.wait(_FRAME_SECONDS)
        click.echo(f"{'':{_LINE_WIDTH}}\r", nl=False, err=True)
