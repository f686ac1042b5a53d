"""The tables of what was run, and of what did not finish."""

import json
from typing import Any

from qarmine.stats.study import Study
from qarmine.stats.tables.table import Column, Table, Value, text_column
from qarmine.store.records import AlgorithmRecord

_LONGEST_MESSAGE = 2000
_ATTRIBUTE_COUNTS = ("attributes", "real", "integer", "nominal")


def datasets_table(study: Study) -> Table:
    """A row for each listed dataset and share. The first fold stands for the others."""
    columns = [Column("rows", "Rows searched" if study.with_test_rows else "Rows", decimals=0)]
    if study.with_test_rows:
        columns.append(Column("test_rows", "Rows held out", decimals=0))
    columns += (Column(key, key.capitalize(), decimals=0) for key in _ATTRIBUTE_COUNTS)
    columns.append(Column("missing", "Missing cells", decimals=0))
    if any(record.target for record in study.datasets):
        columns.append(text_column("target"))
    if any(record.together for record in study.datasets):
        columns.append(text_column("together", "Kept together"))

    records = {r.fold_of or r.name: r for r in study.datasets if r.fold in (None, 1)}
    rows: list[list[Value]] = [
        [name, *("" if (v := getattr(record, column.key)) is None else v for column in columns)]
        for name, record in records.items()
    ]
    counted_as = [study.wholes[record.name] for record in records.values()]
    if counted_as != list(records):
        columns.append(text_column("counted_as", "Counted as"))
        rows = [[*row, whole] for row, whole in zip(rows, counted_as, strict=True)]
    has_folds = any(record.fold for record in records.values())
    note = "The figures are those of the first fold." if has_folds else ""
    return Table("datasets", "Datasets", [text_column("dataset"), *columns], rows, note)


def parameter_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def parameters_table(study: Study) -> Table:
    columns = [*map(text_column, ("algorithm", "method")), text_column("parameters", prose=True)]
    rows = list(map(_parameters_row, study.algorithms))
    return Table("parameters", "Algorithms and their parameters", columns, rows)


def _parameters_row(algorithm: AlgorithmRecord) -> list[Value]:
    method = algorithm.name + (" (reconstruction)" if algorithm.reconstruction else "")
    settings = [f"{key} = {parameter_text(value)}" for key, value in algorithm.parameters.items()]
    if algorithm.budget is not None:
        settings.append(f"budget = {algorithm.budget}")
    return [algorithm.label, method, ", ".join(settings)]


def failures_table(study: Study) -> Table:
    return Table(
        "failures",
        "Runs without a result",
        [
            *map(text_column, ("dataset", "algorithm", "seed", "status")),
            text_column("message", prose=True),
        ],
        [
            [run.dataset, run.algorithm, str(run.seed), run.status, run.message[:_LONGEST_MESSAGE]]
            for run in study.runs()
            if not run.ok
        ],
        n_keys=3,
    )
