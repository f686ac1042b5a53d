"""Reading a table from Python."""

from os import PathLike
from typing import Any

from qarmine.data.dataset import Dataset
from qarmine.data.options import takes_reading_options
from qarmine.data.read import DataLike
from qarmine.rules.syntax.reading import read_rows


@takes_reading_options
def read_dataset(
    source: DataLike,
    *,
    name: str | None = None,
    data_dir: str | PathLike[str] | None = None,
    **reading: Any,
) -> Dataset:
    """Read a table. Wrong or ambiguous input raises `InputError`.

    Parameters
    ----------
    source
        A file (KEEL .dat, ARFF, a workbook, Parquet, JSON Lines, or else delimited text, each
        compressed or not), a folder of Parquet files, "-" for standard input, the name of a
        dataset in the catalogue, a Dataset, a table of pandas, polars or Arrow, or baskets as a
        list of lists. A file wins over a name.
    name
        What to call the dataset; by default the file's stem.
    **reading
    data_dir
        A folder in which to look for a dataset's name first; by default $QARMINE_DATA.

    Examples
    --------
    >>> read_dataset("wine", drop=["cultivar"])
    <Dataset wine: 178 rows × 13 columns>
    """
    return read_rows(source, reading | {"name": name, "data_dir": data_dir})
