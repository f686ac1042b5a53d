"""The conditions of `--where`, and the rows in which they hold."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError
from qarmine.rules.encode import encode
from qarmine.rules.referee.rows import antecedent_rows
from qarmine.rules.rule import Rule, RuleSide, conditions_of, item_text
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser
from qarmine.rules.syntax.tokens import before_arrow

_NUMBER = re.compile(r"\s*\d+\.\s+(?![<>=!]|i[ns]\s)")  # of a rule, as the terminal prints it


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
    binder = Binder(dataset, is_strict=is_strict)
    try:
        side = conditions_in(where, binder)
    except InputError as error:
        raise error.at(dataset.name) from None
    if dataset.is_sample:
        names = {own.attribute for own in conditions_of(side)}
        tested = [own for own in binder.attributes if own.name in names]
        kept = dataset.resampled(tested=tested, is_kept=partial(rows_where, side))
    else:
        kept = dataset.take_rows(np.flatnonzero(rows_where(side, binder.fitted(dataset))))
    if is_strict and not kept.n_rows:
        problem = f"no row has {' and '.join(where)}"
        raise InputError(problem, place=dataset.name, remedy="loosen --where")
    texts = (
        *(own for own in dataset.reading.where if own not in where),
        *map(item_text, as_printed(side, binder.fitted(dataset))),
    )
    reading = replace(dataset.reading, where=tuple(dict.fromkeys(texts)))
    kept = replace(kept, source=dataset.source, reading=reading)
    if dataset.is_baskets or dataset.is_sample:
        return kept
    return replace(kept, attributes=tuple(map(_fitted, kept.attributes, kept.values)))


def _fitted(attribute: Attribute, cells: np.ndarray) -> Attribute:
    """Shrink a number's domain to its cells, so that no miner searches where no row is."""
    if attribute.kind == "nominal" or np.isnan(cells).all():
        return attribute
    return replace(attribute, low=float(np.nanmin(cells)), high=float(np.nanmax(cells)))
