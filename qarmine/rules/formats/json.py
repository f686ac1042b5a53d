"""Rules as JSON, one to a line inside one document."""

import json
import math
from collections.abc import Iterator
from typing import Any

from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import AnyOf, Condition


def write(scored: ScoredRules) -> Iterator[str]:
    """Yield the document in pieces. JSON has no infinity, so that is the string "inf"."""
    rules, n = scored.rules, scored.dataset.n_rows
    items = [json.dumps(_item(item)) for item in rules.item_objects]
    yield '{"rules": ['
    for part in scored.parts():
        measures = {name: values.tolist() for name, values in scored.measures(part).items()}
        for i, rule in enumerate(range(part.start, part.stop)):
            antecedent, consequent = (
                ", ".join(items[i] for i in side) for side in rules.sides(rule)
            )
            x, y, xy = scored.counts[:, rule].tolist()
            numbers = {
                "counts": {"n": n, "x": x, "y": y, "xy": xy},
                "measures": {k: "inf" if math.isinf(v[i]) else v[i] for k, v in measures.items()},
            }
            yield (
                f'{"," if rule else ""}\n{{"antecedent": [{antecedent}], '
                f'"consequent": [{consequent}], {json.dumps(numbers)[1:]}'
            )
    yield "\n]}\n"


def _item(item: Condition | AnyOf) -> dict[str, Any]:
    if isinstance(item, AnyOf):
        return {"any_of": [[_item(part) for part in branch] for branch in item.branches]}
    test = {"intervals": item.intervals} if item.intervals else {"values": item.values}
    return {"attribute": item.attribute, "negated": item.negated, **test}
