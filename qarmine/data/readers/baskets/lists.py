"""Lists of words in flat arrays: what every layout of baskets is read into."""

from array import array
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data.arrow import viewed
from qarmine.data.dataset import Dataset
from qarmine.data.limits import MAX_ROWS, check_count
from qarmine.data.options import ReadOptions
from qarmine.data.readers.cells.labels import respellings
from qarmine.data.sparse import Baskets

MAX_ITEMS = 1_000_000
_PIECE_BYTES = 1 << 17
_NEWLINE = ord("\n")


class Lists(NamedTuple):
    """List r has the cells `codes[starts[r]:starts[r + 1]]`, each a position in `words`.

    Words are trimmed, and two may be equal. The empty word is no item.
    """

    starts: np.ndarray  # int64
    codes: np.ndarray  # int32
    words: list[str]

    @classmethod
    def of(cls, lists: Iterable[Iterable[str]]) -> Self:
        numbers: dict[str, int] = {}
        codes, starts = array("i"), array("q", [0])
        for words in lists:
            codes.extend([numbers.setdefault(word, len(numbers)) for word in words])
            starts.append(len(codes))
        return cls(np.array(starts), np.array(codes, np.int32), [w.strip() for w in numbers])

    @classmethod
    def split(cls, data: bytes, separator: str) -> Self:
        """Cut text without quotation marks into lines and cells.

        Arrow sees the text itself as a column of cells, each with the sign that ends it. A piece
        at a time keeps the work in the processor's cache.
        """
        data += b"" if data.endswith(b"\n") else b"\n"
        pieces = []
        line_ends = [np.zeros(1, np.int64)]
        start = n_cells = 0
        while start < len(data):
            stop = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
            signs = np.frombuffer(data, np.uint8, stop - start, start)
            ends = np.flatnonzero((signs == _NEWLINE) | (signs == ord(separator)))
            offsets = np.zeros(len(ends) + 1, np.int32)
            np.add(ends, 1, out=offsets[1:], casting="unsafe")
            buffers = [None, pa.py_buffer(offsets), pa.py_buffer(signs)]
            pieces.append(pa.Array.from_buffers(pa.string(), len(ends), buffers))
            line_ends.append(np.flatnonzero(signs[ends] == _NEWLINE) + (n_cells + 1))
            n_cells += len(ends)
            start = stop
        codes, words = encoded(pa.chunked_array(pieces), drops_last_sign=True)
        return cls(np.concatenate(line_ends), codes, words)

    @property
    def n_lists(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """The list that each cell is in."""
        return np.repeat(np.arange(self.n_lists, dtype=np.int32), self.sizes)

    def cells(self, row: int) -> list[str]:
        return [self.words[code] for code in self.codes[self.starts[row] : self.starts[row + 1]]]

    def marks(self, words: Collection[str]) -> np.ndarray:
        """Mark the cells that hold one of these words."""
        return np.array([word in words for word in self.words], bool).take(self.codes)

    def after(self, n_lists: int) -> Self:
        """Leave out so many first lists."""
        starts = self.starts[min(n_lists, self.n_lists) :]
        return self._replace(starts=starts - starts[0], codes=self.codes[starts[0] :])

    def without_empty(self) -> Self:
        """Leave out the lists that have only empty cells. Each list must have a cell."""
        if not len(self.codes):
            return self
        is_empty = np.array([not word for word in self.words])
        if not is_empty[self.codes[self.starts[:-1]]].any():
            return self
        is_kept = np.logical_or.reduceat(~is_empty[self.codes], self.starts[:-1])
        starts = np.append(0, np.cumsum(self.sizes[is_kept]))
        return self._replace(starts=starts, codes=self.codes[np.repeat(is_kept, self.sizes)])

    def blanked(self, cells: np.ndarray) -> Self:
        """Empty the cells at these positions."""
        codes = self.codes.copy()
        codes[cells] = len(self.words)
        return self._replace(codes=codes, words=[*self.words, ""])

    def as_dataset(
        self, source: str, options: ReadOptions, padding: Collection[str] = ()
    ) -> Dataset:
        words, missing = as_before(self.words, options), {*options.missing, *padding}
        return gather(source, words, self.codes, self.owners, self.n_lists, missing)


def tested_items(options: ReadOptions) -> set[str]:
    """Give the items that the rules test, if these baskets are read for earlier rules."""
    return set(options.earlier.items if options.earlier else ())


def as_before(words: list[str], options: ReadOptions) -> list[str]:
    """Spell the items that the rules test as they do: 7.0 is the item 7."""
    if not (tested := tested_items(options)):
        return words
    spelt = respellings(words, tested)
    return [spelt[word] if spelt.get(word) in tested else word for word in words]


def encoded(texts: pa.ChunkedArray, drops_last_sign: bool = False) -> tuple[np.ndarray, list[str]]:
    """Give a code for each text, and the trimmed word that each code stands for."""
    chunks = pc.dictionary_encode(texts, null_encoding="encode").chunks
    distinct = chunks[-1].dictionary.to_pylist() if chunks else []  # the last chunk's has them all
    stop = -1 if drops_last_sign else None
    words = ((text or "")[:stop].strip() for text in distinct)
    numbers: dict[str, int] = {}
    merged = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
    codes = [merged.take(viewed(chunk.indices, np.int32)) for chunk in chunks]
    return np.concatenate([merged[:0], *codes]), list(numbers)


def gather(
    source: str,
    words: Sequence[str],
    codes: np.ndarray,
    rows: np.ndarray,
    n_rows: int,
    missing: Collection[str] = (),
) -> Dataset:
    """Put the word of each code in the basket of its row. Items come in alphabetical order."""
    is_used = np.zeros(len(words), bool)
    is_used[codes] = True
    names = sorted({words[code] for code in np.flatnonzero(is_used).tolist()} - {"", *missing})
    check_count(source, n_rows, "baskets", MAX_ROWS)
    check_count(source, len(names), "items", MAX_ITEMS)
    positions = {name: position for position, name in enumerate(names)}
    items = np.array([positions.get(word, -1) for word in words], np.int32).take(codes)
    return Dataset.of_baskets(source, names, Baskets.of_pairs(items, rows, (len(names), n_rows)))
