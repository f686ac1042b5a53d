"""Rules as the table that a notebook shows."""

from collections.abc import Sequence

from qarmine.pages import render
from qarmine.rules.formats.answers import overview
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.table import coverage_line, shown_columns, unconfirmed_note
from qarmine.rules.referee import ScoredRules

MAX_SHOWN = 50


def notebook_table(scored: ScoredRules, notes: Sequence[str]) -> str:
    """Write the first rules as an HTML table, numbered from 0 as an index takes them."""
    part = slice(0, min(len(scored), MAX_SHOWN))
    columns = {}
    if len(scored):
        columns = {"rule": RuleTexts(scored.rules).of(part), **shown_columns(scored, part)}
    return render(
        "qarmine.rules.html",
        "notebook.html",
        headings=list(columns),
        rows=list(zip(*(cells.to_pylist() for cells in columns.values()), strict=True)),
        n_more=len(scored) - part.stop,
        coverage=coverage_line(scored) if len(scored) else "No rules.",
        remarks=[
            *overview(scored),
            *(
                [unconfirmed_note(scored, "are in `.unconfirmed`")]
                if scored.rules.unconfirmed
                else ()
            ),
            *notes,
            *(fact.text for fact in scored.structure),
        ],
    )
