"""Which rows of a table each rule applies to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qarmine.data.blocks.table import LongTable
from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.read import DataLike, basket_lines, locate, open_table, read_source
from qarmine.data.readers.baskets.columns import baskets_of_rows
from qarmine.data.readers.build import ColumnReader
from qarmine.data.readers.detect import DataFile
from qarmine.data.readers.table import FileTable, Original
from qarmine.data.settled_options import later_options, with_columns_of_where
from qarmine.data.writers.originals import lines_as_written
from qarmine.errors import InputError
from qarmine.rules.answers.estimates import MOST_MODELLED, RuleModel, best_items
from qarmine.rules.encode import encode
from qarmine.rules.formats.sources import RulesLike, RuleSource
from qarmine.rules.referee.degrees import antecedent_degrees
from qarmine.rules.referee.rows import antecedent_rows
from qarmine.rules.rule import Rule, RuleSide
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.lazy import LazyBinder
from qarmine.rules.syntax.where import conditions_in, rows_where
from qarmine.threads import ahead

if TYPE_CHECKING:
    import pandas as pd

MAX_MARKS = 2_000_000_000  # rules × rows, at a byte each
_DEGREE_BYTES = 8


@dataclass(frozen=True, eq=False)
class Marks:
    """The rows of a table that each rule applies to.

    Attributes
    ----------
    rows
        Shape (rules, rows): Boolean, or degrees if any rule is fuzzy.
    estimates
        The columns of estimates by name, if they were asked for.
    is_inside
        Whether each row meets the conditions of `where`. The others have no mark or estimate.
    original
        The whole table as its source has it, if `keeps_original` asked for that.
    kept
        The positions of the rows, if the caller's own `where` has left only some.
    """

    rules: list[Rule]
    rows: np.ndarray
    estimates: dict[str, np.ndarray]
    is_inside: np.ndarray
    notes: list[str]
    original: Original | None = None
    kept: np.ndarray | None = None

    def names(self, prefix: str = "rule_") -> list[str]:
        return [f"{prefix}{number + 1}" for number in range(len(self.rules))]

    def at(self, positions: np.ndarray) -> Marks:
        """Give the marks of the rows at these positions. The one past the last has none."""
        return replace(
            self,
            rows=np.pad(self.rows, ((0, 0), (0, 1)))[:, positions],
            estimates={k: np.append(v, _blank(v))[positions] for k, v in self.estimates.items()},
            is_inside=np.append(self.is_inside, False)[positions],
        )


class _Wanted(NamedTuple):
    source: RuleSource
    as_exceptions: bool
    predicts: bool


def mark_blocks(
    data: DataLike,
    rules: RulesLike | RuleSource,
    reading: Mapping[str, Any],
    *,
    as_exceptions: bool = False,
    predicts: bool = False,
    keeps_original: bool = False,
) -> Callable[[], Iterator[Marks]]:
    """Find the rows of each antecedent, or its exceptions. Only the tested columns are read.

    The result yields the marks of each block in turn. A table that is held whole is one block.
    """
    source = rules if isinstance(rules, RuleSource) else RuleSource(rules)
    keywords, wanted = dict(reading), _Wanted(source, as_exceptions, predicts)
    data_dir = keywords.pop("data_dir", None)
    options = with_columns_of_where(later_options(source.reading, keywords))
    # Each row gets one mark, however many it stands for.
    options = replace(options, keeps_original=keeps_original, count=None, allows_blocks=True)
    opened = DataFile(locate(data, data_dir), options) if isinstance(data, str | PathLike) else data
    is_baskets = isinstance(opened, Dataset) and opened.is_baskets
    if is_baskets or options.reads_baskets or isinstance(opened, list | tuple):
        blocks: Callable[[], Iterator[Marks]] = [_mark_baskets(opened, options, wanted)].__iter__
    else:
        blocks = _mark_table(opened, options, wanted)

    def inside() -> Iterator[Marks]:
        n_above = 0
        for marks in blocks():
            kept = np.flatnonzero(marks.is_inside)
            original = marks.original and marks.original.take(kept)
            yield replace(marks.at(kept), original=original, kept=n_above + kept)
            n_above += len(marks.is_inside)

    def noted(marks: Marks) -> Marks:
        note = f"the rules are only about the rows with {' and '.join(options.where)}"
        return marks if marks.is_inside.all() else replace(marks, notes=[*marks.notes, note])

    return inside if keywords.get("where") else lambda: map(noted, blocks())


def mark_rows(
    data: DataLike, rules: RulesLike | RuleSource, reading: Mapping[str, Any], **wanted: bool
) -> Marks:
    """Do as `mark_blocks` does, and join the blocks."""
    parts, n_rows = [], 0
    for marks in mark_blocks(data, rules, reading, **wanted)():
        parts.append(marks)
        n_rows += len(marks.is_inside)
        _check_marks(len(marks.rules), n_rows, marks.rows.itemsize, str(data) if parts[1:] else "")
    if not parts[1:]:
        return marks
    return replace(
        marks,
        rows=np.hstack([own.rows for own in parts]),
        estimates={k: np.concatenate([own.estimates[k] for own in parts]) for k in marks.estimates},
        is_inside=np.concatenate([own.is_inside for own in parts]),
        kept=None if marks.kept is None else np.hstack([own.kept for own in parts]),  # type: ignore[misc]
    )


def marked_frame(
    data: DataLike, rules: RulesLike | RuleSource, reading: Mapping[str, Any], **wanted: bool
) -> pd.DataFrame:
    """Give the marks, or else the estimates, as a DataFrame with the data's index."""
    import pandas as pd

    marks = mark_rows(data, rules, reading, **wanted)
    index: Any = marks.kept
    if isinstance(data, pd.DataFrame | pd.Series):
        index = data.index if marks.kept is None else data.index[marks.kept]
    if marks.estimates:
        return pd.DataFrame(marks.estimates, index).replace("", None)
    return pd.DataFrame(marks.rows.T, index, marks.names(), copy=False)


