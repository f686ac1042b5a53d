"""`qarmine itemsets`."""

from __future__ import annotations

import csv
import sys
from typing import TYPE_CHECKING, Any

import click

from qarmine.cli.data_options import DataCommand, data_options, set_option
from qarmine.cli.output import announcing_compilation, check_files, show_notes
from qarmine.cli.waiting import prompt_interrupts
from qarmine.writing import STANDARD_STREAM

if TYPE_CHECKING:
    from qarmine.miners.classic.itemsets import Itemsets


def _print_table(found: Itemsets) -> None:
    width = max(len("count"), len(str(found.dataset.n_rows)))
    if len(found):
        sys.stdout.write(f"support  {'count':>{width}}  itemset\n")
    for text, _, count, support in found.records():
        sys.stdout.write(f"{support:7.5f}  {count:{width}}  {text}\n")


def _print_csv(found: Itemsets) -> None:
    from qarmine.miners.classic.itemsets import RECORD_FIELDS

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(RECORD_FIELDS)
    writer.writerows(found.records())


def _print_json(found: Itemsets) -> None:
    from qarmine.rules.formats.json import item_json

    n_rows = found.dataset.n_rows
    comma = ""
    sys.stdout.write(f'{{"n": {n_rows}, "itemsets": [')
    for items, count in found.named([item_json(item) for item in found.items]):
        numbers = f'"count": {count}, "support": {count / n_rows}'
        sys.stdout.write(f'{comma}\n{{"items": [{", ".join(items)}], {numbers}}}')
        comma = ","
    sys.stdout.write("\n]}\n")


_PRINTERS = {"table": _print_table, "csv": _print_csv, "json": _print_json}


@click.command(
    "itemsets", cls=DataCommand, short_help="List the frequent, closed or maximal itemsets of DATA."
)
@click.argument("data")
@click.option(
    "--algorithm",
    "-a",
    default="eclat",
    show_default=True,
    metavar="NAME",
    help="apriori, eclat or fpgrowth.",
)
@set_option("Set a parameter, such as min_support=0.05 or itemsets=closed.")
@click.option(
    "--format", "form", type=click.Choice(list(_PRINTERS)), default="table", show_default=True
)
@data_options
def command(
    data: str, algorithm: str, settings: dict[str, str], form: str, reading: dict[str, Any]
) -> None:
    """List the frequent, closed or maximal itemsets of DATA, commonest first."""
    from qarmine.api.mining import itemsets
    from qarmine.api.reading import read_dataset
    from qarmine.miners.classic.frame import ItemsetParameters

    check_files([STANDARD_STREAM], data, reading["data_dir"])
    params = ItemsetParameters.checked(settings)
    dataset = read_dataset(data, **reading)
    with announcing_compilation(), prompt_interrupts():
        found = itemsets(dataset, algorithm, **params.model_dump())
    show_notes((*dataset.notes, *found.notes))
    _PRINTERS[form](found)
