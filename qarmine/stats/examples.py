"""The strongest rules of each run, for the table of examples and the report's rule browser."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from qarmine.stats.measures import CATALOGUE
from qarmine.stats.study import Run, Study
from qarmine.stats.tables.table import Column, Table, Value, shown, text_column

_EXAMPLES = 3
_MOST_IN_A_REPORT, _MOST_OF_A_RUN, _LEAST_OF_A_RUN = 100_000, 1_000, 10
_BATCH = 16_384
_ORDER = "certainty factor × support"
_MEASURES = ("support", "confidence", "lift", "certainty_factor", "netconf")
_HELD_OUT = ("test_confidence", "test_certainty_factor")


def strongest_rules(run: Run, limit: int, columns: list[Column]) -> list[list[Value]]:
    """Read a run's best rules, best first, holding one batch of the others at a time."""
    with pq.ParquetFile(run.folder.run_file(run.id)) as file:
        keys = [column.key for column in columns if column.key in file.schema_arrow.names]
        best = pa.schema(map(file.schema_arrow.field, keys)).empty_table()
        for batch in file.iter_batches(_BATCH, columns=keys, use_threads=False):
            rules = pa.concat_tables([best, pa.Table.from_batches([batch])])
            strength = rules["certainty_factor"].to_numpy() * rules["support"].to_numpy()
            best = rules.take(np.argsort(-strength, kind="stable")[:limit])
    return [
        [np.nan if (value := rule.get(column.key)) is None else value for column in columns]
        for rule in best.to_pylist()
    ]


def _columns(study: Study) -> list[Column]:
    keys = _MEASURES + (_HELD_OUT if study.with_test_rows else ())
    return [
        text_column("text", "Rule", prose=True),
        Column("xy", "Rows", decimals=0),
        *(Column(key, CATALOGUE[key].heading, True, CATALOGUE[key].decimals) for key in keys),
    ]


def _readable(study: Study, dataset: str, label: str) -> Iterator[Run]:
    return (run for run in study.finished(dataset, label) if run.has_rules and run.has_file)


def examples_table(study: Study) -> Table:
    columns = _columns(study)
    rows = [
        [dataset, label, *rule]
        for dataset in study.independent
        for label in study.labels
        if (run := next(_readable(study, dataset, label), None))
        for rule in strongest_rules(run, _EXAMPLES, columns)
    ]
    return Table(
        "example_rules",
        "Example rules",
        [text_column("dataset"), text_column("algorithm"), *columns],
        rows,
        f"The {_EXAMPLES} highest in {_ORDER} from the first seed with rules: the best, and not "
        "typical ones. 'Rows' satisfy both sides.",
        n_keys=2,
    )


def rule_browser(study: Study, output: Path) -> dict[str, Any] | None:
    """Each run's best rules as they are shown, and a link from `output` to all of them."""
    runs = [run for run in study.runs() if run.ok and run.has_file]
    if not runs:
        return None
    columns = _columns(study)
    limit = min(_MOST_OF_A_RUN, max(_LEAST_OF_A_RUN, _MOST_IN_A_REPORT // len(runs)))
    return {
        "order": _ORDER,
        "headings": [column.heading for column in columns],
        "runs": [
            {
                "place": [run.dataset, run.algorithm, str(run.seed)],
                "total": int(run.values.get("rules", 0)),
                "file": _link(run.folder.run_file(run.id), output),
                "rules": [
                    list(map(shown, rule, columns)) for rule in strongest_rules(run, limit, columns)
                ],
            }
            for run in runs
        ],
    }


def _link(file: Path, folder: Path) -> str:
    return quote(Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix())
