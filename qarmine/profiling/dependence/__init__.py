"""Rows that are not independent: duplicates, groups that share a key, and series.

A test on such rows claims too much. Its *design effect* is the factor by which it does: so many
rows count as one. `find_dependence` finds a table's sources of dependence, and `effect` measures
what they cost one rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.profiling.dependence.columns import (
    FEW_VALUES,
    FEWEST_ROWS,
    MOST_KEYS,
    compared_columns,
)
from qarmine.profiling.dependence.duplicates import find_duplicates, hash_rows, is_written_out
from qarmine.profiling.dependence.effect import Source, effects_of
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.keys import Key, find_keys, groups_by
from qarmine.profiling.dependence.series import find_series
from qarmine.profiling.dependence.side import Side

_SMALL_UNIT = 20  # rows, on average; a larger group may be a finding in itself
_NOTICEABLE = 1.1  # a smaller design effect is not worth a note


@dataclass
class Dependence:
    """The sources of dependence in a table.

    `keys` are the columns by which its rows fall into many groups, and `found_keys` has those of
    few as well. The `units` only name small groups, so a rule on one says nothing of other rows.
    `groups` are the sources that are plainly groups: duplicates, or those of one of the `keys`.
    `reason` says in plain words what caused the latest design effect, if there was one.
    """

    sources: list[Source] = field(default_factory=list)
    keys: set[int] = field(default_factory=set)
    units: set[int] = field(default_factory=set)
    found_keys: list[Key] = field(default_factory=list)
    groups: tuple[Groups, ...] = ()
    reason: str = ""
    _effects: list[float] = field(default_factory=list)  # of every test so far
    _worst: dict[Source, float] = field(default_factory=dict)  # largest effects, the worst first

    def design_effect(self, rows: np.ndarray, first: Side, second: Side) -> float:
        """Give the largest design effect on a test of two sides, among the rows marked."""
        # Rounded, so that the last bits of a sum decide no test.
        effects = [round(own, 2) for own in effects_of(self.sources, rows, first, second)]
        for source, effect in zip(self.sources, effects, strict=True):
            self._worst[source] = max(self._worst.get(source, 1.0), effect)
        self._worst = dict(sorted(self._worst.items(), key=lambda item: -item[1]))
        self._effects.append(max([1.0, *effects]))
        is_inflated = self._effects[-1] > 1
        self.reason = self.sources[effects.index(max(effects))].reason if is_inflated else ""
        return self._effects[-1]

    def describe(self, reported: np.ndarray) -> str:
        """Write a note on the dependence that was found, or "" if it is slight.

        The note gives the largest of the `reported` rules' design effects. With no such rules, it
        gives the median over all the tests.
        """
        causes = [own.text for own, effect in self._worst.items() if effect >= _NOTICEABLE]
        if not causes:
            return ""
        found = f"rows are not independent: {', and '.join(causes[:2])}"
        cost = float(np.max(reported) if len(reported) else np.median(self._effects))
        if cost < _NOTICEABLE:
            return f"{found}; the tests allow for that"
        return f"{found}; the tests count up to {cost:,.{int(cost < 10)}f} rows as one"


def find_dependence(
    dataset: Dataset, columns: Sequence[int], group: str | None = None
) -> Dependence:
    """Look for dependence in some columns of a table. `group` names a key outright."""
    found = Dependence() if group is None else _named_group(dataset, group)
    is_independent = dataset.has_independent_rows or all(map(is_item, dataset.attributes))
    if is_independent or dataset.n_rows < FEWEST_ROWS:
        return found
    columns = sorted(columns, key=lambda column: dataset.attributes[column].name)
    compared = distinct = compared_columns(dataset, columns)
    if len(compared.positions) < 2:
        return found

    hashes = hash_rows(dataset, columns)
    if copies := find_duplicates(dataset, columns, hashes):  # they would pass for groups and series
        firsts = np.sort(np.unique(copies.numbers, return_index=True)[1])
        distinct = compared._replace(dataset=dataset.take_rows(firsts))
        found.sources.append(copies)
        found.groups += (copies,)

    keys = found.found_keys = find_keys([c for c in columns if c not in found.keys], distinct)
    found.keys |= {key.column for key in keys if key.n_values >= FEW_VALUES}
    fewest = distinct.dataset.n_rows / _SMALL_UNIT
    found.units |= {key.column for key in keys if key.is_identifier and key.n_values >= fewest}
    # A rule has two sides, and labels cost nothing to a rule that tests them.
    is_label = [attribute.kind == "nominal" for attribute in dataset.attributes]
    costly = [key.column for key in keys if len(key.correlations) > is_label[key.column]]
    for column in costly[:MOST_KEYS]:
        groups = groups_by(dataset, column, is_in_rules=column not in found.units)
        found.sources.append(groups)
        found.groups += (groups,) if column in found.keys else ()

    names = [key.column for key in keys]
    series = find_series(distinct, names, bool(copies) or not is_written_out(hashes))
    # The order of a series must list the rows of the whole table.
    found.sources += find_series(compared, names, True) if series and copies else series
    return found


def _named_group(dataset: Dataset, group: str) -> Dependence:
    key = dataset.position(group)
    cells = dataset.cells(key)
    if np.nanmin(cells, initial=np.inf) >= np.nanmax(cells, initial=-np.inf):
        problem = f"the group {group!r} is the same in every row"
        remedy = "name the column that tells the units apart"
        raise InputError(problem, place=dataset.name, remedy=remedy)
    groups = groups_by(dataset, key)
    return Dependence([groups], keys={key}, units={key}, groups=(groups,))
