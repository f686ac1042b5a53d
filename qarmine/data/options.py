"""What a user can say about a file that the file does not say for itself.

Each field of `ReadOptions` is a keyword of `read_dataset`, an option of the commands that read
data, a key of an experiment's dataset and a row in the manual. To add one, declare it here, use it
in a reader and run `python docs/generate.py`. Rules remember it, and `settled_options.py` hands it
on to later rows. `qarmine --help` imports this, so it must stay light.
"""

import csv
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple, Self, TypeVar

from qarmine.data.kinds import KINDS, LIST, Kind
from qarmine.data.spellings import Spellings
from qarmine.errors import InputError, unknown

Function = TypeVar("Function", bound=Callable[..., Any])

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
QUOTES = {"double": '"', "single": "'", "none": ""}
BASKET_LAYOUT = ("baskets", "basket_column", "item_column", "quantity_column")  # they go together
NO_LISTS = "none"  # as the separator of items: a cell is one item
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " "}
_ONE_SIGN = r"[\t !#-~]"  # ASCII, but for the double quotation mark
_SEVERAL_SIGNS = r'[^\w\s"]{1,3}'


class Form(Enum):
    """What an option takes. The command line and YAML each have one spelling for each form."""

    SWITCH = auto()
    TEXT = auto()
    NUMBER = auto()
    TEXTS = auto()
    BY_COLUMN = auto()
    TEXTS_BY_COLUMN = auto()


class Option(NamedTuple):
    """How an option is offered. `details` follow `help` in the manual and in Python's help.

    An option holds for later rows too, unless it `is_of_file`: a later file may rightly differ
    there, so its reader weighs the remembered value against what that file shows.
    """

    name: str
    form: Form
    metavar: str | None
    help: str
    details: str = ""
    flag: str | None = None
    is_of_file: bool = False

    @property
    def names_columns(self) -> bool:
        return (self.metavar or "").startswith("COLUMN")

    @property
    def spelling(self) -> str:
        """The option on the command line."""
        return self.flag or f"--{self.name.replace('_', '-')}"

    @property
    def meaning(self) -> str:
        return f"{self.help} {self.details}".strip()


def _option(form: Form, metavar: str | None, help: str, **more: Any) -> Any:
    """Declare a field. Left out, it is the empty value of its form."""
    metadata = {"form": form, "metavar": metavar, "help": help, **more}
    if form in (Form.BY_COLUMN, Form.TEXTS_BY_COLUMN):
        return field(default_factory=dict, metadata=metadata)
    return field(default={Form.SWITCH: False, Form.TEXTS: ()}.get(form), metadata=metadata)


@dataclass(frozen=True)
class ColumnOptions:
    """What was settled for one column, since the columns of a file need not agree."""

    kind: Kind | None = None
    decimal: str | None = None
    date_order: str | None = None
    first_year: int | None = None
    order: Sequence[str] = ()
    separator: str | None = None  # of the options in a list
    literals: Sequence[str] = ()  # labels that look like a blank, a Boolean or another label
    has_numerals: bool = False  # some labels are whole numbers, which may come again as 1.0
    is_utc: bool = False  # times are converted to UTC, and not read off the clock on the wall

    @property
    def conventions(self) -> dict[str, Any]:
        """The options that say how its numbers and dates are written."""
        return {name: getattr(self, name) for name in ("decimal", "date_order", "first_year")}


