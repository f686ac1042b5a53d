"""A table with a row for each dataset and a column for each algorithm."""

import re
from collections import Counter

import numpy as np

from qarmine.data import arrow
from qarmine.errors import InputError
from qarmine.measures import Direction, Measure
from qarmine.stats.inference.scores import Scores
from qarmine.stats.reading.cells import (
    LAYOUT,
    NUMBER_THEM,
    UNNAMED,
    RawTable,
    decimals_of,
    is_summary,
)
from qarmine.wording import listed

_NAMES_DATASETS = re.compile(
    rf"(?i){UNNAMED}|#|no\.?|id|name|(data|problem|instance|func|sample|task|case|bench).*"
)


def read(raw: RawTable, better: Direction | None) -> Scores:
    """Read the scores, skipping columns of remarks, and rows and columns that sum up the others."""
    datasets, names = _dataset_names(raw), raw.names
    rows = [row for row, name in enumerate(datasets) if not is_summary(name)]
    remarks = [names[c] for c in range(1, len(names)) if not raw.are_numbers(c).any()]
    summaries = list(filter(is_summary, [*datasets, *names[1:]]))
    columns = [c for c in range(1, len(names)) if names[c] not in (*remarks, *summaries)]
    if len(columns) < 2 or not rows:
        raise InputError("there are not two algorithms to compare", place=raw.source, remedy=LAYOUT)
    if remarks:
        raw.notes.append(f"Skipped, as a column without any number: {listed(remarks)}.")
    if summaries:
        raw.notes.append(
            f"Skipped, as a summary of the other rows or columns: {listed(summaries)}."
        )
    if better is None:
        raw.notes.append("Higher values are taken to be better; if not, give --better lower.")
    values = raw.numbers(rows, columns)
    return Scores(
        Measure("score", "score", "Score", better or "higher", decimals_of(values)),
        [datasets[row] for row in rows],
        [names[column] for column in columns],
        values,
        no_rules=np.zeros(values.shape, dtype=bool),
    )


def has_numbers_for_names(raw: RawTable) -> bool:
    """Whether a first row of numbers names algorithms, and is not the first dataset's scores."""
    corner, *names = raw.names
    if corner == UNNAMED or (_NAMES_DATASETS.fullmatch(corner) and not re.search(r"\d", corner)):
        return True
    are_counted = names == [str(n) for n in range(1, len(names) + 1)]
    return are_counted and not any(arrow.matches(c, r"-?\d+").all() for c in raw.table.columns)


def _dataset_names(raw: RawTable) -> list[str]:
    heading, names = raw.names[0], raw.labels(0, "dataset")
    if raw.are_numbers(0).all() and not _NAMES_DATASETS.fullmatch(heading):
        raise InputError(
            f"the first column, {heading!r}, holds numbers",
            place=raw.source,
            remedy="head it 'fold' if they number the splits of one dataset, or 'dataset' if they "
            "name datasets that share no rows; before scores, put a column of names",
        )
    name, n_rows = Counter(names).most_common(1)[0]
    if n_rows > 1:
        raise InputError(
            f"dataset {name!r} has {n_rows} rows",
            place=raw.source,
            remedy=NUMBER_THEM,
        )
    return names
