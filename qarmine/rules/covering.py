"""Which rows of a table each rule applies to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.read import DataLike, basket_lines, locate, open_table, read_source
from qarmine.data.readers.baskets.columns import baskets_of_rows
from qarmine.data.readers.build import ColumnReader
from qarmine.data.readers.detect import DataFile
from qarmine.data.readers.table import Original
from qarmine.data.settled_options import later_options
from qarmine.data.writers.originals import lines_as_written
from qarmine.errors import InputError
from qarmine.rules.encode import encode
from qarmine.rules.formats.sources import RulesLike, RuleSource
from qarmine.rules.referee.degrees import antecedent_degrees
from qarmine.rules.referee.rows import antecedent_rows
from qarmine.rules.rule import Rule
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.lazy import LazyBinder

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
    dataset
        The columns that were read to find them.
    original
        The whole table as its source has it, if `keeps_original` asked for that.
    """

    rules: list[Rule]
    rows: np.ndarray
    dataset: Dataset
    original: Original | None
    notes: list[str]

    def names(self, prefix: str = "rule_") -> list[str]:
        return [f"{prefix}{number + 1}" for number in range(len(self.rules))]


def mark_rows(
    data: DataLike,
    rules: RulesLike | RuleSource,
    reading: Mapping[str, Any],
    *,
    as_exceptions: bool = False,
    keeps_original: bool = False,
) -> Marks:
    """Find the rows of each antecedent, or its exceptions. Only the tested columns are read."""
    source = rules if isinstance(rules, RuleSource) else RuleSource(rules)
    keywords = dict(reading)
    data_dir = keywords.pop("data_dir", None)
    options = replace(later_options(source.reading, keywords), keeps_original=keeps_original)
    options = replace(options, count=None)  # each row gets one mark, however many it stands for
    opened = DataFile(locate(data, data_dir), options) if isinstance(data, str | PathLike) else data
    is_baskets = isinstance(opened, Dataset) and opened.baskets is not None
    if is_baskets or options.reads_baskets or isinstance(opened, list | tuple):
        return _mark_baskets(opened, source, options, as_exceptions)

    place, table = open_table(opened, options)
    reader = ColumnReader(place, table, options)
    binder = LazyBinder(reader)
    bound, tested = source.bound(binder), []
    for number, rule in enumerate(bound, 1):
        try:
            antecedent = binder.required(rule.antecedent)
            # The consequent is needed only for exceptions; otherwise repeat the antecedent.
            consequent = binder.required(rule.consequent) if as_exceptions else antecedent
        except InputError as error:
            raise source.placed(error.at(f"rule {number}")) from None
        tested.append(Rule(antecedent, consequent))
    dataset = binder.dataset()
    rows = _rows(tested, dataset, as_exceptions)
    original = table.as_written() if keeps_original else None
    if original and rows.dtype == float:  # degrees are written like the table's own numbers
        original = replace(original, decimal=reader.decimal())
    return Marks(bound, rows, dataset, original, [*dataset.notes, *binder.notes])


def marked_frame(
    data: DataLike, rules: RulesLike, reading: Mapping[str, Any], *, as_exceptions: bool = False
) -> pd.DataFrame:
    """Give the marks as a DataFrame with a column for each rule, and with the data's index."""
    import pandas as pd

    marks = mark_rows(data, rules, reading, as_exceptions=as_exceptions)
    index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
    return pd.DataFrame(marks.rows.T, index, marks.names(), copy=False)


def _mark_baskets(
    data: DataLike | DataFile, source: RuleSource, options: ReadOptions, as_exceptions: bool
) -> Marks:
    """Do as `mark_rows` for baskets. Where a basket has several rows, each gets its result."""
    lines = basket_lines(data) if isinstance(data, DataFile) else None
    dataset = lines.baskets if lines else read_source(data, options)
    binder = Binder(dataset)
    bound = source.bound(binder)
    rows = _rows(bound, binder.fitted(dataset), as_exceptions)
    original = None
    if options.item_column and not isinstance(data, list | tuple | Dataset):
        place, table = open_table(data, options)
        original = table.as_written() if options.keeps_original else None
        if options.basket_column:
            rows = np.pad(rows, ((0, 0), (0, 1)))  # unmarked, for the rows that are in no basket
            rows = rows[:, baskets_of_rows(place, table, options)]
    elif options.keeps_original and isinstance(data, DataFile):
        original = lines_as_written(data, lines) if lines else data.table().as_written()
    return Marks(bound, rows, dataset, original, [*dataset.notes, *binder.notes])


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
