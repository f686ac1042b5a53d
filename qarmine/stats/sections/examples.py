"""The strongest rules of each run, for the table of examples and the report's rule browser."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import isnan, nan
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from qarmine.data.arrow import floats
from qarmine.judging.findings import MOST_READ, Shortlist
from qarmine.judging.information import best_findings, by_saving
from qarmine.measures import CATALOGUE
from qarmine.stats.recomputed.columns import rules_at, stored_rules
from qarmine.stats.study import Run, Study
from qarmine.stats.tables.table import Column, Table, measure_column, text_column
from qarmine.store.filenames import seen_from
from qarmine.wording import shortened

_EXAMPLES = 3  # in the table, for each dataset and algorithm
_LONGEST_EXAMPLE = 200  # letters
_MOST_IN_A_REPORT = 100_000  # rules in the browser, shared among the runs
_LEAST_OF_A_RUN, _MOST_OF_A_RUN = 10, 1_000
_MEASURES = ("support", "confidence", "lift", "conviction", "certainty_factor", "netconf")
_HELD_OUT = ("test_confidence", "test_certainty_factor", "test_netconf")
_ONLY_BROWSED = ("conviction", "test_xy")


class Examples:
    """The best rules of a study's runs: as many of each as keep the report small."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.columns = [
            text_column("text", "Rule", prose=True),
            Column("xy", "Rows", decimals=0),
            *(measure_column(CATALOGUE[key]) for key in _MEASURES),
        ]
        if study.with_test_rows:
            self.columns.append(Column("test_xy", "Held-out Rows", decimals=0))
            self.columns += (measure_column(CATALOGUE[key]) for key in _HELD_OUT)

    @cached_property
    def best(self) -> dict[tuple[str, str, str], list[tuple[object, ...]]]:
        """The browser's rows, strongest first, by `Run.rule_set`."""
        runs = [run for run in self.study.runs() if run.has_rules and run.has_file]
        distinct = {run.rule_set: run for run in runs}
        limit = min(_MOST_OF_A_RUN, max(_LEAST_OF_A_RUN, _MOST_IN_A_REPORT // max(1, len(runs))))
        return {key: self._read_best(run, limit) for key, run in distinct.items()}

    def _read_best(self, run: Run, limit: int) -> list[tuple[object, ...]]:
        rules = replace(stored_rules(self.study, run), is_ranked=False)
        table = rules_at(rules.file, rules.order(limit), [column.key for column in self.columns])
        cells = (_for_json(table, column.key) for column in self.columns[1:])
        return list(zip(table["text"].to_pylist(), *cells, strict=True))

    def _examples(self, run: Run) -> list[dict[str, Any]]:
        """The first of the findings that the run's information rests on."""
        rules = stored_rules(self.study, run)
        read = rules.shortlist(first := rules.order(MOST_READ))
        places = list(_unlike(read)) if rules.dataset.target else best_findings(read)
        keys = [column.key for column in self.columns]
        return rules_at(rules.file, first[places[:_EXAMPLES]], keys).to_pylist()

    def table(self) -> Table:
        columns = [column for column in self.columns if column.key not in _ONLY_BROWSED]
        rows = [
            [dataset, label, *(rule.get(column.key, nan) for column in columns)]
            for dataset in self.study.independent
            for label in self.study.labels
            for run in self.study.with_stored_rules(dataset, label)[:1]
            for rule in self._examples(run)
        ]
        whole = Table(
            "example_rules",
            "Example rules",
            [text_column("dataset"), text_column("algorithm"), *columns],
            rows,
            f"The {_EXAMPLES} distinct findings that save the most bits on the searched rows, from "
            "the first seed with rules: the best, and not typical ones. Rows counts those that "
            "satisfy both sides.",
            n_keys=3,
        )
        if all(len(str(row[2])) <= _LONGEST_EXAMPLE for row in rows):
            return whole
        rows = [[d, a, shortened(str(text), _LONGEST_EXAMPLE), *rest] for d, a, text, *rest in rows]
        note = f"{whole.note} A very long rule is cut in the middle, except in the CSV file."
        return replace(whole, rows=rows, note=note, tidy=whole)

    def for_browser(self, output: Path) -> dict[str, Any] | None:
        """The data of the page's rule browser, or None if no run has a rule to show.

        Each planned run has its best rules and the path to its file from the folder `output`, or
        the reason that it has none.
        """
        runs = list(self._browsed(output))
        columns = list(map(vars, self.columns))
        browsed = {"columns": columns, "algorithms": self.study.labels, "runs": runs}
        return browsed if any(run["rules"] for run in runs) else None

    def _browsed(self, output: Path) -> Iterator[dict[str, Any]]:
        for run in self.study.runs():
            dataset = self.study.wholes[run.dataset]
            name = f"seed {run.seed}"
            if dataset != run.dataset:
                fold = self.study.records[run.dataset].fold
                name += f", fold {fold}" if fold else f", {run.dataset}"
            yield {
                "dataset": dataset,
                "algorithm": run.algorithm,
                "run": name,
                "status": run.status,
                "message": run.message,
                "total": int(run.values.get("rules", 0)),
                "file": seen_from(output, run.folder.run_file(run.id)) if run.has_file else "",
                "rules": self.best.get(run.rule_set, []) if run.has_file else [],
            }


def _unlike(rules: Shortlist) -> Iterator[int]:
    """Yield the places of the best findings whose antecedents share no condition."""
    shown: set[str] = set()
    for place, form in by_saving(rules):
        if shown.isdisjoint(given := form.conditions[0]):
            shown |= given
            yield place


def _for_json(rules: pa.Table, key: str) -> list[object]:
    """JSON has no NaN or infinity, so give None, or the text that JavaScript reads as one."""
    if key not in rules.schema.names:
        return [None] * len(rules)
    values = floats(rules[key])
    cells = values.round(6).tolist()
    for place in np.flatnonzero(~np.isfinite(values)).tolist():
        cells[place] = None if isnan(cells[place]) else json.dumps(cells[place])
    return cells
