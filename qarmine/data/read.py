"""The one way in for data."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from qarmine.data.columns import read_column
from qarmine.data.dataset import Dataset
from qarmine.data.declared import read_declared
from qarmine.data.table import CellError
from qarmine.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED = (
    _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"
)


def read_dataset(
    source: str | Path | Dataset, *, name: str | None = None, drop: Iterable[str] = ()
) -> Dataset:
    """Read a KEEL or ARFF file, or a dataset that ships with qarmine."""
    if isinstance(source, Dataset):
        return source
    path = Path(source)
    if not path.is_file() and (SHIPPED / f"{source}.dat").is_file():
        path = SHIPPED / f"{source}.dat"
    table = read_declared(path)
    columns = []
    for heading, cells in zip(table.headings, table.columns, strict=True):
        try:
            columns.append(read_column(heading, cells))
        except CellError as error:
            place = f"{table.locate(error.row)}, column {heading.name!r}"
            raise InputError(f"{path}: {place}: {error}") from None
    notes = [f"column {c.attribute.name!r} {note}" for c in columns for note in c.notes]
    attributes = tuple(column.attribute for column in columns)
    values = np.array([column.values for column in columns])
    dataset = Dataset(name or path.stem, attributes, values, (*table.notes, *notes))
    dropped = {dataset.position(column) for column in drop}
    return dataset.take_columns([c for c in range(len(columns)) if c not in dropped])
