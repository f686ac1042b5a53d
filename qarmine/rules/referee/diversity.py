"""Diversity: a rule's mean distance to the other rules of its set (Martín et al., 2016)."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import popcount
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel
from qarmine.core.distance import cover_distance, interval_distance
from qarmine.core.rng import new_rng, sample
from qarmine.rules.referee.memory import long_array
from qarmine.rules.referee.merging import MergedRows
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.ruleset import RuleSet

MAX_EXACT = 2000
SAMPLE_SIZE = 500


def diversity(rules: RuleSet, blocks: ItemBitmaps) -> np.ndarray:
    """Give each rule's diversity, or NaN for a rule on its own.

    Beyond `MAX_EXACT` rules, a fixed-seed sample stands for the set and the other rules get NaN.
    """
    result = long_array((len(rules),), float, np.nan)
    if len(rules) < 2:
        return result
    chosen: np.ndarray | slice = slice(None)
    if len(rules) > MAX_EXACT:
        chosen = sample(new_rng(0, "diversity"), len(rules), SAMPLE_SIZE)
        rules = rules.take(chosen)

    n_common = np.zeros((len(rules), len(rules)), np.int32)
    for block in blocks.weighted():
        _count_common_rows(rules.items, rules.starts, block, n_common)
    result[chosen] = _mean_distances(n_common, _spans(rules))
    return result


@by_reference
class _Spans(NamedTuple):
    """An interval, perhaps negated, for each column of each rule. Sorted by column, then rule."""

    rule: np.ndarray  # uint32
    low: np.ndarray
    high: np.ndarray
    negated: np.ndarray
    column_start: np.ndarray  # the first span of the same column
    by_rule: np.ndarray  # the spans' positions, sorted by rule and then by column


def _spans(rules: RuleSet) -> _Spans:
    """Reduce each rule to one signed interval for each of its columns.

    That is the span of its conditions there, clipped to the domain; it is negated if they all are.
    """
    flat, conditions = rules.flattened(), rules.conditions
    condition_of = np.repeat(np.arange(rules.n_conditions), np.diff(conditions.starts))
    low, high = np.full(rules.n_conditions, np.inf), np.full(rules.n_conditions, -np.inf)
    np.minimum.at(low, condition_of, conditions.low)
    np.maximum.at(high, condition_of, conditions.high)

    rule_of = np.repeat(np.arange(len(rules)), np.diff(flat.starts[::2]))
    places = conditions.column[flat.items] * len(rules) + rule_of
    order = np.argsort(places, kind="stable")
    places, firsts = np.unique(places[order], return_index=True)
    items, (columns, owners) = flat.items[order], np.divmod(places, len(rules))
    domains = np.array([(a.low, a.high) for a in rules.attributes], float)[columns].T
    return _Spans(
        owners.astype(np.uint32),
        np.minimum.reduceat(low[items], firsts).clip(*domains),
        np.maximum.reduceat(high[items], firsts).clip(*domains),
        np.logical_and.reduceat(conditions.negated[items], firsts),
        np.searchsorted(columns, columns),
        np.argsort(owners, kind="stable"),
    )


@kernel
def _count_common_rows(
    items: np.ndarray, starts: np.ndarray, block: MergedRows, n_common: np.ndarray
) -> None:
    """Add the rows that rules i and j ≤ i both cover to n_common[i, j].

    Covers are stored word by word, so one word of a rule is compared with many rules at once.
    """
    bitmaps, shifts = block
    n_rules, chunk = len(n_common), 64  # so many words of every rule stay in the CPU's cache
    covers, cover = np.empty((chunk, n_rules), np.uint64), np.empty(chunk, np.uint64)
    totals = np.empty(n_rules, np.int64)
    for start in range(0, len(shifts), chunk):
        stop = min(start + chunk, len(shifts))
        for rule in range(n_rules):
            earlier = bitmaps[items[starts[2 * rule]], start:stop]
            for item in items[starts[2 * rule] : starts[2 * rule + 2]]:
                bitmap.intersect(cover[: stop - start], earlier, bitmaps[item, start:stop])
                earlier = cover
            for other in range(rule + 1):
                totals[other] = 0
            for word in range(stop - start):
                bits, others, shift = cover[word], covers[word], shifts[start + word]
                others[rule] = bits
                for other in range(rule + 1 if bits else 0):
                    totals[other] += popcount(bits & others[other]) << shift
            for other in range(rule + 1):
                n_common[rule, other] += totals[other]


@kernel
def _mean_distances(n_common: np.ndarray, spans: _Spans) -> np.ndarray:
    """Give each rule's mean distance to the others, comparing every pair once."""
    n_rules, n_done = len(n_common), 0
    means, sums, n_shared = np.zeros(n_rules), np.zeros(n_rules), np.zeros(n_rules)
    distances, sizes = np.empty(n_rules), np.empty(n_rules, np.int32)
    for rule in range(n_rules):
        while n_done < len(spans.rule) and spans.rule[spans.by_rule[n_done]] == rule:
            _compare_in_column(spans, spans.by_rule[n_done], distances, sums, n_shared)
            n_done += 1
        common = n_common[rule]
        size = sizes[rule] = common[rule]
        for other in range(rule):
            by_attributes = sums[other] / n_shared[other] if n_shared[other] else 1.0
            by_covers = cover_distance(common[other], size, sizes[other])
            distances[other] = (by_attributes + by_covers) / 2 / (n_rules - 1)
        total = 0.0
        for other in range(rule):
            total += distances[other]
        means[rule] = total
        for other in range(rule):
            means[other] += distances[other]
            sums[other] = n_shared[other] = 0
    return means


@inline
def _compare_in_column(
    spans: _Spans, span: int, distances: np.ndarray, sums: np.ndarray, n_shared: np.ndarray
) -> None:
    """Add a span's distance from each earlier one of its column to the sum of that one's rule."""
    low, high, negated = spans.low[span], spans.high[span], spans.negated[span]
    start = spans.column_start[span]
    lows, highs, signs = spans.low[start:span], spans.high[start:span], spans.negated[start:span]
    for i in range(len(lows)):  # on its own this loop vectorises
        distances[i] = interval_distance(low, high, lows[i], highs[i], negated == signs[i])
    others = spans.rule[start:span]
    for i in range(len(others)):
        other = others[i]
        sums[other] += distances[i]
        n_shared[other] += 1
