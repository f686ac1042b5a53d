import itertools
import math

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qarmine.errors import InputError
from qarmine.rules.collection import RuleCollection
from qarmine.rules.encode import encode
from qarmine.rules.referee import referee
from qarmine.rules.referee.counting import count_rules
from qarmine.rules.referee.diversity import diversity
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.rule import AnyOf, Condition, Rule, rule_text

DATASET = naive.awkward_tables()["flags"]

bounds = st.none() | st.integers(-3, 3)
intervals = st.tuples(bounds, bounds).filter(lambda b: None in b or b[0] <= b[1])
conditions = st.builds(
    Condition,
    st.sampled_from(["a", "b", "mark"]),
    st.lists(intervals, min_size=1, max_size=2),
    negated=st.booleans(),
) | st.builds(
    Condition,
    st.sampled_from("cd"),
    values=st.lists(st.sampled_from(["low", "middle", "high"]), min_size=1, unique=True),
    negated=st.booleans(),
)
conditions |= st.builds(Condition, st.just("tick"), values=st.just("x"), negated=st.booleans())
conditions_or_blanks = conditions | st.builds(
    Condition, st.sampled_from(DATASET.names), negated=st.booleans(), missing=st.just(True)
)


def lists_of_rules(conditions):
    plain = st.lists(conditions, min_size=1, max_size=3)
    items = conditions | st.builds(AnyOf, st.lists(plain, min_size=2, max_size=2))
    sides = st.lists(items, min_size=1, max_size=3)
    return st.lists(st.builds(Rule, sides, sides), max_size=6)


rule_lists = lists_of_rules(conditions_or_blanks)


def scored(rules, dataset=DATASET, **options):
    return RuleCollection(**vars(referee(encode(rules, dataset.attributes), dataset, **options)))


def in_blocks(rules, block_bytes):
    encoded = encode(rules, DATASET.attributes)
    return encoded, ItemBitmaps(encoded, DATASET, block_bytes)


def flat(side):
    for item in side:
        yield from flat(itertools.chain(*item.branches)) if isinstance(item, AnyOf) else [item]


def cover(rule):
    return naive.cover(rule, DATASET)


def spans(rule):
    found = {}
    for attribute in DATASET.attributes:
        own = [
            c for c in flat([*rule.antecedent, *rule.consequent]) if c.attribute == attribute.name
        ]
        ends = [attribute.labels.index(label) for c in own for label in c.values]
        for low, high in (interval for c in own for interval in c.intervals):
            ends += [-math.inf if low is None else low, math.inf if high is None else high]
        if own:
            low, high = np.clip([min(ends), max(ends)], attribute.low, attribute.high)
            found[attribute.name] = low, high, all(c.negated for c in own)
    return found


def distance(first, second):
    a, b, apart = spans(first), spans(second), []
    for name in a.keys() & b.keys():
        common = min(a[name][1], b[name][1]) - max(a[name][0], b[name][0])
        shorter = min(a[name][1] - a[name][0], b[name][1] - b[name][0])
        overlap = 0 if common < 0 else 1 if shorter == 0 else common / shorter
        apart.append(1 - overlap if a[name][2] == b[name][2] else overlap)
    smaller = min(len(cover(first)), len(cover(second)))
    by_rows = 1 - len(cover(first) & cover(second)) / smaller if smaller else 1
    return ((np.mean(apart) if apart else 1) + by_rows) / 2


@given(rule_lists, st.sampled_from([8, 1 << 20]))
def test_counts_are_true_in_one_block_of_rows_or_many(rules, block_bytes):
    tally = count_rules(*in_blocks(rules, block_bytes))
    assert tally.n.tolist() == [len(naive.sides(rule, DATASET)[0]) for rule in rules]
    assert tally.counts.T.tolist() == [naive.counts(rule, DATASET) for rule in rules]
    assert tally.n_covered == len(set().union(*map(cover, rules)))


@given(rule_lists, st.booleans())
def test_many_rules_are_counted_like_few_and_flags_travel(rules, is_moved):
    found = scored(rules, keep_repeats=True)
    rows = DATASET.take_rows(np.arange(3)) if is_moved else DATASET
    many = referee(found.rules.take(np.tile(np.arange(len(rules)), 200)), rows, keep_repeats=True)
    sizes = [[*map(len, naive.sides(rule, rows)), naive.counts(rule, rows)[2]] for rule in found]
    assert np.vstack([many.n, many.counts]).T.tolist() == sizes * 200


