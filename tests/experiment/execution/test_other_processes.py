"""Commands that start other processes: in a folder of Python files, and where none can start."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import qarmine
from qarmine.algorithms.warming import helpers
from qarmine.experiment.definition.spec import read_experiment
from qarmine.experiment.execution import cluster
from qarmine.experiment.plan import make_plan
from qarmine.processes import ProcessPool
from qarmine.stats.figures import canvas

SCORES = "dataset,a,b,c\n" + "".join(f"d{i},{i},{i + 2},{i * i % 7}\n" for i in range(8))

# Like the installed command, but with no guard, and on a system without shared memory.
SCRIPT = """\
    import _multiprocessing, sys
    print("the script runs", file=sys.stderr)

    class SemLock(_multiprocessing.SemLock):
        def __new__(*_, **__):
            raise OSError(30, "Read-only file system")

    _multiprocessing.SemLock = SemLock
    if "stats" in sys.argv:
        from qarmine.stats.figures import canvas
        canvas._SHEETS_FOR_A_HELPER = 1
    from qarmine.cli import main
    main()
    """


def test_from_a_cold_cache_no_file_of_the_folder_is_run_and_nothing_is_done_twice(lab):
    lab.study(seeds=4, more="timeout: 60")
    lab.run("--output", "usual")
    lab.write("scores.csv", SCORES)
    script, ran = lab.write("bin/script.py", SCRIPT), lab.folder / "ran"
    for name in {*sys.stdlib_module_names, "numpy", "qarmine", "sitecustomize"}:
        lab.write(f"{name}.py", f"open({str(ran)!r}, 'a').write('{name} ')")
    settings = {
        "PYTHONPATH": str(Path(qarmine.__file__).parents[1]),
        "NUMBA_CACHE_DIR": str(lab.folder / "cache"),
        "NUMBA_DEBUG_CACHE": "1",
        "QARMINE_THREADS": "2",
    }

    def said(words):
        command = [sys.executable, script, *words.split()]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert not ran.exists(), ran.read_text()
        assert (done.returncode, done.stderr.count("the script runs")) == (0, 1), done.stderr
        assert "Warning" not in done.stderr
        assert "cannot start" not in done.stderr
        return done.stdout + done.stderr

    cold = said("run study.yaml -j 2")
    assert lab.digests() == lab.digests("usual")
    assert cold.count("Compiling") == 1
    assert cold.count("data saved") <= len(list(Path("cache").rglob("*.nbc")))
    assert "Compiling" not in said("verify results/study -j 2")
    said("mine wine -a random")
    said("stats scores.csv")


def refusing(error):
    def refuse(*_, **__):
        raise error

    return refuse


NO_FORK = refusing(BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable"))
OBSTACLES = {
    "no Python": (sys, "executable", None),
    "a missing Python": (sys, "executable", "missing/python"),
    "another program": (sys, "executable", shutil.which("false")),
    "a frozen program": (sys, "frozen", True),
    "no fork": (subprocess.Popen, "__init__", NO_FORK),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_work_goes_on_where_no_process_can_start(lab, monkeypatch, obstacle):
    def said(words):
        result = lab.command(*words.split())
        assert result.exit_code == 0, result.output
        return result

    lab.study(seeds=7)
    lab.run("--output", "usual")
    lab.write("scores.csv", SCORES)
    rules, report = said("mine wine -a random").stdout, said("stats scores.csv").stdout
    shutil.rmtree("scores-stats")

    monkeypatch.setenv("QARMINE_THREADS", "2")
    monkeypatch.setattr(helpers, "cache_folder", lambda: Path("empty"))  # so helpers are wanted
    monkeypatch.setattr(canvas, "_SHEETS_FOR_A_HELPER", 1)
    monkeypatch.setattr(*OBSTACLES[obstacle], raising=False)
    assert said("mine wine -a random").stdout.splitlines()[1:] == rules.splitlines()[1:]
    assert said("stats scores.csv").stdout == report
    said("compile random")
    lab.study(seeds=7, more="timeout: 60")
    assert said("run study.yaml -j 2").stderr.count("one by one, and no timeout can stop") == 1
    assert lab.digests() == lab.digests("usual")
    assert "Checked 7 of 7" in said("verify results/study -j 2").stdout


def test_runs_go_on_where_no_thread_can_start(lab, monkeypatch):
    lab.study()
    monkeypatch.setattr(threading.Thread, "start", refusing(RuntimeError("can't start new thread")))
    assert (lab.run("--jobs", 2).exit_code, len(lab.rows())) == (0, 2)


def test_runs_go_on_when_a_dead_worker_cannot_be_replaced(lab, monkeypatch):
    start = subprocess.Popen.__init__

    def start_once(*arguments, **options):
        monkeypatch.setattr(subprocess.Popen, "__init__", NO_FORK)
        start(*arguments, **options)

    lab.plugin(f"problem.seed == 2 and os.getpid() != {os.getpid()} and os._exit(3)")
    lab.study(algorithms="mine.py", seeds=6)
    monkeypatch.setattr(subprocess.Popen, "__init__", start_once)
    lab.run()
    assert [row["status"] for row in lab.rows()] == ["ok", "lost", *["ok"] * 4]


def test_a_dask_worker_that_can_start_no_process_does_the_run_itself(lab, monkeypatch):
    file = lab.study(seeds=1)
    (job,) = make_plan(read_experiment(file), file)
    monkeypatch.setattr(cluster, "_workers", ProcessPool(cluster.Worker))
    monkeypatch.setattr(sys, "executable", None)
    assert cluster._perform(qarmine.__version__, *job).row["status"] == "ok"
