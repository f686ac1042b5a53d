import gc
import operator
import os
import threading
import time

import pytest

from qarmine.stats import assistants


def test_leaving_early_ends_every_assistant_quietly(monkeypatch):
    faults, before = [], set(threading.enumerate())
    monkeypatch.setattr(assistants, "n_threads", lambda: 2)
    monkeypatch.setattr(threading, "excepthook", faults.append)
    with assistants.assisted():
        assert assistants.by_assistant(operator.call, os.getpid) != os.getpid()
        assert list(assistants.with_assistants(abs, range(-5, 0))) == [5, 4, 3, 2, 1]
        next(assistants.with_assistants(time.sleep, [0, *[600] * 10]))
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert not faults


def test_work_that_an_assistant_fails_at_is_done_here(monkeypatch):
    monkeypatch.setattr(assistants, "n_threads", lambda: 2)
    with assistants.assisted():
        assert assistants.by_assistant(eval, f"1 / (__import__('os').getpid() == {os.getpid()})")
        with pytest.raises(ValueError, match="invalid literal"):
            assistants.by_assistant(int, "x")


def test_the_process_is_left_as_it_was_found(monkeypatch):
    monkeypatch.setattr(assistants, "n_threads", lambda: 1)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    before = gc.get_threshold(), dict(os.environ)
    with assistants.assisted():
        assert (gc.get_threshold(), dict(os.environ)) != before
    assert (gc.get_threshold(), dict(os.environ)) == before
