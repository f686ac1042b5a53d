"""Rules as users give them: a file, typed text, or objects."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from qarmine.data.files.text import read_text
from qarmine.data.options import ReadOptions
from qarmine.data.settled_options import from_json, joined
from qarmine.errors import InputError
from qarmine.rules.answers.estimates import RuleModel
from qarmine.rules.formats import json
from qarmine.rules.formats.detect import load_rules, read_contents, read_run
from qarmine.rules.formats.keel.labels import labels_beside
from qarmine.rules.question import PLAIN, Question
from qarmine.rules.rule import Rule
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser
from qarmine.rules.syntax.tokens import ARROWS
from qarmine.writing import as_input

Member = TypeVar("Member")
RulesLike: TypeAlias = str | os.PathLike[str] | Rule | Iterable[Rule | str]

# Signs of typed rules, not a file name: an arrow, a comparison, a newline, JSON, or empty text.
_TYPED = re.compile(rf'{ARROWS}|\sthen\s|[<>]|\s=\s|\n|^\s*\[?\s*{{\s*"|^$', re.IGNORECASE)


class RuleSource:
    """Rules that are not yet fitted to a table.

    `reading` says how their own table was read, if they know, and `question` what was asked of it.
    Their `model` gives estimates. `labels` is the file of triangles that goes with KEEL's fuzzy
    rules. `files` are those that were read for them.
    """

    def __init__(
        self,
        rules: RulesLike,
        labels: str | os.PathLike[str] | None = None,
        model: RuleModel | None = None,
    ) -> None:
        self._file: Path | None = None
        self._text: str | None = None
        self._objects: list[Rule | str] = []
        self.files: list[Path] = list(getattr(rules, "inputs", ()))  # a collection knows its own
        if isinstance(rules, str) and _is_typed(rules):
            self._text = rules
        elif isinstance(rules, str | os.PathLike):
            self._file = Path(rules)
            self._text = load_rules(self._file)
            self.files.append(as_input(rules))
        else:
            self._objects = [rules] if isinstance(rules, Rule) else list(rules)
        if self._text:
            self._text += self._keel_labels(self._text, labels)
        self._members = json.read_members(self._text or "")
        self.reading = self._reading()
        questions = {getattr(rule, "question", PLAIN) for rule in self._objects}
        own = questions.pop() if len(questions) == 1 else PLAIN
        self.question = self._member("question", lambda found: Question.of(**found)) or own
        self.model = model or self._member("model", RuleModel.from_json)

    def _member(self, name: str, convert: Callable[[Any], Member]) -> Member | None:
        """Give what a JSON export holds beside its rules, under this name."""
        try:
            return convert(self._members[name]) if name in self._members else None
        except (TypeError, AttributeError, KeyError, ValueError):
            problem = f'"{name}" is not as qarmine writes it'
            raise self.placed(InputError(problem, remedy="mend or remove it")) from None

    def _keel_labels(self, text: str, file: str | os.PathLike[str] | None) -> str:
        """Give the text of the triangles if these are KEEL's fuzzy rules, which only name them."""
        if not (re.match(r"\s*<", text) and "LABEL_" in text):
            return ""
        if not (file := file or (self._file and labels_beside(self._file))):
            return ""
        self.files.append(as_input(file))
        return read_text(Path(file))

    def _reading(self) -> ReadOptions | None:
        if self._text:
            return self._member("reading", from_json)
        known = [getattr(rule, "precedent", None) for rule in self._objects]
        distinct = list({id(reading): reading for reading in known if reading}.values())
        if not distinct:
            return None
        reading = reduce(joined, distinct)
        return reading if all(known) else replace(reading, drop=())  # no drops for typed rules

    def bound(self, binder: Binder) -> list[Rule]:
        """Fit the rules to a table."""
        try:
            if self._text is not None:
                return list(read_contents(self._text, binder))
            return list(read_run(self._file, binder) if self._file else self._bound_objects(binder))
        except InputError as error:
            raise self.placed(error) from None

    def placed(self, error: InputError) -> InputError:
        """Put the name of the rules' file, if they have one, before an error's place."""
        return error.at(self._file) if self._file else error

    def _bound_objects(self, binder: Binder) -> Iterator[Rule]:
        parser = Parser(binder)
        for number, rule in enumerate(self._objects, 1):
            try:
                if isinstance(rule, str):
                    yield parser.rule(rule)
                elif isinstance(rule, Rule):
                    sides = binder.side(rule.antecedent), binder.side(rule.consequent)
                    yield Rule(*sides, counts=rule.counts)
                else:
                    raise InputError(f"expected a Rule or its text, found {type(rule).__name__}")
            except InputError as error:
                raise error.at(f"rule {number}") from None


def _is_typed(rules: str) -> bool:
    """Say whether a string holds typed rules, and not the name of a file."""
    return bool(_TYPED.search(rules)) and not os.path.exists(rules)  # noqa: PTH110 - Path raises on too long a name
