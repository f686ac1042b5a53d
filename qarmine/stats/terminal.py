"""A report's main tables and its conclusions, as plain text."""

import textwrap
from collections.abc import Iterable

from qarmine.stats.conclusions import conclude
from qarmine.stats.report import Report
from qarmine.stats.tables.plain import LINE, to_terminal
from qarmine.stats.wording import capitalised

_ALWAYS = ("means", "held_out", "ranks", "friedman")
_IF_SHORT = ("posthoc", "wilcoxon")
_SHORT = 12  # rows


def to_text(report: Report, width: int) -> str:
    """The conclusions come last, where they stay on the screen."""
    tables = [
        to_terminal(table, width)
        for table in report.tables
        if (table.name in _ALWAYS and table.rows)
        or (table.name in _IF_SHORT and 0 < len(table.rows) <= _SHORT)
    ]
    findings = [
        f"{capitalised(comparison.measure.title)}. {' '.join(conclude(comparison))}"
        for comparison in report.comparisons
    ]
    parts = [
        f"{report.title}: {report.scope}",
        *tables,
        _bullets("Conclusions", findings, width),
        _bullets("Keep in mind", report.reminders, width),
    ]
    return "\n\n".join(filter(None, parts))


def _bullets(title: str, paragraphs: Iterable[str], width: int) -> str:
    wrapper = textwrap.TextWrapper(
        min(width, LINE), "- ", "  ", break_long_words=False, break_on_hyphens=False
    )
    bullets = [wrapper.fill(paragraph) for paragraph in paragraphs]
    return "\n".join([title, *bullets]) if bullets else ""
