import json
from pathlib import Path

import pytest

pytest.importorskip("distributed")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def address(lab):
    file = Path("scheduler.json")
    lab.start("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, module="dask")
    lab.wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def start_worker(lab, address, *options):
    """Start it in a folder of its own, where the experiment's relative paths lead nowhere."""
    Path("elsewhere").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("elsewhere")
        arguments = address, *LOOPBACK, "--nthreads", 1, "--no-nanny", *options
        return lab.start("worker", *arguments, module="dask")


def test_losing_a_worker_changes_no_result(lab, address):
    lab.write("t.csv", "x,y\n" + "".join(f"{i},{i // 3}\n" for i in range(30)))
    source = Path(__file__).parents[2] / "qarmine" / "algorithms" / "random.py"
    lab.write("ours.py", source.read_text(encoding="utf-8"))
    lab.study("wine, t.csv", f"{lab.quick}, {{name: ours.py, max_evaluations: 900}}", 40)
    lab.run("--output", "local")

    doomed, _ = start_worker(lab, address), start_worker(lab, address)
    runner = lab.start("run", "study.yaml", "--scheduler", address)
    lab.wait_until(lambda: len(lab.run_files()) > 10 or runner.poll() is not None)
    doomed.kill()
    said = runner.communicate()[0]
    assert runner.returncode == 0, said
    assert lab.digests() == lab.digests("local")


def test_a_worker_with_another_version_is_refused(lab, address):
    lab.study()
    start_worker(lab, address, "--preload", "import qarmine; qarmine.__version__ = 'old'")
    result = lab.run("--scheduler", address)
    assert (result.exit_code, "has qarmine version old" in result.stderr) == (2, True)
