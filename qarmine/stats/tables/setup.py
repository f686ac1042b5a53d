"""The tables of what was run, and of what did not finish."""

import json
from typing import Any

from qarmine.stats.study import Study
from qarmine.stats.tables.table import Column, Table, text_column

_LONGEST_MESSAGE = 400


def datasets_table(study: Study) -> Table:
    headings = {
        "rows": "Rows",
        "attributes": "Attributes",
        "real": "Real",
        "integer": "Integer",
        "nominal": "Nominal",
        "missing": "Missing cells",
    }
    return Table(
        "datasets",
        "Datasets",
        [text_column("dataset"), *(Column(k, text, decimals=0) for k, text in headings.items())],
        [
            [dataset.name, *(getattr(dataset, key) for key in headings)]
            for dataset in study.datasets
        ],
    )


def parameter_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def parameters_table(study: Study) -> Table:
    return Table(
        "parameters",
        "Algorithms and their parameters",
        [text_column("algorithm"), text_column("method"), text_column("parameters", prose=True)],
        [
            [
                algorithm.label,
                algorithm.name + (" (reconstruction)" if algorithm.reconstruction else ""),
                ", ".join(f"{k} = {parameter_text(v)}" for k, v in algorithm.parameters.items()),
            ]
            for algorithm in study.algorithms
        ],
    )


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
