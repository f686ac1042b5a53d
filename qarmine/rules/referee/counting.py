"""Counting the rows of many rules, and telling which rules are repeats."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import popcount
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.rng import scramble
from qarmine.data.dataset import Dataset
from qarmine.rules.referee.blocks import in_blocks
from qarmine.rules.referee.memory import long_array
from qarmine.rules.referee.merging import MergedRows, weigh_common
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.ruleset import RuleSet

_WORDS_PER_CALL = 50_000_000  # between returns to Python, where Ctrl-C is heard
_ITEMSET_BLOCK_BYTES = 12 << 20  # the many items of baskets then stay in the processor's cache
_FEW_RULES = 1000  # up to here, sorting their keys is too quick to need a short cut
_ONE = np.uint64(1)


class Tally(NamedTuple):
    """What `count_rules` finds."""

    n: np.ndarray  # int64, (rules,): the rows that each rule is judged on
    counts: np.ndarray  # int64, (3, rules): x, y and xy, among those rows
    n_covered: int  # the rows that satisfy both sides of some rule
    item_hashes: np.ndarray  # uint64, (items,): equal for items that select the same rows


def count_rules(rules: RuleSet, blocks: ItemBitmaps) -> Tally:
    """Count each rule among the rows that it is judged on."""
    return _tally(rules, blocks, None if blocks.known is None else blocks.known[rules.items])


def _tally(rules: RuleSet, blocks: ItemBitmaps, known: np.ndarray | None) -> Tally:
    """Count the rules block by block.

    `known` has, for each entry of `rules.items`, the bitmap of the rows that the item is judged on.
    With None, every rule is judged on all the rows.
    """
    counts = long_array((3, len(rules)), np.int64, 0)
    if known is None:
        n = np.broadcast_to(np.int64(blocks.n_rows), len(rules))
    else:
        n = long_array((len(rules),), np.int64, 0)
    hashes = np.zeros(blocks.n_bitmaps, np.uint64)
    longest, n_covered = longest_side(rules.starts), 0
    for block in blocks.weighted():
        covered = np.zeros(len(block.shifts), np.uint64)
        step = 1 + _WORDS_PER_CALL // (1 + len(covered))
        for first in range(0, len(rules), step):
            starts = rules.starts[2 * first : 2 * (first + step) + 1]
            if known is None:
                _count_block(rules.items, starts, longest, block, covered, *counts[:, first:])
            else:
                totals = n[first:], *counts[:, first:]
                _count_known_rows(rules.items, known, starts, longest, block, covered, totals)
        n_covered += int((np.bitwise_count(covered) << block.shifts).sum())
        hash_block(block.bitmaps, hashes)
    return Tally(n, counts, n_covered, hashes[blocks.unrestricted])


def count_sides(rules: RuleSet, dataset: Dataset) -> np.ndarray:
    """Count the rows of each side on its own, whatever blanks the other meets: shape (2, rules)."""
    tallies = (_tally(own, ItemBitmaps(own, b), None) for own, b in in_blocks(rules, dataset))
    return np.sum([own.counts[:2] for own in tallies], axis=0)


def count_itemsets(sides: RuleSet, dataset: Dataset) -> np.ndarray:
    """Count the rows of each side, where the sides are itemsets that make up no rules."""
    counts = long_array((len(sides.starts) - 1,), np.int64, 0)
    longest = longest_side(sides.starts)
    for block in ItemBitmaps(sides, dataset, _ITEMSET_BLOCK_BYTES).weighted():
        step = 1 + _WORDS_PER_CALL // (1 + len(block.shifts))
        prefixes = _Stack(*_no_prefixes(longest, block))
        for first in range(0, len(counts), step):
            starts = sides.starts[first : first + step + 1]
            _count_each_side(sides.items, starts, block, prefixes, counts[first:])
    return counts


def first_of_each(rules: RuleSet, item_hashes: np.ndarray) -> np.ndarray:
    """Mark the rules that repeat no earlier one.

    Two rules are the same when they have the same attributes on the same sides, and each condition
    selects the same rows.
    """
    columns = np.append(rules.source_columns, np.full(len(rules.any_of), -1))
    # Items of one column that select the same rows get the same number.
    distinct_items = np.unique(item_hashes + columns.astype(np.uint64), return_inverse=True)[1]
    is_first = np.ones(len(rules), bool)
    all_differ = distinct_items.max(initial=-1) + 1 == len(distinct_items)
    if len(rules) > _FEW_RULES and all_differ and _in_strict_order(rules.items, rules.starts):
        return is_first  # strictly sorted rules, like the classic miners', cannot repeat
    keys = _rule_keys(rules.items, rules.starts, distinct_items)
    in_order = np.sort(keys)
    if (in_order[1:] == in_order[:-1]).any():
        is_first[:] = False
        is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first


@kernel
def longest_side(starts: np.ndarray) -> int:
    longest = 0
    for side in range(len(starts) - 1):
        longest = max(longest, starts[side + 1] - starts[side])
    return longest


class _Stack(NamedTuple):
    """The rows of the first 1, 2, ... items of the latest side, kept for the next side to reuse."""

    items: np.ndarray  # int32, (longest + 1,): -1 follows the last
    covers: np.ndarray  # uint64, (longest, words)
    sizes: np.ndarray  # int64, (longest,)


@kernel
def _no_prefixes(longest: int, block: MergedRows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    covers = np.empty((longest, len(block.shifts)), np.uint64)
    return np.full(longest + 1, -1, np.int32), covers, np.empty(longest, np.int64)


@kernel
def _count_each_side(
    items: np.ndarray,
    starts: np.ndarray,
    block: MergedRows,
    prefixes: _Stack,
    counts: np.ndarray,
) -> None:
    for side in range(len(starts) - 1):
        start, stop = np.uint64(starts[side]), np.uint64(starts[side + 1])
        counts[side] += prefixes.sizes[_extend(prefixes, items, start, stop, block)]


@kernel
def _count_block(
    items: np.ndarray,
    starts: np.ndarray,
    longest: int,
    block: MergedRows,
    covered: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    xy: np.ndarray,
) -> None:
    """Add one block's rows to the counts of some rules, and mark the rows that they cover."""
    item_sizes = np.full(len(block.bitmaps), -1, np.int64)
    left, right = (
        _Stack(*_no_prefixes(longest, block)),
        _Stack(*_no_prefixes(longest, block)),
    )
    _count_each(items, starts, block, item_sizes, left, right, covered, x, y, xy)


