"""Rule templates: which columns stand on each side, and the labels of the nominal ones.

A wide table has too many to list. Those of one size are therefore counted and numbered, and a
template is built only when its number is drawn.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, product
from math import comb
from typing import NamedTuple

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.errors import LimitError
from qarmine.rules.referee.scan import condition_bitmaps
from qarmine.rules.ruleset import Conditions

MAX_ITEMSETS = 200_000  # frequent sets of labels of one size
_MAX_BITS = 8_000_000_000  # in the bitmaps of all the frequent labels: a gigabyte

Item = tuple[int, int | None]  # a column, and the level of its label if it is nominal


class Template(NamedTuple):
    antecedent: tuple[Item, ...]
    consequent: tuple[Item, ...]


class _TemplateGroup(NamedTuple):
    """The templates that add so many numeric columns to each side of some nominal parts."""

    nominal_parts: list[Template]
    n_antecedent: int  # from the columns that it may use, and that the consequent has left
    n_shared: int  # in the consequent, from the columns that either side may use
    n_exclusive: int  # in the consequent, from those that only it may use


class Templates:
    """All the templates that some allowed columns and a minimum support admit."""

    def __init__(
        self,
        task: Task,
        allowed: tuple[list[int], list[int]],
        n_numeric: range,
        max_nominal: int,
        min_support: float,
    ) -> None:
        columns = task.index.columns
        self._seed = task.seed
        self._left, self._right = map(set, allowed)  # the antecedent's and consequent's columns
        usable = sorted(self._left | self._right)
        varies = columns["stop"] > columns["first"] + 1
        numeric = set(np.flatnonzero(~columns["nominal"] & varies).tolist())
        nominal = [column for column in usable if columns[column]["nominal"]]
        self._numeric_left = sorted(numeric & self._left)
        self._shared = sorted(numeric & self._left & self._right)
        self._exclusive = sorted(numeric & self._right - self._left)
        most_numeric = len(numeric & set(usable))
        self._n_numeric = range(n_numeric.start, min(n_numeric.stop, most_numeric + 1))
        self._max_nominal = min(max_nominal, len(nominal))
        self._itemsets = _frequent_itemsets(task, nominal, min_support)
        self._parts: list[dict[int, list[Template]]] = []  # `_nominal_parts` of each size so far

    def sizes(self) -> range:
        """The numbers of columns that a template may have."""
        if not self._n_numeric:
            return range(0)
        return range(max(2, self._n_numeric[0]), self._n_numeric[-1] + self._max_nominal + 1)

    def of_size(self, size: int) -> tuple[int, Iterator[Template]]:
        """Count the templates with so many columns, and produce them in seeded random order."""
        blocks = list(self._blocks(size))
        starts = [0, *accumulate(map(self._count, blocks))]

        def build(number: int) -> Template:
            block = bisect_right(starts, number) - 1
            return self._build(blocks[block], number - starts[block])

        return starts[-1], map(build, _shuffled(starts[-1], f"{self._seed} {size}"))

    def _blocks(self, size: int) -> Iterator[_TemplateGroup]:
        """Divide the templates of one size by how many columns of each kind each side has."""
        for n_numeric in self._n_numeric:
            if not 0 <= size - n_numeric <= self._max_nominal:
                continue
            parts_by_n_right = self._nominal_parts(size - n_numeric).items()
            for (n_right, parts), n_added in product(parts_by_n_right, range(n_numeric + 1)):
                if 0 < n_right + n_added < size:  # neither side is empty
                    for n_shared in range(n_added + 1):
                        yield _TemplateGroup(
                            parts, n_numeric - n_added, n_shared, n_added - n_shared
                        )

    def _nominal_parts(self, size: int) -> dict[int, list[Template]]:
        """Split each frequent itemset in every allowed way; group by the consequent's length."""
        while len(self._parts) <= size:
            itemsets, lengths = next(self._itemsets), range(len(self._parts) + 1)
            self._parts.append({n: list(self._splits(itemsets, n)) for n in lengths})
        return self._parts[size]

    def _splits(self, itemsets: list[tuple[Item, ...]], n_right: int) -> Iterator[Template]:
        for items in itemsets:
            for right in combinations([item for item in items if item[0] in self._right], n_right):
                left = tuple(item for item in items if item not in right)
                if all(column in self._left for column, _ in left):
                    yield Template(left, right)

    def _count(self, block: _TemplateGroup) -> int:
        return (
            len(block.nominal_parts)
            * comb(len(self._shared), block.n_shared)
            * comb(len(self._exclusive), block.n_exclusive)
            * comb(max(0, len(self._numeric_left) - block.n_shared), block.n_antecedent)
        )

    def _build(self, block: _TemplateGroup, number: int) -> Template:
        """Build a block's template from its number, read as one digit per factor of `_count`."""
        number, part = divmod(number, len(block.nominal_parts))
        number, shared = _choose(self._shared, block.n_shared, number)
        number, exclusive = _choose(self._exclusive, block.n_exclusive, number)
        remaining = [column for column in self._numeric_left if column not in shared]
        _, left = _choose(remaining, block.n_antecedent, number)
        labels = block.nominal_parts[part]
        return Template(
            (*labels.antecedent, *((column, None) for column in sorted(left))),
            (*labels.consequent, *((column, None) for column in sorted(shared + exclusive))),
        )


