from dataclasses import replace

import naive
import numpy as np
import pandas as pd
import planted
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.profiling.roundness import round_bound
from qarmine.rules.rule import rule_text


def texts(table, **options):
    return list(map(rule_text, qarmine.mine(table, **options)))


def columns_of(rule):
    return {item.attribute for item in (*rule.antecedent, *rule.consequent)}


def test_noise_seldom_gives_a_rule():
    assert sum(len(qarmine.mine(planted.noise_table(seed))) > 0 for seed in range(200)) <= 10


@pytest.mark.parametrize("target", ["y", None])
@pytest.mark.parametrize("shape", planted.SHAPES)
def test_a_planted_rule_is_recovered(shape, target):
    dataset, rows = planted.planted_table(shape, 2000, seed=100)
    found = qarmine.mine(dataset, target=target)
    if shape == "parity of three" and target is None:  # any of the four follows from the others
        assert list(map(columns_of, found)) == [{"x2", "x7", "x12", "y"}] * 4
    else:
        assert planted.recovered_share(found, dataset, rows) >= 0.85


def test_no_condition_is_on_a_column_of_noise():
    dataset, _ = planted.planted_table("two conditions", 2000, seed=101)
    assert set().union(*map(columns_of, qarmine.mine(dataset))) == {"x1", "x8", "y"}


def test_a_column_that_follows_the_true_one_does_not_stand_in_for_it():
    rng = np.random.default_rng(4)
    a, b = rng.random((2, 3000))
    table = pd.DataFrame({"a": a, "b": b, "y": (a > 0.5) ^ (b > 0.5) ^ (rng.random(3000) < 0.05)})
    table[["like a", "like b"]] = table[["a", "b"]] + rng.normal(0, 0.1, (3000, 2))
    assert list(map(columns_of, qarmine.mine(table, target="y"))) == [{"a", "b", "y"}] * 2


def test_no_rule_barely_beats_the_base_rate_by_covering_nearly_all_rows():
    rng = np.random.default_rng(5)
    x = rng.random(3000)
    table = pd.DataFrame({"x": x, "y": rng.random(3000) < np.where(x > 0.95, 0.9, 0.2)})
    assert [str(rule).split(" -> ")[0] for rule in qarmine.mine(table, target="y")] == ["x >= 0.95"]


def test_a_dataframes_numbered_column_can_be_the_target():
    table = pd.DataFrame([[i % 7, i % 7 > 3 or i % 11 == 0] for i in range(77)])
    assert {rule.consequent[0].attribute for rule in qarmine.mine(table, target=1)} == {"1"}


def test_a_large_table_is_screened_on_a_sample_and_counted_whole():
    dataset, rows = planted.planted_table("narrow band", 40_000, seed=102)
    assert planted.recovered_share(qarmine.mine(dataset, target="y"), dataset, rows) >= 0.97


def test_one_pair_is_found_on_a_wide_table():
    values = np.random.default_rng(0).normal(size=(120, 200))
    values[1] = values[0] + 0.7 * values[1]
    found = qarmine.mine(naive.table(**{f"c{i}": c.tolist() for i, c in enumerate(values)}))
    assert {frozenset(columns_of(rule)) for rule in found} == {frozenset({"c0", "c1"})}


def test_suspect_columns_are_named_and_left_out():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    table = naive.table(k=[1] * 200, id=list(range(200)), x=x.tolist(), y=(x + noise).tolist())
    found = qarmine.mine(table)
    assert set().union(*map(columns_of, found)) == {"x", "y"}
    assert found.notes == [
        "left out 'k', which is constant",
        "left out 'id', which is an identifier",
    ]


def test_a_longer_rule_that_adds_nothing_is_not_given():
    dataset = naive.table(a=[1, 1, 0, 0] * 50, b=[0, 1, 1, 0] * 50, y=[1, 1, 0, 0] * 50)
    assert texts(dataset, target="y", keep_structure=True) == ["a = 1 -> y = 1"]


