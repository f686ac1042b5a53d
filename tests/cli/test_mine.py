import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from qarmine.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    file = tmp_path / "data.csv"
    rows = (
        f"{i},7,{i % 10},{'sí' if i % 10 < 4 or i % 19 == 9 else 'no'},{i * i % 7}"
        for i in range(100)
    )
    file.write_text("\n".join(["id,k,año,y,z", *rows]), "utf-8")
    return file


def test_the_default_output_explains_itself_and_can_be_scored(data, tmp_path):
    mined = run("mine", data, "--target", "y", "--antecedent", "año", "--max-length", 2)
    assert "año <= 3 -> y = sí\n   40 of 40 rows (100%), against 45% overall\n" in mined.stdout
    (tmp_path / "rules").write_text(mined.stdout, "utf-8")
    scored = run("score", data, tmp_path / "rules")
    assert scored.stdout.splitlines()[-1] == mined.stdout.splitlines()[-1]
    assert "if these rows played no part in finding it" in scored.stdout


def test_a_constant_target_is_refused(data):
    result = run("mine", data, "--target", "k")
    assert (result.exit_code, "'k' is the same in every row" in result.stderr) == (2, True)


def test_other_miners_name_suspect_columns(data):
    result = run("mine", data, "-a", "apriori", "--top", 25)
    assert "left out 'id', which is an identifier\nnote: 'k' is constant" in result.stderr
    assert result.stdout.count(" -> ") == 25


@pytest.mark.parametrize("algorithm", ["sieve", "apriori"])
def test_notes_are_few_on_a_wide_table(tmp_path, algorithm):
    file = tmp_path / "wide.csv"
    rows = (f"{i % 2},{i % 3}" + ",1" * 200 for i in range(30))
    file.write_text("\n".join([",".join(f"c{i}" for i in range(202)), *rows]))
    result = run("mine", file, "-a", algorithm, "--max-length", 2)
    assert (result.exit_code, "195 more" in result.stderr) == (0, True)
    assert result.stderr.count("note:") < 10


def test_no_rules_is_no_error(tmp_path):
    plot = tmp_path / "rules.png"
    result = run(
        *("mine", "wine", "-a", "eclat", "--set", "min_support=0.99"),
        *("--format", "json", "--plot", plot),
    )
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"rules": []})
    assert result.stderr.count("no rules:") == 1
    assert not plot.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set seed=3", "write --seed 3"),
        ("--set data=3", "unknown parameter 'data'"),
        ("--set alpha", "NAME=VALUE"),
        ("-a mopnar --max-length 3", "mopnar has no parameter max_length"),
        ("--consequent prolin", "did you mean 'proline'"),
        ("--plot rules.bmp", ".png, .pdf or .svg"),
        ("--output rules.docx", "cannot tell the format"),
        ("--output nowhere/rules.csv", "no folder"),
    ],
)
def test_wrong_options(options, message):
    result = run("mine", "wine", *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_output_takes_its_format_from_the_name_and_spares_the_inputs(data, tmp_path):
    rules, before = tmp_path / "rules.json", data.read_bytes()
    assert run("mine", data, "--output", rules).stdout == ""
    assert run("mine", data, "--output", tmp_path / ".." / tmp_path.name / data.name).exit_code == 2
    assert run("score", data, rules, "--output", rules).exit_code == 2
    assert json.loads(rules.read_text())["rules"]
    assert data.read_bytes() == before


def test_a_plain_run_prints_utf8_and_imports_no_heavy_library(data):
    script = (
        "import sys; from qarmine.cli import main; main(standalone_mode=False);"
        "assert not {'pandas', 'matplotlib', 'scipy.stats'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "mine", data, "-a", "apriori"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert "y = sí" in done.stdout.decode()


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "qarmine", "mine", "wine", "-a", "apriori"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_a_format_without_fuzzy_rules_is_refused_before_the_data_is_read(tmp_path):
    (tmp_path / "empty.csv").write_text("")
    result = run("mine", tmp_path / "empty.csv", "-a", "alcalaetal", "--format", "sql")
    assert "sql cannot hold fuzzy rules" in result.stderr
