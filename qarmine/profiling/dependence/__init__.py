"""Rows that are not independent: duplicates, groups that share a key, and series.

A test on such rows claims too much. Its *design effect* is the factor by which it does: so many
rows count as one. It is large only if both sides of the rule follow the same grouping or order.
Each side is judged by its residuals given the other. So a side whose rows are alike only because
the rule is true, as in a file sorted by its outcome, costs nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.profiling.dependence.duplicates import find_duplicates
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.keys import find_keys, groups_by
from qarmine.profiling.dependence.likeness import Compared, compared_columns
from qarmine.profiling.dependence.series import find_series
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.dependence.spectrum import Series

_FEWEST_ROWS = 20  # a smaller table is not searched for dependence
_MOSTLY_DISTINCT = 0.9  # below this share of distinct rows, keys and series are sought among those
_NOTICEABLE = 1.1  # a smaller design effect is not worth a note


@dataclass
class Dependence:
    """The sources of dependence in a table.

    `keys` are the columns by which its rows fall into groups. The `units` among them only name
    their group, so that a rule on one would say nothing about other rows. The `weighty_keys` are
    those that were found and could change a test, the weightiest first.
    """

    sources: list[Groups | Series] = field(default_factory=list)
    keys: set[int] = field(default_factory=set)
    units: set[int] = field(default_factory=set)
    weighty_keys: list[int] = field(default_factory=list)
    _effects: list[float] = field(default_factory=list)  # of every test so far
    _worst: dict[str, float] = field(default_factory=dict)  # by source, its largest effect so far

    def design_effect(self, rows: np.ndarray, first: Side, second: Side) -> float:
        """Give the largest design effect on a test of two sides, among the rows marked."""
        effects = [source.design_effect(rows, first, second) for source in self.sources]
        for source, effect in zip(self.sources, effects, strict=True):
            self._worst[source.text] = max(self._worst.get(source.text, 1.0), effect)
        # Rounded, so that the last bits of a sum decide no test.
        self._effects.append(round(max([1.0, *effects]), 2))
        return self._effects[-1]

    def describe(self, reported: np.ndarray) -> str:
        """Write a note on the dependence that was found, or "" if it is slight.

        The note gives the largest of the `reported` rules' design effects. With no such rules, it
        gives the median over all the tests.
        """
        worst = sorted(self._worst, key=lambda text: -self._worst[text])
        causes = [text for text in worst if self._worst[text] >= _NOTICEABLE]
        if not causes:
            return ""
        found = f"rows are not independent: {', and '.join(causes[:2])}"
        cost = float(np.max(reported) if len(reported) else np.median(self._effects))
        if cost < _NOTICEABLE:
            return f"{found}; the tests allow for that"
        decimals = 1 if cost < 10 else 0
        return f"{found}; the tests count up to {cost:,.{decimals}f} rows as one"


def find_dependence(
    dataset: Dataset, columns: Sequence[int], group: str | None = None
) -> Dependence:
    """Look for dependence in some columns of a table. `group` names a key outright."""
    found = Dependence() if group is None else _named_group(dataset, group)
    compared = compared_columns(dataset, columns)
    is_independent = dataset.has_independent_rows or all(map(is_item, dataset.attributes))
    if is_independent or dataset.n_rows < _FEWEST_ROWS or len(compared.positions) < 2:
        return found

    copies = find_duplicates(dataset, columns)
    distinct = _without_copies(compared, copies) if copies else compared
    unnamed = [column for column in columns if column not in found.keys]
    groups, keys, units, weighty = find_keys(dataset, unnamed, distinct)
    series = find_series(distinct)
    if series and distinct is not compared:  # its order must list the rows of the whole table
        series = find_series(compared)
    sources = [*found.sources, *([copies] if copies else []), *groups, *series]
    return Dependence(sources, found.keys | keys, found.units | units, weighty)


def _named_group(dataset: Dataset, group: str) -> Dependence:
    key = dataset.position(group)
    cells = dataset.values[key]
    if np.nanmin(cells, initial=np.inf) >= np.nanmax(cells, initial=-np.inf):
        raise InputError(
            f"the group {group!r} is the same in every row",
            place=dataset.name,
            remedy="name the column that tells the units apart",
        )
    return Dependence([groups_by(dataset, key)], keys={key}, units={key})


def _without_copies(compared: Compared, copies: Groups) -> Compared:
    """Keep each row once if many are copies, which would pass for groups and series too."""
    firsts = np.sort(np.unique(copies.numbers, return_index=True)[1])
    if len(firsts) >= _MOSTLY_DISTINCT * compared.dataset.n_rows:
        return compared
    return compared._replace(dataset=compared.dataset.take_rows(firsts))
