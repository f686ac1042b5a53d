"""KEEL's rules XML.

KEEL escapes nothing, so its files need not be well-formed and are read by patterns. Ours are
well-formed. Where KEEL's notation cannot express an item, or could be misread, we add the attribute
`condition`, in the printed syntax.
"""

import re
from collections.abc import Iterator
from html import escape, unescape

from qarmine.data.dataset import Attribute
from qarmine.errors import InputError
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.keel.labels import LABELS_FILE, read_labels
from qarmine.rules.formats.lines import lines, rule_numbers
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import AnyOf, Bound, Condition, Rule, RuleSide, item_text
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser

_PLAIN = re.compile(r"[\w.+-]+")
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_INTERVAL = r"\[([^],]+),([^],]+)\]\s*"
_GAP = r"(?:\s|<!--.*?-->)*+"
_OPENING = rf"{_GAP}(?:<\?xml[^>]*>)?{_GAP}<(?:association_)?rules\b[^>]*>"
_CLOSING = rf"</(?:association_)?rules>{_GAP}\Z"
_ITEM = (
    r'<(?:any_of|test|attribute\s+name\s*=\s*"(?P<name>[^"]*)"\s+value\s*=\s*"(?P<value>.*?)")'
    r'(?:\s+condition="(?P<condition>[^"]*)")?\s*/>'
)


def write(scored: ScoredRules) -> Iterator[bytes]:
    sides = RuleTexts(scored.rules, _element, "", "</antecedents>\n<consequents>\n")
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<rules>\n'
    for part in scored.parts():
        opening = '<rule id="', rule_numbers(part) - 1, '">\n<antecedents>\n'
        yield lines(*opening, sides.of(part), "</consequents>\n</rule>\n")
    yield b"</rules>\n"


def _element(item: Condition | AnyOf) -> str:
    """Write an item as KEEL does, with `condition` where that alone would not read back."""
    condition = f' condition="{_escaped(item_text(item))}"'
    if isinstance(item, AnyOf):
        return f"<any_of{condition}/>\n"
    if item.missing or item.part or item.has:  # KEEL takes an <attribute> for a test of the value
        return f"<test{condition}/>\n"
    if item.triangle:
        name, label = _escaped(item.attribute), _escaped(item.label or "")
        return f'<attribute name="{name}" value="{label}"{condition}/>\n'
    intervals = (
        f"[{_bound(low, '-Infinity')}, {_bound(high, 'Infinity')}]" for low, high in item.intervals
    )
    value = ("NOT " if item.negated else "") + "".join((*intervals, *item.values))
    is_clear = len(item.values) == (0 if item.intervals else 1) and all(
        map(_PLAIN.fullmatch, (item.attribute, *item.values))
    )
    attributes = f'name="{_escaped(item.attribute)}" value="{_escaped(value)}"'
    return f"<attribute {attributes}{'' if is_clear else condition}/>\n"


def _bound(bound: Bound, no_bound: str) -> str:
    return no_bound if bound is None else str(bound)


def _escaped(text: str) -> str:
    return escape(_NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text))


def read(text: str, binder: Binder) -> Iterator[Rule]:
    """Read the rules. The text of KEEL's file of fuzzy labels may follow theirs."""
    text, *labels = LABELS_FILE.split(text, maxsplit=1)
    reader = _Scanner(text, binder, read_labels("".join(labels)))
    try:
        reader.expect(_OPENING, "<rules>, as in the first file that KEEL writes, or <PMML>")
        while not reader.take(_CLOSING):
            reader.expect(r"<rule\b[^>]*>", "<rule> or </rules>")
            yield Rule(reader.side("antecedents"), reader.side("consequents"))
            reader.expect("</rule>", "</rule>")
    except InputError as error:
        raise error.at(f"line {reader.line}") from None


class _Scanner:
    """Passes through the text, one pattern at a time."""

    def __init__(self, text: str, binder: Binder, labels: dict[tuple[str, str], Condition]) -> None:
        self._text = text
        self._labels = labels
        self._binder, self._parser = binder, Parser(binder)
        self._position = 0
        self._seen: dict[str, RuleSide] = {}

    @property
    def line(self) -> int:
        return self._text.count("\n", 0, self._position) + 1

    def take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(_GAP + pattern, re.DOTALL).match(self._text, self._position)
        if match:
            self._position = match.end()
        return match

    def expect(self, pattern: str, wanted: str) -> None:
        if not self.take(pattern):
            self.take("")  # past any space, so that the error has the right line
            found = self._text[self._position : self._position + 40].partition("\n")[0]
            raise InputError(f"expected {wanted}, found {repr(found) if found else 'the end'}")

    def side(self, tag: str) -> RuleSide:
        self.expect(f"<{tag}>", f"<{tag}>")
        items: list[Condition | AnyOf] = []
        while match := self.take(_ITEM):
            if match[0] not in self._seen:
                self._seen[match[0]] = self._item(*map(_unescaped, match.groups("")))
            items += self._seen[match[0]]
        self.expect(f"</{tag}>", f'<attribute name="..." value="..."/> or </{tag}>')
        return items

    def _item(self, name: str, value: str, condition: str) -> RuleSide:
        if condition:
            return self._parser.side(condition)
        fuzzy = self._labels.get((name, value))
        return [self._binder.condition(fuzzy or _condition(self._binder.attribute(name), value))]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text).strip()


def _condition(attribute: Attribute, value: str) -> Condition:
    """Read a value in KEEL's notation, such as `NOT [1, 2]`, `MAJOR 30` or a label."""
    operator, _, operand = value.partition(" ")
    if value in attribute.labels or operator not in ("NOT", "MAJOR", "MINOR", "EQUAL", "UNEQUAL"):
        operator, operand = "", value
    name, operand, negated = attribute.name, operand.strip(), operator in ("NOT", "UNEQUAL")
    if operator in ("MAJOR", "MINOR"):
        return Condition(name, [(operand, None) if operator == "MAJOR" else (None, operand)])
    if operand not in attribute.labels and re.fullmatch(f"(?:{_INTERVAL})+", operand):
        intervals = [
            (_read_bound(low, "-Infinity"), _read_bound(high, "Infinity"))
            for low, high in re.findall(_INTERVAL, operand)
        ]
        return Condition(name, intervals, negated=negated)
    if attribute.kind != "nominal" and operand.startswith("LABEL_"):
        raise InputError(
            f"{operand} is a fuzzy label",
            remedy="give the file with its triangle, KEEL's second output, to --labels",
        )
    return Condition(name, values=_split_labels(operand, attribute), negated=negated)


def _read_bound(bound: str, no_bound: str) -> Bound:
    return None if bound.strip() == no_bound else bound.strip()


def _split_labels(text: str, attribute: Attribute) -> tuple[str, ...]:
    """Split labels that KEEL wrote with nothing between them. A whole label is taken as itself."""
    if text in attribute.labels:
        return (text,)
    readings: dict[int, list[tuple[str, ...]]] = {0: [()]}  # by the number of characters used
    for start in range(len(text)):
        for labels in readings.get(start, [])[:2]:  # two readings already prove it ambiguous
            for label in attribute.labels:
                if label and label not in labels and text.startswith(label, start):
                    readings.setdefault(start + len(label), []).append((*labels, label))
    first, *others = readings.get(len(text), [(text,)])
    if others:
        raise InputError(
            f"{text!r} in column {attribute.name!r} may be the labels {list(first)} or "
            f"{list(others[0])}",
            remedy="type this rule in the printed syntax",
        )
    return first
