"""One fact that several columns repeat, such as "no garage", an area of 0 and a blank year."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from qarmine.core.bitmap import as_bitmaps, count_common
from qarmine.core.compile import kernel
from qarmine.data.parts import MISSING
from qarmine.profiling.structure.relations import Relations, components, listed
from qarmine.profiling.structure.sample import Sample

_SAME_ROWS = 0.92  # two values must agree in this share of their rows, and of their other rows
_FEWEST_ROWS = 8  # with a value, and without it
_LEAST_SHARE = 0.05  # of the rows, for a number other than 0
_MOST_LABELS = 12  # of a column, the commonest

# For one value to imply another, where unrelated columns would give exceptions:
_FEWEST_EXPECTED = 12  # there would be at least so many, ...
_MOST_EXCEPTIONS = 0.01  # ... and there are at most this share of them


class _Values(NamedTuple):
    """The common values of all columns."""

    columns: np.ndarray  # (values,)
    bins: np.ndarray
    sizes: np.ndarray  # the sample's rows with each
    wanted: np.ndarray  # the values whose relations are wanted: all, or the target's
    n_common: np.ndarray  # (wanted, values): the rows with both


def find_shared_values(relations: Relations, sample: Sample) -> None:
    """Record the values that mark the same rows, and the zeros that another value always brings."""
    wanted_columns, others = relations.to_compare(sample.n_bins > 1)
    common = [(c, b) for c in others.tolist() for b in _common_bins(sample, c)]
    columns, bins = np.array(common, np.int64).reshape(-1, 2).T
    holds = sample.bins[columns] == bins[:, None]
    wanted = np.flatnonzero(np.isin(columns, wanted_columns))
    values = _Values(columns, bins, holds.sum(axis=1), wanted, _n_common(as_bitmaps(holds), wanted))
    _record_same_rows(relations, sample, values)
    if not relations.targets:
        _record_implied_zeros(relations, sample, values)


def _record_same_rows(relations: Relations, sample: Sample, values: _Values) -> None:
    """Report each group of values with the same rows. One, best a label, is searched."""
    columns, bins, sizes, wanted, n_common = values
    n_different = sizes[wanted, None] + sizes - 2 * n_common
    are_same = n_different <= (1 - _SAME_ROWS) * np.minimum(sizes, sample.bins.shape[1] - sizes)
    for group in components(_new_pairs(relations, values, are_same)):
        members = list(dict.fromkeys(columns[group].tolist()))
        if not relations.is_new(members[0], members[1]):  # an earlier group has related them
            continue
        facts = (_in_words(relations, sample, columns[i], bins[i]) for i in group)
        relations.record("shared value", f"{listed(facts)} are the same rows", members, members)
        if not relations.targets:
            kept = min(group, key=lambda i: (not relations.columns[columns[i]].attribute.labels, i))
            relations.repeated_values += [(columns[i], bins[i]) for i in group if i != kept]


def _record_implied_zeros(relations: Relations, sample: Sample, values: _Values) -> None:
    """Report each zero that a label or another zero brings, as "no basement" does an area of 0."""
    columns, bins, sizes, _, n_common = values
    is_zero = np.array(
        [_is_zero(relations, sample, c, b) for c, b in zip(columns, bins, strict=True)], bool
    )
    n_causes = sizes[:, None]
    n_expected = n_causes * (1 - sizes / sample.bins.shape[1])  # exceptions, if they were unrelated
    implies = (n_causes - n_common <= _MOST_EXCEPTIONS * n_expected) & is_zero
    implies &= n_expected >= _FEWEST_EXPECTED
    # From a zero, the implied one may not be nearly everywhere. A label must have most of its rows.
    implies &= np.where(is_zero[:, None], n_expected >= n_causes / 5, 2 * n_common > sizes)
    implied = defaultdict(list)
    for cause, zero in _new_pairs(relations, values, implies):
        implied[cause].append(zero)
    for cause, zeros in implied.items():
        if those := [c for c in columns[zeros].tolist() if relations.is_new(columns[cause], c)]:
            fact = _in_words(relations, sample, columns[cause], bins[cause])
            text = f"where {fact}, {relations.name(*those)} {'is' if len(those) == 1 else 'are'} 0"
            relations.record("shared value", text, [columns[cause]], those)


def _new_pairs(
    relations: Relations, values: _Values, is_related: np.ndarray
) -> list[tuple[int, int]]:
    """List the related values whose columns have no finding between them yet."""
    columns = values.columns.tolist()
    pairs = ((int(values.wanted[i]), j) for i, j in np.argwhere(is_related).tolist())
    return [(i, j) for i, j in pairs if relations.is_new(columns[i], columns[j])]


@kernel
def _n_common(bitmaps: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    counts = np.empty((len(wanted), len(bitmaps)), np.int32)
    for i, value in enumerate(wanted):
        for other in range(len(bitmaps)):
            counts[i, other] = count_common(bitmaps[value], bitmaps[other])
    return counts


def _common_bins(sample: Sample, column: int) -> list[int]:
    """List a column's commonest labels, or a number's commonest value and its least."""
    cuts = sample.cuts[column]
    sizes = np.bincount(sample.bins[column], minlength=cuts.n_bins + 1)[:-1]
    is_few = cuts.n_labels or cuts.n_bins == 2
    if is_few:
        bins = list(range(min(cuts.n_labels or 2, _MOST_LABELS)))
    else:
        bins = sorted({0, int(sizes.argmax())})
    is_common = (sizes >= _FEWEST_ROWS) & (sizes <= sample.bins.shape[1] - _FEWEST_ROWS)
    if not is_few:
        is_common &= (sizes >= _LEAST_SHARE * sizes.sum()) | (cuts.smallest == 0)
    return [b for b in bins if is_common[b] and cuts.smallest[b] == cuts.largest[b]]


def _is_zero(relations: Relations, sample: Sample, column: int, value_bin: int) -> bool:
    is_amount = relations.columns[column].attribute.kind in ("integer", "real")
    return is_amount and sample.n_bins[column] > 2 and sample.cuts[column].smallest[value_bin] == 0


def _in_words(relations: Relations, sample: Sample, column: int, value_bin: int) -> str:
    named, value = relations.columns[column], sample.cuts[column].smallest[value_bin]
    if named.part == MISSING or named.is_flag:
        return (
            f"{named.attribute.name} is {'filled' if bool(value) == named.is_flag else 'missing'}"
        )
    return f"{named.name} = {named.attribute.show(value)}"
