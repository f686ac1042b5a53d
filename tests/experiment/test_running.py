import errno
import sys
from pathlib import Path

import pytest

import qarmine
from qarmine.core.rng import new_rng, sample
from qarmine.store.folder import ResultsFolder
from qarmine.store.writer import locked

TABLE = "x,y,z\n" + "".join(f"{i},{i * i % 7},{i // 4}\n" for i in range(40))
MOPNAR = "{name: mopnar, max_evaluations: 2000}"


def test_a_row_holds_what_mine_finds(lab):
    lab.study(
        "{path: wine, name: 'NA, \"a\"', target: cultivar}", MOPNAR, "[7, 3]", "snapshots: 900"
    )
    results = qarmine.run("study.yaml", jobs=1)
    row, table = lab.rows()[1], results.to_pandas()
    mined = qarmine.mine("wine", "mopnar", seed=3, target="cultivar", max_evaluations=2000)
    assert ",".join(row).startswith("dataset,algorithm,seed,status,seconds,evaluations,digest,")
    assert (row["digest"], float(row["netconf"])) == (mined.digest, mined.summary["netconf"])
    assert (row["conviction"], row["diversity_sample"]) == ("inf", "")
    assert (list(table.dataset), list(table.seed)) == (['NA, "a"'] * 2, [7, 3])
    folder = ResultsFolder(results.path)
    assert folder.read_rules(row["run"])["xy"].to_pylist() == mined.counts[2].tolist()
    (snapshot,) = folder.read_history(row["run"]).snapshots
    assert 900 <= snapshot.evaluations < 2000


def test_neither_order_nor_jobs_change_the_rules(lab):
    lab.study("wine, balance", f"{MOPNAR}, {lab.quick}")
    lab.run()
    lab.study("balance, wine", f"{lab.quick}, {MOPNAR}")
    lab.run("--jobs", 2, "--output", "other")
    assert lab.digests("other") == lab.digests()
    assert len(set(lab.digests().values())) == 8
    assert [row["dataset"] for row in lab.rows("other")] == ["balance"] * 4 + ["wine"] * 4


def test_only_what_changed_is_redone_and_the_reason_given(lab):
    lab.write("t.csv", TABLE)
    lab.study("t.csv, wine")
    lab.run()
    first = lab.rows()
    lab.study("t.csv, wine", more="# a comment")
    assert "4 already done, 0 to do" in lab.run().stderr
    assert lab.rows() == first

    lab.write("t.csv", TABLE.replace("5,4,1", "5,3,1"))
    assert "2 runs: the data of t changed" in lab.run("--dry-run").stdout
    assert lab.rows() == first
    assert "2 runs: the data of t changed" in lab.run().stderr
    assert lab.rows()[2:] == first[2:]

    lab.study("t.csv, wine", seeds=3)
    assert "2 runs: new seed" in lab.run().stderr
    lab.study("t.csv, wine", lab.quick.replace("500", "600"))
    assert "changed (max_evaluations from 500 to 600)" in lab.run().stderr
    assert len(lab.run_files()) == 4 + 2 + 2 + 4


def test_a_dry_run_writes_nothing(lab):
    lab.study()
    assert "2 to do" in lab.run("--dry-run").stdout
    assert not Path("results").exists()


def test_two_labels_for_one_run_share_its_file(lab):
    lab.study(algorithms=f"{lab.quick}, {lab.quick.replace('}', ', label: twin}')}", seeds=1)
    lab.run()
    first, twin = lab.rows()
    assert twin == first | {"algorithm": "twin"}


def test_a_failure_is_shown_and_alone_is_redone(lab):
    lab.plugin("assert problem.seed != 2 or os.path.exists('mended'), 'bad seed'")
    lab.study(algorithms="mine.py", seeds=3)
    result = lab.run()
    assert result.exit_code == 1
    assert "wine, mine, seed 2: error: AssertionError: bad seed" in result.stderr
    assert 'mine.py", line 5' in result.stderr
    assert [(r["status"], bool(r["run"])) for r in lab.rows()] == [
        ("ok", True),
        ("error", False),
        ("ok", True),
    ]
    Path("mended").touch()
    result = lab.run()
    assert (result.exit_code, "1 run: failed last time (error)" in result.stderr) == (0, True)
    lab.plugin("pass")
    assert "3 runs: the code of mine changed" in lab.run("--dry-run").stdout


def test_hangs_crashes_and_overspending_cost_only_their_own_runs(lab):
    faults = "lambda: time.sleep(600), lambda: os._exit(3), lambda: problem.spend(10**6), print"
    lab.plugin(f"[{faults}][problem.seed - 1]()")
    lab.study(algorithms="mine.py", seeds=4, more="timeout: 1")
    assert lab.run().exit_code == 1
    assert [row["status"] for row in lab.rows()] == ["timeout", "lost", "limit", "ok"]


def test_a_damaged_run_is_set_aside_and_redone(lab):
    lab.study()
    lab.run()
    before, file = lab.digests(), lab.run_files()[0]
    file.write_bytes(file.read_bytes()[:100])
    assert f"{file.name} is damaged" in lab.run().stderr
    assert lab.digests() == before
    assert file.with_suffix(".damaged").stat().st_size == 100


def test_a_full_disk_costs_no_finished_run(lab, monkeypatch):
    lab.study(seeds=1)
    lab.run()
    lab.study(seeds=2)
    replace = Path.replace

    def without_room(draft, file):
        if file.suffix == ".parquet":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(draft, file)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", without_room)
        result = lab.run()
    assert (result.exit_code, "No space left on device" in result.stderr) == (1, True)
    assert len(lab.rows()) == len(lab.run_files()) == 1
    assert "1 already done, 1 to do" in lab.run().stderr


def test_a_second_runner_is_told(lab):
    lab.study()
    with locked(ResultsFolder(lab.results)):
        result = lab.run()
    assert (result.exit_code, "another `qarmine run`" in result.stderr) == (2, True)


def test_a_script_needs_no_main_guard_and_no_pandas(lab):
    lab.study()
    script = """\
        import sys, qarmine
        print("script", qarmine.run("study.yaml", jobs=2).n_failed)
        qarmine.run("study.yaml", jobs=1, output="other")
        print("pandas" in sys.modules)
        """
    lab.write("script.py", script)
    lines = lab.start(module="script").communicate()[0].splitlines()
    assert (lines.count("script 0"), lines[-1]) == (1, "False")


@pytest.mark.skipif(sys.platform == "win32", reason="uses a file as a folder")
def test_kernels_run_where_no_cache_can_be_written(lab):
    script = """\
        from qarmine.core.rng import new_rng, sample
        print(sample(new_rng(1, "rows"), 100, 5).tolist())
        """
    lab.write("script.py", script)
    said = lab.start(module="script", NUMBA_CACHE_DIR="script.py/cache").communicate()[0]
    assert said.splitlines()[-1] == str(sample(new_rng(1, "rows"), 100, 5).tolist())


def test_a_test_file_without_rows_is_refused(lab):
    header = "@relation r\n@attribute a real\n@attribute b real\n@data\n"
    lab.write("train.arff", header + "1,2\n3,4\n")
    lab.write("test.arff", header)
    lab.study(datasets="{path: train.arff, test: test.arff}")
    assert "datasets[0]: test.arff: has no rows" in lab.run().stderr
