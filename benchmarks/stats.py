"""Time `qarmine stats` on a results folder, and find the peak memory of all its processes.

Usage: python benchmarks/stats.py RESULTS_DIR
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
from harness import QARMINE, print_header, print_row

SAMPLE_SECONDS = 0.2


def resident_megabytes(group: int) -> float:
    """Sum over a process group. Pages that its processes share count once for each."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,rss="], text=True)
    rows = (map(int, line.split()) for line in listing.splitlines())
    return sum(kilobytes for pgid, kilobytes in rows if pgid == group) / 1024


@click.command(help=__doc__)
@click.argument("results_dir", type=click.Path(exists=True, file_okay=False))
def main(results_dir: str) -> None:
    with tempfile.TemporaryDirectory() as output:
        command = [*QARMINE, "stats", results_dir, "--output", output]
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, process_group=0) as process:
            while process.returncode is None:
                peak = max(peak, resident_megabytes(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(process.returncode)
        tables, figures = (len(list(Path(output).rglob(kind))) for kind in ("*.md", "*.pdf"))
        page = sum(file.stat().st_size for file in Path(output).rglob("report.html")) / 2**20
    print_header("Seconds", "Peak MB", "Tables", "Figures", "Report, MB", n_left=0)
    print_row(f"{seconds:.1f}", f"{peak:.0f}", tables, figures, f"{page:.1f}")


if __name__ == "__main__":
    main()
