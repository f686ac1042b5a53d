"""The rows of conditions and rules as Boolean arrays, for callers that need more than counts."""

from dataclasses import replace

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.rules.referee.scan import ItemBitmaps
from qarmine.rules.ruleset import Conditions, RuleSet


def condition_rows(
    conditions: Conditions, dataset: Dataset, attributes: tuple[Attribute, ...] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Say where each condition holds, and where it can be judged: both (conditions, rows).

    Give `attributes` if some of the conditions are on derived columns.
    """
    rules = RuleSet.without_sharing(attributes or dataset.attributes, conditions, np.empty(0))
    return item_rows(rules, dataset, rules.items.tolist())


def rule_rows(
    rules: RuleSet, dataset: Dataset, rule: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mark the n rows that a rule is judged on and, among them, the x and the y of its sides."""
    one = alone(rules, rule)
    antecedent, consequent = one.sides(0)
    holds, known = item_rows(one, dataset, antecedent + consequent)
    judged, middle = np.logical_and.reduce(known), len(antecedent)
    return judged, judged & holds[:middle].all(axis=0), judged & holds[middle:].all(axis=0)


def antecedent_rows(rules: RuleSet, dataset: Dataset, *, as_exceptions: bool = False) -> np.ndarray:
    """Mark the rows that satisfy each antecedent, whatever the consequent holds: (rules, rows).

    As in the counts, an OR holds only where all its columns are filled. Exceptions are the marked
    rows that the rule is judged on, and in which the consequent fails.
    """
    blocks = ItemBitmaps(rules, dataset)
    sides = [rules.sides(rule) for rule in range(len(rules))]

    def in_block(block: np.ndarray, antecedent: list[int], consequent: list[int]) -> np.ndarray:
        if not as_exceptions:
            return np.bitwise_and.reduce(block[antecedent])
        known = [] if blocks.known is None else blocks.known[consequent].tolist()
        holds = np.bitwise_and.reduce(block[antecedent + known])
        return holds & ~np.bitwise_and.reduce(block[consequent])

    words = [np.array([in_block(block, *pair) for pair in sides]) for block in blocks]
    return _unpacked(words, dataset.n_rows) if sides else np.zeros((0, dataset.n_rows), bool)


def _unpacked(blocks: list[np.ndarray], n_rows: int) -> np.ndarray:
    words = np.hstack(blocks).view(np.uint8)
    return np.unpackbits(words, axis=1, count=n_rows, bitorder="little").view(bool)


def item_rows(rules: RuleSet, dataset: Dataset, items: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Say where some items hold, and where they can be judged: both (items, rows)."""
    blocks = ItemBitmaps(rules, dataset)

    def rows(bitmaps: np.ndarray | list[int]) -> np.ndarray:
        return _unpacked([block[bitmaps] for block in blocks], dataset.n_rows)

    holds = rows(items)
    return holds, np.ones_like(holds) if blocks.known is None else rows(blocks.known[items])


def alone(rules: RuleSet, rule: int) -> RuleSet:
    """Keep one rule and only its own items, so that the others' are not scanned."""
    one = rules.take(np.array([rule]))
    used: set[int] = set()
    waiting = one.items.tolist()
    while waiting:
        used.add(item := waiting.pop())
        if item >= rules.n_conditions:
            waiting += [i for branch in rules.any_of[item - rules.n_conditions] for i in branch]
    numbers = {item: number for number, item in enumerate(sorted(used))}
    kept = [item for item in numbers if item < rules.n_conditions]
    ors = [rules.any_of[item - rules.n_conditions] for item in list(numbers)[len(kept) :]]
    return replace(
        one,
        conditions=rules.conditions.take(kept),
        items=np.array([numbers[item] for item in one.items.tolist()], np.int32),
        any_of=tuple(
            tuple(tuple(numbers[i] for i in branch) for branch in branches) for branches in ors
        ),
        flags=None if rules.flags is None else rules.flags[kept],
        fuzzy=rules.fuzzy and rules.fuzzy.take(kept),
    )
