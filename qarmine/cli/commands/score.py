"""`qarmine score`."""

from typing import Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import (
    DataCommand,
    data_options,
    group_option,
    independent_option,
    labels_option,
)
from qarmine.cli.output import Output, announcing_compilation, output_options, show_notes


@click.command("score", cls=DataCommand)
@click.argument("data")
@click.argument("rules")
@group_option
@independent_option
@labels_option
@output_options
@data_options
def command(
    data: str,
    rules: str,
    group: str | None,
    independent: bool | None,
    labels: str | None,
    output: Output,
    reading: dict[str, Any],
) -> None:
    """Recount RULES on DATA.

    RULES is a file: what `qarmine mine` wrote, rules typed in that syntax, a run's Parquet file or
    KEEL's XML. It may also be a rule itself, such as "age > 30 -> plan = basic".

    Rules from a JSON export are compared with their earlier counts, and those that no longer hold
    are marked.
    """
    from qarmine.rules.scoring import score

    output.check(data, reading["data_dir"], rules, labels)
    with announcing_compilation():
        scored = score(
            data, rules, group=group, independent=bool(independent), labels=labels, **reading
        )
        show_notes([*scored.dataset.notes, *scored.notes])
        if not len(scored):
            note(f"note: no rules: {rules} holds none, or only unconfirmed ones")
        output.deliver(scored)
