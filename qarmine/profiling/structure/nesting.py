"""Columns that follow from one other: bands of a number, and hierarchies such as city and region.

The *child* follows from the *parent*. So in a walk through the rows sorted by the parent, the child
seldom changes from one row to the next.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import TIME_UNITS
from qarmine.profiling.structure.numbers import STEPS_ALIKE
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import Sample, correlations

# How much a child may change, as a share of what an unrelated column would:
_EXACT = 0.02
_NEARLY = 0.15
_IF_SAME_LABELS = 0.35  # if it shares many labels with the parent
_NARROW = 0.1  # in its squared steps of rank, where the parent is equal
_SMOOTH = 0.05  # the same, where the parent moves to its next value

_FEWEST_CHANGES = 15  # that an unrelated column must be expected to have
_FEWEST_STEPS = 100  # of the parent, for smoothness to be judged
_MOST_BANDS = 32
_MOST_CODES = 64  # a number with more values is no label
_MANY_LABELS = 8
_WIDE_GAP = 6  # times the mean gap between the values beside it, ...
_N_BESIDE = 10  # ... of which there are so many on each side


class _Walk(NamedTuple):
    """How each child changes in the rows sorted by a parent. A share is NaN if rows are too few."""

    # Between rows in which the parent is equal, as shares of what chance would give:
    changes: np.ndarray
    spread: np.ndarray  # the child's squared steps of rank
    # Between rows in which it differs:
    roughness: np.ndarray  # the squared steps, as such a share
    n_changes: np.ndarray
    n_by_chance: np.ndarray  # the changes that chance would give


def find_bands(relations: Relations, sample: Sample) -> None:
    """Record the columns whose labels are each one stretch of a number, such as age groups."""
    is_child = sample.n_bins <= _MOST_BANDS
    for parent, children, walk in _walks(relations, sample, sample.is_number, is_child):
        are_bands = _are_bands(walk, sample.n_bins[children], sample.n_bins[parent])
        for child in children[are_bands].tolist():
            _record_band(relations, sample, parent, child)


def find_hierarchies(relations: Relations, sample: Sample, of_two_values: bool) -> None:
    """Record the other columns that follow from one: those of two values, or those of more."""
    is_child = sample.n_bins == 2 if of_two_values else sample.n_bins > 2
    is_code = (sample.n_bins <= _MOST_CODES) & ~sample.is_key
    is_parent = (sample.n_bins > 2) & (is_code | ~sample.is_number | (not of_two_values))
    for parent, children, walk in _walks(relations, sample, is_parent, is_child):
        is_nested = (walk.changes <= _IF_SAME_LABELS) | (walk.spread <= _NARROW)
        if sample.is_number[parent]:
            is_smooth = (walk.roughness <= _SMOOTH) & (walk.n_by_chance >= _FEWEST_STEPS / 2)
            for child in children[is_smooth].tolist():
                _record_function(relations, sample, parent, child)
            # Labels in the number's own order are bands, which have been judged as such.
            is_graded = sample.is_number[children] & (not of_two_values)
            is_scattered = walk.n_changes >= 2 * sample.n_bins[children]
            is_nested &= is_code[parent] & (is_graded | is_scattered)
        for i in np.flatnonzero(is_nested).tolist():
            _record_hierarchy(
                relations, sample, parent, children[i], walk.changes[i], walk.spread[i]
            )


def _walks(
    relations: Relations, sample: Sample, is_parent: np.ndarray, is_child: np.ndarray
) -> Iterator[tuple[int, np.ndarray, _Walk]]:
    """Walk along each possible parent, and see which of the possible children follow."""
    wanted_parents, parents = relations.to_compare(is_parent)
    wanted_children, children = relations.to_compare(is_child)
    yield from _walks_along(sample, wanted_parents, children)
    yield from _walks_along(sample, np.setdiff1d(parents, wanted_parents), wanted_children)


def _walks_along(
    sample: Sample, parents: np.ndarray, children: np.ndarray
) -> Iterator[tuple[int, np.ndarray, _Walk]]:
    if not len(children):
        return
    bins, ranks = (np.ascontiguousarray(array[children].T) for array in (sample.bins, sample.ranks))
    blank_bins = sample.n_bins[children].astype(np.uint16)
    all_equal = np.zeros(sample.bins.shape[1], np.uint16)

    def by_chance(rows: np.ndarray) -> list[np.ndarray]:
        """Walk some rows in the sample's own order, which is random."""
        return [sums[0] for sums in _changes(all_equal, rows, bins, ranks, blank_bins)]

    in_all_rows = by_chance(np.arange(len(all_equal)))
    for parent in parents.tolist():
        keys, rows = sample.bins[parent], np.flatnonzero(sample.is_filled[parent])
        unsorted = in_all_rows if len(rows) == len(keys) else by_chance(rows)
        order = rows[np.argsort(keys[rows], kind="stable")]
        yield parent, children, _compared(_changes(keys, order, bins, ranks, blank_bins), unsorted)


def _compared(in_order: Sequence[np.ndarray], unsorted: Sequence[np.ndarray]) -> _Walk:
    """Set the sums of `_changes` in a parent's order against those in a random one."""
    n_pairs, n_changes, squares = in_order
    n_unsorted, chance_changes, chance_squares = unsorted
    n_unsorted = np.maximum(n_unsorted, 1)
    expected = n_pairs * chance_changes / n_unsorted
    n_ties = np.where(expected[0] >= _FEWEST_CHANGES, n_pairs[0], np.nan)
    n_steps = np.where(n_pairs[1] >= _FEWEST_STEPS, n_pairs[1], np.nan)
    changes = n_changes[0] / n_ties * n_unsorted / np.maximum(chance_changes, 1)
    spread, roughness = squares / [n_ties, n_steps] * n_unsorted / np.maximum(chance_squares, 1e-9)
    return _Walk(changes, spread, roughness, n_changes[1], expected[1])


