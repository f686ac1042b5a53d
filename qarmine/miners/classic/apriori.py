"""Apriori.

Numeric columns are cut into bins, and each bin or label is an item. Apriori searches level by
level. It joins two frequent itemsets that differ only in their last item, discards the candidate if
any subset one item shorter is not frequent, and counts the rest. Candidates are counted as they
are made, from bitmaps, so they take no memory.

Apriori, Eclat and FP-growth return the same rules in the same order.
[Itemsets and the classic miners](../itemsets.md) explains their options and limits.

As in KEEL, and unlike in the paper, neighbouring bins are never merged. Departures from KEEL:

- KEEL takes the support of the wrong itemset for the consequent, which inflates lift, conviction,
  certainty factor, netconf and Yule's Q. Ours are recounted, and so lower.
- A rule exactly on a threshold is kept; KEEL loses some to rounding.
- A missing value is in no item, where KEEL gives it a code that may be another item's.
- A bin is printed from its smallest value to its largest, so that it selects the rows counted.
- An itemset needs at least one row, even at `min_support` 0.
- Too many itemsets or rules end the run with a message before they exhaust memory.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Task
from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline, kernel
from qarmine.evolution.itemsets.trie import (
    ROOT,
    Bounds,
    Step,
    Trie,
    find_child,
    may_go_on,
    may_have_children,
)
from qarmine.miners.classic.database import Database
from qarmine.miners.classic.extensions import (
    Counter,
    add_frequent,
    find_cover,
    new_counter,
    propose_siblings,
)
from qarmine.miners.classic.frame import RuleParameters, find_rules
from qarmine.rules.ruleset import RuleSet


class Prefixes(NamedTuple):
    """The prefixes of the latest itemset, by length. The next one mostly shares them."""

    nodes: np.ndarray  # int64, (longest + 1,)
    subsets: np.ndarray  # int64, (longest + 1, longest): [k, i] is prefix k without its item i


def search(task: Task, params: RuleParameters) -> RuleSet:
    return find_rules(task, params, level_by_level)


def level_by_level(data: Database, bounds: Bounds) -> Step:
    n_lengths = bounds.longest + 1
    prefixes = Prefixes(np.full(n_lengths, ROOT), np.full((n_lengths, bounds.longest), ROOT))
    return partial(_extend_some, new_counter(data, bounds), prefixes, bounds)


@kernel
def _extend_some(
    counter: Counter, prefixes: Prefixes, bounds: Bounds, trie: Trie, size: int, node: int
) -> tuple[int, int]:
    """Extend nodes in the order in which they were stored, which is level by level."""
    work = 0
    while may_go_on(trie, size, node, work):
        if may_have_children(trie, node, bounds):
            work += _move_to(counter, prefixes, trie, node)
            n_candidates = propose_siblings(counter, trie, node)  # the join
            work += n_candidates * trie[node].length
            # Without the node's last item a candidate is a sibling, which is known to be frequent.
            for subset in prefixes.subsets[trie[node].length, : trie[node].length - 1]:
                n_candidates = _prune(counter.candidates, n_candidates, trie, subset)
            size, cost = add_frequent(counter, trie, size, node, n_candidates)
            work += cost
        node = node + 1 if node + 1 < size else ROOT
    return size, node


@inline
def _move_to(counter: Counter, prefixes: Prefixes, trie: Trie, node: int) -> int:
    """Find the rows and the subsets of a node, and of those of its prefixes that are new."""
    (nodes, subsets), work = prefixes, 0
    n_shared, prefix = signed(trie[node].length), node
    while nodes[n_shared] != prefix:
        nodes[n_shared] = prefix
        n_shared, prefix = n_shared - 1, signed(trie[prefix].parent)
    for length in range(n_shared + 1, trie[node].length + 1):
        work += find_cover(counter, trie, nodes[length])
        for i in range(length - 1):
            subsets[length, i] = find_child(trie, subsets[length - 1, i], trie[nodes[length]].item)
        subsets[length, length - 1] = nodes[length - 1]
    return work


@inline
def _prune(candidates: np.ndarray, n_candidates: int, trie: Trie, subset: int) -> int:
    """Keep the candidates that extend this subset too. Both lists are in ascending order."""
    child, stop, n_kept = signed(trie[subset].first), signed(trie[subset].stop), 0
    for item in candidates[:n_candidates]:
        while child < stop and trie[child].item < item:
            child += 1
        if child < stop and trie[child].item == item:
            candidates[n_kept] = item
            n_kept += 1
    return n_kept


ALGORITHM = Algorithm(
    "apriori",
    search,
    RuleParameters,
    summary="all frequent, confident rules over bins, found level by level from candidates",
    citation="R. Srikant and R. Agrawal, Mining quantitative association rules in large "
    "relational tables, SIGMOD (1996) 1–12.",
    aims_at_target=True,
    check_size=None,
)
