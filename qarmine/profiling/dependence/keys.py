"""Columns whose values repeat and may name a unit, such as a customer's number or a site.

Rows with the same key are alike, and rows with neighbouring keys are no more so than any others.
That tells a key from a cause such as age, whose neighbouring values have much the same effect.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.profiling.dependence import columns as cl
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.statistics import TINY, TO_FIND, standard_errors
from qarmine.profiling.sampling import evenly

_IDENTIFIER_VALUES = 60  # with fewer, a key's values may each be a finding
_LARGEST_GROUP = {"nominal": 0.5, "integer": 0.25, "real": 0.1}  # as a share of the rows
_SAMPLED_VALUES = 400


class Key(NamedTuple):
    """A column by which the rows fall into groups."""

    column: int
    n_values: int
    correlations: dict[int, float]  # intraclass, of the other columns in which it is clear
    is_identifier: bool  # its values are many, and only names


def find_keys(columns: Sequence[int], compared: cl.ComparedColumns) -> list[Key]:
    """List the keys, first those that account for most of the other columns.

    A number that is constant within a label's groups describes those, and is no key of its own.
    """
    attributes = compared.dataset.attributes
    reals = [c for c in columns if attributes[c].kind == "real"]
    others = [c for c in columns if attributes[c].kind in ("nominal", "integer")]
    others = [c for c in others if not attributes[c].separator]  # a list of options names no unit
    others = [c for c in others if attributes[c].high - attributes[c].low + 1 >= cl.FEWEST_GROUPS]
    tried = [int(c) for own in (others, reals) for c in evenly(np.array(own), cl.MOST_COLUMNS)]

    def precedence(key: Key) -> tuple[bool, float]:
        is_name = key.is_identifier or attributes[key.column].kind == "nominal"
        return not is_name, -round(sum(key.correlations.values()), 2)

    keys: list[Key] = []
    for key in sorted(filter(None, (_as_key(c, compared) for c in tried)), key=precedence):
        if not (precedence(key)[0] and any(own.correlations.get(key.column) == 1 for own in keys)):
            keys.append(key)
    return sorted(keys, key=lambda key: precedence(key)[1])


def groups_by(dataset: Dataset, column: int, *, is_in_rules: bool = False) -> Groups:
    """Group the rows by a column's value. A row with a blank is a group of its own."""
    attribute, name = dataset.attributes[column], dataset.attributes[column].name
    values, numbers = np.unique(dataset.cells(column), return_inverse=True, equal_nan=False)
    n_values = int(np.count_nonzero(~np.isnan(values)))
    is_code = n_values <= cl.FEW_VALUES and _is_dense(attribute, n_values)
    label = column if is_in_rules and (is_code or attribute.kind == "nominal") else None
    text = f"they form {n_values:,} groups by {name!r}"
    reason = f"the rows come from only {n_values:,} values of {name!r}"
    return Groups(text, reason, numbers.astype(np.int32), label)


def _as_key(column: int, compared: cl.ComparedColumns) -> Key | None:
    """Measure a column as a key, or give None if it is not one."""
    attribute = compared.dataset.attributes[column]
    cells = np.asarray(compared.dataset.cells(column), float)
    rows, n_values = _rows_by_value(cells, _LARGEST_GROUP[attribute.kind])
    starts = np.unique(cells[rows], return_index=True)[1]
    if not cl.FEWEST_GROUPS <= len(starts) <= cl.NEARLY_ALL * (len(rows) - cl.FEWEST_ROWS):
        return None
    correlations, roughness = _intraclass(compared.cells(rows), starts)
    is_clear = (correlations > 0) & (compared.positions != column)
    if attribute.kind != "nominal":
        is_clear &= (roughness > 1 / 2) | (correlations > cl.NEARLY_ALL)
    # Equal measurements are mostly chance, unless they come with other equal cells.
    if correlations[is_clear].max(initial=0) <= (attribute.kind == "real") / 2:
        return None
    is_name = attribute.kind == "nominal"
    if attribute.kind != "real" and n_values >= _IDENTIFIER_VALUES:
        n_values, steps = len(np.unique(filled := cells[~np.isnan(cells)])), np.diff(filled)
        # A serial number counts up through the file, or it is dense and marks off its groups.
        marks = np.count_nonzero(steps) < n_values or correlations[is_clear].max() > cl.NEARLY_ALL
        is_serial = (steps >= 0).all() or (marks and _is_dense(attribute, n_values))
        is_name |= bool(is_serial and np.median(roughness[is_clear]) > 1 / 2)
    found = zip(compared.positions[is_clear].tolist(), correlations[is_clear].tolist(), strict=True)
    return Key(column, n_values, dict(found), is_name and n_values >= _IDENTIFIER_VALUES)


def _is_dense(attribute: Attribute, n_values: int) -> bool:
    """Say whether a column takes most of the whole numbers in its range, as codes do."""
    return attribute.kind == "integer" and 2 * n_values > attribute.high - attribute.low


def _rows_by_value(cells: np.ndarray, largest_share: float) -> tuple[np.ndarray, int]:
    """Sample some rows for each of some neighbouring values, and count the column's values.

    The rows come sorted by value. There are none if hardly a value repeats, or one fills too many
    rows. In a long table the count is that of a sample.
    """
    seen, sizes = np.unique(cells[:: math.ceil(len(cells) / cl.MANY_ROWS)], return_counts=True)
    seen, sizes = seen[~np.isnan(seen)], sizes[~np.isnan(seen)]
    are_distinct = len(cells) <= cl.MANY_ROWS and len(seen) > cl.NEARLY_ALL * sizes.sum()
    if len(seen) < cl.FEWEST_GROUPS or are_distinct or sizes.max() > largest_share * sizes.sum():
        return np.empty(0, np.int64), 0
    chosen = seen[max(0, len(seen) - _SAMPLED_VALUES) // 2 :][:_SAMPLED_VALUES]
    rows = evenly(np.flatnonzero((cells >= chosen[0]) & (cells <= chosen[-1])), 2 * cl.FEW_ROWS)
    return rows[np.argsort(cells[rows], kind="stable")], len(seen)


def _intraclass(cells: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each column's intraclass correlation, or 0 if it is not clear, and its roughness.

    The groups begin at the rows in `starts`. The variance between them is taken from the second
    differences of their means (Gasser, Sroka and Jennen-Steinmetz, 1986), so that a steady slope,
    as from a cause, counts for nothing. The roughness is that variance's share of the usual one.
    """
    sizes, n_within = np.diff(starts, append=cells.shape[1]), cells.shape[1] - len(starts)
    means = np.add.reduceat(cells, starts, axis=1) / sizes
    squares = np.square(cells).sum(axis=1) - (means * means * sizes).sum(axis=1)
    within = np.maximum(squares / n_within, TINY)
    weights = 1 / (1 / sizes[2:] + 4 / sizes[1:-1] + 1 / sizes[:-2])
    bends = (np.square(np.diff(means, 2)) * weights).mean(axis=1)
    between = np.maximum(bends - within, 0) / (6 * weights.mean())
    # Neighbouring differences overlap, which halves their degrees of freedom.
    is_clear = standard_errors(bends / within, len(weights) / 2, n_within) >= TO_FIND
    correlations = np.round(between / (between + within), 3)
    return correlations * is_clear, between / (means.var(axis=1) + TINY)
