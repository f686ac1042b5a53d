"""A dataset's columns, as text for a terminal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.kinds import LIST
from qarmine.data.parts import options_of
from qarmine.profiling.suspects import find_suspects
from qarmine.threads import in_threads
from qarmine.wording import counted

_LABELS_SHOWN = 4
_LABEL_WIDTH = 20
_MOST_DISTINCT = 100_000  # that are counted in a long table


def describe(dataset: Dataset) -> str:
    """Tabulate each column's type, missing cells, distinct values, range and faults."""
    reasons = {suspect.column: suspect.reason for suspect in find_suspects(dataset)}
    if dataset.baskets is not None:
        return _describe_items(dataset, dataset.baskets.counts, reasons)
    rows: list[list[str | int]] = [["column", "type", "missing", "distinct", "values", "remark"]]
    seen = reduce(_merged, map(partial(_seen_in, dataset), dataset.blocks()))
    summary: list[str | int]
    for column, (attribute, own) in enumerate(zip(dataset.attributes, seen, strict=True)):
        n_missing, distinct = own.n_missing, own.distinct
        if is_item(attribute):
            summary = ["item", 0, 1, f"in {dataset.n_all - n_missing:,} of the baskets"]
        elif attribute.separator:
            options = tuple(sorted({option for one in options_of(attribute) for option in one}))
            shown = _span(replace(attribute, labels=options), np.arange(len(options)))
            summary = [LIST, n_missing, len(options), shown]
        else:
            kind = "ordered" if attribute.ordered else attribute.kind
            count = f"{len(distinct):,}+" if own.has_more else len(distinct)
            summary = [kind, n_missing, count, _span(attribute, distinct)]
        rows.append([attribute.name, *summary, reasons.get(column, "").removeprefix("is ")])
    size = f"{counted(dataset.n_all, 'row')} × {counted(len(dataset.attributes), 'column')}"
    return f"{dataset.name}: {size}\n\n{align(rows)}"


class _Seen(NamedTuple):
    """A column's blanks, and its distinct values in order. Of too many, the lowest and the last."""

    n_missing: int
    distinct: np.ndarray
    has_more: bool


def _seen_in(dataset: Dataset, block: Dataset) -> list[_Seen]:
    def seen(column: int) -> _Seen:
        cells, n_labels = block.cells(column), len(dataset.attributes[column].labels)
        distinct = np.unique(present := cells[~np.isnan(cells)])
        known = distinct[distinct < n_labels] if n_labels else distinct  # a block adds labels
        return _Seen(len(cells) - len(present), known, len(known) < len(distinct))

    return list(
        in_threads(seen, range(len(block.attributes)), block.n_rows * len(block.attributes))
    )


def _merged(first: list[_Seen], second: list[_Seen]) -> list[_Seen]:
    def merge(one: _Seen, other: _Seen) -> _Seen:
        both = np.union1d(one.distinct, other.distinct)
        kept = np.delete(both, slice(_MOST_DISTINCT - 1, -1))
        has_more = one.has_more or other.has_more or len(kept) < len(both)
        return _Seen(one.n_missing + other.n_missing, kept, has_more)

    return list(map(merge, first, second))


def _describe_items(dataset: Dataset, counts: np.ndarray, reasons: dict[int, str]) -> str:
    rows: list[list[str | int]] = [["item", "baskets", "remark"]]
    for item in np.argsort(-counts, kind="stable").tolist():
        remark = reasons.get(item, "").removeprefix("is ")
        rows.append([dataset.attributes[item].name, int(counts[item]), remark])
    size = f"{counted(dataset.n_rows, 'basket')} of {counted(len(counts), 'item')}"
    mean = counts.sum() / max(dataset.n_rows, 1)
    return f"{dataset.name}: {size}, {mean:.1f} to a basket\n\n{align(rows)}"


def align(rows: Sequence[Sequence[str | int]]) -> str:
    """Lay out a table under its first row, with numbers to the right."""
    is_number = [
        any(isinstance(cell, int) for cell in column) for column in zip(*rows, strict=True)
    ]
    texts = [[f"{c:,}" if isinstance(c, int) else _printable(c) for c in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    def pad(text: str, width: int, to_right: bool) -> str:
        gap = " " * (width - cell_len(text))
        return gap + text if to_right else text + gap

    return "\n".join("  ".join(map(pad, row, widths, is_number)).rstrip() for row in texts)


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def _span(attribute: Attribute, distinct: np.ndarray) -> str:
    """Show the first labels, or the least and the greatest value."""
    if attribute.kind == "nominal":
        labels = [attribute.show(value) for value in distinct[:_LABELS_SHOWN]]
        shown = [x if len(x) <= _LABEL_WIDTH else f"{x[: _LABEL_WIDTH - 1]}…" for x in labels]
        return ", ".join(shown) + (", …" if len(distinct) > _LABELS_SHOWN else "")
    return " to ".join(map(attribute.show, np.unique([*distinct[:1], *distinct[-1:]])))