@given(rule_lists)
def test_the_rows_of_a_rule_are_the_ones_counted(rules):
    encoded = encode(rules, DATASET.attributes)
    for number, rule in enumerate(rules):
        found = [set(np.flatnonzero(rows)) for rows in rule_rows(encoded, DATASET, number)]
        assert found == list(naive.sides(rule, DATASET))


@given(lists_of_rules(conditions), st.sampled_from([8, 1 << 20]))
def test_diversity_is_the_mean_distance_to_the_other_rules(rules, block_bytes):
    found = diversity(*in_blocks(rules, block_bytes))
    expected = [
        np.mean([distance(rule, other) for j, other in enumerate(rules) if j != i] or [math.nan])
        for i, rule in enumerate(rules)
    ]
    assert found.tolist() == pytest.approx(expected, nan_ok=True)


@given(rule_lists)
def test_the_first_of_rules_that_select_the_same_rows_is_kept(rules):
    rules += [Rule(rule.antecedent[::-1] * 2, rule.consequent) for rule in rules]
    identities = [naive.identity(rule, DATASET) for rule in rules]
    kept = [naive.identity(rule, DATASET) for rule in scored(rules)]
    assert kept == list(dict.fromkeys(identities))


@given(rule_lists)
def test_the_table_shows_each_rules_text_and_length(rules):
    found = scored(rules, keep_repeats=True)
    table = found.to_pandas()
    assert table["text"].tolist() == list(map(rule_text, found))
    assert table["length"].tolist() == [
        len([*flat(r.antecedent), *flat(r.consequent)]) for r in rules
    ]


def test_a_rule_is_judged_on_the_rows_that_have_its_values():
    dataset = naive.table(a=[1, 1, None, 1, 0, 0], b=[1, None, 1, 1, 0, 1])
    a, b = Condition("a", [(1, 1)]), Condition("b", [(1, 1)])
    measures = scored([Rule([a], [b]), Rule([b], [a])], dataset).measures()
    assert (measures["support"][0], measures["confidence"][0]) == (2 / 6, 1)
    assert measures["lift"].tolist() == [4 / 3, 4 / 3]


def test_the_summary_of_two_rules_and_of_none():
    dataset = naive.table(x=[1, 2, 3, 4], y=[1, 2, 3, 4])
    perfect = Rule([Condition("x", [(1, 2)])], [Condition("y", [(1, 2)])])
    loose = Rule([Condition("x", [(1, 3)])], [Condition("y", [(1, 2)])])
    summary = scored([perfect, loose], dataset).summary
    assert summary["confidence"] == pytest.approx(5 / 6)
    assert (summary["conviction"], summary["finite_conviction"]) == (math.inf, 1.5)
    assert (summary["coverage"], summary["length"], summary["tiny_share"]) == (50, 2, 1)
    empty = scored([], dataset).summary
    assert {name: v for name, v in empty.items() if v is not None} == {"rules": 0, "coverage": 0}


def test_the_digest_follows_bounds_sides_order_and_counts():
    a, wider, b = (
        Condition("a", [(0, 1)]),
        Condition("a", [(0, 1.0000001)]),
        Condition("b", [(0, 2)]),
    )
    sets = [[Rule([a], [b])], [Rule([wider], [b])], [Rule([b], [a])]]
    sets += [sets[0] + sets[2], sets[2] + sets[0]]
    digests = [scored(rules).digest for rules in sets]
    digests.append(scored(sets[0], DATASET.take_rows(np.zeros(DATASET.n_rows, int))).digest)
    assert len(set(digests)) == 6
    assert scored(sets[0]).digest == digests[0]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (Condition("bb", [(0, 1)]), "rule 1: unknown column 'bb'; did you mean 'b'"),
        (Condition("c", [(0, 1)]), "holds labels"),
        (Condition("a", values=["low"]), "needs a number, not 'low'"),
    ],
)
def test_a_rule_that_does_not_fit_the_data_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        scored([Rule([condition], [Condition("b", [(0, 1)])])])


@pytest.mark.parametrize("order", [1, -1])
def test_a_union_of_many_intervals_is_counted_like_any_other(order):
    many = [(start / 20, start / 20 + 0.02) for start in range(-40, 40)][::order]
    rules = [Rule([Condition("a", many, negated=n)], [Condition("b", many)]) for n in (False, True)]
    assert scored(rules).counts.T.tolist() == [naive.counts(rule, DATASET) for rule in rules]