def _are_bands(walk: _Walk, n_bands: np.ndarray, n_values: int) -> np.ndarray:
    """Mark the children that change about once between each two of their values, and no more."""
    for_one_stray_row = 2 * (n_bands > 4)
    n_allowed = n_bands - 1 + np.maximum(_EXACT * walk.n_by_chance, for_one_stray_row)
    are_runs = ~(walk.changes > _NARROW) & (walk.n_changes <= n_allowed)
    is_no_chance = (walk.n_by_chance >= 2 * n_bands + _FEWEST_CHANGES) | (walk.changes <= _EXACT)
    return (n_bands < n_values) & are_runs & is_no_chance


def _record_band(relations: Relations, sample: Sample, number: int, band: int) -> None:
    """Record a band, unless wide gaps divide its classes, as they do two species."""
    is_known = sample.is_filled[number] & sample.is_filled[band]
    values, firsts = np.unique(sample.cells[number, is_known], return_index=True)
    edges = np.flatnonzero(np.diff(sample.bins[band, is_known][firsts]))
    gaps = np.diff(values / 2)  # halves, because a range can overflow
    is_natural = all(_is_wide(gaps, edge) for edge in edges.tolist())
    is_of_dates = (
        relations.columns[band].part and relations.columns[number].attribute.kind in TIME_UNITS
    )
    if relations.is_new(number, band) and not (is_natural or is_of_dates):
        text = f"{relations.name(band)} is a band of {relations.name(number)}"
        if len(edges) == 1:
            text += f", cut after {relations.columns[number].attribute.show(values[edges[0]])}"
        relations.record("band", text, [band], [number])
        adds_nothing = is_known.sum() == sample.is_filled[band].sum()
        if adds_nothing and sample.n_bins[number] > _MANY_LABELS and not relations.targets:
            relations.left_out.add(band)


def _is_wide(gaps: np.ndarray, at: int) -> bool:
    beside = np.delete(gaps[max(0, at - _N_BESIDE) : at + _N_BESIDE + 1], min(at, _N_BESIDE))
    return len(beside) > 0 and gaps[at] > _WIDE_GAP * beside.mean()


def _record_function(relations: Relations, sample: Sample, parent: int, child: int) -> None:
    """Record a number that follows from another, as a square does, unless both only drift."""
    pair = np.array([parent]), np.array([child])
    are_numbers = sample.is_number[child] and sample.n_bins[child] >= _MANY_LABELS
    is_trend = (
        sample.steps is not None and abs(correlations(sample.steps, *pair).item()) < STEPS_ALIKE
    )
    if are_numbers and not (is_trend or relations.targets) and relations.is_new(parent, child):
        text = f"{relations.name(child)} nearly follows from {relations.name(parent)}"
        relations.record("function", text, [child], [parent])


def _record_hierarchy(
    relations: Relations, sample: Sample, parent: int, child: int, changes: float, spread: float
) -> None:
    """Record a child that follows from its parent, if it does so closely enough for its kind."""
    labels = [set(relations.columns[c].attribute.labels) for c in (parent, child)]
    is_finer = sample.n_bins[parent] > max(sample.n_bins[child], 3)
    is_narrow_number = (
        spread <= _NARROW and sample.is_number[child] and sample.n_bins[parent] >= _MANY_LABELS
    )
    if changes <= _EXACT:
        kind, verb = "hierarchy", "follows from"
    elif relations.targets:
        return
    elif len(labels[0] & labels[1]) >= _MANY_LABELS and changes <= _IF_SAME_LABELS:
        kind, verb = "near copy", "is a near copy of"
    elif (is_finer and changes <= _NEARLY) or is_narrow_number:
        kind, verb = "hierarchy", "nearly follows from"
    else:
        return
    if relations.is_new(parent, child):
        relations.record(
            kind, f"{relations.name(child)} {verb} {relations.name(parent)}", [child], [parent]
        )


@kernel
def _changes(
    keys: np.ndarray, order: np.ndarray, bins: np.ndarray, ranks: np.ndarray, blank: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Walk the rows in some order, and compare each with the one before it in every column.

    Returns the filled pairs, the changes and the squared steps in rank. Each has the shape
    (2, columns): first where `keys` are equal, and then where they differ.
    """
    pairs, changes = np.zeros((2, len(blank)), np.int32), np.zeros((2, len(blank)), np.int32)
    squares = np.zeros((2, len(blank)), np.float32)
    for place in range(1, len(order)):
        row, before = order[place], order[place - 1]
        is_step = np.uint64(keys[row] != keys[before])
        own_pairs, own_changes, own_squares = pairs[is_step], changes[is_step], squares[is_step]
        for c in range(len(blank)):
            are_filled = (bins[row, c] != blank[c]) & (bins[before, c] != blank[c])
            own_pairs[c] += are_filled
            own_changes[c] += are_filled & (bins[row, c] != bins[before, c])
            step = ranks[row, c] - ranks[before, c]
            own_squares[c] += step * step if are_filled else np.float32(0)
    return pairs, changes, squares
