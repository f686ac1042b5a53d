"""Diversity: a rule's mean distance to the other rules of its set (Martín et al., 2016)."""

import numpy as np

from qarmine.core import bitmap
from qarmine.core.compile import kernel
from qarmine.core.distance import cover_distance, interval_distance
from qarmine.core.rng import new_rng, sample
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.scan import ItemBitmaps

MAX_EXACT = 2000
SAMPLE_SIZE = 500


def diversity(rules: RuleSet, blocks: ItemBitmaps) -> np.ndarray:
    """Give each rule's diversity, or NaN for a rule on its own.

    Beyond `MAX_EXACT` rules, a fixed-seed sample stands for the set and the other rules get NaN.
    """
    result = np.full(len(rules), np.nan)
    if len(rules) < 2:
        return result
    chosen = np.arange(len(rules))
    if len(rules) > MAX_EXACT:
        chosen = sample(new_rng(0, "diversity"), len(rules), SAMPLE_SIZE)
        rules = rules.take(chosen)

    n_common = np.zeros((len(rules), len(rules)), np.int32)
    for bitmaps in blocks:
        _count_common_rows(rules.items, rules.starts, bitmaps, n_common)
    result[chosen] = _mean_distances(n_common, *_spans(rules))
    return result


def _spans(rules: RuleSet) -> tuple[np.ndarray, ...]:
    """Reduce each rule to one signed interval for each of its columns, sorted by column.

    That is the span of its conditions there, clipped to the domain; it is negated if they all are.
    """
    flat, conditions = rules.flattened(), rules.conditions
    condition_of = np.repeat(np.arange(rules.n_conditions), np.diff(conditions.starts))
    low, high = np.full(rules.n_conditions, np.inf), np.full(rules.n_conditions, -np.inf)
    np.minimum.at(low, condition_of, conditions.low)
    np.maximum.at(high, condition_of, conditions.high)

    n_columns = len(rules.attributes)
    rule_of = np.repeat(np.arange(len(rules)), np.diff(flat.starts[::2]))
    places = rule_of * n_columns + conditions.column[flat.items]
    order = np.argsort(places, kind="stable")
    places, firsts = np.unique(places[order], return_index=True)
    items, columns = flat.items[order], places % n_columns
    domains = np.array([(a.low, a.high) for a in rules.attributes], float)[columns].T
    return (
        np.searchsorted(places, np.arange(len(rules) + 1) * n_columns),
        columns,
        np.minimum.reduceat(low[items], firsts).clip(*domains),
        np.maximum.reduceat(high[items], firsts).clip(*domains),
        np.logical_and.reduceat(conditions.negated[items], firsts),
    )


@kernel
def _count_common_rows(
    items: np.ndarray, starts: np.ndarray, bitmaps: np.ndarray, n_common: np.ndarray
) -> None:
    """Add the rows that rules i and j ≤ i both cover to n_common[i, j]."""
    n_rules, chunk = len(n_common), 256  # so many words of every rule stay in the CPU's cache
    covers = np.empty((n_rules, min(chunk, bitmaps.shape[1])), np.uint64)
    present = np.empty(n_rules, np.int64)
    for start in range(0, bitmaps.shape[1], chunk):
        stop = min(start + chunk, bitmaps.shape[1])
        n_present = 0
        for rule in range(n_rules):
            cover, size = covers[n_present, : stop - start], 0
            earlier = bitmaps[items[starts[2 * rule]], start:stop]
            for item in items[starts[2 * rule] : starts[2 * rule + 2]]:
                size = bitmap.intersect(cover, earlier, bitmaps[item, start:stop])
                earlier = cover
            if size:
                present[n_present] = rule
                n_present += 1
                for other in range(n_present):
                    n_common[rule, present[other]] += bitmap.count_common(cover, covers[other])


@kernel
def _mean_distances(
    n_common: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    negated: np.ndarray,
) -> np.ndarray:
    n_rules = len(n_common)
    totals = np.zeros(n_rules)
    span_at = np.full(columns.max() + 1, -1, np.int64)  # this rule's span in each column
    for rule in range(n_rules):
        for i in range(starts[rule], starts[rule + 1]):
            span_at[columns[i]] = i
        for other in range(rule):
            total, n_shared = 0.0, 0
            for j in range(starts[other], starts[other + 1]):
                i = span_at[columns[j]]
                if i >= starts[rule]:
                    same_sign = negated[i] == negated[j]
                    total += interval_distance(low[i], high[i], low[j], high[j], same_sign)
                    n_shared += 1
            by_attributes = total / n_shared if n_shared else 1.0
            sizes = n_common[rule, rule], n_common[other, other]
            distance = (by_attributes + cover_distance(n_common[rule, other], *sizes)) / 2
            totals[rule] += distance / (n_rules - 1)
            totals[other] += distance / (n_rules - 1)
    return totals
