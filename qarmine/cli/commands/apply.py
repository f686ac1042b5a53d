"""`qarmine apply`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import DataCommand, data_options, labels_option
from qarmine.cli.output import FILE, announcing_compilation, check_files, print_bytes, show_notes
from qarmine.errors import InputError
from qarmine.progress import step
from qarmine.writing import STANDARD_STREAM, write_file

if TYPE_CHECKING:
    from qarmine.rules.covering import Marks

_MOST_LISTED = 20


@click.command("apply", cls=DataCommand)
@click.argument("data")
@click.argument("rules")
@click.option(
    "--output", "-o", "file", type=FILE, help="Write the table here: .csv, .tsv, .parquet or .xlsx."
)
@click.option(
    "--exceptions", is_flag=True, help="Mark only the rows where a rule applies and fails."
)
@click.option(
    "--predict",
    is_flag=True,
    help="Also estimate the target, or the best item that a basket lacks.",
)
@click.option(
    "--prefix", default="rule_", show_default=True, help="How the new columns' names begin."
)
@labels_option
@data_options
def command(
    data: str,
    rules: str,
    file: Path | None,
    exceptions: bool,
    predict: bool,
    prefix: str,
    labels: str | None,
    reading: dict[str, Any],
) -> None:
    """Write DATA with a column for each of RULES.

    The column has 1 in the rows that satisfy the rule's antecedent, and 0 in the others; a fuzzy
    rule gives degrees. DATA need not have the outcome.

    RULES is what `qarmine score` takes. JSON is best, since it records how the mined table was
    read.
    """
    from qarmine.data.writers import with_columns, writer_for
    from qarmine.rules.covering import mark_rows
    from qarmine.rules.formats.sources import RuleSource

    file = None if file == STANDARD_STREAM else file
    inputs = check_files([file or STANDARD_STREAM], data, reading["data_dir"], rules, labels)
    write = writer_for(file)
    with announcing_compilation(), step("applying"):
        source = RuleSource(rules, labels)
        marks = mark_rows(
            data, source, reading, as_exceptions=exceptions, predicts=predict, keeps_original=True
        )
    table = marks.original
    assert table is not None
    names = marks.names(prefix)
    rows = marks.rows.round(8) if marks.rows.dtype == float else marks.rows
    added = dict(zip(names, rows, strict=True))
    # The estimates take the prefix only where their own names would clash.
    is_free = set(marks.estimates).isdisjoint(table.names)
    added |= {("" if is_free else prefix) + name: own for name, own in marks.estimates.items()}
    if taken := set(added) & set(table.names):
        raise InputError(
            f"it has a column {min(taken)!r} already", place=data, remedy="give another --prefix"
        )
    show_notes(marks.notes)
    if reading["drop"]:
        note("note: --drop only hides a column from the rules; it is written like the others")
    pieces = write(with_columns(table, added))
    if file:
        with step("writing"):
            write_file(file, pieces, [*inputs, *source.files])
    else:
        print_bytes(pieces)
    _list_rules(marks, names, rules)
    if predict and source.model:
        note(f"{list(added)[len(names)]} is {source.model.meaning}")


def _list_rules(marks: Marks, names: list[str], source: str) -> None:
    if not names:
        note(f"note: no rules: {source} holds none, or only unconfirmed ones")
    for name, rule, rows in zip(names[:_MOST_LISTED], marks.rules, marks.rows, strict=False):
        note(f"{name} marks {(rows > 0).sum():,} of {len(rows):,}: {rule}")
    if len(names) > _MOST_LISTED:
        note(f"and {len(names) - _MOST_LISTED:,} more, in the order of {source}")
