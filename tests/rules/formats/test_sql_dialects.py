"""The SQL export selects the counted rows in each database, however a file was loaded there."""

import os
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import qarmine

RULES = [
    'x >= 0.30000000000000004 and k in {a, "it\'s"} -> y = yes',
    "not k = a and n > 40 -> ok = true",
    "n is missing or price <= 12.5 -> y = no",
    "weekday(at) in {Sat, Sun} and hour(at) <= 9 -> day >= 2024-02-10",
    "month(day) = 2 and not use has Bus -> at <= 2024-02-01T10:00:30",
    "clock >= 09:30 and comma <= 0.5 -> use has Tram",
]


@pytest.fixture(scope="module")
def table():
    rng, n = np.random.default_rng(0), 400
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**7, size=n), "s")
    columns = {
        "x": rng.choice([0.3, 0.1 + 0.2, 0.7], n),
        "k": rng.choice(["a", " a", "it's", "b\\", "N/A"], n),
        "n": rng.choice(["3", "50", "700", "?", ""], n),
        "price": rng.choice(["US$1,200.50", "(US$3.00)", "US$ -", "US$12.50"], n),
        "comma": rng.choice(["0,25", "0,5", "1,75"], n),
        "ok": rng.choice(["TRUE", "FALSE"], n),
        "at": at,
        "day": at.strftime("%d/%m/%Y"),
        "clock": at.strftime("%H:%M"),
        "use": rng.choice(["Bus", "Bus, Tram", "Minibus", "Tram", "Tram, Minibus"], n),
        "y": rng.choice(["yes", "no"], n),
    }
    return pd.DataFrame(columns)


def counts(run, rules, dialect):
    queries = rules.export("sql", dialect=dialect).split(";  -- consequent")[:-1]
    return [run(f"SELECT count(*) FROM ({query}\n) AS found") for query in queries]


@pytest.fixture(scope="module")
def rules(table, tmp_path_factory):
    table.to_csv(path := tmp_path_factory.mktemp("sql") / "t.csv", index=False)
    found = qarmine.score(path, RULES, table="sales")
    assert found["xy"].all()
    return found


def test_sqlite(table, rules):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("sales", database)
        found = counts(lambda query: database.execute(query).fetchone()[0], rules, "sqlite")
    assert found == rules["xy"].tolist()


@pytest.mark.parametrize("as_text", [False, True])
def test_duckdb(rules, as_text):
    with duckdb.connect() as database:
        database.read_csv(rules.dataset.files[0], all_varchar=as_text).create("sales")
        found = counts(lambda query: database.execute(query).fetchone()[0], rules, "duckdb")
    assert found == rules["xy"].tolist()


def test_typed_columns_in_duckdb(tmp_path):
    at = pd.date_range("2024-03-01 00:00:00.5", periods=48, freq="h", tz="Asia/Tokyo")
    x = pa.array([0.3, float("nan"), None, 0.7] * 12, pa.float32())
    parquet.write_table(
        pa.table({"at": at, "x": x, "k": ["a", "b", "c"] * 16}), tmp_path / "t.parquet"
    )
    typed = [
        "x >= 0.3 -> k = a",
        "x is missing -> hour(at) <= 4",
        "x <= 0.3 -> at <= 2024-03-01T08:00",
    ]
    rules = qarmine.score(tmp_path / "t.parquet", typed)
    with duckdb.connect() as database:
        database.read_parquet(str(tmp_path / "t.parquet")).create("t")
        found = counts(lambda query: database.execute(query).fetchone()[0], rules, "duckdb")
    assert found == rules["xy"].tolist() == [8, 4, 3]


@pytest.mark.skipif("QARMINE_POSTGRES" not in os.environ, reason="needs a database for psql")
@pytest.mark.parametrize(
    "types", [{}, {"x": "float8", "ok": "boolean", "at": "timestamp", "clock": "time"}]
)
def test_postgres(table, rules, types):
    def run(query, cells=None):
        command = [
            "psql",
            os.environ["QARMINE_POSTGRES"],
            "-At",
            "-v",
            "ON_ERROR_STOP=1",
            "-c",
            query,
        ]
        return subprocess.check_output(command, input=cells, text=True)

    columns = ", ".join(f'"{name}" {types.get(name, "text")}' for name in table)
    run(f"CREATE TABLE sales ({columns})")
    try:
        run("COPY sales FROM STDIN CSV HEADER", table.to_csv(index=False))
        assert counts(lambda query: int(run(query)), rules, "postgresql") == rules["xy"].tolist()
    finally:
        run("DROP TABLE sales")


def test_a_wrong_dialect_is_refused(rules):
    with pytest.raises(qarmine.InputError, match="did you mean 'duckdb'"):
        rules.export("sql", dialect="duck")
    with pytest.raises(qarmine.InputError, match="only SQL has a dialect"):
        rules.export("json", dialect="duckdb")
