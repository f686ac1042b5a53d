"""Whether a rule of frequent itemsets is confident, when blanks may take rows out of its count.

A rule's x is the antecedent's rows in which the consequent's columns are filled. The trie has no
such counts, so on a table with blanks the rows of each antecedent are followed in bitmaps.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core import bitmap
from qarmine.core.compile import inline, routine
from qarmine.data.dataset import Dataset
from qarmine.evolution.items import known_rows
from qarmine.evolution.itemsets.trie import ROOT, Trie
from qarmine.rules.referee.scan import condition_bitmaps
from qarmine.rules.ruleset import Conditions


class FilledRows(NamedTuple):
    """The bitmaps for counting x. They have no words if no possible consequent has a blank."""

    items: np.ndarray  # (items, words)
    known: np.ndarray  # (items, words): the rows that each item is judged on
    complete: np.ndarray  # (words,): the rows in which every possible consequent is known
    path: np.ndarray  # (longest + 1, words): scratch, then the current antecedent's prefixes

    @staticmethod
    def none(trie: Trie) -> "FilledRows":
        """Give rows by which every rule is judged from the trie's counts alone."""
        items, path = (np.empty((size, 0), np.uint64) for size in (len(trie), 64))
        return FilledRows(items, items, np.empty(0, np.uint64), path)


def new_rows(
    dataset: Dataset, items: Conditions, consequents: np.ndarray, trie: Trie
) -> FilledRows:
    """Make the bitmaps of some items, of which those marked in `consequents` may be consequents."""
    of_consequents = known_rows(items.column[consequents], dataset)
    known = np.zeros((len(consequents), of_consequents.shape[1]), np.uint64)
    known[consequents] = of_consequents
    return FilledRows(
        condition_bitmaps(items, dataset.values) if of_consequents.size else known,
        known,
        np.bitwise_and.reduce(of_consequents),
        np.zeros((trie["length"].max() + 1, of_consequents.shape[1]), np.uint64),
    )


@inline
def count_least_x(trie: Trie, antecedent: int, rows: FilledRows) -> int:
    """Give a lower bound on an antecedent's x that holds for every consequent.

    Call this for the antecedents in depth-first order, since each one's rows come from its
    parent's.
    """
    if len(rows.complete) == 0 or antecedent == ROOT:
        return signed(trie[antecedent].count)
    length, last = signed(trie[antecedent].length), rows.items[trie[antecedent].item]
    bitmap.intersect(rows.path[length], rows.path[length - 1] if length > 1 else last, last)
    return max(1, bitmap.count_common(rows.path[length], rows.complete))


@inline
def may_be_confident(trie: Trie, least_x: int, both: int, min_confidence: float) -> bool:
    """Say whether a rule would be confident with the least x. `both` is the node of its items."""
    return trie[both].count / least_x >= min_confidence


@inline
def is_confident(
    trie: Trie, nodes: tuple[int, int, int], least_x: int, min_confidence: float, rows: FilledRows
) -> bool:
    """Decide on a rule that may be confident, by the nodes of its two sides and of their union."""
    antecedent, consequent, both = nodes
    most_x, xy = trie[antecedent].count, trie[both].count
    if least_x == most_x or xy / most_x >= min_confidence:
        return True
    return xy / _count_judged(trie, antecedent, consequent, rows) >= min_confidence


@routine
def _count_judged(trie: Trie, antecedent: int, consequent: int, rows: FilledRows) -> int:
    """Count the current antecedent's rows in which the consequent's columns are filled."""
    judged, x = rows.path[trie[antecedent].length], 0
    while consequent != ROOT:
        x = bitmap.intersect(rows.path[0], judged, rows.known[trie[consequent].item])
        judged, consequent = rows.path[0], signed(trie[consequent].parent)
    return x
