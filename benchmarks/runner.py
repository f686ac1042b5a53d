"""What the runner costs beyond its runs: `python benchmarks/runner.py [--runs N]`.

Every figure is from a whole `qarmine run` command on a warm cache, start-up included. Memory is
the peak of the largest process. This needs Linux or macOS.
"""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from harness import QARMINE, print_header, print_row, run_command

SHORT = "datasets: wine\nalgorithms: {name: random, max_evaluations: 200, n_rules: 20}\nseeds: %d\n"
FULL = "datasets: [wine, vehicle, segment]\nalgorithms: [qar-cip-nsga2, mopnar, nigar]\nseeds: %d\n"


class Timing(NamedTuple):
    wall: float
    in_runs: float
    megabytes: float


def run(folder: Path, experiment: str, jobs: int) -> Timing:
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(experiment)
    usage = run_command(
        *QARMINE, "run", folder / "study.yaml", "--output", folder / "out", "--jobs", jobs
    )
    with (folder / "out" / "runs.csv").open() as table:
        in_runs = sum(float(row["seconds"]) for row in csv.DictReader(table))
    return Timing(usage.seconds, in_runs, usage.megabytes)


@click.command(help=__doc__)
@click.option("--runs", "n_runs", default=10_000, help="How many short runs.")
@click.option("--seeds", "n_seeds", default=100, help="Seeds for the default runs.")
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
    print_header("What", "Measured")
    for what, figure in figures.items():
        print_row(what, figure)


if __name__ == "__main__":
    main()
