"""`qarmine apply`."""

from __future__ import annotations

from collections.abc import Iterator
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
    from qarmine.data.readers.table import Original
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
    from qarmine.rules.covering import mark_blocks
    from qarmine.rules.formats.sources import RuleSource

    file = None if file == STANDARD_STREAM else file
    inputs = check_files([file or STANDARD_STREAM], data, reading["data_dir"], rules, labels)
    write = writer_for(file)
    with announcing_compilation(), step("applying"):
        source = RuleSource(rules, labels)
        blocks = mark_blocks(
            data, source, reading, as_exceptions=exceptions, predicts=predict, keeps_original=True
        )
        first = next(blocks())
    names = _new_names(first, prefix, data)
    show_notes(first.notes)
    if reading["drop"]:
        note("note: --drop only hides a column from the rules; it is written like the others")
    counts: dict[int, Any] = {}  # for each block: its rows, and those that each rule marks

    def tables() -> Iterator[Original]:
        for number, marks in enumerate(blocks()):
            assert marks.original is not None
            counts[number] = [len(marks.is_inside), *(marks.rows[:_MOST_LISTED] > 0).sum(axis=1)]
            rows = marks.rows.round(8) if marks.rows.dtype == float else marks.rows
            added = dict(zip(names, (*rows, *marks.estimates.values()), strict=True))
            yield with_columns(marks.original, added)

    if file:
        with step("writing"):
            write_file(file, write(tables), [*inputs, *source.files])
    else:
        print_bytes(write(tables))
    totals = list(map(sum, zip(*counts.values(), strict=True)))
    _list_rules(first, names[: len(first.rules)], totals, rules)
    if predict and source.model:
        note(f"{names[len(first.rules)]} is {source.model.meaning}")


def _new_names(marks: Marks, prefix: str, data: str) -> list[str]:
    """Name the new columns. The estimates take the prefix only if their names would clash."""
    old = set(marks.original.names if marks.original else ())
    is_free = old.isdisjoint(marks.estimates)
    names = [*marks.names(prefix), *(("" if is_free else prefix) + own for own in marks.estimates)]
    if taken := old.intersection(names):
        problem = f"it has a column {min(taken)!r} already"
        raise InputError(problem, place=data, remedy="give another --prefix")
    return names


def _list_rules(marks: Marks, names: list[str], counts: list[int], source: str) -> None:
    if not names:
        note(f"note: no rules: {source} holds none, or only unconfirmed ones")
    for name, rule, count in zip(names, marks.rules, counts[1:], strict=False):
        note(f"{name} marks {count:,} of {counts[0]:,}: {rule}")
    if len(names) > _MOST_LISTED:
        note(f"and {len(names) - _MOST_LISTED:,} more, in the order of {source}")
