"""Files of statistical packages, databases, and formats that are not read."""

import gzip
import pickle
import sqlite3
import uuid
from contextlib import closing
from datetime import date, datetime

import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat
import pytest

import qarmine
from qarmine import InputError, read_dataset

PEOPLE = pd.DataFrame(
    {
        "health": [3.0, 1, 2, 9] * 5,
        "age": [*range(20, 39), 98.0],
        "born": [date(2000, 1, 2)] * 20,
        "town": ["Köln", "", "Bonn", "Bonn"] * 5,
    }
)
LABELS = {"health": {1: "poor", 2: "fair", 3: "good", 9: "refused"}, "age": {98: "not known"}}


@pytest.fixture
def spss(tmp_path):
    settings = {"missing_ranges": {"health": [9]}, "variable_measure": {"health": "ordinal"}}
    pyreadstat.write_sav(PEOPLE, tmp_path / "t.sav", variable_value_labels=LABELS, **settings)
    return tmp_path / "t.sav"


def test_spss_has_labels_declared_blanks_and_dates(spss, shown):
    dataset = read_dataset(spss)
    health, age, born, _ = dataset.attributes
    assert (health.labels, health.ordered) == (("poor", "fair", "good"), True)
    assert (age.kind, born.kind) == ("integer", "date")
    assert shown(dataset)["health"].startswith("good poor fair ?")
    assert shown(dataset)["town"].startswith("Köln ? Bonn")
    assert "labels only for 98 (not known)" in dataset.notes[0]


def test_codes_on_request_and_a_label_as_a_blank(spss, shown):
    dataset = read_dataset(spss, types={"health": "integer"}, missing="not known")
    assert shown(dataset)["health"].startswith("3 1 2 ?")
    assert shown(dataset)["age"].endswith("38 ?")


def test_a_later_file_keeps_the_kinds_of_the_rules_table(spss, tmp_path):
    rules = qarmine.score(spss, "health >= fair and age >= 21 -> town = Bonn")
    pyreadstat.write_sav(PEOPLE[2:3], tmp_path / "one.sav", variable_value_labels=LABELS)
    assert rules.covers(tmp_path / "one.sav").rule_1.tolist() == [True]


def test_a_later_file_may_have_its_names_in_capitals(spss, tmp_path):
    rules = qarmine.score(spss, "health >= 2 -> town = Bonn", types={"health": "integer"})
    later, labels = PEOPLE[:3].rename(columns=str.upper), {"HEALTH": LABELS["health"]}
    pyreadstat.write_sav(later, tmp_path / "later.sav", variable_value_labels=labels)
    assert rules.covers(tmp_path / "later.sav").rule_1.tolist() == [True, False, True]


def test_stata_and_sas(tmp_path, shown):
    tagged = PEOPLE.assign(health=[3, 1, 2, "a"] * 5)
    labels = {"health": {1: "poor", 2: "fair", 3: "good"}}
    settings = {"variable_value_labels": labels, "missing_user_values": {"health": ["a"]}}
    pyreadstat.write_dta(tagged, tmp_path / "t.dta", **settings)
    assert shown(read_dataset(tmp_path / "t.dta"))["health"].startswith("good poor fair ?")
    pyreadstat.write_xport(PEOPLE, tmp_path / "t.xpt")
    (tmp_path / "t.gz").write_bytes(gzip.compress((tmp_path / "t.xpt").read_bytes()))
    assert shown(read_dataset(tmp_path / "t.gz"))["born"].startswith("2000-01-02")
    (tmp_path / "t.sas7bdat").write_bytes(b"damaged" * 99)
    with pytest.raises(InputError, match="not a readable file of SAS"):
        read_dataset(tmp_path / "t.sas7bdat")


