"""Numbers that are sums or products of a few others. A product is a sum of logarithms.

Each column is fitted to the others by stepwise least squares. The fit is a formula if it has no
idle member, and is either exact or has the plain weights that a person would write.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qarmine.core import portable
from qarmine.core.compile import kernel, routine
from qarmine.profiling.dependence.statistics import TINY
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import ENOUGH, EXACT, NEARLY, Sample

# Shares of a column's variance that are left unexplained. A plain formula may leave `EXACT`.
_ROUNDING = 0.001  # by a formula with any weights

_NEEDED = 10  # without any one of its members, a formula must leave so many times as much
_MOST_TERMS = 25
_STEPS = 2**20  # to which cells are rounded, so that float64 adds up their products exactly


class _Formula(NamedTuple):
    """Columns whose cells, or their logarithms, add up to a constant when weighted."""

    error: float
    kind: str
    columns: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    has_constant: bool  # whether that constant is clearly not 0

    @property
    def plain_name(self) -> str:
        """What a person would call it, if its weights are those of a sum, product or mean."""
        sizes = np.sort(np.abs(self.weights))
        as_mean = np.append(sizes[:-1], sizes[-1] / (len(sizes) - 1))
        names = {self.kind: sizes} | ({"mean": as_mean} if self.kind == "sum" else {})
        return next((name for name, own in names.items() if np.ptp(own) < NEARLY * own.max()), "")


def find_formulas(relations: Relations, sample: Sample, columns: np.ndarray) -> None:
    """Record the sums and the products: the exact ones first, and of those the shortest."""
    columns = relations.kept(columns[sample.is_ordered[columns]], only_whole=True)
    amounts = columns[sample.n_values[columns] > 2]
    parts: dict[int, set[int]] = {}
    found = [
        formula
        for kind, some, cells in (
            ("sum", columns, sample.cells[columns]),
            ("product", amounts, _logarithms(sample.cells[amounts])),
        )
        for chosen, rows in _filled_blocks(~np.isnan(cells))
        for formula in _formulas(kind, some[chosen], cells[chosen][:, rows])
    ]
    for formula in sorted(found, key=lambda f: (f.error > _ROUNDING, len(f.columns), f.error)):
        _record(relations, formula, parts)
    for total, own in parts.items():  # the parts of a part
        relations.bar([total], [inner for part in own for inner in parts.get(part, ())])


def _filled_blocks(is_filled: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield sets of columns, with the rows that are filled in all, until each has been in one.

    A set grows from one column, and takes the fullest others while half of its rows remain.
    """
    n_filled = is_filled.sum(axis=1)
    is_waiting = n_filled > 2 * ENOUGH
    for seed in np.argsort(-n_filled, kind="stable").tolist():
        if is_waiting[seed]:
            rows, chosen = is_filled[seed], []
            for column in np.argsort(-(is_filled & rows).sum(axis=1), kind="stable").tolist():
                if 2 * np.count_nonzero(fewer := rows & is_filled[column]) >= n_filled[seed]:
                    rows = fewer
                    chosen.append(column)
            is_waiting[chosen] = False
            yield np.sort(chosen), rows


