"""FP-growth.

Numeric columns are cut into bins, and each bin or label is an item. FP-growth packs the rows into a
counting prefix tree, commonest items first, and makes no candidates. For each item, rarest first,
it adds up the paths above that item's nodes, builds a smaller tree from their frequent items, and
goes on in that tree. Trees are built an item at a time, so no child is ever searched for.

Rows of more than 100 frequent items share almost no prefixes, and a tree of them would only slow
the search. Such a table is counted in bitmaps, as by [Eclat](eclat.md), and a note says so.

Apriori, Eclat and FP-growth return the same rules in the same order.
[Itemsets and the classic miners](../itemsets.md) explains their options and limits.

Departures from KEEL:

- Every measure is reported, not only support and confidence, and length counts both sides.
- A rule exactly on a threshold is kept; KEEL loses some to rounding.
- A missing value is in no item, where KEEL reads it as 0 when it measures coverage.
- A bin is printed from its smallest value to its largest, so that it selects the rows counted.
- An itemset needs at least one row, even at `min_support` 0.
- Too many itemsets or rules end the run with a message before they exhaust memory.
"""

from typing import NamedTuple

import numpy as np

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Task
from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel
from qarmine.evolution.itemsets.trie import (
    Bounds,
    Step,
    Trie,
    add_child,
    enlarged,
    may_go_on,
    may_have_children,
    next_depth_first,
    siblings_stop,
)
from qarmine.miners.classic.database import Database, rows_of
from qarmine.miners.classic.eclat import depth_first
from qarmine.miners.classic.frame import RuleParameters, find_rules
from qarmine.rules.ruleset import RuleSet

# A node of an FP-tree, called a link here because the trie of itemsets has the nodes.
LINK = np.dtype(
    [
        ("item", "u4"),
        ("count", "u4"),
        ("parent", "u4"),
        ("child", "u4"),  # its latest child, while its own tree is being built
        ("weight", "u4"),  # its count in the paths being added up, and otherwise 0
        ("image", "u4"),  # where those paths have got to in the tree being built from them
        ("queued", "u4"),  # across an item's links: a list of those that are on the paths
    ]
)
_LONGEST_PATH = 100  # the mean number of frequent items in a row, above which trees are slower
_TOP = 0  # the link that is the root of every tree


@by_reference
class Forest(NamedTuple):
    """The tree of all rows, followed by the conditional tree of each prefix of the current itemset.

    In a tree, an item's links lie side by side, and a spare one follows them.
    """

    links: np.ndarray  # LINK
    headers: np.ndarray  # uint32, (longest + 1, items, 2): each item's first link and its spare
    ends: np.ndarray  # int64, (longest + 1,): where each tree ends
    queue_ends: np.ndarray  # uint32, (items,): where the list of each item's queued links ends


def search(task: Task, params: RuleParameters) -> RuleSet:
    def growth(data: Database, bounds: Bounds) -> Step:
        if _has_long_rows(data):
            task.note("the rows are too long to share prefixes, so they were counted as by eclat")
        return pattern_growth(data, bounds)

    return find_rules(task, params, growth)


def _has_long_rows(data: Database) -> bool:
    return data.counts.sum() > _LONGEST_PATH * data.n_rows


def pattern_growth(data: Database, bounds: Bounds) -> Step:
    """Build the tree of all rows, and give the step that makes room for more trees and goes on."""
    if _has_long_rows(data):
        return depth_first(data, bounds)
    forest = _tree_of_rows(data, bounds)

    def step(trie: Trie, size: int, node: int) -> tuple[int, int]:
        nonlocal forest
        n_used = forest.ends.max()
        if n_used + forest.ends[0] > len(forest.links):
            forest = forest._replace(links=enlarged(forest.links, n_used, 3 * n_used))
        return _extend_some(forest, bounds, trie, size, node)

    return step


def _tree_of_rows(data: Database, bounds: Bounds) -> Forest:
    n_items = len(data.counts)
    forest = Forest(
        np.empty(1 + n_items + data.counts.sum(), LINK),
        np.zeros((bounds.longest + 1, n_items, 2), np.uint32),
        np.ones(bounds.longest + 1, np.int64),
        np.zeros(n_items, np.uint32),
    )
    forest.links[_TOP] = 0
    reached, listed = np.full((2, data.n_rows), _TOP, np.uint32)
    for item in reversed(range(n_items)):
        _insert_item(forest, item, rows_of(data, item, listed), reached)
    return forest


@kernel
def _insert_item(forest: Forest, item: int, rows: np.ndarray, reached: np.ndarray) -> None:
    """Move each row that has the item one link down from the link that it has reached."""
    first = end = np.uint32(forest.ends[0])
    for row in rows:
        reached[row], end = _descend(forest.links, reached[row], item, 1, first, end)
    _close_item(forest, 0, item, end)


