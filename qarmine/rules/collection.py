"""Scored rules as users get them: to pick from, apply, export and draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from qarmine.errors import InputError
from qarmine.rules.answers.estimates import model_of
from qarmine.rules.answers.figures import evidence_and_answers, nested
from qarmine.rules.covering import marked_frame
from qarmine.rules.formats import BINARY, check_show_rows, format_of, write
from qarmine.rules.formats.batches import numbers_of, rule_table
from qarmine.rules.formats.sources import RuleSource
from qarmine.rules.joining import joined
from qarmine.rules.picking import positions_of, ranks_of, with_columns, within_bounds
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.rule import NEW_ROWS, Counts, answer_in
from qarmine.rules.single import ScoredRule
from qarmine.writing import write_file

if TYPE_CHECKING:
    import pandas as pd

    from qarmine.data.read import DataLike

_RULE_FIELDS = {entry.name for entry in fields(ScoredRule)}


@dataclass(frozen=True, eq=False, repr=False)
class RuleCollection(ScoredRules):
    """The rules that `mine` and `score` give. It prints, and a notebook shows it as a table.

    `found[0]` is one `ScoredRule`. A slice, a list of positions or a Boolean mask gives a smaller
    collection, and `found["lift"]` a column of `to_pandas`, as an array. `first + second` joins
    the rules of two searches on the same rows, without repeats. Nothing changes it in place.

    Attributes
    ----------
    notes
        What you should know of the search, or of how the rules were read.
    structure
        What the miner found out about how the table is built.
    summary
        Means over the rules, and the percentage of rows that they cover.

    Examples
    --------
    >>> import qarmine
    >>> found = qarmine.mine("wine", "eclat", target="cultivar")
    >>> best = found[found["confidence"] == 1].filter(max_length=2).sort("support")[:2]
    >>> best.covers("wine").sum().tolist() == [rule.x for rule in best]
    True
    """

    notes: list[str] = field(default_factory=list, kw_only=True)
    inputs: tuple[Path, ...] = field(default=(), kw_only=True)  # files read, and never replaced

    @cached_property
    def unconfirmed(self) -> RuleCollection:
        """The sieve's further rules, which pass its test only if rows are taken as independent.

        They are true of this table, and not shown beyond it. `found + found.unconfirmed` has both.
        """
        return RuleCollection(**vars(super().unconfirmed), inputs=self.inputs)

    def __iter__(self) -> Iterator[ScoredRule]:
        for part in self.parts(1024):
            yield from self._rules_in(part)

    @overload
    def __getitem__(self, key: int | np.integer) -> ScoredRule: ...
    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...
    @overload
    def __getitem__(self, key: slice | Iterable[int] | np.ndarray | pd.Series) -> Self: ...

    def __getitem__(self, key: Any) -> ScoredRule | np.ndarray | Self:
        if isinstance(key, str):
            return self._column(key)
        if isinstance(key, Integral):
            if not -len(self) <= (position := int(key)) < len(self):
                raise IndexError(f"there is no position {key} among {len(self)} rules")
            position %= len(self)
            return next(self._rules_in(slice(position, position + 1)))
        chosen = replace(self.rules.take(positions_of(key, len(self))), unconfirmed=None)
        return replace(self, **vars(referee(chosen, self.dataset, keep_repeats=True)))

    def __add__(self, other: RuleCollection) -> RuleCollection:
        if not isinstance(other, RuleCollection):
            return NotImplemented
        notes = list(dict.fromkeys(self.notes + other.notes))
        inputs = self.inputs + other.inputs
        return RuleCollection(**vars(joined(self, other)), notes=notes, inputs=inputs)

    def sort(self, by: str | Sequence[str] = "lift", *, ascending: bool = False) -> Self:
        """Give the rules in the order of a column, highest first. Further columns break ties."""
        names = [by] if isinstance(by, str) else by
        ranks = [ranks_of(self[name], ascending=ascending) for name in reversed(names)]
        return self[np.lexsort(ranks)]

    def filter(
        self,
        *,
        column: str | Iterable[str] | None = None,
        antecedent: str | Iterable[str] | None = None,
        consequent: str | Iterable[str] | None = None,
        **bounds: float,
    ) -> Self:
        """Give the rules that pass every test.

        Parameters
        ----------
        column, antecedent, consequent
            A column or item that the rule must test: anywhere, or on that side. Of several, any.
        **bounds
            `min_` or `max_` before the name of a count or measure, such as `min_lift=2` or
            `max_length=3`. Bounds are included.
        """
        is_kept = within_bounds(self._column, bounds, len(self))
        for names, sides in ((column, (0, 1)), (antecedent, (0,)), (consequent, (1,))):
            if names is not None:
                is_kept &= with_columns(self, [names] if isinstance(names, str) else names, sides)
        return self[is_kept]

    def covers(self, data: DataLike, **reading: Any) -> pd.DataFrame:
        """Mark the rows that satisfy each antecedent, in Boolean columns rule_1, rule_2 and so on.

        If any rule is fuzzy, the columns have degrees from 0 to 1.

        Parameters
        ----------
        data
            Any table with the antecedents' columns; it need not have the outcome. They are read as
            they were for mining. A DataFrame's index is kept.
        **reading
            The options of `read_dataset`.
        """
        return marked_frame(data, self, reading)

    def exceptions(self, data: DataLike, **reading: Any) -> pd.DataFrame:
        """Like `covers`, for the rows in which the antecedent holds and the consequent fails."""
        return marked_frame(data, self, reading, as_exceptions=True)

    def predict(self, data: DataLike, **reading: Any) -> pd.DataFrame:
        """Estimate the target in each row, by a regression on these rules' antecedents.

        The column "estimate" has a mean, a chance or the likeliest class. For baskets it has the
        best item that each lacks. A class or an item comes with its "estimate_chance".
        """
        return marked_frame(data, RuleSource(self, model=model_of(self)), reading, predicts=True)

    def to_pandas(self) -> pd.DataFrame:
        """Return a row for each rule: its text, counts and measures, as in the CSV export."""
        return rule_table(self).to_pandas()

    def export(
        self, format: str = "table", *, dialect: str | None = None, show_rows: int = 0
    ) -> str:
        """Write the rules as "table", "text", "csv", "json", "html", "sql", "pmml" or "keel".

        The `dialect` of SQL is "sqlite", "duckdb" or "postgres". With `show_rows`, a page shows so
        many of each rule's rows.
        """
        if format.lower() in BINARY:
            raise InputError(f"{format} is not text", remedy="save the rules to a file")
        return b"".join(self.pieces(format, dialect, show_rows)).decode()

    def save(
        self,
        path: str | PathLike[str],
        format: str | None = None,
        *,
        dialect: str | None = None,
        show_rows: int = 0,
    ) -> None:
        """Export to a file, whole or not at all. By default its suffix gives the format.

        A file that these rules or their table were read from is never replaced.
        """
        pieces = self.pieces(format or format_of(Path(path)), dialect, show_rows)
        write_file(Path(path), pieces, self.inputs)

    def shown(self) -> RuleCollection:
        """Give these rules, followed by any unconfirmed ones."""
        return self if self.rules.unconfirmed is None else self + self.unconfirmed

    def pieces(
        self, format: str, dialect: str | None = None, show_rows: int = 0
    ) -> Iterable[bytes]:
        check_show_rows(format, show_rows)
        if format.lower() != "html":
            return write(self, format, dialect)
        from qarmine.rules.html.page import page

        return [page(self, self.notes, show_rows).encode()]

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw the first twelve rules on the data, in a .png, .pdf or .svg file."""
        from qarmine.rules.pictures.plot import picture

        write_file(Path(path), [picture(self.shown(), Path(path))], self.inputs)

    def plot_labels(self, path: str | PathLike[str]) -> None:
        """Draw each column's fuzzy labels over its histogram, beside the uniform ones."""
        from qarmine.rules.pictures.plot import picture_of_labels

        write_file(Path(path), [picture_of_labels(self, Path(path))], self.inputs)

    def __str__(self) -> str:
        return self.export().rstrip() or "no rules"

    def _repr_html_(self) -> str:
        from qarmine.rules.html.notebook import notebook_table

        return notebook_table(self, self.notes)

    def _column(self, name: str) -> np.ndarray:
        if name == "text":
            return np.array(rule_table(self)["text"].to_pylist(), object)
        known: list[str] = []
        for columns_of in (numbers_of, evidence_and_answers):  # the second may take long
            if name in (empty := columns_of(self, slice(0, 0))):
                return np.concatenate(
                    [empty[name], *(columns_of(self, p)[name] for p in self.parts())]
                )
            known += empty
        raise InputError.unknown("measure", name, ["text", *known])

    def _rules_in(self, part: slice) -> Iterator[ScoredRule]:
        columns = numbers_of(self, part) | evidence_and_answers(self, part)
        numbers = {name: values.tolist() for name, values in columns.items()}
        shared: dict[str, Any] = {"precedent": self.reading, "question": self.rules.question}
        items, effects = self.rules.item_objects, self.design_effects[part].tolist()
        for i, effect in enumerate(effects):
            own = {name: values[i] for name, values in numbers.items()}
            antecedent, consequent = (
                tuple(items[item] for item in side) for side in self.rules.sides(part.start + i)
            )
            log10_p = None if own.get("p_assumes") else own.get("log10_corrected_p")
            is_mined = own.get("p_assumes") != NEW_ROWS
            four = own["n"], own["x"], own["y"], own["xy"]
            counts = Counts(*four, effect, is_mined, log10_p, *answer_in(own))
            own = {name: value for name, value in nested(own).items() if name in _RULE_FIELDS}
            own["reversed_by"] = own.get("reversed_by") or None
            yield ScoredRule(antecedent, consequent, counts=counts, **shared, **own)
