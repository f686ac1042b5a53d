from itertools import product

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.core.compile import kernel
from qarmine.core.rng import new_rng
from qarmine.data.catalogue import SHIPPED
from qarmine.data.catalogue.asd import asd_text
from qarmine.errors import InputError
from qarmine.evolution.items import discretise
from qarmine.miners.gep import archive as item_archive
from qarmine.miners.gep import encoding as expressions
from qarmine.miners.gep import or_multiply, wheel
from qarmine.miners.gep.encoding import AND, FIRST_ITEM, NOT, OR
from qarmine.miners.gep.rules import as_rules
from qarmine.rules.rule import side_text

read, find_rows = kernel(expressions.read.py_func), kernel(expressions.find_rows.py_func)
offer = kernel(item_archive.offer.py_func)

CELLS = list(product(["u", "v", None], ["u", "v", "w", None], [0, 3, 5, 8, None], ["u", "v"]))
TABLE = naive.table(**dict(zip("abcd", zip(*CELLS, strict=True), strict=True)))
ITEMS = discretise(TABLE, 4)
A0, A1, B0, B1, B2, C0, C1, C2, C3, D0, D1 = TERMINALS = range(FIRST_ITEM, FIRST_ITEM + 11)
GENOMES = st.tuples(
    *[st.sampled_from([AND, OR, NOT] * 5 + [*TERMINALS])] * 7, *[st.sampled_from(TERMINALS)] * 8
)


def truth(genome, row):
    """Give 1 or 0, or NaN if any value that is tested is missing."""
    unread = iter(genome)
    tree = [[next(unread)]]
    for node in tree:
        node += [[next(unread)] for _ in range({AND: 2, OR: 2, NOT: 1}.get(node[0], 0))]
        tree += node[1:]

    def value(symbol, *arguments):
        values = [value(*argument) for argument in arguments]
        if arguments:
            return {AND: np.min(values), OR: np.max(values), NOT: 1 - values[0]}[symbol]
        column, _, _, low, high = (field[symbol - FIRST_ITEM] for field in ITEMS.conditions)
        cell = TABLE.values[column, row]
        return np.nan if np.isnan(cell) else float(low <= cell <= high)

    return value(*tree[0])


def printed(*genome):
    genomes = np.array([[*genome, *[D0] * (15 - len(genome))]], np.int32)
    reader = expressions.new_reader(ITEMS, TABLE, 15, 0)
    expressions.prune(reader, genomes)
    (rule,) = as_rules(TABLE, ITEMS, reader, genomes, np.array([0]))
    return rule.antecedent


@given(GENOMES)
def test_an_expression_and_its_printed_form_select_the_rows_of_its_definition(genome):
    expected = {row for row in range(TABLE.n_rows) if truth(genome, row) == 1}
    reader = expressions.new_reader(ITEMS, TABLE, 15, 1)
    rows = reader.bitmaps[find_rows(reader, read(reader, np.array(genome, np.int32)), 0)]
    assert set(np.flatnonzero(np.unpackbits(rows.view(np.uint8), bitorder="little"))) == expected
    judged = {row for row in range(TABLE.n_rows) if truth(genome, row) >= 0}
    assert judged <= naive.judged(printed(*genome), TABLE)
    assert naive.rows_of_side(printed(*genome), TABLE) & judged == expected


@pytest.mark.parametrize(
    ("genome", "text"),
    [
        ((NOT, NOT, B0), "b = u"),
        ((NOT, A0), "a = v"),
        ((NOT, OR, B0, C1), "not b = u and not c = 3"),
        ((NOT, OR, C0, C3), "not c in [0, 0] U [8, 8]"),
        ((OR, C2, C1), "c in [3, 5]"),
        ((OR, B0, AND, B0, C0), "b = u"),
        ((OR, AND, AND, A0, B0, B0, C0), "b = u and (a = u or c = 0)"),
        ((AND, B0, OR, D0, D1), "b = u"),
        ((AND, B0, OR, A0, A1), "b = u"),  # although `a` has missing cells
    ],
)
def test_expressions_are_simplified(genome, text):
    assert side_text(printed(*genome)) == text


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 31), st.integers(1, 3)), max_size=40))
def test_the_archive_holds_the_shortest_of_each_unbeaten_rule(offers):
    def measures(rows):
        return (rows & 7).bit_count(), (rows & 7).bit_count() / rows.bit_count()

    def beats(first, second):
        a, b = measures(first[1]), measures(second[1])
        return first[0] == second[0] and a != b and a[0] >= b[0] and a[1] >= b[1]

    offers = [rule for rule in offers if rule[1] & 7]
    archive = item_archive.new_archive(2, 3)
    for rule in offers:
        (consequent, rows, length), archive = rule, item_archive.with_room(archive, 1)
        bits, counts = np.array([rows], np.uint64), (rows.bit_count(), measures(rows)[0])
        offer(archive, np.array(rule, np.int32), length, bits, consequent, *counts)
    unbeaten = [rule for rule in offers if not any(beats(other, rule) for other in offers)]
    shortest = {min(other for other in unbeaten if other[:2] == rule[:2]) for rule in unbeaten}
    assert sorted(map(tuple, item_archive.contents(archive)[0].tolist())) == sorted(shortest)


