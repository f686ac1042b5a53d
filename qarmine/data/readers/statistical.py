"""Files of SPSS, Stata and SAS, with their value labels, declared missing values and dates."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from qarmine.data.limits import check_size
from qarmine.data.options import ReadOptions
from qarmine.data.readers.table import FileTable
from qarmine.data.readers.typed import from_arrow, from_series
from qarmine.errors import InputError
from qarmine.wording import listed

_PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_DAMAGE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
_FEW_CODES = 12  # a column with more values that lack a label is a number


def read_statistical(
    source: str, data: bytes, kind: str, file: Path | None, options: ReadOptions
) -> FileTable:
    """Read a file of one of the `_PACKAGES`. SAS keeps its labels in a catalogue beside it."""
    read = getattr(pyreadstat, f"read_{kind}")
    settings = {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, **settings)
        check_size(source, about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(data), **settings)
        labels = about.variable_value_labels
        if file and kind == "sas7bdat":
            labels = labels | _in_catalogue(file, about)
    except _DAMAGE as error:
        problem = f"not a readable file of {_PACKAGES[kind]}: {' '.join(str(error).split())}"
        remedy = "save it again, or give its --encoding"
        raise InputError(problem, place=source, remedy=remedy) from None
    columns, notes = {}, []
    for name, cells in frame.items():
        if about.readstat_variable_types.get(name) == "float" and cells.dtype == float:
            cells = cells.astype("float32")
        if labels.get(name) and options.expected_kind(name) not in ("integer", "real"):
            is_ordered = about.variable_measure.get(name) == "ordinal"
            cells, note = _labelled(cells, labels[name], is_ordered, options)
            notes += [f"column {name!r} {note}"] if note else []
        columns[name] = from_series(cells)
    table = from_arrow(source, pa.table(columns), options)
    return replace(table, notes=[*table.notes, *notes])


def _in_catalogue(file: Path, about: Any) -> dict[str, Mapping[Any, str]]:
    catalogues = file.with_suffix(".sas7bcat"), file.with_name("formats.sas7bcat")
    for catalogue in filter(Path.is_file, catalogues):
        formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
        return {name: formats.get(own, {}) for name, own in about.variable_to_label.items()}
    return {}


def _labelled(
    cells: pd.Series, labels: Mapping[Any, str], is_ordered: bool, options: ReadOptions
) -> tuple[pd.Series, str]:
    """Put labels in the place of codes, in the codes' order. Also gives a note, or "".

    A number such as an age may have labels for only a few special values. It stays a number.
    """
    missing: set[Any] = {code for code, label in labels.items() if label in options.missing}
    for marker in options.missing:
        with suppress(ValueError):
            missing |= {marker, float(marker)}
    cells = cells.mask(cells.isin([*missing, ""]))
    codes = sorted(cells.dropna().unique().tolist())
    had_labels = bool(options.earlier_column(str(cells.name)))
    n_bare = sum(code not in labels for code in codes)
    is_number = cells.dtype.kind in "fiO" and not any(isinstance(code, str) for code in codes)
    is_ordered |= is_number and 2 * n_bare > len(codes)  # a scale with labels at its ends
    is_amount = is_number and (n_bare > _FEW_CODES or n_bare == len(codes))
    if is_amount and not (had_labels or cells.name in options.types):
        special = listed((f"{code:g} ({labels[code]})" for code in codes if code in labels), 4)
        advice = "if such a value is no amount, give it to --missing"
        return cells, special and f"is a number, with labels only for {special}; {advice}"
    texts = {code: labels.get(code, "").strip() or str(code).removesuffix(".0") for code in codes}
    kind = pd.CategoricalDtype(list(dict.fromkeys(texts.values())), is_ordered)
    return cells.map(texts).astype(kind), ""
