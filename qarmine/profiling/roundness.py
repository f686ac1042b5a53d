"""The roundest number in a range: a multiple of the largest step of ..., 0.5, 1, 5, 10, 50, ..."""

import math

import numpy as np

from qarmine.core.compile import kernel

_SMALLEST_EXPONENT = -300
_STEPS = np.array([float(f"{m}e{e}") for e in range(_SMALLEST_EXPONENT, 301) for m in (1, 5)])
_LOG10_2 = 0.30103
_SLACK = 1e-15  # so that 35 × 1e-7, which is not quite 3.5e-6, is as round as 35
_OPEN = 1e-6  # the share of a gap by which its excluded end is moved inwards


def roundest(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the roundest number of each closed range, and its roundness.

    Roundness is the position of the number's step in 1e-300, 5e-300, 1e-299 ..., so it rises by 2
    for each digit saved.
    """
    multiples, steps = _roundest(low, high, _STEPS)
    return multiples * _STEPS[steps], steps


def gap_for_bound(inside: np.ndarray, outside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the range of the bounds that keep the values `inside` and drop those `outside`."""
    limit = outside * (1 - _OPEN) + inside * _OPEN
    return np.minimum(inside, limit), np.maximum(inside, limit)


def round_bound(inside: float, outside: float) -> float:
    """Choose the roundest bound that keeps one value and drops its neighbour.

    >>> round_bound(34.2, 36.1), round_bound(0.7312, 0.7301), round_bound(40.0, 50.0)
    (35.0, 0.731, 40.0)
    """
    low, high = gap_for_bound(np.array([inside]), np.array([outside]))
    (multiple,), (step,) = _roundest(low, high, _STEPS)
    bound = float(f"{int(multiple) * (1, 5)[step % 2]}e{step // 2 + _SMALLEST_EXPONENT}")
    fits = inside <= bound < outside or outside < bound <= inside
    return bound if fits else inside


@kernel
def _roundest(
    low: np.ndarray, high: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each range's roundest number as a multiple of a step, and that step's position."""
    multiples, chosen = np.zeros(len(low)), np.full(len(low), len(steps) - 1)
    for i in range(len(low)):
        start, end = low[i] - abs(low[i]) * _SLACK, high[i] + abs(high[i]) * _SLACK
        if start <= 0 <= end:
            continue
        # A step below the range's width fits for certain; climb from there while one still does.
        exponent = math.floor((math.frexp(end - start)[1] - 1) * _LOG10_2)
        step = min(max(0, 2 * (exponent - _SMALLEST_EXPONENT)), len(steps) - 1)
        while step + 1 < len(steps) and np.ceil(start / steps[step + 1]) * steps[step + 1] <= end:
            step += 1
        first, last = np.ceil(start / steps[step]), np.floor(end / steps[step])
        multiples[i], chosen[i] = np.floor(first / 2 + last / 2), step
    return multiples, chosen
