"""`qarmine mine`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from qarmine.cli.data_options import (
    DataCommand,
    data_options,
    group_option,
    independent_option,
    question_options,
    set_option,
)
from qarmine.cli.output import Output, announcing_compilation, output_options, show_notes
from qarmine.cli.waiting import prompt_interrupts
from qarmine.errors import InputError
from qarmine.rules.formats import check_holds_fuzzy
from qarmine.rules.question import OPTIONS, Question

if TYPE_CHECKING:
    from qarmine.algorithms.algorithm import Algorithm

_OPTIONS_OF_THEIR_OWN = ("algorithm", "seed", "target", "top", "format", *OPTIONS)


@click.command("mine", cls=DataCommand)
@click.argument("data")
@click.option(
    "--algorithm",
    "-a",
    default="sieve",
    show_default=True,
    metavar="NAME",
    help="See `qarmine algorithms`.",
)
@click.option("--seed", type=int, default=1, show_default=True, help="Same seed, same rules.")
@set_option("Set a parameter; `qarmine algorithms NAME` lists them. Repeatable.")
@question_options
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="Give at most K rules.")
@click.option("--max-length", type=int, metavar="N", help="The most conditions in a rule.")
@click.option(
    "--antecedent",
    "antecedent_columns",
    multiple=True,
    metavar="COLUMN",
    help="Allow only this column before the arrow. Repeatable.",
)
@click.option(
    "--consequent",
    "consequent_columns",
    multiple=True,
    metavar="COLUMN",
    help="Allow only this column after the arrow. Repeatable.",
)
@group_option
@independent_option
@output_options
@data_options
def command(
    data: str,
    algorithm: str,
    seed: int,
    settings: dict[str, str],
    asked: dict[str, Any],
    top: int | None,
    output: Output,
    reading: dict[str, Any],
    **shortcuts: Any,
) -> None:
    """Find rules in DATA, a file or the name of a dataset.

    By default the sieve gives up to ten short, different and statistically tested rules.
    """
    from qarmine.algorithms.warming.helpers import helpers_for

    # Any processes that help to compile start first, and work while this one imports.
    with helpers_for([algorithm]), announcing_compilation():
        from qarmine.algorithms.mining import checked_parameters, mine_dataset, read_for
        from qarmine.algorithms.registry import find_algorithm

        output.check(data, reading["data_dir"], algorithm)
        chosen = find_algorithm(algorithm)
        if chosen.fuzzy:
            check_holds_fuzzy(output.form)
        _check_settings(chosen, settings)
        values = settings | _from_shortcuts(chosen, shortcuts)
        parameters = checked_parameters(chosen, values, top)
        question = Question.of(**asked)
        dataset = read_for(chosen, parameters, question, data, **reading)
        show_notes(dataset.notes)
        with prompt_interrupts():
            found = mine_dataset(
                dataset,
                chosen,
                parameters,
                seed,
                question=question,
                top=top,
                group=values.get("group"),
                independent=bool(values.get("independent")),
            )
        show_notes(found.notes)
        output.deliver(found)


def _check_settings(algorithm: Algorithm, settings: dict[str, str]) -> None:
    """Refuse the values of --set that have an option of their own."""
    for name, value in settings.items():
        if name in _OPTIONS_OF_THEIR_OWN and name not in algorithm.parameters.model_fields:
            raise InputError(f"write --{name} {value} instead", place=f"--set {name}={value}")


def _from_shortcuts(algorithm: Algorithm, shortcuts: dict[str, Any]) -> dict[str, Any]:
    """Read options such as --max-length, which set parameters that only some algorithms have."""
    values = {name: value for name, value in shortcuts.items() if value not in (None, ())}
    for name in values:
        if name not in (*algorithm.parameters.model_fields, "group", "independent"):
            option = "--" + name.removesuffix("_columns").replace("_", "-")
            raise InputError(
                f"{algorithm.name} has no parameter {name}",
                place=option,
                remedy="leave the option out, or use the algorithm sieve",
            )
    return values
