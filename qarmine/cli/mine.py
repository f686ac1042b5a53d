"""`qarmine mine`."""

import sys

import click

from qarmine.cli import note
from qarmine.errors import InputError


@click.command("mine")
@click.argument("data")
@click.option("--algorithm", "-a", default="sieve", help="See `qarmine algorithms`.")
@click.option("--seed", type=int, default=1, show_default=True, help="Same seed, same rules.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Set a parameter.")
@click.option("--target", metavar="COLUMN", help="The column of every consequent.")
@click.option("--top", type=click.IntRange(min=1), help="Print only so many rules.")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
def command(
    data: str,
    algorithm: str,
    seed: int,
    settings: tuple[str, ...],
    target: str | None,
    top: int | None,
    form: str,
) -> None:
    """Find rules in a table."""
    from qarmine.algorithms.mining import mine
    from qarmine.rules.formats import json
    from qarmine.rules.text import rule_text

    if any("=" not in setting for setting in settings):
        raise InputError("--set takes NAME=VALUE")
    parameters = dict(setting.split("=", 1) for setting in settings)
    found = mine(data, algorithm, seed=seed, target=target, top=top, **parameters)
    for message in found.notes:
        note(message)
    lines = (f"{rule_text(rule)}\n" for rule in found)
    sys.stdout.writelines(json.write(found) if form == "json" else lines)
