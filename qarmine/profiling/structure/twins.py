"""Twins: columns whose ranks agree, so that they say the same thing. They form a family."""

from collections.abc import Iterator

import numpy as np

from qarmine.profiling.structure.relations import MOST_NAMED, Relations
from qarmine.profiling.structure.sample import FEW, Sample
from qarmine.wording import listed

# The least rank correlation, of either sign:
COPY = 0.999
_NEAR_COPY = 0.9


def find_copies(relations: Relations, sample: Sample, alike: np.ndarray) -> None:
    """Record the columns that put the same rows in the same order, and keep one of each set."""
    n_filled = sample.is_filled.sum(axis=1)
    is_copy = (np.abs(alike) >= COPY) & (n_filled[:, None] == n_filled)
    is_copy &= 2 * sample.n_values > sample.n_values[:, None]  # or else it is only a band
    for group in _stars(is_copy & is_copy.T, alike):
        if len(group) > 1:
            record_copies(relations, sample, group)


def record_copies(relations: Relations, sample: Sample, group: list[int]) -> None:
    """Keep the plainest of some copies: a whole column, with labels or with the fewest decimals."""

    def intricacy(column: int) -> tuple[bool, int]:
        values = sample.cuts[column].smallest
        fractions = values[:: len(values) // FEW + 1] % 1
        n_digits = np.mean([len(f"{fraction:.4f}".rstrip("0")) for fraction in fractions])
        return bool(relations.columns[column].part), round(n_digits) * sample.is_amount[column]

    first, *copies = sorted(group, key=intricacy)
    if all(map(relations.is_blankness, group)):
        text = _as_blanks(relations, sample, group, "")
    else:
        verb = "is" if len(copies) == 1 else "are each"
        manner = "monotone " if sample.is_amount[group].all() else ""
        text = f"{relations.name(*copies)} {verb} a {manner}copy of {relations.name(first)}"
    relations.report("copy", text, [*copies, first])
    relations.left_out.update(copies)
    relations.join(group)


def find_near_copies(relations: Relations, sample: Sample, alike: np.ndarray) -> None:
    """Record the columns that move together."""
    is_near = np.abs(alike) >= _NEAR_COPY
    is_near[list(relations.left_out)] = is_near[:, list(relations.left_out)] = False
    for group in _stars(is_near, alike):
        near = np.flatnonzero(is_near[group[0]]).tolist()
        if any(relations.is_new(group[0], other) for other in near):
            named = sorted(group if len(group) > 1 else [*group, *near])
            relations.report("near copy", _as_near_copies(relations, sample, named, alike), named)
        relations.join(group)
        if not all(map(relations.is_blankness, group)):  # a column reads better than a blank
            relations.left_out.update(filter(relations.is_blankness, group))
    for column in np.flatnonzero(is_near.any(axis=1)).tolist():
        strangers = is_near[column] & (relations.families != relations.families[column])
        relations.bar([column], np.flatnonzero(strangers).tolist())


def _stars(is_linked: np.ndarray, alike: np.ndarray) -> Iterator[list[int]]:
    """Yield the best linked column with its neighbours, and so on. So a chain is not one group."""
    is_free, linked = np.ones(len(alike), bool), np.flatnonzero(is_linked.any(axis=1))
    strengths = [np.abs(alike[c, is_linked[c]]).sum(dtype=float) for c in linked]
    for centre in linked[np.argsort(np.negative(strengths), kind="stable")].tolist():
        if is_free[centre]:
            group = [centre, *np.flatnonzero(is_linked[centre] & is_free).tolist()]
            is_free[group] = False
            yield sorted(group)


def _as_near_copies(
    relations: Relations, sample: Sample, group: list[int], alike: np.ndarray
) -> str:
    if all(map(relations.is_blankness, group)):
        return _as_blanks(relations, sample, group, "mostly ")
    signed = alike[np.ix_(group, group)]
    weakest = f"{min(np.abs(signed[signed != 0]).min(), 0.99):.2f}"
    if signed.min() >= 0:
        verb, figure = "move together", weakest if len(group) == 2 else f"{weakest} or more"
    elif len(group) == 2:
        verb, figure = "move against each other", f"-{weakest}"
    else:
        verb, figure = "move with or against each other", f"±{weakest} or stronger"
    return f"{relations.name(*group)} {verb} (rank correlation {figure})"


def _as_blanks(relations: Relations, sample: Sample, group: list[int], mostly: str) -> str:
    """Say that some columns are blank in the same rows, or some where the others are filled."""
    columns = np.array(group)
    agrees = 2 * (sample.cells[columns] == sample.cells[group[0]]).mean(axis=1) > 1

    def subject(members: np.ndarray) -> str:
        names = listed((relations.columns[c].attribute.name for c in members), MOST_NAMED)
        return f"{names} {'is' if len(members) == 1 else 'are'}"

    where = "together" if agrees.all() else f"where {subject(columns[~agrees])} filled"
    return f"{subject(columns[agrees])} {mostly}blank {where}"
