"""Blanks, flags, parts of dates, times, ordered labels and targets, as users type and read them."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import naive
import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine import Condition, InputError, Rule
from qarmine.data import parts
from qarmine.rules.collection import RuleCollection
from qarmine.rules.covering import mark_rows
from qarmine.rules.referee import referee
from qarmine.rules.referee.rows import condition_rows
from qarmine.rules.ruleset import Conditions, RuleSet, Structure
from qarmine.rules.syntax.target import parse_target

SALES = """\
at,clock,size,price,off,gift,mark,state,hour(at),a > b
2024-12-28 02:10,10:59,S,"$1,250.50",30%,x,1,missing,9,1
2024-12-29 23:00,11:00,M,$20.00,5%,,,filled,1,0
2024-03-04 03:59,08:15:30,L,,45%,x,,,2,0
,17:00,XL,$300.00,10%,,1,missing,3,1
1969-12-31 12:00,,,"$2,000.00",0%,,,filled,4,1
"""


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    file = tmp_path_factory.mktemp("data") / "sales.csv"
    file.write_text(SALES)
    return qarmine.read_dataset(file, order={"size": ["S", "M", "L", "XL"]})


CASES = [
    ("price is missing", None, [2], 5),
    ("Price IS NOT NULL", "price is filled", [0, 1, 3, 4], 5),
    ("not price is filled", "price is missing", [2], 5),
    ("state = missing", None, [0, 3], 4),
    ("state is missing", None, [2], 5),
    ("hour(at) <= 3", None, [0, 2], 4),
    ('"hour(at)" <= 3', None, [1, 2, 3], 5),
    ("3 <= HOUR(At) <= 12", "hour(at) in [3, 12]", [2, 4], 4),
    ("weekday(at) in {sat, sun}", "weekday(at) in {Sat, Sun}", [0, 1], 4),
    ("weekday(at) = Wed", None, [4], 4),
    ("month(at) = 12", None, [0, 1, 4], 4),
    ("clock <= 10:59", None, [0, 2], 4),
    ("clock > 4:30 PM", "clock > 16:30", [3], 4),
    ("size >= m", "size >= M", [1, 2, 3], 4),
    ("size in {M, S}", "size <= M", [0, 1], 4),
    ("size < L", None, [0, 1], 4),
    ("size between M and L", "size in {M, L}", [1, 2], 4),
    ("size >= XL", "size = XL", [3], 4),
    ("off >= 30%", "off >= 0.3", [0, 2], 5),
    ("price >= $1,250.50", "price >= 1250.5", [0, 4], 4),
    ("price < €1,000", "price < 1000", [1, 3], 4),
    ("gift != x", "not gift = x", [1, 3, 4], 5),
    ("mark > 0", "mark >= 1", [0, 3], 5),
    ("not mark >= 1", None, [1, 2, 4], 5),
    ("(gift = x or price <= 20)", None, [0, 1], 4),
]


@pytest.mark.parametrize(("typed", "printed", "rows", "n"), CASES)
def test_a_condition_selects_its_rows_and_prints(sales, typed, printed, rows, n):
    scored = qarmine.score(sales, f"{typed} -> off >= 0")
    assert scored.export("text") == f"{printed or typed} -> off >= 0\n"
    assert sorted(naive.cover(next(iter(scored)), sales)) == rows
    assert (scored.n[0], scored.counts[2, 0]) == (n, len(rows))


@pytest.mark.filterwarnings("error")
def test_every_condition_is_drawn(sales, tmp_path):
    rules = [f"{typed} -> clock >= 09:00" for typed, *_ in CASES[::2]]
    qarmine.score(sales, rules).plot(tmp_path / "rules.png")
    assert (tmp_path / "rules.png").stat().st_size


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("hour(price) <= 3", "column 'price' holds no times of day, so it has no hour"),
        ("weekday(clock) = Mon", "holds no dates"),
        ("weekday(at) = Saturday", "unknown label 'Saturday'; did you mean 'Sat'|choose from Mon"),
        ("size >= XXL", "unknown label 'XXL'; did you mean 'XL'"),
        ("state >= filled", "holds labels"),
        ("mark > inf", "needs a number"),
        ("clock <= noonish", "needs a time"),
        ("price is absent", "'is missing', found '->'"),
    ],
)
def test_a_condition_that_does_not_suit_its_column_is_refused(sales, typed, message):
    with pytest.raises(InputError, match=message):
        qarmine.score(sales, f"{typed} -> off >= 0")


def test_a_comma_before_a_name_of_digits_is_still_and():
    dataset = naive.table(x=[1, 2, 3], **{"2024": [1, 0, 1]})
    assert qarmine.score(dataset, "x > 1,2024 = 1 -> x = 3").counts[0, 0] == 1


def test_a_test_for_blanks_that_can_never_hold_is_noted(sales):
    rules = ["price is missing -> off > 0", "price > 20 or price is missing -> off > 0"]
    scored = qarmine.score(sales, rules)
    assert scored.counts[0].tolist() == [1, 3]
    (note,) = scored.notes
    assert note.startswith("'is missing' selects no row in rule 2")


def test_json_has_the_new_conditions(sales):
    rule = "price is filled and hour(at) <= 3 and clock <= 10:59 and size >= L -> gift = x"
    (found,) = json.loads(qarmine.score(sales, rule).export("json"))["rules"]
    plain = {"negated": False, "flag": False}
    assert found["antecedent"] + found["consequent"] == [
        {"attribute": "price", "negated": True, "missing": True},
        plain | {"attribute": "at", "part": "hour", "intervals": [[None, 3]]},
        plain | {"attribute": "clock", "intervals": [[None, "10:59"]]},
        plain | {"attribute": "size", "values": ["L", "XL"]},
        plain | {"attribute": "gift", "values": ["x"], "flag": True},
    ]
    assert found["counts"] == {"n": 3, "x": 0, "y": 2, "xy": 0}


def test_a_flag_travels_with_its_rule_and_is_otherwise_settled_by_the_data():
    searched = naive.table(tick=["x", None, None], plan=["a", "b", None], y=[1, 2, 3])
    later = naive.table(tick=["x", "z", None], plan=["a", None, None], y=[1, 2, 3])
    found = qarmine.score(searched, ["tick != x -> y >= 1", "plan != a -> y >= 1"])
    assert found.notes == ["blanks mean absent in column 'tick', which has one value"]
    for rules in (found, found.export("json")):
        again = qarmine.score(later, rules)
        assert (again.n.tolist(), again.counts[0].tolist()) == ([3, 1], [2, 0])
    both = qarmine.score(later, [*found, *found.export("text").splitlines()])
    assert (both.n.tolist(), both.counts[0].tolist()) == ([3, 1, 2, 3], [2, 0, 1, 2])


@pytest.mark.parametrize("name", ["text", "csv", "pmml", "keel"])
def test_an_export_without_flags_is_noted_on_a_column_of_blanks(name):
    searched = pd.DataFrame({"tick": ["x", None], "y": [1, 2]})
    found, later = qarmine.score(searched, "tick != x -> y >= 1"), searched[1:]
    scored = qarmine.score(later, found.export(name))
    marks = mark_rows(later, found.export(name), {})
    assert (scored[0].n, marks.rows.any()) == (0, False)
    for notes in (scored.notes, marks.notes):
        assert any("'tick' is blank in every row" in note for note in notes)
    assert qarmine.score(later, found.export("json"))[0].x == 1


def test_a_column_of_blanks_takes_the_kind_that_its_rules_need():
    table = naive.table(tick=[None, None], at=[None, None], y=[1, 2])
    outcome = [Condition("y", [(1, None)])]
    unticked = Rule([Condition("tick", values="x", negated=True, flag=True)], outcome)
    scored = qarmine.score(table, [unticked, "hour(at) in [1, 3] -> y = 1"])
    assert scored["x"].tolist() == [2, 0]
    assert mark_rows(table, "y = 1 -> at > 1", {}).notes == []  # an outcome may be unknown
    with pytest.raises(InputError, match="needs a date"):
        qarmine.score(
            pd.DataFrame({"day": pd.date_range("2024", periods=2), "y": [1, 2]}),
            Rule([Condition("day", [(1e300, None)])], outcome),
        )


def test_the_output_says_where_rows_are_left_out(sales):
    rules = ["price >= 300 -> gift = x", "off >= 0.1 -> gift = x"]
    assert [
        line for line in str(qarmine.score(sales, rules)).splitlines() if "against" in line
    ] == [
        "   1 of 3 rows (33%), against 25% overall; 1 row with blanks left out",
        "   2 of 3 rows (67%), against 40% overall",
    ]
    heading, first, second, *_ = str(qarmine.score(sales, rules * 11)).splitlines()
    assert "lift  left out" in heading
    assert [line.split()[5:9:3] for line in (first, second)] == [["25%", "1"], ["40%", "0"]]
    model = ElementTree.fromstring(qarmine.score(sales, rules).export("pmml"))
    supports = [itemset.get("support") for itemset in model.iterfind(".//{*}Itemset")]
    assert supports == ["0.6", "0.4", "0.6"]
    assert [n.get("value") for n in model.iterfind(".//{*}Extension[@name='n']")] == ["4", "5"]


def test_the_parts_of_dates_agree_with_pandas():
    moments = pd.Series(pd.date_range("1965-01-01", "2030-01-01", periods=500).floor("s"))
    moments[7] = None
    frame = pd.DataFrame({"at": moments, "day": moments.dt.floor("D"), "x": 1.5})
    dataset = qarmine.read_dataset(frame)
    found = [part for column in range(3) for part in parts.date_parts(dataset, column)]
    names = ["hour(at)", "weekday(at)", "month(at)", "weekday(day)", "month(day)"]
    assert [attribute.name for attribute, _ in found] == names
    for attribute, cells in found:
        expected = getattr(moments.dt, attribute.part.replace("weekday", "day_of_week"))
        np.testing.assert_array_equal(cells, expected)


def test_a_miner_builds_rules_on_derived_columns(sales):
    derived = [parts.missing_part(sales, 3), *parts.date_parts(sales, 0)]
    attributes = (*sales.attributes, *(attribute for attribute, _ in derived))
    missing, _, _, month = range(len(sales.attributes), len(attributes))
    conditions = Conditions.of([month, missing], [3, 1], [3, 1])
    rules = RuleSet.without_sharing(attributes, conditions, np.array([1, 1]))
    scored = referee(rules, sales)
    assert str(next(iter(scored))) == "month(at) = 3 -> price is missing"
    assert scored.digest == qarmine.score(sales, list(scored)).digest
    filled = replace(rules, conditions=Conditions.of([month, missing], [3, 0], [3, 0]))
    assert str(next(iter(filled))) == "month(at) = 3 -> price is filled"


@pytest.mark.parametrize(
    ("text", "column", "holds", "judged"),
    [
        ("size", "size", None, None),
        ("a > b", "a > b", None, None),
        ("hour(at)", "hour(at)", None, None),
        ("State = Missing", "state", [0, 3], [0, 1, 3, 4]),
        ("price > 300", "price", [0, 4], [0, 1, 3, 4]),
        ("size in {S, L}", "size", [0, 2], [0, 1, 2, 3]),
        ("price is missing", "price", [2], [0, 1, 2, 3, 4]),
        ("hour(at) <= 3", "at", [0, 2], [0, 1, 2, 4]),
        ("gift != x", "gift", [1, 3, 4], [0, 1, 2, 3, 4]),
    ],
)
def test_a_target_is_a_column_or_a_condition(sales, text, column, holds, judged):
    target = parse_target(text, sales)
    assert sales.names[target.column] == column
    if holds is None:
        assert target.condition is None
    else:
        rows = condition_rows(target.condition, sales, target.attributes)
        assert [np.flatnonzero(marks[0]).tolist() for marks in rows] == [holds, judged]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prise", "sales: unknown column 'prise'; did you mean 'price'"),
        ("prise > 3", "sales: target 'prise > 3': unknown column 'prise'; did you mean"),
        ("state = filed", "unknown label 'filed'; did you mean 'filled'"),
        ("price > 3 and off > 0", "more than one condition"),
        ("price >", "expected a number or date, found the end"),
    ],
)
def test_a_wrong_target_is_named(sales, text, message):
    with pytest.raises(InputError, match=message):
        parse_target(text, sales)


@pytest.mark.parametrize("n_rules", [0, 1])
def test_structure_is_shown_briefly_exported_whole_and_skipped_on_reading(sales, n_rules):
    facts = tuple(Structure("sum", ("a", "b"), f"a -> b\nis {i}") for i in range(9))
    rules = replace(qarmine.score(sales, "off >= 0.3 -> gift = x").rules, structure=facts)
    scored = RuleCollection(**vars(referee(rules.take(np.arange(n_rules)), sales)))
    assert scored.structure == facts
    assert str(scored).endswith("  · a -> b is 4\n  and 4 more; --format json lists all")
    listed = json.loads(scored.export("json"))["structure"]
    assert (len(listed), listed[8]) == (
        9,
        {"kind": "sum", "columns": ["a", "b"], "text": "a -> b\nis 8"},
    )
    for name in ("table", "json"):
        assert len(qarmine.score(sales, scored.export(name))) == n_rules
