"""`qarmine run`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import data_dir_option
from qarmine.shell import quoted

_PEM = click.Path(dir_okay=False, path_type=Path)


def execution_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `run` and `verify` share."""
    options = (
        click.option(
            "--jobs",
            "-j",
            type=click.IntRange(min=1),
            metavar="N",
            help="Runs at once.  [default: all cores]",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Do the runs on this Dask cluster."),
        click.option("--tls-ca-file", type=_PEM, help="For tls://, the authority's certificate."),
        click.option("--tls-cert", type=_PEM, help="For tls://, your certificate."),
        click.option("--tls-key", type=_PEM, help="Its key, unless --tls-cert holds it."),
        data_dir_option,
    )
    for option in reversed(options):
        function = option(function)
    return function


@click.command("run")
@click.argument("experiment", type=click.Path(path_type=Path))
@click.option("--output", "-o", metavar="DIR", help="The results folder.  [default: results/NAME]")
@execution_options
@click.option("--dry-run", is_flag=True, help="Show what would be done, and why.")
def command(experiment: Path, dry_run: bool, **options: Any) -> None:
    """Run an experiment file, doing only what is missing or changed."""
    from qarmine.api.studies import run

    try:
        results = run(experiment, dry_run=dry_run, **options)
    except KeyboardInterrupt:
        note("Stopped. The finished runs are kept; run again to continue.")
        raise
    if dry_run:
        click.echo(results.plan)
        return
    n_ok = results.n_runs - results.n_failed
    failed = f", {results.n_failed:,} failed" if results.n_failed else ""
    click.echo(f"{results.path}: {n_ok:,} of {results.n_runs:,} runs done{failed}.")
    if results.n_failed:
        sys.exit(1)
    note(f"Next: qarmine stats {quoted(results.path)}")
