"""The fuzzy miners, beside slow twins."""

import itertools
import re

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pinned import mine

import qarmine
from qarmine import Condition, InputError, Rule
from qarmine.algorithms import cutting
from qarmine.algorithms.driver import run_algorithm
from qarmine.algorithms.task import Task
from qarmine.core.compile import from_python
from qarmine.errors import LimitError
from qarmine.evolution.itemsets import trie
from qarmine.miners.fuzzy import itemsets, learning, triangles
from qarmine.miners.fuzzy import labels as fuzzy_labels
from qarmine.miners.fuzzy import rules as fuzzy_rules
from qarmine.miners.fuzzy.scales import Scales
from qarmine.rules.fuzzy import uniform_triangles

TABLES = naive.awkward_tables()
LEARNERS = ["alcalaetal", "genetic-fuzzy-apriori", "genetic-fuzzy-apriori-dc"]
eighths = st.integers(-4, 12).map(lambda n: n / 8)
support, overlap, covered_share = (
    from_python(own) for own in (learning.support, triangles.overlap, triangles.covered_share)
)
add_child, next_depth_first = from_python(trie.add_child), from_python(trie.next_depth_first)


def test_a_case_worked_by_hand():
    table = naive.table(x=[0, 1, 2, 4], k=["a", "a", "b", "b"])
    found = qarmine.mine(table, "fuzzy-apriori", min_support=0.3, min_confidence=0.75)
    assert {str(rule): rule.counts[1:4] for rule in found} == {
        "x is low(-2, 0, 2) -> k = a": (1.5, 2, 1.5),
        "k = a -> x is low(-2, 0, 2)": (2, 1.5, 1.5),
    }


@pytest.mark.parametrize("table", ["plain", "missing", "flags"])
def test_it_finds_just_the_rules_that_reach_both_thresholds(table):
    dataset = TABLES[table].take_rows(np.arange(40))
    found = qarmine.mine(dataset, "fuzzy-apriori", min_confidence=0.7, max_length=3)
    expected = set()
    for size in (2, 3):
        for items in itertools.combinations(found.rules.item_objects, size):
            for consequent in items if len({item.attribute for item in items}) == size else ():
                rule = Rule([item for item in items if item != consequent], [consequent])
                x, _, xy = naive.counts(rule, dataset)
                if xy >= 4 and xy / x >= 0.7:
                    expected.add(naive.identity(rule, dataset))
    assert {naive.identity(rule, dataset) for rule in found} == expected != set()


def test_only_the_best_label_of_each_column():
    table = naive.table(x=[0, 0, 0, 4], k=["a", "a", "b", "b"])
    found = qarmine.mine(table, "fuzzy-apriori", best_label_only=True, min_confidence=0)
    assert {str(item) for rule in found for item in rule.antecedent} == {
        "x is low(-2, 0, 2)",
        "k = a",
    }


@pytest.mark.parametrize("name", ["fuzzy-apriori", *LEARNERS])
def test_the_order_of_the_rows_changes_nothing(name):
    dataset = TABLES["flags"]
    assert mine(name, dataset).digest == mine(name, dataset.take_rows(np.arange(150)[::-1])).digest


@pytest.mark.parametrize("name", LEARNERS)
def test_a_table_without_numbers_needs_no_learning(name):
    frame = pd.DataFrame(
        {"a": list("xxy"), "b": list("uuv"), "at": pd.date_range("2024", periods=3)}
    )
    found = qarmine.mine(frame, name)
    assert (len(found), found.evaluations) == (4, 0)
    assert any("left out 'at'" in note for note in found.notes)
    assert "fewer than two columns" in qarmine.mine(frame[["a", "at"]], name).notes[1]


@given(st.lists(st.integers(0, 8) | st.none(), max_size=12), eighths, eighths.map(abs))
def test_a_triangles_support(cells, peak, width):
    table = naive.table(x=[0, 8, *cells])
    task = Task(table, 1)
    learner = learning.new_learner(task, triangles.Parameters(), Scales(task, "uniform", 3))
    label = Condition("x", label="any", triangle=[8 * (peak + side * width) for side in (-1, 0, 1)])
    expected = sum(naive.degrees(label, table).values()) / table.n_rows
    assert support(learner, 0, peak, width) == pytest.approx(expected)


