"""Rules in the printed syntax, one to a line."""

import re
from collections.abc import Iterator

from qarmine.errors import InputError
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.lines import lines
from qarmine.rules.formats.table import COMMENTARY, LEADING_NUMBERS
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import Rule
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser

_TEST = r"[\s<>=!]|in\s|is\s+(?:missing|filled)\b"  # what follows a column's name
_NO_RULE = re.compile(rf"\s*(?:#.*|note: (?!{_TEST}).*)?")
_NUMBERING = rf"(?:(?:rule\s*|r)?\d+[.):]|[-*•])\s+(?!{_TEST})"  # but "1. > 5" tests a column
_MARGIN = re.compile(rf"\s*(?:{LEADING_NUMBERS}|{_NUMBERING})?", re.IGNORECASE)


def write(scored: ScoredRules) -> Iterator[bytes]:
    texts = RuleTexts(scored.rules)
    for part in scored.parts():
        yield lines(texts.of(part), "\n")


def read(text: str, binder: Binder) -> Iterator[Rule]:
    """Read typed rules or a pasted table, skipping comments, numbering and explanations."""
    parser = Parser(binder)
    for number, line in enumerate(text.split("\n"), 1):
        if _NO_RULE.fullmatch(line) or COMMENTARY.fullmatch(line):
            continue
        margin = _MARGIN.match(line)
        try:
            yield parser.rule(line, margin.end() if margin else 0)
        except InputError as error:
            raise error.at(f"line {number}", ", ") from None
