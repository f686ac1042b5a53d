"""Counting the rows of many rules, and telling which rules are repeats."""

from typing import NamedTuple

import numpy as np

from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel
from qarmine.core.intrinsics import popcount
from qarmine.core.rng import scramble
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.scan import ItemBitmaps


class Tally(NamedTuple):
    counts: np.ndarray  # int64, (3, rules): x, y and xy
    n_covered: int  # the rows that satisfy both sides of some rule
    item_hashes: np.ndarray  # uint64, (items,): equal for items that select the same rows


def count_rules(rules: RuleSet, blocks: ItemBitmaps) -> Tally:
    counts = np.zeros((3, len(rules)), np.int64)
    item_hashes = np.zeros(blocks.n_items, np.uint64)
    longest = int(np.diff(rules.starts).max(initial=0))
    n_covered = 0
    for bitmaps in blocks:
        n_covered += _count_block(rules.items, rules.starts, longest, bitmaps, counts)
        _hash_block(bitmaps, item_hashes)
    return Tally(counts, n_covered, item_hashes)


def first_of_each(rules: RuleSet, item_hashes: np.ndarray) -> np.ndarray:
    """Mark the rules that repeat no earlier one.

    Two rules are the same when they have the same attributes on the same sides, and each condition
    selects the same rows.
    """
    columns = np.append(rules.conditions.column, np.full(len(rules.any_of), -1))
    # An item that a side holds twice counts once.
    distinct_items = np.unique(item_hashes + columns.astype(np.uint64), return_inverse=True)[1]
    keys = _rule_keys(rules.items, rules.starts, distinct_items)
    in_order = np.sort(keys)
    is_first = np.ones(len(keys), bool)
    if (in_order[1:] == in_order[:-1]).any():
        is_first[:] = False
        is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first


@kernel
def _count_block(
    items: np.ndarray, starts: np.ndarray, longest: int, bitmaps: np.ndarray, counts: np.ndarray
) -> int:
    """Add one block's rows to the counts, and return how many of them some rule covers."""
    n_words = bitmaps.shape[1]
    item_sizes = np.empty(len(bitmaps), np.int64)
    for item in range(len(bitmaps)):
        item_sizes[item] = bitmap.count(bitmaps[item])
    # For each side, the rows of the first 1, 2, ... items of the latest rule.
    prefixes = np.empty((2, longest, n_words), np.uint64)
    prefix_items = np.full((2, longest + 1), -1, np.int32)
    prefix_sizes = np.empty((2, longest), np.int64)
    covered = np.zeros(n_words, np.uint64)

    for rule in range(counts.shape[1]):
        start, middle, stop = starts[2 * rule], starts[2 * rule + 1], starts[2 * rule + 2]
        counts[0, rule] += _extend(
            items[start:middle], bitmaps, prefixes[0], prefix_items[0], prefix_sizes[0]
        )
        if stop - middle == 1:
            counts[1, rule] += item_sizes[items[middle]]
            consequent = bitmaps[items[middle]]
        else:
            counts[1, rule] += _extend(
                items[middle:stop], bitmaps, prefixes[1], prefix_items[1], prefix_sizes[1]
            )
            consequent = prefixes[1, stop - middle - 1]
        counts[2, rule] += _mark_common(prefixes[0, middle - start - 1], consequent, covered)
    return bitmap.count(covered)


@inline
def _extend(
    side: np.ndarray,
    bitmaps: np.ndarray,
    prefixes: np.ndarray,
    prefix_items: np.ndarray,
    prefix_sizes: np.ndarray,
) -> int:
    """Intersect a side's items, reusing the prefix that it shares with the side before it."""
    n_shared = 0
    while n_shared < len(side) and side[n_shared] == prefix_items[n_shared]:
        n_shared += 1
    for depth in range(n_shared, len(side)):
        item = bitmaps[side[depth]]
        earlier = prefixes[depth - 1] if depth else item
        prefix_sizes[depth] = bitmap.intersect(prefixes[depth], earlier, item)
        prefix_items[depth], prefix_items[depth + 1] = side[depth], -1
    return prefix_sizes[len(side) - 1]


@inline
def _mark_common(first: np.ndarray, second: np.ndarray, covered: np.ndarray) -> int:
    total = 0
    for word in range(len(covered)):
        both = first[word] & second[word]
        covered[word] |= both
        total += popcount(both)
    return total


@kernel
def _hash_block(bitmaps: np.ndarray, hashes: np.ndarray) -> None:
    for item in range(len(bitmaps)):
        total = scramble(hashes[item])
        for word in range(bitmaps.shape[1]):
            total += scramble(bitmaps[item, word] ^ scramble(np.uint64(word + 1)))
        hashes[item] = total


@kernel
def _rule_keys(items: np.ndarray, starts: np.ndarray, distinct_items: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(starts) // 2, np.uint64)
    last_seen_in = np.full(len(distinct_items), -1, np.int64)
    for side in range(len(starts) - 1):
        for i in range(starts[side], starts[side + 1]):
            item = distinct_items[items[i]]
            if last_seen_in[item] != side:
                last_seen_in[item] = side
                keys[side // 2] += scramble(np.uint64(2 * item + side % 2 + 1))
    return keys
