"""From the `datasets` of an experiment to the tables that its runs search."""

import glob
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from qarmine.algorithms.constraints.targets import find_target
from qarmine.algorithms.driver import check_minable
from qarmine.data.blanks import blanks_of
from qarmine.data.catalogue.planted import planted_table
from qarmine.data.dataset import Dataset
from qarmine.data.read import name_of
from qarmine.errors import InputError
from qarmine.experiment.definition.sources import read_source
from qarmine.experiment.definition.spec import PLANTED, DatasetEntry, Experiment, check_name
from qarmine.experiment.splits import grouping, splitting
from qarmine.judging.findings import form_of
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.syntax.target import parse_target
from qarmine.store.fingerprints import fingerprint
from qarmine.store.records import DatasetRecord, Fingerprint, SplitRecord, fold_name


@dataclass(frozen=True, eq=False)
class RunData:
    """A dataset ready for runs: the rows to search, and any rows held out from the search.

    Both include the group column. Only a miner with a parameter `group` gets to see it.
    """

    record: DatasetRecord
    searched: Dataset
    held_out: Dataset | None

    @cached_property
    def without_groups(self) -> "RunData":
        held_out = self.held_out and _without(self.held_out, self.record.group)
        return RunData(self.record, _without(self.searched, self.record.group), held_out)

    def on_held_out_rows(self, rules: RuleSet) -> ScoredRules | None:
        """Count rules that were found in the searched rows, if any rows were held out."""
        if (rows := self.held_out) is None:
            return None
        attributes = rules.attributes[: len(self.searched.attributes)]
        if attributes != self.searched.attributes:  # a rule names a label of its own
            rows = splitting.recoded(rows, attributes)
        return referee(rules, rows, keep_repeats=True)


def expand(entry: DatasetEntry, base: Path) -> list[DatasetEntry]:
    """Give an entry, with a name, for each file that a pattern matches, or each planted table."""
    if entry.path == PLANTED and not (base / PLANTED).is_file():
        entry = entry.as_planted()
    if entry.planted:
        tables = entry.planted.each()
        if len(tables) > 1 and entry.name:
            problem = f"`planted` makes {len(tables):,} tables, which cannot share a name"
            raise InputError(problem, remedy="give each its own entry")
        return [
            entry.model_copy(update={"planted": t, "name": entry.name or t.name}) for t in tables
        ]
    paths = [str(Path(entry.path).expanduser())]
    if glob.has_magic(entry.path) and not (base / entry.path).is_file():
        found = glob.glob(paths[0], root_dir=base, recursive=True)  # noqa: PTH207
        paths = sorted(path for path in found if (base / path).is_file())
        if not paths:
            raise InputError(f"no file matches {base / entry.path}")
        if len(paths) > 1 and (entry.name or entry.test):
            raise InputError(
                f"{entry.path} matches {len(paths)} files, which cannot share a name or a test "
                "file",
                remedy="give each its own entry",
            )
    names = {path: entry.name or check_name(name_of(Path(path))) for path in paths}
    return [entry.model_copy(update={"path": path, "name": names[path]}) for path in paths]


def n_variants(entry: DatasetEntry, n_folds: int | None) -> int:
    """Count the tables that an entry gives: the whole and its shares, in every fold."""
    n_shares = sum(share < 1 for share in (*entry.row_shares, *entry.attribute_shares))
    return (1 + n_shares) * (1 if entry.test else n_folds or 1)


def load(
    entry: DatasetEntry, experiment: Experiment, base: Path, data_dir: Path | None
) -> list[RunData]:
    """Read or make a dataset, and give it or its folds, each followed by its shares."""
    if not entry.planted:
        return list(_split(entry, read_source(entry.model_dump(), base, data_dir), experiment))
    table, rules = planted_table(str(entry.name), **entry.planted.settings)
    if target := _target_column(entry, table):
        rules = [rule for rule in rules if target in form_of(rule).then]
    loaded = list(_split(entry, [table], experiment))
    for data in loaded:
        data.record.planted = None if data.record.share_of else rules
    return loaded


