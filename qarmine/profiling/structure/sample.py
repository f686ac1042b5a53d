"""The rows in which structure is looked for."""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.rng import new_rng, sample, shuffle
from qarmine.profiling.cuts import Cuts
from qarmine.profiling.dependence import Dependence
from qarmine.profiling.dependence.spectrum import Series
from qarmine.profiling.structure.relations import Relations

_MOST_ROWS = 2000
_MOST_WORK = 1_000_000_000  # pairs of columns × rows, ...
_FEWEST_ROWS = 500  # ... unless that would leave fewer rows than this
_FEWEST_PAIRS = 20  # of filled cells, for a correlation
_BLOCK = 32  # rows that are multiplied at a time


class Sample(NamedTuple):
    """Different rows in random order. Arrays have the shape (columns, rows) or (columns,)."""

    cuts: list[Cuts]
    cells: np.ndarray  # float64
    bins: np.ndarray  # uint16
    ranks: np.ndarray  # float32, from -0.5 to 0.5, and 0 where blank
    is_filled: np.ndarray
    n_bins: np.ndarray
    is_number: np.ndarray  # its bins are in order
    is_key: np.ndarray  # it identifies groups of rows
    steps: np.ndarray | None  # in a series, each rank less the one before it


def draw_sample(
    relations: Relations, cuts: list[Cuts], bins: np.ndarray, dependence: Dependence
) -> Sample:
    """Draw the same rows whatever the seed, with one of each set of duplicates."""
    n_columns, n_rows = bins.shape
    rng = new_rng(0, "structure")
    n_pairs = n_columns * (len(relations.targets) or n_columns)
    rows = sample(rng, n_rows, min(n_rows, _MOST_ROWS, max(_FEWEST_ROWS, _MOST_WORK // n_pairs)))
    shuffle(rng, rows)
    for groups in dependence.sources:
        if not isinstance(groups, Series) and groups.are_copies:
            rows = rows[np.sort(np.unique(groups.numbers[rows], return_index=True)[1])]

    def ranks_of(some_rows: np.ndarray) -> np.ndarray:
        ranks = np.empty((n_columns, len(some_rows)), np.float32)
        for column, each in enumerate(cuts):
            by_bin = (np.cumsum(each.sizes) - each.sizes / 2) / each.sizes.sum() - 0.5
            ranks[column] = np.append(by_bin, 0)[bins[column, some_rows]]
        return ranks

    steps = None
    for series in dependence.sources:
        if isinstance(series, Series) and not series.sorted_by:
            places = np.minimum(rows, n_rows - 2)
            steps = ranks_of(series.order[places + 1]) - ranks_of(series.order[places])
    cells = np.array([column.numbers(rows) for column in relations.columns])
    return Sample(
        cuts=cuts,
        cells=cells,
        is_filled=~np.isnan(cells),
        bins=bins.take(rows, axis=1),
        ranks=ranks_of(rows),
        n_bins=np.array([each.n_bins for each in cuts]),
        is_number=np.array([each.n_labels == 0 for each in cuts]),
        is_key=np.array([column.source in dependence.keys for column in relations.columns]),
        steps=steps,
    )


def correlations(
    cells: np.ndarray, these: np.ndarray, those: np.ndarray, is_filled: np.ndarray | None = None
) -> np.ndarray:
    """Correlate each of `cells[these]` with each of `cells[those]`, where both are filled.

    `cells` has the shape (columns, rows), and 0 where it is blank.
    """
    first, second = cells[these], cells[those]
    if is_filled is None or (is_filled[these].all() and is_filled[those].all()):
        n = np.full((1, 1), cells.shape[1])
        sums = first.sum(axis=1, dtype=float)[:, None], second.sum(axis=1, dtype=float)
        squares = (
            np.square(first).sum(axis=1, dtype=float)[:, None],
            np.square(second).sum(axis=1, dtype=float),
        )
    else:
        in_first, in_second = is_filled[these], is_filled[those]
        n = np.maximum(products(in_first, in_second), 1)
        sums = products(first, in_second), products(in_first, second)
        squares = products(first * first, in_second), products(in_first, second * second)
    spreads = (squares[0] - sums[0] ** 2 / n) * (squares[1] - sums[1] ** 2 / n)
    found = (products(first, second) - sums[0] * sums[1] / n) / np.sqrt(np.maximum(spreads, 1e-6))
    return np.where(n >= _FEWEST_PAIRS, found, 0)


def products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give `first @ second.T`, added up in the same order on every machine."""
    return _products(np.ascontiguousarray(first, float), np.ascontiguousarray(second.T, float))


@kernel
def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    totals = np.zeros((len(first), second.shape[1]))
    for start in range(0, len(second), _BLOCK):  # a block of `second` stays in the cache
        for i, sums in enumerate(totals):
            for row in range(start, min(start + _BLOCK, len(second))):
                weight = first[i, row]
                if weight:
                    for j in range(len(sums)):
                        sums[j] += weight * second[row, j]
    return totals
