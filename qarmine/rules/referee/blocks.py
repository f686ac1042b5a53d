"""Rules beside each block of a table's rows. A table that is held whole is one block."""

from collections.abc import Iterator, Sequence

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.rules.ruleset import RuleSet


def in_blocks(
    rules: RuleSet, dataset: Dataset, also: Sequence[str | None] = ()
) -> Iterator[tuple[RuleSet, Dataset]]:
    """Yield the rules with each block. It has the columns that they test, and those in `also`."""
    rules = rules.settled(dataset)
    if dataset.whole is None or not len(rules):
        yield rules, dataset
        return
    table, named = rules.conditions, [dataset.position(name) for name in also if name]
    columns = np.union1d(rules.source_columns, named).astype(int).tolist()
    owners = np.repeat(table.column, np.diff(table.starts))
    bounds = [np.union1d(table.low[owners == c], table.high[owners == c]) for c in columns]
    positions = np.searchsorted(columns, range(len(dataset.attributes))).tolist()
    attributes = [rules.attributes[column] for column in columns]
    for block in dataset.whole.blocks(attributes, None if rules.fuzzy else bounds):
        yield rules.widened(block.attributes, positions), block
