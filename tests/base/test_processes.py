"""The one way to start processes, and the number of cores to start them on."""

import operator
import os
import sys
import time

import joblib
import pytest

from qarmine import processes, threads
from qarmine.processes import Process, ProcessError, ProcessPool, StartError, with_helpers


def test_a_death_costs_only_its_own_call():
    with ProcessPool(Process) as pool:
        lost, kept = pool.submit(os._exit, 3), pool.submit(abs, -2)
        with pytest.raises(ProcessError, match="exited with status 3"):
            lost.result()
        assert kept.result() == 2


def test_what_is_printed_is_no_answer(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('hello', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with ProcessPool(Process) as pool:
        assert pool.submit(print, "noise").result() is None


def test_leaving_a_pool_ends_a_busy_process():
    with ProcessPool(Process) as pool:
        process = pool.process()
        assert process.call(operator.call, os.getpid) != os.getpid()
        process.send(time.sleep, [600])
    assert not process.is_alive


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_a_program_that_never_answers_has_not_started(tmp_path, monkeypatch):
    (program := tmp_path / "host").write_text("#!/bin/sh\nsleep 600\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(processes, "_SECONDS_TO_GREET", 0.1)
    with ProcessPool(Process) as pool, pytest.raises(StartError):
        pool.submit(abs, 1).result()


@pytest.mark.parametrize(
    ("per_task", "on_node", "expected"),
    [("", "", 8), ("3", "6", 3), ("", "6", 6), ("64", "", 8), ("many", "", 8), ("0", "", 1)],
)
def test_cores_are_the_least_of_quota_and_allotment(monkeypatch, per_task, on_node, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)  # which reads the container's quota
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", per_task)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", on_node)
    assert threads.n_cores.__wrapped__() == expected


def test_helpers_share_the_work_and_what_they_fail_at_is_done_here():
    slow, here = "__import__('time').sleep(2)", f"__import__('os').getpid() == {os.getpid()}"
    parts = [slow, f"1 / ({here})", here]
    assert list(with_helpers(eval, parts, 1)) == [None, 1, False]
    assert list(with_helpers(eval, parts[1:], 0)) == [1, True]
