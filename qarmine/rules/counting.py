"""Counting the rows of many rules, and telling which rules are repeats."""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import inline, kernel, routine
from qarmine.core.intrinsics import popcount
from qarmine.core.rng import scramble
from qarmine.rules.memory import long_array
from qarmine.rules.merging import Weighted, weigh_common
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.scan import ItemBitmaps

_WORDS_PER_CALL = 50_000_000  # between returns to Python, where Ctrl-C is heard
_ONE = np.uint64(1)


class Tally(NamedTuple):
    counts: np.ndarray  # int64, (3, rules): x, y and xy
    n_covered: int  # the rows that satisfy both sides of some rule
    item_hashes: np.ndarray  # uint64, (items,): equal for items that select the same rows


def count_rules(rules: RuleSet, blocks: ItemBitmaps) -> Tally:
    counts = long_array((3, len(rules)), np.int64, 0)
    item_hashes = np.zeros(blocks.n_items, np.uint64)
    longest, n_covered = _longest_side(rules.starts), 0
    for block in blocks.weighted():
        covered = np.zeros(len(block.shifts), np.uint64)
        step = 1 + _WORDS_PER_CALL // (1 + len(covered))
        for first in range(0, len(rules), step):
            starts = rules.starts[2 * first : 2 * (first + step) + 1]
            _count_block(rules.items, starts, longest, block, covered, *counts[:, first:])
        n_covered += int((np.bitwise_count(covered) << block.shifts).sum())
        _hash_block(block.bitmaps, item_hashes)
    return Tally(counts, n_covered, item_hashes)


def first_of_each(rules: RuleSet, item_hashes: np.ndarray) -> np.ndarray:
    """Mark the rules that repeat no earlier one.

    Two rules are the same when they have the same attributes on the same sides, and each condition
    selects the same rows.
    """
    columns = np.append(rules.conditions.column, np.full(len(rules.any_of), -1))
    # An item that a side holds twice counts once.
    distinct_items = np.unique(item_hashes + columns.astype(np.uint64), return_inverse=True)[1]
    is_first = np.ones(len(rules), bool)
    all_differ = distinct_items.max(initial=-1) + 1 == len(distinct_items)
    if all_differ and _in_strict_order(rules.items, rules.starts):
        return is_first
    keys = _rule_keys(rules.items, rules.starts, distinct_items)
    in_order = np.sort(keys)
    if (in_order[1:] == in_order[:-1]).any():
        is_first[:] = False
        is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first


@kernel
def _longest_side(starts: np.ndarray) -> int:
    longest = 0
    for side in range(len(starts) - 1):
        longest = max(longest, starts[side + 1] - starts[side])
    return longest


class _Prefixes(NamedTuple):
    """The first 1, 2, ... items of the latest antecedent, or of the latest consequent."""

    items: np.ndarray  # int32, (longest + 1,): -1 follows the last
    covers: np.ndarray  # uint64, (longest, words)
    sizes: np.ndarray  # int64, (longest,)


@kernel
def _count_block(
    items: np.ndarray,
    starts: np.ndarray,
    longest: int,
    block: Weighted,
    covered: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    xy: np.ndarray,
) -> None:
    """Add one block's rows to the counts of some rules, and mark the rows that they cover."""
    bitmaps, shifts = block
    item_sizes = np.full(len(bitmaps), -1, np.int64)
    latest = np.full((2, longest + 1), -1, np.int32)
    covers = np.empty((2, longest, len(shifts)), np.uint64)
    sizes = np.empty((2, longest), np.int64)
    left = _Prefixes(latest[0], covers[0], sizes[0])
    right = _Prefixes(latest[1], covers[1], sizes[1])
    _count_each(items, starts, block, item_sizes, left, right, covered, x, y, xy)


