"""Reading only the rows in which some conditions hold."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.read import DataLike, read_source
from qarmine.data.settled_options import is_named, later_options
from qarmine.errors import InputError
from qarmine.progress import step
from qarmine.rules.encode import encode
from qarmine.rules.referee.rows import antecedent_rows
from qarmine.rules.rule import Rule, RuleSide, conditions_of, item_text
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser
from qarmine.rules.syntax.tokens import before_arrow

_NUMBER = re.compile(r"\s*\d+\.\s+(?![<>=!]|i[ns]\s)")  # of a rule, as the terminal prints it


@step("reading")
def read_rows(
    source: DataLike,
    keywords: Mapping[str, Any],
    earlier: ReadOptions | None = None,
    needed: Collection[str | None] = (),
) -> Dataset:
    """Read a table with the keywords of `read_dataset`, and as for `later_options`."""
    given = dict(keywords)
    data_dir, name = given.pop("data_dir", None), given.pop("name", None)
    options = later_options(earlier, given, needed)
    readable = with_columns_of_where(options)
    dataset = read_source(source, readable, data_dir)
    dataset = narrowed(dataset, options.where, is_strict=bool(given.get("where")))
    if hidden := [column for column in options.drop if column not in readable.drop]:
        dataset = read_source(dataset, ReadOptions(drop=hidden))
    return replace(dataset, name=name) if name else dataset


def whole_of(dataset: Dataset) -> Dataset:
    """Read a table again with the rows that `where` left out, if it has such and a source."""
    if not dataset.reading.where or dataset.source is None:
        return dataset
    options = replace(with_columns_of_where(dataset.reading), where=())
    return replace(read_source(dataset.source, options), name=dataset.name)


def with_columns_of_where(options: ReadOptions) -> ReadOptions:
    """Drop no column yet that is needed to choose the rows."""

    def kept(own: ReadOptions) -> ReadOptions:
        return replace(own, drop=tuple(c for c in own.drop if not is_named(c, options.where)))

    return replace(kept(options), earlier=options.earlier and kept(options.earlier))


def conditions_in(where: Sequence[str], binder: Binder) -> RuleSide:
    """Read the texts of `where`. Of a whole rule, take the antecedent."""
    side: list = []
    for text in where:
        try:
            number = _NUMBER.match(text)
            side += Parser(binder).side(before_arrow(text[number.end() if number else 0 :]))
            if any(own.triangle for own in conditions_of(side)):
                raise InputError("a fuzzy condition selects no rows", remedy="give a range")
        except InputError as error:
            raise InputError(
                error.problem, place=f"--where {text!r}", remedy=error.remedy
            ) from None
    return side


def rows_where(side: RuleSide, dataset: Dataset) -> np.ndarray:
    """Mark the rows in which all of some conditions hold, which may be none."""
    if not side or not dataset.n_rows:
        return np.ones(dataset.n_rows, bool)
    return antecedent_rows(encode([Rule(side, side)], dataset.attributes), dataset)[0]


def as_printed(side: RuleSide, dataset: Dataset) -> RuleSide:
    """Turn the bounds of typed conditions into the numbers and dates that they mean."""
    return next(iter(encode([Rule(side, side)], dataset.attributes))).antecedent if side else ()


def narrowed(dataset: Dataset, where: Sequence[str], *, is_strict: bool = True) -> Dataset:
    """Keep the rows in which some conditions hold. If `is_strict`, there must be some."""
    if not where:
        return dataset
    binder = Binder(dataset, is_strict=is_strict)
    try:
        side = conditions_in(where, binder)
    except InputError as error:
        raise error.at(dataset.name) from None
    rows = np.flatnonzero(rows_where(side, binder.fitted(dataset)))
    if is_strict and not len(rows):
        problem = f"no row has {' and '.join(where)}"
        raise InputError(problem, place=dataset.name, remedy="loosen --where")
    texts = (
        *(own for own in dataset.reading.where if own not in where),
        *map(item_text, as_printed(side, binder.fitted(dataset))),
    )
    reading = replace(dataset.reading, where=tuple(dict.fromkeys(texts)))
    kept = replace(dataset.take_rows(rows), source=dataset.source, reading=reading)
    if dataset.baskets is not None:
        return kept
    return replace(kept, attributes=tuple(map(_fitted, kept.attributes, kept.values)))


def _fitted(attribute: Attribute, cells: np.ndarray) -> Attribute:
    """Shrink a number's domain to its cells, so that no miner searches where no row is."""
    if attribute.kind == "nominal" or np.isnan(cells).all():
        return attribute
    return replace(attribute, low=float(np.nanmin(cells)), high=float(np.nanmax(cells)))
