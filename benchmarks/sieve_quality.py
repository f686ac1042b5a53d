"""Count the sieve's false alarms on noise, and measure how well it recovers planted rules."""

import sys
from pathlib import Path

from harness import print_header, print_row

import qarmine

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import planted

SEEDS = range(1000, 1020)  # none that the sieve was tuned or is tested on
NOISE_SEEDS = range(1000, 1200)
SETTINGS = [(n_rows, target) for n_rows in (500, 1000, 5000) for target in ("y", None)]


def recovery(shape: str, n_rows: int, target: str | None) -> str:
    shares = []
    for seed in SEEDS:
        dataset, rows = planted.planted_table(shape, n_rows, seed)
        shares.append(planted.recovered_share(qarmine.mine(dataset, target=target), dataset, rows))
    return f"{sum(share >= 0.85 for share in shares)}"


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
