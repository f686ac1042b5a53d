"""Columns that follow from one other: a band from a number, a region from a town, a square.

The *child* follows from the *parent*. So in a walk through the rows sorted by the parent, the child
changes far less from one row to the next than it does in the sample's own, scrambled order.
"""

from typing import NamedTuple

import numpy as np

from qarmine.core.compile import kernel
from qarmine.data.dataset import TIME_UNITS
from qarmine.profiling.dependence.columns import FEW_VALUES
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import ENOUGH, EXACT, FEW, NEARLY, Sample, is_absent
from qarmine.profiling.structure.twins import record_copies

_NARROW = 0.3  # the steps of a number that nearly follows, as a share of those by chance
_WIDE_GAP = 6  # times the mean gap between the values beside it


class Nesting(NamedTuple):
    """How each child follows from each parent. Arrays have the shape (parents, children)."""

    is_exact: np.ndarray  # rows with the same parent have the same child
    is_near: np.ndarray  # they mostly do, or have about the same number
    is_band: np.ndarray  # each of the child's values is one stretch of the parent's
    is_smooth: np.ndarray  # the child moves little from one of the parent's values to the next


def find_nesting(
    relations: Relations, sample: Sample, columns: np.ndarray, is_first_look: bool
) -> None:
    """Record the bands, hierarchies and functions.

    The first look skips what one shared value could explain: a child of two values, or a near fit.
    """
    columns = relations.kept(columns)
    parents = columns[sample.n_values[columns] > 2]
    children = parents if is_first_look else columns
    found = walk(sample, parents, children)
    # A condition can pick any values of a label or a code. Of a number it picks one stretch, which
    # does not restate a child that is scattered over the number's values.
    is_label = ~sample.is_ordered | [bool(column.part) for column in relations.columns]
    is_code = is_label | (sample.n_values <= FEW)

    def record(kind: str, adverb: str, parent: int, is_child: np.ndarray) -> None:
        if those := [c for c in children[is_child].tolist() if relations.is_new(parent, c)]:
            verb = "follows" if len(those) == 1 else "follow"
            text = f"{relations.name(*those)} {adverb}{verb} from {relations.name(parent)}"
            relations.record(kind, text, those, [parent])

    for i in np.argsort(sample.n_values[parents], kind="stable").tolist():  # the nearest first
        parent, (is_exact, is_near, is_band, is_smooth) = parents[i], (each[i] for each in found)
        if is_first_look and is_code[parent]:  # here the children are the parents
            for twin in children[is_exact & found.is_exact[:, i] & is_code[children]].tolist():
                is_alike = (sample.is_filled[twin] == sample.is_filled[parent]).all()
                if is_alike and relations.is_new(parent, twin):
                    record_copies(relations, sample, [parent, twin])
        for band in [] if parent in relations.left_out else relations.kept(children[is_band]):
            _record_band(relations, sample, parent, band)
        is_number = ~is_code[children] & (not is_first_look)
        if is_code[parent]:
            is_coarser = is_code[children] & (sample.n_values[children] < sample.n_values[parent])
            is_near &= is_number | (is_coarser & is_label[parent])
            record("hierarchy", "", parent, is_exact)
            record("hierarchy", "nearly ", parent, is_near)
            if sample.n_values[parent] <= FEW_VALUES and not is_first_look:
                relations.bar(*[children[is_exact].tolist()] * 2)  # they overlap by design
        elif relations.columns[parent].attribute.kind not in TIME_UNITS:  # a trend is a finding
            record("function", "nearly ", parent, is_smooth & is_number)


