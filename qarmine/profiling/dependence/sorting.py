"""Files that are sorted by some columns. Their neighbouring rows are alike, but are no series."""

from typing import Any, NamedTuple

import numpy as np

from qarmine.profiling.dependence import columns as cl
from qarmine.profiling.dependence.statistics import less_means, residuals_given


class Sorting(NamedTuple):
    """The columns by which rows are sorted, one within another.

    `strata` numbers the blocks of the columns that have a handful of values. One more column may
    have many, and `ranks` then numbers its values in their order. Both are by row.
    """

    columns: frozenset[int] = frozenset()
    strata: np.ndarray | None = None
    ranks: np.ndarray | None = None
    are_labels: bool = False  # those many values

    def residuals(self, values: np.ndarray, rows: np.ndarray, cut: Any = None) -> np.ndarray:
        """Take out of these rows' values each stratum's mean, and a curve in the ranks.

        `cut` marks where a condition on them holds. Its step goes too, as does each label's mean.
        """
        if self.strata is not None:
            values = less_means(values, self.strata[rows])
        if self.ranks is None:
            return values
        if cut is not None and self.are_labels:
            return less_means(values, self.ranks[rows])
        codes = 2 * self.ranks[rows] + (0 if cut is None else cut)
        return residuals_given(values, codes, has_step=True)[0]


def find_sorting(compared: cl.ComparedColumns) -> Sorting:
    """Find the columns by which the file is sorted. One that counts time does not count."""
    dataset, glimpse = compared.dataset, compared.dataset.values[compared.positions, : cl.FEW_ROWS]
    ups, downs = glimpse[:, 1:] > glimpse[:, :-1], glimpse[:, 1:] < glimpse[:, :-1]
    may_be_sorted = np.minimum(ups.mean(axis=1), downs.mean(axis=1)) < 1 - cl.NEARLY_ALL
    columns = compared.positions[may_be_sorted].tolist()
    cells = {column: np.nan_to_num(dataset.cells(column) / 2, nan=np.inf) for column in columns}
    changes = {column: own[1:] != own[:-1] for column, own in cells.items()}
    found, ends, last = Sorting(), np.zeros(dataset.n_rows - 1, bool), []
    for column in sorted(columns, key=lambda column: np.count_nonzero(changes[column])):
        attribute, own, inside = dataset.attributes[column], cells[column], changes[column] & ~ends
        # A column that is sorted within the strata starts anew with most of them.
        if not inside.any() or 2 * changes[column][ends].sum() < ends.sum():
            continue
        runs = np.append(0, np.cumsum(ends | inside))
        starts = np.flatnonzero(np.diff(runs, prepend=-1))
        steps = own[1:][inside] - own[:-1][inside]
        (values, codes), rises = np.unique(own[starts], return_inverse=True), (steps > 0).mean()
        strata = 0 if found.strata is None else found.strata[starts]
        _, blocks, n_runs = np.unique(
            strata * len(values) + codes, return_inverse=True, return_counts=True
        )
        # Two sorted files may have been joined, such as a training set and a test set.
        if n_runs.max() <= 2 and len(values) < cl.FEWEST_GROUPS and 4 * len(starts) <= len(own):
            found, ends = Sorting(found.columns | {column}, blocks[runs]), ends | inside
        elif n_runs.max() == 1 and attribute.kind == "nominal":
            return Sorting(found.columns | {column}, found.strata, runs, are_labels=True)
        elif attribute.kind != "nominal" and max(rises, 1 - rises) > cl.NEARLY_ALL:
            n_even = np.isclose(steps, np.sort(steps)[len(steps) // 2]).sum()
            if attribute.is_temporal or 2 * n_even > len(own):
                return found
            ranks = codes[runs] * min(len(values), cl.FEW_ROWS) // len(values)
            are_codes = len(values) <= cl.FEW_VALUES
            last.append(Sorting(found.columns | {column}, found.strata, ranks, are_codes))
    return last[0] if len(last) == 1 else found  # numbers that all grow together do so with time
