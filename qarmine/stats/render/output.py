"""Writing a report's files. They replace those of the last report, and never anything else."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from qarmine.errors import InputError
from qarmine.progress import step
from qarmine.stats.figures.canvas import render_all
from qarmine.stats.lettering import KEYS_FILE, Keys
from qarmine.stats.render.page import to_html
from qarmine.stats.report import Report
from qarmine.stats.tables import latex, plain
from qarmine.stats.tables.table import csv_table
from qarmine.stats.widths import Widths
from qarmine.writing import check_output, new_folders, write_file, write_files

PAGE = "report.html"
COLUMN = "column/"  # holds what is made for the width of a column
_LEDGER = ".qarmine-stats"  # lists the files that a report wrote
_ALWAYS_AS_CSV = (  # even without rows, so that a script finds their headers
    "wilcoxon",
    "friedman",
    "ranks",
    "posthoc",
    "wilcoxon_control",
    "all_pairs",
    "per_dataset",
    "bayesian",
    "folds",
)


@step("writing")
def write_report(report: Report, folder: Path, widths: Widths) -> None:
    try:
        with new_folders(folder):
            _replace_files(folder, _files(report, folder, widths), report.inputs)
    except OSError as error:
        raise InputError(
            f"cannot write the report ({error.strerror})",
            place=error.filename or folder,
            remedy="close it if it is open, or choose another folder with --output",
        ) from None


def _files(report: Report, folder: Path, widths: Widths) -> dict[str, bytes]:
    """Make the contents of every file, by its path in the report's folder."""
    keys = Keys()
    sheets = {
        f"figures/{place}{figure.name}": figure.drawn(width, keys)
        for figure in report.figures
        for place, width in (("", widths.page), (COLUMN, widths.column))
    }
    images = render_all(list(sheets.values()), lambda: report.examples and report.examples.best)
    files = {name: text.encode() for name, text in _texts(report, widths, keys)}
    for name, image in zip(sheets, images, strict=True):
        files |= {f"{name}.pdf": image.pdf, f"{name}.png": image.png}
    return files | {PAGE: to_html(report, sheets, files, folder).encode()}


def _texts(report: Report, widths: Widths, keys: Keys) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each file of the tables and the methods."""
    for table in report.tables:
        if (table.tidy or table).rows or table.name in _ALWAYS_AS_CSV:
            yield f"{table.name}.csv", plain.to_csv(table)
        if table.rows:
            page, column = latex.to_latex(table, widths, keys)
            yield f"{table.name}.md", plain.to_markdown(table)
            yield f"{table.name}.tex", page
            yield f"{COLUMN}{table.name}.tex", column
    yield "tables.tex", latex.document([table for table in report.tables if table.rows])
    yield "methods.md", plain.paragraph(report.methods.markdown)
    yield "methods.tex", latex.paragraph(report.methods.text, keys)
    yield "methods.bib", report.methods.bibtex
    if rows := [[key, text] for text, key in keys.by_text.items()]:
        yield KEYS_FILE, plain.to_csv(csv_table("keys", ("key", "name"), rows))


def _replace_files(folder: Path, files: Mapping[str, bytes], inputs: Sequence[Path]) -> None:
    """Write the files, and delete those of the last report that are not among them."""
    ours = _read_ledger(folder)
    for name in files:
        if name not in ours and (folder / name).exists():
            raise InputError(
                "the report would overwrite this file, which it did not write",
                place=folder / name,
                remedy="move it, or choose another folder with --output",
            )
    for name in ours:
        check_output(folder / name, inputs)
    # The ledger goes first, so that an interruption orphans nothing.
    contents = {_LEDGER: _ledger(ours | files.keys()), **files}
    with new_folders(*{(folder / name).parent for name in files}):
        write_files({folder / name: [content] for name, content in contents.items()}, inputs)
    for name in sorted(ours - files.keys(), key=lambda name: -name.count("/")):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # only an empty folder goes
            (folder / name).parent.rmdir()
    write_file(folder / _LEDGER, [_ledger(files.keys())], inputs)


def _read_ledger(folder: Path) -> set[str]:
    """List the last report's files. A name that leads out of the folder is not believed."""
    ledger = folder / _LEDGER
    names = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
    return {name for name in names if folder.resolve() in (folder / name).resolve().parents}


def _ledger(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()
