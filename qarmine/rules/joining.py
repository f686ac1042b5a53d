"""Two sets of rules on the same rows, as one."""

from dataclasses import replace

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.rules.encode import encode
from qarmine.rules.question import PLAIN
from qarmine.rules.referee import ScoredRules, referee

_COUNT_ANEW = "count them together, with qarmine.score(data, [*first, *second])"


def joined(first: ScoredRules, second: ScoredRules) -> ScoredRules:
    """Count the rules of both sets as one, without repeats.

    Each rule keeps its own p-value and its earlier counts, if the rules of both sets have them.
    """
    dataset = _common_table(first.dataset, second.dataset)
    sets = first.rules, second.rules
    question, *others = dict.fromkeys(part.question for part in sets if len(part)) or [PLAIN]
    if others and (question.options or others[0].options):
        raise InputError("these rules answer different questions", remedy=_COUNT_ANEW)
    rules = replace(
        encode([*first.rules, *second.rules], dataset.attributes),
        question=PLAIN if others else question,
        groups=first.rules.groups or second.rules.groups,
        log_p=_stacked([part.log_p for part in sets if len(part)]),
        doubt=first.rules.doubt or second.rules.doubt,
        earlier=_stacked([part.earlier for part in sets if len(part)]),
    )
    if any(part.design_effects is not None for part in sets):
        effects = np.concatenate([first.design_effects, second.design_effects])
        rules = replace(rules, design_effects=effects)
    if any(part.p_assumes is not None for part in sets):
        rules = replace(rules, p_assumes=np.concatenate([first.p_assumes, second.p_assumes]))
    if any(part.structure is not None for part in sets):
        rules = replace(rules, structure=tuple(dict.fromkeys(first.structure + second.structure)))
    return referee(rules, dataset)


def _stacked(arrays: list[np.ndarray | None]) -> np.ndarray | None:
    """Join arrays end to end, or give None if any is absent."""
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present and len(present) == len(arrays) else None


def _common_table(first: Dataset, second: Dataset) -> Dataset:
    """Give the columns of both. Those that they share must be equal."""
    if first is second or first.checksum == second.checksum:
        return first
    shared = [name for name in first.names if name in set(second.names)]
    one, other = (d.take_columns(list(map(d.position, shared))) for d in (first, second))
    is_table = not first.is_baskets and not second.is_baskets
    if (
        not shared
        or not is_table
        or first.is_sample
        or second.is_sample
        or one.checksum != other.checksum
    ):
        raise InputError("these rules were counted on different tables", remedy=_COUNT_ANEW)
    more = second.take_columns([i for i, name in enumerate(second.names) if name not in shared])
    values = np.vstack([first.values, more.values])
    return replace(first, attributes=first.attributes + more.attributes, values=values)
