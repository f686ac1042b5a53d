"""Every export, read back or run in SQLite, selects the rows that were counted."""

import csv
import io
import json
import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qarmine
from qarmine import AnyOf, Condition, Rule
from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.data.dataset import Attribute, Dataset
from qarmine.rules.collection import RuleCollection
from qarmine.rules.formats import FORMATS
from qarmine.rules.referee import referee
from qarmine.writing import write_file

READABLE = [name for name in FORMATS if name not in ("sql", "html", "xlsx")]
ODD_TEXTS = [
    *("a b", "A B", " a", "1.", "2)", "-", "#", "&", "u", "in", "If", "note:", "text", "=1+1"),
    *("+x", "@x", "-1", "a->b", "a and b", "NOT a", "[1, 2]", "<30", "a&amp;b", "it's", '"q"'),
    *("a\nb", "a\r", "\x01", "\\", "$x$", "año", "年", "a;--", "ab", "a", "b", "", "\ufffe", "−1"),
    *("is", "missing", "a is missing", "hour", "hour(a)", "· a", "€5", "1,2"),
]


def rows_in_sqlite(scored):
    dataset = scored.dataset

    def cell(attribute, value):
        if math.isnan(value):
            return None
        return value if attribute.kind in ("real", "integer") else attribute.show(value)

    names = ", ".join('"' + name.replace('"', '""') + '"' for name in dataset.names)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f'CREATE TABLE "{dataset.name}" (row_number, {names})')
        database.executemany(
            f'INSERT INTO "{dataset.name}" VALUES (?{", ?" * len(dataset.names)})',
            [
                (number, *map(cell, dataset.attributes, row))
                for number, row in enumerate(dataset.values.T.tolist())
            ],
        )
        queries = scored.export("sql").split("-- consequent\n")[:-1]
        return [{row[0] for row in database.execute(query)} for query in queries]


def check_every_export(scored):
    for name in (name for name in READABLE if name != "pmml" or not scored.rules.fuzzy):
        again = qarmine.score(scored.dataset, scored.export(name) + "\n")
        assert again.counts.tolist() == scored.counts.tolist(), name
        assert again.n.tolist() == scored.n.tolist(), name
        assert again.n_covered == scored.n_covered, name
        if name != "pmml":  # whose itemsets have no order
            assert again.export("text") == scored.export("text"), name
    ElementTree.fromstring(scored.export("keel"))
    if scored.rules.fuzzy:  # which the rest cannot hold
        return
    ElementTree.fromstring(scored.export("pmml"))
    selected = rows_in_sqlite(scored)
    assert selected == [naive.cover(rule, scored.dataset) for rule in scored]
    assert [len(rows) for rows in selected] == scored.counts[2].tolist()
    assert len(set().union(*selected)) == scored.n_covered
    covers, exceptions = scored.covers(scored.dataset), scored.exceptions(scored.dataset)
    for rule, covered, failed in zip(scored, covers.T.values, exceptions.T.values, strict=True):
        assert set(np.flatnonzero(covered)) == naive.rows_of_side(
            rule.antecedent, scored.dataset
        ) & naive.filled_rows(rule.antecedent, scored.dataset)
        assert failed.sum() == (failed & covered).sum() == rule.x - rule.xy


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_the_rules_of_every_algorithm_survive_every_export(algorithm):
    fields = find_algorithm(algorithm).parameters.model_fields
    budget = {"max_evaluations": 2000} if "max_evaluations" in fields else {}
    n_rules = 0
    for dataset in naive.awkward_tables().values():
        found = qarmine.mine(dataset, algorithm, top=30, **budget)
        check_every_export(found)
        n_rules += len(found)
    assert n_rules


@st.composite
def scored_rules(draw):
    """Rules of every shape on a table with odd names, dates, missing cells and extreme numbers."""
    texts = st.sampled_from(ODD_TEXTS)
    names = draw(st.lists(texts.filter(bool), min_size=8, max_size=8, unique_by=str.lower))
    labels = draw(st.lists(texts, min_size=3, max_size=3, unique=True))
    numbers = draw(st.lists(st.floats(-1e300, 1e300), min_size=3, max_size=3))
    pools = [numbers, [0, 1, 2], [-1, 0, 19000], [0, 86399, 1_700_000_000]]
    pools += [[0, 39540, 86399], [0, 1, 2], [1], [1]]  # times, ordered labels and two flags
    kinds = "real", "nominal", "date", "datetime", "time", "nominal", "nominal", "integer"
    attributes = tuple(
        Attribute(name, kind, min(pool), max(pool), tuple(labels) if kind == "nominal" else ())
        for name, kind, pool in zip(names, kinds, pools, strict=True)
    )
    attributes = tuple(replace(a, ordered=i == 5) for i, a in enumerate(attributes))
    rng = np.random.default_rng(0)
    values = np.array([rng.choice([*pool, math.nan], 60) for pool in pools])

    def conditions(attribute, pool):
        name, negated = st.just(attribute.name), st.booleans()
        if attribute.labels:
            chosen = st.lists(st.sampled_from(labels), max_size=3, unique=True)
            return st.builds(Condition, name, values=chosen, negated=negated)
        bound = st.none() | st.sampled_from(pool)
        intervals = st.lists(st.tuples(bound, bound), min_size=1, max_size=2)
        return st.builds(Condition, name, intervals, negated=negated)

    def on_parts(name, part, **test):
        return st.builds(
            Condition, st.just(name), negated=st.booleans(), part=st.just(part), **test
        )

    derived = [
        *(on_parts(name, None, missing=st.just(True)) for name in names[::2]),
        *(on_parts(name, "hour", intervals=st.just([(10, 22)])) for name in names[3:5]),
        *(on_parts(name, "month", intervals=st.just([(11, None)])) for name in names[2:4]),
        *(on_parts(name, "weekday", values=st.just(["Wed", "Tue"])) for name in names[2:4]),
    ]

    def sides(items):
        return st.lists(items, min_size=1, max_size=2)

    items = st.recursive(
        st.one_of(*map(conditions, attributes, pools), *derived),
        lambda inner: st.builds(AnyOf, st.lists(sides(inner), min_size=2, max_size=2)),
        max_leaves=4,
    )
    rules = draw(st.lists(st.builds(Rule, sides(items), sides(items)), min_size=1, max_size=4))
    return qarmine.score(Dataset("a table", attributes, values), rules)


