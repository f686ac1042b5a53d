"""Rules as one HTML page that needs no other file, for a reader who knows no statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from qarmine import __version__
from qarmine.pages import render
from qarmine.rules.answers.figures import evidence_and_answers, figures_of
from qarmine.rules.answers.totals import n_matching
from qarmine.rules.evidence import changes
from qarmine.rules.formats import answers
from qarmine.rules.formats.wording import percent, row_noun
from qarmine.rules.html.bounds import with_short_bounds
from qarmine.rules.html.remarks import plainly, remarks_on
from qarmine.rules.html.rows import queries_for, some_rows
from qarmine.rules.html.sentences import Name, phrase
from qarmine.rules.pictures.labels import labels_of
from qarmine.rules.pictures.picture import picture_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import NEW_ROWS, side_text
from qarmine.wording import amount, capitalised, counted, listed

MAX_PICTURED, MAX_LISTED = 30, 1000  # rules with a picture in detail, and rules at all
_NEWS = (changes.BROKEN, changes.STRONGER, changes.WEAKER)  # the verdicts that open a page

Entry = dict[str, Any]


def page(scored: ScoredRules, notes: Sequence[str], show_rows: int = 0) -> str:
    """Write the page, with up to `show_rows` of each pictured rule's rows."""
    dataset, question, others = scored.dataset, scored.rules.question, scored.unconfirmed
    rules = list(_entries(scored, 1, show_rows))
    entries = rules + list(_entries(others, len(rules) + 1, show_rows))
    for entry, query in zip(
        entries, queries_for([e["side"] for e in entries], dataset), strict=True
    ):
        entry["query"] = query
    n_rules = Counter(name for entry in entries for name in entry["columns"])
    is_compared = scored.rules.earlier is not None
    return render(
        "qarmine.rules.html",
        "rules.html",
        filters={
            "phrase": phrase,
            "percent": percent,
            "counted": counted,
            "number": amount,
            "listed": listed,
            "capitalised": capitalised,
            "plainly": plainly,
            "side_text": side_text,
        },
        tests={"name": lambda piece: isinstance(piece, Name)},
        scored=scored,
        dataset=dataset,
        question=question,
        row=row_noun(scored),
        rules=rules,
        unconfirmed=entries[len(rules) :],
        doubt=others.rules.doubt,
        headlines=_headlines(rules or entries),
        columns={name: n for name, n in n_rules.most_common() if n < len(entries)},
        arms=answers.arm_names(scored) if question.between else None,
        shift=answers.shift_of(scored) if question.between else None,
        tally=changes.tally(evidence_and_answers(scored)["verdict"]) if is_compared else "",
        is_tested=scored.rules.log_p is not None,
        is_on_new_rows=NEW_ROWS in scored.p_assumes,
        labels=labels_of(scored),
        remarks=list(remarks_on(dataset.notes, notes)),
        why_empty=next((plainly(note) for note in notes if note.startswith("no rules: ")), ""),
        spelling_apart=partial(answers.spelling_apart, scored),
        spelling_of=partial(answers.spelling_of, scored),
        changes=changes,
        max_pictured=MAX_PICTURED,
        version=__version__,
    )


def _entries(scored: ScoredRules, first: int, show_rows: int) -> Iterator[Entry]:
    """Yield each listed rule with its figures, its picture and the way to its rows."""
    dataset, part = scored.dataset, slice(0, min(len(scored), MAX_LISTED))
    exact = scored.rules.take(np.arange(part.stop))
    short = with_short_bounds(exact, dataset)
    sides = [rule.antecedent for rule in with_short_bounds(exact.crisp(), dataset)]
    columns = scored.count_columns(part) | evidence_and_answers(scored, part)
    has_blanks, figures = exact.takes_rows_out(dataset), figures_of(scored)
    flat, names = exact.flattened(), np.array(dataset.names, object)[exact.source_columns]
    each = zip(exact, short, sides, n_matching(scored, sides), strict=True)
    for number, (text, rule, side, n_rows) in enumerate(each):
        own = {name: values[number].item() for name, values in columns.items()}
        tested, is_pictured = np.concatenate(flat.sides(number)), number < MAX_PICTURED
        yield own | {
            "number": first + number,
            "rule": rule,
            "text": str(text),
            "kind": _kind(scored),
            "columns": list(dict.fromkeys(names[tested])),
            "blank_columns": list(dict.fromkeys(names[tested[has_blanks[tested]]])),
            "n_judged": int(scored.n_judged[number]),
            "n_own": own["x"] if scored.unweighted is None else int(scored.unweighted[1, number]),
            "is_rarer": answers.is_rarer(scored, own),
            "reason": answers.reason_for_verdict(scored, own) if "verdict" in own else "",
            "reversal": figures[number]["reversal"] if answers.caution(scored, number) else None,
            "picture": picture_of(scored, number, in_detail=is_pictured),
            "side": side,
            "n_matching": n_rows,
            "examples": show_rows * is_pictured
            and some_rows(side, rule.consequent, dataset, show_rows),
        }


def _kind(scored: ScoredRules) -> str:
    """Say by what the rules are told: a "change", a "mean" or a "rate"."""
    if scored.rules.question.between and figures_of(scored):
        return "change"
    return "mean" if answers.is_of_means(scored) else "rate"


def _headlines(entries: list[Entry]) -> list[Entry]:
    """Choose the foremost rule, and the foremost that tells something else.

    Rules that changed come first. Untested ones are in no order, so they go by their χ².
    """

    def rank(entry: Entry) -> tuple[bool, bool, float]:
        n, x, y, xy = (float(entry[count]) for count in ("n", "x", "y", "xy"))
        lead, spread = xy * n - x * y, x * y * (n - x) * (n - y)
        strength = 0 if "corrected_p" in entry else n * lead * abs(lead) / (spread or 1)
        return entry.get("verdict") not in _NEWS, not x or bool(entry["reversal"]), -strength

    def gist(entry: Entry) -> object:
        outcome = entry["rule"].consequent if entry["kind"] == "rate" else entry["difference"] > 0
        return entry.get("verdict") or outcome

    ranked = sorted(entries, key=rank)
    others = sorted(ranked[1:], key=lambda own: (*rank(own)[:2], gist(own) == gist(ranked[0])))
    return ranked[:1] + others[:1]
