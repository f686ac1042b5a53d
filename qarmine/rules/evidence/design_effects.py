"""The design effects of rules whose miner did not measure them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.profiling.dependence import find_dependence
from qarmine.profiling.dependence.columns import telling_columns
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.suspects import Suspect
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.ruleset import RuleSet

# The fewest and most rules to measure. Between them, rules × rows must fit `_MOST_CELLS`.
FEWEST_RULES, _MOST_RULES = 20, 2000
_MOST_CELLS = 40_000_000


def as_independent(dataset: Dataset, group: str | None) -> Dataset:
    """Give a table in which no dependent rows are looked for, as the user has asked."""
    if group is not None:
        raise InputError("--independent and --group say opposite things", remedy="give one of them")
    return replace(dataset, has_independent_rows=True)


def in_whole(effects: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Give a long table's design effects by its sample's. Its groups may be that much larger."""
    return 1 + (effects - 1) * (dataset.n_all / dataset.n_rows) if dataset.is_sample else effects


def in_sample(effects: np.ndarray, dataset: Dataset) -> np.ndarray:
    return 1 + (effects - 1) * (dataset.n_rows / dataset.n_all) if dataset.is_sample else effects


def with_design_effects(
    rules: RuleSet,
    dataset: Dataset,
    suspects: list[Suspect],
    group: str | None,
    most: int = _MOST_RULES,
    outcome_of: Callable[[int, Side], Side] = lambda rule, consequent: consequent,
) -> tuple[RuleSet, str]:
    """Give the rules their design effects if rows are not independent, and a note on them.

    If there are many rules, only the first are measured; the rest get the largest effect found.
    `outcome_of` gives what stands for a rule's consequent, where rows are compared by a question.
    """
    if (dataset.is_baskets or not len(rules)) and group is None:
        return rules, ""
    columns = telling_columns(dataset, suspects)
    columns = [column for column in columns if dataset.names[column] != rules.question.weight]
    dependence = find_dependence(dataset, columns, group)
    if not dependence.sources:
        return rules, ""
    crisp = rules.crisp()
    flat = crisp.flattened()

    @cache
    def grades(column: int) -> np.ndarray:
        ranks = np.unique(dataset.cells(column), return_inverse=True)[1]
        return (ranks * 2**16 // (ranks.max() + 1)).astype(np.uint16)

    def side(holds: np.ndarray, items: list[int]) -> Side:
        tested = {c for c in flat.conditions.column[items].tolist() if c < len(dataset.attributes)}
        if len(items) > 1 or not tested or dataset.attributes[min(tested)].kind == "nominal":
            return Side(holds, None, tested)
        return Side(holds, grades(min(tested)), tested)

    effects = np.ones(len(rules))
    n_measured = min(len(rules), most, max(FEWEST_RULES, _MOST_CELLS // dataset.n_rows))
    for rule in range(n_measured):
        judged, *holds = rule_rows(crisp, dataset, rule)
        cause, outcome = map(side, holds, flat.sides(rule))
        effects[rule] = dependence.design_effect(judged, cause, outcome_of(rule, outcome))
    effects[n_measured:] = effects.max(initial=1)
    note = dependence.describe(effects)
    return replace(
        rules, design_effects=in_whole(effects, dataset) if note else None, groups=dependence.groups
    ), note
