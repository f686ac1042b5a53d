"""`qarmine pack`."""

from pathlib import Path
from typing import Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import data_dir_option
from qarmine.wording import listed

_MOST_NAMED = 5


@click.command("pack", short_help="Put an experiment in one file, for a reviewer.")
@click.argument("results", type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The zip file.  [default: the folder's name]",
)
@click.option("--with-data", is_flag=True, help="Add the data files, and not just their checksums.")
@click.option("--with-rules", is_flag=True, help="Add each run's rules.")
@data_dir_option
def command(results: Path, output: Path | None, **options: Any) -> None:
    """Put an experiment in one file, which a reviewer can unpack and verify."""
    from qarmine.experiment.reproducing.packing import pack

    archive = output or Path(f"{results.resolve().name}.zip")
    left_out = [Path(name).name for name in pack(results, archive, **options).left_out]
    click.echo(archive)
    if left_out:
        note(
            f"It has only the checksums of {listed(left_out, _MOST_NAMED)}. The reviewer "
            "needs that data too; --with-data adds it."
        )
