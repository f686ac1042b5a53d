"""Samples of rows that depend on what the rows hold, and not on their order in the file."""

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.rng import scramble


def sample_rows(bins: np.ndarray, most: int, classes: np.ndarray | None = None) -> np.ndarray:
    """Choose at most so many rows of a (columns, rows) table of bins, in a scrambled order.

    Shuffling the table gives the same cells in the same order. Equal rows keep their share. If
    each row has one of some `classes`, the rare classes are kept whole and the common ones thinned.
    """
    order = np.argsort(_hash_rows(bins))  # rows that tie are equal, so their order is no matter
    if classes is None or len(order) <= most:
        chosen = evenly(order, most)
    else:
        order = order[np.argsort(classes[order], kind="stable")]
        sizes = np.bincount(classes)
        ascending = np.sort(sizes)
        below = np.cumsum(ascending) - ascending
        cap = ((most - below) // np.arange(len(sizes), 0, -1)).max()
        chosen = np.concatenate([evenly(own, cap) for own in np.split(order, np.cumsum(sizes))])
    return chosen[np.argsort(_hash_rows(np.arange(len(chosen))[None]))]  # this parts equal rows


def evenly(positions: np.ndarray, most: int) -> np.ndarray:
    """Thin a list to at most so many, from all over it."""
    if len(positions) <= most:
        return positions
    return positions[np.arange(most) * len(positions) // most]


def _hash_rows(bins: np.ndarray) -> np.ndarray:
    hashes = np.zeros(bins.shape[1], np.uint64)
    for column in bins:
        _mix_in(hashes, column.astype(np.uint32))
    return hashes


@kernel
def _mix_in(hashes: np.ndarray, cells: np.ndarray) -> None:
    for row in range(len(cells)):
        hashes[row] = scramble(hashes[row] + np.uint64(cells[row] + 1))
