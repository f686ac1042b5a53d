"""`qarmine.run` with tables and functions, `qarmine.load` and `qarmine.verify`."""

import threading

import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine import Condition, InputError, Rule
from qarmine.algorithms.plugins.functions import dump_function

LOCK = threading.Lock()
QUICK = {"name": "random", "max_evaluations": 300}
FRAME = pd.DataFrame({"x": np.arange(40) % 11, "y": np.arange(40) % 11 * 0.5, 7: list("ab") * 20})


def run(**keys):
    return qarmine.run({"algorithms": [QUICK], "seeds": 1} | keys, jobs=1)


def in_a_cell(source, name="miner"):
    namespace = {"__name__": "__main__", "Rule": Rule, "Condition": Condition}
    exec(compile(source, f"cell-{id(source)}", "exec"), namespace)
    return namespace[name]


CELL = """
WANTED = {"x", "y"}
def side(name, bound):
    return [Condition(name, [(None, bound)])] if name in WANTED else []
def miner(problem, bound=3):
    return [Rule(side("x", bound), side("y", bound / 2))]
"""


def test_a_frame_and_a_function_are_run_stored_and_verified(lab):
    study = {
        "datasets": {"mine": FRAME},
        "algorithms": [{"name": in_a_cell(CELL), "sweep": {"bound": [2, 4]}}],
    }
    results = run(**study)
    runs = qarmine.load(results)
    assert runs[["dataset", "algorithm", "support"]].to_numpy().tolist() == [
        ["mine", "miner[bound=2]", 0.3],
        ["mine", "miner[bound=4]", 0.5],
    ]
    assert runs.equals(results.to_pandas())
    assert qarmine.load(results, rules=True).text.tolist() == [
        "x <= 2 -> y <= 1",
        "x <= 4 -> y <= 2",
    ]
    assert run(**study).n_kept == 2

    moved = results.path.rename("moved")
    table = moved / "runs.csv"
    table.write_text(table.read_text().replace(runs.digest[1], "0" * 16))
    checked = qarmine.verify(moved, jobs=1)
    assert checked.same.tolist() == [True, False]
    assert checked.difference[1].startswith("digest was 0000")


def test_a_function_is_known_by_its_code_and_the_values_it_uses():
    def revision(source):
        return dump_function(in_a_cell(source))[0]

    assert revision("# another cell\n" + CELL) == revision(CELL)
    edits = ("bound / 2", "bound / 3"), ("(None, bound)", "(0, bound)"), ('{"x", ', '{"z", "x", ')
    assert len({revision(CELL), *(revision(CELL.replace(*edit)) for edit in edits)}) == 4


@pytest.mark.parametrize(
    ("datasets", "names"),
    [
        (FRAME, ["data"]),
        ([FRAME, "wine", FRAME[:20]], ["data1", "wine", "data3"]),
        ({"data": FRAME, "name": "named", "drop": ["7"]}, ["named"]),
        ({"first": {"path": FRAME, "test": FRAME[::2]}, "second": "wine"}, ["first", "second"]),
        ({"shop": [["tea", "scone"], ["tea"], ["jam"]]}, ["shop"]),
        ({"NA": FRAME, "007": FRAME}, ["NA", "007"]),
    ],
)
def test_tables_are_given_in_any_usual_way(lab, datasets, names):
    assert qarmine.load(run(datasets=datasets)).dataset.tolist() == names


def test_a_frame_gives_the_rules_that_mine_finds_in_it(lab):
    (digest,) = qarmine.load(run(datasets=FRAME, seeds=range(3, 4))).digest
    assert digest == qarmine.mine(FRAME, "random", seed=3, max_evaluations=300).digest


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"datasets": [3]}, r"experiment: datasets\[0\]: cannot read"),
        ({"datasets": FRAME, "seed": 3}, "experiment: unknown key 'seed'"),
        ({"datasets": FRAME, "algorithms": lambda: []}, r"algorithms\[0\]: miner is no miner"),
        ({"datasets": FRAME, "algorithms": lambda p, lock=LOCK: []}, "cannot be sent"),
    ],
)
def test_wrong_input_is_explained_and_leaves_nothing(lab, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        run(**keys)
    assert not list(lab.folder.iterdir())
