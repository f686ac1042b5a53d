"""The record of a table's structure, and the rules that it bars."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from qarmine.data.parts import MISSING
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature

_MOST_NAMED = 6  # columns in one sentence
_MOST_REMEMBERED = 500  # answers of `barred_from`


class Relations:
    """What is known of how some columns follow from each other.

    `target` is a position in the table. Every other column number is a position in `columns`.

    Attributes
    ----------
    findings
        What is reported to the user.
    targets
        The columns that come from the target. If there are any, only their relations are wanted.
    families
        For each column, the first of those that measure the same thing.
    left_out
        The columns that add nothing to others, or that give the target away.
    repeated_values
        A column and one of its bins, for each value that only repeats another column's.
    """

    def __init__(self, columns: list[Feature], target: int | None) -> None:
        self.columns = columns
        self.findings: list[Structure] = []
        self.families = np.arange(len(columns))
        self.left_out: set[int] = set()
        self.repeated_values: list[tuple[int, int]] = []
        self.targets = [c for c, column in enumerate(columns) if column.source == target]
        self._barred: dict[int, set[int]] = defaultdict(set)
        self._remembered: dict[int, np.ndarray] = {}
        self._allowed: list[int] = []
        self._sources = np.array([column.source for column in columns], np.int64)
        self._is_missing_part = np.array([column.part == MISSING for column in columns], bool)

    def barred_from(self, column: int) -> np.ndarray:
        """Mark the columns that may not stand across the arrow from one.

        What holds of a date holds of its parts, and what holds of a column holds of its family.
        """
        if (known := self._remembered.get(column)) is not None:  # one step, as threads call this
            return known
        has_same_source = self._sources == self._sources[column]
        is_barred = has_same_source.copy()
        if self._barred:
            for relative in np.flatnonzero(self._relatives([column])).tolist():
                is_barred[list(self._barred.get(relative, ()))] = True
            is_barred |= self._relatives(np.flatnonzero(is_barred & ~has_same_source))
        if column in self._allowed:
            is_barred[self._allowed] = has_same_source[self._allowed]
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        self._remembered[column] = is_barred
        return is_barred

    def _relatives(self, columns: Sequence[int] | np.ndarray) -> np.ndarray:
        """Mark the families of some columns, and the parts of the same dates."""
        valued = [column for column in columns if not self._is_missing_part[column]]
        has_source = np.zeros(self._sources.max() + 1, bool)
        has_family = np.zeros(len(self.columns), bool)
        has_source[self._sources[valued]] = True
        has_family[self.families[columns]] = True
        return has_family[self.families] | (has_source[self._sources] & ~self._is_missing_part)

    def to_compare(self, is_fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the columns marked, list those whose relations are wanted, and all not left out."""
        kept = [c for c in np.flatnonzero(is_fit).tolist() if c not in self.left_out]
        others = np.array(kept, np.int64)
        return others[np.isin(others, self.targets)] if self.targets else others, others

    def is_new(self, first: int, second: int) -> bool:
        """Say whether a relation between two columns is wanted, and not yet accounted for."""
        if self.left_out & {first, second} or self._sources[first] == self._sources[second]:
            return False
        if self.targets:
            return first in self.targets or second in self.targets
        return not self.barred_from(first)[second]

    def record(self, kind: str, text: str, these: Sequence[int], those: Sequence[int]) -> None:
        """Report a finding, and bar the rules between two lists of columns.

        With a target in one list, the other gives it away and is left out.
        """
        involved = list(dict.fromkeys(map(int, (*these, *those))))
        if self.targets:
            given_away = those if set(these) & set(self.targets) else these
            self.left_out |= {int(c) for c in given_away} - set(self.targets)
        self.bar(these, those)
        names = tuple(dict.fromkeys(self._name_in_table(c) for c in involved))
        self.findings.append(Structure(kind, names, text))

    def bar(self, these: Sequence[int], those: Sequence[int]) -> None:
        """Allow no rule with one of `these` on one side and one of `those` on the other."""
        self._remembered.clear()
        for ones, others in ((these, those), (those, these)):
            for column in ones:
                self._barred[int(column)].update(map(int, others))

    def allow(self, columns: list[int]) -> None:
        """Allow any rule between these columns, which the user has asked for by name."""
        self._remembered.clear()
        self._allowed, self.left_out = columns, self.left_out - set(columns)

    def join(self, columns: Sequence[int]) -> None:
        """Make one family of some columns."""
        self._remembered.clear()
        self.families[np.isin(self.families, self.families[columns])] = self.families[columns].min()

    def name(self, *columns: int) -> str:
        """List some columns in words."""
        return listed(self.columns[column].name for column in columns)

    def _name_in_table(self, column: int) -> str:
        """Give the name of a column's source: `at` for `hour(at)`."""
        name, part = self.columns[column].attribute.name, self.columns[column].part
        return name if part in (None, MISSING) else name.removeprefix(f"{part}(").removesuffix(")")


def listed(names: Iterable[str]) -> str:
    """Join names as in a sentence, and shorten a long list.

    >>> listed("abc"), listed("abcdefgh")
    ('a, b and c', 'a, b, c, d, e and 3 more')
    """
    *first, last = names
    if len(first) >= _MOST_NAMED:
        first, last = first[: _MOST_NAMED - 1], f"{len(first) + 2 - _MOST_NAMED:,} more"
    return f"{', '.join(first)} and {last}" if first else last


def components(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Gather the numbers that pairs connect.

    >>> components([(1, 2), (5, 4), (2, 3)])
    [[1, 2, 3], [4, 5]]
    """
    groups: dict[int, list[int]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(one, [one]) for one in pair), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    distinct = {id(group): group for group in groups.values()}
    return sorted(map(sorted, distinct.values()))
