"""Columns whose values repeat and name a unit, such as a customer's number or code.

Rows with the same key are much more alike than rows with neighbouring keys. That tells a key from
a cause such as age, whose neighbouring values have much the same effect.

Another column's *likeness* is how much of its variance lies between the key's groups, from 0 to 1.
Its *sameness* is how much more often its value repeats exactly within a group than across two.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import Attribute, Dataset
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.likeness import Compared, evenly

# How much is looked at.
_MOST_CANDIDATES = 200  # columns
_GLIMPSED_ROWS = 100  # for passing over a column of mostly one value
_GAUGED_ROWS = 20_000  # for counting a column's values
_SAMPLED_ROWS, _SAMPLED_VALUES = 1200, 400  # for comparing its groups
_GOLDEN = 679_535_556_991  # 2⁴⁰ over the golden ratio, and odd: multiplying by it shuffles

# What makes a column a key.
_FEWEST_VALUES = 20
_MANY_VALUES = 30  # with fewer, some column must be constant within each
_FEWEST_REPEATS = 30  # sampled rows that share the value of an earlier one
_LARGEST_GROUP = {"nominal": 0.5, "integer": 0.25, "real": 0.1}  # as a share of the rows
_ROWS_FOR_A_MEAN = 8  # groups of this size are compared by their means
_CLEARNESS = 4.5  # the standard errors by which a likeness must differ from 0
_LEAST_SAMENESS = 0.2  # that counts as likeness; a key of real numbers needs it in some column
_ALIKE, _CONSTANT = 0.05, 0.95  # a column's likeness

# What makes a key a unit, and a source of dependence.
_UNIT_VALUES = 60  # with so many, labels are too many to be findings if they are also keys
_SMALL_UNIT = 20  # rows
_COUNTER_DENSITY = 0.9  # the share of the whole numbers in its range that a running number takes
_LEAST_WEIGHT = 0.15
_MOST_SOURCES = 3


class _Key(NamedTuple):
    weight: float  # about what it could add to a design effect
    column: int
    is_unit: bool


def find_keys(
    dataset: Dataset, columns: Sequence[int], compared: Compared
) -> tuple[list[Groups], set[int], set[int], list[int]]:
    """Give the groups of the weightiest keys, all the keys, and those that only name their unit.

    Last come the keys that could change a test, the weightiest first.
    """
    tried = (_as_key(column, compared) for column in _candidates(compared.dataset, columns))
    keys = sorted(filter(None, tried), reverse=True)
    units = {key.column for key in keys if key.is_unit}
    weighty = [key.column for key in keys if key.weight >= _LEAST_WEIGHT]
    sources = [groups_by(dataset, c, is_in_rules=c not in units) for c in weighty[:_MOST_SOURCES]]
    return sources, {key.column for key in keys}, units, weighty


def groups_by(dataset: Dataset, column: int, *, is_in_rules: bool = False) -> Groups:
    """Group the rows by a column's value. A row with a blank is a group of its own."""
    cells, name = dataset.values[column], dataset.names[column]
    values, numbers = np.unique(cells, return_inverse=True, equal_nan=False)
    is_label = is_in_rules and dataset.attributes[column].kind == "nominal"
    text = f"they form {len(values):,} groups by {name!r}"
    return Groups(text, numbers.astype(np.int32), column if is_label else None)


def _candidates(dataset: Dataset, columns: Sequence[int]) -> list[int]:
    """List the columns worth trying: no dates, and none that holds mostly one value."""
    undated = np.array([c for c in columns if not dataset.attributes[c].is_temporal], int)
    positions = evenly(undated, _MOST_CANDIDATES)
    rows = evenly(np.arange(dataset.n_rows), _GLIMPSED_ROWS)
    glimpse = np.sort(dataset.values[positions[:, None], rows])
    n_same = 2 * len(rows) // 3
    return positions[~(glimpse[:, n_same:] == glimpse[:, :-n_same]).any(axis=1)].tolist()


