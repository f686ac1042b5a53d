"""KEEL's seven evolutionary rivals: what each promises, and the operators that they share."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.algorithms.driver import run_algorithm
from qarmine.algorithms.registry import find_algorithm
from qarmine.algorithms.task import Task
from qarmine.core.chromosome import Chromosome, cover_rule
from qarmine.core.compile import kernel
from qarmine.core.cover import new_cover
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED, new_genes
from qarmine.core.rng import new_rng, normal
from qarmine.errors import InputError
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.population import new_population
from qarmine.evolution.workspace import as_settings, new_workspace
from qarmine.miners.keel import alatasetal, covering, earmga, modenar
from qarmine.miners.keel import genome as genomes
from qarmine.miners.keel.bins import new_bins
from qarmine.miners.keel.sketch import new_sketch

RIVALS = ("genar", "gar", "earmga", "alatasetal", "modenar", "moea-ghosh", "armmga")
TABLES = naive.awkward_tables()
PLAIN = TABLES["plain"]

select = kernel(covering._select.py_func)
repair = kernel(genomes.repair.py_func)
count_rule = kernel(cover_rule.py_func)
draw_normal = kernel(normal.py_func)
drop_copies = kernel(alatasetal._drop_copies.py_func)
adjust = kernel(modenar._adjust.py_func)


def mine(name, data=PLAIN, **options):
    return qarmine.mine(data, name, **{"max_evaluations": 2000} | options)


def conditions(rule):
    return (*rule.antecedent, *rule.consequent)


def random_genes(rng, dataset):
    genes = new_genes(1, np.arange(len(dataset.attributes)))[0]
    for gene, attribute in zip(genes, dataset.attributes, strict=True):
        reach = (attribute.high - attribute.low) / 4
        gene["low"] = attribute.low + reach * rng.random()
        gene["high"] = attribute.high - reach * rng.random()
    return genes


@pytest.mark.parametrize("name", RIVALS)
def test_bounds_are_values_of_their_column(name):
    found = mine(name)
    assert len(found) > 0
    for condition in (condition for rule in found for condition in conditions(rule)):
        observed = set(PLAIN.values[PLAIN.position(condition.attribute)])
        assert set(np.ravel(condition.intervals)) <= observed


@pytest.mark.parametrize("name", RIVALS)
def test_pauses_and_snapshots_change_no_result(name, monkeypatch):
    expected, algorithm = mine(name), find_algorithm(name)
    monkeypatch.setattr("qarmine.algorithms.budget._WORDS_PER_CALL", 0)
    found = run_algorithm(PLAIN, algorithm, expected.parameters, 1, snapshots=[500, 1500])
    assert (found.digest, found.evaluations) == (expected.digest, expected.evaluations)
    assert found.snapshots


@pytest.mark.parametrize("name", RIVALS)
def test_no_support_is_invented_when_no_row_has_two_values(name):
    apart = naive.table(a=[1.0, 2.0, None, None], b=[None, None, 1.0, 2.0])
    assert not mine(name, apart).counts[2].any()


@pytest.mark.parametrize("name", RIVALS)
def test_many_labels_and_many_columns_survive_a_recount(name):
    rng = np.random.default_rng(1)
    codes = rng.integers(0, 200, 400)
    labels = naive.table(
        a=[f"a{code}" for code in codes],
        b=[f"b{code // 2}" for code in codes],
        c=(codes // 50).tolist(),
    )
    wide = naive.table(**{f"c{i}": rng.integers(0, 3, 12).tolist() for i in range(70)})
    for dataset in (labels, wide):
        found = mine(name, dataset, max_evaluations=500)
        assert found.counts.T.tolist() == [naive.counts(rule, dataset) for rule in found]


@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("name", RIVALS)
def test_the_search_ends_at_any_probability_and_the_smallest_population(name, value):
    fields = find_algorithm(name).parameters.model_fields
    options = {field: value for field in fields if field.endswith("_probability")}
    if name == "alatasetal":
        options |= {"initial_chromosomes": 1, "min_mutation_probability": value or 1e-9}
    else:
        options["population_size"] = 3
    found = mine(name, max_evaluations=200, **options)
    assert found.counts.T.tolist() == [naive.counts(rule, PLAIN) for rule in found]


@pytest.mark.parametrize(
    ("name", "overshoot"),
    [("alatasetal", 96), ("moea-ghosh", 100), ("armmga", 110), ("modenar", 2000), ("genar", 9000)],
)
def test_a_run_stops_within_a_generation_of_its_budget(name, overshoot):
    assert 20_000 <= mine(name, "wine", max_evaluations=20_000).evaluations <= 20_000 + overshoot


def test_genar_uses_every_column_that_has_values():
    found = mine("genar", TABLES["missing"], rules=5)
    assert 0 < len(found) <= 5
    for rule in found:
        assert [condition.attribute for condition in conditions(rule)] == ["a", "b", "c"]


def test_gar_keeps_exactly_the_rules_that_reach_its_thresholds():
    everything = mine("gar", itemsets=10, min_support=0, min_confidence=0)
    found = mine("gar", itemsets=10, min_support=0.2, min_confidence=0.7)
    measures = everything.measures()
    reach = (measures["support"] >= 0.2) & (measures["confidence"] >= 0.7)
    assert 0 < len(found) < len(everything)
    assert list(found) == [rule for rule, ok in zip(everything, reach, strict=True) if ok]
    assert found.evaluations >= 10 * 2000


@pytest.mark.filterwarnings("error")
def test_gar_does_without_its_sketch_where_a_range_overflows():
    columns = {f"c{i}": [0, 1] for i in range(100)}
    assert len(new_sketch(naive.table(**columns)).states) == 2
    assert len(new_sketch(naive.table(**columns, vast=[-1.7e308, 1.7e308])).states) == 0


@pytest.mark.parametrize(("rule_length", "expected"), [(2, 2), (3, 3), (9, 3)])
@pytest.mark.parametrize("name", ["earmga", "armmga"])
def test_rules_have_the_fixed_length_on_different_columns(name, rule_length, expected):
    found = mine(name, TABLES["missing"], rule_length=rule_length)  # one of four columns is empty
    assert {len({c.attribute for c in conditions(rule)}) for rule in found} == {expected}
    assert found.summary["length"] == expected


def test_armmga_finds_the_fittest_pair_of_bins():
    data = naive.table(a=list("xxxxxxyyzz"), b=list("pppppqqqrp"))
    assert mine("armmga", data).counts.T.tolist() == [[6, 6, 5]]


def test_earmga_prints_the_very_rules_that_it_counted():
    task, params = Task(TABLES["missing"], 1), earmga.Parameters(partitions=6)
    held = earmga._new_rules(task, params)
    size = earmga._populate(new_workspace(task, as_settings(params)), held)
    rules = list(earmga._as_rules(task, held, size))
    counted = held.population.members["xy"][:size].tolist()
    assert [naive.counts(rule, task.dataset)[2] for rule in rules] == counted
    assert any(len(condition.intervals) > 1 for rule in rules for condition in conditions(rule))


def test_a_value_on_an_inner_edge_lies_in_two_bins():
    index = Task(naive.table(x=[0, 1, 2, 3, 4, 8], label=list("abcabc")), 1).index
    held = [index.levels[gene["first"] : gene["stop"]] for gene in new_bins(index, 4).genes]
    assert [values.tolist() for values in held] == [[0, 1, 2], [2, 3, 4], [4], [8], [0], [1], [2]]


def test_moea_ghosh_reports_no_rule_that_another_dominates():
    found = mine("moea-ghosh", n_objectives=2)
    n, (x, y, xy) = PLAIN.n_rows, found.counts
    points = set(zip(xy / x * (xy / y) * (1 - xy / n / n), xy / x, strict=True))
    assert points
    assert not any(a != b and a[0] >= b[0] and a[1] >= b[1] for a in points for b in points)


@pytest.mark.parametrize(
    "options",
    [
        {"crossover_probability": 0, "min_mutation_probability": 0},
        {"dividing_points": 12},
    ],
)
def test_alatasetal_refuses_what_could_not_breed_or_fit(options):
    with pytest.raises(InputError, match=next(iter(options))):
        mine("alatasetal", **options)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=20))
def test_alatasetal_keeps_the_first_of_equal_members(keys):
    members, n_parents = new_population(len(keys), 0), len(keys) // 2
    members.keys[:] = keys
    n_left, size = drop_copies(members, n_parents, len(keys), np.zeros(len(keys), np.uint64))
    assert members.order[:size].tolist() == sorted({keys.index(key) for key in keys})
    assert n_left == len(set(keys[:n_parents]))


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=1, max_size=20))
def test_modenar_prunes_exactly_the_dominated(points):
    members = np.arange(len(points), dtype=np.uint32)
    population = new_population(len(points), 0, n_objectives=4)
    population.objectives[:] = np.transpose(points)
    size = modenar._prune(population, members)
    beaten = [any(b != a and all(np.greater_equal(b, a)) for b in points) for a in points]
    assert members[:size].tolist() == [i for i, is_beaten in enumerate(beaten) if not is_beaten]


@pytest.mark.parametrize("seed", range(10))
def test_modenar_adjusts_bounds_from_the_first_rows(seed):
    task, genes = Task(PLAIN, 1), random_genes(np.random.default_rng(seed), PLAIN)
    inside = (genes["low"] <= PLAIN.values.T) & (genes["high"] >= PLAIN.values.T)
    covered, expected = np.flatnonzero(inside.all(axis=1)), []
    for x in PLAIN.values:
        low = high = x[covered[0]]
        for i in range(1, len(covered)):
            low, high = x[i] if x[covered[i]] < low else low, max(high, x[i])
        expected.append((low, high))

    maxima, rows = modenar._running_maxima(task.index), np.empty(PLAIN.n_rows, np.uint32)
    adjust(new_workspace(task, None), genes, maxima, rows)
    assert genes[["low", "high"]].tolist() == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_genome_is_counted_as_the_rule_that_it_prints(seed):
    rng, task = np.random.default_rng(seed), Task(PLAIN, 1)
    genes = random_genes(rng, PLAIN)
    genes["role"] = rng.permutation([ANTECEDENT, CONSEQUENT, *rng.integers(0, 3, 2)])
    genes["negated"] = rng.random(4) < 0.3
    sides = [np.flatnonzero(genes["role"] == side) for side in (CONSEQUENT, ANTECEDENT)]
    chromosome = Chromosome(genes, np.concatenate(sides).astype(np.uint32), len(sides[0]))
    counts = count_rule(task.index, new_cover(PLAIN.n_rows), chromosome, 0.0)
    (rule,) = as_rules(task, genes[None])
    assert list(counts) == naive.counts(rule, PLAIN)[::2]


@given(st.lists(st.integers(0, 2), min_size=2, max_size=6), st.booleans())
def test_repair_fills_each_empty_side_with_one_gene(roles, prefers_unused):
    genes = np.zeros(len(roles), GENE)
    genes["role"] = roles
    n_empty = len({ANTECEDENT, CONSEQUENT} - set(roles))
    repair(new_rng(1), genes, prefers_unused)
    assert {ANTECEDENT, CONSEQUENT} <= set(genes["role"])
    changed = np.array(roles)[genes["role"] != roles]
    assert len(changed) == n_empty
    if prefers_unused and UNUSED in roles:
        assert (changed == UNUSED).all()


@given(st.lists(st.integers(0, 3), min_size=3, max_size=30), st.floats(0, 1))
def test_selection_keeps_the_fittest_in_order_and_frees_the_rest(fitness, share):
    size, members = len(fitness), new_population(len(fitness) + 2, 0)
    members.fitness[:size] = fitness
    params = covering.CoveringParameters(population_size=size, selection_probability=share)
    n_kept = select(new_workspace(Task(PLAIN, 1), as_settings(params)), members, size)
    expected = sorted(range(size), key=lambda i: -fitness[i])[: int(np.ceil(size * share)) + 1]
    assert members.order[:n_kept].tolist() == expected
    assert set(members.spare[: size + 2 - n_kept]) == set(range(size + 2)) - set(expected)


def test_normal_draws_have_the_moments_of_the_standard_normal():
    rng = new_rng(1)
    draws = np.array([draw_normal(rng) for _ in range(20_000)])
    assert [draws.mean(), draws.var()] == pytest.approx([0, 1], abs=0.03)
    assert (draws**4).mean() == pytest.approx(3, abs=0.2)
