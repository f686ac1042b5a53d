"""Merging rows that have the same items, so that each rule has fewer bits to count.

Binned tables repeat their rows many times over. A row that occurs 5 times is kept twice: in a word
whose bits count 1 each, and in one whose bits count 4.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import lowest_bit, popcount
from qarmine.core.bitmap import ONE, Bitmap, add_row
from qarmine.core.compile import inline, kernel

MAX_ITEMS = 64  # a row's items must fit in one word
_VECTOR_WORDS = 16  # compiled loops take so many words at a time, and any rest one by one


class MergedRows(NamedTuple):
    """The rows of items. Each bit of word w stands for 2 ** shifts[w] rows."""

    bitmaps: np.ndarray  # uint64, (items, words)
    shifts: np.ndarray  # int64, (words,)


def unmerged(bitmaps: np.ndarray) -> MergedRows:
    return MergedRows(bitmaps, np.zeros(bitmaps.shape[1], np.int64))


def merge_equal_rows(bitmaps: np.ndarray) -> MergedRows:
    """Merge the rows of up to `MAX_ITEMS` items, unless that saves nothing."""
    rows, n_copies = np.unique(_items_of_rows(bitmaps), return_counts=True)
    layers = [rows[n_copies >> shift & 1 == 1] for shift in range(int(n_copies.max()).bit_length())]
    widths = [-(-len(layer) // 64) for layer in layers]
    n_words = min(sum(widths), bitmaps.shape[1])
    n_padded = n_words + -n_words % _VECTOR_WORDS
    merged = MergedRows(np.zeros((len(bitmaps), n_padded), np.uint64), np.zeros(n_padded, np.int64))
    if n_words == bitmaps.shape[1]:
        merged.bitmaps[:, :n_words] = bitmaps
        return merged
    first_word = 0
    for shift, (layer, width) in enumerate(zip(layers, widths, strict=True)):
        _add_rows(merged.bitmaps, layer, 64 * first_word)
        merged.shifts[first_word : first_word + width] = shift
        first_word += width
    return merged


@kernel
def _items_of_rows(bitmaps: np.ndarray) -> np.ndarray:
    """Transpose the bitmaps: give a word for each row, whose bits are its items."""
    rows = np.zeros((bitmaps.shape[1], 64), np.uint64)
    for word in range(bitmaps.shape[1]):
        for item in range(len(bitmaps)):
            bits = bitmaps[item, word]
            for bit in range(64):
                rows[word, bit] |= (bits >> np.uint64(bit) & ONE) << np.uint64(item)
    return rows


@kernel
def _add_rows(bitmaps: np.ndarray, rows: np.ndarray, first: int) -> None:
    """Undo `_items_of_rows` for some rows, writing them from the position `first` on."""
    for i in range(len(rows)):
        items = rows[i]
        while items:
            add_row(bitmaps[np.uint64(lowest_bit(items))], first + i)
            items &= items - ONE


@inline
def weigh_common(first: Bitmap, second: Bitmap, shifts: np.ndarray) -> int:
    """Count the rows in both bitmaps."""
    total = 0
    for word in range(len(shifts)):
        total += popcount(first[word] & second[word]) << shifts[word]
    return total
