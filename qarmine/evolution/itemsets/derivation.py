"""Every confident rule whose items make up a frequent itemset.

Both sides of such a rule are frequent, so a rule is a pair of nodes. Rules come in the depth-first
order of their antecedents, which lets the referee reuse nearly all its work from rule to rule.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline, kernel, routine
from qarmine.evolution.itemsets.confidence import (
    FilledRows,
    count_least_x,
    is_confident,
    may_be_confident,
)
from qarmine.evolution.itemsets.supersets import SupersetWalk, new_walk, visit
from qarmine.evolution.itemsets.trie import ROOT, WORK_PER_STEP, Trie, find_child, next_depth_first

_RULES_PER_STEP = 1 << 16
_LOOKUP_WORK = 30  # the cost of finding an itemset in the trie


class Wanted(NamedTuple):
    """Which items may stand on each side, and how many in a consequent."""

    antecedents: np.ndarray  # bool, (items,)
    consequents: np.ndarray  # bool, (items,)
    longest_consequent: int


class _Goal(NamedTuple):
    wanted: Wanted
    min_confidence: float
    rows: FilledRows
    is_allowed: np.ndarray  # bool, (longest + 1,): may each prefix of the node be an antecedent?


def derive_rules(
    trie: Trie, wanted: Wanted, min_confidence: float, rows: FilledRows
) -> Iterator[np.ndarray]:
    """Yield some rules at a time, as the nodes of each one's antecedent and consequent in turn."""
    walk = new_walk(trie)
    goal = _Goal(wanted, min_confidence, rows, np.ones(len(walk.n_passed), bool))
    scratch = np.empty((3, len(wanted.consequents) + 1), np.int64)
    # An antecedent has at most one rule for each itemset, so the last of a step always fits.
    sides = np.empty((_RULES_PER_STEP + len(trie), 2), np.uint32)
    node = ROOT
    while True:
        n_new, node = _derive_some(walk, trie, node, goal, scratch, sides)
        yield sides[:n_new].flatten()
        if node == ROOT:
            return


@kernel
def _derive_some(
    walk: SupersetWalk, trie: Trie, node: int, goal: _Goal, scratch: np.ndarray, sides: np.ndarray
) -> tuple[int, int]:
    # A routine does the work, because numba skips reference counting there.
    return _walk_on(walk, trie, node, goal, scratch, sides)


@routine
def _walk_on(
    walk: SupersetWalk, trie: Trie, node: int, goal: _Goal, scratch: np.ndarray, sides: np.ndarray
) -> tuple[int, int]:
    """Walk on from a node. Return the number of rules written and the next antecedent."""
    wanted, least = goal.wanted, goal.min_confidence
    singles = scratch[0]  # the items that may be confident consequents on their own
    n_rules = work = 0
    while n_rules < _RULES_PER_STEP and work < WORK_PER_STEP:
        n_supersets, cost = visit(walk, trie, node)
        length, n_singles = trie[node].length, 0
        supersets, least_x = walk.supersets[length], count_least_x(trie, node, goal.rows)
        cost += (1 + n_supersets) * goal.rows.known.shape[1]
        if length:
            is_allowed = goal.is_allowed[length - 1] & wanted.antecedents[trie[node].item]
            goal.is_allowed[length] = is_allowed
        for i in range(n_supersets if length and goal.is_allowed[length] else 0):
            item, both = supersets[i].item, supersets[i].node
            if wanted.consequents[item] and may_be_confident(trie, least_x, both, least):
                singles[np.uint64(n_singles)] = item
                n_singles += 1
                nodes = node, signed(item) + 1, signed(both)  # item i alone is node i + 1
                if is_confident(trie, nodes, least_x, least, goal.rows):
                    n_rules = _add_rule(sides, n_rules, node, item + 1)
        if wanted.longest_consequent > 1 and n_singles > 1:
            n_rules, n_tried = _add_longer_consequents(
                trie, node, least_x, goal, scratch, n_singles, sides, n_rules
            )
            cost += (_LOOKUP_WORK + goal.rows.known.shape[1]) * n_tried
        node, work = next_depth_first(trie, node), work + cost
        if node == ROOT:
            break
    return n_rules, node


@inline
def _add_rule(sides: np.ndarray, n_rules: int, antecedent: int, consequent: int) -> int:
    sides[np.uint64(n_rules), 0], sides[np.uint64(n_rules), 1] = antecedent, consequent
    return n_rules + 1


@routine
def _add_longer_consequents(
    trie: Trie,
    antecedent: int,
    least_x: int,
    goal: _Goal,
    scratch: np.ndarray,
    n_singles: int,
    sides: np.ndarray,
    n_rules: int,
) -> tuple[int, int]:
    """Add the rules whose consequent has several of the items in `scratch[0][:n_singles]`.

    A consequent that cannot be confident is not extended, since a longer one has no more rows.
    Returns the number of rules so far, and of the consequents tried.
    """
    singles, items = scratch[0], scratch[2]
    picks = scratch[1]  # the positions in `singles` of the consequent's items
    least = goal.min_confidence
    consequent = ROOT
    length = pick = n_tried = 0
    while length or pick < n_singles:
        if pick == n_singles or length == goal.wanted.longest_consequent:
            length -= 1
            consequent, pick = signed(trie[consequent].parent), picks[length]
        else:
            longer = find_child(trie, consequent, singles[pick])
            both = _find_union(trie, antecedent, longer, items) if longer != ROOT else ROOT
            if both != ROOT and may_be_confident(trie, least_x, both, least):
                picks[length] = pick
                consequent, length = longer, length + 1
                if length > 1 and is_confident(
                    trie, (antecedent, consequent, both), least_x, least, goal.rows
                ):
                    n_rules = _add_rule(sides, n_rules, antecedent, consequent)
        pick, n_tried = pick + 1, n_tried + 1
    return n_rules, n_tried


@inline
def _find_union(trie: Trie, first: int, second: int, items: np.ndarray) -> int:
    """Find the node of two itemsets that share no item, or ROOT if it is not frequent."""
    n_items = 0
    while first != ROOT and second != ROOT:
        if trie[first].item < trie[second].item:
            first, second = second, first
        items[n_items] = trie[first].item
        first, n_items = signed(trie[first].parent), n_items + 1
    union = max(first, second)  # the remaining itemset is a prefix of the union
    while n_items and union != ROOT:
        n_items -= 1
        union = find_child(trie, union, items[n_items])
    return union
