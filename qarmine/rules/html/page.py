"""Rules as one HTML page that needs no other file, for a reader who knows no statistics."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from qarmine import __version__
from qarmine.pages import render
from qarmine.rules.answers.figures import evidence_and_answers
from qarmine.rules.evidence.changes import ALPHA, FALLEN, tally
from qarmine.rules.formats.answers import caution, earlier, leading, overview
from qarmine.rules.formats.wording import percent, percent_range, row_noun
from qarmine.rules.html.sentences import Name, phrase
from qarmine.rules.pictures.plot import RulePanel, as_svg, label_panels, panels_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import NEW_ROWS
from qarmine.wording import amount, capitalised, counted

MAX_PICTURED, MAX_LISTED = 30, 1000
_MOST_REMARKS = 100


def page(scored: ScoredRules, notes: Sequence[str]) -> str:
    remarks = [*scored.dataset.notes, *notes]
    has_verdicts = scored.rules.earlier is not None
    return render(
        "qarmine.rules.html",
        "rules.html",
        filters={
            "phrase": phrase,
            "percent": percent,
            "counted": counted,
            "number": amount,
            "capitalised": capitalised,
        },
        tests={"name": lambda piece: isinstance(piece, Name)},
        scored=scored,
        dataset=scored.dataset,
        rules=list(_entries(scored)),
        unconfirmed=list(_entries(others := scored.unconfirmed)),
        doubt=others.rules.doubt,
        is_on_new_rows=NEW_ROWS in scored.p_assumes,
        row=row_noun(scored),
        labels=_images(label_panels(scored)),
        has_notes=bool(notes),
        remarks=remarks[:_MOST_REMARKS],
        n_more_remarks=max(len(remarks) - _MOST_REMARKS, 0),
        is_tested=scored.rules.log_p is not None,
        tally=tally(evidence_and_answers(scored)["verdict"]) if has_verdicts else "",
        percent_range=percent_range,
        alpha=ALPHA,
        fallen=FALLEN,
        question=scored.rules.question,
        overview=overview(scored),
        max_pictured=MAX_PICTURED,
        version=__version__,
    )


def _entries(scored: ScoredRules) -> Iterator[dict[str, Any]]:
    """Yield each listed rule with its counts, its evidence, any verdict, and its pictures."""
    part = slice(0, min(len(scored), MAX_LISTED))
    columns = scored.count_columns(part) | evidence_and_answers(scored, part)
    for number, rule in enumerate(islice(scored.rules, MAX_LISTED)):
        panels = panels_of(scored, number) if number < MAX_PICTURED and scored.n[number] else []
        numbers = {name: values[number].item() for name, values in columns.items()}
        yield numbers | {
            "rule": rule,
            "n_blank": scored.dataset.n_all - int(scored.n_judged[number]),
            "answer": leading(scored, number),
            "caution": caution(scored, number),
            "earlier": earlier(scored, numbers) if "verdict" in numbers else "",
            "pictures": _images(panels),
        }


def _images(panels: list[RulePanel]) -> list[tuple[bytes, str]]:
    return [(as_svg(panel), panel.description) for panel in panels]
