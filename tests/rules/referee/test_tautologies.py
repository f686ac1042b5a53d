import itertools

import naive
import numpy as np
import pytest

import qarmine
from qarmine import AnyOf, Condition, Rule
from qarmine.algorithms.plugins.functions import as_algorithm
from qarmine.rules.encode import encode
from qarmine.rules.referee.tautologies import find_tautologies

TABLE = naive.table(
    a=[0.5, 4.5, 9.5, None], b=[1, 2, 3, 4], c=list("pqrp"), tick=["x", None, "x", None]
)


def is_tautology(text):
    (marked,) = find_tautologies(qarmine.score(TABLE, [text]).rules)
    return marked


@pytest.mark.parametrize(
    "text",
    [
        "a <= 5 -> a <= 5",
        "a <= 5 and b >= 2 -> a <= 7",
        "a >= 1 and a <= 3 -> a in [0, 3]",
        "a in [1, 2] -> not a in [3, 4]",
        "not a <= 5 -> a >= 5",
        "b > 2 -> b >= 3",
        "a <= 5 and b = 2 -> b <= 2 and a <= 6",
        "c = p -> c in {p, q}",
        "c = p -> not c = q",
        "not c in {p, q} -> c = r",
        "a <= 5 -> a is filled",
        "a is missing and b = 4 -> a is missing",
        "(a <= 1 or a >= 9) -> not a in [2, 8]",
        "a <= 5 -> (a <= 6 or b = 1)",
        "b = 1 -> (a <= 5 or a >= 5)",
        "b = 1 -> a in [-inf, inf]",
        "not tick = x -> tick is missing",
    ],
)
def test_a_consequent_that_follows_by_form_is_found(text):
    assert is_tautology(text)


@pytest.mark.parametrize(
    "text",
    [
        "a <= 5 -> a <= 4.9",  # true of every row, but not by form
        "a >= 5 -> not a <= 5",
        "a > 2 -> a >= 3",
        "a <= 5 -> a <= 5 and b <= 2",
        "a <= 5 -> b <= 4",
        "a <= 5 -> c in {p, q, r}",
        "c in {p, q} -> c = p",
        "(a <= 1 or b = 1) -> a <= 1",
        "b = 1 -> a is filled",
        "a is filled -> a <= 100",
        "not tick = x -> tick is filled",
    ],
)
def test_any_other_rule_is_kept(text):
    assert not is_tautology(text)


def test_random_rules_agree_with_trying_every_row():
    grid = list(itertools.product(np.arange(-1, 5.1, 0.5).tolist(), repeat=2))
    table, draw = (
        naive.table(a=[a for a, _ in grid], b=[b for _, b in grid]),
        np.random.default_rng(1),
    )

    def item(depth=0):
        if depth < 2 and draw.random() < 0.25:
            return AnyOf([side(depth + 1), side(depth + 1)])
        intervals = np.sort(draw.integers(5, size=(draw.integers(1, 3), 2))).tolist()
        return Condition("ab"[draw.integers(2)], intervals, negated=draw.random() < 0.4)

    def side(depth=0):
        return [item(depth) for _ in range(draw.integers(1, 3))]

    rules = [Rule(side(), side()) for _ in range(300)]
    counts = np.array([naive.counts(rule, table) for rule in rules])
    fires, found = (
        counts[:, 0] > 0,
        find_tautologies(encode(rules, table.attributes).settled(table)),
    )
    assert found[fires].tolist() == (counts[:, 0] == counts[:, 2])[fires].tolist()
    assert 10 < found[fires].sum() < 200


def test_a_miner_loses_them_and_score_does_not():
    small, large = Condition("a", [(None, 5)]), Condition("b", [(3, None)])
    rules = [Rule([small], [small]), Rule([small], [large]), Rule([small, large], [large])]
    found = qarmine.mine(TABLE, as_algorithm(lambda problem: rules))
    assert (list(map(str, found)), found.n_tautologies) == (["a <= 5 -> b >= 3"], 2)
    assert found.summary["coverage"] == 0
    assert found.notes[0].startswith("dropped 2 rules whose consequent follows")
    assert len(qarmine.score(TABLE, rules)) == 3