@pytest.fixture(params=["sqlite", "duckdb"])
def database(request, tmp_path):
    """A file with one table. Calling it runs more SQL there."""
    library, path = {"sqlite": sqlite3, "duckdb": duckdb}[request.param], tmp_path / "a #1?.db"

    def execute(*statements):
        with closing(library.connect(str(path))) as connection:
            for statement in statements:
                connection.execute(statement)
            connection.commit()
        return path

    execute(
        'CREATE TABLE "my sales" (n INTEGER, price DOUBLE, day DATE, shop TEXT)',
        """INSERT INTO "my sales" VALUES (1, 2.5, '2024-01-02', 'a'), (2, NULL, NULL, 'b')""",
    )
    return execute


def test_one_table_needs_no_option(database, shown):
    dataset = read_dataset(database())
    assert dataset.name == "my sales"
    assert shown(dataset) == {"n": "1 2", "price": "2.5 ?", "day": "2024-01-02 ?", "shop": "a b"}


def test_several_tables_are_listed_and_rules_remember_theirs(database):
    path = database("""CREATE VIEW shops AS SELECT shop FROM "my sales" """)
    with pytest.raises(InputError, match="tables 'my sales' and 'shops'; give --table"):
        read_dataset(path)
    with pytest.raises(InputError, match="did you mean 'shops'"):
        read_dataset(path, table="shop")
    rules = qarmine.score(path, "n = 1 -> shop = a", table="My Sales")
    assert qarmine.score(path, rules.export("json"))[0].xy == 1
    assert 'FROM "my sales"' in rules.export("sql")


def test_a_query_is_read_and_exported(database, shown):
    query = 'SELECT n * 2 AS twice, shop FROM "my sales" WHERE n > 1; '
    assert shown(read_dataset(database(), query=query)) == {"twice": "4", "shop": "b"}
    database(qarmine.score(database(), "twice = 4 -> shop = b", query=query).export("sql"))


@pytest.mark.parametrize("query", ['DELETE FROM "my sales"', "VACUUM INTO 'copy.db'", "SELECT x"])
def test_a_query_changes_nothing(database, query, monkeypatch):
    path = database()
    before = path.read_bytes()
    monkeypatch.chdir(path.parent)
    with pytest.raises(InputError, match=r"cannot be read: .*give one SELECT"):
        read_dataset(path, query=query)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_sqlite_mixes_numbers_and_text_in_a_column(tmp_path, shown):
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 1), ('', 2.5)")
    assert shown(read_dataset(tmp_path / "t.db")) == {"a": "1 ?", "b": "1 2.5"}


@pytest.mark.parametrize(
    ("start", "what"),
    [
        (b"%PDF-1.7\n\xe2\xe3", "a PDF document"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "a file of R's own"),
        (b"ORC\x11\0\0\n\6", "an ORC file"),
        (pickle.dumps([1]), "a Python pickle"),
        (b"<html><table><tr>", "a web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a pointer of Git LFS"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, start, what):
    (path := tmp_path / "t.xls").write_bytes(start)
    with pytest.raises(InputError, match=f"this is {what}, which is not read"):
        read_dataset(path)


def test_a_first_name_is_no_signature(read):
    assert read("ORC\tpower / 1\t2").names == ["ORC", "power"]


def test_a_folder_that_polars_has_partitioned(tmp_path, shown):
    frame = polars.DataFrame({"k": ["a/b", None, "c"], "year": [2023, 2024, 2025], "x": [1, 2, 3]})
    frame.write_parquet(tmp_path / "lake", partition_by=["year", "k"])
    assert shown(read_dataset(tmp_path / "lake")) == shown(read_dataset(frame))


def test_rarer_types_of_arrow(shown):
    key, noon = uuid.UUID(int=7), np.array([datetime(2024, 1, 2, 12)], "datetime64[s]")
    table = {
        "key": pa.array([key.bytes], pa.uuid()),
        "runs": pc.run_end_encode(pa.array([5])),
        "at": pa.array(noon).cast(pa.timestamp("s", "+05:30")),
    }
    assert shown(read_dataset(pa.table(table))) == {
        "key": str(key),
        "runs": "5",
        "at": "2024-01-02T17:30:00",
    }