@inline
def _descend(
    links: np.ndarray, parent: int, item: int, count: int, first: np.uint32, end: np.uint32
) -> tuple[np.uint32, np.uint32]:
    """Add to the count of a link's child for an item, whose links so far are first to end - 1.

    Returns that child and the new end. A new link is written in any case, which saves a branch.
    """
    new = links[end]
    new.item, new.parent, new.child = item, parent, _TOP
    new.count = new.weight = 0
    is_new = links[parent].child < first
    child = links[parent].child = end if is_new else links[parent].child
    links[child].count += count
    return child, np.uint32(end + is_new)


@inline
def _close_item(forest: Forest, tree: int, item: int, end: np.uint32) -> None:
    """Record that an item's links in a tree stop at `end`, and leave the spare one after them."""
    forest.headers[tree, item, 0], forest.headers[tree, item, 1] = forest.ends[tree], end
    forest.ends[tree] = end + 1


@kernel
def _extend_some(
    forest: Forest, bounds: Bounds, trie: Trie, size: int, node: int
) -> tuple[int, int]:
    work = 0
    while may_go_on(trie, size, node, work):
        if may_have_children(trie, node, bounds):
            if forest.ends[trie[node].length - 1] + forest.ends[0] > len(forest.links):
                break  # no tree is larger than the first
            size, cost = _add_up_paths(forest, trie, size, node, bounds.min_count)
            _build_tree(forest, trie, node, bounds)
            work += cost
        node = next_depth_first(trie, node)
    return size, node


@inline
def _add_up_paths(
    forest: Forest, trie: Trie, size: int, node: int, min_count: int
) -> tuple[int, int]:
    """Weigh the links above those of the node's last item, and give it the frequent extensions.

    Weights rise an item at a time, so a link on many paths is visited once. Returns the trie's new
    size and the work done.
    """
    links, headers = forest.links, forest.headers[trie[node].length - 1]
    links[_TOP].weight, work = 1, 0  # so the root is never queued
    for sibling in range(node + 1, siblings_stop(trie, node)):
        forest.queue_ends[trie[sibling].item] = headers[trie[sibling].item, 0]
    for link in range(headers[trie[node].item, 0], headers[trie[node].item, 1]):
        _weigh(forest, links[link].parent, links[link].count)
    for sibling in range(node + 1, siblings_stop(trie, node)):
        item, count = trie[sibling].item, 0
        for place in range(headers[item, 0], forest.queue_ends[item]):
            link = links[links[place].queued]
            count += link.weight
            _weigh(forest, link.parent, link.weight)
        if count >= min_count:
            size = add_child(trie, size, node, item, count)
        work += 1 + signed(forest.queue_ends[item]) - signed(headers[item, 0])
    return size, work


@inline
def _weigh(forest: Forest, link: int, weight: int) -> None:
    """Add to a link's weight, and queue it the first time. The spare link saves a branch."""
    links, item = forest.links, forest.links[link].item
    place, earlier = forest.queue_ends[item], links[link].weight
    links[place].queued, links[link].weight = link, earlier + weight
    forest.queue_ends[item] = place + (earlier == 0)


@inline
def _build_tree(forest: Forest, trie: Trie, node: int, bounds: Bounds) -> None:
    """Build the node's conditional tree from the weighed links, and clear their weights."""
    links, tree = forest.links, signed(trie[node].length)
    child = signed(trie[node].stop) - 1
    is_needed = child > trie[node].first and tree + 1 < bounds.longest
    forest.ends[tree], links[_TOP].child = forest.ends[tree - 1], _TOP
    for sibling in range(siblings_stop(trie, node) - 1, node, -1):
        item = trie[sibling].item
        queue = range(forest.headers[tree - 1, item, 0], forest.queue_ends[item])
        if is_needed and child >= trie[node].first and trie[child].item == item:
            first = end = np.uint32(forest.ends[tree])
            for place in queue:
                link = links[links[place].queued]
                above = links[link.parent].image
                link.image, end = _descend(links, above, item, link.weight, first, end)
                link.weight = 0
            _close_item(forest, tree, item, end)
            child -= 1
        else:
            for place in queue:
                link = links[links[place].queued]
                link.image, link.weight = links[link.parent].image, 0


ALGORITHM = Algorithm(
    "fpgrowth",
    search,
    RuleParameters,
    summary="all frequent, confident rules over bins, found in prefix trees without candidates",
    citation="J. Han, J. Pei, Y. Yin and R. Mao, Mining frequent patterns without candidate "
    "generation, Data Mining and Knowledge Discovery 8(1) (2004) 53–87.",
    aims_at_target=True,
    check_size=None,
)
