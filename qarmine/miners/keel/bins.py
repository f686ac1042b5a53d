"""The bins of EARMGA and ARMMGA: one for each label, or closed intervals of equal width.

A value on an inner edge lies in two bins. A column without any value has none.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.parameters import BaseParameters, Count, MaxEvaluations
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import locate, new_genes, set_bounds
from qarmine.core.index import Index
from qarmine.rules.ruleset import starts_of


class BinParameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    rule_length: Count = Field(
        default=2, ge=2, description="Conditions in a rule (k); at most one for each column."
    )
    partitions: Count = Field(default=4, ge=2, le=1000, description="Bins of a numeric column.")


class EqualBins(NamedTuple):
    """Every column's bins in one list: column c has `starts[c]` to `starts[c + 1] - 1`."""

    genes: np.ndarray  # GENE, (bins,), located
    starts: np.ndarray  # int64, (columns + 1,)
    n_columns: int  # how many columns have any bins


def new_bins(index: Index, partitions: int) -> EqualBins:
    columns = index.columns
    sizes = np.where(columns["nominal"], columns["high"] + 1, partitions).astype(np.int64)
    sizes[columns["first"] == columns["stop"]] = 0
    genes = new_genes(1, np.repeat(np.arange(len(sizes)), sizes))[0]
    bins = EqualBins(genes, starts=starts_of(sizes), n_columns=int(np.count_nonzero(sizes)))
    _set_edges(index, bins)
    return bins


@inline
def n_bins(bins: EqualBins, column: int) -> int:
    return bins.starts[column + 1] - bins.starts[column]


@kernel
def _set_edges(index: Index, bins: EqualBins) -> None:
    for column, domain in enumerate(index.columns):
        size = n_bins(bins, column)
        width = (domain.high - domain.low) / size
        for i in range(size):
            gene = bins.genes[bins.starts[column] + i]
            if domain.nominal:
                set_bounds(gene, i, i)
            else:
                high = domain.low + (i + 1) * width if i < size - 1 else domain.high
                set_bounds(gene, domain.low + i * width, high)
            locate(index, gene)
