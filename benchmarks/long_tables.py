"""Time and memory on a table that is read in blocks, beside a plain pass of PyArrow over it.

One rule is planted in a row of a thousand. The counts are checked in DuckDB, by the exported SQL.
"""

import json
import sys
from pathlib import Path

import click
import duckdb
import numpy as np
import pyarrow as pa
from harness import QARMINE, print_header, print_row, run_command
from pyarrow import csv, parquet

PART = 1_000_000
PLAIN = {
    ".parquet": "from pyarrow.parquet import ParquetFile as P; batches = P({!r}).iter_batches()",
    ".csv": "from pyarrow.csv import open_csv; batches = open_csv({!r})",
}


def part(seed: int) -> pa.Table:
    """Make ten columns. Where price >= 980 and store = s7, 80% return the goods, and else 5%."""
    rng = np.random.default_rng(seed)

    def labels(prefix: str, n: int) -> tuple[np.ndarray, pa.Array]:
        codes = rng.integers(n, size=PART)
        return codes, pa.array([f"{prefix}{code}" for code in range(n)]).take(codes)

    price, (codes, store) = rng.uniform(0, 1000, PART).round(2), labels("s", 20)
    is_returned = rng.random(PART) < np.where((price >= 980) & (codes == 7), 0.8, 0.05)
    columns = {
        "price": price,
        "store": store,
        "channel": labels("c", 4)[1],
        "age": rng.integers(18, 90, PART),
        "items": rng.poisson(3, PART),
        "distance": rng.exponential(20, PART).round(1),
        "score": rng.normal(size=PART).round(3),
        "weight": rng.lognormal(size=PART).round(2),
        "visits": rng.integers(500, size=PART),
        "returned": pa.array(["no", "yes"]).take(is_returned.astype(int)),
    }
    return pa.table(columns)


def write(path: Path, n_millions: int) -> None:
    writer = parquet.ParquetWriter if path.suffix == ".parquet" else csv.CSVWriter
    with writer(str(path), part(0).schema) as file:
        for seed in range(n_millions):
            file.write_table(part(seed))


def equals_duckdb(path: Path, rules: Path, sql: Path) -> bool:
    duckdb.sql(f"""CREATE OR REPLACE VIEW "{path.stem}" AS FROM '{path}'""")
    queries = sql.read_text().split(";  -- consequent")[:-1]
    counts = [duckdb.sql(f"SELECT count(*) FROM ({own}\n)").fetchall()[0][0] for own in queries]
    return counts == [rule["counts"]["xy"] for rule in json.loads(rules.read_text())["rules"]]


@click.command(help=__doc__)
@click.argument("path", type=Path)
@click.argument("commands", nargs=-1)
@click.option("--millions", default=200, show_default=True, help="Of rows, if PATH is to be made.")
def main(path: Path, commands: tuple[str, ...], millions: int) -> None:
    if not path.exists():
        write(path, millions)
    rules, sql = path.with_suffix(".json"), path.with_suffix(".sql")
    jobs = {
        "PyArrow": [
            sys.executable,
            "-c",
            f"{PLAIN[path.suffix].format(str(path))}; list(map(len, batches))",
        ],
        "mine": [*QARMINE, "mine", path, "--target", "returned", "-o", rules],
        "mine-all": [*QARMINE, "mine", path, "-o", path.with_suffix(".txt")],
        "score": [*QARMINE, "score", path, rules, "-o", sql, "--dialect", "duckdb"],
        "apply": [*QARMINE, "apply", path, rules, "-o", path.with_stem("marked")],
        "inspect": [*QARMINE, "inspect", path],
    }
    print_header(path.name, "Seconds", "Peak MB")
    for name in commands or jobs:
        seconds, peak = run_command(*jobs[name])
        print_row(name, f"{seconds:.1f}", f"{peak:.0f}")
    path.with_stem("marked").unlink(missing_ok=True)
    if "score" in (commands or jobs):
        print(f"\nThe counts equal DuckDB's: {equals_duckdb(path, rules, sql)}")


if __name__ == "__main__":
    main()
