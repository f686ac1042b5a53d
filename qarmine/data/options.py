"""What a user can say about a file that the file does not say for itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from qarmine.data.dataset import Kind
from qarmine.errors import InputError, unknown

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read_dataset`, which describes them."""

    drop: Sequence[str] = ()
    types: Mapping[str, Kind] = field(default_factory=dict)
    baskets: bool = False
    missing: Sequence[str] = ()
    decimal: str | None = None
    date_order: str | None = None
    separator: str | None = None
    header_line: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for column, kind in self.types.items():
            if kind not in get_args(Kind):
                raise InputError(f"column {column!r}: {unknown('type', kind, get_args(Kind))}")
        if self.decimal and self.decimal not in DECIMAL_MARKS:
            raise InputError(f"the decimal mark is '.' or ',', not {self.decimal!r}")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise InputError(unknown("date order", self.date_order, DATE_ORDERS))
        if self.separator and not re.fullmatch(r"[\t !#-~]", self.separator):
            raise InputError(f"the separator is one character such as ';', not {self.separator!r}")
        if self.header_line and self.header_line < 0:
            raise InputError("the header line counts from 1, or is 0 for a file without one")
