"""The information of runs that do not store it: those that failed, and those of older versions."""

from collections.abc import Callable
from dataclasses import replace

from qarmine.errors import InputError
from qarmine.judging.findings import MOST_READ
from qarmine.judging.information import information
from qarmine.measures import HELD_OUT_PREFIX, INFORMATION
from qarmine.progress import tracked
from qarmine.stats.recomputed.columns import stored_rules
from qarmine.stats.study import NOT_RUN, Run, Study
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import DatasetRecord

# Measures a run on its data: from its folder, its table's name and the texts of its first rules.
Recount = Callable[[ResultsFolder, str, list[str]], dict[str, float]]

_NOT_STORED = "the runs' rules are not stored"
_NO_DATA = "recounting needs the data as it was, so give its folder as --data-dir"


def with_whole_runs(study: Study, recount: Recount) -> Study:
    """Give every run its information, or else note in `unjudged` why it has none.

    A run that failed has found nothing. To leave it out would reward a miner for failing wherever
    it does badly.
    """
    cells, unjudged = dict(study.cells), dict[str, str]()
    active = dict.fromkeys(run.algorithm for run in study.runs() if run.ok)
    by_rules: dict[tuple[str, ...], dict[str, float]] = {}

    def measured(run: Run, record: DatasetRecord) -> dict[str, float]:
        if run.status == NOT_RUN or INFORMATION.key in run.values:
            return {}
        if not run.has_rules:
            return dict.fromkeys(record.whole_run, 0.0)
        if not run.has_file:
            unjudged.setdefault(study.wholes[record.name], _NOT_STORED)
        elif run.rule_set not in by_rules:
            by_rules[run.rule_set] = _of_stored_rules(study, run, recount)
        return by_rules.get(run.rule_set, {})

    for record in tracked(study.datasets, len(study.datasets)):
        for label in active:
            try:
                runs = cells.get((record.name, label), [])
                runs = [replace(run, values=run.values | measured(run, record)) for run in runs]
                cells[record.name, label] = runs
            except InputError as error:
                unjudged[study.wholes[record.name]] = f"{_NO_DATA} ({error.with_remedy('')})"
    return replace(study, cells=cells, unjudged=unjudged)


def _of_stored_rules(study: Study, run: Run, recount: Recount) -> dict[str, float]:
    rules = stored_rules(study, run)
    record, first = rules.dataset, rules.order(MOST_READ)
    read = rules.shortlist(first)
    if record.target or (read.counts % 1).any():  # fuzzy rules are judged as crisp ones
        return recount(run.folder, record.name, list(map(read.text, range(len(first)))))
    parts = [(read.counts, record.rows)]
    if record.test_rows:
        parts.append((rules.counts(HELD_OUT_PREFIX)[:, first], record.test_rows))
    return dict(zip(record.whole_run, information(read, *parts), strict=False))
