"""Find columns that repeat another one, under other labels or in other units.

No two columns are compared in full until a short summary of each has matched, so the work grows
with the number of cells and not with the number of pairs.
"""

import hashlib
import math
from collections.abc import Iterator

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.threads import in_threads

_MOST_CHANCE = 1e-4  # that a table of unrelated columns has a pair as alike as this
_SKETCH_SIZE = 32
_NEIGHBOURS = 64  # on each side, in the order of the sketches, with which a column is compared
_MOST_DISTANCE = 0.05  # between standardised columns; a correlation of 0.999


def find_copies(dataset: Dataset, n_distinct: dict[int, int]) -> dict[int, int]:
    """Map each copy to its original. `n_distinct` counts the values of the columns to consider."""
    numeric = [c for c in n_distinct if dataset.attributes[c].kind != "nominal"]
    pairs = [(copy, original, True) for copy, original in _relabelled(dataset, n_distinct)]
    pairs += [(copy, original, False) for copy, original in _rescaled(dataset, numeric)]
    if not pairs:
        return {}
    rows = _distinct_rows(dataset, list(n_distinct))
    most_log_chance = math.log(_MOST_CHANCE / math.comb(len(n_distinct), 2))
    originals: dict[int, int] = {}
    for copy, original, is_relabelled in sorted(pairs):
        if _log_chance(dataset.cells(copy)[rows], is_relabelled) < most_log_chance:
            originals.setdefault(copy, originals.get(original, original))
    return originals


def _relabelled(dataset: Dataset, n_distinct: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Pair columns, one of them nominal, that sort the rows into the same groups.

    The other must be nominal too, or a code. A number that a label merely fixes, as a product does
    its price, says more than the label.
    """
    nominal = {c for c in n_distinct if dataset.attributes[c].kind == "nominal"}
    label_counts = {n_distinct[column] for column in nominal}
    groups: dict[bytes, list[int]] = {}
    for column in (c for c, count in n_distinct.items() if count in label_counts):
        values = dataset.cells(column)
        distinct, first_row, group = np.unique(values, return_index=True, return_inverse=True)
        if column not in nominal and not _is_code(distinct[~np.isnan(distinct)]):
            continue
        grouping = np.where(np.isnan(values), -1, first_row[group])
        groups.setdefault(hashlib.sha256(grouping.data).digest(), []).append(column)
    for first, *others in groups.values():
        yield from ((other, first) for other in others if first in nominal or other in nominal)


def _is_code(distinct: np.ndarray) -> bool:
    """Say whether some sorted values are only two, or whole numbers with few gaps."""
    is_dense = distinct[-1] - distinct[0] < 2 * len(distinct)
    return len(distinct) == 2 or bool(is_dense and (np.floor(distinct) == distinct).all())


def _rescaled(dataset: Dataset, columns: list[int]) -> Iterator[tuple[int, int]]:
    """Pair each column with the earlier one most like it, if they differ only in units."""
    if len(columns) < 2:
        return
    sketches = _sketch(dataset, columns)
    order = np.argsort(np.abs(sketches[:, 0]), kind="stable")
    for place, own in enumerate(order):
        near = order[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        near = near[near < own]
        likeness = np.abs(sketches[near] @ sketches[own])
        if near.size and likeness.max() > 1 - _MOST_DISTANCE**2 / 2:
            copy, original = columns[own], columns[near[likeness.argmax()]]
            if _is_linear(dataset.cells(original), dataset.cells(copy)):
                yield copy, original


def _sketch(dataset: Dataset, columns: list[int]) -> np.ndarray:
    """Shrink each column to a short unit vector, such that dot products estimate correlations."""
    rng = np.random.default_rng(0)
    bucket = rng.integers(_SKETCH_SIZE, size=dataset.n_rows)
    weight = rng.uniform(-1, 1, dataset.n_rows)

    def shrunk(column: int) -> np.ndarray:
        centred = _centre(dataset.cells(column))[0]
        return np.bincount(bucket, np.multiply(centred, weight, out=centred), _SKETCH_SIZE)

    sketches = np.array(list(in_threads(shrunk, columns, dataset.n_rows * len(columns))))
    return sketches / np.linalg.norm(sketches, axis=1, keepdims=True)


def _centre(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Divide by the largest magnitude, which is returned too, and subtract the mean.

    A blank becomes 0.
    """
    scale = float(max(np.fmax.reduce(values), -np.fmin.reduce(values)))
    is_blank = np.isnan(values)
    scaled = values / scale
    scaled[is_blank] = 0
    scaled -= scaled.sum() / (len(values) - np.count_nonzero(is_blank))
    scaled[is_blank] = 0
    return scaled, scale


def _is_linear(x: np.ndarray, y: np.ndarray) -> bool:
    """Say whether y = a x + b in every row, but for the rounding of the digits written."""
    is_present = ~np.isnan(x)
    if (is_present == np.isnan(y)).any():
        return False
    x, y = x[is_present], y[is_present]
    u, x_scale = _centre(x)
    v, y_scale = _centre(y)
    slope = (u @ v) / (u @ u)
    rounding = abs(slope) * _last_digit(x) / x_scale + _last_digit(y) / y_scale
    # Between coarse columns, such as two flags, a whole step is a difference and not rounding.
    allowed = min(0.75 * rounding, 0.02 * np.ptp(v)) + 1e-6 * np.ptp(v)
    return bool(np.abs(v - slope * u).max() <= allowed)


def _last_digit(values: np.ndarray) -> float:
    """Give the worth of the last decimal that the values use, or 0 if they use many."""
    if np.abs(values).max() < 1e15:
        for decimals in range(9):
            if np.array_equal(values.round(decimals), values):
                return 10.0**-decimals
    return 0.0


def _distinct_rows(dataset: Dataset, columns: list[int]) -> np.ndarray:
    """Give one position for each distinct row, as repeating a row adds no evidence."""
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for column in columns:
        hashes = (hashes ^ dataset.cells(column).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return np.unique(hashes, return_index=True)[1]


def _log_chance(values: np.ndarray, is_relabelled: bool) -> float:
    """The log of the chance that shuffling a column leaves it as it is, or only relabels it."""
    _, counts = np.unique(values, return_counts=True)
    sizes, n_groups = np.unique(counts, return_counts=True)
    return sum(
        n * math.lgamma(size + 1) + (math.lgamma(n + 1) if is_relabelled else 0)
        for size, n in zip(sizes.tolist(), n_groups.tolist(), strict=True)
    ) - math.lgamma(len(values) + 1)