@given(st.lists(st.tuples(eighths, eighths.map(abs)), min_size=2, max_size=5).map(sorted))
def test_overlap_and_coverage(labels):
    genes, middles = np.ravel(labels), (np.arange(8) + 0.5) / 8
    assert covered_share(genes) == np.mean(
        [any(abs(u - c) < w for c, w in labels) for u in middles]
    )
    pairs = itertools.combinations(labels, 2)
    ratios = [(c + w - d + v) / min(w, v) if min(w, v) else np.inf for (c, w), (d, v) in pairs]
    assert overlap(genes) == pytest.approx(sum(max(ratio - 1, 0) for ratio in ratios))


def test_learning_gives_the_labels_more_support():
    def support_of(found):
        labels = [own for own in found.rules.item_objects if own.triangle]
        sums = [sum(naive.degrees(label, found.dataset).values()) for label in labels]
        return sum(total for total in sums if total >= 0.1 * found.dataset.n_rows)

    for name in ("alcalaetal", "genetic-fuzzy-apriori-dc"):
        early, late = (mine(name, TABLES["plain"], budget=budget) for budget in (1, 10_000))
        assert support_of(late) > support_of(early)


def test_limits_and_parameters():
    copies = naive.table(**{f"c{i}": [0, 0, 1, 1] for i in range(40)})
    with pytest.raises(LimitError, match="more than 5,000,000 frequent itemsets; set max_length"):
        qarmine.mine(copies, "fuzzy-apriori", min_support=0.1)
    with pytest.raises(InputError, match="cannot both be 0"):
        qarmine.mine(copies, LEARNERS[1], mutation_probability=0, crossover_probability=0)
    with pytest.raises(InputError, match="use eclat"):
        qarmine.mine([["a", "b"], ["c"]], "fuzzy-apriori")


def test_too_many_itemsets_are_refused_long_before_they_are_listed(monkeypatch):
    steps, extend = [], itemsets._extend_some
    monkeypatch.setattr(itemsets, "_extend_some", lambda *given: steps.append(1) or extend(*given))
    monkeypatch.setattr(itemsets, "_STEPS_BEFORE_PROBE", 0)
    wide = pd.DataFrame(np.random.default_rng(0).random((500, 800)))
    with pytest.raises(LimitError, match="5,000,000 frequent itemsets"):
        qarmine.mine(wide, "fuzzy-apriori", min_support=0.1)
    assert len(steps) <= 2 * itemsets._PROBE_STEPS


def test_a_probe_for_too_many_itemsets_changes_no_rule(monkeypatch):
    unprobed = mine("fuzzy-apriori", "wine").digest
    monkeypatch.setattr(itemsets, "_STEPS_BEFORE_PROBE", 0)
    assert mine("fuzzy-apriori", "wine").digest == unprobed


@given(st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=4))
def test_no_more_itemsets_are_foretold_than_there_are(baskets):
    subsets = (itertools.combinations(sorted(b), n) for b in baskets for n in range(1, 7))
    frequent = set(itertools.chain.from_iterable(subsets))
    items = sorted(set().union(*baskets))
    paths = {i + 1: (item,) for i, item in enumerate(items)}

    def extend_one(nodes, size, node):
        for longer in sorted(own for own in frequent if own[:-1] == paths[node]):
            paths[size] = longer
            size = add_child(nodes, size, node, items.index(longer[-1]), 1)
        return size, next_depth_first(nodes, node)

    counts = np.ones(len(items), np.int64)
    grown = trie.grow(counts, 1, extend_one, len(frequent), is_depth_first=True)
    assert len(grown) == 1 + len(frequent)


