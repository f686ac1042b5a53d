"""The referee's short cuts for many rules: merged rows, and order as a proof of no repeats."""

from unittest.mock import patch

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.rules.referee import counting, referee, scan
from qarmine.rules.referee.merging import merge_equal_rows
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of


@given(st.sampled_from([1, 3, 7, 64]), st.integers(1, 60), st.integers(0, 99))
def test_merging_keeps_the_count_of_every_pair(n_items, n_words, seed):
    rng = np.random.default_rng(seed)
    kinds = rng.random((n_items, 1 + seed**2)) < 0.5
    table = np.ascontiguousarray(kinds[:, rng.integers(kinds.shape[1], size=64 * n_words)])
    bitmaps, shifts = merge_equal_rows(np.packbits(table, 1, "little").view(np.uint64))
    counts = (np.bitwise_count(bitmaps[:, None] & bitmaps) << shifts).sum(axis=2)
    assert np.array_equal(counts, table.astype(int) @ table.T)


@pytest.mark.parametrize("words_per_call", [100, 10**9])
def test_short_cuts_change_no_figure(monkeypatch, words_per_call):
    found = qarmine.mine("segment", "eclat", min_support=0.6, max_consequent_length=2)
    assert len(found) > scan._RULES_WORTH_MERGING
    monkeypatch.setattr(scan, "_RULES_WORTH_MERGING", 10**9)
    monkeypatch.setattr(counting, "_WORDS_PER_CALL", words_per_call)
    plain = referee(found.rules, found.dataset)
    assert (found.digest, found.summary) == (plain.digest, plain.summary)


sides = st.lists(st.integers(0, 2), min_size=1, max_size=3)


@given(st.lists(st.tuples(sides, sides), min_size=2, max_size=4), st.sampled_from([0, 1]))
def test_repeats_are_found_among_sorted_rules(rules, second_value):
    rules = sorted([*rules, (rules[0][0][::-1], rules[0][1] * (len(rules) % 2 + 1))])
    dataset, values = naive.table(x=[0, 1, 2]), [0, second_value, 2]
    all_sides = [side for rule in rules for side in rule]
    encoded = RuleSet(
        dataset.attributes,
        Conditions.of([0, 0, 0], values, values),
        np.concatenate(all_sides).astype(np.int32),
        starts_of([len(side) for side in all_sides]),
    )
    with patch.object(counting, "_FEW_RULES", 0):  # or the short cut would not be tried
        n_kept = len(referee(encoded, dataset))
    assert n_kept == len({naive.identity(rule, dataset) for rule in encoded})
