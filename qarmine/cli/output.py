"""The options that say where rules go and in what form, shared by `mine` and `score`."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qarmine.cli import discard_output, is_closed_pipe, note
from qarmine.cli.data_options import gathered
from qarmine.errors import InputError
from qarmine.progress import step
from qarmine.rules.formats import (
    BINARY,
    DIALECTS,
    FORMATS,
    WITH_UNCONFIRMED,
    check_show_rows,
    checked_dialect,
    format_of,
)
from qarmine.rules.pictures import picture_format_of
from qarmine.writing import STANDARD_STREAM, as_input, check_output

if TYPE_CHECKING:
    from qarmine.rules.collection import RuleCollection

_MOST_ALIKE = 5
_ABOUT_A_COLUMN = re.compile(r"""column (['"]).*?\1 """)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
_OPTIONS = {
    "form": click.option(
        "--format",
        "form",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="How to write the rules.  [default: table, or by the ending of --output]",
    ),
    "dialect": click.option(
        "--dialect",
        metavar="|".join(DIALECTS),
        help="The database that SQL is for.  [default: that of DATA, or sqlite]",
    ),
    "file": click.option("--output", "-o", "file", type=FILE, help="Write the rules here."),
    "show_rows": click.option(
        "--show-rows",
        type=click.IntRange(min=0),
        default=0,
        metavar="N",
        help="Show N of each rule's rows on an HTML page.",
    ),
    "plot": click.option(
        "--plot", type=FILE, help="Draw the first 12 rules, as .png, .pdf or .svg."
    ),
    "plot_labels": click.option(
        "--plot-labels", type=FILE, help="Draw the labels of fuzzy rules, as for --plot."
    ),
}


@dataclass
class Output:
    """What the output options ask for."""

    form: str
    file: Path | None
    plot: Path | None
    plot_labels: Path | None
    dialect: str | None
    show_rows: int

    def __post_init__(self) -> None:
        if self.file == STANDARD_STREAM:
            self.file = None
        if not self.form:
            self.form = format_of(self.file) if self.file else "sql" if self.dialect else "table"

    def check(self, data: str, data_dir: Path | None, *other_inputs: str | None) -> None:
        """Refuse what could not be delivered, before any work is done."""
        pictures = list(filter(None, (self.plot, self.plot_labels)))
        check_files([self.file or STANDARD_STREAM, *pictures], data, data_dir, *other_inputs)
        if self.form in BINARY and not self.file and sys.stdout.isatty():
            raise InputError(f"{self.form} is not text", remedy="name a file with --output")
        if self.dialect:
            checked_dialect(self.form, self.dialect)
        check_show_rows(self.form, self.show_rows)
        for picture in pictures:
            picture_format_of(picture)

    def deliver(self, scored: RuleCollection) -> None:
        """Write or print the rules, and draw any pictures."""
        if self.file:
            with step("writing"):
                scored.save(self.file, self.form, dialect=self.dialect, show_rows=self.show_rows)
        else:
            print_bytes(scored.pieces(self.form, self.dialect, self.show_rows))
        if scored.rules.unconfirmed and self.form not in WITH_UNCONFIRMED:
            from qarmine.rules.formats.table import unconfirmed_note

            fate = "are not written; --independent includes them"
            note(f"note: {unconfirmed_note(scored, fate)}")
        if self.plot and len(scored.shown()):
            with step("drawing"):
                scored.plot(self.plot)
        elif self.plot:
            note(f"note: {self.plot} was not written, as there are no rules to draw")
        if self.plot_labels:
            scored.plot_labels(self.plot_labels)


output_options = partial(gathered, "output", Output, _OPTIONS)


def check_files(
    files: Iterable[Path], data: str, data_dir: Path | None, *other_inputs: str | None
) -> list[Path]:
    """Refuse, before any work is done, a file that cannot or must not be written.

    Returns the inputs, as the writer takes them.
    """
    from qarmine.data.read import locate

    inputs = [locate(data, data_dir), *map(Path, filter(None, other_inputs))]
    taken = set()
    for file in files:
        if not file.parent.is_dir():
            raise InputError(
                f"there is no folder {file.parent}", place=file, remedy="create it first"
            )
        check_output(file, inputs)
        if as_input(file) in taken:
            raise InputError("two outputs have this name", place=file, remedy="name another")
        taken.add(as_input(file))
    return inputs


def show_notes(messages: Iterable[str]) -> None:
    """Print notes, but only a few of those that begin alike: a wide table may cause thousands."""
    seen: Counter[str] = Counter()
    for message in messages:
        opening = _opening(message)
        seen[opening] += 1
        if seen[opening] <= _MOST_ALIKE:
            note(f"note: {message}")
    for opening, count in seen.items():
        if count > _MOST_ALIKE:
            note(f"note: and {count - _MOST_ALIKE:,} more like '{opening} ...'")


def _opening(message: str) -> str:
    """Give the first two words of a note that are not about which column it concerns."""
    if column := _ABOUT_A_COLUMN.match(message):
        return f"column ... {_opening(message[column.end() :])}"
    return " ".join(message.split()[:2])


def announcing_compilation() -> AbstractContextManager[None]:
    """Print a note if something has to be compiled within the block."""
    from qarmine.compiling.stopwatch import on_first_compile

    return on_first_compile(lambda: note("note: compiling; later runs will start sooner"))


def print_bytes(pieces: Iterable[bytes]) -> None:
    """Print bytes as they are, and stop quietly if the reader closes the pipe."""
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except OSError as error:
        discard_output()
        if not is_closed_pipe(error):
            raise InputError(f"standard output cannot be written: {error.strerror}") from None
