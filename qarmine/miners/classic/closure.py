"""Closed and maximal itemsets, found without visiting the other frequent ones.

The search is the prefix-preserving closure extension of LCM (Uno, Kiyomi and Arimura, 2004). An
itemset is extended by one later item, and then takes in every later item that all its rows hold. If
an earlier item that it lacks is in all those rows too, the branch has been visited, and ends. A
maximal itemset is a closed one that no item extends. That search also looks ahead, as Max-Miner
(Bayardo, 1998) does: if the last candidates are frequent all together, they need no branches.

Itemsets of one length come in dictionary order, and nothing that was found is ever looked up.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import lowest_bit, signed
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.evolution.itemsets.trie import WORK_PER_STEP, Bounds, too_many_itemsets
from qarmine.miners.classic.database import Database, Projection, new_projection, project, words_of
from qarmine.rules.referee.memory import long_array

_ITEMS_PER_STEP = 1 << 20

# One itemset on the path of the search.
LEVEL = np.dtype(
    [
        ("length", "i8"),  # its itemset is `chosen[:length]`
        ("n_passed", "i8"),  # the earlier items that it lacks are `passed[:n_passed]`
        ("next", "i8"),  # the candidates from `next` to `stop` - 1 are still to be branched on
        ("stop", "i8"),
        ("n_candidates", "i8"),  # those from `stop` on are frequent all together
        ("start", "i8"),  # its rows lie in the words `start` to `end` - 1
        ("end", "i8"),
    ]
)


@by_reference
class ClosureStack(NamedTuple):
    """A stack with a level for the empty itemset, and for each extension that is under way."""

    data: Database
    projection: Projection
    bounds: Bounds
    is_maximal: bool
    levels: np.ndarray  # LEVEL
    covers: np.ndarray  # uint64, (levels, words)
    candidates: np.ndarray  # uint32, (levels, items)
    counts: np.ndarray  # uint32, (levels, items): the rows with each candidate added
    chosen: np.ndarray  # int32, (items,): the items of the deepest level's itemset
    passed: np.ndarray  # uint32, (items,): the earlier items whose branches are done
    tally: np.ndarray  # int64, (items + 1,): for `_earlier_item_has`; the last is its base


def find_closed(
    data: Database, bounds: Bounds, is_maximal: bool, max_itemsets: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give the items and the starts of the closed itemsets, or only of the maximal ones."""
    search, n_items = _new_search(data, bounds, is_maximal), len(data.counts)
    items, sizes = np.empty((2, _ITEMS_PER_STEP + n_items), np.int32)
    all_items, all_sizes = [], []
    depth = n_found = 0
    while depth >= 0:
        depth, n_new, n_new_items = _search_on(search, depth, items, sizes)
        all_items.append(items[:n_new_items].copy())
        all_sizes.append(sizes[:n_new].copy())
        if (n_found := n_found + n_new) > max_itemsets:
            raise too_many_itemsets(max_itemsets, "maximal" if is_maximal else "closed")
    starts = long_array((n_found + 1,), np.int64, 0)
    np.cumsum(np.concatenate(all_sizes), out=starts[1:])
    return np.concatenate(all_items, out=long_array((starts[-1],), np.int32)), starts


def _new_search(data: Database, bounds: Bounds, is_maximal: bool) -> ClosureStack:
    projection, n_items = new_projection(data), len(data.counts)
    longest_row = np.diff(data.row_starts).max() if data.is_sparse else n_items
    n_levels = 3 + min(bounds.longest, longest_row, data.n_rows)
    levels = np.zeros(n_levels, LEVEL)
    candidates, counts = np.empty((2, n_levels, n_items), np.uint32)
    candidates[0], counts[0] = np.arange(n_items), data.counts
    levels["stop"][0] = levels["n_candidates"][0] = n_items
    return ClosureStack(
        data=data,
        projection=projection,
        bounds=bounds,
        is_maximal=is_maximal,
        levels=levels,
        covers=np.empty((n_levels, projection.width[0]), np.uint64),
        candidates=candidates,
        counts=counts,
        chosen=np.empty(n_items, np.int32),
        passed=np.empty(n_items, np.uint32),
        tally=np.zeros(n_items + 1, np.int64),
    )