@settings(max_examples=150)
@given(scored_rules())
def test_rules_of_any_shape_survive_every_export(scored):
    check_every_export(scored)


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_an_odd_name_or_label_stays_text(text):
    name = text or "x"
    dataset = naive.table(**{name: [1.5, 2.5, 3.5], "y": [text, "z", text]})
    rule = Rule([Condition(name, [(None, 3)])], [Condition("y", values=[text])])
    for n_rules in (1, 30):
        scored = qarmine.score(dataset, [rule] * n_rules)
        assert scored.counts[:, 0].tolist() == [2, 2, 1]
        check_every_export(scored)
    check_every_export(
        qarmine.score(dataset, Rule([Condition(name, missing=True)], rule.consequent))
    )
    assert next(csv.DictReader(io.StringIO(scored.export("csv"))))["text"][0] not in "=+-@"


def test_sqlite_reads_every_bound_to_the_last_bit():
    rng = np.random.default_rng(0)
    numbers = [
        *rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500),
        *rng.random(3000).round(9),
        *(5e-324, 1e22, 1e23, 2.0**63, 0.1 + 0.2),
    ]
    scored = qarmine.score(
        naive.table(x=[1.0]), [Rule(*[[Condition("x", [(x, None)])]] * 2) for x in numbers]
    )
    lines = [line for line in scored.export("sql").splitlines() if line.startswith("WHERE")]
    with closing(sqlite3.connect(":memory:")) as database:
        bounds = [database.execute(f"SELECT {line.split('>=')[1]}").fetchone()[0] for line in lines]
    assert bounds == numbers


def test_json_has_the_documented_shape_and_no_bare_infinity():
    dataset = naive.table(x=[1, 2, 3, 4], y=["a", "a", "b", "b"])
    text = qarmine.score(dataset, "x <= 2 -> y != b").export("json")
    (rule,) = json.loads(text, parse_constant=pytest.fail)["rules"]
    x, y = ({"attribute": name, "flag": False} for name in "xy")
    assert rule["antecedent"] == [x | {"negated": False, "intervals": [[None, 2]]}]
    assert rule["consequent"] == [y | {"negated": True, "values": ["b"]}]
    assert rule["counts"] == {"n": 4, "x": 2, "y": 2, "xy": 2}
    assert rule["measures"] == naive.measures(4, 2, 2, 2) | {"conviction": "inf"}
    assert (rule["reverse_confidence"], rule["corrected_p"]) == (1, pytest.approx(1 / 6))


def test_pmml_gives_each_itemset_once_with_its_own_support():
    dataset = naive.table(x=[1, 2, 3, 4], y=[1, 1, 1, 0])
    scored = qarmine.score(dataset, ["x <= 2 and x >= 1 -> y = 1", "y = 1 -> x >= 1 and x <= 2"])
    model = ElementTree.fromstring(scored.export("pmml")).find("{*}AssociationModel")
    assert [itemset.get("support") for itemset in model.iterfind("{*}Itemset")] == ["0.5", "0.75"]
    assert float(model.get("minimumConfidence")) == 2 / 3
    assert (model.get("numberOfItemsets"), model.get("numberOfTransactions")) == ("2", "4")


def test_more_rules_than_one_part_holds():
    dataset = naive.table(x=[1, 2, 3, 4], y=[1, 1, 1, 0])
    rules = qarmine.score(dataset, ["x <= 2 -> y = 1", "y = 0 -> x > 1", "y = 1 -> x = 3"]).rules
    many = replace(rules, log_p=None).take(np.arange(17_000) % 3)
    scored = RuleCollection(**vars(referee(many, dataset, keep_repeats=True)))
    for name in READABLE:
        assert qarmine.score(dataset, scored.export(name)).digest == scored.digest, name
    assert scored.to_pandas()["reverse_confidence"].tolist()[-2:] == [2 / 3, 1 / 3]


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    file = tmp_path / "rules.csv"
    file.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_file(file, interrupted(), inputs=())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
