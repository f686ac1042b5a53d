"""Frequent itemsets, stored as a trie that a search grows one node at a time.

A node stands for the ascending items on its path. Its children lie side by side in ascending order,
so its later siblings hold all the items that can extend it. Searches differ in the order in which
they extend nodes, never in the trie's shape. They are fastest if the rarest item has number 0.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline, kernel
from qarmine.errors import LimitError
from qarmine.rules.referee.memory import long_array

NODE = np.dtype(
    [
        ("item", "u4"),  # the last of its items
        ("count", "u4"),  # the rows that have them all
        ("length", "u4"),
        ("parent", "u4"),
        ("first", "u4"),  # its children are the nodes first to stop - 1
        ("stop", "u4"),
    ]
)
WIDE_NODE = np.dtype([(name, "i8" if name == "count" else "u4") for name in NODE.names or ()], True)
ROOT = signed(0)  # the empty itemset. Item i on its own is node i + 1.
WORK_PER_STEP = 30_000_000  # inner-loop turns between returns to Python, where Ctrl-C is heard

Trie = np.ndarray  # NODE, or WIDE_NODE for sums of degrees; shape (nodes,)

# Takes the trie, its size and the node to extend next; extends some nodes; returns the new size
# and next node, which is ROOT when all are done.
Step = Callable[[Trie, int, int], tuple[int, int]]


class Bounds(NamedTuple):
    """What a search looks for: itemsets of up to `longest` items in at least `min_count` rows."""

    min_count: int
    longest: int


def grow(
    item_counts: np.ndarray,
    n_rows: int,
    step: Step,
    max_itemsets: int,
    *,
    node_type: np.dtype = NODE,
    is_depth_first: bool = False,
) -> Trie:
    """Start from the frequent items and take steps to the end of a search.

    Raises `LimitError` as soon as more than `max_itemsets` are certain to come. That shows much
    earlier if the steps are known to go depth first.
    """
    size = 1 + len(item_counts)
    trie = np.empty(4096 + 4 * size, node_type)
    trie[:size], singles = 0, trie[1:size]
    singles["item"], singles["count"], singles["length"] = np.arange(size - 1), item_counts, 1
    trie["count"][ROOT] = n_rows
    if size > 1:
        trie["first"][ROOT], trie["stop"][ROOT] = 1, size
    node = 1 if size > 1 else ROOT
    while node != ROOT:
        if 2 * size > len(trie):
            trie = enlarged(trie, size, 4 * len(trie))
        old_size = size
        size, node = step(trie, size, node)
        # Every subset of a frequent itemset is frequent, so a long one reveals an overflow early.
        n_certain = max(size, 2 ** int(trie["length"][old_size:size].max(initial=0)))
        if is_depth_first:
            n_certain = max(n_certain, _n_implied_by_path(trie, size, node))
        if n_certain - 1 > max_itemsets:  # less the empty itemset
            raise too_many_itemsets(max_itemsets, "frequent")
    return trie[:size]


def _n_implied_by_path(trie: Trie, size: int, node: int) -> int:
    """Give a lower bound on the itemsets that a depth-first search at this node will find.

    All the nodes since an ancestor's first child descend from it. Each of them stays frequent
    without any subset of the ancestor's items, and all those itemsets differ.
    """
    most = 0
    while (node := int(trie["parent"][node])) != ROOT:
        n_below = size - int(trie["first"][node])
        most = max(most, (1 + n_below) * 2 ** int(trie["length"][node]))
    return most


def too_many_itemsets(max_itemsets: int, family: str) -> LimitError:
    return LimitError(
        f"there are more than {max_itemsets:,} {family} itemsets; raise min_support, "
        "set max_length, lower max_item_support or raise max_itemsets"
    )


def enlarged(records: np.ndarray, n_used: int, capacity: int) -> np.ndarray:
    """Copy the first `n_used` records into a new array with room for `capacity`."""
    larger = long_array((capacity,), records.dtype)
    larger[:n_used].view(np.uint8)[:] = records[:n_used].view(np.uint8)  # faster than by fields
    return larger


@inline
def may_go_on(trie: Trie, size: int, node: int, work: int) -> bool:
    """Tell whether a step has a node left to extend, room for its children, and time."""
    return node != ROOT and size + trie[ROOT].stop <= len(trie) and work < WORK_PER_STEP


@inline
def may_have_children(trie: Trie, node: int, bounds: Bounds) -> bool:
    return trie[node].length < bounds.longest and node + 1 < siblings_stop(trie, node)


@inline
def siblings_stop(trie: Trie, node: int) -> int:
    """Give the position after a node's last sibling."""
    return signed(trie[trie[node].parent].stop)


@inline
def add_child(trie: Trie, size: int, node: int, item: int, count: int) -> int:
    """Append a child to the node that is being extended, and return the trie's new size."""
    parent, child = trie[node], trie[size]
    child.item, child.count = item, count
    child.length, child.parent = parent.length + 1, node
    child.first = child.stop = 0
    parent.first, parent.stop = parent.first or size, size + 1
    return size + 1


@inline
def find_child(trie: Trie, node: int, item: int) -> int:
    """Find the child of a node that adds this item, or else ROOT."""
    low, high = signed(trie[node].first), signed(trie[node].stop)
    while low < high:
        middle = (low + high) >> 1
        if trie[middle].item == item:
            return middle
        low, high = (middle + 1, high) if trie[middle].item < item else (low, middle)
    return ROOT


@inline
def next_depth_first(trie: Trie, node: int) -> int:
    """Give the node's first child, or else the nearest later sibling on its path, or else ROOT."""
    if trie[node].first:
        return signed(trie[node].first)
    while node != ROOT and node + 1 == siblings_stop(trie, node):
        node = signed(trie[node].parent)
    return node + (node != ROOT)


@kernel
def depth_first_order(trie: Trie) -> np.ndarray:
    """List every node but the root."""
    nodes, node = np.empty(len(trie) - 1, np.uint32), ROOT
    for i in range(len(nodes)):
        node = nodes[i] = next_depth_first(trie, node)
    return nodes


def list_items(trie: Trie, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the items of these nodes: those of the i-th are `items[starts[i]:starts[i + 1]]`."""
    starts = long_array((len(nodes) + 1,), np.int64, 0)
    _add_up_lengths(trie, nodes, starts)
    items = long_array((starts[-1],), np.int32)
    _write_items(trie, nodes, starts, items)
    return items, starts


@kernel
def _add_up_lengths(trie: Trie, nodes: np.ndarray, starts: np.ndarray) -> None:
    total = 0
    for i in range(len(nodes)):
        total += trie[nodes[i]].length
        starts[i + 1] = total


@kernel
def _write_items(trie: Trie, nodes: np.ndarray, starts: np.ndarray, items: np.ndarray) -> None:
    for i in range(len(nodes)):
        node, at = nodes[i], np.uint64(starts[i + 1])
        while node:
            at -= np.uint64(1)
            items[at] = trie[node].item
            node = trie[node].parent