@kernel
def _search_on(
    search: ClosureStack, depth: int, items: np.ndarray, sizes: np.ndarray
) -> tuple[int, int, int]:
    """Search for a while from a depth, and write the items and the sizes of the itemsets found.

    Returns the next depth, or -1 at the end, and the numbers of itemsets and of items written.
    """
    # A routine does the work, because numba skips reference counting there.
    return _take_steps(search, depth, items, sizes)


@routine
def _take_steps(
    search: ClosureStack, depth: int, items: np.ndarray, sizes: np.ndarray
) -> tuple[int, int, int]:
    n_found = n_items = work = 0
    while depth >= 0 and n_items < _ITEMS_PER_STEP and work < WORK_PER_STEP:
        level = search.levels[depth]
        if level.next < level.stop:
            is_new, cost = _extend(search, depth)
            depth, work = depth + is_new, work + cost
            continue

        # All branches of this level are done: write its itemset, and go back up.
        length = level.length
        if depth and search.is_maximal:
            length, cost = _complete(search, depth)
            work += cost
        if 0 < length <= search.bounds.longest:
            _write_in_order(search.chosen[:length], items[n_items:])
            sizes[n_found] = length
            n_found, n_items = n_found + 1, n_items + length
        depth -= 1
        if depth > 0 or (depth == 0 and not search.data.is_sparse):
            level = search.levels[depth]
            search.passed[level.n_passed] = search.candidates[depth, level.next - 1]
            level.n_passed += 1
    return depth, n_found, n_items


@inline
def _extend(search: ClosureStack, depth: int) -> tuple[bool, int]:
    """Add a level's next candidate. Say whether that opens a new level, and give the work."""
    level, new, projection = search.levels[depth], search.levels[depth + 1], search.projection
    item = signed(search.candidates[depth, level.next])
    count, least = signed(search.counts[depth, level.next]), search.bounds.min_count
    level.next += 1

    # Find the new rows, and trim the empty words from their ends.
    cover = search.covers[depth + 1]
    if depth == 0:
        work = project(search.data, projection, item, least, cover)
        start, end = 0, projection.width[0]
    else:
        start, end, work = level.start, level.end, 0
        bits = projection.words[words_of(projection, item, start, end)]
        bitmap.intersect(cover[start:end], search.covers[depth][start:end], bits)
    while cover[start] == 0:
        start += 1
    while cover[end - 1] == 0:
        end -= 1
    rows = cover[start:end]
    work += len(rows) + level.n_passed

    # If an earlier item is in all of them, the itemset was found in the branch of that item.
    for earlier in search.passed[: level.n_passed][::-1]:  # the commonest first
        if _is_within(rows, projection.words[words_of(projection, earlier, start, end)]):
            return False, work
    new.start, new.end = start, end
    if search.data.is_sparse and _earlier_item_has(search, depth + 1, count, count):
        return False, work

    # A later item that is in all of them joins the itemset. Other frequent ones stay candidates.
    search.chosen[level.length] = item
    length, n_kept = level.length + 1, 0
    candidates, counts = search.candidates[depth + 1], search.counts[depth + 1]
    is_tallied = depth == 0 and search.data.is_sparse
    for later in search.candidates[depth][level.next : level.n_candidates]:
        if is_tallied:
            shared = signed(projection.tally[later])
        else:
            bits = projection.words[words_of(projection, later, start, end)]
            shared = bitmap.count_common(rows, bits)
        if shared == count:
            search.chosen[length] = later
            length += 1
        else:
            candidates[np.uint64(n_kept)], counts[np.uint64(n_kept)] = later, shared
            n_kept += shared >= least
    new.length, new.n_passed, new.n_candidates = length, level.n_passed, n_kept
    new.next, new.stop = 0, n_kept
    if length >= search.bounds.longest:  # no branches; and too long to write if it is not maximal
        new.length, new.stop = length + (search.is_maximal and n_kept > 0), 0
    elif search.is_maximal:
        new.stop = _look_ahead(search, depth + 1)
    return True, work + (1 if is_tallied else len(rows) + 4) * (level.n_candidates - level.next)


