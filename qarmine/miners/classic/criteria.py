"""What a rule must meet, judged from bitmaps: confidence, lift, and gain over shorter rules.

As everywhere, a rule is counted on the rows in which its columns are known.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import fetch_ahead, holds_all
from qarmine.evolution.itemsets.trie import WORK_PER_STEP
from qarmine.miners.classic.database import Database

JoinedLists = tuple[np.ndarray, np.ndarray]  # items and starts, as in a RuleSet

# The verdicts on a rule:
HOPELESS = 0  # it fails, and would with any more items moved from its antecedent to its consequent
FAILS = 1
PASSES = 2


@by_reference
class Judge(NamedTuple):
    """The thresholds, and the arrays in which a rule is counted."""

    data: Database
    known: np.ndarray  # uint64, (items, words), or no words if every item is always known
    complete: np.ndarray  # uint64: the rows in which every possible consequent is known
    scratch: np.ndarray  # uint64, (4, words): the rows of each side, then those where it is known
    picks: np.ndarray  # int32, (2, items): the positions that a part drops, and its items
    min_confidence: float
    min_lift: float
    prune_redundant: bool


def passing(judge: Judge, rules: JoinedLists) -> np.ndarray:
    """Mark the rules that meet every criterion."""
    passes, rule = np.empty(len(rules[1]) // 2, bool), 0
    while rule < len(passes):
        rule = _judge_some(judge, rules, rule, passes)
    return passes


@kernel
def _judge_some(judge: Judge, rules: JoinedLists, rule: int, passes: np.ndarray) -> int:
    """Judge the rules from this one on, for a while. Returns the next one to judge."""
    (items, starts), work = rules, 0
    while rule < len(passes) and work < WORK_PER_STEP:
        start, middle, stop = starts[2 * rule], starts[2 * rule + 1], starts[2 * rule + 2]
        passes[rule] = judge_rule(judge, items[start:middle], items[middle:stop]) == PASSES
        rule, work = rule + 1, work + judging_work(judge, stop - start)
    return rule


@inline
def judging_work(judge: Judge, length: int) -> int:
    return length * (length if judge.prune_redundant else 1) * (8 + judge.data.n_rows // 64)


@inline
def judge_rule(judge: Judge, antecedent: np.ndarray, consequent: np.ndarray) -> int:
    n, x, xy, least_x = _count(judge, antecedent, consequent)
    if xy / max(least_x, 1) < judge.min_confidence:
        return HOPELESS
    if xy / x < judge.min_confidence:
        return FAILS
    if judge.min_lift and xy * n / (x * _count_y(judge, consequent)) < judge.min_lift:
        return FAILS
    if judge.prune_redundant and _is_redundant(judge, antecedent, consequent, x, xy):
        return FAILS
    return PASSES


@inline
def _count(
    judge: Judge, antecedent: np.ndarray, consequent: np.ndarray
) -> tuple[int, int, int, int]:
    """Give n, x, xy, and the least x that the antecedent has with any consequent."""
    if judge.data.is_sparse:
        x, xy = _count_in_lists(judge.data, antecedent, consequent)
        return judge.data.n_rows, x, xy, x
    left, right = judge.scratch[0], judge.scratch[1]
    x = _intersect_all(left, judge.data.bitmaps, antecedent)
    _intersect_all(right, judge.data.bitmaps, consequent)
    xy = bitmap.count_common(left, right)
    if not len(judge.complete):
        return judge.data.n_rows, x, xy, x
    known_left, known_right = judge.scratch[2], judge.scratch[3]
    _intersect_all(known_left, judge.known, antecedent)
    _intersect_all(known_right, judge.known, consequent)
    n, x = bitmap.count_common(known_left, known_right), bitmap.count_common(left, known_right)
    return n, x, xy, bitmap.count_common(left, judge.complete)


@inline
def _count_y(judge: Judge, consequent: np.ndarray) -> int:
    """Count the consequent of the rule that was counted last."""
    if len(judge.complete):
        return bitmap.count_common(judge.scratch[1], judge.scratch[2])
    if len(consequent) == 1:
        return judge.data.counts[consequent[0]]
    return _count(judge, consequent, consequent)[1]


@inline
def _intersect_all(rows: np.ndarray, bitmaps: np.ndarray, items: np.ndarray) -> int:
    """Set `rows` to those in the bitmaps of all these items, and count them."""
    count = bitmap.intersect(rows, bitmaps[items[0]], bitmaps[items[-1]])
    for item in items[1:-1]:
        bits, count = bitmaps[item], 0
        for word in range(len(rows)):
            rows[word] &= bits[word]
    return count or bitmap.count(rows)


@routine
def _count_in_lists(
    data: Database, antecedent: np.ndarray, consequent: np.ndarray
) -> tuple[int, int]:
    """Give x and xy, by reading the items of the rows that have the rarest item that matters."""
    is_single = len(antecedent) == 1
    first, x, xy = min(antecedent[0], consequent[0]) if is_single else antecedent[0], 0, 0
    rows = data.rows[data.starts[first] : data.starts[first + 1]]
    for place, row in enumerate(rows):
        fetch_ahead(data.row_starts, data.row_items, rows, place)
        held = data.row_items[data.row_starts[row] : data.row_starts[row + 1]]
        if holds_all(held, antecedent):
            x, xy = x + 1, xy + holds_all(held, consequent)
    return data.counts[antecedent[0]] if is_single else x, xy


@routine
def _is_redundant(
    judge: Judge, antecedent: np.ndarray, consequent: np.ndarray, x: int, xy: int
) -> bool:
    """Say whether part of the antecedent is as confident. Long parts are likeliest, so go first."""
    for most_dropped in (1, len(antecedent) - 1):
        if _has_confident_part(judge, antecedent, consequent, x - xy, xy, most_dropped):
            return True
    return False


@routine
def _has_confident_part(
    judge: Judge,
    antecedent: np.ndarray,
    consequent: np.ndarray,
    n_exceptions: int,
    xy: int,
    most_dropped: int,
) -> bool:
    """Drop items from left to right, depth first, while a shorter part could be as confident.

    Dropping more of a part's items loses none of its exceptions, and cannot give it more rows with
    the consequent than those of the items that were passed over, which stay.
    """
    dropped, part, length = judge.picks[0], judge.picks[1], len(antecedent)
    depth, dropped[0] = 0 if length > 1 else -1, 0
    while depth >= 0:
        size = 0
        for position in range(length):
            if position - size > depth or position != dropped[position - size]:
                part[size] = antecedent[position]
                size += 1
        _, part_x, part_xy, _ = _count(judge, part[:size], consequent)
        needed = xy * (part_x - part_xy)
        if part_xy * n_exceptions >= needed:
            return True
        staying = part[: dropped[depth] - depth] if dropped[depth] > depth else consequent
        may_go_on = n_exceptions and depth + 1 < most_dropped and dropped[depth] + 1 < length
        if may_go_on and _count(judge, staying, consequent)[2] * n_exceptions >= needed:
            depth += 1
            dropped[depth] = dropped[depth - 1]
        while depth >= 0 and dropped[depth] + 1 == length:
            depth -= 1
        if depth >= 0:
            dropped[depth] += 1
    return False
