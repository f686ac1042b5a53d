"""Which rows of a table each rule applies to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.read import DataLike, basket_lines, locate, open_table, read_source
from qarmine.data.readers.baskets.columns import baskets_of_rows
from qarmine.data.readers.build import ColumnReader
from qarmine.data.readers.detect import DataFile
from qarmine.data.readers.table import Original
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


def mark_rows(
    data: DataLike,
    rules: RulesLike | RuleSource,
    reading: Mapping[str, Any],
    *,
    as_exceptions: bool = False,
    predicts: bool = False,
    keeps_original: bool = False,
) -> Marks:
    """Find the rows of each antecedent, or its exceptions. Only the tested columns are read."""
    source = rules if isinstance(rules, RuleSource) else RuleSource(rules)
    keywords, wanted = dict(reading), _Wanted(source, as_exceptions, predicts)
    data_dir = keywords.pop("data_dir", None)
    options = with_columns_of_where(later_options(source.reading, keywords))
    # Each row gets one mark, however many it stands for.
    options = replace(options, keeps_original=keeps_original, count=None)
    opened = DataFile(locate(data, data_dir), options) if isinstance(data, str | PathLike) else data
    is_baskets = isinstance(opened, Dataset) and opened.baskets is not None
    is_baskets |= options.reads_baskets or isinstance(opened, list | tuple)
    marks = (_mark_baskets if is_baskets else _mark_table)(opened, options, wanted)
    if not keywords.get("where"):
        if not marks.is_inside.all():
            marks.notes.append(
                f"the rules are only about the rows with {' and '.join(options.where)}"
            )
        return marks
    kept = np.flatnonzero(marks.is_inside)
    return replace(marks.at(kept), original=marks.original and marks.original.take(kept), kept=kept)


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


def _mark_table(data: DataLike | DataFile, options: ReadOptions, wanted: _Wanted) -> Marks:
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
    marks = replace(_marks(tested, binder.dataset(), where, binder, wanted), rules=bound)
    if not options.keeps_original:
        return marks
    # New numbers are written like the table's own.
    return replace(marks, original=replace(table.as_written(), decimal=reader.decimal()))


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
    limit = MAX_MARKS // _DEGREE_BYTES if encoded.fuzzy else MAX_MARKS
    if len(rules) * dataset.n_rows > limit:
        raise InputError(
            f"{len(rules):,} rules × {dataset.n_rows:,} rows pass the limit of {limit:,}",
            place=dataset.name,
            remedy="take fewer rules, or fewer rows at a time",
        )
    if not rules or not dataset.n_rows:
        return np.zeros((len(rules), dataset.n_rows), bool)
    find = antecedent_degrees if encoded.fuzzy else antecedent_rows
    return find(encoded, dataset, as_exceptions=as_exceptions)
