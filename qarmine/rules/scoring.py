"""Recounting rules from anywhere on any data."""

import math
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.read import DataLike, read_source
from qarmine.data.settled_options import later_options
from qarmine.profiling.suspects import find_suspects
from qarmine.progress import step
from qarmine.rules.collection import RuleCollection
from qarmine.rules.encode import encode
from qarmine.rules.evidence.design_effects import as_independent, design_effects
from qarmine.rules.evidence.origin import is_unchanged, mined_rows, with_miners_test
from qarmine.rules.formats.sources import RulesLike, RuleSource
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.rule import NEW_ROWS, Counts, Rule, conditions_of
from qarmine.rules.ruleset import RuleSet, is_about_blanks
from qarmine.rules.syntax.binding import Binder

_ONLY_OTHERS = "to test them against chance, score them on other rows only"
_NOT_COMPARED = (
    "these rules do not say how their own table was read, so they are not compared with it; "
    "a JSON export does"
)


@step("scoring")
def score(
    data: DataLike,
    rules: RulesLike,
    *,
    group: str | None = None,
    independent: bool = False,
    labels: str | PathLike[str] | None = None,
    **reading: Any,
) -> RuleCollection:
    """Count rules on a table, keeping their order and any repeats.

    The p-values are corrected for the number of rules, and assume that these rows played no part
    in finding them. Rules whose counts show that they were mined here keep their miner's p-values,
    or get none. Tests and intervals allow for duplicates, groups of rows and series. Rules from
    `mine` or from JSON that were counted on another table get a verdict on whether they still hold.

    Parameters
    ----------
    data
        Anything that `read_dataset` reads.
    rules
        A file in any format that `qarmine score` reads, rules in the printed syntax, the result
        of `mine`, or a list of `Rule`s or texts.
    group
        A column whose equal values make rows one unit. Most such keys are found without it.
    independent
        Take every row for a unit of its own, whatever the data shows.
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
    earlier = None if isinstance(data, Dataset) else source.reading
    dataset = read_source(data, later_options(earlier, reading, [group]), data_dir)
    binder = Binder(dataset)
    bound = source.bound(binder)
    dataset = replace(binder.fitted(dataset), name=name or dataset.name)
    if independent:
        dataset = as_independent(dataset, group)
    scored = referee(encode(bound, dataset.attributes), dataset, keep_repeats=True)
    brought = [rule.counts for rule in bound if rule.counts]
    scored, notes = _tested(scored, brought, group, remembers=source.reading is not None)
    notes = [*binder.notes, *_notes_on_blanks(scored.rules, bound), *filter(None, notes)]
    return RuleCollection(**vars(scored), notes=notes, inputs=(*dataset.files, *source.files))


def _tested(
    scored: ScoredRules, brought: list[Counts], group: str | None, *, remembers: bool
) -> tuple[ScoredRules, list[str]]:
    """Add the design effects, the test that is fair on these rows, and any earlier counts."""
    dataset = scored.dataset
    effects, dependence = design_effects(scored.rules, dataset, find_suspects(dataset), group)
    scored = scored.with_design_effects(effects)
    if scored.rules.fuzzy:  # Fisher's test does not apply to sums of degrees
        return scored, [dependence]
    notes, mined = [dependence], ""
    if len(brought) == len(scored) > 0:
        mined = mined_rows(scored, brought)
        has_changed = not is_unchanged(scored, brought).all()
        if has_changed and remembers:
            earlier = np.array([counts[:5] for counts in brought], float)
            scored = replace(scored, rules=replace(scored.rules, earlier=earlier))
        elif has_changed:
            notes.append(_NOT_COMPARED)
    if not mined:
        corrections = np.full(len(scored), math.log(max(len(scored), 1)))
        rules = replace(
            scored.rules, log_corrections=corrections, p_assumes=np.full(len(scored), NEW_ROWS)
        )
        return replace(scored, rules=rules), notes
    if not (own := with_miners_test(scored, brought)):
        return scored, [*notes, f"the rules were mined from {mined}; {_ONLY_OTHERS}"]
    if group is not None:
        own = own.with_design_effects(np.maximum(own.design_effects, scored.design_effects))
    return own, [*notes, "the rules were mined from these rows, so the test is their miner's"]


def _notes_on_blanks(rule_set: RuleSet, rules: list[Rule]) -> Iterator[str]:
    """Yield a note for each `is missing` that can never hold within its rule.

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
