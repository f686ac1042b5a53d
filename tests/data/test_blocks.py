"""A table that is read in blocks gives what it gives when it is held whole."""

import gzip
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

import qarmine
from qarmine import InputError
from qarmine.cli import main
from qarmine.data import limits
from qarmine.data.blocks import sample, witnesses
from qarmine.rules.syntax.reading import read_rows

N = 3000
RULES = [
    "x >= 0.3 and k in {a, late} -> y = yes",
    "not k = b and n >= 40 -> x <= 0.1",
    "n is missing or tick = x -> y = no",
    "not tick = x and weekday(at) = Mon -> short <= 0.3",
    "not name = u2999 and use has Bus -> whole >= 2.5",
    "name in {u5, u2998} -> at >= 2024-01-05",
]


@pytest.fixture
def in_blocks(monkeypatch):
    """Call it to make tables of a few thousand rows long, with blocks of so many cells."""

    def switch_on(n_cells=4000, n_sampled=600):
        monkeypatch.setattr(limits, "SAMPLE_CELLS", 1)
        monkeypatch.setattr(limits, "FEWEST_SAMPLED", n_sampled)
        monkeypatch.setattr(limits, "BLOCK_CELLS", n_cells)
        monkeypatch.setattr(sample, "RUN_ROWS", 8)
        monkeypatch.setattr(witnesses, "MOST_DISTINCT", 100)

    return switch_on


def customers():
    """In the last row alone: a label, a blank, a fraction, and a flag's second value."""
    rng = np.random.default_rng(0)
    x = rng.random(N).round(3)
    table = pd.DataFrame(
        {
            "x": x,
            "k": rng.choice(["a", "b", "c, d"], N),
            "n": pd.array(rng.integers(1000, size=N), "Int64"),
            "whole": rng.integers(500, size=N) / 1,
            "tick": rng.choice(["x", None], N),
            "short": rng.choice([0.1, 0.3, 0.7], N).astype("float32"),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**6, size=N), "s"),
            "name": [f"u{n}" for n in range(N)],
            "use": rng.choice(["Bus", "Bus;Car", "Car", "Car;Tram", "Tram"], N),
            "w": rng.lognormal(size=N).round(2),
            "y": np.where(rng.random(N) < 0.1 + 0.6 * (x > 0.7), "yes", "no"),
        }
    )
    table.loc[N - 1, ["k", "n", "whole", "tick"]] = "late", None, 2.5, "other"
    return table


