"""Reading a table, or only the rows in which some typed conditions hold."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from qarmine.data.dataset import Dataset
from qarmine.data.options import ReadOptions
from qarmine.data.read import DataLike, read_source
from qarmine.data.settled_options import later_options, with_columns_of_where
from qarmine.progress import step


@step("reading")
def read_rows(
    source: DataLike,
    keywords: Mapping[str, Any],
    earlier: ReadOptions | None = None,
    needed: Collection[str | None] = (),
    *,
    allows_blocks: bool = False,
) -> Dataset:
    """Read a table with the keywords of `read_dataset`, and as for `later_options`.

    If `allows_blocks`, only a sample of a long table is held.
    """
    given = dict(keywords)
    data_dir, name = given.pop("data_dir", None), given.pop("name", None)
    options = replace(later_options(earlier, given, needed), allows_blocks=allows_blocks)
    readable = with_columns_of_where(options)
    dataset = read_source(source, readable, data_dir)
    if options.where:
        from qarmine.rules.syntax.where import narrowed  # numba is slow to import

        dataset = narrowed(dataset, options.where, is_strict=bool(given.get("where")))
    if hidden := [column for column in options.drop if column not in readable.drop]:
        dataset = read_source(dataset, ReadOptions(drop=hidden))
    return replace(dataset, name=name) if name else dataset


def whole_of(dataset: Dataset) -> Dataset:
    """Read a table again with the rows that `where` left out, if it has such and a source."""
    if not dataset.reading.where or dataset.source is None:
        return dataset
    options = replace(with_columns_of_where(dataset.reading), where=())
    return replace(read_source(dataset.source, options), name=dataset.name)
