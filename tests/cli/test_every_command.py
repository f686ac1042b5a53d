import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from qarmine.cli import main
from qarmine.cli.output import show_notes


@pytest.mark.parametrize("arguments", ["inspect data.csv", "algorithms nigar", "datasets list"])
def test_an_output_that_lacks_a_letter_is_no_error(tmp_path, arguments):
    (tmp_path / "data.csv").write_text("温度,y\n1,2\n3,5\n", "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "qarmine", *arguments.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp437"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_mistyped_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["stat", "results"])
    assert result.stderr == "error: unknown command 'stat'; did you mean 'stats'?\n"
    assert result.exit_code == 2


@pytest.mark.parametrize(
    ("error", "status", "n_lines"), [(KeyboardInterrupt, 130, 0), (MemoryError, 1, 1)]
)
def test_stopping_midway_takes_a_line_at_most(monkeypatch, error, status, n_lines):
    def stop(*arguments, **options):
        raise error

    monkeypatch.setattr("qarmine.algorithms.mining.mine_dataset", stop)
    result = CliRunner().invoke(main, ["mine", "wine"])
    assert (result.exit_code, result.stderr.count("\n")) == (status, n_lines)


def test_the_synthetic_dataset_is_listed():
    assert "\nasd " in CliRunner().invoke(main, ["datasets", "list"]).stdout


def test_init_takes_the_name_of_a_file(tmp_path):
    file = tmp_path / "new" / "study.yaml"
    assert CliRunner().invoke(main, ["init", str(file)]).exit_code == 0
    assert 'name: "study"' in file.read_text("utf-8")


def test_verify_says_that_a_folder_holds_no_results(tmp_path):
    result = CliRunner().invoke(main, ["verify", str(tmp_path)])
    assert (result.exit_code, "not a results folder" in result.stderr) == (2, True)


def test_help_cuts_no_summary_short_and_lists_reading_options_apart():
    for group in ([], ["datasets"]):
        assert "..." not in CliRunner().invoke(main, [*group, "-h"]).stdout.split("Commands:")[1]
    own, reading = CliRunner().invoke(main, ["mine", "-h"]).stdout.split("Reading DATA:")
    assert "Options:\n  -a, --algorithm" in own
    assert ("--target" in own, "--sheet" in own, "--sheet" in reading) == (True, False, True)


def test_the_same_note_on_many_columns_is_cut_short(capsys):
    show_notes(
        [*(f"column 'q {n}' holds NA, which is read as missing" for n in range(50)), "other"]
    )
    *shown, other, more = capsys.readouterr().err.splitlines()
    assert (len(shown), other) == (5, "note: other")
    assert more == "note: and 45 more like 'column ... holds NA, ...'"
