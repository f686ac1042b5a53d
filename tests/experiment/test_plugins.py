import itertools
import re
import shutil
import sys
from pathlib import Path

import naive
import numpy as np
import pytest

import qarmine
from qarmine import Batch, Condition, InputError, Problem, Rule
from qarmine.algorithms.plugins import PluginFile
from qarmine.algorithms.plugins.functions import as_algorithm
from qarmine.algorithms.registry import find_algorithm
from qarmine.algorithms.task import Task
from qarmine.algorithms.vectors import BestRules, Decoder
from qarmine.errors import LimitError

ROOT = Path(__file__).parents[2]
TABLES = naive.awkward_tables()


def problem_on(dataset, budget=1000):
    return Problem(Task(dataset, 1, budget=budget))


@pytest.mark.parametrize("table", TABLES)
def test_a_batch_is_counted_as_a_plain_scan_would(table):
    dataset, draw = TABLES[table], np.random.default_rng(1)
    column = draw.integers(len(dataset.attributes), size=(200, 5))
    side = np.hstack([np.tile([2, 1], (200, 1)), draw.integers(3, size=(200, 3))])
    bounds = dataset.values[column, draw.integers(dataset.n_rows, size=(2, 200, 5))]
    low, high = np.sort(np.nan_to_num(bounds), axis=0)
    negated = draw.random((200, 5)) < 0.3
    scores = problem_on(dataset).evaluate_batch(Batch(column, side, low, high, negated))

    cells = dataset.values[column]
    inside = (cells >= low[..., None]) & (cells <= high[..., None])
    is_flag = np.isin(dataset.names, ["tick", "mark"])[column]
    n = (~np.isnan(cells) | (is_flag | (side == 0))[..., None]).all(axis=1)
    holds = inside != negated[..., None]
    x, y = (n & (holds | (side != s)[..., None]).all(axis=1) for s in (1, 2))
    for name, rows in {"n": n, "x": x, "y": y, "xy": x & y}.items():
        assert scores[name].tolist() == rows.sum(axis=1).tolist()


@pytest.mark.parametrize("labels", [["1"], ["1", "3"], ["absent"]])
def test_one_rule_is_counted_and_metered(labels):
    wine = qarmine.read_dataset("wine")
    problem = problem_on(wine, budget=1)
    rule = Rule([Condition("alcohol", [(13, None)])], [Condition("cultivar", values=labels)])
    scores = problem.evaluate(rule)
    assert [scores["x"], scores["y"], scores["xy"]] == naive.counts(rule, wine)
    with pytest.raises(LimitError, match="max_evaluations = 1"):
        problem.evaluate(rule)


@pytest.mark.parametrize(
    ("column", "side"), [([0, 99], [1, 2]), ([0, 1], [1, 1]), ([0, 1], [1, 7])]
)
def test_a_malformed_batch_is_refused(column, side):
    with pytest.raises(InputError, match="batch"):
        problem_on(qarmine.read_dataset("wine")).evaluate_batch(Batch(column, side, 0, 1))


def test_a_plugin_cannot_alter_the_data():
    with pytest.raises(ValueError, match="read-only"):
        problem_on(qarmine.read_dataset("wine")).dataset.values[0].sort()


def test_a_copy_of_random_is_a_plugin(lab):
    lab.write("ours.py", (ROOT / "qarmine/miners/baseline/random.py").read_text(encoding="utf-8"))
    copy, built_in = (qarmine.mine("wine", a, max_evaluations=5000) for a in ("ours.py", "random"))
    assert (copy.digest, copy.evaluations, len(copy)) == (built_in.digest, 5000, 50)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("x = 1\nimport absent_library", "line 2: ModuleNotFoundError"),
        ("def search(:", "SyntaxError"),
        ("x = 1", "must define search(problem, params)"),
        ("def search(problem, params): pass", "must return a Batch or a list of Rules"),
    ],
)
def test_a_broken_plugin_is_explained(lab, source, complaint):
    lab.write("broken.py", source)
    with pytest.raises(InputError, match=re.escape(complaint)):
        qarmine.mine("wine", "broken.py")


def test_an_installed_package_offers_its_miner(lab):
    lab.plugin("pass", "site/their_miner.py")
    lab.write("site/theirs-2.0.dist-info/METADATA", "Name: theirs\nVersion: 2.0\n")
    lab.write(
        "site/theirs-2.0.dist-info/entry_points.txt", "[qarmine.algorithms]\nnew = their_miner"
    )
    lab.study(algorithms="new", seeds=1)
    said = lab.start("run", "study.yaml", PYTHONPATH="site").communicate()[0]
    assert [(row["algorithm"], row["rules"]) for row in lab.rows()] == [("new", "1")], said
    assert "an installed plug-in" in lab.start("algorithms", PYTHONPATH="site").communicate()[0]


