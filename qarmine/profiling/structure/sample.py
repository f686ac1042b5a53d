"""The rows in which structure is looked for, and the standards by which it is judged."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qarmine.profiling.cuts import Cuts
from qarmine.profiling.sampling import sample_rows
from qarmine.profiling.structure.relations import Relations

# The exceptions that a relation may have, as a share of those that chance would give, for it to ...
EXACT = 0.02  # ... hold but for slips
NEARLY = 0.15  # ... hold nearly
ENOUGH = 15  # the exceptions that chance must give, for their absence to mean anything

FEW = 12  # values: a number with no more may be a code
FEWEST_ROWS = 8  # with a value, and without it

_MOST_ROWS = 2000
_TOP_RANK = math.isqrt(2**24 // _MOST_ROWS)  # so that float32 adds up products of ranks exactly


class Sample(NamedTuple):
    """Rows in a scrambled order. Arrays have the shape (columns, rows) or (columns,)."""

    cuts: list[Cuts]
    rows: np.ndarray  # (rows,): their positions in the table
    cells: np.ndarray  # float64, and NaN where blank
    is_filled: np.ndarray
    bins: np.ndarray  # int16, and -1 where blank
    ranks: np.ndarray  # int16, from -_TOP_RANK to _TOP_RANK, and 0 where blank or unordered
    n_values: np.ndarray
    is_ordered: np.ndarray  # a number, a date, ordered labels, or any two values
    is_amount: np.ndarray  # a number of more than two values

    def without(self, values: Iterable[tuple[int, int]]) -> "Sample":
        """Blank some values, each given as a column and a bin."""
        is_filled = self.is_filled.copy()
        for column, value in values:
            is_filled[column] &= self.bins[column] != value
        cells, bins = np.where(is_filled, self.cells, np.nan), np.where(is_filled, self.bins, -1)
        ranks = self.ranks * is_filled
        return self._replace(cells=cells, is_filled=is_filled, bins=bins, ranks=ranks)


def draw_sample(relations: Relations, cuts: list[Cuts], bins: np.ndarray) -> Sample:
    """Draw the same rows whatever the seed, and whatever their order in the table."""
    columns, rows = relations.columns, _choose_rows(cuts, bins)
    drawn = bins.take(rows, axis=1).astype(np.int16)
    n_values = np.array([each.n_bins for each in cuts])
    kinds = np.array([c.attribute.kind for c in columns])
    is_ordered = (kinds != "nominal") | [c.attribute.ordered for c in columns] | (n_values <= 2)
    ranks = np.zeros_like(drawn)
    for column in np.flatnonzero(is_ordered).tolist():
        ranks[column] = _ranks_of_bins(cuts[column])[drawn[column]]
    is_filled = drawn < n_values[:, None]
    return Sample(
        cuts=cuts,
        rows=rows,
        cells=np.array([column.numbers(rows) for column in columns]),
        is_filled=is_filled,
        bins=np.where(is_filled, drawn, -1),
        ranks=ranks,
        n_values=n_values,
        is_ordered=is_ordered,
        is_amount=np.isin(kinds, ("integer", "real")) & (n_values > 2),
    )


def _choose_rows(cuts: list[Cuts], bins: np.ndarray) -> np.ndarray:
    """Sample the rows, and add a few of the rare ones of each column that hardly varies."""
    n_odd = np.array([each.sizes.sum() - each.sizes.max(initial=0) for each in cuts])
    rare = np.flatnonzero((n_odd > 0) & (n_odd < EXACT * bins.shape[1]))
    n_added = min(2 * ENOUGH * len(rare), _MOST_ROWS // 2) * (bins.shape[1] > _MOST_ROWS)
    rows = sample_rows(bins, _MOST_ROWS - n_added)
    if not n_added:
        return rows
    classes = np.full(bins.shape[1], -1)
    for c in rare[np.argsort(-n_odd[rare], kind="stable")].tolist():
        classes[(bins[c] != cuts[c].sizes.argmax()) & (bins[c] < cuts[c].n_bins)] = c
    classes[rows] = -1
    odd = np.flatnonzero(classes >= 0)
    rows = np.append(rows, odd[sample_rows(bins[:, odd], n_added, classes[odd])])
    return rows[sample_rows(bins[:, rows], _MOST_ROWS)]


def _ranks_of_bins(cuts: Cuts) -> np.ndarray:
    """Give each bin its middle rank, and then 0 for the blanks."""
    order = np.argsort(cuts.smallest, kind="stable")
    sizes, ranks = cuts.sizes[order], np.zeros(cuts.n_bins + 1)
    ranks[order] = (2 * np.cumsum(sizes) - sizes) / max(sizes.sum(), 1) - 1
    return np.rint(_TOP_RANK * ranks)


def is_absent(seen: np.ndarray, expected: np.ndarray, share: float = EXACT) -> np.ndarray:
    """Say whether there are next to no exceptions, where chance would give enough."""
    return (expected >= ENOUGH) & (seen <= share * expected)


def products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give `first @ second.T` for ranks or marks. It is exact, and so the same on every machine."""
    return first.astype(np.float32) @ second.astype(np.float32).T


def correlations(sample: Sample, these: np.ndarray) -> np.ndarray:
    """Correlate the ranks of some columns with those of all, in the rows where both are filled.

    It is 0 for a column with itself, and where either of two varies in too few rows to tell.
    """
    ranks, is_filled = sample.ranks, sample.is_filled
    masks = (is_filled[:1],) * 2 if is_filled.all() else (is_filled[these], is_filled)
    n = np.maximum(products(*masks), 1)
    sums = products(ranks[these], masks[1]), products(masks[0], ranks)
    squares = products(ranks[these] ** 2, masks[1]), products(masks[0], ranks**2)
    found = products(ranks[these], ranks)
    found -= sums[0] / n * sums[1]
    for total, square in zip(sums, squares, strict=True):
        spread = square - total * total / n  # an odd row of two values adds about _TOP_RANK²
        found /= np.sqrt(np.where(spread > (FEWEST_ROWS - 1) * _TOP_RANK**2, spread, np.inf))
    found[np.arange(len(these)), these] = 0
    return found