@inline
def _is_within(rows: np.ndarray, others: np.ndarray) -> bool:
    word = np.uint64(0)
    while word < len(rows) and rows[word] & ~others[word] == 0:
        word += bitmap.ONE
    return word == len(rows)


@inline
def _look_ahead(search: ClosureStack, depth: int) -> int:
    """Find the first of the longest run of last candidates that are frequent all together."""
    level, projection = search.levels[depth], search.projection
    start, end, first = level.start, level.end, level.n_candidates
    rows, together = search.covers[depth][start:end], search.covers[depth + 1][start:end]
    while first:
        item = search.candidates[depth, first - 1]
        bits = projection.words[words_of(projection, item, start, end)]
        if bitmap.intersect(together, rows, bits) < search.bounds.min_count:
            break
        rows, first = together, first - 1
    return first


@inline
def _complete(search: ClosureStack, depth: int) -> tuple[int, int]:
    """Add to a level's itemset the candidates that are frequent all together.

    Returns its length if it is then maximal, or else 0, and the work done.
    """
    level, projection, least = search.levels[depth], search.projection, search.bounds.min_count
    start, end, length = level.start, level.end, level.length
    if length + level.n_candidates - level.stop > search.bounds.longest:
        return 0, 1
    rows, count = search.covers[depth][start:end], -1
    for item in search.candidates[depth][level.stop : level.n_candidates]:
        bits = projection.words[words_of(projection, item, start, end)]
        count = bitmap.intersect(rows, rows, bits)
        search.chosen[length] = item
        length += 1
    for n_tried in range(level.n_passed):  # the commonest first
        earlier = search.passed[level.n_passed - 1 - n_tried]
        bits = projection.words[words_of(projection, earlier, start, end)]
        if bitmap.count_common(rows, bits) >= least:
            return 0, (1 + n_tried) * len(rows)
    work = (1 + level.n_passed) * len(rows)
    if search.data.is_sparse:
        count = count if count >= 0 else bitmap.count(rows)
        return 0 if _earlier_item_has(search, depth, count, least) else length, work + 8 * count
    return length, work


@routine
def _earlier_item_has(search: ClosureStack, depth: int, count: int, needed: int) -> bool:
    """Say whether `needed` of a level's `count` rows hold some item before the projected one.

    Those items have no bitmaps, so the rows are read until the answer is certain. Each call counts
    from a base above all earlier tallies, so they need no clearing.
    """
    data, tally, level = search.data, search.tally, search.levels[depth]
    first_item = search.levels[0].next - 1
    zero = most = tally[-1]
    tally[-1] += count
    for word in range(level.start, level.end):
        rest = search.covers[depth, word]
        while rest:
            row = data.rows[data.starts[first_item] + 64 * word + lowest_bit(rest)]
            at = np.uint64(data.row_starts[row])
            while data.row_items[at] != first_item:
                item = data.row_items[at]
                tally[item] = max(tally[item], zero) + 1
                most, at = max(most, tally[item]), at + bitmap.ONE
            rest, count = rest & (rest - bitmap.ONE), count - 1
            if most - zero >= needed or most - zero + count < needed:
                return most - zero >= needed
    return False


@inline
def _write_in_order(chosen: np.ndarray, items: np.ndarray) -> None:
    """Copy some items, and sort them by insertion."""
    for n_written, item in enumerate(chosen):
        at = np.uint64(n_written)
        while at and items[at - bitmap.ONE] > item:
            items[at] = items[at - bitmap.ONE]
            at -= bitmap.ONE
        items[at] = item