def test_the_manual_shows_the_small_example_and_it_runs():
    example = ROOT / "examples" / "pairs.py"
    assert example.read_text() in (ROOT / "docs" / "writing-a-miner.md").read_text(encoding="utf-8")
    assert qarmine.mine("wine", str(example)).measures()["confidence"].min() >= 0.8


def test_the_manual_shows_the_scipy_example_and_it_beats_its_first_draws():
    example = ROOT / "examples" / "scipy_de.py"
    assert example.read_text() in (ROOT / "docs" / "writing-a-miner.md").read_text(encoding="utf-8")
    early, late = (qarmine.mine("wine", str(example), max_evaluations=n) for n in (100, 3000))
    assert 2900 < late.evaluations <= 3000
    assert late.summary["netconf"] > early.summary["netconf"] + 0.1


def test_the_niaarm_example_follows_its_seed_and_budget():
    example = str(ROOT / "examples" / "niaarm_de.py")
    first, again = (qarmine.mine("wine", example, max_evaluations=200) for _ in range(2))
    assert (first.digest, first.evaluations) == (again.digest, 200)
    assert first.counts[2].min() > 0


def test_files_beside_a_plugin_are_watched_and_travel_with_it(lab):
    for folder, bound in (("one", 13), ("two", 14)):
        lab.write(f"{folder}/helper.py", "from parts.deep import BOUND")
        lab.write(f"{folder}/parts/__init__.py", "")
        lab.write(f"{folder}/parts/deep.py", f"BOUND = {bound}")
        lab.write(f"{folder}/time.py", "raise SystemExit('no file hides a library')")
        lab.plugin("import helper; problem.note(str(helper.BOUND))", f"{folder}/mine.py")
    assert [qarmine.mine("wine", f"{own}/mine.py").notes for own in ("one", "two")] == [
        ["13"],
        ["14"],
    ]
    assert "helper" not in sys.modules

    before = PluginFile.read(Path("one/mine.py"))
    lab.write("one/unrelated.py", "x = 1")
    assert find_algorithm("one/mine.py").revision == before.load().revision
    lab.write("one/parts/deep.py", "BOUND = 15")
    assert find_algorithm("one/mine.py").revision != before.load().revision
    assert qarmine.mine("wine", "one/mine.py").notes == ["15"]
    shutil.rmtree("one")
    assert qarmine.mine("wine", before.load()).notes == ["13"]


def test_a_fault_in_a_file_beside_it_is_placed_there(lab):
    lab.write("helper.py", "x = 1\n1 / 0")
    lab.write("mine.py", "import helper")
    with pytest.raises(InputError, match=r"helper\.py: line 2: ZeroDivisionError"):
        qarmine.mine("wine", "mine.py")


def climb(problem, params):
    decoder, best = Decoder(problem), BestRules(problem, 5)
    while True:
        batch = decoder.decode(problem.random(100, decoder.dimension))
        netconf = problem.evaluate_batch(batch)["netconf"]
        best.offer(batch, netconf)
        problem.record("best netconf", netconf.max())


def test_a_miner_that_outruns_its_budget_ends_with_its_last_checkpoint():
    found = qarmine.mine("wine", as_algorithm(climb), max_evaluations=350)
    assert found.curve_evaluations == {"best netconf": [100, 200, 300]}
    netconf = found.measures()["netconf"].tolist()
    assert (len(found), netconf[0]) == (5, max(found.curves["best netconf"]))
    assert netconf == sorted(netconf, reverse=True)


def test_a_miner_may_yield_its_rules_one_by_one_or_generation_by_generation():
    rules = [
        Rule([Condition("alcohol", [(b, None)])], [Condition("ash", [(2, 3)])]) for b in (12, 13)
    ]

    def one_by_one(problem):
        yield from rules

    def generations(problem):
        for number in itertools.count():
            problem.evaluate(rules[0])
            yield [rules[number % 2]]

    for search, expected in ((one_by_one, rules), (generations, rules[1:])):
        found = qarmine.mine("wine", as_algorithm(search), max_evaluations=4)
        assert list(map(str, found)) == list(map(str, expected))


@pytest.mark.parametrize("table", TABLES)
def test_every_vector_decodes_to_a_rule_on_the_data(table):
    dataset = TABLES[table]
    problem = Problem(Task(dataset, 1, target=1, budget=1000))
    decoder = Decoder(problem, max_antecedent=2, negations=True)
    ends = np.outer([0, 1, -5, np.nan], np.ones(decoder.dimension))
    batch = decoder.decode(np.vstack([ends, problem.random(200, decoder.dimension)]))
    problem.evaluate_batch(batch)
    assert set(batch.column[batch.side == Batch.CONSEQUENT]) == {1}
    assert all(len(set(columns)) == len(columns) for columns in batch.column)
    for bounds in (batch.low, batch.high):
        assert (dataset.values[batch.column] == bounds[..., None]).any(axis=2).all()
    assert set((batch.side == Batch.ANTECEDENT).sum(axis=1)) == {1, batch.side.shape[1] - 1}
