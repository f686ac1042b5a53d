"""Candidates for rules on baskets: the items that stand out among the baskets of an itemset."""

import math
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.bitmap import Bitmap, add_row, clear, count_common
from qarmine.core.compile import from_python, inline, kernel
from qarmine.core.fisher import log_fisher_p
from qarmine.core.lists import fetch_ahead
from qarmine.miners.sieve.prepare.baskets import (
    BasketArrays,
    BasketIndex,
    Itemset,
    count_of,
    list_baskets,
)
from qarmine.miners.sieve.significance.baskets import BasketRule, BasketTester

_N_BEST = 10  # consequents kept for each antecedent
_POOL = 5000  # candidates kept of each length
_SEEDS = 1500  # itemsets that are grown at each length
_BEST_SELLERS = 30  # any two of them are grown, though they may be independent
_BASKETS_READ = 10_000_000  # for the seeds of one length, beyond the first few
_CELLS_PER_CALL = 20_000_000  # between returns to Python, where Ctrl-C is heard
_Z = 3.0  # standard errors taken off a confidence, since the best of very many is flattered

# A consequent for one antecedent.
_BEST_ITEM = np.dtype([("strength", "f8"), ("item", "i8"), ("x", "i8"), ("xy", "i8")])


def find_candidates(index: BasketIndex, tester: BasketTester) -> list[BasketRule]:
    """List the rules that may pass, strongest first. Nothing here depends on `top`."""
    is_used = tester.antecedents | tester.consequents
    singles: list[Itemset] = [(item,) for item in np.flatnonzero(tester.antecedents).tolist()]
    latest = _strongest(_screen(index, tester, singles, tester.consequents))
    found = list(latest)
    for length in range(2, len(tester.costs)):
        seeds = _affordable(index, (rule.itemset for rule in latest))
        if length == 2:
            by_sales = np.argsort(-index.counts, kind="stable")
            best_sellers = sorted(by_sales[tester.antecedents[by_sales]][:_BEST_SELLERS].tolist())
            pairs = sorted(combinations(best_sellers, 2), key=lambda p: min(index.counts[list(p)]))
            seeds += _affordable(index, pairs)
        # The item that a seed gains need not end up as the consequent, so any may join.
        grown = _strongest(_screen(index, tester, list(dict.fromkeys(seeds)), is_used))
        itemsets = _affordable(index, (rule.itemset for rule in grown), length)
        rearranged = _with_each_consequent(index, tester, itemsets)
        allowed = (rule for rule in grown if tester.allows(rule.antecedent, rule.consequent))
        latest = _strongest([*allowed, *rearranged])
        found += latest
    return sorted(found, key=_rank)


def _rank(rule: BasketRule) -> tuple:
    return -rule.worth, len(rule.antecedent), rule.antecedent, rule.consequent


def _strongest(rules: Iterable[BasketRule]) -> list[BasketRule]:
    return sorted(set(rules), key=_rank)[:_POOL]


def _affordable(index: BasketIndex, itemsets: Iterable[Itemset], n_reads: int = 1) -> list[Itemset]:
    """Take the first itemsets, but skip those with more baskets than may still be read."""
    taken: list[Itemset] = []
    left = _BASKETS_READ
    for itemset in dict.fromkeys(itemsets):
        cost = n_reads * int(index.counts[list(itemset)].min())
        if cost <= left or len(taken) < _BEST_SELLERS:
            taken.append(itemset)
            left -= cost
        if len(taken) == _SEEDS:
            break
    return taken


def _with_each_consequent(
    index: BasketIndex, tester: BasketTester, itemsets: list[Itemset]
) -> Iterable[BasketRule]:
    """Yield the rules of some itemsets, with each item in turn as the consequent."""
    for itemset in itemsets:
        for item in itemset:
            others = tuple(other for other in itemset if other != item)
            if tester.allows(others, item):
                x, xy = index.count(others), index.count(itemset)
                y = index.count((item,))
                yield BasketRule(_strength_of(index.n, x, y, xy), others, item, x, xy)


