"""Results that version 0.1.0 wrote, in `released/`, where only `gaps.csv` has blanks."""

import shutil
from pathlib import Path

import pytest

import qarmine
from qarmine.algorithms.registry import find_algorithm
from qarmine.store.folder import ResultsFolder
from qarmine.store.runfile import read_row

BLANKS = "has blanks, and a rule is now judged on its filled rows"


@pytest.fixture
def old(lab):
    shutil.copytree(Path(__file__).with_name("released"), lab.folder, dirs_exist_ok=True)
    return {(row["dataset"], row["algorithm"]): row for row in lab.rows()}


def test_they_open_whole(lab, old):
    folder = ResultsFolder(lab.results)
    for row in old.values():
        assert read_row(folder.run_file(row["run"]))["digest"] == row["digest"]
        assert len(folder.read_rules(row["run"])) == int(row["rules"])
        assert len(qarmine.score("gaps.csv", folder.run_file(row["run"]))) == int(row["rules"])
    assert lab.command("stats", lab.results).exit_code == 0
    assert (lab.results / "stats" / "report.html").exists()


def test_resuming_redoes_the_runs_on_blanks_and_of_revised_miners(lab, old):
    said = lab.run().stderr
    assert f"gaps {BLANKS}" in said
    assert f"tested {BLANKS}" in said
    new = {(row["dataset"], row["algorithm"]): row for row in lab.rows()}
    kept = {key for key in old if new[key]["run"] == old[key]["run"]}
    unrevised = [name for name in ("sieve", "random") if find_algorithm(name).revision == "1"]
    assert kept == {("full", name) for name in unrevised}
    added = dict.fromkeys(["tautologies", "information", "test_information", "machine"], "")
    assert new["full", "random"] == old["full", "random"] | added
    assert new["tested", "random"]["test_lift"] != old["tested", "random"]["test_lift"]
    assert "6 already done" in lab.run().stderr
    assert lab.command("verify", lab.results, "-j1").exit_code == 0


def test_verify_names_the_blanks(lab, old):
    said = lab.command("verify", lab.results, "-j1").stdout
    assert f"Likely cause: gaps {BLANKS}\n" in said
    assert f"Likely cause: tested {BLANKS}\n" in said
    assert "full, random" not in said


def test_verify_names_a_revision_that_dropped_a_parameter(lab, old):
    manifest, table = lab.results / "experiment.yaml", lab.results / "runs.csv"
    text = manifest.read_text().replace("revision: '1'", "revision: '0'", 1)
    manifest.write_text(text.replace("top: 10", "gone: 10"))
    table.write_text(table.read_text().replace(old["full", "sieve"]["digest"], "0" * 16))
    said = lab.command("verify", lab.results, "-j1").stdout
    assert "Likely cause: the code of sieve changed (revision 0 to" in said


def test_they_are_not_joined_with_new_runs_on_blanks(lab, old):
    lab.run("--output", "new")
    result = lab.command("stats", lab.results, "new", "--join")
    assert result.exit_code == 2
    assert "the blanks of dataset 'gaps' were not counted as in an earlier" in result.stderr


def test_verify_knows_their_columns_and_ids(lab, old):
    assert "edited" not in lab.command("verify", lab.results, "-j1").stdout
    table = lab.results / "runs.csv"
    table.write_text(table.read_text().replace(",test_lift,", ",other,"))
    assert "the column test_lift is missing" in lab.command("verify", lab.results, "-j1").stdout
