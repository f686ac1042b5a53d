"""Counts that contain each other, and indicators that exclude each other."""

import numpy as np

from qarmine.core.compile import kernel
from qarmine.profiling.structure.relations import Relations, components
from qarmine.profiling.structure.sample import Sample

_FEWEST_EXPECTED = 25  # exceptions that unrelated counts would have
_MOST_EXCEPTIONS = 0.01  # as a share of those
_LEAST_EQUAL = 0.1  # the share of the rows with a part in which it is the whole


def find_counts(relations: Relations, sample: Sample) -> None:
    """Find a count that is part of another, and indicators of which at most one is set."""
    if relations.targets:
        return
    is_count = [
        column.attribute.kind in ("integer", "real") and not column.is_flag
        for column in relations.columns
    ]
    _, columns = relations.to_compare(
        np.array(is_count) & (np.fmin.reduce(sample.cells, axis=1) == 0)
    )
    cells = np.ascontiguousarray(sample.cells[columns].T, np.float32)
    above, equal, both = _compare(cells, 0)
    above_by_chance, _, both_by_chance = _compare(cells, 1)

    def is_absent(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return (expected >= _FEWEST_EXPECTED) & (seen <= _MOST_EXCEPTIONS * expected)

    is_part = is_absent(above, above_by_chance) & (equal >= _LEAST_EQUAL * both.diagonal()[:, None])
    for part, whole in columns[np.argwhere(is_part)].tolist():
        if relations.is_new(part, whole):
            relations.record(
                "part",
                f"{relations.name(part)} never exceeds {relations.name(whole)}",
                [part],
                [whole],
            )
    is_indicator = sample.n_bins[columns] == 2
    excludes = np.triu(is_absent(both, both_by_chance) & is_indicator & is_indicator[:, None])
    pairs = [pair for pair in columns[np.argwhere(excludes)].tolist() if relations.is_new(*pair)]
    for group in components(pairs):
        relations.record("exclusion", f"{relations.name(*group)} exclude each other", group, group)


@kernel
def _compare(cells: np.ndarray, lag: int) -> np.ndarray:
    """Where one column is positive, count the rows in which another is less, equal or positive.

    With a lag, the other column is read in an earlier row, which is how unrelated columns compare.
    """
    counts = np.zeros((3, cells.shape[1], cells.shape[1]), np.int32)
    for row in range(len(cells)):
        others = cells[row - lag]
        for column, value in enumerate(cells[row]):
            if value > 0:
                for other in range(len(others)):
                    counts[0, column, other] += value > others[other]
                    counts[1, column, other] += value == others[other]
                    counts[2, column, other] += others[other] > 0
    return counts
