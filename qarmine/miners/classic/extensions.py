"""Counting the rows that an itemset shares with each item that might extend it."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.compile import inline
from qarmine.evolution.itemsets.trie import Bounds, Trie, add_child, siblings_stop
from qarmine.miners.classic.database import Database, Projection, new_projection, project, words_of

_CANDIDATE_WORK = 4  # the cost of a candidate, if one bitmap word costs 1


@by_reference
class Counter(NamedTuple):
    """The arrays in which Apriori and Eclat count the extensions of one itemset."""

    data: Database
    projection: Projection
    covers: np.ndarray  # uint64, (longest + 1, words): the rows of each prefix of the current node
    candidates: np.ndarray  # uint32, (items,): the items with which to extend it
    min_count: int


def new_counter(data: Database, bounds: Bounds) -> Counter:
    projection = new_projection(data)
    covers = np.empty((bounds.longest + 1, projection.width[0]), np.uint64)
    candidates = np.empty(len(data.counts), np.uint32)
    return Counter(data, projection, covers, candidates, bounds.min_count)


@inline
def find_cover(counter: Counter, trie: Trie, node: int) -> int:
    """Find a node's rows from its parent's, which must be the latest found for their length.

    Returns the work done.
    """
    covers, length, item = counter.covers, trie[node].length, signed(trie[node].item)
    if length == 1:
        return project(counter.data, counter.projection, item, counter.min_count, covers[1])
    projection = counter.projection
    bits = projection.words[words_of(projection, item, 0, projection.width[0])]
    bitmap.intersect(covers[length][: len(bits)], covers[length - 1], bits)
    return len(bits)


@inline
def propose_siblings(counter: Counter, trie: Trie, node: int) -> int:
    """Make the items of a node's later siblings the candidates, and return how many they are."""
    n_candidates = 0
    if counter.data.is_sparse and trie[node].length == 1:  # the projection has counted them
        for item in range(trie[node].item + 1, len(counter.candidates)):
            if counter.projection.tally[np.uint64(item)] >= counter.min_count:
                counter.candidates[n_candidates] = item
                n_candidates += 1
        return n_candidates
    n_candidates = siblings_stop(trie, node) - node - 1
    for i in range(n_candidates):
        counter.candidates[i] = trie[node + 1 + i].item
    return n_candidates


@inline
def add_frequent(
    counter: Counter, trie: Trie, size: int, node: int, n_candidates: int
) -> tuple[int, int]:
    """Give a node a child for each frequent candidate. Return the new size and the work done."""
    projection = counter.projection
    cover = counter.covers[trie[node].length][: projection.width[0]]
    for item in counter.candidates[:n_candidates]:
        bits = projection.words[words_of(projection, item, 0, len(cover))]
        count = bitmap.count_common(cover, bits)
        if count >= counter.min_count:
            size = add_child(trie, size, node, item, count)
    return size, (len(cover) + _CANDIDATE_WORK) * n_candidates
