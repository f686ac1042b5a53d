"""The options for reading a data file, shared by every command that takes one."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def _parse_types(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} should read COLUMN=KIND, such as zip=nominal")
    return {column: kind.lower() for column, _, kind in (pair.rpartition("=") for pair in pairs)}


data_dir_option = click.option(
    "--data-dir",
    metavar="FOLDER",
    help="Look here first for a dataset's name.  [default: $QARMINE_DATA]",
)
_OPTIONS = {
    "drop": click.option("--drop", multiple=True, metavar="COLUMN", help="Leave a column out."),
    "types": click.option(
        "--type",
        "types",
        multiple=True,
        metavar="COLUMN=KIND",
        callback=_parse_types,
        help="Read a column as real, integer, nominal, date or datetime.",
    ),
    "baskets": click.option("--baskets", is_flag=True, help="Read each line as a list of items."),
    "missing": click.option(
        "--missing", multiple=True, metavar="TEXT", help="Also read this as a missing cell."
    ),
    "decimal": click.option("--decimal", metavar=".|,", help="The decimal mark."),
    "date_order": click.option(
        "--date-order", metavar="dmy|mdy|ymd", help="The order of day, month and year."
    ),
    "separator": click.option(
        "--separator", metavar="CHARACTER", help="What separates cells; 'tab' for a tab."
    ),
    "header_line": click.option(
        "--header-line", type=int, metavar="N", help="The line of column names; 0 if there is none."
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    "data_dir": data_dir_option,
}


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. The command gets them as `reading`, the keywords for `read_dataset`."""

    @wraps(command)
    def gather(*args: Any, **kwargs: Any) -> Any:
        reading = {name: kwargs.pop(name) for name in _OPTIONS}
        return command(*args, reading=reading, **kwargs)

    for option in reversed(_OPTIONS.values()):
        option(gather)
    return gather