def test_the_limit_on_rules_counts_those_that_are_confident_despite_blanks():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("ab"), (400, 7)), columns=list("pqrstuv"))
    table = table.mask(rng.random(table.shape) < 0.2)
    options = {"min_support": 0.02, "max_length": 3, "max_rules": 400}
    assert 0 < len(qarmine.mine(table, "fuzzy-apriori", min_confidence=0.6, **options)) < 400
    with pytest.raises(LimitError, match="more than 400 rules"):
        qarmine.mine(table, "fuzzy-apriori", min_confidence=0.5, **options)


@pytest.mark.parametrize("name", LEARNERS)
def test_too_many_degrees_are_refused_before_any_learning(monkeypatch, name):
    monkeypatch.setattr(fuzzy_labels, "MAX_DEGREES", 11)
    with pytest.raises(LimitError, match="6 labels × 2 rows are more than 11"):
        qarmine.mine(naive.table(x=[0, 1], y=[2, 5]), name, max_evaluations=10**12)


def test_a_condition_as_the_target():
    found = qarmine.mine(TABLES["plain"], "fuzzy-apriori", target="a >= 0.5", min_confidence=0.5)
    assert {str(rule.consequent[0]) for rule in found} == {"a >= 0.5"}
    assert any(rule.antecedent[0].triangle for rule in found)


def test_a_study_with_folds_and_a_budget_verifies(tmp_path):
    study = {
        "datasets": {"plain": TABLES["plain"].to_pandas()},
        "algorithms": ["fuzzy-apriori", "genetic-fuzzy-apriori-dc", "eclat"],
        "seeds": [1],
        "folds": 2,
        "budget": {"evaluations": 777},
        "top": 3,
    }
    qarmine.run(study, output=tmp_path, jobs=1)
    runs = pd.read_csv(tmp_path / "runs.csv").set_index("algorithm")
    assert set(runs.status) == {"ok"}
    assert runs.evaluations["genetic-fuzzy-apriori-dc"].tolist() == [777, 777]
    stored = qarmine.load(tmp_path, rules=True).query("algorithm == 'fuzzy-apriori'")
    assert (stored.test_xy % 1 > 0).any()
    assert (stored.xy / stored.x).tolist() == stored.confidence.tolist()
    assert qarmine.verify(tmp_path, jobs=1).same.all()
    assert "fuzzy-apriori" in str(qarmine.compare(tmp_path, measures=["test_netconf", "jaccard"]))


def test_keels_counts_and_means(shared):
    runs = pd.read_csv(shared / "reference" / "keel-fuzzy-runs.csv").query(
        "algorithm == 'fuzzy-apriori'"
    )
    names = ["rules", "support", "confidence", "length"]
    for _, run in runs.iterrows():
        found = qarmine.mine(shared / "datasets" / f"{run.dataset}.dat", "fuzzy-apriori")
        ours = np.array([found.summary[name] for name in names], float)  # no rules give no means
        assert ours == pytest.approx(run[names].to_numpy(float), rel=1e-6, nan_ok=True), run.dataset


def skewed():
    income = np.append(np.random.default_rng(0).lognormal(8, 0.5, 199).round(), 900_000)
    return naive.table(income=income, plan=np.where(income > 3500, "plus", "basic").tolist())


@pytest.mark.parametrize("name", ["fuzzy-apriori", *LEARNERS])
def test_labels_at_quantiles_are_not_ruined_by_an_outlier(name):
    options = {"target": "plan = plus", "min_confidence": 0.6}
    assert not qarmine.mine(skewed(), name, **options)
    found = qarmine.mine(skewed(), name, labels="quantiles", **options)
    (high,) = (rule for rule in found if rule.antecedent[0].label == "high")
    assert qarmine.score(skewed(), [high]).covers(skewed()).iloc[-1, 0] > 0.99


