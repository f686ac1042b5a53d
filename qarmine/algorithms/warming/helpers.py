"""Other processes that compile what a first search will need next, while it compiles its start.

Each kernel is compiled by whichever process needs it first, and the others load it from the cache.
So a helper that dies, or never starts, costs only time.
"""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from qarmine.compiling.cache_folder import cache_folder, cache_problem
from qarmine.processes import Process, ProcessPool
from qarmine.threads import n_threads


@contextmanager
def helpers_for(names: Sequence[str], *, is_thorough: bool = False) -> Iterator[Callable[[], None]]:
    """Have other processes compile these algorithms, until the block ends.

    They start only once there is work: when the cache is empty, when this process compiles, or when
    any thread calls the function that the block is given.
    """
    most_helpers, once = len(names) + 1, threading.Lock()

    def start() -> None:
        if names and once.acquire(blocking=False) and cache_problem() is None:
            n_helpers = min(n_threads() - 1, most_helpers)
            for number in range(n_helpers):
                pool.submit(partial(_help, names, is_thorough, n_helpers), number)

    with ProcessPool(Process, most_helpers) as pool:
        if not any(cache_folder().glob("*")):
            start()
        # The helpers need not wait for this import.
        from qarmine.compiling.stopwatch import on_first_compile

        with on_first_compile(start):
            yield start


def _help(names: Sequence[str], is_thorough: bool, n_helpers: int, number: int) -> None:
    gc.disable()  # imports and the compiler make millions of objects, and keep most
    from qarmine.algorithms.warming import lend_a_hand

    lend_a_hand(names, is_thorough, number, n_helpers)