@routine
def _count_each(
    items: np.ndarray,
    starts: np.ndarray,
    block: Weighted,
    item_sizes: np.ndarray,
    left: _Prefixes,
    right: _Prefixes,
    covered: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    xy: np.ndarray,
) -> None:
    for rule in range(len(starts) // 2):
        start, middle, stop = _sides(starts, rule)
        last = _extend(left, items, start, middle, block)
        x[rule] += left.sizes[last]
        if stop - middle == _ONE:
            item = np.uint32(items[middle])
            consequent = block.bitmaps[item]
            if item_sizes[item] < 0:
                item_sizes[item] = weigh_common(consequent, consequent, block.shifts)
            y[rule] += item_sizes[item]
        else:
            end = _extend(right, items, middle, stop, block)
            consequent = right.covers[end]
            y[rule] += right.sizes[end]
        xy[rule] += _mark_common(left.covers[last], consequent, block.shifts, covered)


@inline
def _sides(starts: np.ndarray, rule: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Give a rule's three bounds. Unsigned indices spare numba a test for negative ones."""
    at = np.uint64(2 * rule)
    return np.uint64(starts[at]), np.uint64(starts[at + _ONE]), np.uint64(starts[at + _ONE + _ONE])


@inline
def _extend(
    prefixes: _Prefixes, items: np.ndarray, start: np.uint64, stop: np.uint64, block: Weighted
) -> np.uint64:
    """Intersect a side's items, reusing the prefix that it shares with the side before it.

    Returns the position of the whole side in `prefixes`.
    """
    depth, length = np.uint64(0), stop - start
    while depth < length and items[start + depth] == prefixes.items[depth]:
        depth += _ONE
    while depth < length:
        item, cover = block.bitmaps[np.uint32(items[start + depth])], prefixes.covers[depth]
        earlier, size = prefixes.covers[depth - _ONE] if depth else item, 0
        for word in range(len(cover)):
            both = cover[word] = earlier[word] & item[word]
            size += popcount(both) << block.shifts[word]
        prefixes.items[depth], prefixes.items[depth + _ONE] = items[start + depth], -1
        prefixes.sizes[depth] = size
        depth += _ONE
    return length - _ONE


@inline
def _mark_common(
    first: np.ndarray, second: np.ndarray, shifts: np.ndarray, covered: np.ndarray
) -> int:
    total, is_new = 0, np.uint64(0)
    for word in range(len(covered)):
        both = first[word] & second[word]
        total += popcount(both) << shifts[word]
        is_new |= both & ~covered[word]
    if is_new:  # seldom, and the loop above is quicker for storing nothing
        for word in range(len(covered)):
            covered[word] |= first[word] & second[word]
    return total


@kernel
def _in_strict_order(items: np.ndarray, starts: np.ndarray) -> bool:
    """Tell whether the items of each side ascend, and the rules too, as words in a dictionary."""
    old_start = old_middle = old_stop = np.uint64(0)
    for rule in range(len(starts) // 2):
        start, middle, stop = _sides(starts, rule)
        by_antecedent = _compare(items, start, middle, old_start, old_middle)
        if by_antecedent:
            old_middle = old_stop  # any consequent may follow
        if by_antecedent < 0 or _compare(items, middle, stop, old_middle, old_stop) <= 0:
            return False
        old_start, old_middle, old_stop = start, middle, stop
    return True


@inline
def _compare(
    items: np.ndarray, at: np.uint64, stop: np.uint64, old_at: np.uint64, old_stop: np.uint64
) -> int:
    """Give 1 if a side ascends and comes after an old, ascending one, 0 if equal, or else -1."""
    start = at
    while at < stop and old_at < old_stop and items[at] == items[old_at]:
        at, old_at = at + _ONE, old_at + _ONE
    if at == stop:
        return 0 if old_at == old_stop else -1
    if old_at < old_stop and items[at] < items[old_at]:
        return -1
    at = max(at, start + _ONE)
    while at < stop and items[at - _ONE] < items[at]:
        at += _ONE
    return 1 if at == stop else -1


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
