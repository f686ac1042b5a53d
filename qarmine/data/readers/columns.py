"""From one column's cells to its attribute and values."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.data import arrow
from qarmine.data.arrow import Cells
from qarmine.data.dataset import BOOLEANS, DAY, TIME_UNITS, Attribute
from qarmine.data.kinds import Kind
from qarmine.data.options import ColumnOptions, ReadOptions
from qarmine.data.readers.cells.dates import (
    DATE_LIKE,
    DURATION_LIKE,
    TIME_LIKE,
    Dates,
    parse_dates,
    parse_durations,
    parse_formatted,
    parse_times,
    place_short_years,
    stored_dates,
)
from qarmine.data.readers.cells.labels import NO_LABEL, NO_LABEL_OR_NA, are_codes, respellings
from qarmine.data.readers.cells.numbers import (
    LARGEST_EXACT,
    NUMBER_LIKE,
    currencies_in,
    first_rounded,
    parse_numbers,
    unit_of,
)
from qarmine.data.readers.table import CellError, Heading, StrayTextError, reject_first
from qarmine.errors import suggestion
from qarmine.shell import quoted
from qarmine.wording import listed

# How a missing cell is spelled among numbers or dates.
NO_VALUE = (
    *NO_LABEL,
    *("NA", "na", "N.A.", "n.a.", "NAN", "NaT", "Null", "None", "none", "missing"),
    *("-", "--", "–", "—", ".", "..", "#NV", "#N/D", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"),
)
_YEAR = re.compile(r"\d{4}-")
_PLAIN_NUMBER = r"-?\d+\.?\d*"  # tried first, as the full patterns compile anew for each column
# Numbers beside text are labels (1, 2, 5+) if they are few, or if the text takes many forms.
_FEW_NUMBERS = 12
_FEW_WORDS = 3
_WORDS_PER_NUMBER = 0.1


class ParsedColumn(NamedTuple):
    """A column as read, with the conventions that its cells reveal."""

    attribute: Attribute
    values: np.ndarray
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    first_year: int | None = None

    @property
    def named_notes(self) -> list[str]:
        return [f"column {self.attribute.name!r} {note}" for note in self.notes]


def read_column(
    heading: Heading, cells: Cells, options: ReadOptions, usual_mark: str | None
) -> ParsedColumn:
    """Read cells as the kind that their heading declares, or else as what they look like.

    `usual_mark` is the decimal mark to assume where the cells allow both.
    """
    has_missing_date = any(map(_YEAR.match, options.missing))  # which is compared as text
    may_be_dates = heading.kind in (None, *TIME_UNITS) and not has_missing_date
    if arrow.is_text(cells):
        cells = arrow.without(cells, options.missing)
    elif may_be_dates and (dates := stored_dates(cells)):
        return _from_dates(heading, cells, dates, options)
    elif heading.kind in (None, "real", "integer") and arrow.is_number(cells):
        return _from_numbers(heading, cells, arrow.floats(cells), options)
    else:
        cells = arrow.without(cells.cast(pa.string()), ["nan", *options.missing])
    if heading.name in options.order:
        return _read_ranks(heading, cells)
    if heading.kind == "nominal" and heading.earlier:
        return _read_as_before(heading, cells, heading.earlier, options.missing)
    if heading.kind == "nominal":
        is_declared = heading.labels or heading.name not in options.types
        return _from_labels(heading, cells) if is_declared else _read_text(heading, cells)

    filled = arrow.without(cells, NO_VALUE)
    sample = pa.chunked_array([arrow.sample(filled).unique()])
    if not heading.kind and _mostly(sample, _PLAIN_NUMBER):
        return _read_numbers(heading, filled, options, usual_mark)
    if heading.kind in TIME_UNITS or (not heading.kind and _mostly(sample, DATE_LIKE)):
        return _read_dates(heading, filled, options)
    if heading.kind != "time" and _mostly(sample, DURATION_LIKE):
        seconds = parse_durations(filled)
        if heading.kind or (seconds > DAY).any():
            column = _labels_if_mixed(heading, filled, seconds, "duration")
            return column or _from_numbers(heading, filled, seconds, options, "is read in seconds")
    if heading.kind == "time" or (not heading.kind and _mostly(sample, TIME_LIKE)):
        return _read_times(heading, filled) or _read_text(heading, cells)
    if heading.kind or not len(sample) or _mostly(sample, NUMBER_LIKE):
        return _read_numbers(heading, filled, options, usual_mark)
    return _read_text(heading, cells)


def _mostly(sample: Cells, pattern: str) -> bool:
    return 2 * arrow.matches(sample, pattern).sum() > len(sample)


def _read_text(heading: Heading, cells: Cells, *notes: str) -> ParsedColumn:
    """Read labels among which a missing cell may be spelled out."""
    cells = arrow.without(cells, NO_LABEL)
    labels = arrow.distinct(cells)
    if "NA" in labels and not are_codes(labels):
        cells = arrow.without(cells, ["NA"])
        notes = (*notes, "holds NA, which is read as a missing cell")
    if {label.lower() for label in labels if label != "NA"} <= set(BOOLEANS):
        cells = pc.utf8_lower(cells)
    elif difference := _slight_difference(labels):
        notes = (*notes, f"has labels that differ only in {difference}; they are kept apart")
    return _from_labels(heading, cells)._replace(notes=notes)


def _slight_difference(labels: Sequence[str]) -> str | None:
    """Say how two labels differ, if a reader would take them for one."""
    if len(set(map(str.casefold, labels))) < len(labels):
        return "letter case"
    if unicodedata.is_normalized("NFKC", "\n".join(labels)):
        return None
    normal = {unicodedata.normalize("NFKC", label) for label in labels}
    return "how an accent, a space or a sign is stored" if len(normal) < len(labels) else None


def _read_as_before(
    heading: Heading, cells: Cells, earlier: ColumnOptions, missing: Sequence[str]
) -> ParsedColumn:
    """Read labels as the rules' table had them, so that a cell's meaning depends on no other."""
    texts = arrow.distinct(cells)
    spelt = respellings(texts, earlier.literals, numerals=earlier.has_numerals)
    blanks = {*missing, *(text for text in NO_LABEL_OR_NA if text not in earlier.literals)}
    if spelt or blanks.intersection(texts):
        meant = [None if (own := spelt.get(text, text)) in blanks else own for text in texts]
        cells = arrow.text_cells(meant).take(pc.index_in(cells, cells.unique().drop_null()))
        heading = replace(heading, labels=None, ordered=False)
    if earlier.order and set(arrow.distinct(cells)) <= set(earlier.order):
        heading = replace(heading, labels=tuple(earlier.order), ordered=True)
    return _from_labels(heading, cells)


def _read_ranks(heading: Heading, cells: Cells) -> ParsedColumn:
    """Read the labels whose order the user has given."""
    labels = heading.labels or ()
    cells = arrow.without(cells, [text for text in NO_LABEL_OR_NA if text not in labels])
    is_unlisted = np.isnan(arrow.positions(cells, labels)) & arrow.is_present(cells)
    remedy = "add it there, or give it to --missing"
    reject_first(is_unlisted, cells, "has no place in --order", remedy)
    return _from_labels(heading, cells)


def _read_numbers(
    heading: Heading, cells: Cells, options: ReadOptions, usual_mark: str | None
) -> ParsedColumn:
    if not heading.kind and _is_zero_padded(cells):
        return _read_text(heading, cells, _note_on_labels(heading, "has leading zeros", "integer"))
    values, mark = parse_numbers(cells, options.decimal, usual_mark)
    is_unread = np.isnan(values) & arrow.is_present(cells)
    if is_unread.any() and len(currencies := _currencies_of_amounts(cells)) > 1:
        problem = f"holds amounts in {listed(currencies, 3)}, which cannot be compared"
        if heading.kind:
            raise CellError(int(is_unread.argmax()), problem, "convert them to one currency")
        return _read_text(heading, cells, f"{problem}, so it is read as labels")
    if column := _labels_if_mixed(heading, cells, values, "number"):
        return column
    column = _from_numbers(heading, cells, values, options)
    if "%" in (unit := unit_of(arrow.sample(cells))):
        column = column._replace(notes=(*column.notes, "holds percentages; 5% is read as 0.05"))
    return column._replace(attribute=replace(column.attribute, unit=unit), decimal=mark)


def _currencies_of_amounts(cells: Cells) -> list[str]:
    return currencies_in(cells.filter(pc.match_substring_regex(cells, f"^(?:{NUMBER_LIKE})$")))


def _is_zero_padded(cells: Cells) -> bool:
    """Say whether these are codes such as 00501, which only look like numbers."""
    if not arrow.matches(arrow.sample(cells), r"\d+").all():
        return False
    with_zero = cells.filter(pc.starts_with(cells, "0"))
    return bool(len(with_zero) and arrow.matches(with_zero, r"0\d{2,}").any())


def _read_dates(heading: Heading, cells: Cells, options: ReadOptions) -> ParsedColumn:
    earlier = heading.earlier or ColumnOptions()
    if heading.date_format:
        dates = parse_formatted(cells, heading.date_format)
    else:
        dates = parse_dates(cells, options.date_order, earlier.date_order)
    mixed = _labels_if_mixed(heading, cells, dates.seconds, "date")
    return mixed or _from_dates(heading, cells, dates, options)


def _from_dates(heading: Heading, cells: Cells, dates: Dates, options: ReadOptions) -> ParsedColumn:
    seconds, offsets, earlier = dates.seconds, dates.offsets, heading.earlier or ColumnOptions()
    first_year, notes = place_short_years(cells, dates, options.first_year or earlier.first_year)
    if earlier.is_utc:
        seconds, offsets = seconds - np.nan_to_num(offsets), 0 * offsets
    kind = heading.kind or ("datetime" if has_fractions(seconds / DAY) else "date")
    values = seconds / (DAY if kind == "date" else 1)
    if has_fractions(values):
        notes.append(f"is cut to whole {'days' if kind == 'date' else 'seconds'}")
    column = _with_domain(heading, kind, np.floor(values), notes)
    stated = tuple(np.unique(offsets[~np.isnan(offsets)]).tolist())
    attribute = replace(column.attribute, offsets=stated)
    return column._replace(attribute=attribute, date_order=dates.order, first_year=first_year)


def _read_times(heading: Heading, cells: Cells) -> ParsedColumn | None:
    """Read times of day, or give None if some cells only look like one, as 45:10 and 16:9 do."""
    if heading.date_format:
        seconds = parse_formatted(cells, heading.date_format).seconds % DAY
    else:
        seconds = parse_times(cells)
    if not heading.kind and (np.isnan(seconds) & arrow.matches(cells, r"[\d:.]+:[\d:.]+")).any():
        return None
    if column := _labels_if_mixed(heading, cells, seconds, "time"):
        return column
    notes = ["is cut to whole seconds"] if has_fractions(seconds) else []
    return _with_domain(heading, "time", np.floor(seconds), notes)


def _labels_if_mixed(
    heading: Heading, cells: Cells, values: np.ndarray, what: str
) -> ParsedColumn | None:
    """Deal with the cells that could not be read as a `what`; give None if there are none.

    If they look like typos the reading stops. Otherwise the whole column is read as labels.
    """
    is_unread = np.isnan(values) & arrow.is_present(cells)
    if not (n_unread := is_unread.sum()):
        return None
    if not heading.kind and what == "number" and np.isnan(values).all():  # such as IP addresses
        return _read_text(heading, cells)
    texts = arrow.positions(cells, arrow.distinct(cells))
    n_words = len(np.unique(texts[is_unread]))
    n_values = len(np.unique(values))
    is_coded = n_values <= _FEW_NUMBERS or n_words > max(_WORDS_PER_NUMBER * n_values, _FEW_WORDS)
    is_typo = (n_unread == 1 or not is_coded) and not _are_serial_codes(cells)
    if heading.kind or (is_typo and what != "time"):  # a stray cell makes times labels
        remedy = f"mend it, or give it to --missing, or give {_type_option(heading, 'nominal')}"
        reject_first(is_unread, cells, f"is not a {what}", remedy, StrayTextError)
    example = cells[int(is_unread.argmax())].as_py()
    note = f"mixes {what}s with text such as {example[:40]!r}, so it is read as labels"
    return _read_text(heading, cells, f"{note}; --missing names text that stands for no value")


def _are_serial_codes(cells: Cells) -> bool:
    """Say whether all cells are long whole numbers, some with letters: 5049, C5050, 85123A."""
    return bool(arrow.matches(cells.drop_null(), r"(?:[A-Z]{1,3}-?)?\d{3,}|\d{5,}[A-Z]{1,2}").all())


def _from_numbers(
    heading: Heading, cells: Cells, values: np.ndarray, options: ReadOptions, *told: str
) -> ParsedColumn:
    """Make a real or an integer column, or one of labels if a float would lose digits."""
    values = without_markers(values, options.missing)
    notes = list(told)
    largest = max(map(abs, _span(values)), default=0)
    if largest == np.inf:
        remedy = "empty the cell, or give --missing inf"
        reject_first(np.isinf(values), cells, "is not finite", remedy)
    if largest >= LARGEST_EXACT and (row := first_rounded(cells, values)) is not None:
        problem = f"holds {cells[row]}, which has more digits than a float keeps"
        if not heading.kind:
            note = _note_on_labels(heading, problem, "real")
            return _from_labels(heading, cells.cast(pa.string()))._replace(notes=(note,))
        if heading.kind == "integer":
            raise CellError(row, problem, f"give {_type_option(heading, 'real')} or =nominal")
        notes.append(f"{problem}; it is rounded")
    is_whole = not has_fractions(values)
    if heading.kind == "integer" and not is_whole:
        notes.append("is declared integer but holds fractions, so it is read as real")
    is_real = heading.kind == "real" or not is_whole or largest > LARGEST_EXACT
    return _with_domain(heading, "real" if is_real else "integer", values, notes)


def without_markers(values: np.ndarray, markers: Sequence[str]) -> np.ndarray:
    """Blank the numbers that equal a marker of a missing cell, however they were written."""
    for marker in markers:
        with suppress(ValueError):
            values = np.where(values == float(marker), np.nan, values)
    return values


def _note_on_labels(heading: Heading, reason: str, kind: Kind) -> str:
    return f"{reason}, so it is read as labels; {_type_option(heading, kind)} reads numbers"


def _type_option(heading: Heading, kind: Kind) -> str:
    return "--type " + quoted(f"{heading.name}={kind}")


def has_fractions(values: np.ndarray) -> bool:
    """Say whether some value is not whole. The first few nearly always tell."""
    return any((np.floor(part) < part).any() for part in (values[:100], values))


def _span(values: np.ndarray) -> list[float]:
    """Give the least and the greatest value, if there is any."""
    low = np.fmin.reduce(values, initial=np.nan)
    return [] if np.isnan(low) else [float(low), float(np.fmax.reduce(values))]


def _with_domain(
    heading: Heading, kind: Kind, values: np.ndarray, notes: list[str]
) -> ParsedColumn:
    """Make a column whose domain is the declared range, widened to hold every value."""
    known = [*_span(values), *map(float, heading.bounds or ())]
    low, high = min(known, default=0.0), max(known, default=0.0)
    if high - low == np.inf:
        row = int(np.nanargmax(np.abs(values)))
        raise CellError(row, f"{values[row]} is too large to compute with", "rescale the column")
    attribute = Attribute(heading.name, kind, low, high, dtype=heading.dtype)
    if heading.bounds not in (None, (low, high)):
        span = f"[{attribute.show(low)}, {attribute.show(high)}]"
        notes.append(f"has values outside its declared range, which is widened to {span}")
    if kind == "integer":
        attribute = replace(attribute, low=float(np.floor(low)), high=float(np.ceil(high)))
    return ParsedColumn(attribute, values, tuple(notes))


def _from_labels(heading: Heading, cells: Cells) -> ParsedColumn:
    """Make a nominal column, of the declared labels or else of those found."""
    labels = heading.labels or _in_order(arrow.distinct(cells))
    values = arrow.positions(cells, labels)
    is_unknown = np.isnan(values) & arrow.is_present(cells)
    if is_unknown.any():
        row = int(is_unknown.argmax())
        label = cells[row].as_py()
        raise CellError(row, f"unknown label {label!r}", suggestion(label, labels))
    high = max(len(labels) - 1.0, 0.0)
    return ParsedColumn(
        Attribute(heading.name, "nominal", 0.0, high, labels, heading.ordered), values
    )


def _in_order(labels: list[str]) -> tuple[str, ...]:
    """Sort labels, by value if all are numbers, so that the order of the rows does not matter."""
    labels = sorted(labels)
    with suppress(ValueError):
        labels = sorted(labels, key=float)
    return tuple(labels)
