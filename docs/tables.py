"""The manual's tables that are made from the code. A page marks each with a pair of comments."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from qarmine import measures
from qarmine.data.options import OPTIONS, Form, Option
from qarmine.measures import further
from qarmine.measures.answers import ANSWERS

PAGES = [
    Path(__file__).parent / name for name in ("data-formats.md", "measures.md", "questions.md")
]

_MARKED = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_PYTHON_VALUES = {
    Form.SWITCH: "=True",
    Form.TEXTS: "=[...]",
    Form.BY_COLUMN: "={...}",
    Form.TEXTS_BY_COLUMN: "={...}",
}


def renewed(page: str) -> str:
    """Give a page's text with each marked table as the code now has it."""
    return _MARKED.sub(lambda found: f"{found[1]}\n{_TABLES[found[2]]}\n{found[3]}", page)


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"

    return line(titles) + "|---" * len(titles) + "|\n" + "".join(map(line, rows))


def _option_row(option: Option) -> list[str]:
    is_repeatable = option.form in (Form.TEXTS, Form.BY_COLUMN, Form.TEXTS_BY_COLUMN)
    return [
        f"`{option.spelling} {option.metavar}`" if option.metavar else f"`{option.spelling}`",
        f"`{option.name}{_PYTHON_VALUES.get(option.form, '')}`",
        option.meaning + " Repeatable." * is_repeatable,
    ]


def _measure_table(chosen: Iterable[measures.Measure], **titles: str) -> str:
    """`titles` names the fields to show, and the column of each."""
    rows = ([f"`{m.key}`", *(getattr(m, field) or "" for field in titles)] for m in chosen)
    return _table(["Name", *titles.values()], rows)


_TABLES = {
    "reading options": _table(
        ("Command line", "Python keyword", "Meaning"), map(_option_row, OPTIONS.values())
    ),
    "measures of a rule": _measure_table(
        (*measures.FROM_COUNTS, measures.LENGTH),
        formula="Formula",
        range="Range",
        better="Better",
        independent="If independent",
        undefined="When undefined",
        source="Origin",
    ),
    "evidence": _measure_table(
        measures.EVIDENCE,
        formula="Formula",
        range="Range",
        undefined="When undefined",
        source="Origin",
    ),
    "answers": _table(("Name", "Meaning"), ((f"`{k}`", text) for k, text in ANSWERS.items())),
    "measures of a set": _measure_table(
        (measures.N_RULES, measures.COVERAGE, measures.DIVERSITY, *measures.SET_DETAILS),
        formula="Meaning",
        range="Range",
        better="Better",
        undefined="When undefined",
    ),
    "measures of a whole run": _measure_table(
        (measures.INFORMATION, measures.RECOVERY), formula="Meaning", range="Range"
    ),
    "further measures": _measure_table(
        (*further.MORE_FROM_COUNTS, *further.OF_FORM),
        formula="Formula",
        range="Range",
        undefined="When undefined",
        source="Origin",
    ),
    "measures of a front": _measure_table(
        further.INDICATORS,
        formula="Meaning",
        range="Range",
        better="Better",
        undefined="When undefined",
    ),
}
