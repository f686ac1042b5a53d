"""The options that commands share: how to read a data file, and what to ask of it."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from qarmine.data.options import OPTIONS, Form, Option
from qarmine.errors import InputError

group_option = click.option(
    "--group",
    metavar="COLUMN",
    help="Test the rows that share this column's value, such as a customer's, as one unit.",
)
independent_option = click.option(
    "--independent",
    is_flag=True,
    default=None,
    help="Take every row for a unit of its own, whatever the data shows.",
)
labels_option = click.option(
    "--labels", metavar="FILE", help="KEEL's file of fuzzy labels, if it is not beside RULES."
)
_QUESTION = {
    "target": click.option(
        "--target", metavar="OUTCOME", help='A column to explain, or a condition: "churn = Yes".'
    ),
    "weight": click.option("--weight", metavar="COLUMN", help="Weigh each row by this column."),
    "control": click.option(
        "--control",
        multiple=True,
        metavar="COLUMN",
        help="Compare only rows that are alike in this column. Repeatable.",
    ),
    "between": click.option(
        "--between",
        metavar="COLUMN",
        help="Ask where the target changed between this column's two values.",
    ),
}


def set_option(help: str) -> Callable[..., Any]:
    """Make the option --set. The command gets its values by name, as `settings`."""

    def pair(setting: str) -> tuple[str, str]:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError("write NAME=VALUE, such as max_length=3", place=f"--set {setting}")
        return name.replace("-", "_"), value

    return click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        callback=lambda ctx, param, settings: dict(map(pair, settings)),
        help=help,
    )


class _ReadingOption(click.Option):
    """An option that says how DATA is read."""


class DataCommand(click.Command):
    """A command whose help lists the many reading options apart from its own."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Reading DATA": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (entry := option.get_help_record(ctx)):
                title = "Reading DATA" if isinstance(option, _ReadingOption) else "Options"
                sections[title].append(entry)
        for title, entries in sections.items():
            with formatter.section(title):
                formatter.write_dl(entries)


def _parse_pairs(
    split: Callable[..., list[str]],
    ctx: click.Context,
    param: click.Parameter,
    pairs: tuple[str, ...],
) -> dict:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} should read {param.metavar}")
    return dict(split(pair, "=", 1) for pair in pairs)


data_dir_option = click.option(
    "--data-dir",
    cls=_ReadingOption,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Look here first for a dataset's name.  [default: $QARMINE_DATA]",
)
_FORMS: dict[Form, dict[str, Any]] = {
    Form.SWITCH: {"is_flag": True},
    Form.TEXT: {},
    Form.NUMBER: {"type": int},
    Form.TEXTS: {"multiple": True},
    Form.BY_COLUMN: {"multiple": True, "callback": partial(_parse_pairs, str.rsplit)},
    # Here the first = ends the name, since a label may hold one, as in <=50K.
    Form.TEXTS_BY_COLUMN: {"multiple": True, "callback": partial(_parse_pairs, str.split)},
}


def _for_click(option: Option) -> Callable[..., Any]:
    form = _FORMS[option.form]
    return click.option(
        option.spelling,
        option.name,
        cls=_ReadingOption,
        metavar=option.metavar,
        help=f"{option.help} Repeatable." if form.get("multiple") else option.help,
        **form,
    )


_OPTIONS = {name: _for_click(option) for name, option in OPTIONS.items()}
_OPTIONS["data_dir"] = data_dir_option


def gathered(
    keyword: str, make: Callable[..., Any], options: dict[str, Any], command: Callable[..., Any]
) -> Callable[..., Any]:
    """Add some options. Under this keyword, the command gets what `make` makes of them."""

    @wraps(command)
    def gather(**kwargs: Any) -> Any:
        given = {name: kwargs.pop(name) for name in options}
        return command(**{keyword: make(**given)}, **kwargs)

    for option in reversed(options.values()):
        option(gather)
    return gather


data_options = partial(gathered, "reading", dict, _OPTIONS)  # the keywords of `read_dataset`
question_options = partial(gathered, "asked", dict, _QUESTION)  # those of `Question.of`
