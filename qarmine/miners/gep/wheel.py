"""A roulette wheel: running totals of positive weights, with a zero in front."""

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline
from qarmine.core.rng import Rng, uniform


@inline
def spin(rng: Rng, wheel: np.ndarray, start: int, stop: int) -> int:
    """Draw i from `start` to `stop` - 1, in proportion to `wheel[i + 1] - wheel[i]`."""
    at, span = np.uint64(start), np.uint64(stop - start)
    ball = uniform(rng, wheel[at], wheel[at + span])
    while span > 1:  # as in `count_below`, but a slice of the wheel would slow every spin
        half = span >> np.uint64(1)
        at += half * np.uint64(wheel[at + half] <= ball)
        span -= half
    return signed(at)


@inline
def next_hit(rng: Rng, probability: float, start: int, stop: int) -> int:
    """Give the first success from `start` on, in trials of this `probability`, or else `stop`.

    This takes one draw, not one for each place.
    """
    ball, all_missed = uniform(rng, 0, 1), 1 - probability
    while start < stop and ball < all_missed:
        start, all_missed = start + 1, all_missed * (1 - probability)
    return start
