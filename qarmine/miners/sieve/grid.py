"""The table as the sieve sees it, every cell replaced by its bin, and the rules on those bins."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.profiling.cuts import MAX_COARSE_BINS, Cuts

MAX_LABELS = 24  # in one condition

# A *draft* is a rule on bins: an array of *terms*, one for each condition, the consequent first.
# On a column whose bins are in order, a term holds in the bins start to stop - 1. On a column of
# labels it holds in the bins `labels[:stop]`. A negated term holds in the other bins.
TERM = np.dtype(
    [
        ("column", "i8"),
        ("start", "i8"),
        ("stop", "i8"),
        ("negated", "i8"),
        ("labels", "u2", MAX_LABELS),
    ]
)
Term = Any  # a record of TERM

COLUMN = np.dtype(
    [
        ("n_bins", "i8"),  # and blank cells are in bin number `n_bins`
        ("n_coarse", "i8"),  # likewise for the coarse bins
        ("n_labels", "i8"),  # the leading bins that each hold one label; 0 if bins are in order
        ("complete", "?"),  # no cell is blank
        ("antecedent", "?"),  # the sides that it may stand on
        ("consequent", "?"),
    ],
    align=True,
)


@by_reference
class Grid(NamedTuple):
    """The bin of every cell, and the facts from `Cuts` that compiled code needs."""

    columns: np.ndarray  # COLUMN, (columns,)
    bins: np.ndarray  # uint16, (columns, rows)
    coarse_bins: np.ndarray  # uint8, (columns, rows)
    coarse_cuts: np.ndarray  # int64, (columns, coarse cuts): the fine cut that each stands at
    digits: np.ndarray  # float32, (columns, 2, cuts): as in `Cuts`
    surprises: np.ndarray  # float32, (columns, cuts): as in `Cuts`

    def take_rows(self, rows: np.ndarray) -> "Grid":
        return self._replace(
            bins=self.bins.take(rows, axis=1), coarse_bins=self.coarse_bins.take(rows, axis=1)
        )


def build_grid(all_cuts: list[Cuts], bins: np.ndarray) -> Grid:
    """Gather the columns' cuts in arrays. At first every column may stand on either side."""
    n_cuts = max((cuts.n_bins for cuts in all_cuts), default=0) + 1
    grid = Grid(
        columns=np.zeros(len(bins), COLUMN),
        bins=bins,
        coarse_bins=np.empty(bins.shape, np.uint8),
        coarse_cuts=np.zeros((len(bins), MAX_COARSE_BINS + 1), np.int64),
        digits=np.zeros((len(bins), 2, n_cuts), np.float32),
        surprises=np.zeros((len(bins), n_cuts), np.float32),
    )
    for i, cuts in enumerate(all_cuts):
        coarse_of_bin = cuts.coarse.searchsorted(np.arange(cuts.n_bins + 1), "right") - 1
        grid.coarse_bins[i] = coarse_of_bin.astype(np.uint8).take(bins[i])
        grid.coarse_cuts[i, : len(cuts.coarse)] = cuts.coarse
        grid.digits[i, :, : cuts.n_bins + 1] = cuts.digits
        grid.surprises[i, : cuts.n_bins + 1] = cuts.surprises
        complete = cuts.sizes.sum() == bins.shape[1]
        grid.columns[i] = cuts.n_bins, len(cuts.coarse) - 1, cuts.n_labels, complete, True, True
    return grid


def new_draft(grid: Grid, *ranges: Sequence[Any]) -> np.ndarray:
    """Make a draft from tuples (column, start, stop, negated). On labels, `start` is the bin."""
    draft = np.zeros(len(ranges), TERM)
    for position, (column, start, stop, negated) in enumerate(ranges):
        if grid.columns["n_labels"][column]:
            draft[position] = column, 0, 1, negated, (start, *[0] * (MAX_LABELS - 1))
        else:
            draft[position] = column, start, stop, negated, 0
    return draft


def key_of(draft: np.ndarray) -> tuple[bytes, frozenset[bytes]]:
    """Give a key that is equal for drafts that differ only in the order of their conditions."""
    packed, size = draft.tobytes(), TERM.itemsize
    return packed[:size], frozenset(packed[at : at + size] for at in range(size, len(packed), size))


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Join two arrays of terms, many times faster than NumPy does for records."""
    return np.frombuffer(bytearray(first.tobytes() + second.tobytes()), TERM)
