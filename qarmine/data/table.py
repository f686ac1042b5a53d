"""A file's cells and what it declares about them: what every reader hands on."""

from collections.abc import Callable
from dataclasses import dataclass, field

from qarmine.data.arrow import Cells
from qarmine.data.dataset import Kind
from qarmine.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 1_000_000_000


@dataclass(frozen=True)
class Heading:
    """A column's name, and as much of its type as the file or the user has declared."""

    name: str
    kind: Kind | None = None
    bounds: tuple[float, float] | None = None
    labels: tuple[str, ...] | None = None
    date_format: str | None = None


@dataclass
class Table:
    """Columns as the file holds them. `locate` turns a row's position into, say, "line 12"."""

    headings: list[Heading]
    columns: list[Cells]
    locate: Callable[[int], str]
    notes: list[str] = field(default_factory=list)


class CellError(Exception):
    """A cell cannot be read. Whoever catches this knows the file, the line and the column."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = int(row)


def check_size(source: object, n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past a limit, before it is loaded."""
    for what, count, limit in (
        ("rows", n_rows, MAX_ROWS),
        ("columns", n_columns, MAX_COLUMNS),
        ("cells", n_rows * n_columns, MAX_CELLS),
    ):
        if count > limit:
            raise InputError(
                f"{source}: {count:,} {what} are more than the limit of {limit:,}; use a sample"
            )
