"""Columns in the same units, compared cell by cell: repeats, lags, parts and means of groups."""

import numpy as np

from qarmine.core.compile import kernel
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import ENOUGH, FEW, NEARLY, Sample, is_absent, products

# A whole is *touched* by its part if the least tenth of the gaps between them is under a quarter of
# their median. Two numbers that merely differ in size keep their distance.
_LEAST_GAPS, _TOUCHING = 0.1, 0.25


def find_repeats(relations: Relations, sample: Sample, columns: np.ndarray) -> None:
    """Record the lags, the columns that are often equal, and those that count up together."""
    columns = relations.kept(columns[sample.n_values[columns] > 2], only_whole=True)
    cells, earlier = _comparable(relations, sample, columns)
    # A column's commonest value, such as 0, is too easily matched to be evidence.
    commonest = [sample.cuts[column].sizes.argmax() for column in columns]
    telling = np.where(np.equal(sample.bins[columns].T, commonest), np.nan, cells)
    n_pairs, _, equal, _, equal_by_chance = _compare_with_chance(telling, cells)
    n_lagged, _, equal_to_earlier = _compare(telling, earlier)

    n_unequal = n_lagged * (1 - equal / np.maximum(n_pairs, 1))
    is_lag = is_absent(n_lagged - equal_to_earlier, n_unequal, NEARLY)
    for lag, column in relations.new_pairs(columns, is_lag):
        text = f"{relations.name(lag)} is {relations.name(column)} of the row before"
        relations.report("lag", text, [lag, column])
        relations.join([lag, column])

    is_repeat = (equal >= ENOUGH) & (2 * (n_pairs - equal) <= n_pairs - equal_by_chance)
    is_repeat &= sample.n_values[columns, None] > FEW
    for first, second in relations.new_pairs(columns, is_repeat):
        text = f"{relations.name(first)} often equals {relations.name(second)}"
        relations.record("near copy", text, [first], [second])

    # In a panel, the year and a person's age both go up by 1, until the next person's rows begin.
    goes_up = (cells - 1 == earlier).T
    n_both = products(goes_up, goes_up)
    n_either = n_both.diagonal() + n_both.diagonal()[:, None] - n_both
    is_counter = is_absent(n_either - n_both, n_either, NEARLY)
    for first, second in relations.new_pairs(columns, is_counter):
        text = f"{relations.name(first, second)} count up together from row to row"
        relations.record("counter", text, [first], [second])


def find_parts(relations: Relations, sample: Sample, columns: np.ndarray) -> None:
    """Record a number that is held down by another, as a part is by its whole."""
    is_number = sample.is_ordered & (sample.n_values > 2)
    columns = relations.kept(columns[is_number[columns]], only_whole=True)
    cells = np.ascontiguousarray(sample.cells[columns].T)
    _, above, _, above_by_chance, _ = _compare_with_chance(cells, cells)
    for part, whole in relations.new_pairs(columns, is_absent(above, above_by_chance)):
        if _touches(sample.cells[part], sample.cells[whole]):
            text = f"{relations.name(part)} never exceeds {relations.name(whole)}"
            relations.record("part", text, [part], [whole])


def _compare_with_chance(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Give the counts of `_compare`, and its last two again as unrelated rows would give them."""
    seen = _compare(first, second)
    n_pairs, *shifted = _compare(first, np.roll(second, 1, axis=0))
    return [*seen, *(shifted * (seen[0] / np.maximum(n_pairs, 1)))]


def _comparable(
    relations: Relations, sample: Sample, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the sample's cells, and those of the rows before them, in the shape (rows, columns).

    Labels that read the same get the same number, and one that no measurement is likely to have.
    """
    codes: dict[str, float] = {}
    cells = np.empty((2, len(sample.rows), len(columns)))
    for i, column in enumerate(columns.tolist()):
        feature = relations.columns[column]
        own = np.array([sample.cells[column], feature.numbers(sample.rows - 1)])
        if labels := feature.attribute.labels:
            present, places = np.unique(np.fmin(own, len(labels)).astype(int), return_inverse=True)
            known = [labels[k] for k in present.tolist() if k < len(labels)]
            numbers = [codes.setdefault(label, np.pi * (1 + len(codes))) for label in known]
            own = np.append(numbers, np.nan)[places].reshape(own.shape)
        cells[:, :, i] = own
    return cells[0], cells[1]


def _touches(part: np.ndarray, whole: np.ndarray) -> bool:
    """Say whether the whole holds the part down, so that their values crowd against each other."""
    is_known = (np.abs(part) > 0) & ~np.isnan(whole)
    part, whole = part[is_known] / 2, whole[is_known] / 2  # halves, because a sum can overflow
    gaps = np.sort((whole - part) / (np.abs(whole) + np.abs(part)))
    return len(gaps) > 0 and gaps[int(_LEAST_GAPS * len(gaps))] <= _TOUCHING * gaps[len(gaps) // 2]


def find_group_means(
    relations: Relations, sample: Sample, columns: np.ndarray, alike: np.ndarray, bins: np.ndarray
) -> None:
    """Record a column that is another's mean among the rows that share its value, in all rows."""
    is_number = sample.is_amount & (sample.n_values > FEW) & sample.is_filled.any(axis=1)
    numbers = np.union1d(columns, list(relations.left_out)).astype(int)  # a logarithm has means too
    numbers = numbers[is_number[numbers]]
    with np.errstate(all="ignore"):
        centres, spreads = (each(sample.cells[numbers], axis=1) for each in (np.nanmean, np.nanstd))
        is_like = np.abs(centres - centres[:, None]) < NEARLY * spreads
    likeness = alike[np.ix_(numbers, numbers)] * (is_like & (spreads > spreads[:, None]))
    for mean, row in zip(numbers.tolist(), likeness, strict=True):
        column, n_groups = int(numbers[row.argmax()]), sample.n_values[mean]
        is_new = not relations.barred_from(mean)[column]
        if is_new and row.max() > NEARLY and 2 * n_groups <= bins.shape[1]:
            errors = relations.columns[column].numbers() - relations.columns[mean].numbers()
            groups, errors = bins[mean][~np.isnan(errors)], errors[~np.isnan(errors)]
            sizes = np.bincount(groups)
            between = np.square(np.bincount(groups, errors)[sizes > 0]) / sizes[sizes > 0]
            if between.mean() < NEARLY * np.square(errors).mean():  # by chance these are equal
                text = f"{relations.name(mean)} is the mean of {relations.name(column)} in a group"
                relations.record("mean", text, [mean], [column])


@kernel
def _compare(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count the rows in which a column of `first` and one of `second` are filled, above, equal.

    Both have the shape (rows, columns), and the result (3, columns, columns).
    """
    counts = np.zeros((3, first.shape[1], second.shape[1]), np.int32)
    for row in range(len(first)):
        others = second[row]
        for column, value in enumerate(first[row]):
            if value == value:
                filled, above, equal = counts[0, column], counts[1, column], counts[2, column]
                for other in range(len(others)):
                    filled[other] += others[other] == others[other]
                    above[other] += value > others[other]
                    equal[other] += value == others[other]
    return counts
