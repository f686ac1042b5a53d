"""Find the datasets that are partitions of one table. A statistical test counts them once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from os.path import commonprefix
from typing import NamedTuple, TypeVar

from qarmine.store.fingerprints import share_rows
from qarmine.store.records import DatasetRecord

FOLDS = "folds"
SHARED_ROWS = "they share rows"

_SIZE_SPREAD = 1.05  # the largest ratio between the sizes of one table's folds

Item = TypeVar("Item")


class Family(NamedTuple):
    """Datasets that count as one, and the reason why; that is empty if there is only one."""

    name: str
    members: list[str]
    reason: str


def families(records: Sequence[DatasetRecord]) -> list[Family]:
    """Group the datasets that are not shares of another, in their order."""
    wholes = [record for record in records if record.share_of is None]
    places = {record.name: place for place, record in enumerate(wholes)}
    leaders = list(range(len(wholes)))  # the first member of each dataset's family
    reasons = [""] * len(wholes)
    for reason, pairs in _links(wholes):
        for pair in pairs:
            first, second = sorted(leaders[places[record.name]] for record in pair)
            if first != second:
                leaders = [first if leader == second else leader for leader in leaders]
                reasons[first] = reason
    found, taken = [], set(places) | {record.fold_of for record in wholes}
    for group in _grouped(range(len(wholes)), leaders.__getitem__):
        name = _name([wholes[place] for place in group], taken)
        taken.add(name)
        found.append(Family(name, [wholes[place].name for place in group], reasons[group[0]]))
    return found


def lookalikes(records: Sequence[DatasetRecord]) -> list[list[str]]:
    """Name the families that have the same columns and size, but cannot be shown to share rows."""
    by_name = {record.name: record for record in records}

    def columns(family: Family) -> Hashable:
        record = by_name[family.members[0]]
        if record.fingerprint:
            return record.fingerprint.columns
        return record.attributes, record.nominal

    def size(family: Family) -> int:
        return by_name[family.members[0]].rows

    found: list[list[Family]] = []
    for group in _grouped(families([r for r in records if r.planted is None]), columns):
        found.append([])
        for family in sorted(group, key=size):
            if found[-1] and size(family) > 1 + _SIZE_SPREAD * size(found[-1][0]):
                found.append([])
            found[-1].append(family)
    return [[family.name for family in group] for group in found if len(group) > 1]


def _links(records: list[DatasetRecord]) -> list[tuple[str, Iterable[Sequence[DatasetRecord]]]]:
    """List the pairs that belong together, from the surest kind of evidence to the least sure."""
    by_rows = {record.fingerprint.rows: record for record in records if record.fingerprint}
    alike = _grouped(by_rows.values(), lambda r: r.fingerprint and r.fingerprint.columns)
    sharing = [
        (first, second)
        for group in alike
        for first, second in combinations(group, 2)
        if first.fingerprint and second.fingerprint
        if share_rows(first.fingerprint, second.fingerprint)
    ]
    return [
        (FOLDS, _chained(_grouped(records, lambda r: r.fold_of or r.name))),
        (SHARED_ROWS, _chained(_grouped(records, lambda r: r.checksum))),
        (SHARED_ROWS, [(r, by_rows[r.fingerprint.rows]) for r in records if r.fingerprint]),
        (SHARED_ROWS, sharing),
    ]


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _chained(groups: list[list[Item]]) -> list[tuple[Item, Item]]:
    """Pair the first of each group with each of the others."""
    return [(group[0], other) for group in groups for other in group[1:]]


def _name(members: list[DatasetRecord], taken: set[str | None]) -> str:
    """Name a family by what its members' names begin with, or else after the first."""
    names = list(dict.fromkeys(record.fold_of or record.name for record in members))
    if len(names) == 1:
        return names[0]
    stem = commonprefix(names).rstrip("-_. ([")  # noqa: RUF071
    is_free = stem in names or stem not in taken
    return stem if len(stem) > 1 and is_free else f"family of {names[0]}"
