"""Tables that hold the same test for several measures, one below the other."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.tables.table import Column, Table, Value, text_column

StackedRows = Iterator[dict[str, Value]]  # each by the keys of a table's columns, and maybe others

MEASURE = text_column("measure")
VERDICT = text_column("verdict")
DATASETS = Column("datasets", "N", decimals=0)
P = Column("p", "p")
HOLM = Column("holm", "Holm p")


def stacked(
    layout: Table, comparisons: list[Comparison], rows_of: Callable[[Comparison], StackedRows]
) -> Table:
    """Fill a `layout`, which is a table without rows, with the rows of each measure in turn.

    A first column names the measures, but a single one is named in the title.
    """
    records = [
        (c.measure, [row[column.key] for column in layout.columns])
        for c in comparisons
        for row in rows_of(c)
    ]
    columns = [MEASURE, *layout.columns]
    tidy = replace(layout, columns=columns, rows=[[m.key, *row] for m, row in records])
    if len(comparisons) == 1:
        title = f"{layout.title}: {comparisons[0].measure.title}"
        return replace(layout, title=title, rows=[row for _, row in records], tidy=tidy)
    rows = [[m.heading, *row] for m, row in records]
    return replace(tidy, rows=rows, n_keys=layout.n_keys + 1, tidy=tidy)
