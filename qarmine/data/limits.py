"""The largest table that is held, the sizes of a longer one's parts, and a miner's own limit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from qarmine.errors import InputError, Place

MAX_BYTES = 4_000_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 1_000_000_000

BLOCK_CELLS = 4_000_000
SAMPLE_CELLS = 10_000_000
FEWEST_SAMPLED = 50_000  # rows, however wide the table
_REMEDY = "use a sample, or the default miner on a file of CSV, Parquet or a database"
_LONG = 3  # times its sample


def sample_rows(n_columns: int) -> int:
    return max(SAMPLE_CELLS // max(n_columns, 1), FEWEST_SAMPLED)


def most_held(n_columns: int) -> int:
    """Give the rows past which a table is *long*: it is read in blocks, where that is allowed."""
    return _LONG * sample_rows(n_columns)


def block_rows(n_columns: int) -> int:
    return max(BLOCK_CELLS // max(n_columns, 1), 1)


class Size(NamedTuple):
    """A table's size, as far as it is known while it is read. The whole may be larger."""

    source: str
    n_rows: int
    n_columns: int
    has_target: bool = False


_check: ContextVar[Callable[[Size], None]] = ContextVar("check", default=lambda size: None)


@contextmanager
def limited_by(check: Callable[[Size], None]) -> Iterator[None]:
    """Call `check` with the size of a table that is read in this block, as soon as it shows."""
    earlier = _check.set(check)
    try:
        yield
    finally:
        _check.reset(earlier)


def report_size(source: str, n_rows: int, n_columns: int) -> None:
    """Give the check of `limited_by`, if there is one, its chance to stop the reading."""
    _check.get()(Size(source, n_rows, n_columns))


def check_bytes(source: Place, n_bytes: int) -> None:
    """Refuse a file that is past the limit, as it is or once unpacked."""
    if n_bytes > MAX_BYTES:
        problem = f"larger than the limit of {MAX_BYTES:,} bytes"
        raise InputError(problem, place=source, remedy=_REMEDY)


def check_size(source: Place, n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past a limit, before it is loaded."""
    check_count(source, n_rows, "rows", MAX_ROWS)
    check_count(source, n_columns, "columns", MAX_COLUMNS)
    check_count(source, n_rows * n_columns, "cells", MAX_CELLS)


def check_count(source: Place, count: int, what: str, limit: int) -> None:
    if count > limit:
        problem = f"{count:,} {what} are more than the limit of {limit:,}"
        raise InputError(problem, place=source, remedy=_REMEDY)
