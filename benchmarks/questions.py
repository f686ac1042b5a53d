"""Measure the intervals, the false reversals and the time of an analyst's questions."""

import sys
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from harness import print_header, print_row

import qarmine

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import surveys

OPTIONS = {
    "`--weight`": {"weight": "w"},
    "`--control`, labels": {"control": "region"},
    "`--control`, two numbers": {"control": ["age", "n0"]},
    "`--between`": {"between": "period"},
    "`--where`": {"where": "age >= 20"},
    "all four": {"weight": "w", "control": "age", "between": "period", "where": "age >= 20"},
}


def customers(n: int) -> qarmine.Dataset:
    """Make 16 columns. Several drive the outcomes, and one region changes."""
    rng = np.random.default_rng(0)
    numbers = {f"n{i}": rng.normal(size=n).round(2) for i in range(8)}
    sizes = {"region": 6, "channel": 3, "plan": 4, "period": 2}
    table = pd.DataFrame(numbers | {k: rng.choice(list("abcdef")[:v], n) for k, v in sizes.items()})
    table["age"], table["w"] = rng.integers(18, 80, n), rng.lognormal(0, 0.6, n).round(2)
    level = table.n0 + (table.n1 > 1) + (table.channel == "a") + table.age / 40
    level += 2 * (table.region == "b") * (table.period == "b") + (table.plan == "c") * table.n2
    table["cost"] = (10 * level + rng.gamma(2, 10, n)).round(2)
    table["left"] = np.where(level + rng.logistic(size=n) > 3, "yes", "no")
    return qarmine.read_dataset(table)


def seconds(dataset: qarmine.Dataset, target: str | None, options: dict) -> float:
    """Give the least time of a few searches, each with the printing of its rules."""
    drop = {"cost": "left", "left": "cost", None: ()}[target]
    times = []
    for _ in range(2 if dataset.n_rows > 100_000 else 7):
        start = time.perf_counter()
        str(qarmine.mine(dataset, target=target, drop=drop, **options))
        times.append(time.perf_counter() - start)
    return min(times)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["intervals", "reversals", "time"]))
@click.option("--trials", default=1000, show_default=True, help="For each interval.")
def main(parts: tuple[str, ...], trials: int) -> None:
    if "intervals" in parts or not parts:
        print_header("Design", *surveys.FIGURES)
        for design in surveys.DESIGNS:
            seeds = range(1000, 1000 + trials)
            print_row(
                design, *(f"{surveys.coverage(design, f, seeds):.1%}" for f in surveys.FIGURES)
            )
    if "reversals" in parts or not parts:
        print(
            f"\n{surveys.share_reversed(range(1000, 1200)):.1%} of 200 honest tables name a column."
        )
    for n_rows in (1000, 1_000_000) if "time" in parts or not parts else ():
        dataset = customers(n_rows)
        print_header(f"{n_rows:,} rows", "No option", *OPTIONS)
        for target in ("left", "cost", None):
            plain = seconds(dataset, target, {})
            ratios = (
                f"{seconds(dataset, target, own) / plain:.2f}×"
                if target or "between" not in own
                else ""
                for own in OPTIONS.values()
            )
            print_row(
                {"left": "Yes or no", "cost": "A number"}.get(target, "No target"),
                f"{plain:.3f} s",
                *ratios,
            )


if __name__ == "__main__":
    main()