@dataclass(frozen=True)
class ReadOptions:
    """The reading options, checked. A reader gives them back with its guesses filled in."""

    where: Sequence[str] = _option(
        Form.TEXTS,
        "CONDITIONS",
        "Keep only the rows in which these conditions hold.",
        details="They are written as in a rule. Of a whole rule, the antecedent is taken.",
    )
    drop: Sequence[str] = _option(
        Form.TEXTS, "COLUMN", "Leave a column out.", details="Its cells are not read."
    )
    types: Mapping[str, str] = _option(
        Form.BY_COLUMN,
        "COLUMN=KIND",
        f"Read a column as {', '.join(KINDS)} or {LIST}.",
        flag="--type",
    )
    order: Mapping[str, Sequence[str]] = _option(
        Form.TEXTS_BY_COLUMN,
        "COLUMN=A,B,C",
        "Put a column's labels in order, from least to most.",
        details="A label with a comma goes in double quotes.",
    )
    count: str | None = _option(
        Form.TEXT,
        "COLUMN",
        "A row stands for as many rows as this column says.",
        details="The column is then left out.",
    )
    baskets: bool = _option(Form.SWITCH, None, "Read each line as a basket of items.")
    basket_column: str | None = _option(
        Form.TEXT, "COLUMN", "Rows that share this column's value are one basket."
    )
    item_column: str | None = _option(
        Form.TEXT, "COLUMN", "Read baskets from this column: an item, or a list of them, in a cell."
    )
    item_separator: str | None = _option(
        Form.TEXT,
        "TEXT",
        "What separates the items in a cell of that column; none if a cell is one item.",
        details="By default the table shows it.",
        is_of_file=True,
    )
    quantity_column: str | None = _option(
        Form.TEXT,
        "COLUMN",
        "How many of the item were bought, so that returns are netted against purchases.",
        details="By default it is a column named like `quantity`.",
    )
    missing: Sequence[str] = _option(
        Form.TEXTS, "TEXT", "Also read this as a missing cell.", details="`-999` is a common one."
    )
    decimal: str | None = _option(
        Form.TEXT,
        "|".join(DECIMAL_MARKS),
        "The decimal mark.",
        details="By default the file shows it.",
        is_of_file=True,
    )
    date_order: str | None = _option(
        Form.TEXT,
        "|".join(DATE_ORDERS),
        "The order of day, month and year.",
        details="By default the file shows it.",
        is_of_file=True,
    )
    first_year: int | None = _option(
        Form.NUMBER,
        "YEAR",
        "The earliest year that two digits can mean.",
        details="With 1920, 20 is 1920 and 19 is 2019.",
    )
    encoding: str | None = _option(
        Form.TEXT,
        "NAME",
        "The file's encoding, such as cp1250.",
        details="By default the file shows it.",
        is_of_file=True,
    )
    separator: str | None = _option(
        Form.TEXT,
        "TEXT",
        "What separates cells; also the words tab and space.",
        details="By default the file shows it.",
        is_of_file=True,
    )
    quote: str | None = _option(
        Form.TEXT,
        "|".join(QUOTES),
        "The quotation marks that enclose cells.",
        details="With none, they are plain text. By default they are double.",
        is_of_file=True,
    )
    header_line: int | None = _option(
        Form.NUMBER,
        "N",
        "The line of column names; 0 if there is none.",
        details="It counts from 1, and must be among the first 100 rows.",
        is_of_file=True,
    )
    data_line: int | None = _option(
        Form.NUMBER,
        "N",
        "The line of the first row.",
        details="It skips units or a second row of names.",
        is_of_file=True,
    )
    last_line: int | None = _option(
        Form.NUMBER,
        "N",
        "The line of the last row.",
        details="It skips remarks below the table.",
        is_of_file=True,
    )
    short_rows: bool = _option(
        Form.SWITCH, None, "Read the cells that a row lacks at its end as missing."
    )
    sheet: str | None = _option(
        Form.TEXT,
        "NAME",
        "The sheet of a workbook.",
        details="It is needed when several sheets hold data.",
        is_of_file=True,
    )
    table: str | None = _option(
        Form.TEXT,
        "NAME",
        "The table of a database.",
        details="For any other source, it is the name that SQL export uses.",
        is_of_file=True,
    )
    query: str | None = _option(
        Form.TEXT, "SQL", "Read the result of this query on a database.", is_of_file=True
    )

    # Not offered to users: what else the readers settle.
    columns: Mapping[str, ColumnOptions] = field(default_factory=dict)
    skipped_lines: int | None = None  # a checksum of those that `data_line` skips
    database: str | None = None  # its kind, which is also a dialect of SQL
    name_rows: int | None = None  # how many rows the names take, if several
    margins: Sequence[int] = ()  # the positions of columns with no name and no value
    items: Sequence[str] = ()  # those of baskets that the rules test
    signs_in_items: Sequence[str] = ()  # separators that are part of some item's name
    has_item_columns: bool = False  # baskets have a column for each item
    has_basket_numbers: bool = False
    has_quoted_lines: bool = False  # each basket's whole line is in quotation marks

    # Not remembered: the options of the rules' own table, whether to keep the original cells, and
    # whether a long table may stay on disk.
    earlier: "ReadOptions | None" = field(default=None, compare=False)
    keeps_original: bool = field(default=False, compare=False)
    allows_blocks: bool = field(default=False, compare=False)

    @classmethod
    def from_keywords(cls, given: Mapping[str, Any]) -> Self:
        """Take options as users give them: None for the default, and one text for a list."""
        values: dict[str, Any] = {}
        for name, value in given.items():
            if name not in OPTIONS:
                raise TypeError(unknown("reading option", name, OPTIONS))
            if value is not None:
                values[name] = _in_its_form(OPTIONS[name], value)
        if "missing" in values:
            values["missing"] = tuple(chain.from_iterable(map(_spellings, values["missing"])))
        for name in ("separator", "item_separator"):
            if values.get(name) in _SEPARATORS:
                values[name] = _SEPARATORS[values[name]]
        return cls(**values)

    @property
    def reads_baskets(self) -> bool:
        return self.baskets or self.item_column is not None

    def earlier_column(self, name: str) -> ColumnOptions | None:
        """Say how the rules' table had a column, whose name may be spelt otherwise by now."""
        earlier = self.earlier
        return earlier.columns.get(earlier._names.find(name) or "") if earlier else None

    def expected_kind(self, name: str) -> str | None:
        """Give the kind that the user has named for a column, or else the one that it had."""
        earlier = self.earlier_column(name)
        return self.types.get(name, earlier.kind if earlier else None)

    @cached_property
    def _names(self) -> Spellings:
        return Spellings(self.columns)

    def for_columns(self, names: Collection[str]) -> Self:
        """Add the earlier options about these columns, where the user says nothing of one.

        An order is not imposed, since a later label may have no place in it.
        """
        if (earlier := self.earlier) is None:
            return self
        free = set(names).difference(self.drop, self.types, self.order, [self.count])
        added: dict[str, Any] = {}
        for name, option in OPTIONS.items():
            if not option.names_columns or name in ("order", *BASKET_LAYOUT):
                continue
            own, old = getattr(self, name), getattr(earlier, name)
            if option.form is Form.TEXT:
                added[name] = own or (old if old in free and not self.reads_baskets else None)
            elif option.form is Form.TEXTS:
                added[name] = (*own, *(column for column in old if column in free))
            else:
                added[name] = {**own, **{column: old[column] for column in old if column in free}}
        return replace(self, **added)

    def __post_init__(self) -> None:
        self._check_columns()
        self._check_conventions()
        self._check_lines()

    def _check_columns(self) -> None:
        if self.basket_column is not None and self.item_column in (None, self.basket_column):
            raise InputError("--basket-column needs another column as --item-column")
        for column, kind in self.types.items():
            if kind not in (*KINDS, LIST):
                raise InputError.unknown("type", kind, (*KINDS, LIST), place=f"column {column!r}")
        for column, labels in self.order.items():
            if len(labels) < 2 or len(set(labels)) < len(labels):
                raise InputError(
                    "an order names two labels or more, each once", place=f"column {column!r}"
                )
            if self.types.get(column, "nominal") != "nominal":
                raise InputError("only labels take an order", place=f"column {column!r}")
        if self.count is not None and self.reads_baskets:
            raise InputError("--count is for tables, not for baskets", remedy="leave it out")
        if self.count in (*self.drop, *self.order):
            raise InputError(
                "--count needs its numbers",
                place=f"column {self.count!r}",
                remedy="leave it out of --drop and --order",
            )

    def _check_conventions(self) -> None:
        if self.quote and self.quote not in QUOTES:
            raise InputError.unknown("kind of quotation mark", self.quote, QUOTES)
        if self.table and self.query:
            raise InputError("--table and --query both say what to read", remedy="give one of them")
        if self.first_year is not None and not 1000 <= self.first_year <= 9900:
            raise InputError(f"the first year has four digits, unlike {self.first_year}")
        if self.decimal and self.decimal not in DECIMAL_MARKS:
            raise InputError(f"the decimal mark is '.' or ',', not {self.decimal!r}")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise InputError.unknown("date order", self.date_order, DATE_ORDERS)
        form = _ONE_SIGN if self.baskets else f"{_ONE_SIGN}|{_SEVERAL_SIGNS}"
        if self.separator and not re.fullmatch(form, self.separator):
            raise InputError(f"the separator is a sign such as ';', not {self.separator!r}")

    def _check_lines(self) -> None:
        for line in (self.data_line, self.last_line):
            if line is not None and line <= (self.header_line or 0):
                raise InputError("lines count from 1, and the rows come after the header line")
        if self.header_line and self.header_line < 0:
            raise InputError("the header line counts from 1, or is 0 for a file without one")


