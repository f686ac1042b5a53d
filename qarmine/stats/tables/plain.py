"""Tables as CSV, as Markdown and for the terminal."""

import re
import textwrap
from functools import lru_cache
from math import isnan

from rich.cells import cell_len

from qarmine.stats.tables.table import Table, Value, is_bold, shown
from qarmine.store.table import FORMULA_STARTS, csv_text

_LONGEST_LINE = 100  # of a note in the terminal
_GAP = "  "


def to_csv(table: Table) -> str:
    """Write the values unrounded and unmarked. An undefined one is an empty cell."""
    keys, rows = table.records()
    return csv_text([map(_csv_cell, keys), *(map(_csv_cell, row) for row in rows)])


def _csv_cell(value: str | float) -> str:
    if isinstance(value, str):  # an apostrophe keeps a spreadsheet from running a formula
        return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value
    return "" if isnan(value) else str(value)


def to_markdown(table: Table) -> str:
    table = table.printed
    lines = [
        [_markdown(column.heading) for column in table.columns],
        ["--:" if column.numeric else ":--" for column in table.columns],
        *(list(map(_markdown_cell, *row)) for row in zip(table.texts, table.rows, strict=True)),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    parts = f"**{_markdown(table.title)}**", grid, _markdown(table.note)
    return "\n\n".join(filter(None, parts)) + "\n"


def paragraph(text: str) -> str:
    """Write prose as Markdown, leaving each [@citation] as it is."""
    parts = re.split(r"(\[@[^]]*\])", text)
    return "".join(part if n % 2 else _markdown(part) for n, part in enumerate(parts)) + "\n"


def _markdown_cell(text: str, value: Value) -> str:
    return f"**{_markdown(text)}**" if is_bold(value) else _markdown(text)


@lru_cache(4096)
def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text.replace("\n", " "))


def to_terminal(table: Table, width: int) -> str:
    """Align the columns, in as many blocks as the width calls for. A star stands for bold."""
    table = table.printed
    columns = [_aligned(table, position) for position in range(len(table.columns))]
    keys = columns[: table.n_keys]
    blocks: list[list[list[str]]] = []
    for column in columns[table.n_keys :]:
        if not blocks or len(_GAP.join(lines[0] for lines in [*blocks[-1], column])) > width:
            blocks.append(list(keys))
        blocks[-1].append(column)
    grids = (
        "\n".join(_GAP.join(line).rstrip() for line in zip(*block, strict=True)) for block in blocks
    )
    note = textwrap.fill(table.note.replace("Bold", "A star"), min(width, _LONGEST_LINE))
    return "\n".join(filter(None, [table.title, "\n\n".join(grids), note]))


def _aligned(table: Table, position: int) -> list[str]:
    """A column's heading, rule and cells, all of one width."""
    column, values = table.columns[position], [row[position] for row in table.rows]
    unstarred = " " if any(map(is_bold, values)) else ""
    heading = column.heading + unstarred
    cells = [shown(value, column) + ("*" if is_bold(value) else unstarred) for value in values]
    width = max(map(cell_len, [heading, *cells]))  # Chinese letters take two cells
    align = str.rjust if column.numeric else str.ljust
    return [align(t, width + len(t) - cell_len(t)) for t in (heading, "-" * width, *cells)]
