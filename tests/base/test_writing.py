"""Every way to write a file is aimed at every kind of input, and the input survives."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import qarmine
from qarmine.cli import main
from qarmine.writing import new_folders, write_file, write_files

RULE = "a >= 10 -> b >= 20"
TABLE = pd.DataFrame({"a": range(40), "b": range(0, 80, 2), "c": list("xy") * 20})
PLUGIN = """import beside
from qarmine import Condition, Rule

def search(problem, params):
    return [Rule([Condition("b", [(20, None)])], [Condition("c", values="x")])]
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs Unix's signals and limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv", index=False)
    Path("lake").mkdir()
    TABLE.to_parquet("lake/part-0.parquet")
    Path("rules.txt").write_text(RULE)
    Path("miner.py").write_text(PLUGIN)
    Path("beside.py").write_text("# imported by the plug-in\n")
    Path("link.csv").symlink_to("data.csv")
    Path("shore").symlink_to("lake")
    for ending in ("png", "svg"):  # data may have any name
        TABLE.to_csv(f"data.{ending}", index=False)
    return tmp_path


def contents():
    return {file: file.is_file() and file.read_bytes() for file in Path().rglob("*")}


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def assert_refused(line, reason=("must not be replaced", "read as one table")):
    before = contents()
    result = command(line)
    assert (result.exit_code, contents()) == (2, before)
    assert any(words in result.stderr.splitlines()[-1] for words in reason)


def python(program, **options):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, **options)


AIMS = [
    ("data.csv", "data.csv"),
    ("data.csv", "link.csv"),
    ("link.csv", "lake/../data.csv"),
    ("lake", "lake/part-0.parquet"),
    ("lake", "lake/new.csv"),
    ("lake", "shore/new.csv"),
]


@pytest.mark.parametrize(("data", "output"), AIMS)
@pytest.mark.parametrize("line", ["mine {} --format csv", "score {} rules.txt --format csv"])
def test_rules_are_not_written_over_data(line, data, output):
    assert_refused(f"{line.format(data)} -o {output}")


@pytest.mark.parametrize(("data", "output"), AIMS)
def test_marks_are_not_written_over_data(data, output):
    assert_refused(f"apply {data} rules.txt -o {output}")


@pytest.mark.parametrize(
    "line",
    [
        "mine data.png --plot data.png",
        "mine data.svg -a fuzzy-apriori --plot-labels data.svg",
        "score lake rules.txt --plot lake/rules.png",
        "score data.csv rules.txt -o rules.txt",
        "score data.csv rules.txt --labels link.csv --format csv -o link.csv",
        "apply lake link.csv -o data.csv",
        "mine data.csv -a miner.py --format text -o miner.py",
        "mine data.csv -a miner.py --format text -o beside.py",
    ],
)
def test_no_other_input_of_a_command_is_replaced(line):
    assert_refused(line)


@pytest.mark.parametrize(("data", "output"), AIMS)
def test_nor_does_python_write_over_data(data, output, monkeypatch):
    found = qarmine.mine(qarmine.read_dataset(data), "eclat", types={"a": "real"})
    other = qarmine.mine(TABLE, "eclat", types={"a": "real"})
    before, output = contents(), Path(output).absolute()
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir("/")
        derived = found[:1], found.sort(), other + found, qarmine.score(TABLE, found)
        for rules in (found, *derived):
            with pytest.raises(qarmine.InputError, match=r"was read|one table"):
                rules.save(output, "csv")
    assert contents() == before


def test_nor_over_rules_and_plug_ins_nor_with_a_picture():
    before = contents()
    for write in (
        lambda: qarmine.score(TABLE, "rules.txt").save("rules.txt"),
        lambda: qarmine.mine(TABLE, "miner.py").save("beside.py", "text"),
        lambda: qarmine.score("data.png", RULE).plot("data.png"),
        lambda: qarmine.mine("data.svg", "fuzzy-apriori").plot_labels("data.svg"),
    ):
        with pytest.raises(qarmine.InputError, match="was read"):
            write()
    assert contents() == before


def test_rules_that_an_earlier_call_read_may_be_renewed():
    qarmine.score("data.csv", "rules.txt")
    qarmine.mine("data.csv", "eclat").save("rules.txt")
    assert Path("rules.txt").read_text() != RULE


@posix
@pytest.mark.parametrize(
    "line",
    [
        "mine - -o data.csv < data.csv",
        "apply - rules.txt -o link.csv < data.csv",
        "score data.csv /dev/stdin -o rules.txt < rules.txt",
        "apply data.csv rules.txt >> data.csv",
        "itemsets data.csv >> data.csv",
    ],
)
def test_redirected_files_are_known(line):
    before = contents()
    done = subprocess.run(f"{sys.executable} -m qarmine {line}", shell=True, capture_output=True)
    assert (done.returncode, b"was read" in done.stderr, contents()) == (2, True, before)