@routine
def _count_each(
    items: np.ndarray,
    starts: np.ndarray,
    block: MergedRows,
    item_sizes: np.ndarray,
    left: _Stack,
    right: _Stack,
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


@kernel
def _count_known_rows(
    items: np.ndarray,
    known: np.ndarray,
    starts: np.ndarray,
    longest: int,
    block: MergedRows,
    covered: np.ndarray,
    totals: tuple[np.ndarray, ...],
) -> None:
    """Do as `_count_block` where blanks take rows out. `totals` are n, x, y and xy.

    Each side has two sets of prefixes: one for the rows in which it holds, and one for those in
    which it is known.
    """
    left = (
        _Stack(*_no_prefixes(longest, block)),
        _Stack(*_no_prefixes(longest, block)),
    )
    right = (
        _Stack(*_no_prefixes(longest, block)),
        _Stack(*_no_prefixes(longest, block)),
    )
    _count_each_on_known_rows(items, known, starts, block, left, right, covered, totals)


@routine
def _count_each_on_known_rows(
    items: np.ndarray,
    known: np.ndarray,
    starts: np.ndarray,
    block: MergedRows,
    left: tuple[_Stack, _Stack],
    right: tuple[_Stack, _Stack],
    covered: np.ndarray,
    totals: tuple[np.ndarray, ...],
) -> None:
    """Count each side on the rows where the other side's columns are filled."""
    n, x, y, xy = totals
    for rule in range(len(starts) // 2):
        start, middle, stop = _sides(starts, rule)
        antecedent = left[0].covers[_extend(left[0], items, start, middle, block)]
        known_left = left[1].covers[_extend(left[1], known, start, middle, block)]
        if stop - middle == _ONE:
            consequent, known_right = block.bitmaps[items[middle]], block.bitmaps[known[middle]]
        else:
            consequent = right[0].covers[_extend(right[0], items, middle, stop, block)]
            known_right = right[1].covers[_extend(right[1], known, middle, stop, block)]
        n[rule] += weigh_common(known_left, known_right, block.shifts)
        x[rule] += weigh_common(antecedent, known_right, block.shifts)
        y[rule] += weigh_common(known_left, consequent, block.shifts)
        xy[rule] += _mark_common(antecedent, consequent, block.shifts, covered)


@inline
def _sides(starts: np.ndarray, rule: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Give a rule's three bounds. Unsigned indices spare numba a test for negative ones."""
    at = np.uint64(2 * rule)
    return np.uint64(starts[at]), np.uint64(starts[at + _ONE]), np.uint64(starts[at + _ONE + _ONE])


@inline
def _extend(
    prefixes: _Stack, items: np.ndarray, start: np.uint64, stop: np.uint64, block: MergedRows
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
    """Count the rows in both bitmaps, and add them to `covered`."""
    total, is_new = 0, np.uint64(0)
    for word in range(len(covered)):
        both = first[word] & second[word]
        total += popcount(both) << shifts[word]
        is_new |= both & ~covered[word]
    if is_new:  # rare; keeping stores out of the loop above makes it faster
        for word in range(len(covered)):
            covered[word] |= first[word] & second[word]
    return total


@kernel
def _in_strict_order(items: np.ndarray, starts: np.ndarray) -> bool:
    """Tell whether each side's items ascend, and the rules are in lexicographic order."""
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
def hash_block(bitmaps: np.ndarray, hashes: np.ndarray) -> None:
    """Fold one block of rows into the hash of each item."""
    for item in range(len(bitmaps)):
        total = scramble(hashes[item])
        for word in range(bitmaps.shape[1]):
            total += scramble(bitmaps[item, word] ^ scramble(np.uint64(word + 1)))
        hashes[item] = total


@kernel
def _rule_keys(items: np.ndarray, starts: np.ndarray, distinct_items: np.ndarray) -> np.ndarray:
    """Hash each rule, whatever the order within a side. An item that it holds twice counts once."""
    keys = np.zeros(len(starts) // 2, np.uint64)
    last_seen_in = np.full(len(distinct_items), -1, np.int64)
    for side in range(len(starts) - 1):
        for i in range(starts[side], starts[side + 1]):
            item = distinct_items[items[i]]
            if last_seen_in[item] != side:
                last_seen_in[item] = side
                keys[side // 2] += scramble(np.uint64(2 * item + side % 2 + 1))
    return keys
