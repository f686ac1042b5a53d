from itertools import product

import naive
import numpy as np
import pytest

import qarmine
from qarmine.algorithms.task import Task
from qarmine.errors import LimitError
from qarmine.miners import quantminer
from qarmine.miners.quantminer import templates
from qarmine.miners.quantminer.templates import Templates

QUICK = {"population_size": 20, "generations": 10}
MIXED = naive.table(
    a=[1.0, 2.0, 3.0, 4.0],
    p=["u", "u", "u", "v"],
    b=[4, 2, 2, None],
    q=["u", "u", "v", "v"],
    c=[0.5, 0.1, 0.2, 0.3],
    constant=[7] * 4,
    r=["w", "w", None, "x"],
)


def every_template(left, right, n_numeric, max_nominal, min_support):
    """Give each column each side, or none, and each of its labels."""
    options = []
    for column, attribute in enumerate(MIXED.attributes):
        labels = range(len(attribute.labels)) or [None] * (attribute.low < attribute.high)
        sides = [side for side, allowed in enumerate((left, right)) if column in allowed]
        options.append([None, *product(sides, [column], labels)])
    for choice in product(*options):
        slots = [slot for slot in choice if slot]
        nominal = [(column, label) for _, column, label in slots if label is not None]
        rows = np.all([MIXED.values[column] == label for column, label in nominal], axis=0)
        if (
            {side for side, _, _ in slots} == {0, 1}
            and len(slots) - len(nominal) in n_numeric
            and len(nominal) <= max_nominal
            and rows.mean() >= min_support
        ):
            yield sorted(slots)


@pytest.mark.parametrize(
    "limits",
    [
        (range(7), range(7), range(1, 4), 3, 0.25),
        (range(7), range(7), range(0, 10**15), 2, 0.5),
        ([0, 1, 2], [2, 3, 4, 6], range(1, 3), 3, 0.25),
        ([0, 2, 3, 4], [1], range(2, 3), 1, 0.25),
    ],
)
def test_each_template_comes_once_and_small_ones_first(limits):
    task = Task(MIXED, 1)
    source, drawn = Templates(task, limits[:2], *limits[2:]), []
    for size in source.sizes():
        n_templates, of_this_size = source.of_size(size)
        own = [
            sorted(
                (side, column, level and int(task.index.levels[level]))
                for side, slots in enumerate(template)
                for column, level in slots
            )
            for template in of_this_size
        ]
        assert [len(slots) for slots in own] == [size] * n_templates
        drawn += own
    assert sorted(drawn) == sorted(every_template(*limits))


def test_a_wide_table_is_sampled_and_the_note_says_how_far():
    rng = np.random.default_rng(0)
    wide = naive.table(**{f"c{i}": rng.random(50).tolist() for i in range(1000)})
    found = qarmine.mine(
        wide, "quantminer", max_evaluations=3000, min_numeric=3, max_numeric=12, **QUICK
    )
    assert 3000 <= found.evaluations < 3020
    assert "of the 997,002,000 with 3 columns" in found.notes[0]


def test_the_default_budget_is_shared_among_all_pairs(monkeypatch):
    monkeypatch.setattr(quantminer, "_DEFAULT_BUDGET", 100_000)
    table = naive.table(
        **dict(zip("abcdefgh", np.random.default_rng(0).random((8, 50)), strict=True))
    )
    assert "lasted for 56 templates" in qarmine.mine(table, "quantminer").notes[0]


def test_the_note_counts_a_single_template():
    assert "lasted for 1 template:" in qarmine.mine(MIXED, "quantminer", max_evaluations=9).notes[0]


def test_too_many_sets_of_labels_end_at_a_limit(monkeypatch):
    monkeypatch.setattr(templates, "MAX_ITEMSETS", 6)
    with pytest.raises(LimitError, match="raise min_support"):
        qarmine.mine(MIXED, "quantminer", **QUICK)


def test_rules_keep_to_their_sides_and_thresholds():
    found = qarmine.mine(
        "wine", "quantminer", antecedent_columns="cultivar", min_confidence=0.7, max_numeric=1
    )
    assert found.notes[0] == "visited all 39 templates"
    assert {item.attribute for rule in found for item in rule.antecedent} == {"cultivar"}
    assert found.measures()["support"].min() >= 0.1
    assert found.measures()["confidence"].min() >= 0.7


def test_labels_alone_need_min_numeric_0():
    assert "min_numeric=0" in qarmine.mine("asd", "quantminer").notes[0]
    found = qarmine.mine("asd", "quantminer", min_numeric=0, max_nominal=2, min_confidence=1)
    assert qarmine.Rule(
        (qarmine.Condition("a3", values="0"),), (qarmine.Condition("a4", values="1"),)
    ) in list(found)


def test_the_remedy_for_no_template_is_one_that_is_still_open():
    (note,) = qarmine.mine("asd", "quantminer", min_numeric=0, max_nominal=1).notes
    assert "raise max_numeric or max_nominal" in note
    assert "min_numeric" not in note


def test_it_reaches_the_best_fitness_of_all_intervals():
    rng = np.random.default_rng(1)
    group = rng.integers(2, size=120)
    values = np.round(rng.normal(3 * group), 1)
    dataset = naive.table(g=[str(g) for g in group], v=values.tolist())

    def fitness(label, low, high):
        inside, rows = (low <= values) & (values <= high), group == label
        gain = (inside & rows).sum() - 0.6 * rows.sum()
        return gain * (1 - (high - low) / np.ptp(values)) * (1 - inside.mean())

    found = qarmine.mine(dataset, "quantminer", antecedent_columns="g")
    assert len(found) == 2
    for rule in found:
        label = int(rule.antecedent[0].values[0])
        best = max(
            fitness(label, *ends) for ends in product(set(values), repeat=2) if np.less(*ends)
        )
        assert fitness(label, *rule.consequent[0].intervals[0]) == pytest.approx(best)


def test_iris_comes_close_to_the_paper(shared):
    found = qarmine.mine(
        shared / "formats" / "arff" / "iris.arff",
        "quantminer",
        antecedent_columns="class",
        min_numeric=4,
        max_numeric=4,
        min_confidence=0.5,
    )
    species = [rule.antecedent[0].values[0] for rule in found]
    supports = dict(zip(species, found.measures()["support"], strict=True))
    paper = {"Iris-setosa": 0.23, "Iris-versicolor": 0.21, "Iris-virginica": 0.20}
    assert supports == pytest.approx(paper, abs=0.045)