@posix
def test_standard_output_by_name_is_added_to():
    Path("log").write_text("earlier\n")
    line = "score data.csv rules.txt --format text -o /dev/stdout >> log"
    subprocess.run(f"{sys.executable} -m qarmine {line}", shell=True, check=True)
    assert Path("log").read_text() == f"earlier\n{RULE}\n"


def study(data, name="sales"):
    Path(f"{name}.yaml").write_text(f"datasets: [{data}]\nalgorithms: [miner.py]\nseeds: 1\n")


def test_a_pack_replaces_only_a_pack():
    with zipfile.ZipFile("sales.zip", "w") as archive:
        archive.write("data.csv")
    Path("other.zip").write_bytes(Path("sales.zip").read_bytes())
    Path("notes.zip").write_text("no archive")
    study("sales.zip")
    assert command("run sales.yaml --jobs 1").exit_code == 0
    for output in ("", "-o other.zip", "-o notes.zip"):
        assert_refused(f"pack results/sales {output}", ["not a pack"])
    assert [command("pack results/sales -o pack.zip").exit_code for _ in range(2)] == [0, 0]


def test_an_experiment_writes_nothing_into_its_table():
    study("lake")
    assert_refused("run sales.yaml -o lake/results")
    assert command("run sales.yaml --jobs 1").exit_code == 0
    assert_refused("pack results/sales -o lake/pack.zip")
    assert_refused("stats results/sales -o lake/stats")
    with pytest.raises(qarmine.InputError, match="one table"):
        qarmine.compare("results/sales").save("lake")


def test_an_experiment_on_its_own_results_keeps_them():
    study("data.csv")
    assert command("run sales.yaml --jobs 1").exit_code == 0
    TABLE.to_csv("results/sales/runs.csv", index=False)
    study("results/sales/runs.csv")
    assert_refused("run sales.yaml")


def test_a_report_keeps_the_table_that_it_is_about():
    scores = "dataset,old,new\n" + "".join(f"d{n},{n},{2 * n + 1}\n" for n in range(6))
    Path("scores.csv").write_text(scores)
    assert command("stats scores.csv -o report").exit_code == 0
    Path("report/ranks.csv").write_text(scores)
    assert_refused("stats report/ranks.csv -o report")
    with pytest.raises(qarmine.InputError, match="was read"):
        qarmine.compare("report/ranks.csv").save("report")


def test_init_replaces_nothing():
    study("data.csv")
    assert_refused("init sales.yaml", ["already exists"])


def test_several_files_are_written_all_or_none():
    def failing():
        yield b"half"
        raise OSError(28, "No space left on device")

    before = contents()
    files = {Path("rules.txt"): [b"new"], Path("new/deep/file"): failing()}
    with pytest.raises(qarmine.InputError, match="No space"), new_folders(Path("new/deep")):
        write_files(files, inputs=())
    assert contents() == before


def test_a_read_only_file_stays(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # the tests may run as root
    with pytest.raises(qarmine.InputError, match="read-only"):
        write_file(Path("rules.txt"), [b"new"], inputs=())
    assert Path("rules.txt").read_text() == RULE


@posix
@pytest.mark.parametrize("ending", ["xlsx", "csv", "parquet"])
def test_a_full_disk_takes_one_line_and_leaves_nothing(ending, folder):
    pd.DataFrame({"a": range(20_000), "b": 1}).to_csv("long.csv", index=False)
    line = f"apply long.csv rules.txt -o marked.{ending}"
    assert command(line).exit_code == 0  # it compiles, and leaves a file that must stay whole
    before = contents()
    done = subprocess.run(
        f"ulimit -f 20; {sys.executable} -m qarmine {line}",
        shell=True,
        capture_output=True,
        env=os.environ | {"TMPDIR": str(folder)},
    )
    assert (done.returncode, done.stderr.count(b"\n"), contents()) == (2, 1, before)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_to_end_leaves_nothing(name, folder):
    before = contents()
    done = python(
        f"""if True:
        import signal, xlsxwriter, qarmine
        signal.signal(signal.{name}, signal.SIG_DFL)
        xlsxwriter.Workbook.close = lambda _: signal.raise_signal(signal.{name})
        qarmine.score("data.csv", "rules.txt").save("rules.xlsx")
        """,
        env=os.environ | {"TMPDIR": str(folder)},
    )
    assert (done.returncode, contents()) == (-getattr(signal, name), before)