def _split(entry: DatasetEntry, parts: list[Dataset], experiment: Experiment) -> Iterator[RunData]:
    """`parts` are a dataset's table and any test table."""
    table, asked, whole = parts[0], entry.group, fingerprint(parts)
    entry = entry.model_copy(update={"group": grouping.named_column(asked, table)})
    if entry.test:
        if not parts[1].n_rows:
            raise InputError("has no rows", place=entry.test, remedy="leave out `test`")
        yield from _with_shares(entry, splitting.fitted(table), parts[1], whole)
        return
    if not (experiment.folds or experiment.holdout):
        yield from _with_shares(entry, table, None, whole)
        return
    target = _target_column(entry, table)
    group, split = grouping.choose_grouping(table, asked, target, experiment.folds or 2)
    table = replace(table, notes=(*table.notes, *grouping.notes_on(split, asked)))
    if experiment.folds:
        splits = splitting.folds(table, experiment.folds, group)
        for fold, (searched, held_out) in enumerate(splits, start=1):
            notes = searched.notes if fold == 1 else ()
            searched = replace(splitting.fitted(searched), notes=notes)
            yield from _with_shares(entry, searched, held_out, whole, split, fold)
    elif experiment.holdout:
        searched, held_out = splitting.hold_out(table, experiment.holdout, group)
        yield from _with_shares(entry, splitting.fitted(searched), held_out, whole, split)


def _target_column(entry: DatasetEntry, table: Dataset) -> str | None:
    if entry.target is None:
        return None
    find_target(table, entry.target)
    column = table.names[parse_target(entry.target, table).column]
    if column == entry.group:
        raise InputError(f"{entry.group!r} cannot be both the target and the group")
    return column


def _with_shares(
    entry: DatasetEntry,
    searched: Dataset,
    held_out: Dataset | None,
    whole: Fingerprint,
    split: SplitRecord | None = None,
    fold: int | None = None,
) -> Iterator[RunData]:
    """Yield a table, then the shares of its rows and columns that its entry asks for."""

    def prepared(rows: Dataset, suffix: str, **details: Any) -> RunData:
        name = f"{entry.name}{suffix}"
        details |= {"target": entry.target, "group": entry.group, "split": split}
        if fold:
            details, name = details | {"fold": fold, "fold_of": name}, fold_name(name, fold)
        return _prepare(replace(rows, name=name), held_out, **details)

    target_column = _target_column(entry, searched)
    full = prepared(searched, "", fingerprint=whole, has_test_file=bool(entry.test))
    yield full
    name = full.record.name
    searched = replace(searched, notes=())  # they are shown once, with the whole
    for share in sorted(set(entry.row_shares) - {1}):
        rows = splitting.share_of_rows(searched, share)
        yield prepared(rows, f"[rows={100 * share:g}%]", share_of=name, row_share=share)
    for share in sorted(set(entry.attribute_shares) - {1}):
        kept = splitting.share_of_columns(searched, share, target_column, entry.group)
        yield prepared(kept, f"[attributes={100 * share:g}%]", share_of=name, attribute_share=share)


def _without(dataset: Dataset, name: str | None) -> Dataset:
    if name is None:
        return dataset
    return dataset.take_columns([at for at, own in enumerate(dataset.names) if own != name])


def _count_blanks(dataset: Dataset) -> int:
    if dataset.baskets is not None:
        return dataset.n_rows * len(dataset.attributes) - len(dataset.baskets.rows)
    return sum(int(np.isnan(column).sum()) for column in dataset.values)


def _prepare(searched: Dataset, held_out: Dataset | None, **details: Any) -> RunData:
    """Check a table, and make its record. `details` are fields of the record."""
    mined = _without(searched, details["group"])
    check_minable(mined)
    if held_out is not None:
        held_out = splitting.recoded(held_out, searched.attributes)
        details |= {"test_rows": held_out.n_rows, "test_checksum": held_out.checksum}
    if any(blanks_of(rows).has_blanks.any() for rows in (searched, held_out) if rows is not None):
        details |= {"blanks": "left out" if searched.baskets is None else "absent"}
    kinds = Counter(attribute.kind for attribute in mined.attributes)
    record = DatasetRecord(
        name=searched.name,
        checksum=searched.checksum,
        rows=searched.n_rows,
        real=kinds["real"],
        integer=kinds["integer"] + sum(a.is_temporal for a in mined.attributes),
        nominal=kinds["nominal"],
        missing=_count_blanks(mined),
        **details,
    )
    return RunData(record, searched, held_out)
