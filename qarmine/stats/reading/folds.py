"""The folds and seeds in a table from elsewhere, which must not pass for datasets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import nan

import numpy as np

from qarmine.stats.inference.scores import Folds
from qarmine.stats.study import mean

UNNAMED_DATASET = "unnamed"
# A list of over ten folds is often one of repeated or random splits, which hold out larger parts.
_LEAST_TEST_SHARE = 0.1
_IN_A_NAME = {
    "fold": re.compile(r"(?i)(?<![a-z])(fold|split|partition)[\W_]{0,2}\d+|\d+(tra|tst)\b"),
    "seed": re.compile(r"(?i)(?<![a-z])seed[\W_]{0,2}\d+"),
}

Names = dict[str, list[str]]  # a table's cells in the column of each role, such as "dataset"
ValuesByRun = Mapping[tuple[str, str | None, str], Sequence[float]]  # by algorithm, seed and fold


def roles_in_names(names: Sequence[str]) -> list[str]:
    """List what several of the datasets' names hold, as `iris-fold2` holds a "fold"."""
    distinct = set(names)
    return [
        role
        for role, pattern in _IN_A_NAME.items()
        if sum(bool(pattern.search(name)) for name in distinct) > 1
    ]


def take_from_names(keys: Names) -> Iterator[str]:
    """Move folds and seeds out of the datasets' names, in place, and yield a note on it."""
    for role in roles_in_names(keys["dataset"]):
        pattern, names = _IN_A_NAME[role], keys["dataset"]
        found = [match[0] if (match := pattern.search(name)) else "" for name in names]
        given = keys.get(role, [""] * len(names))
        keys[role] = [f"{own} {other}".strip() for own, other in zip(found, given, strict=True)]
        keys["dataset"] = [pattern.sub("", n).strip(" -_.,/()[]") or UNNAMED_DATASET for n in names]
        example = next(name for name, own in zip(names, found, strict=True) if own)
        yield f"Names such as {example!r} are taken for {role}s, and not for separate datasets."


def as_folds(
    cells: ValuesByRun, algorithms: Sequence[str], test_share: float | None
) -> Folds | None:
    """Arrange one dataset's values by seed and fold; None if it has a single fold.

    Where the algorithms' seeds differ, each fold's values are not paired by seed but averaged.
    """
    folds = list(dict.fromkeys(fold for _, _, fold in cells))
    seeds = list(dict.fromkeys(seed for _, seed, _ in cells))
    if len(folds) < 2:
        return None
    values = np.array(
        [[[mean(cells.get((a, s, f), [nan])) for f in folds] for s in seeds] for a in algorithms]
    )
    if np.isnan(values).any():
        values = np.apply_along_axis(mean, 1, values)[:, None]
    share = test_share or max(1 / len(folds), _LEAST_TEST_SHARE)
    return Folds(dict(zip(algorithms, values, strict=True)), share)