@pytest.mark.parametrize(
    ("margins", "plain", "mantissas"),
    [((0.525, 0.2), 0.725, 0.725), ((0.09, 0.002), 0.092, 1.1), ((0.9, 0.0), 0, 0)],
)
def test_the_or_multiply(margins, plain, mantissas):
    multiply = kernel(or_multiply._or_multiply.py_func)
    assert (multiply(*margins, False), multiply(*margins, True)) == pytest.approx(
        (plain, mantissas)
    )


def test_diversity_is_the_mean_hamming_distance():
    genomes, members = np.random.default_rng(0).integers(4, size=(9, 6)), np.array([7, 0, 3, 4])
    distances = [(genomes[a] != genomes[b]).sum() for a, b in product(members, repeat=2)]
    diversity = kernel(or_multiply.diversity.py_func)(genomes, members, np.zeros(4, int))
    assert diversity == pytest.approx(np.mean(distances))


def test_draws_follow_their_weights():
    spin, next_hit, rng = kernel(wheel.spin.py_func), kernel(wheel.next_hit.py_func), new_rng(1)
    totals = np.array([0.0, 5, 6, 9, 15, 20])
    spun = np.bincount([spin(rng, totals, 1, 4) for _ in range(10_000)])
    hits = np.bincount([next_hit(rng, 0.2, 1, 3) for _ in range(10_000)])
    assert spun / 10_000 == pytest.approx([0, 0.1, 0.3, 0.6], abs=0.015)
    assert hits / 10_000 == pytest.approx([0, 0.2, 0.16, 0.64], abs=0.015)


def explained(found):
    """The columns whose 1s some rule selects exactly."""
    exact = (found.counts == found.counts[2]).all(axis=0)
    ends = [rule.consequent[0] for rule, is_exact in zip(found, exact, strict=True) if is_exact]
    return {end.attribute for end in ends if end.values == ("1",)}


def test_the_shipped_asd_is_the_generators_and_holds_the_planted_rules():
    assert (SHIPPED / "asd.dat").read_text(encoding="utf-8") == asd_text()
    a1, a2, a3, a4, a5, a6, _, _ = qarmine.read_dataset("asd").values == 1
    assert np.array_equal([a4, a5, a6], [a1 & a2 | ~a3, (a1 | a2) & a3, ~a1 & (a2 | a3)])


def test_ngep_recovers_the_rules_of_asd():
    runs = [explained(qarmine.mine("asd", "ngep", seed=seed)) for seed in range(1, 21)]
    assert all(sum(column in run for run in runs) >= 18 for column in ("a4", "a5", "a6"))


def test_ngep_recovers_other_planted_rules():
    n_recovered = 0
    for seed in range(10):
        a, b, c, d, e = coins = np.random.default_rng(seed).random((5, 200)) < 0.5
        columns = np.array([*coins, ~a & b | c, (~b | d) & ~e, a | ~d | e], int).astype(str)
        dataset = naive.table(**dict(zip("abcdexyz", columns.tolist(), strict=True)))
        n_recovered += len(explained(qarmine.mine(dataset, "ngep", seed=seed)) & set("xyz"))
    assert n_recovered >= 27


def test_gaaa_finds_a_planted_conjunction():
    a, b, *_ = coins = np.random.default_rng(0).random((6, 200)) < 0.5
    columns = np.array([*coins, a & ~b], int).astype(str).tolist()
    dataset = naive.table(**dict(zip("abcdefy", columns, strict=True)))
    assert "y" in explained(qarmine.mine(dataset, "gaaa", target="y"))


@pytest.mark.parametrize("name", ["ngep", "gaaa"])
def test_rules_reach_the_thresholds_and_curves_follow_the_run(name):
    found = qarmine.mine("wine", name, min_support=0.2, min_confidence=0.9, max_evaluations=9000)
    measures, curves = found.measures(), found.curves
    assert measures["support"].min() >= 0.2
    assert measures["confidence"].min() >= 0.9
    assert measures["lift"].min() > 1
    assert 9000 <= found.evaluations < 9400
    assert len({len(values) for values in curves.values()}) == 1
    assert min(curves["population_diversity"]) > 0
    assert curves["offline_performance"] == sorted(curves["offline_performance"])
    best = 100 * (measures["support"] + measures["confidence"] - 1.1).max()
    assert 0 < curves["online_performance"][-1] < curves["offline_performance"][-1] <= best


@pytest.mark.parametrize(
    "values",
    [
        {"target": "cultivar", "head_length": 1},  # niches share a consequent, and fuse
        {"population_size": 4, "niches": 2, "min_niche_size": 2, "elite_fraction": 1},
        {"head_length": 30, "transposition_probability": 1, "graft_probability": 0},
        {"max_niche_size": 20, "or_multiply": "mantissa", "mutation_probability": 1},
    ],
)
def test_ngep_works_at_the_ends_of_its_parameters(values):
    found = qarmine.mine("wine", "ngep", max_evaluations=5000, **values)
    assert found.measures()["confidence"].min() >= 0.8


def test_niche_sizes_must_fit_the_population():
    with pytest.raises(InputError, match="between min_niche_size"):
        qarmine.mine("asd", "ngep", population_size=30)
