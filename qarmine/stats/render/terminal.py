"""A report as plain text: its verdict on one screen, or its main tables and conclusions too."""

import sys
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from rich.cells import cell_len

from qarmine.stats.prose.conclusions import conclude
from qarmine.stats.report import Report
from qarmine.stats.tables.plain import to_terminal
from qarmine.stats.tables.table import Table
from qarmine.stats.verdict import Lead, Verdict
from qarmine.wording import capitalised, counted, shortened

_SCREEN = 37  # lines, which leaves three to say where the files are
_MOST_LINES = 25  # of those, for the title, the answer and the measures
_FIRST_CAVEATS = 4  # that are cut short, if need be, to fit on it
_NARROWEST, _LONGEST_LINE = 60, 120
_GAP = 2  # between columns
_SHORTEST_LEADER = 13
_TIED = " ="  # after a leader's name, where " (tied)" has no room

# The tables that --full prints.
_ALWAYS = ("answer", "means", "held_out", "top", "ranks", "friedman")
_IF_SHORT = ("posthoc", "wilcoxon", "wilcoxon_control", "folds", "wins_ties_losses")
_SHORT = 12  # rows


def brief(report: Report, width: int) -> str:
    """The verdict, and as many of the caveats as fit on a screen with it."""
    width = max(width, _NARROWEST)
    lines = [*_wrapped(f"{report.title}: {report.scope}", width, most_lines=2), ""]
    lines += _answer(report, width, most_lines=2)
    lines += _grid(report.verdict, width, _MOST_LINES - len(lines)).splitlines()
    if report.caveats:
        lines += ["", "Keep in mind"]
        lines += _fitted([caveat.fact for caveat in report.caveats], width, _SCREEN - len(lines))
    return "\n".join(lines)


def _fitted(facts: list[str], width: int, room: int) -> list[str]:
    """List facts in `room` lines: cut each as little as lets the first fit, and count the rest."""
    for most_lines in (3, 2, 1):
        bullets = [_wrapped(fact, width, "- ", most_lines) for fact in facts]
        if sum(map(len, bullets[:_FIRST_CAVEATS])) <= room:
            break
    lines: list[str] = []
    for place, bullet in enumerate(bullets):
        n_left = len(bullets) - place
        needed = len(bullet) if n_left == 1 else len(bullet) + 1  # to count any that follow
        if len(lines) + needed > room:
            return [*lines, f"- ... and {n_left} more, which --full and the report give."]
        lines += bullet
    return lines


def full(report: Report, width: int) -> str:
    """The main tables and each conclusion, and last the verdict, so that it stays in view."""
    tables = [
        to_terminal(table, width)
        for table in report.tables
        if (table.name in _ALWAYS and table.rows)
        or (table.name in _IF_SHORT and 0 < len(table.rows) <= _SHORT)
    ]
    findings = [
        f"{capitalised(comparison.measure.title)}. {' '.join(conclude(comparison))}"
        for comparison in report.verdict.comparisons
    ]
    parts = [
        f"{report.title}: {report.scope}",
        *tables,
        _bullets("Conclusions", findings, width),
        "\n".join([*_answer(report, width), _grid(report.verdict, width)]),
        _bullets("Keep in mind", map(str, report.caveats), width),
    ]
    return "\n\n".join(filter(None, parts))


def _answer(report: Report, width: int, most_lines: int | None = None) -> list[str]:
    """The answer, the order of the algorithms in so many lines, and a blank line."""
    if not (answer := report.answer):
        return []
    return [*_wrapped(answer.text, width), *_wrapped(answer.order, width, "", most_lines), ""]


def _grid(verdict: Verdict, width: int, most_rows: int | None = None) -> str:
    """The verdict's table with each measure on one line, and its note."""
    if not verdict.leads:
        return "Nothing is tested: the experiment has no independent dataset."
    is_terse = width < _LONGEST_LINE
    for with_causes in (True, False):
        tabled = partial(verdict.table, is_terse=is_terse, with_causes=with_causes)
        leader_room, beaten_room, does_fit = _room_for_names(tabled(0).printed, width)
        if does_fit:
            break
    table = tabled(beaten_room).printed
    leaders = [_leader(lead, leader_room - len(lead.sign)) for lead in verdict.leads]
    rows = [
        [row[0], leader + lead.sign, *row[2:]]
        for row, leader, lead in zip(table.texts, leaders, verdict.leads, strict=True)
    ]
    note = table.note
    if any(leader.endswith(_TIED) for leader in leaders[:most_rows]):
        note += f" A leader with{_TIED} is tied with another."
    if most_rows and len(rows) > most_rows:
        note += f" {counted(len(rows) - most_rows, 'more measure')}: see --full."
    table = replace(table, title="", rows=rows[:most_rows], note="")
    return "\n".join([to_terminal(table, width=sys.maxsize), *_wrapped(note, width)])


def _room_for_names(tightest: Table, width: int) -> tuple[int, int, bool]:
    """Share what the others leave between the leaders and the beaten, and say if that is enough."""
    widths = {
        column.key: max(map(cell_len, [column.heading, *texts]))
        for column, *texts in zip(tightest.columns, *tightest.texts, strict=True)
    }
    others = (own + _GAP for key, own in widths.items() if key not in ("leader", "beats"))
    shared = width - sum(others) - _GAP
    leader = max(_SHORTEST_LEADER, min(widths["leader"], shared - widths["beats"], shared // 2))
    beaten = shared - leader - 1  # one letter for a footnote's mark
    return leader, beaten, shared >= min(leader, widths["leader"]) + widths["beats"]


def _leader(lead: Lead, room: int) -> str:
    """Name a measure's leader in so many letters, unless cutting would make it ambiguous."""
    text = lead.leader_text(room)
    if cell_len(text) <= room or not lead.leaders:
        return text
    name, *tied = lead.leaders
    mark = _TIED if tied else ""
    cuts = {a: shortened(a, room - len(mark), cell_len) for a in lead.comparison.given.algorithms}
    is_clear = list(cuts.values()).count(cuts[name]) == 1
    return (cuts[name] if is_clear else name) + mark


def _wrapped(text: str, width: int, bullet: str = "", most_lines: int | None = None) -> list[str]:
    return textwrap.wrap(
        text,
        min(width, _LONGEST_LINE),
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
        max_lines=most_lines,
        placeholder=" ...",
    )


def _bullets(title: str, paragraphs: Iterable[str], width: int) -> str:
    lines = [line for paragraph in paragraphs for line in _wrapped(paragraph, width, "- ")]
    return "\n".join([title, *lines]) if lines else ""
