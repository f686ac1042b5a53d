"""KEEL's refitting of intervals after each generation, which reads the wrong rows."""

import numpy as np

from qarmine.core.bitmap import list_rows
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import EVERY_ROW, fill_bits, narrow
from qarmine.core.gene import locate
from qarmine.core.index import Index
from qarmine.evolution.workspace import Workspace


@kernel
def running_maxima(index: Index) -> np.ndarray:
    """For each column and row r, find the highest level in rows 1 to r: shape (columns, rows).

    `adjust` can then look its upper bounds up.
    """
    maxima = np.empty_like(index.row_levels)
    for column, domain in enumerate(index.columns):
        highest = maxima[column, 0] = domain.first
        for row in range(1, maxima.shape[1]):
            level = index.row_levels[column, row]
            highest = maxima[column, row] = max(highest, level) if level < domain.stop else highest
    return maxima


@inline
def adjust(
    work: Workspace, genes: np.ndarray, highest_so_far: np.ndarray, rows: np.ndarray
) -> None:
    """Refit every gene, used or not, to the rows that satisfy all of them, with KEEL's mistake.

    KEEL reads row i of the file where it should read the i-th of those rows. Only the first value,
    and the test for a new lower bound, come from the right row.
    """
    index, size = work.index, EVERY_ROW
    for gene in genes:
        size = narrow(index, work.cover, size, gene)
        if size == 0:
            return
    fill_bits(work.cover, size)
    list_rows(work.cover.bits, rows)

    for column in range(len(genes)):
        gene, levels = genes[column], index.row_levels[column]
        missing = index.columns[column].stop  # the level of a blank cell
        locate(index, gene)
        low = levels[rows[0]]
        high = max(low, highest_so_far[column, size - 1])
        for i in range(1, size):
            if low <= gene.first:  # no covered value is lower
                break
            if levels[rows[i]] < low and levels[i] != missing:
                low = levels[i]
        gene.low, gene.high = index.levels[low], index.levels[high]
        gene.first, gene.stop = low, high + 1
