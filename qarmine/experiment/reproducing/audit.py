"""Check runs.csv without doing any run, against the format of the version that wrote it."""

from collections import Counter

from qarmine.store.records import Manifest, Row, run_id
from qarmine.store.table import RunKey, recorded_columns


def faults_of_columns(manifest: Manifest, header: list[str]) -> list[str]:
    counts = Counter(header)
    return [
        f"the column {name} is {'doubled' if counts[name] else 'missing'}"
        for name in recorded_columns(manifest)
        if counts[name] != 1
    ]


def faults_of_rows(manifest: Manifest, rows: list[tuple[RunKey, Row]]) -> dict[RunKey, str]:
    """Find the runs with several rows, and those whose `run` is not the ID of their record."""
    datasets = {dataset.name: dataset for dataset in manifest.datasets}
    algorithms = {algorithm.label: algorithm for algorithm in manifest.algorithms}
    faults = {}
    for (dataset, label, seed), row in rows:
        if dataset in datasets and label in algorithms and "run" in row:
            own = run_id(datasets[dataset], algorithms[label], seed, tuple(manifest.snapshots))
            if row["run"] != (expected := own if row["status"] == "ok" else ""):
                fault = f"run is {row['run'] or 'empty'}, not {expected or 'empty'}"
                faults[dataset, label, seed] = fault
    n_rows = Counter(key for key, _ in rows)
    return faults | {key: f"has {count} rows" for key, count in n_rows.items() if count > 1}
