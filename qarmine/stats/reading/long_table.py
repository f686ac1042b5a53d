"""A table with a row for each run: its dataset, its algorithm, any seed or fold, and its values.

Without a column of algorithms, each column of values is one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import isnan, nan
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from qarmine.data import arrow
from qarmine.errors import InputError
from qarmine.measures import CATALOGUE, SECONDS, TESTED, Direction, Measure
from qarmine.measures.further import variants
from qarmine.stats.inference.scores import Scores
from qarmine.stats.reading.cells import (
    LAYOUT,
    NUMBER_THEM,
    UNNAMED,
    RawTable,
    decimals_of,
    is_summary,
)
from qarmine.stats.reading.folds import (
    UNNAMED_DATASET,
    Names,
    as_folds,
    roles_in_names,
    take_from_names,
)
from qarmine.stats.study import grouped, mean
from qarmine.wording import counted, listed

_ENDING = r"s?([\W_]?(name|id|no|number|index))?"
_HEADINGS = {
    "dataset": rf"(data[\W_]?set|data|problem|instance|task|benchmark|function){_ENDING}",
    "algorithm": rf"(algo(rithm)?|alg|method|model|classifier|miner|solver|optimi[sz]er){_ENDING}",
    "seed": rf"((random[\W_])?(seed|state)|run|rep(eat|etition|licate)?|trial|iteration){_ENDING}",
    "fold": rf"((cv[\W_]?)?fold|split|partition){_ENDING}",
    "measure": rf"(measure|metric){_ENDING}",
}
_KNOWN = CATALOGUE | variants()

Roles = dict[str, int]  # the column of each role that the table has, such as "dataset" or "seed"


class _Measurement(NamedTuple):
    """One value of one measure. `no_rules` is known only from a runs.csv."""

    dataset: str
    algorithm: str
    seed: str | None
    fold: str
    value: float
    no_rules: bool


def names_repeats(heading: str) -> bool:
    """Whether a heading is that of a column of seeds or folds."""
    return any(re.fullmatch(_HEADINGS[role], heading, re.I) for role in ("seed", "fold"))


def find_roles(raw: RawTable) -> Roles | None:
    """Find the columns that tell the rows apart, or return None if the table is wide.

    They are known by their headings, or else by what they hold.
    """
    roles: Roles = {}
    for role, pattern in _HEADINGS.items():
        named = (c for c, name in enumerate(raw.names) if re.fullmatch(pattern, name, re.I))
        if (column := next(named, None)) is not None:
            roles[role] = column
    labelled = [c for c in range(len(raw.names)) if raw.has_labels(c)]
    distinct = {c: len(raw.table.columns[c].unique()) for c in (*labelled, *roles.values())}
    if 0 in labelled and distinct[0] == raw.n_rows and "algorithm" not in roles:  # names of rows
        if roles.get("fold") == 0:
            return {"fold": 0}
        return {"dataset": 0} if roles_in_names(raw.labels(0, "dataset")) else None
    # Columns of repeated names fill the roles that no heading has claimed.
    unclaimed = [c for c in labelled if c not in roles.values() and 1 < distinct[c] < raw.n_rows]
    unclaimed.sort(key=lambda column: "data" not in raw.names[column].lower())
    for role in ("dataset", "algorithm"):
        if role not in roles and unclaimed:
            roles[role] = unclaimed.pop(0)
    if "dataset" not in roles:  # a column of scores may belong to an algorithm called Partition
        repeats = [roles[role] for role in ("seed", "fold") if role in roles]
        are_numbered = any(arrow.matches(raw.table.columns[c], r"\d+").all() for c in repeats)
        return roles if are_numbered or 0 in repeats or (repeats and "algorithm" in roles) else None
    if distinct[roles["dataset"]] == raw.n_rows:
        return None
    return roles if roles.keys() & {"seed", "fold", "algorithm"} else None


def read(
    raw: RawTable, roles: Roles, better: Direction | None, test_share: float | None
) -> list[Scores]:
    """Read the scores on each measure, and add notes on how that was done."""
    keys = {role: raw.labels(column, role) for role, column in roles.items()}
    if "dataset" in keys:
        raw.notes += take_from_names(keys)
    _check_repeats(raw, keys)
    raw.notes += _irregularities(keys)
    keys.setdefault("dataset", [UNNAMED_DATASET] * raw.n_rows)
    entries = grouped(_entries(raw, roles, keys))
    datasets = list(dict.fromkeys(e.dataset for own in entries.values() for e in own))
    algorithms = list(dict.fromkeys(e.algorithm for own in entries.values() for e in own))
    if len(algorithms) < 2:
        raise InputError("there are not two algorithms to compare", place=raw.source, remedy=LAYOUT)
    taken = (f"{raw.names[column]!r} for the {role}" for role, column in roles.items())
    raw.notes.append(f"Read as a long table, with {listed(list(taken))}.")
    measures = _measures(raw, entries, better)
    scores = [_scores(measure, entries[measure.key], datasets, algorithms) for measure in measures]
    return [_with_folds(own, entries[own.measure.key], test_share) for own in scores]


def _check_repeats(raw: RawTable, keys: Names) -> None:
    """Refuse a second row for a run. Without a column of seeds, repeats get only a note."""
    seen = set()
    for row, key in enumerate(zip(*keys.values(), strict=True)):
        if key in seen and "seed" in keys:
            place = ", ".join(f"{role} {name}" for role, name in zip(keys, key, strict=True))
            raise InputError(
                f"{place} has a second row",
                place=raw.place(row),
                remedy="remove one, or tell them apart in a column 'fold'",
            )
        seen.add(key)
    if len(seen) < raw.n_rows:
        raw.notes.append(
            f"Rows of the same dataset and algorithm are averaged. To test them too, {NUMBER_THEM}."
        )


def _irregularities(keys: Names) -> Iterator[str]:
    """Yield notes on signs of a misspelled name, which makes a dataset or algorithm more."""
    names = [keys[role] for role in ("dataset", "algorithm") if role in keys]
    spellings = defaultdict(list)
    for role, own in enumerate(names):
        for name in dict.fromkeys(own):
            spellings[role, normalize("NFKC", name).casefold().strip(" .")].append(repr(name))
    if alike := [listed(own) for own in spellings.values() if len(own) > 1]:
        yield f"Taken as different, though spelled nearly alike: {'; '.join(alike)}."
    sizes = Counter(cell for cell in zip(*names, strict=True) if not is_summary(cell[0]))
    if len(set(sizes.values())) > 1:
        *_, (fewest, n) = sizes.most_common()
        most = max(sizes.values())
        yield f"The means are over up to {most} rows, but {n} for {', '.join(fewest)}."


def _entries(raw: RawTable, roles: Roles, keys: Names) -> Iterator[tuple[str, _Measurement]]:
    """Yield each value with the name of its measure."""
    names, datasets = raw.names, keys["dataset"]
    rows = [row for row, name in enumerate(datasets) if not is_summary(name)]
    columns = [c for c in range(len(names)) if c not in roles.values() and names[c] != UNNAMED]
    empty = np.zeros(len(rows), dtype=bool)
    if {"status", "rules", "digest"} <= set(names):  # a runs.csv away from its folder
        columns = [names.index(key) for key in TESTED if key in names]
        empty = raw.numbers(rows, [names.index("rules")])[:, 0] == 0
    numeric = [c for c in columns if raw.are_numbers(c).any()]
    if len(numeric) > 1:  # alone, a column called Mean is the value
        numeric = [c for c in numeric if not is_summary(names[c])] or numeric[:1]
    skipped = [*dict.fromkeys(filter(is_summary, datasets))]
    if skipped := skipped + [names[c] for c in columns if c not in numeric]:
        raw.notes.append(f"Skipped, as a summary or without any number: {listed(skipped)}.")
    n_blank = 0
    for column in numeric:
        values, name = raw.numbers(rows, [column])[:, 0], names[column]
        n_blank += int(np.count_nonzero(np.isnan(values) & ~empty))
        for row, value, no_rules in zip(rows, values.tolist(), empty.tolist(), strict=True):
            if "algorithm" in keys:
                algorithm, measure = keys["algorithm"][row], name
            else:
                algorithm, measure = name, "score"
            if "measure" in keys:
                has_several_values = len(numeric) > 1 and "algorithm" in keys
                measure = keys["measure"][row] + (f" {name}" if has_several_values else "")
            seed = keys["seed"][row] if "seed" in keys else None
            fold = keys["fold"][row] if "fold" in keys else ""
            tested = nan if no_rules and measure == SECONDS.key else value
            yield measure, _Measurement(datasets[row], algorithm, seed, fold, tested, no_rules)
    if n_blank:
        raw.notes.append(
            f"Means are over the rows with a value: {counted(n_blank, 'cell')} had none."
        )


def _measures(
    raw: RawTable, entries: dict[str, list[_Measurement]], better: Direction | None
) -> list[Measure]:
    """Give each name its measure. qarmine's own keep their direction, unless there is only one."""
    measures, foreign = [], []
    for name, own in entries.items():
        values = np.array([entry.value for entry in own])
        known = _KNOWN.get(name)
        # An unbounded measure is tested by its logarithm, so negative values are of something else.
        if known is None or known.better is None or (known.unbounded and (values < 0).any()):
            measures.append(Measure(name, name, name, better or "higher", decimals_of(values)))
            foreign.append(name)
        else:
            measures.append(
                replace(known, better=better) if better and len(entries) == 1 else known
            )
    if foreign and better is None:
        raw.notes.append(
            f"Higher values of {listed(foreign)} are taken to be better; if not, give --better "
            "lower."
        )
    return measures


