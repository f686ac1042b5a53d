"""`qarmine stats`."""

import gc
import shutil
from pathlib import Path
from typing import Any

import click

from qarmine.cli import note
from qarmine.cli.data_options import data_dir_option
from qarmine.errors import InputError
from qarmine.measures import BY_INTEREST
from qarmine.measures.further import DEFAULT_OBJECTIVES, INDICATORS, MORE_FROM_COUNTS, OF_FORM

# Importing takes most of a small report's time, and each collection walks all the new modules.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.command("stats")
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="RESULTS_DIR... | TABLE.csv")
@click.option(
    "-o", "--output", type=Path, metavar="DIR", help="Where to write.  [default: RESULTS_DIR/stats]"
)
@click.option(
    "--control",
    metavar="NAME",
    help="The algorithm that the others are tested against.  [default: the experiment's, or "
    "else the best ranked, which is exploratory]",
)
@click.option(
    "--alpha",
    type=float,
    metavar="A",
    help="The significance level.  [default: the experiment's, or 0.05]",
)
@click.option(
    "--better",
    type=click.Choice(["higher", "lower"], case_sensitive=False),
    help="Which values of TABLE.csv are better.  [default: higher]",
)
@click.option(
    "--test-share",
    type=float,
    metavar="S",
    help="The share of the rows that each fold or split in TABLE.csv held out.  [default: 1 / "
    "folds, and at least 0.1]",
)
@click.option(
    "--algorithms", multiple=True, metavar="A,B", help="Report on these only, in this order."
)
@click.option(
    "--measures",
    multiple=True,
    metavar="M,N",
    help="Test these only, in this order. Choose from information, recovery, "
    f"{', '.join(BY_INTEREST)}, and from "
    f"{', '.join(m.key for m in (*INDICATORS, *MORE_FROM_COUNTS, *OF_FORM))}, which are tested "
    "only on request. Put test_ in front for held-out rows, and top_ for each run's best rules.",
)
@click.option(
    "--top",
    type=int,
    metavar="K",
    help="Also compare each run's K best rules.  [default: the experiment's]",
)
@click.option(
    "--objectives",
    multiple=True,
    metavar="M,N",
    help="The measures that hypervolume and igd_plus are taken on.  [default: the experiment's, "
    f"or {','.join(DEFAULT_OBJECTIVES)}]",
)
@click.option(
    "--functions",
    type=Path,
    metavar="FILE.py",
    help="Add your own measures: the file's functions of a rule's counts (n, x, y, xy).",
)
@click.option(
    "--rope",
    multiple=True,
    metavar="[M=]D",
    help="The difference up to which the Bayesian test calls values equivalent, on one measure or "
    "on all. Repeatable.",
)
@click.option(
    "--columns",
    multiple=True,
    metavar="M,N",
    help="Print only these measures in the tables of means. The CSV files keep all.",
)
@click.option(
    "--column-width",
    type=float,
    metavar="INCHES",
    help="The width of the paper's column, for tables and figures.  [default: 3.33]",
)
@click.option(
    "--page-width",
    type=float,
    metavar="INCHES",
    help="The width of the paper's whole text.  [default: 6.5, and for tables also 4.72]",
)
@click.option("--join", is_flag=True, help="Make one report of all the results folders.")
@click.option("--full", is_flag=True, help="Print the main tables and every conclusion too.")
@data_dir_option
def command(
    sources: tuple[Path, ...],
    functions: Path | None,
    rope: tuple[str, ...],
    column_width: float | None,
    page_width: float | None,
    full: bool,
    data_dir: Path | None,
    **options: Any,
) -> None:
    """Test results, and write tables, figures and a report.

    RESULTS_DIR is a folder that `qarmine run` wrote, or one that holds several. TABLE.csv is a
    table from elsewhere: a row for each dataset and a column for each algorithm, or the columns
    dataset, algorithm, any seed or fold, and a value. If its rows are the folds of one dataset,
    head the first column "fold".
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from qarmine.api.recounting import recounter
    from qarmine.stats.recomputed.own import read_functions
    from qarmine.stats.render import terminal
    from qarmine.stats.render.output import PAGE, write_report
    from qarmine.stats.request import Request
    from qarmine.stats.widths import Widths

    widths = Widths.in_inches(column_width, page_width)
    own = read_functions(functions) if functions else ()
    request = Request(recounter(data_dir), own=own, rope=dict(map(_rope, rope)), **options)
    as_text = terminal.full if full else terminal.brief
    width = shutil.get_terminal_size((120, 0)).columns
    for position, (report, folder) in enumerate(request.reports(sources)):
        click.echo("\n" * (position > 0) + as_text(report, width))
        note(f"\nWriting tables and figures to {folder} ...")
        write_report(report, folder, widths)
        note(f"Open {folder / PAGE}")


def _rope(text: str) -> tuple[str, float]:
    """Read a value of --rope. Without a measure's name, it holds for all."""
    measure, _, number = text.rpartition("=")
    try:
        return measure.strip(), float(number)
    except ValueError:
        raise InputError(f"--rope is {text!r}", remedy="give 0.01, or netconf=0.01") from None