def save(table, folder, kind):
    path = folder / f"t.{kind}"
    if kind == "parquet":
        table.to_parquet(path, row_group_size=1100)
    elif kind == "folder":
        table.assign(part=np.arange(len(table)) // 1000).to_parquet(path, partition_cols=["part"])
    elif kind == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            table.to_sql("t", database, index=False)
    elif kind == "duckdb":
        with duckdb.connect(str(path)) as database:
            database.register("frame", table).execute("CREATE TABLE t AS FROM frame")
    elif kind == "txt":
        text = table.assign(k=table.k.str.replace(" ", "\n")).to_csv(
            sep="\t", decimal=",", index=False
        )
        path.write_text(f"A title\n\n{text}\nSource: a form\n", "utf-16", newline="\r\n")
    else:
        table.to_csv(path, index=False)
    return path


KINDS = ["csv", "csv.gz", "txt", "parquet", "folder", "sqlite", "duckdb"]


def facts(path, **options):
    scored = qarmine.score(path, RULES, **options)
    return scored, {
        "kinds": [(a.kind, a.low, a.high) for a in scored.dataset.attributes if not a.labels],
        "labels": [a.labels for a in scored.dataset.attributes if a.name != "name"],
        "counts": [scored.n.tolist(), scored.counts.round(6).tolist(), scored.n_covered],
        "support": scored["support"].round(9).tolist(),
        "marks": scored.covers(path).to_numpy().tolist(),
        "typed": qarmine.rules.covering.mark_rows(
            path, RULES, {}, as_exceptions=True
        ).rows.tolist(),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_kinds_counts_and_marks(tmp_path, in_blocks, kind):
    path = save(customers(), tmp_path, kind)
    (scored, whole), samples = facts(path), set()
    assert not scored.dataset.is_sample
    for n_cells in (1500, 7000, 10**6):
        in_blocks(n_cells)
        scored, found = facts(path)
        assert (scored.dataset.n_rows, scored.dataset.n_all) == (600, N)
        assert found == whole
        samples.add(scored.dataset.checksum)
    assert len(samples) == 1


@pytest.mark.parametrize(
    "asked",
    [
        {"target": "whole", "weight": "w"},
        {"target": "y", "between": "short >= 0.3", "control": "k"},
        {"target": "whole", "where": "x >= 0.2 and not k = b"},
        {"target": "whole", "where": "x >= 0.95"},
    ],
    ids=str,
)
def test_the_levels_of_a_question_are_exact(tmp_path, in_blocks, asked):
    path = save(customers(), tmp_path, "parquet")

    def levels():
        table = qarmine.score(path, "x >= 0.97 or n <= 300 -> y = yes", **asked).to_pandas()
        exact = "^(n|x|y|xy|rows|mean|other_mean|excess|difference|(first|second)_.*)$"
        return table.filter(regex=exact).iloc[0].to_dict()

    whole = levels()
    in_blocks()
    assert len(whole) > 6
    assert levels() == pytest.approx(whole, rel=1e-12)


@pytest.mark.parametrize("kind", ["csv", "parquet", "duckdb"])
def test_mined_counts_equal_duckdbs(tmp_path, in_blocks, kind):
    path = save(table := customers(), tmp_path, kind)
    in_blocks()
    found = qarmine.mine(path, target="y")
    assert str(found[0]).startswith("x >")
    assert f"of {N:,} rows" in str(found)
    assert "a sample of 600" in found.dataset.notes[-1]
    with duckdb.connect() as database:
        database.register("t", table)
        for rules in (found, qarmine.score(path, RULES)):
            queries = rules.export("sql", dialect="duckdb").split("-- consequent")[:-1]
            assert [len(database.sql(own).fetchall()) for own in queries] == rules["xy"].tolist()
    assert not qarmine.mine(path, "eclat", drop="name").dataset.is_sample


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (np.arange(N), "oops"),
        (np.arange(N), "007"),
        (np.arange(N), "N/A"),
        (np.arange(N), "inf"),
        (np.arange(N) // 7 % 5, "5+"),
        ([*np.arange(N - 1) // 7 % 5, "5+"], "5+"),
        (np.arange(N) % 2 == 1, "maybe"),
        (np.datetime64("2020-01-01") + np.arange(N), "2030-01-01 10:00"),
        (np.datetime64("2020-01-01") + np.arange(N), "soon"),
        (["01/02/2024"] * N, "01/13/2024"),
        (["1.234"] * N, "1.234,5"),
        (["a"] * N, "é"),
        (["a"] * N, "b,c"),
    ],
    ids=lambda own: str(own)[:12],
)
def test_what_first_turns_up_in_the_last_block(tmp_path, in_blocks, cells, last):
    lines = (f"{n % 7},{cell}\n" for n, cell in enumerate([*cells, last]))
    (path := tmp_path / "t.csv").write_bytes(
        "".join(["k,v\n", *lines])
        .replace("é", "café")
        .replace("1.234,5", '"1.234,5"')
        .encode("cp1252")
    )

    def outcome():
        try:
            dataset = read_rows(path, {}, allows_blocks=True)
        except InputError as error:
            return str(error)
        shown = [
            [block.attributes[1].show(v) if v == v else None for v in block.cells("v")]
            for block in dataset.blocks()
        ]
        return dataset.attributes[1].kind, dataset.notes, [cell for own in shown for cell in own]

    whole = outcome()
    in_blocks(400)
    assert outcome() == whole


def test_a_stray_cell_in_the_middle_is_not_taken_for_a_footer(tmp_path, in_blocks):
    lines = (f"{n % 7},{'oops' if n == 2000 else n}\n" for n in range(N))
    (path := tmp_path / "t.csv").write_text("".join(["k,v\n", *lines]))
    in_blocks(400)
    with pytest.raises(InputError, match=r"line 2002, .* --type v=nominal$"):
        read_rows(path, {}, allows_blocks=True)


@pytest.mark.parametrize(("total", "n_rows"), [(N, N), (5, N + 1)])
def test_a_row_of_totals_is_checked_against_every_block(tmp_path, in_blocks, total, n_rows):
    (path := tmp_path / "t.csv.gz").write_bytes(
        gzip.compress(b"k,n\n" + b"a,1\n,\n" * N + b"Total,%d\n" % total)
    )
    whole = read_rows(path, {})
    in_blocks(400)
    dataset = read_rows(path, {}, allows_blocks=True)
    assert (dataset.n_all, dataset.notes) == (n_rows, whole.notes)
    assert read_rows(path, {"last_line": 5001}, allows_blocks=True).n_all == 2500


@pytest.mark.parametrize("output", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("kind", ["csv", "parquet", "sqlite"])
def test_apply_writes_the_same_table(tmp_path, in_blocks, kind, output):
    path = save(customers(), tmp_path, kind)
    qarmine.score(path, RULES[:2], target="y").save(tmp_path / "r.json")

    def written():
        out = tmp_path / f"out.{output}"
        done = CliRunner().invoke(
            main, ["apply", str(path), str(tmp_path / "r.json"), "--predict", "-o", str(out)]
        )
        assert done.exit_code == 0, done.output
        read = {
            "csv": lambda own: pa.table([[own.read_text()]], ["text"]),
            "parquet": parquet.read_table,
            "xlsx": lambda own: pa.table(pd.read_excel(own, engine="calamine")),
        }
        return read[output](out), done.output.splitlines()[-3:]

    whole = written()
    in_blocks()
    assert written() == whole


def test_inspect_counts_every_row(tmp_path, in_blocks):
    path = str(save(customers().drop(columns="name"), tmp_path, "csv"))
    whole = CliRunner().invoke(main, ["inspect", path]).stdout
    in_blocks()
    assert "3,000 rows" in whole
    assert CliRunner().invoke(main, ["inspect", path]).stdout == whole


def test_scattered_groups_are_sampled_whole(tmp_path, in_blocks):
    rng = np.random.default_rng(0)
    customer = rng.permutation(np.arange(60_000) // 10)
    traits = {name: rng.normal(size=6000)[customer] + rng.normal(size=60_000) / 3 for name in "xy"}
    path = save(pd.DataFrame({"customer": customer, **traits}), tmp_path, "parquet")
    in_blocks(10**5, n_sampled=3000)
    scored = qarmine.score(path, "x >= 0 -> y >= 0")
    assert len(np.unique(scored.dataset.cells("customer"))) == 300
    assert scored["design_effect"][0] > 5
