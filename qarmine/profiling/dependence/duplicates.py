"""Rows that were repeated, as by a careless join, and not just equal by nature.

Where equal rows are different things, rows that differ in a single cell are common too, and the
columns' own frequencies make equal rows likely. Copies are far more common than either predicts.
"""

from collections.abc import Sequence

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.rng import scramble
from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.likeness import evenly

_LEAST_SHARE = 0.01  # of the rows, as copies; fewer change no test
_FEWEST_DISTINCT = 25  # rows
_TIMES_EXPECTED = 3  # equal rows are copies if they are so many times as common as predicted
_FEWEST_NEAR_PAIRS = 10  # for a prediction from the rows that differ in one cell
_MOST_COLUMNS = 32  # that the predictions look at


def find_duplicates(dataset: Dataset, columns: Sequence[int]) -> Groups | None:
    """Group the rows that are equal in these columns, if they look like copies."""
    n_rows = dataset.n_rows
    hashes = np.zeros(n_rows, np.uint64)
    for column in columns:
        _add_cells(hashes, dataset.values[column], column)
    ordered = np.sort(hashes)
    n_copies = int((ordered[1:] == ordered[:-1]).sum())
    if n_copies < max(3, _LEAST_SHARE * n_rows) or n_rows - n_copies < _FEWEST_DISTINCT:
        return None
    distinct, firsts, numbers, sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    # If every count is a multiple of one number, the whole file was repeated so many times.
    n_files = int(np.gcd.reduce(sizes)) if len(set(sizes)) > 1 else 1
    if _are_natural(dataset, columns, distinct, firsts, sizes // n_files):
        if n_files == 1:
            return None
        numbers[np.argsort(numbers, kind="stable")] = np.arange(n_rows) // n_files
        n_copies = n_rows - n_rows // n_files
    text = f"{n_copies:,} of the {n_rows:,} are duplicates"
    return Groups(text, numbers.astype(np.int32), are_copies=True)


def _are_natural(
    dataset: Dataset,
    columns: Sequence[int],
    hashes: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    """Say whether either prediction accounts for the pairs of equal rows.

    The arrays give each distinct row's hash, its first position and how often it occurs.
    """
    n_equal, n_pairs = _n_pairs(sizes), _n_pairs(sizes.sum(keepdims=True))
    by_chance = n_pairs
    for column in evenly(np.array(columns), _MOST_COLUMNS).tolist():
        cell_hashes = np.zeros(len(rows), np.uint64)
        _add_cells(cell_hashes, dataset.values[column, rows], column)
        agreement = _n_equal_pairs(cell_hashes, sizes) / n_pairs
        n_near = _n_equal_pairs(hashes - cell_hashes, sizes) - n_equal  # they differ only here
        is_predicted = n_equal * (1 - agreement) < _TIMES_EXPECTED * n_near * agreement
        if n_near >= _FEWEST_NEAR_PAIRS and is_predicted:
            return True
        by_chance *= agreement
    return len(columns) <= _MOST_COLUMNS and n_equal < _TIMES_EXPECTED * by_chance


@kernel
def _n_equal_pairs(hashes: np.ndarray, sizes: np.ndarray) -> float:
    """Count the pairs of rows with equal hashes, where each entry stands for so many rows."""
    n_slots = np.uint64(2 * len(hashes) + 1)
    held, n_seen, n_pairs = np.zeros(n_slots, np.uint64), np.zeros(n_slots), 0.0
    for i in range(len(hashes)):
        slot = hashes[i] % n_slots
        while n_seen[slot] and held[slot] != hashes[i]:
            slot = (slot + np.uint64(1)) % n_slots
        n_pairs += sizes[i] * (n_seen[slot] + (sizes[i] - 1) / 2)
        held[slot], n_seen[slot] = hashes[i], n_seen[slot] + sizes[i]
    return n_pairs


def _n_pairs(sizes: np.ndarray) -> float:
    """Count the pairs of rows within groups of these sizes."""
    return float((sizes * (sizes - 1.0)).sum() / 2)


def _add_cells(hashes: np.ndarray, cells: np.ndarray, column: int) -> None:
    """Add each cell's hash to its row's. That is a plain sum, so a cell can be taken out again."""
    cells = np.ascontiguousarray(cells, float)
    _add_bits(hashes, cells, cells.view(np.uint64), column)


@kernel
def _add_bits(hashes: np.ndarray, cells: np.ndarray, bits: np.ndarray, column: int) -> None:
    salt = scramble(np.uint64(column + 1))
    for row in range(len(cells)):
        # NaN and zero each have several bit patterns, which must hash alike.
        is_plain = (cells[row] == cells[row]) & (cells[row] != 0)
        hashes[row] += scramble(salt + (bits[row] if is_plain else np.uint64(cells[row] == 0)))
