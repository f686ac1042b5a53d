"""`qarmine datasets`."""

import sys
from pathlib import Path

import click

from qarmine.cli import note
from qarmine.cli.data_options import data_dir_option
from qarmine.errors import InputError


@click.group("datasets")
def command() -> None:
    """List or download datasets, or export a study's splits."""


@command.command("list")
@data_dir_option
def list_datasets(data_dir: Path | None) -> None:
    """Show each dataset's size, place, licence and credit."""
    from qarmine.data import catalogue
    from qarmine.profiling.description import align

    places = {catalogue.SHIPPED: "shipped", catalogue.cache_folder(): "cached"}
    rows: list[list[str | int]] = [["name", "rows", "columns", "where", "licence", "credit"]]
    for entry in catalogue.all_entries().values():
        path = catalogue.find(entry.name, data_dir)
        place = places.get(path.parent, "your folder") if path else "to fetch"
        rows.append([entry.name, entry.rows, entry.columns, place, entry.licence, entry.credit])
    click.echo(align(rows))


@command.command("fetch", short_help="Download datasets, and check those that are here.")
@click.argument("names", nargs=-1)
@data_dir_option
def fetch_datasets(names: tuple[str, ...], data_dir: Path | None) -> None:
    """Download the NAMES, or all datasets, and check those that are already here."""
    from qarmine.api.fetching import FetchError, ensure
    from qarmine.data.catalogue import all_entries, entries

    for name in names:
        if name not in all_entries():
            raise InputError.unknown("dataset", name, all_entries())
    has_failed = False
    for name in names or entries():
        try:
            click.echo(ensure(all_entries()[name], data_dir))
        except FetchError as error:
            note(f"error: {error}")
            has_failed = True
    if has_failed:
        sys.exit(1)


@command.command("split", short_help="Export an experiment's splits, for a rival elsewhere.")
@click.argument("experiment", type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="splits",
    show_default=True,
    help="The folder to write to.",
)
@data_dir_option
def split_datasets(experiment: Path, output: Path, data_dir: Path | None) -> None:
    """Write the rows that the miners of an EXPERIMENT file search, and those held out, as CSV."""
    from qarmine.experiment.splits.export import INDEX, export_splits
    from qarmine.wording import counted

    n_tables = export_splits(experiment, output, data_dir)
    click.echo(f"{output / INDEX} lists the files of {counted(n_tables, 'table')}.")
