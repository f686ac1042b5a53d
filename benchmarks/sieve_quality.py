"""Count the sieve's false alarms on noise, and measure how well it recovers planted rules."""

import sys
from pathlib import Path

import numpy as np
from harness import print_header, print_row

import qarmine

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import planted
import shapes

SEEDS = range(1000, 1020)  # none that the sieve was tuned or is tested on
NOISE_SEEDS = range(1000, 1200)
SHAPE_SEEDS = range(1000, 1100)
SETTINGS = [(n_rows, target) for n_rows in (500, 1000, 5000) for target in ("y", None)]


def recovery(shape: str, n_rows: int, target: str | None) -> str:
    shares = []
    for seed in SEEDS:
        dataset, rows = planted.planted_table(shape, n_rows, seed)
        shares.append(planted.recovered_share(qarmine.mine(dataset, target=target), dataset, rows))
    return f"{sum(share >= 0.85 for share in shares)}"


def misses(shape: str, effect: int) -> int:
    """Count the tables whose rules are not on just the planted columns."""
    draw, target = shapes.SHAPES[shape]
    n_misses = 0
    for seed in SHAPE_SEEDS:
        found = qarmine.mine(draw(np.random.default_rng(seed), effect), target=target)
        used = {item.attribute for rule in found for item in (*rule.antecedent, *rule.consequent)}
        n_misses += used != ({"x", "y"} if effect else set())
    return n_misses


if __name__ == "__main__":
    tables = (planted.noise_table(seed, (20, 50, 200, 1000, 20_000)) for seed in NOISE_SEEDS)
    n_alarms = sum(len(qarmine.mine(table)) > 0 for table in tables)
    print(f"{n_alarms} of {len(NOISE_SEEDS)} tables of noise give any rule.")
    print(f"Of {len(SEEDS)} tables each, so many reach a Jaccard index of 0.85:")
    print_header(
        "Planted", *(f"{n:,} rows{', target' if target else ''}" for n, target in SETTINGS)
    )
    for shape in planted.SHAPES:
        print_row(shape, *(recovery(shape, *setting) for setting in SETTINGS))
    print(f"\nOf {len(SHAPE_SEEDS)} tables each:")
    print_header("Shape", "Any confirmed rule, without a cause", "The planted rule is not all")
    for shape in shapes.SHAPES:
        print_row(shape.replace("_", " "), str(misses(shape, 0)), str(misses(shape, 1)))
