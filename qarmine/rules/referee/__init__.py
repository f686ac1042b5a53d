"""The referee. Every count and measure that a user sees is recounted here, from rules and data."""

import hashlib
import math
import operator
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import starmap
from typing import Any, Self

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.measures import measure_all
from qarmine.core.rng import scramble
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.parts import PARTS, Derived, sources
from qarmine.data.settled_options import reading_of
from qarmine.measures import MEASURES, TINY
from qarmine.progress import step
from qarmine.rules.referee.blocks import in_blocks
from qarmine.rules.referee.counting import count_rules, first_of_each
from qarmine.rules.referee.degrees import UNIT, sum_degrees
from qarmine.rules.referee.diversity import MAX_EXACT, SAMPLE_SIZE, diversity
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.referee.weights import scaled, sum_weights
from qarmine.rules.rule import Rule
from qarmine.rules.ruleset import Conditions, RuleSet, Structure

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class ScoredRules:
    """Rules with their counts and measures on a dataset. Iterate over it for the rules.

    Attributes
    ----------
    n
        For each rule, the rows that it is judged on: those with a value in every column whose
        value it tests, flags apart.
    counts
        Shape (3, rules): of those rows, the ones that satisfy the antecedent (x), the consequent
        (y) and both. If any condition is fuzzy they are floats: sums of degrees.
    n_covered
        The rows that satisfy both sides of some rule.
    unweighted
        Where `n` and `counts` are sums of weights: the four as numbers of rows, shape (4, rules).
    """

    rules: RuleSet
    dataset: Dataset
    n: np.ndarray = field(repr=False)
    counts: np.ndarray = field(repr=False)
    n_covered: int
    unweighted: np.ndarray | None = field(default=None, repr=False, kw_only=True)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def count_columns(self, part: slice) -> dict[str, np.ndarray]:
        """Give n, x, y and xy by name, for a part of the rules."""
        x, y, xy = self.counts[:, part]
        return {"n": np.array(self.n[part]), "x": x, "y": y, "xy": xy}

    def measures(self, part: slice = slice(None)) -> dict[str, np.ndarray]:
        """Compute the seven measures, for every rule or a part of them."""
        return measure_all(self.n[part], self.counts[:, part], self.dataset.n_all)

    @cached_property
    def diversities(self) -> np.ndarray:
        """Each rule's diversity; NaN where it is undefined or was not sampled."""
        return diversity(self.rules, ItemBitmaps(self.rules, self.dataset))

    @property
    def n_judged(self) -> np.ndarray:
        """Each rule's `n` as a number of rows, whatever their weights."""
        return self.n if self.unweighted is None else self.unweighted[0]

    @cached_property
    def leaves_rows_out(self) -> bool:
        """Whether blanks leave some rule fewer rows than the table has."""
        n = self.n_judged if self.n.strides[0] else self.n[:1]  # it may be one number for all
        return bool((n < self.dataset.n_all).any())

    @property
    def structure(self) -> tuple[Structure, ...]:
        """What the miner found out about how the table is built, and spent no rule on."""
        return self.rules.structure or ()

    @property
    def design_effects(self) -> np.ndarray:
        """For each rule, how many rows count as one in its interval and its p-value."""
        effects = self.rules.design_effects
        return np.broadcast_to(1.0, len(self)) if effects is None else effects

    @property
    def p_assumes(self) -> np.ndarray:
        """For each rule, what its p-value takes for granted, or ""."""
        assumed = self.rules.p_assumes
        return np.broadcast_to("", len(self)) if assumed is None else assumed

    @property
    def unconfirmed(self) -> "ScoredRules":
        """The further rules that pass the miner's test only if rows are taken as independent."""
        if (others := self.rules.unconfirmed) is None:
            none = RuleSet.without_sharing(
                self.dataset.attributes, Conditions.of([], [], []), np.empty(0)
            )
            return ScoredRules(
                none, self.dataset, np.empty(0, np.int64), np.empty((3, 0), np.int64), 0
            )
        return referee(others, self.dataset)

    @property
    def reading(self) -> ReadOptions:
        """How the table was read, as far as later rows must be read alike for these rules."""
        return reading_of(self.dataset, self.rules.source_columns, self.rules.question.texts)

    def with_rules(self, **changes: Any) -> Self:
        """Change fields of the rules that have no bearing on their counts."""
        return replace(self, rules=replace(self.rules, **changes))

    @cached_property
    def summary(self) -> dict[str, float | None]:
        """Describe the set: means over its rules and the percentage of rows that it covers.

        What is undefined is None, such as any mean of no rules.
        """
        totals, n_infinite = dict.fromkeys(MEASURES, 0.0), 0
        for part in self.parts():
            measures = self.measures(part)
            infinite = np.isinf(measures["conviction"])
            measures["conviction"][infinite] = 0
            n_infinite += int(infinite.sum())
            for name, values in measures.items():
                totals[name] += float(values.sum())

        def mean(total: Any, size: int = len(self)) -> float | None:
            return float(total) / size if size else None

        sampled = self.diversities[~np.isnan(self.diversities)]
        return {
            "rules": len(self),
            **{name: mean(total) for name, total in totals.items()},
            "conviction": math.inf if n_infinite else mean(totals["conviction"]),
            "length": mean(self.rules.flattened().starts[-1]),
            "coverage": 100 * self.n_covered / max(self.dataset.n_all, 1),
            "diversity": mean(sampled.sum(), len(sampled)),
            "finite_conviction": mean(totals["conviction"], len(self) - n_infinite),
            "infinite_conviction_share": mean(n_infinite),
            "tiny_share": mean(np.count_nonzero(self.counts[2] <= TINY)),
            "diversity_sample": SAMPLE_SIZE if len(self) > MAX_EXACT else None,
        }

    def parts(self, size: int = 16384) -> Iterator[slice]:
        """Cut the rules into runs small enough to measure or write at once."""
        return (slice(i, min(i + size, len(self))) for i in range(0, len(self), size))

    @cached_property
    def digest(self) -> str:
        """A hash of the rules, in order, and of their integer counts."""
        rules = self.rules
        column, negated, starts, low, high = rules.conditions
        column = _lasting_numbers(rules.attributes)[column]
        hashes = _hash_conditions(column, negated, starts, _bits(low), _bits(high)).tolist()
        counts = self.counts if self.unweighted is None else self.unweighted[1:]
        if rules.fuzzy:
            peaks = _bits(np.nan_to_num(rules.fuzzy.triangles[:, 1])).tolist()
            hashes = [ends ^ peak for ends, peak in zip(hashes, peaks, strict=True)]
            counts = (counts * UNIT).astype(np.int64)
        for branches in rules.any_of:
            parts = repr([[hashes[item] for item in branch] for branch in branches])
            hashes.append(int(hashlib.sha256(parts.encode()).hexdigest()[:16], 16))
        total = _hash_rules(rules.items, rules.starts, np.array(hashes, np.uint64), counts)
        digest = hashlib.sha256(f"{self.dataset.n_all} {total}".encode())
        if self.leaves_rows_out:
            digest.update(self.n_judged.astype("<i8").data)
        return digest.hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<ScoredRules: {len(self)} rules on {self.dataset.name}>"


