import random
import signal
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")

N_RUNS = 100


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_kills_lose_no_finished_run(lab):
    lab.study(seeds=N_RUNS)
    lab.run("--output", "whole")
    moments, kept = random.Random(1), {}
    for jobs in (1, 2, 1):
        runner = lab.start("run", "study.yaml", "--jobs", jobs)
        enough = min(len(kept) + 1, N_RUNS)
        lab.wait_until(lambda enough=enough: len(lab.run_files()) >= enough)
        time.sleep(moments.random() / 20)
        runner.kill()
        runner.wait()
        now = {file: file.read_bytes() for file in lab.run_files()}
        assert kept.items() <= now.items()
        kept = now
    assert f"{len(kept)} already done" in lab.run().stderr
    assert lab.digests() == lab.digests("whole")


@pytest.mark.parametrize("how", [signal.SIGINT, 9])
def test_workers_end_with_their_runner(lab, how):
    hang = "os.mkdir(f'pid{os.getpid()}'), sum(range(10**15))"  # never lets another thread run
    lab.plugin(f"problem.seed == 2 and ({hang})")
    lab.study(algorithms="mine.py")
    runner = lab.start("run", "study.yaml", "--jobs", 1)
    lab.wait_until(lambda: lab.run_files() and list(Path().glob("pid*")))
    runner.send_signal(how)
    (worker,) = Path().glob("pid*")
    lab.wait_until(lambda: not is_running(worker.name.removeprefix("pid")))
    if how == signal.SIGINT:
        assert runner.communicate()[0].endswith("run again to continue.\n")
        assert (runner.returncode, len(lab.rows())) == (130, 1)