def _as_key(column: int, compared: Compared) -> _Key | None:
    """Weigh a column as a key, or give None if it is not one."""
    dataset = compared.dataset
    attribute, cells = dataset.attributes[column], np.asarray(dataset.values[column], float)
    if attribute.kind != "real" and attribute.high - attribute.low + 1 < _FEWEST_VALUES:
        return None
    rows, n_values = _rows_by_value(cells, _LARGEST_GROUP[attribute.kind])
    if n_values < _FEWEST_VALUES:
        return None
    keys = cells[rows]
    starts = np.flatnonzero(np.append(np.append(True, keys[1:] != keys[:-1]), True))
    if len(rows) - len(starts) < max(_FEWEST_REPEATS, len(rows) // 10):
        return None

    likeness = _clear_likenesses(column, compared, rows, starts)
    n_alike = int((likeness >= _ALIKE).sum())
    if not n_alike or (n_values < _MANY_VALUES and likeness[0] < _CONSTANT):
        return None
    size = np.count_nonzero(~np.isnan(cells)) / n_values
    is_unit = n_values >= _UNIT_VALUES and (n_alike > 1 or size < _SMALL_UNIT)
    if attribute.kind != "nominal":  # a number that is constant within a unit may be just its age
        is_unit = is_unit and _is_counter(attribute, n_values) and likeness[0] >= _CONSTANT
    weight = likeness[:2].prod() * min(size - 1, _SMALL_UNIT) if len(likeness) > 1 else 0.0
    return _Key(float(weight), column, bool(is_unit))


def _is_counter(attribute: Attribute, n_values: int) -> bool:
    span = attribute.high - attribute.low
    return attribute.kind == "integer" and n_values >= _COUNTER_DENSITY * span


def _clear_likenesses(
    column: int, compared: Compared, rows: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Give the likenesses of the other columns that are clearly above 0, the largest first.

    `rows` are sorted by the key in `column`, and group g is `rows[starts[g]:starts[g + 1]]`.
    """
    table, is_other = compared.table(rows), compared.positions != column
    likeness, clearness, sameness = _likeness(table, starts)
    repeats = sameness >= _LEAST_SAMENESS
    if compared.dataset.attributes[column].kind == "real":
        if not repeats[is_other].any():
            return np.empty(0)
    elif len(starts) > _FEWEST_VALUES and np.median(np.diff(starts)) >= _ROWS_FOR_A_MEAN:
        likeness, clearness = _likeness_of_means(table, starts)
    likeness = np.maximum(likeness * (clearness > _CLEARNESS), sameness * repeats)
    return np.sort(likeness[(likeness > 0) & is_other])[::-1]


def _rows_by_value(cells: np.ndarray, largest_share: float) -> tuple[np.ndarray, int]:
    """Sample a few rows for each of some neighbouring values, and count the column's values.

    The rows come sorted by value. There are none if the column has too few values, hardly a repeat,
    or one value in more than `largest_share` of its rows.
    """
    seen, sizes = np.unique(cells[:: math.ceil(len(cells) / _GAUGED_ROWS)], return_counts=True)
    seen, sizes = seen[~np.isnan(seen)], sizes[~np.isnan(seen)]
    if len(seen) < _FEWEST_VALUES or sizes.max() > largest_share * sizes.sum():
        return np.empty(0, np.int64), 0
    if len(cells) <= _GAUGED_ROWS and len(seen) > 0.9 * sizes.sum():  # hardly a value repeats
        return np.empty(0, np.int64), 0
    chosen = seen[max(0, len(seen) - _SAMPLED_VALUES) // 2 :][:_SAMPLED_VALUES]
    rows = np.flatnonzero((cells >= chosen[0]) & (cells <= chosen[-1]))
    rows = evenly(rows, max(2 * _SAMPLED_ROWS, _GAUGED_ROWS * len(chosen) // _SAMPLED_VALUES))
    rows = rows[np.argsort(rows * _GOLDEN % 2**40)]  # so that a series does not pass for a key
    rows = rows[np.argsort(cells[rows], kind="stable")]
    places = np.arange(len(rows)) - cells[rows].searchsorted(cells[rows])  # each within its group
    return rows[places < max(4, _SAMPLED_ROWS // len(chosen))][: 2 * _SAMPLED_ROWS], len(seen)


def _likeness_of_means(table: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each column's likeness, and that in standard errors, from the means of large groups.

    This shows weaker keys than `_likeness` does. Each group's mean is compared with the middle of
    its two neighbours', so that a steady slope, as from a cause, counts for nothing.
    """
    sizes = np.diff(starts)[:, None]
    means = np.add.reduceat(table, starts[:-1], dtype=float) / sizes
    deviations = table - np.repeat(means, sizes.ravel(), axis=0)
    within = np.square(deviations).sum(axis=0) / (sizes - 1).sum() + 1e-12
    weights = 1 / (1 / sizes[2:] + 4 / sizes[1:-1] + 1 / sizes[:-2])
    bends = np.square(np.diff(means, 2, axis=0)) * weights
    cap = np.sort(bends, axis=0)[-3 - len(bends) // 10]  # so that a cause with a step is no key
    excess = np.minimum(bends, cap).mean(axis=0) - within
    between = np.maximum(excess, 0) / (6 * weights.mean())
    return between / (between + within), excess / within * np.sqrt(len(bends) / 4)


def _likeness(table: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each column's likeness, that in standard errors, and its sameness.

    Each row is paired with a mate from its own group and with a row of the next group. The likeness
    is the share by which the squared gap to the mate is the smaller.
    """
    sizes = np.diff(starts)
    n_paired = np.where(sizes > 2, sizes, sizes - 1)
    groups = np.repeat(np.arange(len(sizes)), n_paired)
    places = np.arange(len(groups)) - (np.cumsum(n_paired) - n_paired)[groups]
    beside = np.where(groups + 1 < len(sizes), groups + 1, groups - 1)
    mates = starts[groups] + (places + 1) % sizes[groups]
    others = starts[beside] + places % sizes[beside]
    sums = np.zeros((4, table.shape[1]))
    _add_gaps(table, starts[groups] + places, mates, others, sums)
    across, gains, squares, same = sums
    n_pairs = max(len(groups), 1)
    spread = np.maximum(squares - gains * gains / n_pairs, 1e-12)
    return gains / np.maximum(across, 1e-12), gains / np.sqrt(spread), same / n_pairs


@kernel
def _add_gaps(
    table: np.ndarray, rows: np.ndarray, mates: np.ndarray, others: np.ndarray, sums: np.ndarray
) -> None:
    """Add four sums over the pairs to `sums`, for each column.

    They are the squared gap to the other group, the gain in going to the mate instead, that gain
    squared, and the gain in exact repeats. Values at 0 or 1 repeat by clipping, and do not count.
    """
    for pair in range(len(rows)):
        row, mate, other = rows[pair], mates[pair], others[pair]
        for c in range(table.shape[1]):
            own = table[row, c]
            to_mate, to_other = own - table[mate, c], own - table[other, c]
            near, far = to_mate * to_mate, to_other * to_other
            sums[0, c] += far
            sums[1, c] += far - near
            sums[2, c] += (far - near) * (far - near)
            sums[3, c] += ((near == 0) * 1.0 - (far == 0)) * ((own > 0) & (own < 1))
