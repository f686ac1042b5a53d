"""The referee's sums of degrees, for rules with fuzzy conditions.

A side's degree in a row is the least of its conditions', and an OR's the greatest of its branches'.
Degrees are whole multiples of 1 / `UNIT`, so their sums do not depend on the order of the rows.
"""

from collections.abc import Iterator

import numpy as np

from qarmine.core.compile import kernel, routine
from qarmine.data.dataset import Dataset
from qarmine.rules.referee.counting import hash_block, longest_side
from qarmine.rules.referee.scan import ItemBitmaps, as_floats
from qarmine.rules.ruleset import RuleSet

UNIT = 1 << 30
_BLOCK_CELLS = 1 << 22  # so many degrees stay in the processor's cache
_MOST_WORDS = 64  # in a block, of 64 rows each


def degree_blocks(rules: RuleSet, dataset: Dataset, blocks: ItemBitmaps) -> Iterator[np.ndarray]:
    """Yield the bitmaps of `blocks` as degrees: int32, (bitmaps, a multiple of 64 rows)."""
    n_words = max(1, min(_MOST_WORDS, _BLOCK_CELLS // (64 * blocks.n_bitmaps + 1)))
    triangles = rules.fuzzy.triangles if rules.fuzzy else np.empty((0, 3))
    fuzzy = np.flatnonzero(~np.isnan(triangles[:, 0]))
    columns, rows_of = np.unique(rules.conditions.column[fuzzy], return_inverse=True)
    start = 0
    for bitmaps in blocks:
        for first in range(0, bitmaps.shape[1], n_words):
            words = np.ascontiguousarray(bitmaps[:, first : first + n_words]).view(np.uint8)
            degrees = np.unpackbits(words, axis=1, bitorder="little") * np.int32(UNIT)
            stop = start + degrees.shape[1]
            if len(fuzzy):
                cells = as_floats(dataset.values[columns, start:stop])
                _fill_in(cells, rows_of, fuzzy, triangles, degrees)
            for item, branches in enumerate(rules.any_of, rules.n_conditions):
                least = [degrees[blocks.unrestricted[list(b)]].min(axis=0) for b in branches]
                either = degrees[blocks.unrestricted[item]] = np.max(least, axis=0)
                if blocks.known is not None:
                    degrees[item] = np.minimum(either, degrees[blocks.known[item]])
            yield degrees
            start = stop


def sum_degrees(
    rules: RuleSet, dataset: Dataset, blocks: ItemBitmaps
) -> tuple[np.ndarray, np.ndarray]:
    """Give x, y and xy of each rule as floats, and for each item a hash of its degrees."""
    items, starts = rules.items, rules.starts
    firsts, middles, stops = starts[:-1:2].copy(), starts[1::2].copy(), starts[2::2].copy()
    # For x, y and xy in turn: the items whose least degree counts, and each rule's range of them.
    lists = [(items, firsts, middles), (items, middles, stops), (items, firsts, stops)]
    if blocks.known is not None:  # the other side must be known, as if that were a condition
        in_consequent = np.repeat(np.arange(len(starts) - 1) % 2 == 1, np.diff(starts))
        for side, is_other in enumerate((in_consequent, ~in_consequent)):
            lists[side] = np.where(is_other, blocks.known[items], items), firsts, stops
    sums, hashes = np.zeros((3, len(rules)), np.int64), np.zeros(blocks.n_bitmaps, np.uint64)
    longest = 2 * longest_side(starts) + 1
    for degrees in degree_blocks(rules, dataset, blocks):
        prefixes, totals = np.empty((longest, degrees.shape[1]), np.int32), degrees.sum(axis=1)
        for ranges, total in zip(lists, sums, strict=True):
            _add_least(*ranges, degrees, totals, prefixes, total)
        hash_block(degrees.view(np.uint64), hashes)
    return sums / UNIT, hashes[blocks.unrestricted]


def item_degrees(rules: RuleSet, dataset: Dataset) -> np.ndarray:
    """Give each item's degree in each row: shape (items or more, rows)."""
    blocks = degree_blocks(rules, dataset, ItemBitmaps(rules, dataset))
    return np.hstack(list(blocks))[:, : dataset.n_rows] / UNIT


def antecedent_degrees(rules: RuleSet, dataset: Dataset, *, as_exceptions: bool) -> np.ndarray:
    """Give each antecedent's degree in each row: shape (rules, rows).

    A row is an exception by the degree to which the consequent falls short of the antecedent.
    """
    blocks = ItemBitmaps(rules, dataset)
    sides = [rules.sides(rule) for rule in range(len(rules))]
    result = np.empty((len(rules), -(-dataset.n_rows // 64) * 64))
    start = 0
    for degrees in degree_blocks(rules, dataset, blocks):
        for of_rule, (antecedent, consequent) in zip(result, sides, strict=True):
            if as_exceptions:
                known = [] if blocks.known is None else blocks.known[consequent].tolist()
                least = degrees[antecedent + known].min(axis=0)
                least = least - np.minimum(least, degrees[consequent].min(axis=0))
            else:
                least = degrees[antecedent].min(axis=0)
            of_rule[start : start + len(least)] = least / UNIT
        start += degrees.shape[1]
    return result[:, : dataset.n_rows]


@kernel
def _fill_in(
    cells: np.ndarray,
    rows_of: np.ndarray,
    conditions: np.ndarray,
    triangles: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Turn the full degree of the rows within each triangle into their true one, in place.

    The values of `conditions[i]` are `cells[rows_of[i]]`.
    """
    for i, condition in enumerate(conditions):
        values, own = cells[rows_of[i]], degrees[condition]
        left, peak, right = triangles[condition]
        for row in range(len(values)):
            foot = left if values[row] < peak else right
            if own[row] and values[row] != peak:
                own[row] = int((values[row] - foot) / (peak - foot) * UNIT + 0.5)


@kernel
def _add_least(
    items: np.ndarray,
    firsts: np.ndarray,
    stops: np.ndarray,
    degrees: np.ndarray,
    totals: np.ndarray,
    prefixes: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums[i]` the least degree of `items[firsts[i]:stops[i]]`, summed over the rows.

    `totals` has that sum for each single item. `prefixes` is room for the least of a list's first
    1, 2, ... items, which the next list reuses as far as it begins alike.
    """
    latest, latest_sums = np.full(len(prefixes) + 1, -1), np.zeros(len(prefixes), np.int64)
    for number in range(len(firsts)):
        first, length = firsts[number], stops[number] - firsts[number]
        if length == 1:
            sums[number] += totals[items[first]]
            continue
        for depth in range(length):
            item = items[first + depth]
            if item != latest[depth]:
                earlier = prefixes[depth - 1] if depth else degrees[item]
                latest_sums[depth] = keep_least(prefixes[depth], earlier, degrees[item])
                latest[depth], latest[depth + 1] = item, -1
        sums[number] += latest_sums[length - 1]


@routine
def keep_least(least: np.ndarray, first: np.ndarray, second: np.ndarray) -> int:
    """Write the lesser of two degrees for each row, and give their sum."""
    total = 0
    for row in range(len(least)):
        lesser = least[row] = min(first[row], second[row])
        total += lesser
    return total
