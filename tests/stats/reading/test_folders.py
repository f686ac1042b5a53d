"""Which folders `qarmine stats` reads, and what it may write and delete."""

import shutil

import pytest


def test_each_experiment_under_a_folder_gets_a_report(results, stats, tmp_path):
    results(2, ["a", "b"], name="all/one")
    results(2, ["c", "d"], name="all/deeper/two")
    stats(tmp_path / "all")
    stats(tmp_path / "all", "--output", tmp_path / "out")
    for folder in ("all/one/stats", "all/deeper/two/stats", "out/one", "out/deeper/two"):
        assert (tmp_path / folder / "report.html").exists()


def test_joining_counts_a_run_once_and_keeps_namesakes_apart(results, stats, rows, tmp_path):
    one = results(2, ["a", "b"], name="one")
    two = results(3, ["a", {"label": "b", "parameters": {}}], (2, 3), name="two")
    said = stats(one, two, "--join", full=False).said
    assert "3 algorithms on 3 datasets, joined from 2 folders" in said
    assert "No joined experiment ran b on d2" in said
    assert "as some algorithm has no value there: d2." in said
    assert "each of 2 datasets" in (tmp_path / "one-two-stats/methods.md").read_text("utf-8")
    details = rows(tmp_path / "one-two-stats/details.csv")
    assert {row["algorithm"]: row["runs"] for row in details} == {
        "a": "6",
        "b": "4",
        "b (two)": "4",
    }


def test_different_data_under_one_name_is_not_joined(results, stats):
    one = results(["d"], ["a"], name="one")
    two = results([{"name": "d", "checksum": "other"}], ["b"], name="two")
    assert "dataset 'd' is not the same data" in stats(one, two, "--join", status=2).error


def test_a_rerun_removes_its_stale_files_and_no_others(results, stats):
    folder = results(2, ["a", "b", "c"])
    stats(folder)
    stale = [
        folder / "stats" / name for name in ("friedman.tex", "figures/boxplot_algorithm_c.pdf")
    ]
    assert all(file.exists() for file in stale)
    (folder / "stats/figures/mine.pdf").write_text("mine")
    stats(folder, "--algorithms", "a,b")
    assert not any(file.exists() for file in stale)
    assert (folder / "stats/figures/mine.pdf").read_text() == "mine"


def test_a_file_of_the_user_is_not_overwritten(results, stats, tmp_path):
    (tmp_path / "means.tex").write_text("mine")
    assert "means.tex" in stats(results(2, ["a", "b"]), "--output", tmp_path, status=2).error
    assert (tmp_path / "means.tex").read_text() == "mine"
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--control", "mopnr"], "did you mean 'mopnar'?"),
        (["--algorithms", "mopnar,nigr"], "did you mean 'nigar'?"),
        (["--measures", "conviction"], "conviction is only described, and never tested"),
        (["--measures", "rules"], "rules is only described, and never tested"),
        (["--measures", "netcnf"], "did you mean 'netconf'?"),
        (["--alpha", "5"], "give a fraction such as 0.05"),
        (["--better", "lower"], "--better is for a table"),
        (["nowhere"], "nowhere: there is no such folder or file"),
    ],
)
def test_a_wrong_option_gets_one_line(results, stats, options, message):
    error = stats(results(2, ["mopnar", "nigar"]), *options, status=2).error
    assert message in error
    assert error.count("\n") == 1


def test_a_pack_must_be_unzipped_first(results, stats, tmp_path):
    pack = shutil.make_archive(tmp_path / "pack", "zip", results(1, ["a"]))
    (line,) = stats(pack, status=2).error.splitlines()
    assert "pack.zip: a zip file is not read as it is; unzip it" in line


def test_a_folder_without_results_is_refused(stats, tmp_path):
    assert "no folder here has both" in stats(tmp_path, status=2).error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",ok,0.85,", ",ok,fast,", "runs.csv: d0, a, seed 1: could not convert"),
        (",ok,0.85,", ",ok,,,", "seed 1: the cells do not match the header"),
        ("netconf", "netcnf", "there is no column 'netconf'"),
    ],
)
def test_a_damaged_table_of_runs_is_refused_with_its_place(results, stats, old, new, message):
    file = results(1, ["a"]) / "runs.csv"
    file.write_text(file.read_text().replace(old, new))
    assert message in stats(file.parent, status=2).error
