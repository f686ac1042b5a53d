"""Apriori, Eclat and FP-growth, against brute force and known results."""

import csv
from fractions import Fraction
from functools import cache
from itertools import combinations

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qarmine
from qarmine.errors import LimitError
from qarmine.evolution.itemsets import derivation
from qarmine.rules.referee import counting
from qarmine.rules.rule import rule_text

NAMES = ("apriori", "eclat", "fpgrowth")
FAMILIES = ("frequent", "closed", "maximal")
each_miner = pytest.mark.parametrize("name", NAMES)


@st.composite
def tables(draw):
    """Tables of labels, in which the first two rows keep two columns from being constant."""
    row = st.lists(st.sampled_from(["a", "a", "a", "b", "c", None]), min_size=6, max_size=6)
    rows = [["a"] * 6, list("bbaaaa"), *draw(st.lists(row, max_size=12))]
    rows *= draw(st.sampled_from([1, 11]))
    n_columns = draw(st.integers(2, 6))
    return naive.table(**{f"c{i}": [row[i] for row in rows] for i in range(n_columns)})


itemset_options = st.fixed_dictionaries(
    {
        "min_support": st.sampled_from([0, 0.1, 0.25, 0.5]),
        "max_item_support": st.sampled_from([1, 1, 0.75]),
        "itemsets": st.sampled_from(FAMILIES),
        "max_length": st.sampled_from([None, None, 1, 2, 3]),
    }
)


def brute_force(dataset, min_support, max_item_support=1, itemsets="frequent", max_length=None):
    """The counts of all frequent itemsets, and the itemsets that were asked for."""
    counts, n = {}, dataset.n_rows
    for row in dataset.values.T:
        cells = zip(dataset.attributes, row, strict=True)
        items = [(a.name, a.show(value)) for a, value in cells if not np.isnan(value)]
        for length in range(1, len(items) + 1):
            for itemset in map(frozenset, combinations(items, length)):
                counts[itemset] = counts.get(itemset, 0) + 1
    frequent = {
        itemset: count
        for itemset, count in counts.items()
        if count / n >= min_support
        and all(counts[frozenset([item])] / n <= max_item_support for item in itemset)
    }

    def is_member(itemset):
        larger = (count for other, count in frequent.items() if other > itemset)
        if itemsets == "closed":
            return frequent[itemset] not in larger
        return itemsets == "frequent" or not any(larger)

    return frequent, [z for z in frequent if is_member(z) and len(z) <= (max_length or len(z))]


def as_set(conditions):
    return frozenset((condition.attribute, *condition.values) for condition in conditions)


def baskets(folder, lines):
    (folder / "baskets.txt").write_text("\n".join(lines))
    return qarmine.read_dataset(folder / "baskets.txt", baskets=True)


def texts(found):
    return [rule_text(rule) for rule in found]


@given(tables(), itemset_options)
def test_itemsets_match_brute_force(dataset, options):
    counts, chosen = brute_force(dataset, **options)
    for name in NAMES:
        found = [(as_set(z), count) for z, count in qarmine.itemsets(dataset, name, **options)]
        assert len(found) == len(chosen)
        assert dict(found) == {itemset: counts[itemset] for itemset in chosen}
        assert found == sorted(found, key=lambda pair: (-pair[1], len(pair[0])))


