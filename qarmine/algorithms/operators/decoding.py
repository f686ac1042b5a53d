"""From a gene for every column to rules whose bounds are observed values."""

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.core.compile import kernel
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, count_rows
from qarmine.core.index import Index
from qarmine.rules.ruleset import Conditions, RuleSet

MIN_REPORTED_SUPPORT = 0.001  # of the methods that leave out very rare rules


def as_rules(task: Task, genes: np.ndarray) -> RuleSet:
    """Write genes, shape (rules, columns), as rules, but for any with a condition of no rows."""
    genes = genes.compress(_locate_all(task.index, genes), axis=0)
    roles, index = genes["role"], task.index
    rule, column = np.nonzero(roles != UNUSED)
    order = np.lexsort((roles[rule, column], rule))
    rule, column = rule[order], column[order]
    first, stop, negated = (genes[field][rule, column] for field in ("first", "stop", "negated"))
    # A negation that excludes no value says the same as the column's whole range.
    vacuous, whole = negated & (first == stop), index.columns[column]
    low = index.levels[np.where(vacuous, whole["first"], first)]
    high = index.levels[np.where(vacuous, whole["stop"], stop) - 1]
    sizes = np.stack([(roles == side).sum(axis=1) for side in (ANTECEDENT, CONSEQUENT)], axis=1)
    conditions = Conditions.of(column, low, high, negated & ~vacuous)
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)


@kernel
def _locate_all(index: Index, genes: np.ndarray) -> np.ndarray:
    is_sound = np.empty(len(genes), np.bool_)
    for rule in range(len(genes)):
        is_sound[rule] = True
        for column in range(genes.shape[1]):
            if genes[rule, column].role != UNUSED:
                is_sound[rule] &= count_rows(index, column, genes[rule, column]) > 0
    return is_sound