@pytest.mark.parametrize("name", ["fuzzy-apriori", *LEARNERS])
def test_labels_of_ones_own_are_kept(name):
    def found(labels):
        rules = qarmine.mine(skewed(), name, labels=labels, target="plan", min_confidence=0.6)
        return {rule.antecedent[0].label: rule.antecedent[0].triangle for rule in rules}

    assert found({"income": {"rich": [3000, 6000, 10**6]}}) == {"rich": (3000, 6000, 10**6)}
    by_peaks = found("{income: [2000, 5e3]}")
    assert (by_peaks["low"][1:], by_peaks["high"][:2]) == ((2000, 5000), (2000, 5000))


@pytest.mark.parametrize("table", TABLES)
def test_a_values_degrees_at_quantiles_add_up_to_one(table):
    task = Task(TABLES[table], 1)
    scales = Scales(task, "quantiles", 4)
    placed = scales.in_units(np.tile(uniform_triangles(4), (len(scales.columns), 1, 1)), 12)
    for column, labels in placed.items():
        cells = task.dataset.values[column]
        degrees = sum(np.interp(cells[~np.isnan(cells)], own, [0, 1, 0]) for own in labels.values())
        assert degrees == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [
        ("quantile", "must be uniform, quantiles, or by column"),
        ("{income: [1, 2", "must be uniform"),
        ({"income": [3, 1]}, "'income' needs two or more rising peaks"),
        ({"income": {"rich": [3, 1, 5]}}, "'rich' of 'income' needs"),
        ({"incme": [1, 2]}, "did you mean 'income'"),
        ({"plan": [1, 2]}, "'plan' holds no numbers"),
    ],
)
def test_wrong_labels_get_their_remedy(labels, complaint):
    with pytest.raises(InputError, match=complaint):
        qarmine.mine(skewed(), "fuzzy-apriori", labels=labels)


@pytest.mark.parametrize("name", ["fuzzy-apriori", "alcalaetal"])
def test_mine_cuts_too_long_a_list_to_its_best(name, monkeypatch):
    options = {"partitions": 2, "min_confidence": 0.6}
    monkeypatch.setattr(fuzzy_rules, "_MOST_RULES", 60)
    monkeypatch.setattr(cutting, "_MOST_RANKED", 60)
    cut = qarmine.mine("balance", name, **options)
    assert "cut the list, as there are more than 60" in cut.notes[0]
    least = float(re.search(r"min_support = ([\d.]+),", cut.notes[0])[1])
    monkeypatch.undo()
    assert cut.measures()["support"].min() >= least > 0.1
    if name == "fuzzy-apriori":  # the other learns its labels by the support too
        whole = qarmine.mine("balance", name, min_support=least, top=5, **options)
        assert list(cut)[:5] == list(whole)


def test_a_larger_table_is_cut_at_a_higher_support_so_that_it_takes_no_longer(monkeypatch):
    def least_support():
        note = qarmine.mine("wdbc", "fuzzy-apriori").notes[0]
        return float(re.search(r"min_support = ([\d.]+),", note)[1])

    usual = least_support()
    monkeypatch.setattr(fuzzy_rules, "_MOST_TRIED_CELLS", 1)
    assert least_support() > usual


def test_a_list_that_cannot_be_cut_is_not_tried_again_by_the_driver(monkeypatch):
    searches = []

    def count(*given):
        searches.append(given)
        return cutting.within_limit(*given)

    monkeypatch.setattr(fuzzy_rules, "within_limit", count)
    monkeypatch.setattr(fuzzy_rules, "_MOST_RULES", 1)
    monkeypatch.setattr(cutting, "_MOST_RANKED", 1)
    with pytest.raises(LimitError):
        qarmine.mine("balance", "fuzzy-apriori")
    assert len(searches) == 1


@pytest.mark.parametrize("name", ["eclat", "fuzzy-apriori"])
def test_a_list_that_no_support_can_cut_gets_short_rules_but_not_in_an_experiment(name):
    copies = naive.table(**{f"c{i}": [0, 0, 1, 1] for i in range(30)})
    found = qarmine.mine(copies, name)
    assert len(found) == cutting.MOST_GIVEN
    assert "the best with max_length = 4" in found.notes[0]
    with pytest.raises(LimitError):
        run_algorithm(copies, found.algorithm, found.parameters, 1)
