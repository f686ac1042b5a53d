"""Sweeps are settled on other datasets, or else their winners are exploratory."""

import shutil

import pytest

import qarmine

SWEEP = (
    "{name: random, sweep: {max_evaluations: [20, 3000, 100]}}, "
    "{name: random, label: rival, max_evaluations: 50}"
)
WINNER = "random[max_evaluations=3000]"


def test_only_the_winner_joins_the_study_and_the_record_says_how(lab):
    more = "tune: [sonar, wdbc]\nholdout: 0.3\nstats: {control: random}"
    lab.study("wine", SWEEP, seeds=1, more=more)
    assert "then 2 runs, with each sweep's winner" in lab.run("--dry-run").stdout
    assert not lab.results.exists()
    assert lab.run().exit_code == 0
    assert [(r["dataset"], r["algorithm"]) for r in lab.rows()] == [
        ("wine", WINNER),
        ("wine", "rival"),
    ]
    tried = qarmine.load(lab.results / "tuning").groupby("algorithm").test_information.mean()
    assert (len(tried), tried.idxmax()) == (3, WINNER)
    assert lab.run().stderr.count(", 0 to do") == 2

    compared = qarmine.compare(lab.results)
    assert "tuned on other datasets (sonar and wdbc)" in compared.methods
    assert "exploratory" not in compared.answer + compared.methods
    assert lab.command("pack", lab.results).exit_code == 0
    shutil.unpack_archive("study.zip")
    assert f"That chose {WINNER} of 3 settings" in (lab.folder / "study/README.md").read_text(
        "utf-8"
    )
    assert qarmine.verify("study", jobs=1).same.all()


def test_a_winner_from_a_sweep_on_the_studys_own_datasets_is_exploratory(lab):
    lab.study("wine", SWEEP, seeds=1, more="holdout: 0.3")
    lab.run()
    compared = qarmine.compare(lab.results)
    assert compared.answer.startswith(f"{WINNER} found the most")
    assert "exploratory" in compared.answer
    assert "exploratory" in qarmine.compare(lab.results, control=WINNER).answer
    assert "a winner among them is exploratory" in compared.methods


@pytest.mark.parametrize(
    ("tune", "algorithms", "message"),
    [
        ("{path: wine, name: other}", SWEEP, "tuning there would flatter it"),
        ("copy.dat", SWEEP, "the study has the rows of copy too"),
        ("sonar", "random", "no algorithm has a `sweep`"),
        ("absent.csv", SWEEP, "tune[0]"),
    ],
)
def test_unfair_or_idle_tuning_is_refused(lab, tune, algorithms, message):
    shutil.copy(qarmine.read_dataset("wine").files[0], "copy.dat")
    lab.study("wine", algorithms, more=f"tune: [{tune}]")
    result = lab.run()
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