@given(
    tables(),
    itemset_options,
    st.sampled_from([0, 0.5, 0.8, 1]),
    st.sampled_from([1, 2, 9]),
    st.sampled_from([None, None, "c1"]),
)
def test_rules_match_brute_force(dataset, options, min_confidence, longest, target):
    counts, chosen = brute_force(dataset, **options)

    @cache
    def rows(column, label):
        condition = qarmine.Condition(column, values=label)
        return naive.rows_of(condition, dataset), naive.judged([condition], dataset)

    def confidence(antecedent, consequent):
        needed = [rows(*item)[0] for item in antecedent] + [rows(*item)[1] for item in consequent]
        return counts[antecedent | consequent] / len(set.intersection(*needed))

    expected = {
        (itemset - consequent, consequent)
        for itemset in chosen
        for length in range(1, min(longest + 1, len(itemset)))
        for consequent in map(frozenset, combinations(itemset, length))
        if confidence(itemset - consequent, consequent) >= min_confidence
        and all(target in (None, column) for column, _ in consequent)
    }
    options = options | {"min_confidence": min_confidence, "max_consequent_length": longest}
    results = [qarmine.mine(dataset, name, target=target, **options) for name in NAMES]
    assert {(as_set(rule.antecedent), as_set(rule.consequent)) for rule in results[0]} == expected
    assert len({found.digest for found in results}) == 1
    assert any(note.startswith("no rules") for note in results[0].notes) == (not expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_sparse_baskets_match_brute_force(family, tmp_path):
    rng = np.random.default_rng(0)
    lines = [",".join(f"i{i}" for i in rng.zipf(1.2, 5) % 400) for _ in range(3000)]
    dataset = baskets(tmp_path, lines)
    counts, chosen = brute_force(dataset, 0.002, itemsets=family)
    for name in NAMES:
        found = qarmine.itemsets(dataset, name, min_support=0.002, itemsets=family)
        assert {as_set(z): count for z, count in found} == {z: counts[z] for z in chosen}


basket_lists = st.lists(st.sets(st.sampled_from("abcdefgh"), max_size=7), min_size=1, max_size=14)


def stored(lists, is_sparse, n_copies=1):
    """Baskets, which very many empty ones make sparse. Two of the items always vary."""
    return qarmine.read_dataset([*lists, ["y", "z"], []] * n_copies + [[]] * 1500 * is_sparse)


@given(basket_lists, st.booleans(), st.sampled_from([1, 11]), st.integers(1, 4), itemset_options)
@settings(max_examples=150)
def test_itemsets_of_baskets_match_brute_force(lists, is_sparse, n_copies, min_count, options):
    dataset = stored(lists, is_sparse, n_copies)
    options = options | {"min_support": min(1, min_count * n_copies / dataset.n_rows)}
    counts, chosen = brute_force(dataset, **options)
    for name in NAMES:
        found = [(as_set(z), count) for z, count in qarmine.itemsets(dataset, name, **options)]
        assert len(found) == len(chosen)
        assert dict(found) == {itemset: counts[itemset] for itemset in chosen}


@given(
    tables() | st.builds(stored, basket_lists, st.booleans()),
    st.sampled_from(FAMILIES),
    st.sampled_from([0, 1, 1.25, 200]),
    st.booleans(),
    st.sampled_from([1, 3]),
    st.data(),
)
@settings(max_examples=120)
def test_filters_match_brute_force(dataset, family, min_lift, prune, longest, data):
    some = st.just([]) | st.lists(st.sampled_from(dataset.names), min_size=2, unique=True)
    left, right = data.draw(some), data.draw(some)
    common = {"min_support": 0, "max_consequent_length": longest, "min_confidence": 0.5}
    every = qarmine.mine(dataset, "eclat", **common)
    members = set(brute_force(dataset, 0, itemsets=family)[1])
    confidences = {
        (as_set(rule.antecedent), as_set(rule.consequent)): Fraction(int(xy), int(x))
        for rule, (x, _, xy) in zip(every, every.counts.T, strict=True)
    }

    def is_wanted(rule, lift):
        first, second = as_set(rule.antecedent), as_set(rule.consequent)
        parts = (frozenset(z) for n in range(1, len(first)) for z in combinations(first, n))
        best = max((confidences.get((part, second), 0) for part in parts), default=0)
        return (
            first | second in members
            and lift >= min_lift
            and not (prune and best >= confidences[first, second])
            and all(column in (left or dataset.names) for column, _ in first)
            and all(column in (right or dataset.names) for column, _ in second)
        )

    pairs = zip(every, every.measures()["lift"], strict=True)
    expected = [str(rule) for rule, lift in pairs if is_wanted(rule, lift)]
    options = {"itemsets": family, "min_lift": min_lift, "prune_redundant": prune}
    sides = {"antecedent_columns": left, "consequent_columns": right}
    found = qarmine.mine(dataset, "fpgrowth", **common, **options, **sides)
    assert sorted(texts(found)) == sorted(expected)
    if not (left or right):
        assert texts(found) == expected


@each_miner
@pytest.mark.parametrize("family", ["closed", "maximal"])
def test_the_limit_counts_the_itemsets_that_are_returned(name, family):
    halves = [range(60), range(60), range(60, 120)]
    assert len(qarmine.itemsets(halves, name, itemsets=family, max_itemsets=2)) == 2
    assert len(qarmine.mine(halves, name, itemsets=family)) == 120
    with pytest.raises(LimitError, match=f"more than 1 {family} itemsets"):
        qarmine.itemsets(halves, name, itemsets=family, max_itemsets=1)


def test_the_limit_counts_the_rules_that_are_left_after_pruning():
    table = naive.table(a=[1, 1, 0, 0], b=[0, 1, 1, 0], y=[1, 1, 0, 0])
    found = qarmine.mine(table, "apriori", target="y", prune_redundant=True, max_rules=2)
    assert sorted(texts(found)) == ["a = 0 -> y = 0", "a = 1 -> y = 1"]


def test_a_long_rule_that_needs_every_item_is_not_pruned():
    all_but_one = [set(range(40)) - {lacking} for lacking in range(40)]
    baskets = [[*range(40), "prize"]] * 60 + all_but_one
    options = {"itemsets": "maximal", "min_support": 0.6, "prune_redundant": True}
    assert qarmine.mine(baskets, "eclat", target="prize", **options).counts.T.tolist() == [[60] * 3]


def test_nor_is_one_with_an_exception_whose_parts_all_have_more():
    all_but_one = [set(range(60)) - {lacking} for lacking in range(60)]
    baskets = [[*range(60), "prize"]] * 200 + [range(60), *all_but_one] + [["prize"]] * 20
    options = {"itemsets": "maximal", "min_support": 0.5, "prune_redundant": True}
    found = qarmine.mine(list(map(list, baskets)), "eclat", target="prize", **options)
    assert found.counts.T.tolist() == [[201, 220, 200]]


def test_itemsets_are_counted_alike_in_blocks_of_rows(monkeypatch):
    baskets = np.random.default_rng(0).integers(0, 9, (300, 3)).tolist()
    whole = list(qarmine.itemsets(baskets, min_support=0))
    monkeypatch.setattr(counting, "_ITEMSET_BLOCK_BYTES", 1)
    assert list(qarmine.itemsets(baskets, min_support=0)) == whole


def test_bins_that_ties_have_joined_get_a_note():
    table = naive.table(x=[5] * 9 + [6, 7], two=[0, 1] * 5 + [0], spread=list(range(11)))
    (note,) = qarmine.itemsets(table, binning="frequency").notes
    assert note.endswith("fewer than 4 bins: 'x' 2")


def test_rules_do_not_depend_on_where_the_generator_pauses():
    found = qarmine.mine("vehicle", "eclat", min_support=0.12, max_consequent_length=2)
    assert len(found) > 2 * derivation._RULES_PER_STEP
    singles = found.rules.take(np.flatnonzero(found.rules.side_lengths[:, 1] == 1))
    expected = qarmine.mine("vehicle", "eclat", min_support=0.12).rules
    assert np.array_equal(singles.items, expected.items)


@pytest.mark.parametrize("position", range(14))
def test_reference_counts(shared, position):
    with (shared / "reference" / "classic-counts.csv").open() as file:
        row = list(csv.DictReader(file))[position]
    dataset = qarmine.read_dataset(shared / "datasets" / f"{row.pop('dataset')}.dat")
    found = qarmine.mine(dataset, "apriori")
    assert {qarmine.mine(dataset, name).digest for name in NAMES[1:]} == {found.digest}
    sizes = {family: len(qarmine.itemsets(dataset, itemsets=family)) for family in FAMILIES}
    for figure, value in row.items():
        assert (found.summary | sizes)[figure] == pytest.approx(float(value), abs=1e-4), figure


@each_miner
def test_a_rule_exactly_on_a_threshold_is_kept(name):
    on_support = naive.table(u=["a"] * 7 + ["c"] * 18, v=["b"] * 7 + ["d"] * 18)
    assert "u = a -> v = b" in texts(qarmine.mine(on_support, name, min_support=0.28))
    on_confidence = naive.table(u=list("aaaaac"), v=list("bbbbdd"))
    assert "u = a -> v = b" in texts(qarmine.mine(on_confidence, name, min_confidence=0.8))


@each_miner
def test_confidence_is_that_of_the_filled_rows(name):
    dataset = naive.table(a=[1, 1, None, 1, 0, 0], b=[1, None, 1, 1, 0, 1])
    found = qarmine.mine(dataset, name, min_confidence=1)
    assert found.counts[:, texts(found).index("a = 1 -> b = 1")].tolist() == [2, 3, 2]


@each_miner
def test_baskets(name, tmp_path):
    dataset = baskets(tmp_path, ["bread,milk", "milk", "bread,milk,eggs"])
    found = qarmine.mine(dataset, name, min_support=0.5, min_confidence=0.5)
    assert [rule.antecedent[0].attribute for rule in found] == ["bread", "milk"]
    assert found.measures()["confidence"].tolist() == [1, 2 / 3]


@pytest.mark.parametrize("binning", ["width", "frequency"])
@pytest.mark.parametrize("unit", [1e-7, 1e9])
def test_a_rescaled_table_gives_the_same_rules(unit, binning):
    vehicle = qarmine.read_dataset("vehicle")
    numbers = dict(zip(vehicle.names[:-1], vehicle.values[:-1], strict=True))
    plain, scaled = (
        qarmine.mine(
            naive.table(**{name: (factor * cells).tolist() for name, cells in numbers.items()}),
            "eclat",
            binning=binning,
        )
        for factor in (1, unit)
    )
    assert len(plain) > 1000
    assert np.array_equal(plain.rules.items, scaled.rules.items)
    assert np.array_equal(plain.rules.conditions.low * unit, scaled.rules.conditions.low)
    assert np.array_equal(plain.counts, scaled.counts)


@each_miner
def test_an_explosion_stops_at_the_limit(name):
    copies = naive.table(**{f"c{i}": [0, 0, 1, 1] for i in range(30)})
    with pytest.raises(LimitError, match="more than 5,000,000 frequent itemsets; raise min_supp"):
        qarmine.mine(copies, name, min_support=0.25)
    assert len(qarmine.mine(copies, name, min_support=0.25, max_length=2)) == 2 * 30 * 29


@each_miner
def test_limits_are_inclusive(name):
    copies = naive.table(**{f"c{i}": ["a", "a", "a", None] for i in range(4)})
    assert len(qarmine.mine(copies, name, max_itemsets=15, max_rules=28)) == 28
    with pytest.raises(LimitError, match="max_itemsets"):
        qarmine.mine(copies, name, max_itemsets=14)
    with pytest.raises(LimitError, match="max_rules"):
        qarmine.mine(copies, name, max_rules=27)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"min_support": 0.99}, "no item reaches min_support = 0.99"),
        ({"max_item_support": 0.05}, "within max_item_support = 0.05"),
        ({"min_support": 0.45, "target": "cultivar"}, "no item of the target"),
        ({"min_support": 0.45}, "no pair of items"),
        ({"max_length": 1}, "raise max_length"),
        ({"min_support": 0.28, "min_confidence": 1}, "min_confidence = 1"),
    ],
)
def test_an_empty_result_gives_its_reason(options, reason):
    found = qarmine.mine("wine", "fpgrowth", **options)
    assert len(found) == 0
    assert reason in found.notes[0]
