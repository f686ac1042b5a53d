"""Numbers that are sums or products of a few others, wherever in the table the total stands.

A formula is found by least squares on the columns' correlations. A product is a sum of logarithms.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import Sample, products

# The share of a column's variance that is left unexplained:
_EXACTLY = 0.001  # by an exact formula
_NEARLY = 0.02  # by any formula that is reported, without a target
_MOSTLY = 0.2  # by the earlier columns, for a formula with this one to be looked for

_NEEDED = 4  # without any one of its terms, a formula must leave so many times as much
_OPPOSED = -0.2  # the correlation below which one part seems to be the rest of another
_EQUAL_WEIGHTS = 0.1  # weights that differ by less than this share make a plain sum
_MOST_TERMS = 12
_MOST_COLUMNS = 300
_ROWS_PER_COLUMN = 5  # that must be filled in all the columns tried ...
_FILLED_PART = 5  # ... as must one in so many of the sample's rows


class _Formula(NamedTuple):
    """Columns whose cells, or their logarithms, add up to a constant when weighted."""

    is_exact: bool
    kind: str
    columns: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray


def find_formulas(relations: Relations, sample: Sample) -> None:
    """Record the sums and the products, exact ones first."""
    is_plain = np.array(
        [c.part is None and (c.attribute.kind != "nominal" or c.is_flag) for c in relations.columns]
    )
    logs = np.log(np.where(sample.cells > 0, sample.cells, np.nan))
    slack = _EXACTLY if relations.targets else _NEARLY
    found: list[_Formula] = []
    for kind, cells, is_fit in (
        ("sum", sample.cells, is_plain),
        ("product", logs, is_plain & (sample.n_bins > 2)),
    ):
        wanted, columns = relations.to_compare(is_fit)
        columns, rows = _filled_part(cells, columns[:_MOST_COLUMNS])
        if len(wanted) and len(columns) > 2:
            found += _formulas(kind, columns, cells[columns][:, rows], slack)
    for formula in sorted(found, key=lambda each: not each.is_exact):
        if any(relations.is_new(*pair) for pair in combinations(formula.columns.tolist(), 2)):
            _record(relations, formula)


def _filled_part(cells: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Choose columns, the fullest first, while enough rows are filled in all of them."""
    is_filled = ~np.isnan(cells)
    rows = np.ones(cells.shape[1], bool)
    kept: list[int] = []
    for column in sorted(columns.tolist(), key=lambda c: -is_filled[c].sum()):
        n_needed = max(_ROWS_PER_COLUMN * (len(kept) + 1), len(rows) / _FILLED_PART)
        if (rows & is_filled[column]).sum() >= n_needed:
            rows &= is_filled[column]
            kept.append(column)
    return np.array(sorted(kept), np.int64), rows


def _formulas(
    kind: str, columns: np.ndarray, cells: np.ndarray, slack: float
) -> Iterator[_Formula]:
    """Yield a formula for each column that the earlier ones explain, but for the share `slack`."""
    scales = np.maximum(np.abs(cells).max(axis=1), 1e-300)
    cells = cells / scales[:, None]
    cells -= cells.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(cells, axis=1)
    cells /= np.maximum(lengths, 1e-12)[:, None]
    matrix = products(cells, cells)  # of correlations

    basis: list[int] = []  # the columns so far that are in no formula with earlier ones
    left = matrix.copy()  # the covariances that the basis leaves unexplained
    for column in np.flatnonzero(lengths > 1e-9).tolist():
        terms = None
        if left[column, column] < _MOSTLY:
            terms = _fewest_terms(matrix, [*basis, column], slack)
        if terms is not None and len(terms) > 2:
            errors, inverse = _errors(matrix, terms)
            units = scales[terms].min() / scales[terms]
            yield _Formula(
                is_exact=errors.min() <= _EXACTLY,
                kind=kind,
                columns=columns[terms],
                weights=inverse[errors.argmin()] / lengths[terms] * units,
                correlations=matrix[np.ix_(terms, terms)],
            )
        elif left[column, column] > _EXACTLY:
            left -= np.outer(left[column], left[column]) / left[column, column]
            basis.append(column)


def _errors(matrix: np.ndarray, terms: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Give the share of each term that the others leave unexplained, and their matrix's inverse."""
    inverse = np.linalg.inv(matrix[np.ix_(terms, terms)] + 1e-8 * np.eye(len(terms)))
    return (1 / inverse.diagonal()).round(10), inverse


def _fewest_terms(matrix: np.ndarray, terms: list[int], slack: float) -> list[int] | None:
    """Find the fewest of these terms that make a formula with the last one, if any do."""
    errors, inverse = _errors(matrix, terms)
    # The last term may be a small part of a total. So the formula is for the best explained of the
    # terms that weigh at least half as much in it.
    total = int(np.where(np.abs(inverse[-1]) * errors[-1] > 0.5, errors, np.inf).argmin())
    error = errors[total]
    if error > slack:
        return None
    allowed = min(slack, max(_NEEDED * error, _EXACTLY / 10))
    is_kept = np.ones(len(terms), bool)
    while True:  # drop the term without which the total's error would be least
        with np.errstate(all="ignore"):
            without = 1 / (inverse[total, total] - inverse[total] ** 2 / inverse.diagonal())
        without[~is_kept | ~(without > 0)] = without[total] = np.inf
        dropped = int(without.round(8).argmin())
        if without[dropped] > allowed:
            break
        inverse = inverse - np.outer(inverse[dropped], inverse[dropped]) / inverse[dropped, dropped]
        is_kept[dropped] = False
    kept = np.compress(is_kept, terms).tolist()
    needs_each = without.min() >= _NEEDED * error or error <= _EXACTLY
    return kept if is_kept[-1] and needs_each and len(kept) <= _MOST_TERMS + 1 else None


def _record(relations: Relations, formula: _Formula) -> None:
    """Report a formula, and bar the rules between its total and its parts."""
    is_exact, kind, columns, weights, correlations = formula
    about = "" if is_exact else "about "
    is_part = weights * np.median(np.sign(weights)) >= 0  # the parts have the commoner sign
    totals, parts = columns[~is_part].tolist(), columns[is_part].tolist()
    if len(totals) != 1:
        has_one_sign = np.ptp(np.sign(weights)) == 0
        relation = f"have {about}a constant {kind}" if has_one_sign else f"are tied by a {kind}"
        text = f"{relations.name(*parts, *totals)} {relation}"
        relations.record(kind, text, columns.tolist(), columns.tolist())
        return
    is_plain = np.ptp(np.abs(weights)) < _EQUAL_WEIGHTS * np.abs(weights).max()
    name = f"the {kind}" if is_plain else f"a weighted {kind}"
    text = f"{relations.name(*totals)} is {about}{name} of {relations.name(*parts)}"
    relations.record(kind, text, totals, parts)
    # Parts may have rules between them, unless one seems to be the rest of another.
    for first, second in columns[np.argwhere(correlations < _OPPOSED)].tolist():
        relations.bar([first], [second])
        if first in relations.targets and second not in relations.targets:
            relations.left_out.add(second)