def _choose(options: Sequence[int], size: int, number: int) -> tuple[int, list[int]]:
    """Decode `size` of the options from a number. Return the rest of the number, and them.

    Its remainder by the count of combinations is a rank in the combinatorial number system.
    """
    rest, rank = divmod(number, comb(len(options), size))
    chosen = []
    for k in range(size, 0, -1):
        position = bisect_right(range(len(options)), rank, key=lambda n: comb(n, k)) - 1
        rank -= comb(position, k)
        chosen.append(options[position])
    return rest, chosen


def _shuffled(n: int, seed: str) -> Iterator[int]:
    """Shuffle 0 to n - 1, for any n, remembering only the places that a draw has touched."""
    moved: dict[int, int] = {}
    for place in range(n):
        noise = hashlib.shake_128(f"{seed} {place}".encode()).digest(n.bit_length() // 8 + 8)
        drawn = place + int.from_bytes(noise) % (n - place)
        yield moved.get(drawn, drawn)
        moved[drawn] = moved.pop(place, place)


def _frequent_itemsets(
    task: Task, columns: list[int], min_support: float
) -> Iterator[list[tuple[Item, ...]]]:
    """List the frequent sets of 0, 1, 2, ... labels. A label that every row has is left out."""
    yield [()]
    index, n_rows = task.index, task.dataset.n_rows
    shares = np.diff(index.edges["rank"].astype(np.int64)) / n_rows
    items = [
        (column, level)
        for column in columns
        for level in range(index.columns[column]["first"], index.columns[column]["stop"])
        if min_support <= shares[level] < 1
    ]
    _check_limit(len(items), min(MAX_ITEMSETS, _MAX_BITS // n_rows))
    yield [(item,) for item in items]

    codes = index.levels[[level for _, level in items]]
    conditions = Conditions.of([column for column, _ in items], codes, codes)
    rows = condition_bitmaps(conditions, task.dataset.values)
    itemsets = [[item] for item in range(len(items))]
    while True:
        shorter, itemsets = itemsets, []
        for prefix in shorter:
            later = prefix[-1] + 1
            counts = np.bitwise_count(rows[later:] & np.bitwise_and.reduce(rows[prefix])).sum(1)
            frequent = np.flatnonzero((counts > 0) & (counts / n_rows >= min_support)) + later
            itemsets += ([*prefix, item] for item in frequent.tolist())
            _check_limit(len(itemsets), MAX_ITEMSETS)
        yield [tuple(items[item] for item in itemset) for itemset in itemsets]


def _check_limit(n_itemsets: int, limit: int) -> None:
    if n_itemsets > limit:
        raise LimitError(
            f"more than {limit:,} frequent sets of labels to build templates on; raise "
            "min_support, lower max_nominal, or name antecedent_columns and consequent_columns"
        )
