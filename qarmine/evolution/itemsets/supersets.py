"""Walk the frequent itemsets, listing for each the supersets that have one more item.

An itemset P and its superset P + y make the rule P -> y. Supersets need no look-up. When the walk
goes from P to its child P + a, the superset P + a + y is a child of P + y if y comes before a, and
else of P + a. The items a come in ascending order, so a cursor among the children of P + y only
moves forward.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline
from qarmine.evolution.itemsets.trie import ROOT, Trie

# `node` is the itemset with `item` added; `cursor` to `stop` - 1 are its children still to come.
SUPERSET = np.dtype([("item", "u4"), ("node", "u4"), ("cursor", "u4"), ("stop", "u4")])


class SupersetWalk(NamedTuple):
    """The supersets of each prefix of the current node, in ascending order of the added item."""

    supersets: np.ndarray  # SUPERSET, (longest + 1, items)
    n_passed: np.ndarray  # int64, (longest + 1,): how many of them come before the next child


def new_walk(trie: Trie) -> SupersetWalk:
    n_lengths = int(trie["length"].max()) + 1
    return SupersetWalk(
        np.empty((n_lengths, trie["stop"][ROOT]), SUPERSET), np.zeros(n_lengths, np.int64)
    )


@inline
def visit(walk: SupersetWalk, trie: Trie, node: int) -> tuple[int, int]:
    """List a node's supersets in `walk.supersets[its length]`. Return their number and the work.

    Visit ROOT first, and then every node in depth-first order.
    """
    length, last_item = signed(trie[node].length), trie[node].item
    found = walk.supersets[length]
    n_found = n_earlier = 0
    if length:
        earlier, n_earlier = walk.supersets[length - 1], walk.n_passed[length - 1]
        for i in range(n_earlier):
            cursor, stop = earlier[i].cursor, earlier[i].stop
            while cursor < stop and trie[cursor].item < last_item:
                cursor = np.uint32(cursor + 1)
            if cursor < stop and trie[cursor].item == last_item:
                n_found = _append(found, n_found, trie, earlier[i].item, cursor)
                cursor = np.uint32(cursor + 1)
            earlier[i].cursor = cursor
        walk.n_passed[length - 1] += 1
    walk.n_passed[length] = n_found
    for child in range(trie[node].first, trie[node].stop):
        n_found = _append(found, n_found, trie, trie[child].item, child)
    return n_found, 1 + n_earlier + n_found


@inline
def _append(found: np.ndarray, n_found: int, trie: Trie, item: int, node: int) -> int:
    new = found[np.uint64(n_found)]
    new.item, new.node, new.cursor, new.stop = item, node, trie[node].first, trie[node].stop
    return n_found + 1
