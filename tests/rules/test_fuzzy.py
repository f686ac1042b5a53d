"""Fuzzy conditions as members of the rule model."""

import json
import re

import naive
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine import AnyOf, Condition, InputError, Rule
from qarmine.cli import main
from qarmine.rules.pictures.labels import labels_of
from qarmine.rules.referee import degrees
from qarmine.rules.referee.scan import ItemBitmaps

TABLE = naive.awkward_tables()["flags"]
PEOPLE = pd.DataFrame({"income": [1000, 3000, 4000, None, 5500], "plan": list("abbab")})
RULE = "income is high(2000, 4000, 6000) -> plan = b"

triangles = st.lists(st.integers(-6, 6).map(lambda n: n / 2), min_size=3, max_size=3).map(sorted)
conditions = st.builds(
    Condition, st.sampled_from(["a", "b", "mark"]), label=st.just("some"), triangle=triangles
) | st.sampled_from(
    [
        Condition("c", values="low"),
        Condition("tick", values="x", negated=True),
        Condition("a", missing=True),
    ]
)
sides = st.lists(
    conditions
    | st.builds(
        AnyOf, st.lists(st.lists(conditions, min_size=1, max_size=2), min_size=2, max_size=2)
    ),
    min_size=1,
    max_size=3,
)


@given(st.lists(st.builds(Rule, sides, sides), min_size=1, max_size=4))
def test_sums_of_degrees_equal_the_twins(rules):
    scored = qarmine.score(TABLE, rules)
    expected = np.array([naive.counts(rule, TABLE) for rule in rules]).T
    assert scored.counts == pytest.approx(expected, abs=1e-6)
    assert scored.n.tolist() == [len(naive.sides(rule, TABLE)[0]) for rule in rules]
    in_blocks = ItemBitmaps(scored.rules, TABLE, block_bytes=1)
    assert (degrees.sum_degrees(scored.rules, TABLE, in_blocks)[0] == scored.counts).all()
    for rule, covers in zip(rules, scored.covers(TABLE).T.values, strict=True):
        own = naive.degrees_of_side(rule.antecedent, TABLE)
        filled = naive.filled_rows(rule.antecedent, TABLE)
        assert covers.astype(float) == pytest.approx(
            [own.get(row, 0) * (row in filled) for row in range(150)], abs=1e-8
        )
    assert scored.exceptions(TABLE).sum().to_numpy() == pytest.approx(
        expected[0] - expected[2], abs=1e-6
    )


def test_it_prints_exports_and_applies_as_a_degree(tmp_path):
    scored = qarmine.score(PEOPLE, RULE.upper().replace("HIGH(", "high ("))
    assert str(scored).startswith(f"1. {RULE}\n   1.8 of 1.8 rows by degree (100%), against 75%")
    (rule,) = json.loads(scored.export("json"))["rules"]
    assert rule["counts"] == {"n": 4, "x": 1.75, "y": 3, "xy": 1.75}
    assert (
        rule["antecedent"][0].items() >= {"label": "high", "triangle": [2000, 4000, 6000]}.items()
    )
    assert "corrected_p" not in rule
    assert "income is high (around 4000)" in re.sub("<.*?>", "", scored.export("html"))
    PEOPLE.to_csv(file := tmp_path / "people.csv", index=False)
    lines = CliRunner().invoke(main, ["apply", str(file), RULE]).stdout.splitlines()
    assert [line.rsplit(",")[-1] for line in lines[1:]] == ["0", "0.5", "1", "0", "0.25"]


@pytest.mark.parametrize("name", ["sql", "pmml"])
def test_a_format_for_crisp_rules_says_so(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} cannot hold fuzzy rules"):
        qarmine.score(PEOPLE, RULE).save(tmp_path / f"rules.{name}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("income is high(3, 2, 1)", "three rising numbers"),
        ("income is high(1, 2)", "three rising numbers"),
        ("income is high(1, 2, inf)", "three rising numbers"),
        ("income is high(1, 2, x)", "needs a number"),
        ("not income is high(1, 2, 3)", "cannot be negated"),
        ("plan is high(1, 2, 3)", "holds no numbers"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        qarmine.score(PEOPLE, f"{text} -> plan = b")


KEEL_RULES = """<?xml version="1.0" encoding="UTF-8"?>
<rules><rule id = "0"><antecedents><attribute name = "income" value = "
LABEL_1"/></antecedents><consequents><attribute name = "plan" value = "b"/></consequents>
</rule></rules>"""
KEEL_LABELS = """<?xml version="1.0" encoding="UTF-8"?>
<data_base><attribute name = "income" nValues = "2" Type = "REAL" >
<value labelname = "LABEL_0" x1 = "0.0" x2 = "2000.0" x3 = "4000.0" />
<value labelname = "LABEL_1" x1 = "2.0E3" x2 = "4000.0" x3 = "6000.0" /></attribute>
<attribute name = "plan" nValues = "2" Type = "NOMINAL" ><value x = "a"/></attribute></data_base>"""


def test_keels_rules_are_read_with_their_labels(tmp_path):
    (rules := tmp_path / "result0.tra").write_text(KEEL_RULES)
    for name in ("learned.xml", "uniform.xml"):
        with pytest.raises(InputError, match="to --labels"):
            qarmine.score(PEOPLE, rules)
        (tmp_path / name).write_text(KEEL_LABELS)
        assert str(qarmine.score(PEOPLE, rules, labels=tmp_path / name)[0]) == RULE
        (tmp_path / "more.xml").write_text(KEEL_LABELS.replace("6000", "7000"))
    (tmp_path / "result0.tst").write_text(KEEL_LABELS)
    assert str(qarmine.score(PEOPLE, rules)[0]) == RULE


def test_learned_labels_are_drawn_beside_the_uniform_ones(tmp_path):
    for name, n_dashed in (("fuzzy-apriori", 0), ("genetic-fuzzy-apriori-dc", 3)):
        labels = labels_of(found := qarmine.mine(TABLE, name, top=2))[0]
        assert (len(labels.uniform), len(labels.triangles)) == (n_dashed, 3)
    found.plot_labels(tmp_path / "labels.png")
    found.plot(tmp_path / "rules.png")
    with pytest.raises(InputError, match="no fuzzy labels"):
        qarmine.score(PEOPLE, "income > 1 -> plan = b").plot_labels(tmp_path / "none.png")
