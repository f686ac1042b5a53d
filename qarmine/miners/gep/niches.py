"""Niches of expressions: subpopulations that each breed antecedents for one consequent."""

from typing import Any, NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import count, count_common
from qarmine.core.compile import inline, routine
from qarmine.core.lists import copy_to, sort_by
from qarmine.core.portable import share_of
from qarmine.core.rng import Rng, random
from qarmine.miners.gep.archive import ItemArchive
from qarmine.miners.gep.encoding import Reader, find_rows, read
from qarmine.miners.gep.or_multiply import Scorer, score
from qarmine.miners.gep.variation import Terminals, draw_symbol, graft, mutate, recombine
from qarmine.miners.gep.wheel import spin

_LEAST_WEIGHT = 0.001  # every member keeps some chance on the roulette wheel
_TIE_BREAK = 1e-12  # for each symbol, so that the shorter of two equals sorts first

Niche = Any  # a record of type NICHE

NICHE = np.dtype(
    [
        ("number", "i8"),  # its row of `orders`
        ("size", "i8"),
        ("consequent", "i8"),  # an item
        ("first_barred", "i8"),  # antecedents may not test the items of the consequent's column
        ("n_barred", "i8"),
        ("best_weight", "f8"),  # the greatest that any of its members has had
        ("n_stale", "i8"),  # generations since that rose
        ("claim", "f8"),  # its mean fitness + 1, by which places in the population are shared
        ("n_places", "i8"),  # its allotted size
    ]
)
MEMBER = np.dtype(
    [
        ("fitness", "f8"),
        ("weight", "f8"),  # on the roulette wheel
        ("size", "i8"),  # its rows, whether or not the consequent is known in them
        ("xy", "i8"),
        ("is_exact", "i8"),  # it selects the very rows of its consequent
        ("length", "i8"),  # its expressed symbols
        ("rows", "i8"),  # which of the reader's bitmaps holds its rows
    ]
)


@by_reference
class GenePool(NamedTuple):
    """The members of all niches.

    Each niche owns slots for twice its greatest size, which leaves room for its children. A member
    keeps its slot; only the orders are reordered.
    """

    rng: Rng
    scorer: Scorer
    reader: Reader
    genomes: np.ndarray  # int32, (slots, genes)
    members: np.ndarray  # MEMBER, (slots,)
    orders: np.ndarray  # uint32, (niches, slots of a niche): its members' slots come first
    sort_keys: np.ndarray  # float64, (slots,): ascending puts the best member first
    scratch: np.ndarray  # float64, (3, slots of a niche + 1)


@inline
def _terminals(pool: GenePool, niche: Niche) -> Terminals:
    return Terminals(pool.reader.n_items - niche.n_barred, niche.first_barred, niche.n_barred)


@inline
def _evaluate(pool: GenePool, archive: ItemArchive, niche: Niche, slot: int) -> None:
    """Score a member. At a fitness of 0, its weight is the squared correlation of its sides."""
    member, genome, reader = pool.members[slot], pool.genomes[slot], pool.reader
    member.length = read(reader, genome)
    member.rows = find_rows(reader, member.length, slot)
    rows = reader.bitmaps[member.rows]
    fitness, n, x, y, xy = score(
        pool.scorer, archive, genome, member.length, rows, reader.judged, niche.consequent
    )
    excess = float(xy * n - x * y)
    phi_squared = excess / (x * (n - x)) * excess / (y * (n - y)) if excess > 0 else 0.0
    member.fitness, member.xy = fitness, xy
    member.is_exact = x == xy == y and 0 < y < n
    member.size = count(rows) if len(reader.judged) else x
    member.weight = fitness + 1 if fitness else max(phi_squared, _LEAST_WEIGHT)
    pool.sort_keys[slot] = _TIE_BREAK * member.length - member.weight


@routine
def sort_niche(pool: GenePool, niche: Niche) -> None:
    """Put the best first; among equals, the shortest."""
    sort_by(pool.orders[niche.number, : niche.size], pool.sort_keys, pool.scratch)


@routine
def resize(pool: GenePool, archive: ItemArchive, niche: Niche, size: int) -> None:
    """Drop the worst members of a sorted niche, or add random ones."""
    terminals, head_length = _terminals(pool, niche), pool.scorer.settings.head_length
    for slot in pool.orders[niche.number, niche.size : size]:
        for gene in range(pool.genomes.shape[1]):
            pool.genomes[slot, gene] = draw_symbol(pool.rng, terminals, gene < head_length)
        _evaluate(pool, archive, niche, slot)
    niche.size = size