OPTIONS = {
    own.name: Option(own.name, **own.metadata) for own in fields(ReadOptions) if own.metadata
}


def takes_reading_options(function: Function) -> Function:
    """Show each option in the signature and docstring of a function, in place of `**reading`."""
    signature, defaults = inspect.signature(function), ReadOptions()
    *own, _ = signature.parameters.values()
    keywords = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(defaults, name))
        for name in OPTIONS
    )
    function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
    entries = (f"{option.name}\n    {_in_python(option)}" for option in OPTIONS.values())
    function.__doc__ = (inspect.getdoc(function) or "").replace("**reading", "\n".join(entries))
    return function


def _in_python(option: Option) -> str:
    hints = {
        Form.TEXTS: " Give one, or a list.",
        Form.BY_COLUMN: " Give a dict by column.",
        Form.TEXTS_BY_COLUMN: " Give a dict of lists by column.",
    }
    return option.meaning + hints.get(option.form, "")


def _in_its_form(option: Option, value: Any) -> Any:
    """Convert a keyword's value. A column may be named by a number, as in a DataFrame."""
    match option.form:
        case Form.SWITCH:
            return bool(value)
        case Form.TEXT:
            return str(value)
        case Form.TEXTS:
            return _texts(value)
        case Form.NUMBER if isinstance(value, Integral):
            return int(value)
        case Form.BY_COLUMN if hasattr(value, "items"):
            return {str(column): str(kind).lower() for column, kind in value.items()}
        case Form.TEXTS_BY_COLUMN if hasattr(value, "items"):
            return {str(column): _labels(labels) for column, labels in value.items()}
    wanted = "a whole number" if option.form is Form.NUMBER else "a dict by column"
    raise InputError(f"must be {wanted}", place=f"{option.name} = {value!r}")


def _labels(given: Any) -> tuple[str, ...]:
    """Take a list of labels, or one text that lists them as a line of CSV."""
    if isinstance(given, str):
        given = map(str.strip, next(csv.reader([given], skipinitialspace=True)))
    return _texts(given)


def _spellings(marker: str) -> tuple[str, ...]:
    """List the ways to write a marker. Those of a Boolean are read as one label."""
    is_boolean = marker.lower() in ("true", "false")
    return (marker.lower(), marker.title(), marker.upper()) if is_boolean else (marker,)


def _texts(given: Any) -> tuple[str, ...]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return (str(given),) if is_one else tuple(map(str, given))
