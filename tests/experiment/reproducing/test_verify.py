import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import qarmine
from qarmine.algorithms.registry import find_algorithm

ROOT = Path(__file__).parents[3]
TABLE = "x,y,z\n" + "".join(f"{i},{i * i % 7},{i // 4}\n" for i in range(40))


@pytest.fixture
def recorded(lab):
    lab.write("data/t.csv", TABLE)
    algorithms = "{name: random, max_evaluations: 500, sweep: {n_rules: [5, 9]}}"
    lab.study("{path: data/t.csv, drop: y, row_shares: 0.5}", algorithms, more="holdout: 0.25")
    lab.run()
    shutil.rmtree(lab.results / "runs")
    return lab.results


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_two_files_are_enough_and_hold_no_absolute_path(lab, recorded):
    assert str(lab.folder) not in (recorded / "experiment.yaml").read_text()
    result = lab.command("verify", recorded, "-j1")
    assert (result.exit_code, result.stdout) == (
        0,
        "Checked 8 of 8 runs: all the same as recorded.\n",
    )
    assert sorted(file.name for file in recorded.iterdir()) == ["experiment.yaml", "runs.csv"]
    shutil.copytree(recorded, "moved")
    result = lab.command("verify", "moved", "-j1", "--sample", 3, "--data-dir", "data")
    assert "Checked 3 of 8 runs: all the same" in result.stdout


@pytest.mark.parametrize("change", ["data", "parameters", "digest", "measure", "row"])
def test_a_difference_is_shown_with_its_likely_cause(lab, recorded, change):
    row, table = lab.rows()[0], recorded / "runs.csv"
    file, old, new, said = {
        "data": (Path("data/t.csv"), "5,4,1", "5,4,2", "the data of t changed"),
        "parameters": (recorded / "experiment.yaml", "n_rules: 5", "n_rules: 4", "the parameters"),
        "digest": (table, row["digest"], "0" * 16, "the code of random[n_rules=5] changed"),
        "measure": (table, row["lift"], "99", "lift was 99"),
        "row": (table, table.read_text().splitlines(True)[1], "", "seed 1: not in runs.csv"),
    }[change]
    edit(file, old, new)
    result = lab.command("verify", recorded, "-j1")
    assert result.exit_code == 1
    assert said in result.stdout


def test_a_plugin_is_found_again(lab):
    lab.plugin("pass", "miners/mine.py")
    lab.study(algorithms="miners/mine.py", seeds=1)
    lab.run()
    edit(Path("miners/mine.py"), "13 +", "12 +")
    assert "the code of mine changed (revision" in lab.command("verify", lab.results).stdout


def test_a_folder_without_results_is_wrong_input(lab):
    assert lab.command("verify", ".").exit_code == 2


def test_a_sample_of_the_reference_results_reproduces(lab):
    result = lab.command("verify", ROOT / "results" / "reference", "--sample", 8, "-j1")
    assert result.exit_code == 0, result.stdout


@pytest.mark.parametrize("change", ["doubled", "column", "held-out column", "run", "no run"])
def test_an_edited_table_differs_even_outside_the_sample(lab, recorded, change):
    table = pd.read_csv(recorded / "runs.csv", dtype=str)
    edited, said = {
        "doubled": (pd.concat([table[-1:].assign(lift="9"), table]), "has 2 rows"),
        "column": (table.drop(columns="netconf"), "the column netconf is missing"),
        "held-out column": (table.drop(columns="test_lift"), "the column test_lift is missing"),
        "run": (table.assign(run=[*table.run[:-1], table.run[0]]), f"run is {table.run[0]}, not"),
        "no run": (table.assign(run=[*table.run[:-1], ""]), "run is empty"),
    }[change]
    edited.to_csv(recorded / "runs.csv", index=False)
    result = lab.command("verify", recorded, "-j1", "--sample", 1)
    assert (result.exit_code, said in result.stdout) == (1, True)


def test_a_record_is_judged_by_the_columns_and_revision_of_its_own_version(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("qarmine.store.table.DETAILS", ())
        earlier = replace(find_algorithm("random"), revision="0")
        patch.setattr("qarmine.experiment.methods.find_algorithm", lambda name: earlier)
        lab.study()
        lab.run()
    assert "tiny_share" not in lab.rows()[0]
    assert lab.command("verify", lab.results, "-j1").exit_code == 0


def test_a_data_folder_that_the_run_had_is_asked_for(lab):
    head = "@relation wine\n@attribute a real [0, 9]\n@attribute b real [0, 9]\n@data\n"
    other = lab.write("other/wine.dat", head + "1,2\n2,3\n3,5\n4,4\n").parent
    qarmine.run(lab.study(), output=lab.results, jobs=1, data_dir=other)
    assert "If `run` took wine from --data-dir" in lab.command("verify", lab.results, "-j1").stdout
    assert lab.command("verify", lab.results, "-j1", "--data-dir", other).exit_code == 0
