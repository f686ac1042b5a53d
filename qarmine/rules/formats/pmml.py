"""Rules as a PMML 4.4 association model. An item's value is a condition in the printed syntax."""

from collections.abc import Iterator
from html import escape
from xml.etree import ElementTree

import numpy as np

from qarmine import __version__
from qarmine.errors import InputError
from qarmine.rules.formats.lines import lines, rule_numbers
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.counting import count_sides
from qarmine.rules.rule import Rule, RuleSide, item_text
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser

_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
<Header><Application name="qarmine" version="{version}"/></Header>
<DataDictionary numberOfFields="2">
<DataField name="transaction" optype="categorical" dataType="string"/>
<DataField name="item" optype="categorical" dataType="string"/>
</DataDictionary>
<AssociationModel functionName="associationRules" numberOfTransactions="{n_rows}" \
minimumSupport="{support}" minimumConfidence="{confidence}" numberOfItems="{n_items}" \
numberOfItemsets="{n_itemsets}" numberOfRules="{n_rules}">
<MiningSchema>
<MiningField name="transaction" usageType="group"/>
<MiningField name="item" usageType="active"/>
</MiningSchema>
"""


def write(scored: ScoredRules) -> Iterator[bytes]:
    if scored.rules.question.weight:
        raise InputError("pmml cannot hold weighted counts", remedy="write json or csv")
    items, itemsets, itemset_of_side = _number_sides(scored)
    n_rows = max(scored.dataset.n_all, 1)
    x, _, xy = scored.counts
    yield _HEAD.format(
        version=__version__,
        n_rows=scored.dataset.n_all,
        support=(xy / n_rows).min() if len(scored) else 0,
        confidence=(xy / np.maximum(x, 1)).min() if len(scored) else 0,
        n_items=len(items),
        n_itemsets=len(itemsets),
        n_rules=len(scored),
    ).encode()
    for number, text in enumerate(items):
        yield f'<Item id="{number}" value="{escape(text)}"/>\n'.encode()
    supports = np.empty(len(itemsets))
    supports[itemset_of_side] = _side_sizes(scored).T / n_rows
    for number, members in enumerate(itemsets):
        references = "".join(f'<ItemRef itemRef="{item}"/>' for item in members)
        about = f'id="{number}" support="{supports[number]}" numberOfItems="{len(members)}"'
        yield f"<Itemset {about}>{references}</Itemset>\n".encode()
    for part in scored.parts():
        yield _rules(scored, part, itemset_of_side[part])
    yield b"</AssociationModel>\n</PMML>\n"


def _side_sizes(scored: ScoredRules) -> np.ndarray:
    """Count each side on its own, as an itemset's support cannot depend on the other's blanks."""
    if scored.leaves_rows_out:
        return count_sides(scored.rules, scored.dataset)
    return scored.counts[:2]


def _number_sides(scored: ScoredRules) -> tuple[list[str], list[tuple[int, ...]], np.ndarray]:
    """List the distinct items and itemsets, and give each side's itemset: shape (rules, 2)."""
    rules = scored.rules
    items: dict[str, int] = {}
    numbers = {
        item: items.setdefault(item_text(rules.item_objects[item]), len(items))
        for item in np.unique(rules.items).tolist()
    }
    itemsets: dict[tuple[int, ...], int] = {}
    sides = (side for rule in range(len(rules)) for side in rules.sides(rule))
    members = (tuple(sorted({numbers[item] for item in side})) for side in sides)
    of_side = np.fromiter((itemsets.setdefault(key, len(itemsets)) for key in members), np.int64)
    return list(items), list(itemsets), of_side.reshape(-1, 2)


def _rules(scored: ScoredRules, part: slice, itemsets: np.ndarray) -> bytes:
    """Write a part of the rules. Measures that PMML has no attribute for become extensions."""
    measures = scored.measures(part)
    attributes = {
        "id": rule_numbers(part),
        "antecedent": itemsets[:, 0],
        "consequent": itemsets[:, 1],
        **{name: measures.pop(name) for name in ("support", "confidence", "lift")},
    }
    fields: list[str | np.ndarray] = ["<AssociationRule"]
    for name, values in attributes.items():
        fields += [f' {name}="', values, '"']
    fields.append(">")
    if scored.leaves_rows_out:
        measures["n"] = scored.n[part]
    for name, values in measures.items():
        fields += [f'<Extension name="{name}" value="', values, '"/>']
    return lines(*fields, "</AssociationRule>\n")


def read(text: str, binder: Binder) -> Iterator[Rule]:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"not well-formed XML: {error}") from None
    if (model := root.find("{*}AssociationModel")) is None:
        raise InputError("this PMML file holds no AssociationModel")
    parser = Parser(binder)
    items = {item.get("id"): _item(item, parser) for item in model.iterfind("{*}Item")}
    try:
        itemsets = {
            itemset.get("id"): [
                item for to in itemset.iterfind("{*}ItemRef") for item in items[to.get("itemRef")]
            ]
            for itemset in model.iterfind("{*}Itemset")
        }
        for rule in model.iterfind("{*}AssociationRule"):
            yield Rule(itemsets[rule.get("antecedent")], itemsets[rule.get("consequent")])
    except KeyError as error:
        raise InputError(f"refers to an item or itemset {error} that it does not define") from None


def _item(item: ElementTree.Element, parser: Parser) -> RuleSide:
    try:
        return parser.side(item.get("value", ""))
    except InputError as error:
        raise error.at(f"item {item.get('value')!r}", ", ") from None
