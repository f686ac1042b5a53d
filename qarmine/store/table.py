"""runs.csv: a row for each run. An undefined value is an empty cell, and an infinite one `inf`."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from qarmine.errors import InputError
from qarmine.measures import DETAILS, HELD_OUT, SUMMARY, WHOLE_RUN
from qarmine.store.records import BudgetRecord, DatasetRecord, Manifest, Row, fold_name

RunKey = tuple[str, str, int]  # the name of the dataset's record, algorithm, seed

FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would compute a cell that begins with one
_LEADING = ("dataset", "algorithm", "seed", "status", "seconds", "evaluations", "digest")
# What version 0.1.0 wrote. Later versions list their columns in experiment.yaml.
_FIRST_MEANS = "support confidence lift conviction certainty_factor netconf yules_q coverage"
_FIRST_OTHERS = (
    "rules length diversity finite_conviction infinite_conviction_share tiny_share "
    "diversity_sample run message"
)


def run_name(key: RunKey) -> str:
    return "{}, {}, seed {}".format(*key)


def columns(
    datasets: Sequence[DatasetRecord], with_folds: bool = False, budget: BudgetRecord | None = None
) -> list[str]:
    held_out = HELD_OUT if any(record.test_rows for record in datasets) else ()
    of_runs = [key for key in WHOLE_RUN if any(key in record.whole_run for record in datasets)]
    names = [*_LEADING, *SUMMARY, *DETAILS, *held_out, *of_runs, "tautologies"]
    if with_folds:
        names.insert(names.index("seed"), "fold")
    if budget:
        names += ["stop", "recount_seconds", "clock"] if budget.seconds else ["stop"]
    return [*names, "machine", "run", "message"]


def recorded_columns(manifest: Manifest) -> list[str]:
    """List the columns of runs.csv as the version that recorded this experiment wrote them."""
    if manifest.columns is not None:
        return manifest.columns
    means, with_held_out = _FIRST_MEANS.split(), any(d.test_rows for d in manifest.datasets)
    held_out = [f"test_{name}" for name in means] if with_held_out else []
    return [*_LEADING, *means, *_FIRST_OTHERS.split(), *held_out]


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_message(text: str) -> str:
    """Make any text fit for the `message` column: one line, and no formula."""
    line = " ".join(text.split())
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line


def read_header(file: Path) -> list[str]:
    with _reading(file) as rows:
        return list(rows.fieldnames or ())


def read_rows(file: Path) -> Iterator[tuple[RunKey, Row]]:
    """Yield each run's key and its cells, as text."""
    with _reading(file) as rows:
        if lacking := [name for name in _LEADING if name not in (rows.fieldnames or ())]:
            raise InputError(f"there is no column {lacking[0]!r}", place=file)
        for row in rows:
            if not row["seed"].isdecimal():
                raise InputError(
                    f"{row['seed']!r} is no seed", place=f"{file}: line {rows.line_num}"
                )
            name = fold_name(row["dataset"], row["fold"]) if row.get("fold") else row["dataset"]
            yield (name, row["algorithm"], int(row["seed"])), row


@contextmanager
def _reading(file: Path) -> Iterator["csv.DictReader[str]"]:
    try:
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            yield csv.DictReader(stream, restval="")
    except (OSError, csv.Error) as error:
        raise InputError(
            f"cannot be read: {getattr(error, 'strerror', error)}", place=file
        ) from None
