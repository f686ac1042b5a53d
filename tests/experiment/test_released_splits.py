"""Results in `released_splits/`, from a version that split the duplicates of `twice.csv` up."""

import shutil
from pathlib import Path

import pytest

import qarmine


@pytest.fixture(params=["holdout", "folds"])
def old(lab, request):
    shutil.copytree(Path(__file__).with_name("released_splits"), lab.folder, dirs_exist_ok=True)
    shutil.copy(f"{request.param}.yaml", "study.yaml")
    return Path(shutil.move(f"results/{request.param}", lab.results))


def runs(lab, dataset):
    return [row for row in lab.rows() if row["dataset"] == dataset]


def test_they_open_and_verify_with_the_split_that_they_had(lab, old):
    assert set(qarmine.load(old, rules=True).dataset) == {"plain", "twice"}
    assert qarmine.verify(old, jobs=1).same.all()
    caveats = " ".join(qarmine.compare(old).caveats)
    assert "too good on twice: rows repeat, and were split one by one" in caveats


def test_their_pack_repeats_that_split(lab, old):
    assert lab.command("pack", old, "--with-data", "-o", "sent.zip").exit_code == 0
    shutil.unpack_archive("sent.zip")
    assert qarmine.verify("sent", jobs=1).same.all()
    lab.command("run", "sent/study.yaml", "-j1", "--output", "again")
    assert [row["run"] for row in lab.rows("again")] == [row["run"] for row in lab.rows()]


def test_only_the_runs_whose_split_changes_are_redone(lab, old):
    plain, twice = runs(lab, "plain"), runs(lab, "twice")
    assert "the split of twice now keeps duplicate rows together" in lab.run().stderr
    added = dict.fromkeys(["information", "test_information", "machine"], "")
    assert runs(lab, "plain") == [row | added for row in plain]
    assert len(runs(lab, "twice")) == len(twice)
    assert {row["run"] for row in runs(lab, "twice")}.isdisjoint(row["run"] for row in twice)
    assert qarmine.verify(old, jobs=1).same.all()


def test_group_none_keeps_them_all(lab, old):
    study = Path("study.yaml")
    study.write_text(study.read_text().replace("twice.csv", "{path: twice.csv, group: none}"))
    assert " 0 to do" in lab.run().stderr


def test_they_are_joined_only_where_the_split_is_the_same(lab, old):
    lab.run("--output", "new")
    with pytest.raises(qarmine.InputError, match="'twice' was split with duplicate rows kept"):
        qarmine.compare([old, "new"])
    study = Path("study.yaml")
    study.write_text(study.read_text().replace(", twice.csv", ""))
    lab.run("--output", "same")
    assert "joined from 2 folders" in str(qarmine.compare([old, "same"]))
