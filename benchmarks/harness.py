"""What the benchmarks share: one core, whole commands, made-up tables and Markdown rows."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple

import click
import numpy as np

from qarmine.data.dataset import Attribute, Dataset

QARMINE = [sys.executable, "-m", "qarmine"]

data_dir_option = click.option(
    "--data-dir", envvar="QARMINE_DATA", help="Look here first for a dataset's name."
)


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # at the peak of the largest process


def cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else [0]


def pin_to(core: int) -> None:
    """Keep this process and its children on one core, where the system allows it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})


def run_command(*command: object) -> Usage:
    """Run a command to its end. Linux never reports a peak below this process's own."""
    start = time.perf_counter()
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(words)} failed:\n{errors}")
    return Usage(time.perf_counter() - start, peak_megabytes(usage))


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def made_up_table(n_rows: int, n_columns: int, kind: str = "real") -> Dataset:
    """Make columns that follow a few hidden factors: "real", "tied" or with many "labels"."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(max(1, min(n_columns // 4, 25)), n_rows))
    values, attributes = np.empty((n_columns, n_rows)), []
    for i, column in enumerate(values):
        column[:] = factors[i % len(factors)] + rng.normal(scale=0.7, size=n_rows)
        if kind == "labels" and i % 2:
            column[:] = np.clip(np.floor(500 * column + 2500), 0, 4999)
            attributes.append(Attribute(f"c{i}", "nominal", 0, 4999, _LABELS))
        else:
            column[:] = column.round(0 if kind == "tied" else 5)
            own_kind = "integer" if kind == "tied" else "real"
            attributes.append(Attribute(f"c{i}", own_kind, column.min(), column.max()))
    return Dataset(f"{n_rows}x{n_columns}", tuple(attributes), values)


_LABELS = tuple(f"label{code}" for code in range(5000))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str, n_left: int = 1) -> None:
    """Begin a table whose first `n_left` columns hold text, and the rest numbers."""
    print()
    print_row(*titles)
    print_row(*["---"] * n_left, *["--:"] * (len(titles) - n_left))
