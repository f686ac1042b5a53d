"""From genes to rules whose bounds are observed values, or open."""

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.core.compile import kernel
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, count_rows
from qarmine.core.index import Index
from qarmine.rules.ruleset import Conditions, RuleSet

MIN_REPORTED_SUPPORT = 0.001  # some methods do not report rarer rules


def as_rules(task: Task, genes: np.ndarray) -> RuleSet:
    """Write genes, shape (rules, genes), as rules. One with a condition of no rows is left out."""
    genes = genes.compress(_locate_all(task.index, genes), axis=0)
    if task.index.columns["flag"].any():
        genes = _without_idle_flags(task.index, genes)
    roles, index = genes["role"], task.index
    rule, place = np.nonzero(roles != UNUSED)
    order = np.lexsort((genes["column"][rule, place], roles[rule, place], rule))
    used = rule[order], place[order]
    column, first, stop, negated = (genes[f][used] for f in ("column", "first", "stop", "negated"))
    # A negation that excludes no value is written as the column's whole range.
    vacuous, whole = negated & (first == stop), index.columns[column]
    low = index.levels[np.where(vacuous, whole["first"], first)]
    high = index.levels[np.where(vacuous, whole["stop"], stop) - 1]
    is_open_below, is_open_above = (np.isinf(genes[end][used]) for end in ("low", "high"))
    low[is_open_below], high[is_open_above] = -np.inf, np.inf
    sizes = np.stack([(roles == side).sum(axis=1) for side in (ANTECEDENT, CONSEQUENT)], axis=1)
    conditions = Conditions.of(column, low, high, negated & ~vacuous)
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)


def _without_idle_flags(index: Index, genes: np.ndarray) -> np.ndarray:
    """Drop negations on a flag that exclude nothing, and any rule left with an empty side.

    Such a negation holds on blanks too, so it cannot be written as an interval of values.
    """
    is_idle = index.columns["flag"][genes["column"]] & (genes["first"] == genes["stop"])
    roles = genes["role"] = np.where(is_idle, UNUSED, genes["role"])
    has_both = (roles == ANTECEDENT).any(axis=1) & (roles == CONSEQUENT).any(axis=1)
    return genes.compress(has_both, axis=0)


@kernel
def _locate_all(index: Index, genes: np.ndarray) -> np.ndarray:
    """Locate every gene in use, and say for each rule whether all its genes hold in some row."""
    is_sound = np.empty(len(genes), np.bool_)
    for rule in range(len(genes)):
        is_sound[rule] = True
        for gene in genes[rule]:
            if gene.role != UNUSED:
                is_sound[rule] &= count_rows(index, gene) > 0
    return is_sound
