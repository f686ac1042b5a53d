"""The command line. Each command is a thin file that imports its work when it is called."""

import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from qarmine import __version__
from qarmine.cli.waiting import INTERRUPTED, showing_progress
from qarmine.errors import InputError, LimitError

COMMANDS = (
    "mine",
    "itemsets",
    "score",
    "apply",
    "inspect",
    "init",
    "run",
    "stats",
    "verify",
    "pack",
    "algorithms",
    "datasets",
    "compile",
)


def note(message: str) -> None:
    """Tell the user something without mixing it into the results on standard output."""
    click.echo(message, err=True)


def is_closed_pipe(error: OSError) -> bool:
    """Say whether the reader of our output has closed it. Windows reports an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def discard_output() -> None:
    """Keep Python from trying standard output again on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Commands(click.Group):
    """Imports a command when it is called, and turns a user's errors into one line."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        atexit.register(gc.freeze)  # a last collection would walk all that numba has made
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a terminal may lack a column's letters
                encoding = None if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # click knows a closed pipe only as Unix reports it
            if not is_closed_pipe(error):
                raise
            discard_output()
            sys.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"qarmine.cli.commands.{cmd_name}").command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise InputError.unknown("command", args[0], COMMANDS)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with showing_progress():
                return super().invoke(ctx)
        except (InputError, LimitError) as error:
            note(f"error: {error}")
            sys.exit(2 if isinstance(error, InputError) else 1)
        except MemoryError:
            note("error: out of memory; use fewer rows or columns, or a machine with more memory")
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="qarmine")
def main() -> None:
    """Mine quantitative association rules, run experiments, and test the results."""
