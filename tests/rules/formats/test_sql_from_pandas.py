"""The SQL export on a table as pandas' `to_sql` stores it."""

import sqlite3
from contextlib import closing
from datetime import date, time

import numpy as np
import pandas as pd
import pytest

import qarmine

MOMENTS = pd.to_datetime(["2024-03-01 10:00:00.5", None, "2024-03-02 23:30:00.0"])
COLUMNS = {
    "bool": ([True, False, True], ["= true", "= False", "!= true"]),
    "bool with blanks": ([True, None, False], ["= true", "!= true", "is missing"]),
    "boolean": (pd.array([True, None, False]), ["= false", "!= false"]),
    "spelt": (["True", "FALSE", "true"], ["= true", "!= true"]),
    "category": (pd.Categorical([True, False, True]), ["= true"]),
    "float32": (
        np.array([0.3, 0.7, -0.1], np.float32),
        ["<= 0.3", ">= 0.7", "= 0.3", "> 0.3", "< 0.7", ">= 0.30000001", "in [-0.1, 0.7]"],
    ),
    "Int64": (pd.array([1, None, 3]), [">= 2", "!= 3"]),
    "codes": (pd.Categorical([1, 2, 2]), ["= 2"]),
    "datetime": (MOMENTS, ["<= 2024-03-01T10:00:00", ">= 2024-03-02"]),
    "zoned": (
        MOMENTS.tz_localize("Etc/GMT+5"),
        ["<= 2024-03-02", "= 2024-03-01T10:00:00", ">= 2024-03-02"],
    ),
    "date": ([date(2024, 3, 1), None, date(2024, 3, 2)], ["= 2024-03-02"]),
    "time": ([time(9), None, time(17, 30)], ["<= 09:00", "> 09:00"]),
    "duration": (pd.to_timedelta([1.5, None, 90], unit="s"), ["<= 1.5", ">= 60", "is missing"]),
    "padded": ([" a", "a", "b "], ["= a", "!= a"]),
    "words for blanks": (["a", "", "N/A"], ["is missing", "is filled", "!= b"]),
    "digits": (["10", "9", "n.a."], [">= 10", "<= 9", "is missing", "!= 10"]),
    "money": (["$1,200.50", "($3.00)", "$9.25"], [">= 1000", "<= 0", "= 9.25"]),
    "commas": (["1.200,5", "2,5%", "3"], [">= 1000", "<= 0.03"]),
    "floats as labels": (pd.Categorical([1.0, 2.5, None]), ["= 1", "!= 1", "= 2.5"]),
    "mixed": ([1, "a", 1], ["= 1", "!= 1"]),
    "day first": (["25/12/2023", "01/02/2024", "-"], [">= 2024-02-01", "!= 2024-02-01"]),
}


def selected(frame, scored):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("DataFrame", database)
        queries = scored.export("sql").split("-- consequent\n")[:-1]
        return [len(database.execute(query).fetchall()) for query in queries]


@pytest.mark.filterwarnings("ignore:the 'timedelta' type", "ignore:The default date")
@pytest.mark.parametrize("kind", COLUMNS)
def test_queries_select_the_counted_rows(kind):
    cells, conditions = COLUMNS[kind]
    frame = pd.DataFrame({"x": cells, "n": [1, 2, 3]})
    scored = qarmine.score(frame, [f"x {condition} -> n >= 1" for condition in conditions])
    counted = scored.to_pandas()["xy"].tolist()
    assert selected(frame, scored) == counted
    assert all(counted)


def test_names_are_written_as_the_table_has_them():
    frame = pd.DataFrame({"net\tpay": [1, 2, -9], ' a "b"': ["u", "v", "v"]})
    scored = qarmine.score(frame, '"net pay" <= 5 -> "a \\"b\\"" = v', missing=-9)
    assert selected(frame, scored) == [1]


@pytest.mark.parametrize(
    ("table", "rule", "options", "reason"),
    [
        ({"x": ["3 March 2024", "9 May 2024"]}, "x >= 2024-04-01", {}, "cannot read '3 March"),
        ({"x": [1, 2]}, "x >= 2", {"count": "k"}, "--count"),
        ({"x": ["tea", "jam"]}, "tea", {"item_column": "x", "basket_column": "k"}, "each basket"),
    ],
)
def test_a_query_that_would_be_wrong_is_refused(table, rule, options, reason):
    scored = qarmine.score(pd.DataFrame(table).assign(k=2), f"{rule} -> {rule}", **options)
    with pytest.raises(qarmine.InputError, match=reason):
        scored.export("sql")


def test_a_file_that_has_changed_is_noticed(tmp_path):
    (file := tmp_path / "t.csv").write_text("a,b\n1,2\n3,4\n")
    scored = qarmine.score(file, "a >= 2 -> b >= 3")
    file.write_text("a,b\n1,2\n")
    with pytest.raises(qarmine.InputError, match="changed since"):
        scored.export("sql")


def test_a_misspelt_column_is_an_error():
    frame = pd.DataFrame({"plan": ["a", "b"], "n": [1, 2]})
    scored = qarmine.score(frame, "plan != a -> n >= 1")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        selected(frame.rename(columns={"plan": "tariff"}), scored)
