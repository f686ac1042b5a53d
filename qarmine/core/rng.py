"""Random numbers that depend on the seed alone: SplitMix64 (Steele, Lea and Flood, 2014).

NumPy may change its streams between releases, so the search never uses them.
"""

import hashlib
import math

import numpy as np

from qarmine.compiling.intrinsics import popcount, signed
from qarmine.core.compile import inline, kernel

Rng = np.ndarray  # uint64, shape (1,): the state, advanced in place

_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_rng(seed: int, purpose: str = "search") -> Rng:
    """Start a stream. Each seed and purpose gives an unrelated one."""
    digest = hashlib.sha256(f"{purpose} {seed}".encode()).digest()
    return np.array([int.from_bytes(digest[:8], "little")], np.uint64)


@inline
def scramble(word: np.uint64) -> np.uint64:
    """Map a word to another, one to one, so that each input bit affects every output bit."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def random_bits(rng: Rng) -> np.uint64:
    rng[0] += _STEP
    return scramble(rng[0])


@inline
def random(rng: Rng) -> float:
    """Draw from [0, 1)."""
    return signed(random_bits(rng) >> np.uint64(11)) * 2.0**-53


@inline
def uniform(rng: Rng, start: float, stop: float) -> float:
    """Draw from `start` towards `stop`, which may be the smaller."""
    return start + (stop - start) * random(rng)


@inline
def normal(rng: Rng) -> float:
    """Draw from a close likeness of the standard normal: 48 coins and a uniform, scaled."""
    bits = random_bits(rng)
    total = popcount(bits >> np.uint64(16)) + (signed(bits & np.uint64(0xFFFF)) + 0.5) * 2.0**-16
    return (total - 24.5) * (1 / math.sqrt(48 / 4 + 1 / 12))


@inline
def coin(rng: Rng) -> bool:
    return random_bits(rng) >> np.uint64(63) == 1


@inline
def below(rng: Rng, n: int) -> int:
    """Draw from 0 to n - 1, for n < 2**32."""
    return signed((random_bits(rng) >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@inline
def two_below(rng: Rng, n: int) -> tuple[int, int]:
    """Draw two different numbers from 0 to n - 1."""
    first, second = below(rng, n), below(rng, n - 1)
    return first, second + (second >= first)


@inline
def draw_to_front(rng: Rng, items: np.ndarray, n_items: int, n_drawn: int) -> None:
    """Draw `n_drawn` of the first `n_items` and move them to the front, in the order drawn."""
    for i in range(n_drawn):
        j = i + below(rng, n_items - i)
        items[i], items[j] = items[j], items[i]


@kernel
def shuffle(rng: Rng, items: np.ndarray) -> None:
    draw_to_front(rng, items, len(items), len(items))


@kernel
def sample(rng: Rng, n: int, size: int) -> np.ndarray:
    """Draw `size` different numbers from 0 to n - 1, in ascending order."""
    chosen = np.empty(size, np.int64)
    n_chosen = 0
    for i in range(n):
        if below(rng, n - i) < size - n_chosen:
            chosen[n_chosen] = i
            n_chosen += 1
    return chosen
