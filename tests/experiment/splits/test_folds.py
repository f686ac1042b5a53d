"""Cross-validation, groups of rows, and telling which listed datasets are parts of one."""

import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine.experiment.splits import splitting
from qarmine.store import dataset_families
from qarmine.store.folder import ResultsFolder

SIZES = [30, 12, 9, 9, 8, 7, 5, 5, 4, 3, 3, 2, 1, 1, 1]


def table(seed, n_rows=100):
    return pd.DataFrame(np.random.default_rng(seed).random((n_rows, 3)).round(4), columns=[*"abc"])


def visits():
    patients = np.random.default_rng(0).permutation(np.repeat(np.arange(len(SIZES)), SIZES))
    return table(0).assign(row=range(100), patient=[f"p{number}" for number in patients])


def families(lab):
    records = ResultsFolder(lab.results).read_manifest().datasets
    return [
        family.members for family in dataset_families.families(records)
    ], dataset_families.lookalikes(records)


@pytest.mark.parametrize(("group", "sizes"), [(None, [34, 33, 33]), ("patient", [34, 33, 33])])
def test_folds_hold_each_row_out_once(group, sizes):
    dataset = qarmine.read_dataset(visits())
    splits = [
        [part.to_pandas() for part in split]
        for split in splitting.folds(dataset, 3, group and splitting.by_column(dataset, group))
    ]
    assert sorted((len(held) for _, held in splits), reverse=True) == sizes
    assert sorted(row for _, held in splits for row in held.row) == list(range(100))
    for searched, held in splits:
        assert sorted([*searched.row, *held.row]) == list(range(100))
        assert set(searched.patient).isdisjoint(held.patient) == bool(group)


def test_a_holdout_keeps_groups_together_and_blanks_apart():
    dataset = qarmine.read_dataset(visits().replace({"patient": {"p0": None}}))
    parts = splitting.hold_out(dataset, 0.3, splitting.by_column(dataset, "patient"))
    searched, held = (part.to_pandas().patient for part in parts)
    assert set(searched.dropna()).isdisjoint(held.dropna())
    assert abs(len(held) - 30) <= 6
    assert searched.isna().any() & held.isna().any()


def test_runs_on_folds_are_recorded_resumed_and_verified(lab):
    visits().to_csv("visits.csv", index=False)
    lab.study("{path: visits.csv, group: patient, drop: [row, patient]}", seeds=1, more="folds: 3")
    assert lab.run().exit_code == 0
    assert [(row["dataset"], row["fold"]) for row in lab.rows()] == [("visits", k) for k in "123"]
    rules = qarmine.load(lab.results, rules=True)
    assert (rules.n + rules.test_n == 100).all()
    assert not rules.text.str.contains("patient").any()
    assert families(lab) == ([[f"visits[fold={k}]" for k in "123"]], [])
    assert "3 already done" in lab.run().stderr
    assert qarmine.verify(lab.results, jobs=1)[["fold", "same"]].to_numpy().tolist() == [
        [k, True] for k in (1, 2, 3)
    ]


def test_the_sieve_is_told_of_the_groups(lab):
    frame = visits().drop(columns="row")
    number = frame.patient.str[1:].astype(int)
    frame.assign(a=frame.a + 5 * (number < 2), b=frame.b + 5 * (number < 3)).to_csv(
        "v.csv", index=False
    )
    lab.study("{path: v.csv, group: patient, test: v.csv}", "sieve", 1)
    assert lab.run().exit_code == 0
    assert lab.rows()[0]["message"] == "; ".join(qarmine.mine("v.csv", group="patient").notes)


@pytest.mark.parametrize(
    ("entry", "more", "complaint"),
    [
        ("visits.csv", "folds: 5\nholdout: 0.3", "both `folds` and `holdout`"),
        ("visits.csv", "folds: 1", "folds: must be greater than or equal to 2"),
        ("{path: visits.csv, group: patient}", "folds: 20", "15 groups in 'patient' are too few"),
        ("{path: visits.csv, group: patent}", "folds: 2", "did you mean 'patient'?"),
        (
            "{path: visits.csv, group: patient, target: patient}",
            "",
            "both the target and the group",
        ),
    ],
)
def test_a_wrong_split_gets_one_line(lab, entry, more, complaint):
    visits().to_csv("visits.csv", index=False)
    lab.study(entry, more=more)
    assert complaint in lab.run().stderr


@pytest.fixture
def listed(lab):
    """Three folds of one table under unrelated names, and another table with the same columns."""
    whole = table(1, 900)
    for fold, name in enumerate(("x", "y", "z")):
        whole[whole.index % 3 != fold].sample(frac=1, random_state=0).to_csv(
            f"{name}.csv", index=False
        )
        whole[whole.index % 3 == fold][[*"cab"]].to_csv(f"{name}-tst.csv", index=False)
    table(2, 400).to_csv("other.csv", index=False)
    return ", ".join(f"{{path: {name}.csv, test: {name}-tst.csv}}" for name in "xyz")


@pytest.mark.parametrize(
    ("datasets", "expected", "alike"),
    [
        (None, [["x", "y", "z"], ["other"]], []),
        ("x.csv, y.csv, z.csv", [["x", "y", "z"], ["other"]], []),
        ("x.csv, y-tst.csv", [["x", "y-tst"], ["other"]], []),
        ("x-tst.csv, y-tst.csv", [["x-tst"], ["y-tst"], ["other"]], [["x-tst", "y-tst"]]),
    ],
)
def test_partitions_are_recognised_by_their_rows(lab, listed, datasets, expected, alike):
    lab.study(f"{datasets or listed}, other.csv", seeds=1)
    lab.run()
    assert families(lab) == (expected, alike)


def test_tables_of_a_few_labels_are_not_taken_for_one(lab):
    for seed in (1, 2):
        (table(seed, 300) * 4).astype(int).to_csv(f"t{seed}.csv", index=False)
    lab.study("t1.csv, t2.csv, {path: t1.csv, name: again, target: a}", seeds=1)
    lab.run()
    assert families(lab)[0] == [["t1", "again"], ["t2"]]
