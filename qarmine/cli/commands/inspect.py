"""`qarmine inspect`."""

from typing import Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import DataCommand, data_options


@click.command(
    "inspect", cls=DataCommand, short_help="Show how DATA is read: its columns and their types."
)
@click.argument("data")
@data_options
def command(data: str, reading: dict[str, Any]) -> None:
    """Show the columns of DATA: types, missing cells, and suspect columns."""
    from qarmine.profiling.description import describe
    from qarmine.rules.syntax.reading import read_rows

    dataset = read_rows(data, reading, allows_blocks=True)
    for message in dataset.notes:
        note(f"note: {message}")
    click.echo(describe(dataset))
