"""Rules from closed or maximal itemsets: each is split in every way that the settings allow.

The sides of such a rule are mostly not among the itemsets, so they are counted in bitmaps.
"""

from collections.abc import Iterator

import numpy as np

from qarmine.core.compile import inline, kernel
from qarmine.evolution.itemsets.derivation import Wanted
from qarmine.evolution.itemsets.trie import WORK_PER_STEP
from qarmine.miners.classic.criteria import (
    FAILS,
    HOPELESS,
    PASSES,
    JoinedLists,
    Judge,
    judge_rule,
    judging_work,
)

_ITEMS_PER_STEP = 1 << 20


def split_itemsets(itemsets: JoinedLists, wanted: Wanted, judge: Judge) -> Iterator[JoinedLists]:
    """Yield the rules that pass, some at a time and in no useful order."""
    longest = int(np.diff(itemsets[1]).max(initial=0))
    picks = np.zeros(longest + 2, np.int64)
    items = np.empty(_ITEMS_PER_STEP + longest, np.int32)
    starts = np.zeros(_ITEMS_PER_STEP + 3, np.int64)
    place = 0, 0
    while place[0] < len(itemsets[1]) - 1:
        n_sides, place = _split_some(itemsets, wanted, judge, place, picks, (items, starts))
        yield items[: starts[n_sides]].copy(), starts[: n_sides + 1].copy()


@kernel
def _split_some(
    itemsets: JoinedLists,
    wanted: Wanted,
    judge: Judge,
    place: tuple[int, int],
    picks: np.ndarray,
    rules: JoinedLists,
) -> tuple[int, tuple[int, int]]:
    """Split itemsets for a while, and write the rules that pass to `rules`.

    `place` says where to go on: at an itemset's number, with the consequent at its positions
    `picks[: last + 1]`. Returns the number of sides written, and the next place.
    """
    number, last = place
    items, starts = rules
    n_sides = work = 0
    while number < len(itemsets[1]) - 1 and starts[n_sides] < _ITEMS_PER_STEP:
        itemset = itemsets[0][itemsets[1][number] : itemsets[1][number + 1]]
        if work > WORK_PER_STEP:
            break
        if picks[last] >= len(itemset) or len(itemset) < 2:
            if last:
                last -= 1
                picks[last] += 1
            else:
                number, picks[0] = number + 1, 0
            continue
        verdict = HOPELESS
        if wanted.consequents[itemset[picks[last]]]:
            start, middle = starts[n_sides], starts[n_sides] + len(itemset) - last - 1
            antecedent, consequent = items[start:middle], items[middle : start + len(itemset)]
            is_allowed = _write_sides(itemset, picks[: last + 1], wanted, antecedent, consequent)
            verdict = judge_rule(judge, antecedent, consequent) if is_allowed else FAILS
            work += judging_work(judge, len(itemset))
            if verdict == PASSES:
                starts[n_sides + 1], starts[n_sides + 2] = middle, start + len(itemset)
                n_sides += 2
        if verdict != HOPELESS and last + 1 < min(wanted.longest_consequent, len(itemset) - 1):
            picks[last + 1], last = picks[last] + 1, last + 1
        else:
            picks[last] += 1
    return n_sides, (number, last)


@inline
def _write_sides(
    itemset: np.ndarray,
    picks: np.ndarray,
    wanted: Wanted,
    antecedent: np.ndarray,
    consequent: np.ndarray,
) -> bool:
    """Write the picked items as the consequent. Say whether the others may be an antecedent."""
    n_picked, is_allowed = 0, True
    for position, item in enumerate(itemset):
        if n_picked < len(picks) and picks[n_picked] == position:
            consequent[n_picked] = item
            n_picked += 1
        else:
            antecedent[position - n_picked] = item
            is_allowed &= wanted.antecedents[item]
    return is_allowed


def dictionary_order(rules: JoinedLists) -> np.ndarray:
    """Order rules as those from frequent itemsets come: by antecedent, single consequents first."""
    keys = _sort_keys(rules, int(np.diff(rules[1][::2]).max(initial=0)) + 2)
    as_bytes = keys.astype(">u2" if keys.max(initial=0) < 1 << 16 else ">u4")
    return np.argsort(as_bytes.view(f"S{as_bytes.itemsize * keys.shape[1]}").ravel(), kind="stable")


@kernel
def _sort_keys(rules: JoinedLists, width: int) -> np.ndarray:
    """Give each rule's sort key: antecedent, 0, whether the consequent is long, consequent."""
    items, starts = rules
    keys = np.zeros((len(starts) // 2, width), np.uint32)
    for rule in range(len(keys)):
        start, middle, stop = starts[2 * rule], starts[2 * rule + 1], starts[2 * rule + 2]
        for at in range(start, stop):
            keys[rule, at - start + 2 * (at >= middle)] = items[at] + 1
        keys[rule, middle - start + 1] = stop - middle > 1
    return keys
