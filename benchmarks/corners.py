"""Time inputs of awkward shapes, each at two sizes, to show how the time grows with them."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from harness import QARMINE, made_up_table, print_header, print_row, run_command

import qarmine

Job = Callable[[], object]


def long_rule(n_items: int, _: Path) -> Job:
    """Make one maximal rule with one exception. Without any of its items, it has another."""
    items = [f"i{number}" for number in range(n_items)]
    lacking = [[own for own in items if own != item] for item in items]
    baskets = [[*items, "y"]] * 200 + [items, *lacking] + [["y"]] * 20
    options = {"itemsets": "maximal", "min_support": 0.5, "prune_redundant": True}
    return partial(qarmine.mine, baskets, "eclat", target="y", **options)


def many_rules(n_rules: int, folder: Path) -> Job:
    table, rules = folder / "table.csv", folder / "rules.txt"
    made_up_table(178, 14).to_pandas().to_csv(table, index=False)
    rules.write_text("".join(f"c0 > {n / n_rules} -> c1 > 0\n" for n in range(n_rules)))
    return partial(run_command, *QARMINE, "apply", table, rules, "-o", folder / "marked.csv")


def full_baskets(size: int, _: Path) -> Job:
    """Fill 200 baskets from twice as many items as each holds."""
    rng = np.random.default_rng(0)
    baskets = [list(map(str, rng.permutation(2 * size)[:size])) for _ in range(200)]
    return partial(qarmine.mine, qarmine.read_dataset(baskets))


def columns(algorithm: str, n_rows: int, n_columns: int, _: Path) -> Job:
    return partial(qarmine.mine, made_up_table(n_rows, n_columns), algorithm)


CORNERS = {
    "prune": ("`prune_redundant`, items in a rule", long_rule, (26, 60)),
    "apply": ("`apply` to CSV, rules", many_rules, (10_000, 40_000)),
    "baskets": ("The sieve, items in each of 200 baskets", full_baskets, (2500, 10_000)),
    "quantminer": ("`quantminer`, columns", partial(columns, "quantminer", 1000), (20, 80)),
    "niaarm": ("`niaarm`, columns", partial(columns, "niaarm", 2000), (250, 1000)),
    "alcalaetal": ("`alcalaetal`, columns", partial(columns, "alcalaetal", 2000), (250, 1000)),
}


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CORNERS)))
def main(names: tuple[str, ...]) -> None:
    print_header("What grows", "Size", "Seconds", "Size", "Seconds")
    for title, make, sizes in map(CORNERS.get, names or CORNERS):
        with TemporaryDirectory() as folder:
            seconds(make(sizes[0], Path(folder)))  # loads the compiled code
            times = [(f"{n:,}", f"{seconds(make(n, Path(folder))):.3g}") for n in sizes]
        print_row(title, *times[0], *times[1])


if __name__ == "__main__":
    main()
