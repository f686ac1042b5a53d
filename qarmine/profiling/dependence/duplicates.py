"""Rows that were repeated, as by a careless join, and not just equal by nature.

Where equal rows are different things, rows that differ in a single cell are common too, and the
columns' own frequencies make equal rows likely. Copies are far more common than either predicts.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.rng import scramble
from qarmine.data.dataset import Dataset
from qarmine.profiling.dependence.columns import FEWEST_ROWS, MOST_COLUMNS
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.sampling import evenly

_LEAST_SHARE = 0.01  # of the rows, as copies; fewer change no test
_TIMES_EXPECTED = 3  # equal rows are copies if they are so many times as common as predicted


def hash_rows(dataset: Dataset, columns: Sequence[int], rows: Any = slice(None)) -> np.ndarray:
    """Hash the rows in some columns. A hash is a plain sum, so a column can be taken out again."""
    hashes = np.zeros(dataset.cells(0)[rows].shape, np.uint64)
    for column in columns:
        cells = np.ascontiguousarray(dataset.cells(column)[rows], float)
        _add_cells(hashes, cells, cells.view(np.uint64), column)
    return hashes


def is_written_out(hashes: np.ndarray) -> bool:
    """Say whether the rows are blocks of equal ones, as from a table of counts.

    If such a table was appended to itself, each kind of block is still followed by only one kind.
    """
    starts = np.flatnonzero(hashes[1:] != hashes[:-1])
    if 2 * len(starts) >= len(hashes):
        return False
    before, after = hashes[starts], hashes[starts + 1]
    return len(np.unique(before)) == len(np.unique(before + before + after))


def find_duplicates(dataset: Dataset, columns: Sequence[int], hashes: np.ndarray) -> Groups | None:
    """Group the rows with equal hashes of these columns, if they look like copies."""
    n_rows, ordered = dataset.n_rows, np.sort(hashes)
    n_copies = int((ordered[1:] == ordered[:-1]).sum())
    if n_copies < max(_TIMES_EXPECTED, _LEAST_SHARE * n_rows) or n_rows - n_copies < FEWEST_ROWS:
        return None
    _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    sizes = np.bincount(numbers)
    # If every count is a multiple of one number, the whole file was repeated so many times.
    n_files = int(np.gcd.reduce(sizes)) if len(set(sizes)) > 1 else 1
    if _by_nature(dataset, columns, firsts, sizes // n_files):
        if n_files == 1:
            return None
        numbers[np.argsort(numbers, kind="stable")] = np.arange(n_rows) // n_files
        n_copies = n_rows - n_rows // n_files
    share = f"{n_copies:,} of the {n_rows:,}"
    text, reason = f"{share} are duplicates", f"{share} rows are duplicates"
    return Groups(text, reason, numbers.astype(np.int32), are_copies=True)


def _by_nature(data: Dataset, columns: Sequence[int], rows: np.ndarray, sizes: np.ndarray) -> bool:
    """Say whether either prediction accounts for these distinct rows' having so many copies."""
    hashes, n_pairs = hash_rows(data, columns, rows), sizes.sum() * (sizes.sum() - 1.0) / 2
    n_equal, by_chance = _n_equal_pairs(hashes, sizes), n_pairs
    for column in evenly(np.array(columns), MOST_COLUMNS).tolist():
        cell_hashes = hash_rows(data, [column], rows)
        agreement = _n_equal_pairs(cell_hashes, sizes) / n_pairs
        n_near = _n_equal_pairs(hashes - cell_hashes, sizes) - n_equal  # they differ only here
        is_predicted = n_equal * (1 - agreement) < _TIMES_EXPECTED * n_near * agreement
        if n_near >= FEWEST_ROWS and is_predicted:
            return True
        by_chance *= agreement
    return len(columns) <= MOST_COLUMNS and n_equal < _TIMES_EXPECTED * by_chance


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


@kernel
def _add_cells(hashes: np.ndarray, cells: np.ndarray, bits: np.ndarray, column: int) -> None:
    salt = scramble(np.uint64(column + 1))
    for row in range(len(cells)):
        # NaN and zero each have several bit patterns, which must hash alike.
        is_plain = (cells[row] == cells[row]) & (cells[row] != 0)
        hashes[row] += scramble(salt + (bits[row] if is_plain else np.uint64(cells[row] == 0)))
