"""Rules as CSV. No cell can be a formula: a name or label that begins like one is quoted."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from qarmine.errors import InputError
from qarmine.rules.answers.figures import NAMES
from qarmine.rules.formats.batches import evidence_batches
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import Counts, Rule
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.parser import Parser

HEADER = re.compile(r'(?:[\w" ]*[,;\t])*"?text"?(?:[,;\t][\w" ]*)*$', re.IGNORECASE | re.MULTILINE)


def write(scored: ScoredRules) -> Iterator[bytes]:
    for number, batch in enumerate(evidence_batches(scored)):
        if number == 0:
            yield f"{','.join(batch.schema.names)}\n".encode()
        for name in set(NAMES).intersection(batch.schema.names):
            texts = pc.replace_substring_regex(batch[name], r"^[=+\-@\t\r]", r"'\0")
            batch = batch.set_column(batch.schema.get_field_index(name), name, texts)
        sink = pa.BufferOutputStream()
        write_csv(batch, sink, WriteOptions(include_header=False))
        yield sink.getvalue().to_pybytes()


def read(text: str, binder: Binder) -> Iterator[Rule]:
    """Read the column named "text" of a file that begins with a `HEADER`, and any counts."""
    separator = max(",;\t", key=text.partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=separator)
    names = [name.strip('" ').lower() for name in next(rows)]
    try:
        named = (dict(zip(names, row, strict=False)) for row in rows)
        yield from read_cells(
            ((row.get("text"), Counts.read(row)) for row in named), binder, first_row=2
        )
    except csv.Error as error:
        raise InputError(error, place=f"line {rows.line_num}", remedy="check the quotes") from None


def read_cells(
    cells: Iterable[tuple[str | None, Counts | None]], binder: Binder, first_row: int
) -> Iterator[Rule]:
    """Read a rule from each cell that is not empty."""
    parser = Parser(binder)
    for row, (cell, counts) in enumerate(cells, first_row):
        try:
            if cell and cell.strip():
                rule = parser.rule(cell)
                yield Rule(rule.antecedent, rule.consequent, counts=counts)
        except InputError as error:
            raise error.at(f"row {row}, text", " ") from None
