"""Figures on each rule's form, stored so that `stats` needs neither the data nor a parser."""

from weakref import WeakKeyDictionary

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import Dataset
from qarmine.rules.ruleset import RuleSet

_extremes: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()


def shapes_of(rules: RuleSet, dataset: Dataset) -> dict[str, np.ndarray]:
    """Give each rule's consequent length, its number of distinct columns, and its amplitude."""
    flat = rules.flattened()
    n_attributes, amplitude = _sum_up(
        flat.items,
        flat.starts,
        rules.source_columns,
        _widths(rules, dataset),
        len(rules.attributes),
    )
    return {
        "consequent_length": rules.side_lengths[:, 1].copy(),
        "n_attributes": n_attributes,
        "amplitude": amplitude,
    }


def _widths(rules: RuleSet, dataset: Dataset) -> np.ndarray:
    """Find the share of its column's range that each condition takes.

    Ranges are those of the values. As in NiaARM, a label's share is 0 and a constant column's 1.
    """
    column, negated, starts, low, high = rules.conditions
    used, at = np.unique(column, return_inverse=True)
    attributes = [rules.attributes[own] for own in used.tolist()]
    declared = [(a.low, a.high, a.kind == "nominal") for a in attributes]
    bounds = np.array(declared, float).reshape(-1, 3)
    if not dataset.is_baskets:
        is_own = used < len(dataset.attributes)
        bounds[is_own, :2] = _extremes_of(dataset)[used[is_own]]
    least, most, is_nominal = bounds[at].T / 2  # halves, so that no difference overflows
    owners = np.repeat(np.arange(len(column)), np.diff(starts))
    lengths = np.minimum(high / 2, most[owners]) - np.maximum(low / 2, least[owners])
    inside = np.bincount(owners, np.maximum(lengths, 0), len(column))
    shares = np.divide(inside, most - least, out=np.ones(len(column)), where=most > least)
    return np.where(is_nominal, 0, np.clip(np.where(negated, 1 - shares, shares), 0, 1))


def _extremes_of(dataset: Dataset) -> np.ndarray:
    if dataset not in _extremes:
        ends = [end.reduce(dataset.values, axis=1) for end in (np.fmin, np.fmax)]
        _extremes[dataset] = np.nan_to_num(np.column_stack(ends))
    return _extremes[dataset]


@kernel
def _sum_up(
    items: np.ndarray, starts: np.ndarray, columns: np.ndarray, widths: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give each rule's number of distinct columns, and 1 minus the mean width of its conditions."""
    n_rules = len(starts) // 2
    n_attributes, amplitude = np.zeros(n_rules, np.int64), np.empty(n_rules)
    last_rule = np.full(n_columns, -1)
    for rule in range(n_rules):
        total = 0.0
        for item in items[starts[2 * rule] : starts[2 * rule + 2]]:
            total += widths[item]
            n_attributes[rule] += last_rule[columns[item]] != rule
            last_rule[columns[item]] = rule
        amplitude[rule] = 1 - total / (starts[2 * rule + 2] - starts[2 * rule])
    return n_attributes, amplitude
