"""Time every algorithm on made-up tables of many shapes: `python benchmarks/scaling.py [NAME]...`.

Each cell is one `qarmine.mine` at default parameters in a fresh process, row index included and
compiling not: its seconds, and the peak megabytes of the process, table included.
"""

import multiprocessing
import resource
import signal
import sys
from concurrent.futures import ProcessPoolExecutor

import click
from harness import made_up_table, print_header, print_row

import qarmine
from qarmine.algorithms.registry import BUILT_IN
from qarmine.compiling.stopwatch import Stopwatch
from qarmine.errors import LimitError

SUITES = {
    "manual": [(1000, 20), (100_000, 20), (1_000_000, 20), (2000, 1000)],
    "rows": [(100, 20), (1000, 20), (10_000, 20), (100_000, 20), (1_000_000, 20)],
    "shapes": [(10_000, 2), (2000, 1000), (100_000, 10, "tied"), (100_000, 10, "labels")],
    "largest": [(5_000_000, 10)],
}
PATIENCE = 60  # seconds


def measure(algorithm: str, shape: tuple) -> str:
    dataset, stopwatch, remark = made_up_table(*shape), Stopwatch(), ""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(PATIENCE)
    with stopwatch.running():
        try:
            qarmine.mine(dataset, algorithm)
        except LimitError:
            remark = ", at its limit"
        except KeyboardInterrupt:
            remark = ", stopped"
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = kilobytes / 1024 / (1024 if sys.platform == "darwin" else 1)
    return f"{stopwatch.seconds:.3g} s, {megabytes:.0f} MB{remark}"


@click.command(help=__doc__)
@click.argument("algorithms", nargs=-1)
@click.option("--suite", type=click.Choice(list(SUITES)), default="manual", show_default=True)
def main(algorithms: tuple[str, ...], suite: str) -> None:
    shapes = SUITES[suite]
    print_header("Algorithm", *(" ".join([f"{n:,} × {m:,}", *kind]) for n, m, *kind in shapes))
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for algorithm in algorithms or BUILT_IN:
            print_row(algorithm, *(pool.submit(measure, algorithm, s).result() for s in shapes))


if __name__ == "__main__":
    main()