@routine
def breed(pool: GenePool, archive: ItemArchive, niche: Niche) -> None:
    """Make as many children as there are members, and line them up after those.

    Each starts as a copy of a parent drawn by roulette. The first few are then recombined and
    mutated, and the others grafted.
    """
    rng, settings, genomes = pool.rng, pool.scorer.settings, pool.genomes
    slots, size = pool.orders[niche.number], niche.size
    wheel = pool.scratch[0]
    terminals = _terminals(pool, niche)
    wheel[0] = 0
    for i in range(size):
        wheel[i + 1] = wheel[i] + pool.members[slots[i]].weight
    for child in range(size, 2 * size):
        copy_to(genomes[slots[child]], genomes[slots[spin(rng, wheel, 0, size)]])

    n_grafted = int(size * settings.graft_probability + random(rng))  # rounded up or down by chance
    first_grafted = 2 * size - n_grafted
    for child in range(size, first_grafted - 1, 2):
        recombine(rng, settings, genomes[slots[child]], genomes[slots[child + 1]])
    for child in range(size, 2 * size):
        if child < first_grafted:
            mutate(rng, settings, terminals, genomes[slots[child]])
        else:
            mate = genomes[slots[spin(rng, wheel, 0, size)]]
            graft(rng, settings, terminals, pool.reader, genomes[slots[child]], mate)
        _evaluate(pool, archive, niche, slots[child])


@routine
def survive(pool: GenePool, niche: Niche) -> None:
    """Keep the best parent, let the best children displace the worst parents, and draw the rest."""
    size, slots = niche.size, pool.orders[niche.number]
    n_elite = min(share_of(size, pool.scorer.settings.elite_fraction), size - 1)
    sort_niche(pool, niche)
    sort_by(slots[size : 2 * size], pool.sort_keys, pool.scratch)
    for i in range(n_elite):  # the elite go after the best parent, and the displaced to the end
        _swap(slots, size + i, size - n_elite + i)
    for i in range(n_elite):
        _swap(slots, size - n_elite + i, 1 + i)
        _swap(slots, size + n_elite - 1 - i, 2 * size - 1 - i)
    draw_survivors(pool, slots[: 2 * size - n_elite], 1 + n_elite, size)


@routine
def draw_survivors(pool: GenePool, slots: np.ndarray, n_safe: int, size: int) -> None:
    """Keep the first `n_safe` slots, and fill up to `size` by roulette without replacement."""
    weights, total = pool.scratch[0], 0.0
    for i in range(n_safe, len(slots)):
        weights[i] = pool.members[slots[i]].weight
        total += weights[i]
    for place in range(n_safe, size):
        ball, drawn = total * random(pool.rng), np.uint64(place)
        while ball >= weights[drawn] and drawn < len(slots) - 1:
            ball -= weights[drawn]
            drawn += np.uint64(1)
        total -= weights[drawn]
        weights[drawn] = weights[place]
        _swap(slots, place, signed(drawn))


@inline
def are_similar(pool: GenePool, first: int, second: int, threshold: float) -> bool:
    """Compare two members' rows by the Jaccard index. At a threshold of 1 they are isomorphic."""
    a, b, bitmaps = pool.members[first], pool.members[second], pool.reader.bitmaps
    # The counts alone bound the rows in common, which mostly saves reading the bitmaps.
    at_most = min(a.xy, b.xy) + min(a.size - a.xy, b.size - b.xy)
    if at_most < threshold * (a.size + b.size - at_most):
        return False
    n_common = count_common(bitmaps[a.rows], bitmaps[b.rows])
    return n_common >= threshold * (a.size + b.size - n_common)


@routine
def drop_similar(pool: GenePool, niche: Niche, threshold: float) -> None:
    """Sort a niche, and drop each member that is similar to a better one."""
    sort_niche(pool, niche)
    slots, n_kept = pool.orders[niche.number, : niche.size], 0
    for i in range(len(slots)):
        better = n_kept - 1
        while better >= 0 and not are_similar(pool, slots[i], slots[np.uint64(better)], threshold):
            better -= 1
        if better < 0:
            _swap(slots, n_kept, i)
            n_kept += 1
    niche.size = n_kept


@routine
def absorb(pool: GenePool, archive: ItemArchive, niche: Niche, other: Niche, max_size: int) -> None:
    """Move another niche's members in, drop isomorphic copies, and cut by roulette to fit."""
    for source in pool.orders[other.number, : other.size]:
        slot = pool.orders[niche.number, niche.size]
        copy_to(pool.genomes[slot], pool.genomes[source])
        _evaluate(pool, archive, niche, slot)
        niche.size += 1
    other.size = 0
    drop_similar(pool, niche, 1.0)
    if niche.size > max_size:
        draw_survivors(pool, pool.orders[niche.number, : niche.size], 1, max_size)
        niche.size = max_size
        sort_niche(pool, niche)


@inline
def _swap(slots: np.ndarray, first: int, second: int) -> None:
    slots[first], slots[second] = slots[second], slots[first]
