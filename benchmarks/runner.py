"""What the runner costs beyond its runs: `python benchmarks/runner.py [--runs N]`.

Every figure is from a whole `qarmine run` command on a warm cache, start-up included. Memory is
the peak of the largest process. This needs Linux or macOS.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SHORT = "datasets: wine\nalgorithms: {name: random, max_evaluations: 200, n_rules: 20}\nseeds: %d\n"
FULL = "datasets: [wine, vehicle, segment]\nalgorithms: [qar-cip-nsga2, mopnar, nigar]\nseeds: %d\n"
_MAXRSS_A_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3


class Timing(NamedTuple):
    wall: float
    in_runs: float
    megabytes: float


def run(folder: Path, experiment: str, jobs: int) -> Timing:
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(experiment)
    arguments = ["run", folder / "study.yaml", "--output", folder / "out", "--jobs", str(jobs)]
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "qarmine", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    if status:
        sys.exit(f"this experiment failed:\n{experiment}")
    with (folder / "out" / "runs.csv").open() as table:
        in_runs = sum(float(row["seconds"]) for row in csv.DictReader(table))
    return Timing(wall, in_runs, usage.ru_maxrss / _MAXRSS_A_MEGABYTE)


def main(n_runs: int, n_seeds: int) -> None:
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        run(root / "compile", SHORT % 1, 1)
        run(root / "compile", FULL % 1, 1)

        few = run(root / "few", SHORT % (n_runs // 10), 1)
        many = run(root / "many", SHORT % n_runs, 1)
        resumed = run(root / "many", SHORT % n_runs, 1)
        isolated = run(root / "isolated", SHORT % n_runs + "timeout: 60\n", 1)
        both = run(root / "both", SHORT % n_runs, 2)
        one, two = (run(root / f"full{jobs}", FULL % n_seeds, jobs) for jobs in (1, 2))

    def overhead(timing: Timing) -> str:
        return f"{1000 * (timing.wall - timing.in_runs) / n_runs:.2f} ms a run"

    figures = {
        f"Cost beyond `seconds`, {n_runs:,} short runs": overhead(many),
        "The same in a worker process, with a timeout": overhead(isolated),
        f"Peak memory, {n_runs // 10:,} runs": f"{few.megabytes:.0f} MB",
        f"Peak memory, {n_runs:,} runs": f"{many.megabytes:.0f} MB",
        "Resuming them with nothing to do": f"{resumed.wall:.2f} s",
        "Two jobs against one, short runs": f"{many.wall / both.wall:.2f}×",
        f"Two jobs against one, {9 * n_seeds} default runs": f"{one.wall / two.wall:.2f}×",
    }
    print("| What | Measured |\n|---|---|")
    for what, figure in figures.items():
        print(f"| {what} | {figure} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000, help="how many short runs")
    parser.add_argument("--seeds", type=int, default=100, help="seeds for the default runs")
    options = parser.parse_args()
    main(options.runs, options.seeds)