def _formulas(kind: str, columns: np.ndarray, cells: np.ndarray) -> Iterator[_Formula]:
    """Yield the formulas among some columns, whose cells are all filled."""
    firsts, cells = cells[:, 0], cells - cells[:, :1]
    scales = np.abs(cells).max(axis=1)
    columns, firsts, cells, scales = (own[scales > 0] for own in (columns, firsts, cells, scales))
    cells = np.rint(cells / scales[:, None] * _STEPS)
    sums = cells.sum(axis=1)
    matrix = cells @ cells.T - np.outer(sums, sums) / cells.shape[1]
    lengths = np.sqrt(matrix.diagonal())
    matrix /= np.outer(lengths, lengths)  # of correlations
    errors, weights = _fit_each(matrix, min(_MOST_TERMS, cells.shape[1] // 2 - 1))
    for total in np.flatnonzero(errors <= EXACT).tolist():
        terms = np.flatnonzero(weights[total])
        in_units = weights[total, terms] / lengths[terms] * (scales[terms].min() / scales[terms])
        means = firsts[terms] / scales[terms] * _STEPS + sums[terms] / cells.shape[1]
        constant = np.sum(weights[total, terms] / lengths[terms] * means)  # in the total's lengths
        has_constant = bool(abs(constant) * np.sqrt(cells.shape[1]) > NEARLY)
        formula = _Formula(
            errors[total], kind, columns[terms], in_units, matrix[terms][:, terms], has_constant
        )
        if len(terms) > 2 and (formula.error <= _ROUNDING or formula.plain_name):
            yield formula


def _record(relations: Relations, formula: _Formula, parts_of: dict[int, set[int]]) -> None:
    """Report a formula if it is new, and bar the rules between its total and its parts."""
    error, kind, columns, weights, correlations, has_constant = formula
    about = "" if error <= _ROUNDING else "about "
    is_part = weights * np.median(np.sign(weights)) >= 0  # the parts have the commoner sign
    totals, parts = columns[~is_part].tolist(), columns[is_part].tolist()
    if len(totals) != 1:
        if any(relations.is_new(*pair) for pair in combinations(columns.tolist(), 2)):
            is_shared = np.ptp(np.sign(weights)) == 0
            words = f"have {about}a constant {kind}" if is_shared else f"are tied by a {kind}"
            relations.record(kind, f"{relations.name(*columns)} {words}", *[columns.tolist()] * 2)
        return
    if any(relations.is_new(totals[0], part) for part in parts):
        name = f"the {formula.plain_name}" if formula.plain_name else f"a weighted {kind}"
        text = f"{relations.name(*totals)} is {about}{name} of {relations.name(*parts)}"
        if has_constant and formula.plain_name:
            text += ", but for a constant" + " factor" * (kind == "product")
        relations.record(kind, text, totals, parts)
        parts_of.setdefault(totals[0], set()).update(parts)
    # Parts may have rules between them, unless one seems to be the rest of another.
    for first, second in columns[np.argwhere(np.triu(correlations < -NEARLY))].tolist():
        relations.bar([first], [second])


@kernel
def _fit_each(matrix: np.ndarray, most_terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Fit each column to the others, given their correlations: add the best terms, drop the idle.

    Gives the share of each column's variance that is left, and a row of weights for each column in
    which its own is -1. The idle terms of a fit that is no formula are not dropped.
    """
    n, errors, weights = len(matrix), np.ones(len(matrix)), np.zeros(matrix.shape)
    for total in range(n):
        swept = matrix.copy()
        for _ in range(most_terms):  # a term is in the fit if its diagonal entry is negative
            best, gain = -1, max(swept[total, total] / (2 * _MOST_TERMS), TINY)
            for j in range(n):
                left, shared = swept[j, j], swept[total, j]
                if j != total and left > TINY and shared * shared > gain * left:
                    best, gain = j, shared * shared / left
            if best < 0:
                break
            _sweep(swept, best)
        while swept[total, total] <= EXACT:
            idlest, loss = -1, (_NEEDED - 1) * max(swept[total, total], TINY)
            for j in range(n):
                left, shared = swept[j, j], swept[total, j]
                if j != total and left < -TINY and shared * shared < loss * -left:
                    idlest, loss = j, shared * shared / -left
            if idlest < 0:
                break
            _sweep(swept, idlest)
        errors[total] = swept[total, total]
        for j in range(n):
            weights[total, j] = swept[total, j] if swept[j, j] < -TINY else 0
        weights[total, total] = -1
    return errors, weights


@routine
def _sweep(matrix: np.ndarray, k: int) -> None:
    """Take a term into a regression, or out of it again, in place: the sweep operator."""
    pivot, row = matrix[k, k], matrix[k]
    for i in range(len(matrix)):
        if i != k:
            own, factor = matrix[i], matrix[i, k] / pivot
            for j in range(len(own)):
                own[j] -= factor * row[j]
    for i in range(len(matrix)):
        matrix[i, k] = row[i] = row[i] / abs(pivot)
    row[k] = -1 / pivot


@kernel
def _logarithms(cells: np.ndarray) -> np.ndarray:
    """Take logarithms that are the same on every machine, with NaN where there is none."""
    logs = np.empty(cells.shape)
    for i in range(len(cells)):
        for j, value in enumerate(cells[i]):
            logs[i, j] = portable.log(value) if value > 0 else np.nan
    return logs