@pytest.mark.parametrize("factor", [1e-7, 1e9])
@pytest.mark.parametrize("name", ["wine", "segment"])
def test_units_do_not_matter(name, factor):
    dataset = qarmine.read_dataset(name)
    attributes = [
        a if a.labels else replace(a, low=a.low * factor, high=a.high * factor)
        for a in dataset.attributes
    ]
    factors = np.array([[1 if a.labels else factor] for a in attributes])
    scaled = replace(dataset, attributes=tuple(attributes), values=dataset.values * factors)
    before, after = qarmine.mine(dataset), qarmine.mine(scaled)
    assert [naive.identity(r, dataset) for r in before] == [
        naive.identity(r, scaled) for r in after
    ]


def test_sides_and_length_steer_the_search():
    found = qarmine.mine(
        "wine", antecedent_columns="ash, hue", consequent_columns=["proline"], max_length=2
    )
    assert len(found) > 0
    assert all(len(rule.antecedent) == 1 for rule in found)
    assert {rule.antecedent[0].attribute for rule in found} <= {"ash", "hue"}
    assert {rule.consequent[0].attribute for rule in found} == {"proline"}


@pytest.mark.parametrize("target", [False, True])
def test_a_larger_top_only_adds_rules(target):
    dataset = qarmine.read_dataset("segment" if target else "wdbc")
    few, ten, many = (
        texts(dataset, top=top, target=dataset.names[-1] if target else None) for top in (3, 10, 25)
    )
    assert (few, ten) == (many[:3], many[:10])
    assert len(many) > (3 if target else 10)


def test_a_round_threshold_is_printed_round():
    income = np.random.default_rng(0).uniform(0, 3000, 1000)
    dataset = naive.table(income=income.tolist(), plan=np.where(income < 900, "a", "b").tolist())
    assert texts(dataset, target="plan", keep_structure=True) == ["income <= 900 -> plan = a"]


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_a_rounded_bound_parts_the_same_two_values(inside, outside):
    if inside != outside:
        bound = round_bound(inside, outside)
        assert inside <= bound < outside or outside < bound <= inside


@pytest.mark.parametrize("has_target", [False, True])
@pytest.mark.parametrize("name", ["wine", "segment", "wdbc"])
def test_the_order_of_columns_and_rows_changes_no_rule(name, has_target):
    dataset, rng = qarmine.read_dataset(name), np.random.default_rng(0)
    options = {"target": dataset.names[-1] if has_target else None, "independent": True}
    moved = dataset.take_columns(rng.permutation(len(dataset.names)).tolist())
    moved = replace(moved, values=moved.values[:, rng.permutation(dataset.n_rows)].copy())

    def sides(table):
        found = qarmine.mine(table, **options)
        return [(set(map(str, rule.antecedent)), str(rule.consequent[0])) for rule in found]

    assert sides(moved) == sides(dataset) != []


def test_a_numbers_drivers_are_found_however_well_they_add_up():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 5)), columns=list("abcde"))
    table["y"] = 2 * table.a + table.b - table.c + rng.normal(size=2000) / 20
    assert set().union(*map(columns_of, qarmine.mine(table, target="y"))) == set("abcy")


def test_a_wider_spread_is_no_higher_mean():
    def is_fooled(seed):
        rng = np.random.default_rng(seed)
        x = rng.random(1500)
        table = pd.DataFrame({"x": x, "y": rng.standard_t(3, 1500) * np.where(x > 0.8, 8, 1)})
        return len(qarmine.mine(table, target="y")) > 0

    assert sum(map(is_fooled, range(40))) <= 2


def test_the_reason_for_fewer_rules_than_were_asked_for_is_given():
    dataset, _ = planted.planted_table("two conditions", 2000, seed=101)
    assert qarmine.mine(dataset, target="y", top=1).notes == []
    (note,) = qarmine.mine(dataset, target="y", top=30).notes
    assert "30" in note
    assert "chance" in note


def test_a_step_is_seldom_told_again_by_nearly_the_same_bound():
    def repeats_itself(seed):
        x, noise = np.random.default_rng(seed).random((2, 2000))
        table = pd.DataFrame({"x": x, "y": noise < 0.2 + 0.4 * (x > 0.6)})
        first, *others = qarmine.mine(table, target="y").covers(table).T.to_numpy()
        return any(abs(np.corrcoef(first, other)[0, 1]) > 0.9 for other in others)

    assert sum(map(repeats_itself, range(100))) <= 2
