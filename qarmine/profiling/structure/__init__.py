"""How a table is built: the columns that follow from others, and so make rules that tell nothing.

With a target only its own relations are looked for, and these must be all but exact: a strong
cause of the target is a finding. The other columns are then only put in families.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from qarmine.profiling.cuts import Cuts
from qarmine.profiling.dependence import Dependence
from qarmine.profiling.structure.counts import find_counts
from qarmine.profiling.structure.formulas import find_formulas
from qarmine.profiling.structure.nesting import find_bands, find_hierarchies
from qarmine.profiling.structure.numbers import find_near_copies
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import Sample, draw_sample
from qarmine.profiling.structure.values import find_shared_values

_FEWEST_ROWS = 20
_MOST_COLUMNS_IN_FAMILIES = 500  # with a target

# Two columns are reported once, by the first of these that relates them.
_FINDERS: tuple[Callable[[Relations, Sample], None], ...] = (
    find_bands,
    find_near_copies,
    find_formulas,
    partial(find_hierarchies, of_two_values=False),
    find_shared_values,
    partial(find_hierarchies, of_two_values=True),
    find_counts,
)


def find_structure(
    relations: Relations, cuts: list[Cuts], bins: np.ndarray, dependence: Dependence
) -> None:
    """Record in `relations` which columns follow from which, the plainest kinds first."""
    if len(cuts) < 2:
        return
    sample = draw_sample(relations, cuts, bins, dependence)
    if sample.bins.shape[1] < _FEWEST_ROWS:
        return
    for find in _FINDERS:
        find(relations, sample)
    if relations.targets and len(cuts) <= _MOST_COLUMNS_IN_FAMILIES:
        others = Relations(relations.columns, None)  # its findings go unreported
        others.left_out = {*relations.left_out, *relations.targets}
        find_near_copies(others, sample)
        relations.families = others.families