def _screen(
    index: BasketIndex, tester: BasketTester, antecedents: list[Itemset], is_wanted: np.ndarray
) -> Iterable[BasketRule]:
    """Give the strongest of the wanted items that pass Fisher's test, for each antecedent."""
    if not antecedents:
        return
    level = tester.log_alpha - tester.costs[len(antecedents[0])]
    itemsets = np.array(antecedents)
    best_items = np.zeros((len(antecedents), _N_BEST), _BEST_ITEM)
    best_items["strength"] = -np.inf
    n_done = 0
    while n_done < len(itemsets):
        n_done += _screen_some(
            index.arrays, itemsets[n_done:], is_wanted, level, best_items[n_done:]
        )
    flat = best_items.ravel()
    best = np.argsort(-flat["strength"], kind="stable")[:_POOL]
    for place, (strength, item, x, xy) in zip(best.tolist(), flat[best].tolist(), strict=True):
        if xy:
            yield BasketRule(strength, antecedents[place // _N_BEST], item, x, xy)


@kernel
def _screen_some(
    arrays: BasketArrays,
    itemsets: np.ndarray,
    is_wanted: np.ndarray,
    level: float,
    best_items: np.ndarray,
) -> int:
    """Fill in the best consequents of the first itemsets, and return how many itemsets were done.

    `level` is the logarithm of the p-value that a rule must reach.
    """
    n, work = len(arrays.row_starts) - 1, 0
    listed, tally = np.empty(n, np.uint32), np.zeros(len(is_wanted), np.uint32)
    seen = np.empty(len(is_wanted) + 1, np.uint32)
    bits = np.empty(arrays.bitmaps.shape[1], np.uint64)
    for number, itemset in enumerate(itemsets):
        x = list_baskets(arrays, itemset, listed)
        n_cells = x * len(arrays.row_items) // n
        if len(arrays.bitmaps) == len(tally) and 2 * arrays.bitmaps.size < n_cells:
            n_seen = _tally_by_item(arrays, listed[:x], bits, tally, seen)
        else:
            n_seen = _tally_by_basket(arrays, listed[:x], tally, seen)
        work += n_cells
        for member in itemset:
            tally[member] = 0
        for item in seen[:n_seen]:
            xy, tally[item] = signed(tally[item]), 0
            if xy > 1 and is_wanted[item]:
                _consider(best_items[number], item, n, x, count_of(arrays, item), xy, level)
        if work > _CELLS_PER_CALL:
            return number + 1
    return len(itemsets)


@inline
def _tally_by_basket(
    arrays: BasketArrays, baskets: np.ndarray, tally: np.ndarray, seen: np.ndarray
) -> int:
    """Count the items of some baskets, list them in `seen`, and give their number."""
    n_seen = 0
    for place, row in enumerate(baskets):
        fetch_ahead(arrays.row_starts, arrays.row_items, baskets, place)
        for at in range(arrays.row_starts[row], arrays.row_starts[row + 1]):
            item = seen[np.uint64(n_seen)] = arrays.row_items[np.uint64(at)]
            n_seen += tally[item] == 0
            tally[item] += 1
    return n_seen


@inline
def _tally_by_item(
    arrays: BasketArrays, baskets: np.ndarray, bits: Bitmap, tally: np.ndarray, seen: np.ndarray
) -> int:
    """Do the same by the items' bitmaps, which is quicker for full baskets. Every item has one."""
    clear(bits)
    for row in baskets:
        add_row(bits, row)
    for item in range(len(tally)):
        tally[item], seen[item] = count_common(bits, arrays.bitmaps[item]), item
    return len(tally)


@inline
def _consider(
    best_items: np.ndarray, item: int, n: int, x: int, y: int, xy: int, level: float
) -> None:
    """Put an item in the place of the weakest kept, if it is stronger and passes the test."""
    surplus = float(xy * n - x * y)  # n times the baskets beyond those expected
    # Minus log p hardly exceeds z squared, which is far quicker to find and rules out most items.
    if surplus * abs(surplus) * n <= -0.8 * level * (x * (n - x)) * (y * (n - y)):
        return
    weakest, strength = 0, _strength(n, x, y, xy)
    for place in range(len(best_items)):
        if best_items[place].strength < best_items[weakest].strength:
            weakest = place
    entry = best_items[weakest]
    if strength > entry.strength and log_fisher_p(n, x, y, xy) <= level:
        entry.strength, entry.item, entry.x, entry.xy = strength, item, x, xy


@inline
def _strength(n: int, x: int, y: int, xy: int) -> float:
    """Give netconf, with a low estimate of the confidence (Wilson's).

    It does not ask for many baskets, so a rare, strong pair can beat the best-sellers.
    """
    margin = _Z * math.sqrt(xy * (x - xy) / x + _Z * _Z / 4)
    return (xy + _Z * _Z / 2 - margin) / (x + _Z * _Z) - (y - xy) / max(n - x, 1)


_strength_of = from_python(_strength)
