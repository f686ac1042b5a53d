"""A finding that rests on dependent rows is shown, labelled, and kept apart from the others."""

import json

import numpy as np
import pandas as pd
import pytest

import qarmine


@pytest.fixture(scope="module")
def hospitals():
    """Dose and stay go together only between twelve hospitals. Age bears on falls within each."""
    rng = np.random.default_rng(0)
    site = rng.integers(12, size=2400)
    levels = rng.normal(size=(2, 12))
    age = rng.integers(20, 90, 2400)
    return pd.DataFrame(
        {
            "hospital": np.array(list("ABCDEFGHIJKL"))[site],
            "dose": (levels[0, site] + rng.normal(size=2400) / 2).round(2),
            "stay": ((levels[0] + levels[1])[site] + rng.normal(size=2400) / 2).round(2),
            "age": age,
            "fell": rng.random(2400) < np.where(age >= 70, 0.5, 0.1),
        }
    )


@pytest.fixture(scope="module")
def found(hospitals):
    return qarmine.mine(hospitals, group="hospital")


def columns_in(rules):
    return {item.attribute for rule in rules for item in (*rule.antecedent, *rule.consequent)}


def test_the_two_kinds_of_finding_are_told_apart(found):
    assert columns_in(found) == {"age", "fell"}
    assert columns_in(found.unconfirmed) == {"dose", "stay"}
    assert set(found.unconfirmed.to_pandas()["p_assumes"]) == {"independent rows"}


@pytest.mark.parametrize("form", ["table", "html"])
def test_a_reader_sees_them_after_the_others_with_the_reason(found, form):
    before, _, after = found.export(form).partition("Unconfirmed")
    assert "12 values of" in after
    assert "stay" in after
    assert "fell" in before


def test_a_program_gets_them_only_by_name(found, hospitals):
    document = json.loads(found.export("json"))
    assert len(document["unconfirmed"]) == len(found.unconfirmed)
    assert "hospital" in document["unconfirmed_because"]
    for form in ("json", "csv", "text"):
        assert columns_in(qarmine.score(hospitals, found.export(form))) == {"age", "fell"}


def test_confirmed_rules_have_the_first_claim_on_top(hospitals):
    one = qarmine.mine(hospitals, group="hospital", top=1)
    assert (columns_in(one), len(one.unconfirmed)) == ({"age", "fell"}, 0)


def test_nothing_stands_out_is_not_said_of_an_unconfirmed_finding(hospitals):
    found = qarmine.mine(hospitals[["hospital", "dose", "stay"]], group="hospital")
    assert (len(found), len(found.unconfirmed) > 0) == (0, True)
    assert not any("stands out" in note for note in found.notes)


def test_independent_confirms_them(hospitals):
    table = hospitals.sort_values("hospital").drop(columns="hospital")
    assert "dose" not in columns_in(qarmine.mine(table))
    found = qarmine.mine(table, independent=True)
    assert ("dose" in columns_in(found), len(found.unconfirmed)) == (True, 0)
    assert qarmine.score(table, found.export("text"), independent=True).design_effects.max() == 1
    with pytest.raises(qarmine.InputError, match="opposite"):
        qarmine.mine(hospitals, group="hospital", independent=True)


def test_one_clean_step_in_a_date_is_confirmed():
    rng = np.random.default_rng(0)
    born = pd.Timestamp("1930-01-01") + pd.to_timedelta(rng.integers(14_000, size=200), "D")
    table = pd.DataFrame({"born": born, "retired": (born.year < 1950) ^ (rng.random(200) < 0.1)})
    assert columns_in(qarmine.mine(table, target="retired")) == {"born", "retired"}
