"""Recounting rules from anywhere on any data."""

import math
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.later import later_options
from qarmine.data.precedent import Precedent
from qarmine.data.read import Data, read_source
from qarmine.progress import step
from qarmine.rules.collection import RuleCollection
from qarmine.rules.dependence.rules import design_effects
from qarmine.rules.encode import encode
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.rule import Rule, conditions_of
from qarmine.rules.ruleset import RuleSet, is_about_blanks
from qarmine.rules.sources import Rules, RuleSource
from qarmine.rules.syntax.binding import Binder


@step("scoring")
def score(
    data: Data,
    rules: Rules,
    *,
    group: str | None = None,
    labels: str | PathLike[str] | None = None,
    **reading: Any,
) -> RuleCollection:
    """Count rules on a table, keeping their order and any repeats.

    The p-values are corrected for the number of rules. They hold only on rows that the rules were
    not mined from. They and the intervals allow for duplicates, groups of rows and series.
    Rules that bring counts from another table get those beside the new ones, and a verdict.

    Parameters
    ----------
    data
        Anything that `read_dataset` reads.
    rules
        A file in any format that `qarmine score` reads, rules in the printed syntax, the result
        of `mine`, or a list of `Rule`s or texts.
    group
        A column whose equal values make rows one unit. Most such keys are found without it.
    labels
        For KEEL's fuzzy rules, the file of their triangles, if it is not found beside them.
    **reading
        The options of `read_dataset`, such as `baskets`.

    Examples
    --------
    >>> print(score("wine", "proline > 1000 -> alcohol >= 13").export("text"), end="")
    proline > 1000 -> alcohol >= 13
    """
    source = RuleSource(rules, labels)
    data_dir, name = reading.pop("data_dir", None), reading.pop("name", None)
    precedent = Precedent() if isinstance(data, Dataset) else source.precedent
    dataset = read_source(data, later_options(precedent, reading), data_dir)
    binder = Binder(dataset)
    bound = source.bound(binder)
    dataset = replace(binder.fitted(dataset), name=name or dataset.name)
    rule_set = encode(bound, dataset.attributes)
    # Fisher's test is not for degrees: the least of two is large even if they are independent.
    corrections = None if rule_set.fuzzy else np.full(len(bound), math.log(max(len(bound), 1)))
    scored = referee(replace(rule_set, log_corrections=corrections), dataset, keep_repeats=True)
    notes = [*binder.notes, *_notes_on_blanks(scored.rules, bound)]
    effects, note = design_effects(scored.rules, dataset, group)
    if effects is not None:
        scored, notes = scored.with_design_effects(effects), [*notes, note]
    scored = _with_earlier_counts(scored, bound)
    return RuleCollection(**vars(scored), notes=notes, inputs=(*dataset.files, *source.files))


def _with_earlier_counts(scored: ScoredRules, rules: list[Rule]) -> ScoredRules:
    """Keep the counts that the rules brought, unless they are this table's own."""
    if not rules or scored.rules.fuzzy or any(rule.counts is None for rule in rules):
        return scored
    earlier = np.array([rule.counts for rule in rules], float)
    if np.array_equal(earlier.T[:4], [scored.n, *scored.counts]):
        return scored
    return replace(scored, rules=replace(scored.rules, earlier=earlier))


def _notes_on_blanks(rule_set: RuleSet, rules: list[Rule]) -> Iterator[str]:
    """Yield a note for each `is missing` that its own rule keeps from holding.

    `x > 5 or x is missing` looks as if it took in the blanks, but `x > 5` leaves them out.
    """
    if not any(map(is_about_blanks, rule_set.attributes)):
        return
    for number, rule in enumerate(rules, 1):
        conditions = list(conditions_of([*rule.antecedent, *rule.consequent]))
        by_value = {c.attribute for c in conditions if c.needs_value}
        as_blank = {c.attribute for c in conditions if c.missing and not c.negated}
        for name in sorted(by_value & as_blank):
            yield (
                f"'is missing' selects no row in rule {number}, which also tests the value of "
                f"{name!r} and so leaves out its blanks; give them a rule of their own"
            )
