"""Numbers that are copies or near copies of each other."""

import numpy as np

from qarmine.data.parts import MISSING
from qarmine.profiling.structure.relations import Relations, components, listed
from qarmine.profiling.structure.sample import Sample, correlations

# The least rank correlation:
_MONOTONE = 0.9995  # of a copy
_NEAR = 0.9  # of a near copy
_NEAR_TARGET = 0.98  # of a near copy of the target
_NEAR_IF_TWO_VALUES = 0.95
_NEAR_IF_FEW_VALUES = 0.97
_NEAR_WITHOUT_OUTLIERS = 0.96
_ALIKE = 0.75  # between any two of a family that is linked by near copies
STEPS_ALIKE = 0.3  # between the steps of two series, since unrelated trends correlate too

_FEW_VALUES = 5
_FEWEST_ODD_ROWS = 8  # that differ from a column's commonest value
_OUTLIERS = 0.05  # the share of the rows that may be set aside, ...
_MOST_TIED = 0.25  # ... unless one value has more than this share
_MOST_DOUBTFUL = 500  # the pairs of columns for which that is tried


def find_near_copies(relations: Relations, sample: Sample) -> None:
    """Record the numbers whose ranks agree: first the copies, and then the near copies."""
    n_odd = [len(bins) - np.bincount(bins).max() for bins in sample.bins]
    wanted, others = relations.to_compare(sample.is_number & (np.array(n_odd) >= _FEWEST_ODD_ROWS))
    found = np.abs(correlations(sample.ranks, wanted, others, sample.is_filled))
    if sample.steps is not None:
        has_like_steps = np.abs(correlations(sample.steps, wanted, others)) >= STEPS_ALIKE
        found *= (found >= _MONOTONE) | has_like_steps
    if not relations.targets:
        _forgive_outliers(found, sample, wanted)
    sources = [column.source for column in relations.columns]

    def groups(is_close: np.ndarray) -> list[list[int]]:
        pairs = ((int(wanted[i]), int(others[j])) for i, j in np.argwhere(is_close))
        return components(
            (a, b) for a, b in pairs if sources[a] != sources[b] and not {a, b} & relations.left_out
        )

    n_filled = sample.is_filled.sum(axis=1)
    for group in groups((found >= _MONOTONE) & (n_filled[wanted, None] == n_filled[others])):
        _record_copies(relations, sample, group)

    n_values = np.minimum(sample.n_bins[wanted, None], sample.n_bins[others])
    least = np.full(found.shape, _NEAR_TARGET if relations.targets else _NEAR)
    least[n_values < _FEW_VALUES] = _NEAR_IF_FEW_VALUES
    least[n_values == 2] = _NEAR_IF_TWO_VALUES
    for group in groups(found >= least):
        _record_near_copies(relations, sample, group)


def _record_copies(relations: Relations, sample: Sample, group: list[int]) -> None:
    """Keep the target or else the first column of a group, and leave out the others."""
    first, *copies = sorted(group, key=lambda c: (c not in relations.targets, c))
    if copies := [c for c in copies if c not in relations.targets]:
        relations.record("copy", _as_copies(relations, sample, first, copies), copies, [first])
        relations.left_out.update(copies)
        relations.join([first, *copies])


def _record_near_copies(relations: Relations, sample: Sample, group: list[int]) -> None:
    """Make a family of a group, unless it is a chain whose ends are unrelated, like a spectrum."""
    columns = np.array(group)
    signed = correlations(sample.ranks, columns, columns, sample.is_filled)
    within = np.abs(signed)
    if relations.targets or within.min() >= _ALIKE:
        relations.record(
            "near copy", _as_near_copies(relations, sample, group, signed), group, group
        )
        relations.join(group)
        return
    relations.record(
        "near copy", f"{relations.name(*group)} each move with another of them", group, []
    )
    for column, row in zip(group, within, strict=True):
        relations.bar([column], columns[row >= _ALIKE].tolist())


def _as_near_copies(
    relations: Relations, sample: Sample, group: list[int], signed: np.ndarray
) -> str:
    """Put a family in words, given the correlations within it."""
    if all(relations.columns[c].part == MISSING for c in group):
        return _as_blanks(relations, sample, group, "mostly ")
    weakest = f"{min(np.abs(signed).min(), 0.99):.2f}"
    if signed.min() >= 0:
        verb, figure = "move together", weakest if len(group) == 2 else f"{weakest} or more"
    elif len(group) == 2:
        verb, figure = "move against each other", f"-{weakest}"
    else:
        verb, figure = "move with or against each other", f"±{weakest} or stronger"
    return f"{relations.name(*group)} {verb} (rank correlation {figure})"


def _as_copies(relations: Relations, sample: Sample, first: int, copies: list[int]) -> str:
    if all(relations.columns[c].part == MISSING for c in (first, *copies)):
        return _as_blanks(relations, sample, [first, *copies], "")
    verb = "is" if len(copies) == 1 else "are each"
    manner = "monotone " if sample.n_bins[first] > 2 else ""
    return f"{relations.name(*copies)} {verb} a {manner}copy of {relations.name(first)}"


def _as_blanks(relations: Relations, sample: Sample, group: list[int], mostly: str) -> str:
    """Say that some columns are blank in the same rows, or some where the others are filled."""
    columns = np.array(group)
    agrees = correlations(sample.ranks, columns[:1], columns)[0] >= 0

    def subject(members: np.ndarray) -> str:
        names = listed(relations.columns[c].attribute.name for c in members)
        return f"{names} {'is' if len(members) == 1 else 'are'}"

    where = "together" if agrees.all() else f"where {subject(columns[~agrees])} filled"
    return f"{subject(columns[agrees])} {mostly}blank {where}"


def _forgive_outliers(found: np.ndarray, sample: Sample, columns: np.ndarray) -> None:
    """Raise the correlation of two columns that agree but for a few rows, such as past midnight."""
    for i, j in np.argwhere(np.triu((found >= _ALIKE) & (found < _NEAR)))[:_MOST_DOUBTFUL]:
        pair = columns[[i, j]]
        first, second = sample.ranks[pair][:, sample.is_filled[pair].all(axis=0)].astype(float)
        gaps = np.sort(np.square(first - np.sign(first @ second) * second))
        kept = gaps[: len(gaps) - int(_OUTLIERS * len(gaps))]
        tied = max(sample.cuts[c].sizes.max() / sample.cuts[c].sizes.sum() for c in pair)
        allowed = (1 - _NEAR_WITHOUT_OUTLIERS) * (first.var() + second.var())
        if tied <= _MOST_TIED and kept.mean() <= allowed:
            found[i, j] = found[j, i] = _NEAR
