"""The record of a table's structure, and the rules that it bars."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from qarmine.data.parts import DATE_PARTS, MISSING
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature
from qarmine.wording import listed

MOST_NAMED = 5  # columns in one sentence


class Relations:
    """What is known of how some columns follow from each other.

    `target` is a position in the table. Every other column number is a position in `columns`.

    Attributes
    ----------
    findings
        What is reported to the user.
    targets
        The columns that come from the target.
    families
        For each column, the first of those that measure the same thing.
    left_out
        The columns that add nothing to others, or that give the target away.
    repeated_values
        A column and one of its bins, for each value that only repeats another column's, such as
        a code for "not asked". No rule should rest on the rows that have it.
    """

    def __init__(self, columns: list[Feature], target: int | None) -> None:
        self.columns = columns
        self.findings: list[Structure] = []
        self.families = np.arange(len(columns))
        self.left_out: set[int] = set()
        self.repeated_values: list[tuple[int, int]] = []
        self.targets = [c for c, column in enumerate(columns) if column.source == target]
        self._barred: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(columns), bool))
        self._by_family: dict[int, np.ndarray] = {}  # the answers of `barred_from` so far
        self._allowed: list[int] = []
        self._sources = np.array([column.source for column in columns], np.int64)

    def barred_from(self, column: int) -> np.ndarray:
        """Mark the columns that may not stand across the arrow from one. Do not change the array.

        What holds of a column holds of its family, and no column faces its own parts.
        """
        family = int(self.families[column])
        if (is_barred := self._by_family.get(family)) is None:
            members = np.flatnonzero(self.families == family)
            is_barred = _is_among(self._sources, members)
            for member in self._barred.keys() & members.tolist():
                is_barred |= self._barred[member]
            is_barred = self._by_family[family] = _is_among(self.families, is_barred)
        if column in self._allowed:
            is_barred = is_barred.copy()
            is_barred[self._allowed] = self._sources[self._allowed] == self._sources[column]
        return is_barred

    def allow(self, columns: list[int]) -> None:
        """Allow any rule between these columns, which the user has asked for by name."""
        self._allowed, self.left_out = columns, self.left_out - set(columns)

    def kept(self, columns: np.ndarray, only_whole: bool = False) -> np.ndarray:
        """Give those of some columns that are not left out, nor, if so asked, parts of others."""
        kept = [c for c in columns.tolist() if c not in self.left_out]
        return np.array([c for c in kept if not (only_whole and self.columns[c].part)], np.int64)

    def is_new(self, first: int, second: int) -> bool:
        """Say whether a relation between two columns is not yet accounted for."""
        return not (self.left_out & {first, second} or self.barred_from(first)[second])

    def new_pairs(self, columns: np.ndarray, is_related: np.ndarray) -> Iterator[list[int]]:
        """Yield the pairs that a square matrix marks among some columns, if they are still new."""
        return (pair for pair in columns[np.argwhere(is_related)].tolist() if self.is_new(*pair))

    def report(self, kind: str, text: str, columns: Iterable[int]) -> None:
        """Tell the user of a finding."""
        names = tuple(dict.fromkeys(map(self._name_in_table, columns)))
        self.findings.append(Structure(kind, names, text))

    def record(self, kind: str, text: str, these: Sequence[int], those: Sequence[int]) -> None:
        """Report a finding, and bar the rules between two lists of columns."""
        self.report(kind, text, (*these, *those))
        self.bar(these, those)

    def bar(self, these: Sequence[int], those: Sequence[int]) -> None:
        """Allow no rule with one of `these` on one side and one of `those` on the other."""
        self._by_family.clear()
        for ones, others in ((these, those), (those, these)):
            for column in ones:
                self._barred[int(column)][list(others)] = True

    def join(self, columns: Sequence[int]) -> None:
        """Make one family of some columns."""
        self._by_family.clear()
        self.families[_is_among(self.families, list(columns))] = self.families[list(columns)].min()

    def is_blankness(self, column: int) -> bool:
        """Say whether a column only tells if another is blank."""
        return self.columns[column].part == MISSING

    def name(self, *columns: int) -> str:
        """List some columns in words."""
        return listed((self.columns[column].name for column in columns), MOST_NAMED)

    def _name_in_table(self, column: int) -> str:
        """Give the name of a column's source: `at` for `hour(at)`."""
        attribute, part = self.columns[column].attribute, self.columns[column].part
        name = attribute.name.removesuffix(f" has {getattr(attribute, 'option', '')}")
        return name if part not in DATE_PARTS else name[len(f"{part}(") : -1]


def _is_among(keys: np.ndarray, chosen: np.ndarray | list[int]) -> np.ndarray:
    """Mark the entries that have the same key as a chosen one."""
    is_chosen = np.zeros(keys.max() + 1, bool)
    is_chosen[keys[chosen]] = True
    return is_chosen[keys]


def components(pairs: Iterable[Sequence[int]]) -> list[list[int]]:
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