def _scores(
    measure: Measure, entries: list[_Measurement], datasets: list[str], algorithms: list[str]
) -> Scores:
    """Average the folds of each seed, and then the seeds."""
    known = (entry for entry in entries if entry.no_rules or not isnan(entry.value))
    cells = grouped(((entry.dataset, entry.algorithm), entry) for entry in known)
    seeds = {
        cell: list(map(mean, grouped((entry.seed, entry.value) for entry in own).values()))
        for cell, own in cells.items()
    }
    without_rules = {cell for cell, own in cells.items() if all(entry.no_rules for entry in own)}
    values = np.array([[mean(seeds.get((d, a), [nan])) for a in algorithms] for d in datasets])
    no_rules = np.array([[(d, a) in without_rules for a in algorithms] for d in datasets])
    return Scores(measure, datasets, algorithms, values, no_rules, seeds)


def _with_folds(scores: Scores, entries: list[_Measurement], test_share: float | None) -> Scores:
    """Add each fold's values, unless the measure is one that qarmine takes on the searched rows."""
    if scores.measure.key in _KNOWN and not scores.measure.held_out:
        return scores
    by_dataset = grouped((e.dataset, ((e.algorithm, e.seed, e.fold), e.value)) for e in entries)
    folds = {
        name: as_folds(grouped(values), scores.algorithms, test_share)
        for name, values in by_dataset.items()
    }
    return replace(scores, folds={name: own for name, own in folds.items() if own})
