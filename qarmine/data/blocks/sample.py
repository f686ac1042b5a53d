"""The first pass over a long table: a sample of its rows, and each column's witnesses."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from qarmine.data import arrow, limits
from qarmine.data.arrow import Cells
from qarmine.data.blocks.witnesses import Witnesses
from qarmine.data.options import ReadOptions
from qarmine.data.readers.table import Blocks, FileTable
from qarmine.threads import ahead, do_in_threads

RUN_ROWS = 256  # neighbours that are sampled together, so that series and groups still show
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # its multiples spread evenly, however many are taken


@dataclass(kw_only=True)
class Sample(FileTable):
    """Some of a table's `n_all` rows, in their order. Below them, each column has its witnesses.

    `rows` has each cell's row in the whole table, by column. `open_columns` have further labels.
    """

    blocks: Blocks
    n_all: int
    n_rows: int
    rows: dict[int, list[np.ndarray]]
    open_columns: set[int] = field(default_factory=set)

    def row_among_all(self, position: int, row: int) -> tuple[int, int]:
        return int(np.concatenate(self.rows[position])[row]), self.n_all

    def place(self, position: int, row: int) -> str:
        row, _ = self.row_among_all(position, row)
        for block in self.blocks([position]):
            if row < len(block.columns[position]):
                break
            row -= len(block.columns[position])
        return block.locate(row)


def draw_sample(
    blocks: Blocks, options: ReadOptions, names: Collection[str] | None = None, key: str = ""
) -> Sample | None:
    """Read every block, but only some columns if `names` are given. No rows give None.

    The sample is the same whatever the size of the blocks. It keeps together the rows that are
    equal in the column `key`, or else runs of neighbours.
    """
    if (first := next(blocks(None), None)) is None:
        return None
    every = [heading.name for heading in first.headings]
    options = options.for_columns(every)
    wanted = set(every if names is None else names).difference(options.drop)
    positions = [at for at, name in enumerate(every) if name in wanted] or [0]
    witnesses = [Witnesses(at, every[at], options) for at in positions]
    drawn, n_all, block = _Drawn(limits.sample_rows(len(every)), positions), 0, first
    for block in ahead(blocks(positions)):
        n_rows = len(block.columns[0])
        look = partial(Witnesses.look_at, block=block, n_above=n_all)
        do_in_threads(look, witnesses, n_rows * len(positions))
        drawn.add(block, n_all, _by_key(block, every.index(key)) if key else None)
        n_all += n_rows
    drawn.thin()
    columns = [pa.chunked_array([pa.nulls(len(drawn.rows[0]))])] * len(every)
    rows = {}
    for position, own, sampled in zip(positions, witnesses, drawn.cells, strict=True):
        found = np.concatenate([np.empty(0, np.int64), *own.rows])
        places = np.searchsorted(drawn.rows[0], found).clip(max=len(drawn.rows[0]) - 1)
        new = np.flatnonzero(drawn.rows[0][places] != found)
        new = new[np.unique(found[new], return_index=True)[1]]
        added = [arrow.end_to_end(own.cells).take(arrow.as_array(new))] if len(new) else []
        columns[position] = arrow.end_to_end([*sampled, *added])
        rows[position] = [drawn.rows[0], found[new]]
    return Sample(
        **vars(block.with_cells(columns, block.locate)),
        blocks=blocks,
        n_all=n_all,
        n_rows=len(drawn.rows[0]),
        rows=rows,
        open_columns={at for at, own in zip(positions, witnesses, strict=True) if own.is_open},
    )


def _by_key(block: FileTable, position: int) -> np.ndarray:
    from pandas.util import hash_array

    cells = block.column(position)[1]
    if arrow.is_number(cells):
        return hash_array(arrow.floats(cells))
    return hash_array(cells.cast(pa.string()).fill_null("").to_numpy())


class _Drawn:
    """The rows with the lowest tickets so far, in parts: their numbers, tickets and cells."""

    def __init__(self, size: int, positions: list[int]) -> None:
        self.rows: list[np.ndarray] = []
        self.cells: list[list[Cells]] = [[] for _ in positions]
        self._tickets: list[np.ndarray] = []
        self._size, self._positions = size, positions
        self._highest = np.uint64(2**64 - 1)

    def add(self, block: FileTable, n_above: int, tickets: np.ndarray | None) -> None:
        """Take a block's rows that may stay. Without `tickets`, each run of rows has one."""
        n_rows = len(block.columns[0])
        if tickets is None:
            runs = np.arange(n_above // RUN_ROWS, (n_above + n_rows - 1) // RUN_ROWS + 1)
            runs = runs[runs.astype(np.uint64) * _GOLDEN <= self._highest]
            rows = (runs[:, None] * RUN_ROWS + np.arange(RUN_ROWS) - n_above).ravel()
            rows = rows[(rows >= 0) & (rows < n_rows)]
            tickets = ((rows + n_above) // RUN_ROWS).astype(np.uint64) * _GOLDEN
        else:
            rows = np.flatnonzero(tickets <= self._highest)
            tickets = tickets[rows]
        self.rows.append(n_above + rows)
        self._tickets.append(tickets)
        for parts, position in zip(self.cells, self._positions, strict=True):
            parts.append(block.columns[position].take(arrow.as_array(rows)))
        if sum(map(len, self.rows)) > 2 * self._size:
            self.thin()

    def thin(self) -> None:
        """Keep just the sample, in one part."""
        tickets, rows = np.concatenate(self._tickets), np.concatenate(self.rows)
        kept = np.sort(np.argsort(tickets, kind="stable")[: self._size])
        if len(kept) == self._size:
            self._highest = tickets[kept].max()
        self._tickets, self.rows = [tickets[kept]], [rows[kept]]
        for parts in self.cells:
            parts[:] = [arrow.end_to_end(parts).take(arrow.as_array(kept))]