def _mark_table(
    data: DataLike | DataFile, options: ReadOptions, wanted: _Wanted
) -> Callable[[], Iterator[Marks]]:
    place, table = open_table(data, options)
    reader = ColumnReader(place, table, options)
    binder = LazyBinder(reader)
    bound, tested = wanted.source.bound(binder), []
    for number, rule in enumerate(bound, 1):
        try:
            antecedent = binder.required(rule.antecedent)
            # The consequent is needed only for exceptions; otherwise repeat the antecedent.
            consequent = binder.required(rule.consequent) if wanted.as_exceptions else antecedent
        except InputError as error:
            raise wanted.source.placed(error.at(f"rule {number}")) from None
        tested.append(Rule(antecedent, consequent, counts=rule.counts))
    where = binder.required(conditions_in(options.where, binder))
    dataset = binder.dataset()
    # New numbers are written like the table's own.
    decimal = reader.decimal() if options.keeps_original else "."

    def mark(block: FileTable, cells: Dataset) -> Marks:
        original = replace(block.as_written(), decimal=decimal) if options.keeps_original else None
        marks = _marks(tested, replace(cells, notes=dataset.notes), where, binder, wanted)
        return replace(marks, rules=bound, original=original)

    if not isinstance(whole := dataset.whole, LongTable):
        return [mark(table, dataset)].__iter__
    return lambda: (
        mark(b, whole.read(b, dataset.attributes)) for b in ahead(whole.file_blocks(None))
    )


def _mark_baskets(data: DataLike | DataFile, options: ReadOptions, wanted: _Wanted) -> Marks:
    """Where a basket has several rows, each gets its result."""
    lines = basket_lines(data) if isinstance(data, DataFile) else None
    dataset = lines.baskets if lines else read_source(data, options)
    binder = Binder(dataset)
    bound, where = wanted.source.bound(binder), conditions_in(options.where, binder)
    marks, original = _marks(bound, binder.fitted(dataset), where, binder, wanted), None
    if options.item_column and not isinstance(data, list | tuple | Dataset):
        place, table = open_table(data, options)
        original = table.as_written() if options.keeps_original else None
        if options.basket_column:
            marks = marks.at(baskets_of_rows(place, table, options))
    elif options.keeps_original and isinstance(data, DataFile):
        original = lines_as_written(data, lines) if lines else data.table().as_written()
    return replace(marks, original=original)


def _marks(
    rules: list[Rule], dataset: Dataset, where: RuleSide, binder: Binder, wanted: _Wanted
) -> Marks:
    rows, is_inside = _rows(rules, dataset, wanted.as_exceptions), rows_where(where, dataset)
    try:
        estimates = _estimates(rules, dataset, wanted.source.model) if wanted.predicts else {}
    except InputError as error:
        raise wanted.source.placed(error) from None
    if where:
        rows *= is_inside
        estimates = {name: np.where(is_inside, own, _blank(own)) for name, own in estimates.items()}
    return Marks(rules, rows, estimates, is_inside, [*dataset.notes, *binder.notes])


def _estimates(
    rules: list[Rule], dataset: Dataset, model: RuleModel | None
) -> dict[str, np.ndarray]:
    if dataset.baskets is not None:
        return best_items(rules, _rows(rules, dataset, as_exceptions=True))
    if model is None:
        remedy = "mine or score them with --target and without --between, and keep them as JSON"
        raise InputError("these rules have no model to estimate by", remedy=remedy)
    rules = rules[:MOST_MODELLED]
    return model.estimates(rules, _rows(rules, dataset, as_exceptions=False))


def _blank(cells: np.ndarray) -> str | float:
    return "" if cells.dtype.kind == "U" else np.nan


def _rows(rules: list[Rule], dataset: Dataset, as_exceptions: bool) -> np.ndarray:
    encoded = encode(rules, dataset.attributes)
    _check_marks(len(rules), dataset.n_rows, _DEGREE_BYTES if encoded.fuzzy else 1, dataset.name)
    if not rules or not dataset.n_rows:
        return np.zeros((len(rules), dataset.n_rows), bool)
    find = antecedent_degrees if encoded.fuzzy else antecedent_rows
    return find(encoded, dataset, as_exceptions=as_exceptions)


def _check_marks(n_rules: int, n_rows: int, n_bytes: int, place: str) -> None:
    if n_rules * n_rows > (limit := MAX_MARKS // n_bytes):
        problem = f"{n_rules:,} rules × {n_rows:,} rows pass the limit of {limit:,}"
        raise InputError(problem, place=place, remedy="take fewer rules, or fewer rows at a time")
