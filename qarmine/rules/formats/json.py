"""Rules as JSON, one to a line inside one document."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow.compute as pc

from qarmine.data.settled_options import as_json
from qarmine.errors import InputError
from qarmine.rules.answers.estimates import model_of
from qarmine.rules.answers.figures import NAMES, evidence_and_answers, nested
from qarmine.rules.formats.answers import overview
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.lines import as_text, each_distinct, lines
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import AnyOf, Condition, Counts, Rule, RuleSide
from qarmine.rules.syntax.binding import MAX_DEPTH, TOO_DEEP, Binder

_CONDITION_KEYS = {
    "attribute",
    "negated",
    "intervals",
    "values",
    "part",
    "has",
    "missing",
    "flag",
    "label",
    "triangle",
}


def write(scored: ScoredRules) -> Iterator[bytes]:
    """Write one document. JSON has no infinity, so that is the string "inf". Unknown is null."""
    yield b'{"rules": ['
    yield from _rules(scored)
    if scored.rules.structure is not None:
        facts = ",".join(f"\n{json.dumps(asdict(fact))}" for fact in scored.structure)
        yield f'\n], "structure": [{facts}'.encode()
    closing: dict[str, Any] = {}
    if len(others := scored.unconfirmed):
        yield b'\n], "unconfirmed": ['
        yield from _rules(others)
        closing["unconfirmed_because"] = others.rules.doubt
    if question := scored.rules.question.as_json():
        closing["question"] = question
    if sentences := overview(scored):
        closing["overview"] = sentences
    if model := model_of(scored):
        closing["model"] = asdict(model)
    if len(scored):
        closing["reading"] = as_json(scored.reading)
    members = "".join(f', "{name}": {json.dumps(value)}' for name, value in closing.items())
    yield f"\n]{members}}}\n".encode()


def _rules(scored: ScoredRules) -> Iterator[bytes]:
    sides = RuleTexts(scored.rules, item_json, ", ", '], "consequent": [')
    for part in scored.parts():
        columns = evidence_and_answers(scored, part)
        members = {"counts": scored.count_columns(part), "measures": scored.measures(part)}
        fields = _members(members | nested(columns))
        piece = lines(',\n{"antecedent": [', sides.of(part), "], ", *fields, "}")
        yield piece if part.start else piece.removeprefix(b",")


def _members(columns: dict[str, Any]) -> Iterator[Any]:
    """Yield the fields with which `lines` writes `"name": value` for columns, or dicts of them."""
    for position, (name, values) in enumerate(columns.items()):
        yield f"{', ' if position else ''}{json.dumps(name)}: "
        if isinstance(values, dict):
            yield from ("{", *_members(values), "}")
        elif values.dtype.kind == "U":
            yield each_distinct(values, _name_json if name in NAMES else json.dumps)
        elif not np.isfinite(values).all():
            infinite = pc.replace_substring_regex(as_text(values), "-?inf", r'"\0"')
            yield pc.replace_substring(infinite, "nan", "null")
        else:
            yield values


def _name_json(name: str) -> str:
    return json.dumps(name or None)


def item_json(item: Condition | AnyOf) -> str:
    return json.dumps(_as_object(item))


def _as_object(item: Condition | AnyOf) -> dict[str, Any]:
    if isinstance(item, AnyOf):
        return {"any_of": [[_as_object(part) for part in branch] for branch in item.branches]}
    members: dict[str, Any] = {"attribute": item.attribute, "negated": item.negated}
    if item.missing:
        return members | {"missing": True}
    members |= {"part": item.part} if item.part else {}
    if item.triangle:
        members |= {"label": item.label, "triangle": item.triangle}
    elif item.has is not None:
        members |= {"has": item.has}
    else:
        members |= {"intervals": item.intervals} if item.intervals else {"values": item.values}
    return members if item.flag is None else members | {"flag": item.flag}


def read(text: str, binder: Binder) -> list[Rule]:
    """Read the rules. Each is converted as it is parsed, so the document is never held whole."""
    rules: list[Rule] = []

    def convert(found: dict[str, Any]) -> Any:
        if "antecedent" not in found:
            return found
        try:
            sides = (binder.side(_side(found.get(name))) for name in ("antecedent", "consequent"))
            counts = found.get("counts")
            counts = Counts.read(found | counts) if isinstance(counts, dict) else None
            rules.append(Rule(*sides, counts=counts))
        except InputError as error:
            raise error.at(f"rule {len(rules) + 1}") from None
        return rules[-1]

    try:
        # Whole numbers stay text, since they may be labels.
        document = json.loads(text, object_hook=convert, parse_int=str)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"not valid JSON: {error.msg}", place=place) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    listed = document.get("rules") if isinstance(document, dict) else document
    if isinstance(document, dict) and _is_list(document.get("unconfirmed"), Rule):
        rules = [rule for rule in rules if not any(rule is own for own in document["unconfirmed"])]
    if listed != rules and not isinstance(listed, Rule):
        raise InputError('expected {"rules": [...]}, each with an "antecedent" and a "consequent"')
    return rules


def read_members(text: str) -> dict[str, Any]:
    """Give what a document holds beside its rules. Any fault is left for `read` to tell."""
    with suppress(ValueError, RecursionError):
        if re.match(r"\s*{", text):
            return json.loads(text, object_hook=lambda own: {} if "consequent" in own else own)
    return {}


def _side(side: Any, depth: int = 0) -> RuleSide:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if not side or not _is_list(side, dict):
        raise InputError("each side, and each branch of an OR, must be a list of conditions")
    return [
        AnyOf([_side(branch, depth + 1) for branch in item["any_of"]])
        if item.keys() == {"any_of"} and _is_list(item["any_of"], list)
        else _condition(item)
        for item in side
    ]


def _condition(item: dict[str, Any]) -> Condition:
    name, negated = item.get("attribute"), item.get("negated", False)
    intervals, values = item.get("intervals", []), item.get("values", [])
    part, missing, flag = item.get("part"), item.get("missing", False), item.get("flag")
    label, triangle, has = item.get("label"), item.get("triangle"), item.get("has")
    if not (
        isinstance(name, str)
        and isinstance(label, str | None)
        and (triangle is None or _is_list(triangle, str | float))
        and isinstance(part, str | None)
        and isinstance(has, str | None)
        and isinstance(missing, bool)
        and isinstance(flag, bool | None)
        and isinstance(negated, bool)
        and item.keys() <= _CONDITION_KEYS
        and (missing or item.keys() & {"intervals", "values", "triangle", "has"})
        and _is_list(values, str | float)
        and _is_list(intervals, list)
        and all(_is_list(pair, str | float | None) and len(pair) == 2 for pair in intervals)
    ):
        raise InputError(
            'a condition has an "attribute", and "intervals" such as [[20, 35]], "values" such as '
            '["basic"], a "label" with a "triangle", "has" or "missing": true; it may have '
            '"negated", "flag" and a "part" of a date'
        )
    return Condition(
        name,
        intervals,
        values,
        negated,
        part=part,
        has=has,
        missing=missing,
        label=label,
        triangle=triangle,
        flag=flag,
    )


def _is_list(value: Any, of: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, of) for member in value)
