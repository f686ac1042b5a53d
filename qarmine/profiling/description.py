"""A dataset's columns, as text for a terminal."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute, Dataset
from qarmine.profiling.suspects import find_suspects
from qarmine.wording import counted

_LABELS_SHOWN = 4
_LABEL_WIDTH = 20


def describe(dataset: Dataset) -> str:
    """Tabulate each column's type, missing cells, distinct values, range and faults."""
    reasons = {suspect.column: suspect.reason for suspect in find_suspects(dataset)}
    if dataset.baskets is not None:
        return _describe_items(dataset, dataset.baskets.counts, reasons)
    rows: list[list[str | int]] = [["column", "type", "missing", "distinct", "values", "remark"]]
    for column, attribute in enumerate(dataset.attributes):
        values = np.asarray(dataset.values[column], float)
        present = values[~np.isnan(values)]
        distinct = np.unique(present)
        if is_item(attribute):
            summary: list[str | int] = ["item", 0, 1, f"in {len(present):,} of the baskets"]
        else:
            n_missing = len(values) - len(present)
            kind = "ordered" if attribute.ordered else attribute.kind
            summary = [kind, n_missing, len(distinct), _span(attribute, distinct)]
        rows.append([attribute.name, *summary, reasons.get(column, "").removeprefix("is ")])
    size = f"{counted(dataset.n_rows, 'row')} × {counted(len(dataset.attributes), 'column')}"
    return f"{dataset.name}: {size}\n\n{align(rows)}"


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
    is_number = [isinstance(cell, int) for cell in rows[-1]]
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
