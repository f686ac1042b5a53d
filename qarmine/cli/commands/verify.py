"""`qarmine verify`."""

import sys
from pathlib import Path
from typing import Any

import click

from qarmine.cli.commands.run import execution_options


@click.command("verify", short_help="Do recorded runs again, and compare the results.")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Check only N runs.")
@execution_options
def command(
    results: Path, sample: int | None, jobs: int | None, data_dir: Path | None, **cluster: Any
) -> None:
    """Do the runs of RESULTS again and compare them with the record; exit 1 on any difference."""
    from qarmine.experiment.execution.cluster import Cluster
    from qarmine.experiment.reproducing.verify import verify_folder

    verdict = verify_folder(results, sample, jobs, Cluster.given(**cluster), data_dir)
    click.echo(verdict)
    if verdict.differences:
        sys.exit(1)
