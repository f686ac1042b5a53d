"""The frequent itemsets of fuzzy labels.

They grow depth first in the classic miners' trie, whose counts are here sums of degrees. Degrees
are whole multiples of 1 / `UNIT`.
"""

from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel, routine
from qarmine.evolution.itemsets.trie import (
    ROOT,
    WIDE_NODE,
    Bounds,
    Step,
    Trie,
    add_child,
    grow,
    may_go_on,
    may_have_children,
    next_depth_first,
    siblings_stop,
)
from qarmine.rules.referee.degrees import UNIT, keep_least

_ROWS_PER_TURN = 16  # of the inner loop: about what one vector instruction takes
_STEPS_BEFORE_PROBE = 50
_PROBE_STEPS = 7  # in each of its two searches; the first few are short, as the trie is small
_PROBED_CELLS = 1 << 24  # the most items × rows that are copied for a probe


class _FuzzyItems(NamedTuple):
    degrees: np.ndarray  # int32, (items, rows)
    columns: np.ndarray  # int64, (items,)
    path: np.ndarray  # int32, (longest + 1, rows): the degrees of the current node's prefixes


class LabelSearch(NamedTuple):
    """The frequent labels as items, and the most itemsets that may be found among them."""

    degrees: np.ndarray  # int32, (items or more, rows or more)
    columns: np.ndarray  # int64, (items,)
    sums: np.ndarray  # int64, (items,): of each one's degrees
    n_rows: int
    limit: int

    def find_all(self, bounds: Bounds) -> Trie:
        """Find the frequent itemsets, or raise `LimitError`."""
        extend, step_numbers = self._step(bounds), count()

        def step(trie: Trie, size: int, node: int) -> tuple[int, int]:
            if next(step_numbers) == _STEPS_BEFORE_PROBE:
                self._probe(bounds)
            return extend(trie, size, node)

        return self._grow(step)

    def _probe(self, bounds: Bounds) -> None:
        """Search briefly where itemsets are densest, to find out early if there are too many.

        A search spends most of its time at the greatest length, where nearly every candidate fails.
        A little short of that length, and on the commonest items, nearly every one is frequent.
        """
        chosen = np.argsort(-self.sums, kind="stable")[: _PROBED_CELLS // self.n_rows]
        commonest = self._replace(
            degrees=self.degrees[chosen], columns=self.columns[chosen], sums=self.sums[chosen]
        )
        longest = int(commonest._begin(bounds)["length"].max())
        commonest._begin(bounds._replace(longest=max(longest - 2, 1)))

    def _begin(self, bounds: Bounds) -> Trie:
        """Take only the first steps of a search."""
        extend, step_numbers = self._step(bounds), count()

        def step(trie: Trie, size: int, node: int) -> tuple[int, int]:
            return extend(trie, size, node) if next(step_numbers) < _PROBE_STEPS else (size, ROOT)

        return self._grow(step)

    def _step(self, bounds: Bounds) -> Step:
        path = np.full((bounds.longest + 1, self.degrees.shape[1]), UNIT, np.int32)
        return partial(_extend_some, _FuzzyItems(self.degrees, self.columns, path), bounds)

    def _grow(self, step: Step) -> Trie:
        total = UNIT * self.n_rows
        return grow(self.sums, total, step, self.limit, node_type=WIDE_NODE, is_depth_first=True)


@kernel
def _extend_some(
    items: _FuzzyItems, bounds: Bounds, trie: Trie, size: int, node: int
) -> tuple[int, int]:
    """Give each node the later siblings of other columns with which it is frequent."""
    work, turns = 0, 1 + items.path.shape[1] // _ROWS_PER_TURN
    while may_go_on(trie, size, node, work):
        if may_have_children(trie, node, bounds):
            length, last = trie[node].length, trie[node].item
            keep_least(items.path[length], items.path[length - 1], items.degrees[last])
            for sibling in range(node + 1, siblings_stop(trie, node)):
                item, work = trie[sibling].item, work + turns
                if items.columns[item] != items.columns[last]:
                    total = _sum_least(items.path[length], items.degrees[item])
                    if total >= bounds.min_count:
                        size = add_child(trie, size, node, item, total)
        node = next_depth_first(trie, node)
    return size, node


@routine
def _sum_least(first: np.ndarray, second: np.ndarray) -> int:
    total = 0
    for row in range(len(first)):
        total += min(first[row], second[row])
    return total
