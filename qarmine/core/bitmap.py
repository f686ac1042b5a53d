"""Sets of rows as bits: row r is bit r % 64 of word r // 64. Bits past the last row stay clear.

The functions that combine bitmaps return the size of their result.
"""

import numpy as np

from qarmine.compiling.intrinsics import lowest_bit, popcount
from qarmine.core.compile import inline, kernel

Bitmap = np.ndarray  # uint64, shape (words,)

ONE = np.uint64(1)
_WORD_SHIFT, _BIT_MASK = np.uint64(6), np.uint64(63)


def n_words(n_rows: int) -> int:
    return -(-n_rows // 64)


def as_bitmaps(rows: np.ndarray) -> np.ndarray:
    """Pack Booleans of shape (bitmaps, rows)."""
    bitmaps = new_bitmaps(*rows.shape)
    packed = np.packbits(rows, axis=1, bitorder="little")
    bitmaps.view(np.uint8)[:, : packed.shape[1]] = packed
    return bitmaps


def new_bitmaps(n_bitmaps: int, n_rows: int) -> np.ndarray:
    """Make empty bitmaps, shape (n_bitmaps, words)."""
    return np.zeros((n_bitmaps, n_words(n_rows)), np.uint64)


def new_bitmap(n_rows: int) -> Bitmap:
    return np.zeros(n_words(n_rows), np.uint64)


@inline
def has_row(bits: Bitmap, row: int) -> bool:
    at = np.uint64(row)
    return bits[at >> _WORD_SHIFT] >> (at & _BIT_MASK) & ONE == ONE


@inline
def add_row(bits: Bitmap, row: int) -> None:
    at = np.uint64(row)
    bits[at >> _WORD_SHIFT] |= ONE << (at & _BIT_MASK)


@inline
def remove_row(bits: Bitmap, row: int) -> None:
    at = np.uint64(row)
    bits[at >> _WORD_SHIFT] &= ~(ONE << (at & _BIT_MASK))


@inline
def flip_row(bits: Bitmap, row: int) -> None:
    at = np.uint64(row)
    bits[at >> _WORD_SHIFT] ^= ONE << (at & _BIT_MASK)


@inline
def clear(bits: Bitmap) -> None:
    for word in range(len(bits)):
        bits[word] = 0


@inline
def add_all_rows(bits: Bitmap, n_rows: int) -> None:
    for word in range(len(bits)):
        bits[word] = ~np.uint64(0)
    if n_rows % 64:
        bits[len(bits) - 1] = (ONE << np.uint64(n_rows % 64)) - ONE


@inline
def add_rows(bits: Bitmap, others: Bitmap) -> None:
    for word in range(len(bits)):
        bits[word] |= others[word]


@inline
def count(bits: Bitmap) -> int:
    total = 0
    for word in range(len(bits)):
        total += popcount(bits[word])
    return total


@inline
def count_common(first: Bitmap, second: Bitmap) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@inline
def keep_common(bits: Bitmap, others: Bitmap) -> int:
    total = 0
    for word in range(len(bits)):
        both = bits[word] = bits[word] & others[word]
        total += popcount(both)
    return total


@inline
def intersect(target: Bitmap, first: Bitmap, second: Bitmap) -> int:
    """Set `target` to the rows in both."""
    total = 0
    for word in range(len(target)):
        both = first[word] & second[word]
        target[word] = both
        total += popcount(both)
    return total


@inline
def list_rows(bits: Bitmap, rows: np.ndarray) -> int:
    """Write the rows of a bitmap to the start of `rows`, in ascending order."""
    n_listed = 0
    for word in range(len(bits)):
        rest = bits[word]
        while rest:
            rows[n_listed] = 64 * word + lowest_bit(rest)
            n_listed += 1
            rest &= rest - ONE
    return n_listed


@inline
def nth_row(bits: Bitmap, n: int) -> int:
    """Find the row that has `n` rows of the bitmap before it."""
    word = 0
    while popcount(bits[word]) <= n:
        n -= popcount(bits[word])
        word += 1
    rest = bits[word]
    for _ in range(n):
        rest &= rest - ONE
    return 64 * word + lowest_bit(rest)


@kernel
def add_rows_within(bits: Bitmap, values: np.ndarray, low: float, high: float) -> None:
    """Add the rows whose value lies in [low, high], by reading every value. NaN lies in none."""
    n_full = len(values) // 64
    for word in range(n_full):
        block = values[64 * word : 64 * word + 64]
        found = np.uint64(0)
        for bit in range(len(block)):
            found |= np.uint64((block[bit] >= low) & (block[bit] <= high)) << np.uint64(bit)
        bits[word] |= found
    for row in range(64 * n_full, len(values)):
        if low <= values[row] <= high:
            add_row(bits, row)
