"""A folder with only experiment.yaml and runs.csv loses nothing, and neither does a locked file."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from qarmine.experiment.execution import dispatch
from qarmine.experiment.job import JobResult

TABLE = "x,y\n" + "".join(f"{i},{i // 4}\n" for i in range(40))


@pytest.fixture
def recorded(lab):
    lab.write("t.csv", TABLE)
    lab.study("t.csv", seeds=3)
    lab.run()
    shutil.rmtree(lab.results / "runs")
    return both_files(lab)


def both_files(lab, suffix=""):
    names = f"experiment{suffix}.yaml", f"runs{suffix}.csv"
    return [(lab.results / name).read_bytes() for name in names]


def run_with(lab, at_seed_2):
    """Run with something else happening in place of the second run."""
    perform = dispatch.perform
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            dispatch, "perform", lambda j, *a: at_seed_2() if j.seed == 2 else perform(j, *a)
        )
        return lab.run()


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("is_changed", [False, True])
def test_ctrl_c_leaves_the_record_as_it_was(lab, recorded, is_changed):
    digests = lab.digests()
    if is_changed:
        lab.write("t.csv", TABLE + "99,0\n")
    assert run_with(lab, interrupt).exit_code == 130
    assert both_files(lab) == recorded

    assert "1 already done" in lab.run().stderr
    assert lab.command("verify", lab.results, "-j1").exit_code == 0
    if is_changed:
        assert both_files(lab, ".replaced-1") == recorded
    else:
        assert (lab.digests(), list(lab.results.glob("*replaced*"))) == (digests, [])


def test_a_failure_replaces_no_result(lab, recorded):
    rows = lab.rows()
    result = run_with(lab, lambda: JobResult({"status": "lost", "message": "gone"}))
    assert (result.exit_code, lab.rows()[1]) == (1, rows[1])


def test_results_that_leave_the_experiment_are_kept_in_a_copy(lab, recorded):
    lab.study("t.csv", seeds=1)
    assert "runs.replaced-1.csv" in lab.run().stderr
    assert (len(lab.rows()), both_files(lab, ".replaced-1")) == (1, recorded)


def test_so_is_a_table_that_cannot_be_read(lab, recorded):
    (lab.results / "runs.csv").write_bytes(saved := recorded[1].replace(b",", b";"))
    lab.run()
    assert both_files(lab, ".replaced-1")[1] == saved


def test_an_open_table_does_not_stop_the_runs(lab):
    lab.study(seeds=1)
    lab.run()
    before, replace = both_files(lab), Path.replace

    def as_on_windows(draft, file):
        if file.name == "runs.csv":
            raise PermissionError(13, "Access is denied")
        return replace(draft, file)

    lab.study(seeds=3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        result = lab.run()
    assert (result.exit_code, len(lab.run_files()), both_files(lab)) == (1, 3, before)
    assert "runs.csv is open in another program" in result.stderr.splitlines()[-1]
    assert "3 already done" in lab.run().stderr
    assert len(lab.rows()) == 3


def test_data_on_another_drive(lab, monkeypatch):
    def as_on_windows(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    lab.write("t.csv", TABLE)
    lab.study("t.csv", seeds=1)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", as_on_windows)
        assert lab.run().exit_code == 0
    assert lab.command("verify", lab.results, "-j1").exit_code == 0


def test_new_sources_and_options_are_found_again(lab):
    frame = pd.DataFrame({"x": range(30), "size": ["S", "M", "L"] * 10, "n": [1, 2] * 15})
    frame.to_csv("packed.csv.gz", index=False)
    frame.to_parquet("parts", partition_cols=["n"])
    lab.study("{path: packed.csv.gz, count: n, order: {size: [S, M, L]}}, parts", seeds=1)
    assert lab.run().exit_code == 0
    assert [row["dataset"] for row in lab.rows()] == ["packed", "parts"]
    assert lab.command("verify", lab.results, "-j1").exit_code == 0
