"""For each consequent item, the rules that no other beats in both support and confidence.

The entries of one consequent form a linked list. A beaten entry leaves its list, but not the array.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import Bitmap
from qarmine.core.compile import inline
from qarmine.core.rng import scramble

_END = 0  # ends a list, so entry 0 is never used
_WORD_SALT = np.uint64(0x9E3779B97F4A7C15)  # makes a word's hash depend on its position
_ENTRY = np.dtype(
    [
        ("consequent", "i8"),
        ("x", "i8"),
        ("xy", "i8"),
        ("length", "i8"),  # of the antecedent
        ("rows", "u8"),  # a hash of the antecedent's rows
        ("next", "i8"),  # the next entry with this consequent
        ("beaten", "?"),
    ],
    align=True,
)


@by_reference
class ItemArchive(NamedTuple):
    """The rules offered and admitted. `n_entries` only grows, so it also shows any change."""

    entries: np.ndarray  # _ENTRY, (room,)
    genomes: np.ndarray  # int32, (room, genes)
    firsts: np.ndarray  # int64, (items,): each consequent's first entry
    n_entries: np.ndarray  # int64, (1,)


def new_archive(n_items: int, n_genes: int) -> ItemArchive:
    return ItemArchive(
        entries=np.zeros(1, _ENTRY),
        genomes=np.zeros((1, n_genes), np.int32),
        firsts=np.full(n_items, _END, np.int64),
        n_entries=np.ones(1, np.int64),
    )


def with_room(archive: ItemArchive, n_offers: int) -> ItemArchive:
    """Make sure that so many more rules could enter."""
    size = archive.n_entries.item()
    if size + n_offers <= len(archive.entries):
        return archive
    room = 2 * (size + n_offers)
    entries, genomes = np.zeros(room, _ENTRY), np.zeros((room, archive.genomes.shape[1]), np.int32)
    entries[:size], genomes[:size] = archive.entries[:size], archive.genomes[:size]
    return archive._replace(entries=entries, genomes=genomes)


def contents(archive: ItemArchive) -> tuple[np.ndarray, np.ndarray]:
    """List the genomes and consequents, by falling confidence and then support."""
    held = 1 + np.flatnonzero(~archive.entries["beaten"][1 : archive.n_entries.item()])
    x, xy = archive.entries["x"][held], archive.entries["xy"][held]
    held = held[np.lexsort((-xy, -xy / x))]
    return archive.genomes[held], archive.entries["consequent"][held]


@inline
def offer(
    archive: ItemArchive,
    genome: np.ndarray,
    length: int,
    rows: Bitmap,
    consequent: int,
    x: int,
    xy: int,
) -> None:
    """Admit a rule unless another beats it. Of two on equal rows, keep the shorter or earlier."""
    entries = archive.entries
    at, previous = archive.firsts[consequent], _END
    rows_hash = np.uint64(0)  # found when a tie needs it
    while at != _END:
        held = entries[at]
        more_support = xy - held.xy
        more_confidence = xy * held.x - held.xy * x  # only its sign matters, and that is exact
        if (more_support == 0) & (more_confidence == 0):
            rows_hash = rows_hash or _hash_rows(rows)
            if held.rows == rows_hash and held.length <= length:
                return
            held.beaten = held.rows == rows_hash
        elif (more_support <= 0) & (more_confidence <= 0):
            return
        else:
            held.beaten = (more_support >= 0) & (more_confidence >= 0)
        if not held.beaten:
            previous = at
        elif previous == _END:
            archive.firsts[consequent] = held.next
        else:
            entries[previous].next = held.next
        at = held.next

    at = archive.n_entries[0]
    new = entries[at]
    new.consequent, new.x, new.xy, new.length = consequent, x, xy, length
    new.rows, new.next = _hash_rows(rows), archive.firsts[consequent]
    for gene in range(len(genome)):
        archive.genomes[at, gene] = genome[gene]
    archive.firsts[consequent] = at
    archive.n_entries[0] += 1


@inline
def _hash_rows(rows: Bitmap) -> np.uint64:
    total = np.uint64(0)
    for word in range(len(rows)):
        total += scramble(rows[word] + np.uint64(word) * _WORD_SALT)
    return total
