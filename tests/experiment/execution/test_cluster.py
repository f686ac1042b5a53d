import json
import pickle
import sys
from pathlib import Path

import distributed
import pytest

from qarmine.experiment import methods
from qarmine.experiment.definition.spec import AlgorithmEntry

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def address(lab):
    return start_scheduler(lab)


def start_scheduler(lab, *options):
    file = Path("scheduler.json")
    lab.start(
        "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, *options, module="dask"
    )
    lab.wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def start_worker(lab, address, *options):
    """Start it in a folder of its own, where the experiment's relative paths lead nowhere."""
    Path("elsewhere").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("elsewhere")
        arguments = address, *LOOPBACK, "--nthreads", 1, "--no-nanny", *options
        return lab.start("worker", *arguments, module="dask")


def test_losing_the_last_worker_is_said_and_changes_no_result(lab, address):
    lab.write("t.csv", "alcohol,cultivar\n" + "".join(f"{i},{i // 10}\n" for i in range(30)))
    source = Path(__file__).parents[3] / "qarmine" / "miners" / "baseline" / "random.py"
    lab.write("beside.py", source.read_text(encoding="utf-8"))
    lab.write("ours.py", "from beside import Parameters, search")
    lab.plugin("while not os.path.exists('go'): pathlib.Path('busy').touch(); time.sleep(0.02)")
    datasets = "wine, {path: t.csv, types: {cultivar: nominal}}"
    lab.study(datasets, f"{lab.quick}, {{name: ours.py, max_evaluations: 900}}, mine.py", 12)
    Path("go").touch()
    lab.run("--output", "local")

    runner = lab.start("run", "study.yaml", "--scheduler", address)
    waits = (line for line in runner.stdout if line.startswith("Waiting for a worker"))
    next(waits)
    worker = start_worker(lab, address)
    lab.wait_until(Path("elsewhere/busy").exists)
    worker.kill()
    next(waits)
    Path("elsewhere/go").touch()
    start_worker(lab, address)
    assert runner.wait() == 0, runner.stdout.read()
    assert lab.digests() == lab.digests("local")


def test_a_worker_with_another_version_is_refused(lab, address):
    lab.study()
    start_worker(lab, address, "--preload", "import qarmine; qarmine.__version__ = 'old'")
    result = lab.run("--scheduler", address)
    assert (result.exit_code, "has qarmine version old" in result.stderr) == (2, True)


def certificates(lab, name):
    """Make a self-signed certificate, and give the options that name its files."""
    made = distributed.Security.temporary()
    cert = lab.write(f"{name}.pem", made.tls_client_cert)
    key = lab.write(f"{name}.key", made.tls_client_key)
    return "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key


def test_tls(lab):
    ours = certificates(lab, "ours")
    address = start_scheduler(lab, *ours)
    start_worker(lab, address, *ours)
    lab.study(seeds=1)
    assert address.startswith("tls://")
    for options, said in (
        ((), "give --tls-ca-file"),
        (certificates(lab, "others"), "certificate verify failed"),
        ((*ours[:-1], "study.yaml"), "the certificates and the key"),
    ):
        result = lab.run("--scheduler", address, *options)
        assert (result.exit_code, said in result.stderr) == (2, True), result.stderr
    assert lab.run("--scheduler", address.replace("tls", "tcp"), *ours).exit_code == 2
    assert lab.run("--scheduler", address, *ours).exit_code == 0
    assert lab.command("verify", lab.results, "--scheduler", address, *ours).exit_code == 0


def test_no_path_object_travels_to_a_worker_of_another_system(lab):
    (method,) = methods.resolve(AlgorithmEntry(name=lab.plugin("pass").name), lab.folder)
    assert b"pathlib" not in pickle.dumps(method).replace(
        method.code[method.record.label].source, b""
    )
    assert pickle.loads(pickle.dumps(method)).loaded[0].name == "mine"


def test_the_advice_on_dask_names_this_python_and_not_our_package(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    lab.study()
    said = lab.run("--scheduler", "tcp://127.0.0.1:1").stderr
    assert sys.executable in said
    assert said.endswith(' "dask[distributed]"\n')
