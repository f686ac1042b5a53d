"""Frequent, closed and maximal itemsets, for those who want them rather than rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from qarmine.compiling.interrupts import plain_interrupts
from qarmine.core.compile import kernel
from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.miners.classic import apriori, eclat, fpgrowth
from qarmine.miners.classic.frame import ItemsetParameters, find_items, find_itemsets, why_no_items
from qarmine.progress import step
from qarmine.rules.referee.counting import count_itemsets
from qarmine.rules.rule import AND, AnyOf, Condition, item_text
from qarmine.rules.ruleset import RuleSet

if TYPE_CHECKING:
    import pandas as pd

Name = TypeVar("Name")

RECORD_FIELDS = ("text", "length", "count", "support")
_METHODS = {
    "apriori": apriori.level_by_level,
    "eclat": eclat.depth_first,
    "fpgrowth": fpgrowth.pattern_growth,
}


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """Itemsets by falling support, then rising length.

    Iterate over it for pairs of conditions and their number of rows, or call `to_pandas`.
    """

    dataset: Dataset
    counts: np.ndarray
    notes: list[str]
    _sides: RuleSet  # each side is an itemset
    _order: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[tuple[tuple[Condition | AnyOf, ...], int]]:
        return self.named(self.items)

    @property
    def items(self) -> list[Condition | AnyOf]:
        """The frequent items, rarest first."""
        return self._sides.item_objects

    def named(self, names: Sequence[Name]) -> Iterator[tuple[tuple[Name, ...], int]]:
        """Yield each itemset and its count, with `names[i]` in place of `items[i]`."""
        items, starts = self._sides.items, self._sides.starts
        for side, count in zip(self._order, self.counts, strict=True):
            numbers = items[starts[side] : starts[side + 1]].tolist()
            yield tuple([names[item] for item in numbers]), int(count)

    def records(self) -> Iterator[tuple[str, int, int, float]]:
        """Yield each itemset's text, length, count and support."""
        for texts, count in self.named([item_text(item) for item in self.items]):
            yield AND.join(texts), len(texts), count, count / self.dataset.n_rows

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records(), columns=RECORD_FIELDS)

    def __repr__(self) -> str:
        return f"<Itemsets: {len(self)} itemsets of {self.dataset.name}>"


@step("searching")
def mine_itemsets(dataset: Dataset, algorithm: str, params: ItemsetParameters) -> Itemsets:
    method = _METHODS.get(algorithm)
    if method is None:
        raise InputError(f"{algorithm} finds no itemsets; choose from {', '.join(_METHODS)}")
    if dataset.n_rows == 0:
        raise InputError(f"{dataset.name}: there are no rows to mine")
    with plain_interrupts():
        items = find_items(dataset, params)
        sides = RuleSet(dataset.attributes, items.conditions, *find_itemsets(items, params, method))
        counts = count_itemsets(sides, dataset)
        by_length = _counting_sort(np.arange(len(counts), dtype=np.uint32), np.diff(sides.starts))
        order = _counting_sort(by_length, counts.max(initial=0) - counts)
    notes = items.notes
    if not len(order):
        too_long = f"every {params.itemsets} itemset is longer than max_length"
        notes.append(f"no itemsets: {too_long if sides.n_conditions else why_no_items(params)}")
    return Itemsets(dataset, counts[order], notes, sides, order)


@kernel
def _counting_sort(order: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Sort positions by their keys, which are small and not negative, and keep ties in order."""
    ends = np.zeros(keys.max() + 2 if len(keys) else 1, np.int64)
    for key in keys:
        ends[key + 1] += 1
    for key in range(1, len(ends)):
        ends[key] += ends[key - 1]
    result = np.empty_like(order)
    for position in order:
        result[ends[keys[position]]] = position
        ends[keys[position]] += 1
    return result