def walk(sample: Sample, parents: np.ndarray, children: np.ndarray) -> Nesting:
    """Walk along each parent, and see which of the children follow."""
    bins, ranks = (np.ascontiguousarray(array[children].T) for array in (sample.bins, sample.ranks))
    seen, by_chance = np.zeros((2, 3, 2, len(parents), len(children)))
    in_all_rows = _changes(np.zeros(len(bins)), np.arange(len(bins)), bins, ranks)
    for i, parent in enumerate(parents.tolist()):
        keys, rows = sample.cells[parent], np.flatnonzero(sample.is_filled[parent])
        seen[:, :, i] = _changes(keys, rows[np.argsort(keys[rows], kind="stable")], bins, ranks)
        unsorted = in_all_rows if len(rows) == len(keys) else _changes(keys, rows, bins, ranks)
        by_chance[:, :, i] = unsorted.sum(axis=1, keepdims=True)
    n_pairs, changes, distances = seen
    _, chance_changes, chance_distances = by_chance * n_pairs / np.maximum(by_chance[0], 1)
    n_bands = sample.n_values[children]

    is_number = sample.is_ordered[children] & (n_bands > 2)
    # A few labels that divide a number between them are classes, and no way to measure it.
    allowed = np.where(sample.n_values[parents, None] > FEW, _NARROW, NEARLY) * chance_distances
    stays_near = np.where(is_number, distances <= allowed, changes <= NEARLY * chance_changes)
    n_edges = np.maximum(n_bands - 1, 2)  # an indicator of a middle stretch has two
    is_band = (changes[0] <= EXACT * chance_changes[0]) & sample.is_ordered[parents, None]
    is_band &= changes[1] <= n_edges + EXACT * chance_changes[1]
    is_band &= chance_changes.sum(axis=0) >= ENOUGH + 2 * n_bands
    is_band &= 2 * (n_bands - 1) < sample.n_values[parents, None]  # else few values share a band
    return Nesting(
        is_exact=is_absent(changes[0], chance_changes[0]),
        is_near=stays_near[0] & (chance_changes[0] >= ENOUGH),
        is_band=is_band & (n_bands <= FEW_VALUES),
        is_smooth=stays_near.all(axis=0) & (chance_changes[1] >= ENOUGH),
    )


def describe_band(relations: Relations, sample: Sample, number: int, band: int) -> str:
    """Put a band in words. Give "" if wide gaps divide its classes, as they do two species."""
    is_known = sample.is_filled[number] & sample.is_filled[band]
    values, firsts = np.unique(sample.cells[number, is_known], return_index=True)
    edges = np.flatnonzero(np.diff(sample.bins[band, is_known][firsts])).tolist()
    gaps = np.diff(values)

    def is_wide(at: int) -> bool:
        before, after = gaps[max(0, at - FEW) : at], gaps[at + 1 : at + 1 + FEW]
        has_sides = len(before) > 0 and len(after) > 0  # a lone value, such as 0, is no class
        return has_sides and gaps[at] / _WIDE_GAP > np.append(before, after).mean()

    if all(map(is_wide, edges)) and not (edges and relations.columns[number].attribute.is_temporal):
        return ""
    text = f"{relations.name(band)} is a band of {relations.name(number)}"
    if len(edges) == 1:
        text += f", cut after {relations.columns[number].attribute.show(values[edges[0]])}"
    return text


def _record_band(relations: Relations, sample: Sample, number: int, band: int) -> None:
    """Record a band. It joins its number's family, and is left out unless it has names to offer."""
    if relations.columns[band].source == relations.columns[number].source:
        return  # a month comes back every year, however long its stretches are
    if text := describe_band(relations, sample, number, band):
        if relations.is_new(number, band):
            relations.record("band", text, [band], [number])
        kin = relations.kept(np.flatnonzero(relations.families == relations.families[band]))
        if len(kin) == 1 and not relations.is_blankness(band):
            relations.join([number, band])
            is_covered = (sample.is_filled[number] >= sample.is_filled[band]).all()
            if is_covered and not relations.columns[band].attribute.labels:
                relations.left_out.add(band)


@kernel
def _changes(
    keys: np.ndarray, order: np.ndarray, bins: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """Walk the rows in some order, and compare each with the one before it in every column.

    `bins` and `ranks` have the shape (rows, columns), and the result (3, 2, columns). It has the
    filled pairs, the changes and the distances in rank: where `keys` are equal, and where not.
    """
    sums = np.zeros((3, 2, bins.shape[1]), np.int32)
    for place in range(1, len(order)):
        row, before = order[place], order[place - 1]
        is_step = np.uint64(keys[row] != keys[before])
        pairs, changes, distances = sums[0, is_step], sums[1, is_step], sums[2, is_step]
        for c in range(len(pairs)):
            are_filled = (bins[row, c] >= 0) & (bins[before, c] >= 0)
            pairs[c] += are_filled
            changes[c] += are_filled & (bins[row, c] != bins[before, c])
            distances[c] += are_filled * abs(ranks[row, c] - ranks[before, c])
    return sums
