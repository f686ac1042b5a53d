"""Results folders made up for the tests of the statistics."""

import csv
import zlib

import numpy as np
import pyarrow as pa
import yaml

from qarmine.measures import MEASURES
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import History, Manifest
from qarmine.store.runfile import encode_run
from qarmine.store.table import columns

AWKWARD = 12  # a run of so many rules has infinite, undefined and negative values


def made_up_rules(rng, n_rules, quality, held_out):
    """Rules whose measures scatter around `quality`."""
    rules = {
        "text": [f"x{i} in [{i}, {i + 1}] -> y{i % 12} <= 50% & <b>" for i in range(n_rules)],
        **{"n": np.full(n_rules, 100), "x": np.full(n_rules, 50), "y": np.full(n_rules, 60)},
        "xy": rng.integers(10, 50, n_rules),
        "length": np.full(n_rules, 3),
    }
    for name in (*MEASURES, "diversity"):
        rules[name] = rng.beta(8 * quality, 8 * (1 - quality), n_rules)
    rules["lift"] = 1 + 10 * rules["lift"]
    if n_rules == AWKWARD:
        rules["conviction"][:2], rules["netconf"][2] = (np.inf, np.nan), -0.5
    if held_out:
        rules |= {f"test_{name}": rules[name] // 4 for name in ("n", "x", "y", "xy")}
    for name in MEASURES if held_out else ():
        rules[f"test_{name}"] = rules[name] * (1 - quality)
    return rules


def write_results(path, datasets, algorithms, seeds=(1, 2), *, edit=None, **options):
    """Write a folder in which each algorithm does better, and takes longer, than the next.

    Datasets and algorithms are names or the fields of their records. `edit(row)` gives what to
    change in a run's row: its "rules" and "history" shape the run, and "skip" leaves it out.
    """
    held_out = options.pop("held_out", False)
    sizes = {"rows": 100, "real": 4, "integer": 0, "nominal": 1, "missing": 0}
    sizes["test_rows"] = 30 * held_out
    datasets = [dataset if isinstance(dataset, dict) else {"name": dataset} for dataset in datasets]
    recipe = {"name": "miner", "revision": "1", "parameters": {"max_evaluations": 100}}
    manifest = Manifest(
        name=path.name,
        versions={"qarmine": "0.1.0"},
        datasets=[sizes | {"checksum": dataset["name"]} | dataset for dataset in datasets],
        algorithms=[recipe | (a if isinstance(a, dict) else {"label": a}) for a in algorithms],
        seeds=list(seeds),
        snapshots=options.pop("snapshots", []),
        stats=options,
    )
    folder = ResultsFolder(path)
    folder.run_file("any").parent.mkdir(parents=True, exist_ok=True)
    folder.manifest_file.write_text(yaml.safe_dump(manifest.model_dump()), "utf-8")
    with folder.runs_table_file.open("w", encoding="utf-8", newline="") as stream:
        table = csv.DictWriter(stream, columns(manifest.datasets), extrasaction="ignore")
        table.writeheader()
        for dataset in manifest.datasets:
            for place, algorithm in enumerate(manifest.algorithms):
                quality = 0.85 - 0.7 * place / len(algorithms)
                for seed in seeds:
                    row = {"dataset": dataset.name, "algorithm": algorithm.label, "seed": seed}
                    row |= {"status": "ok", "rules": 40, "seconds": quality * dataset.rows / 100}
                    changes = (edit and edit(row)) or {}
                    if not changes.get("skip"):
                        table.writerow(
                            write_run(folder, row | changes, quality, dataset.test_rows > 0)
                            | changes
                        )
    return path


def write_run(folder, row, quality, held_out):
    if row["status"] != "ok":
        return {key: row[key] for key in ("dataset", "algorithm", "seed")}
    number = zlib.crc32(f"{row['dataset']}/{row['algorithm']}/{row['seed']}".encode())
    rules = made_up_rules(np.random.default_rng(number), row["rules"], quality, held_out)
    contents = encode_run(iter([pa.record_batch(rules)]), {}, row.get("history", History()))
    folder.run_file(number).write_bytes(contents)
    row |= {"run": number, "coverage": 100 * quality * bool(row["rules"])}
    if held_out:
        row["test_coverage"] = row["coverage"]
    if row["rules"]:
        row |= {name: values.mean() for name, values in rules.items() if name != "text"}
        row |= {"length": 3 - quality, "tiny_share": 0.0, "infinite_conviction_share": 0.0}
        row["finite_conviction"] = row["conviction"]
    return row
