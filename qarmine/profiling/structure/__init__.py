"""How a table is built: the columns that follow from others, and so make rules that tell nothing.

Nearly every kind is found in one way. Count the rows that go against a relation, and compare them
with those that unrelated columns would give. The relation holds if next to none are left.

With a target, only its own copies and bands are looked for. Whatever else explains it is a driver.
"""

import numpy as np

from qarmine.profiling.cuts import Cuts
from qarmine.profiling.dependence import Dependence
from qarmine.profiling.structure.comparisons import find_group_means, find_parts, find_repeats
from qarmine.profiling.structure.formulas import find_formulas
from qarmine.profiling.structure.nesting import find_nesting
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import FEW, correlations, draw_sample
from qarmine.profiling.structure.target import find_giveaways
from qarmine.profiling.structure.twins import find_copies, find_near_copies
from qarmine.profiling.structure.values import find_implied_values, find_shared_values
from qarmine.profiling.suspects import numbers_groups

_MOST_COLUMNS = 300  # that are searched for more than copies and near copies


def find_structure(
    relations: Relations, cuts: list[Cuts], bins: np.ndarray, dependence: Dependence
) -> None:
    """Record which columns follow from which. The first step that relates two reports them."""
    if len(cuts) < 2:
        return
    sample = draw_sample(relations, cuts, bins)
    if relations.targets:
        find_giveaways(relations, sample)
        return
    for c in np.flatnonzero(sample.is_amount & (sample.n_values > FEW)).tolist():
        column = relations.columns[c]
        if numbers_groups(column.attribute, column.cells, column.source in dependence.keys):
            relations.report("key", f"{relations.name(c)} only numbers groups of rows", [c])
            relations.left_out.add(c)
    alike = correlations(sample, np.arange(len(cuts)))
    alike[list(relations.left_out)] = alike[:, list(relations.left_out)] = 0
    find_copies(relations, sample, alike)

    # Of a wide table, take the labels and then the numbers that go most closely with another.
    closest = np.where(sample.is_ordered, np.abs(alike).max(axis=1), 1)
    columns = np.sort(relations.kept(np.argsort(-closest, kind="stable"))[:_MOST_COLUMNS])
    find_nesting(relations, sample, columns, is_first_look=True)
    find_repeats(relations, sample, columns)
    find_shared_values(relations, sample, columns)

    # From here on, a code such as "not asked" must not make its columns look alike.
    answers = sample.without(relations.repeated_values)
    changed = np.flatnonzero((answers.is_filled != sample.is_filled).any(axis=1))
    alike[changed] = correlations(answers, changed)
    alike[:, changed] = alike[changed].T
    find_near_copies(relations, answers, alike)
    find_nesting(relations, answers, columns, is_first_look=False)
    find_formulas(relations, sample, columns)
    find_parts(relations, answers, columns)
    find_group_means(relations, sample, columns, alike, bins)
    find_implied_values(relations, answers, columns)