@step("counting")
def referee(rules: RuleSet, dataset: Dataset, *, keep_repeats: bool = False) -> ScoredRules:
    """Count rules on a dataset with their attributes, leaving out any that repeats another."""
    rules = rules.settled(dataset)
    blocks = in_blocks(rules, dataset, [rules.question.weight])
    n, counts, n_covered, item_hashes, weights = reduce(_added, starmap(_count, blocks))
    if not keep_repeats:
        is_first = first_of_each(rules, item_hashes)
        if not is_first.all():
            rules, counts = rules.take(np.flatnonzero(is_first)), counts.compress(is_first, axis=1)
            # Without blanks n is one broadcast number; a mask would make it a full array.
            n = n[is_first] if n.strides[0] else n[: len(rules)]
            weights = weights[:, is_first] if rules.question.weight else weights
    if rules.question.weight:
        sums, unweighted = scaled(weights, dataset.n_all), np.vstack([n, counts])
        return ScoredRules(rules, dataset, sums[0], sums[1:], n_covered, unweighted=unweighted)
    return ScoredRules(rules, dataset, n, counts, n_covered)


def _count(rules: RuleSet, block: Dataset) -> tuple:
    """Give the fields of a `Tally`, and then any sums of weights."""
    bitmaps = ItemBitmaps(rules, block)
    n, counts, n_covered, item_hashes = count_rules(rules, bitmaps)
    if rules.fuzzy:
        counts, item_hashes = sum_degrees(rules, block, bitmaps)
    return (
        n,
        counts,
        n_covered,
        item_hashes,
        sum_weights(rules, block) if rules.question.weight else 0,
    )


def _added(first: tuple, second: tuple) -> tuple:
    """Add what two blocks gave. The hashes must depend on the order of the blocks."""
    *counts, item_hashes, weights = first
    return tuple(map(operator.add, (*counts, item_hashes * _ODD, weights), second))


def _lasting_numbers(attributes: tuple[Attribute, ...]) -> np.ndarray:
    """Number the attributes for the digest: a derived one by its source and part, not its place."""

    def of_part(own: Derived) -> int:
        return 1 + PARTS.index(own.part) + zlib.crc32(own.option.encode()) // 4

    parts = [of_part(a) if isinstance(a, Derived) else 0 for a in attributes]
    return sources(attributes) + (np.array(parts, np.int64) << 32)


def _bits(bounds: np.ndarray) -> np.ndarray:
    return (bounds + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0


@kernel
def _hash_conditions(
    column: np.ndarray, negated: np.ndarray, starts: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    hashes = np.empty(len(column), np.uint64)
    for condition in range(len(column)):
        total = scramble(np.uint64(2 * column[condition] + negated[condition] + 1))
        for i in range(starts[condition], starts[condition + 1]):
            total = scramble(scramble(total + low[i]) + high[i])
        hashes[condition] = total
    return hashes


@kernel
def _hash_rules(
    items: np.ndarray, starts: np.ndarray, item_hashes: np.ndarray, counts: np.ndarray
) -> np.uint64:
    total = np.uint64(0)
    for rule in range(counts.shape[1]):
        of_rule = np.uint64(0)
        for side in (2 * rule, 2 * rule + 1):
            for i in range(starts[side], starts[side + 1]):
                of_rule += item_hashes[items[i]]
            of_rule = scramble(of_rule)
        for count in range(3):
            of_rule = scramble(of_rule + np.uint64(counts[count, rule]))
        total = scramble(total + of_rule)
    return total
