"""`qarmine score`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import (
    DataCommand,
    data_options,
    group_option,
    independent_option,
    labels_option,
    question_options,
)
from qarmine.cli.output import Output, announcing_compilation, output_options, show_notes
from qarmine.errors import InputError
from qarmine.rules.rule import NEW_ROWS

if TYPE_CHECKING:
    from qarmine.rules.collection import RuleCollection


@click.command("score", cls=DataCommand)
@click.argument("data")
@click.argument("rules")
@click.option("--fail-on-fall", is_flag=True, help="Exit with 1 if a rule is weaker than before.")
@question_options
@group_option
@independent_option
@labels_option
@output_options
@data_options
def command(
    data: str,
    rules: str,
    fail_on_fall: bool,
    asked: dict[str, Any],
    group: str | None,
    independent: bool | None,
    labels: str | None,
    output: Output,
    reading: dict[str, Any],
) -> None:
    """Recount RULES on DATA.

    RULES is a file: what `qarmine mine` wrote, rules typed in that syntax, a run's Parquet file or
    KEEL's XML. It may also be a rule itself, such as "age > 30 -> plan = basic".

    Rules from a JSON export are asked the same question as before, and are compared with their
    earlier figures. Those that rose or fell are marked.
    """
    from qarmine.rules.scoring import score

    output.check(data, reading["data_dir"], rules, labels)
    with announcing_compilation():
        scored = score(
            data,
            rules,
            group=group,
            independent=bool(independent),
            labels=labels,
            **asked,
            **reading,
        )
        show_notes([*scored.dataset.notes, *scored.notes])
        if not len(scored):
            note(f"note: no rules: {rules} holds none, or only unconfirmed ones")
        output.deliver(scored)
    if fail_on_fall and _n_fallen(scored, rules):
        raise SystemExit(1)


def _n_fallen(scored: RuleCollection, rules: str) -> int:
    """Count the fallen rules. A job that asks for that must not pass for lack of a comparison."""
    from qarmine.rules.evidence.changes import FALLEN

    if scored.rules.earlier is not None:
        return sum(verdict in FALLEN for verdict in scored["verdict"])
    if len(scored) and NEW_ROWS in scored.p_assumes:
        remedy = "give their JSON export, and ask what was asked then"
        raise InputError("--fail-on-fall has no earlier figures", place=rules, remedy=remedy)
    return 0
