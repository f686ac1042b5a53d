from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import qarmine
from qarmine.experiment.splits import splitting
from qarmine.store.folder import ResultsFolder

TRAIN = """\
@relation r
@attribute x integer [0, 999]
@attribute c {b, unused, a}
@data
1,a
2,a
3,b
"""
RULES = """\
from qarmine import Condition, Rule

def search(problem, params):
    x, c = problem.dataset.attributes
    assert (x.low, x.high, c.labels) == (1, 3, ("b", "a"))
    small = [Condition("x", [(None, 2)])]
    tests = ("a", False), ("a", True), ("other", False)
    return [Rule(small, [Condition("c", values=v, negated=negated)]) for v, negated in tests]
"""


def test_a_test_file_is_matched_by_column_and_label_names(lab):
    lab.write("r-tra.dat", TRAIN)
    lab.write("r-tst.csv", "c,x\na,1\na,1.5\na,2\nb,0\nnew,1\n?,1\nb,900\n")
    lab.write("fixed.py", RULES)
    lab.study("{path: r-tra.dat, test: r-tst.csv}", "fixed.py", 1)
    assert lab.run().exit_code == 0
    (row,) = lab.rows()
    rules = ResultsFolder(lab.results).read_rules(row["run"]).to_pydict()
    assert (rules["test_n"], rules["test_x"], rules["test_xy"]) == ([6] * 3, [5] * 3, [3, 2, 0])
    assert float(row["test_coverage"]) == pytest.approx(100 * 5 / 7)


def test_a_test_file_must_have_every_column(lab):
    lab.write("r-tra.dat", TRAIN)
    lab.write("r-tst.csv", "x,d\n1,a\n2,b\n")
    lab.study("{path: r-tra.dat, test: r-tst.csv}")
    assert "r-tst.csv: unknown column 'c'" in lab.run().stderr


def test_held_out_rows_do_not_reach_the_search(lab):
    wine = qarmine.read_dataset("wine")
    numbered = replace(wine, values=np.arange(178.0)[None], attributes=wine.attributes[:1])
    searched, held = (part.values[0].astype(int) for part in splitting.hold_out(numbered, 0.3))
    assert (len(held), sorted([*searched, *held])) == (53, list(range(178)))

    frame = wine.to_pandas().astype({"cultivar": str})
    frame["cultivar"] = "c" + frame["cultivar"]
    frame.to_csv("plain.csv", index=False)
    frame.iloc[held, :-1] = frame.iloc[held, :-1] * 1000 + 0.5
    frame.iloc[held, -1] = "a new label"
    frame.to_csv("changed.csv", index=False)
    lab.study("plain.csv, changed.csv", "{name: mopnar, max_evaluations: 2000}", 1, "holdout: 0.3")
    lab.run()
    plain, changed = lab.rows()
    assert plain["digest"] == changed["digest"]
    assert plain["test_support"] != changed["test_support"]


def test_shares_are_datasets_of_their_own(lab):
    lab.study("{path: wine, target: cultivar, row_shares: [0.5, 1], attribute_shares: 0.25}")
    assert lab.run().exit_code == 0
    records = ResultsFolder(Path("results/study")).read_manifest().datasets
    assert [(d.name, d.share_of, d.rows, d.attributes, d.nominal) for d in records] == [
        ("wine", None, 178, 14, 1),
        ("wine[rows=50%]", "wine", 89, 14, 1),
        ("wine[attributes=25%]", "wine", 178, 4, 1),
    ]
