"""Finding results folders, and reading them into a study."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import isnan
from pathlib import Path

from qarmine.errors import InputError
from qarmine.measures import CATALOGUE, SUMMARY
from qarmine.stats.study import Run, Study
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import AlgorithmRecord, DatasetRecord, Manifest, Row
from qarmine.store.runfile import is_sound
from qarmine.store.table import RunKey, read_rows, run_name
from qarmine.writing import as_input


def find_experiments(path: Path) -> list[ResultsFolder]:
    """The results folder at `path`, or else all those under it."""
    if holds_results(folder := ResultsFolder(path)):
        return [folder]
    below = (ResultsFolder(file.parent) for file in path.rglob(folder.runs_table_file.name))
    found = sorted(filter(holds_results, below), key=lambda folder: folder.path)
    tunings = {folder.tuning_folder for folder in found}
    if found:
        return [folder for folder in found if folder.path not in tunings]
    raise InputError(
        "no folder here has both experiment.yaml and runs.csv",
        place=path,
        remedy="give the folder that `qarmine run` wrote, or a CSV table",
    )


def holds_results(folder: ResultsFolder) -> bool:
    return folder.manifest_file.is_file() and folder.runs_table_file.is_file()


def read_study(folder: ResultsFolder, selection: Path | None = None) -> Study:
    """Read a results folder.

    `selection` is a file with some rows of its runs.csv, which then count as all that was planned.
    """
    manifest = folder.read_manifest()
    recorded = _read_runs(folder, selection or folder.runs_table_file)
    if selection is not None:
        manifest = _limited(manifest, recorded)
    cells = {
        (dataset.name, algorithm.label): [
            recorded.get((dataset.name, algorithm.label, seed))
            or Run(folder, dataset.name, algorithm.label, seed)
            for seed in manifest.seeds
        ]
        for dataset in manifest.datasets
        for algorithm in manifest.algorithms
    }
    options = manifest.stats
    if options.functions:
        options = options.model_copy(update={"functions": str(folder.path / options.functions)})
    files = (source.get(key) for source in manifest.sources for key in ("path", "test"))
    return Study(
        name=manifest.name,
        datasets=manifest.datasets,
        algorithms=manifest.algorithms,
        cells=cells,
        options=options,
        manifests=[manifest],
        top=manifest.top,
        inputs=[as_input(folder.path / file) for file in filter(None, files)],
    )


def _limited(manifest: Manifest, runs: Collection[RunKey]) -> Manifest:
    """Keep only the datasets, algorithms and seeds of these runs."""
    datasets, labels, seeds = ({key[place] for key in runs} for place in range(3))
    kept = {
        "datasets": [dataset for dataset in manifest.datasets if dataset.name in datasets],
        "algorithms": [algorithm for algorithm in manifest.algorithms if algorithm.label in labels],
        "seeds": [seed for seed in manifest.seeds if seed in seeds],
    }
    return manifest.model_copy(update=kept)


def _read_runs(folder: ResultsFolder, table: Path) -> dict[RunKey, Run]:
    runs = {}
    for key, row in read_rows(table):
        try:
            if key in runs:
                raise ValueError("has several rows")
            values = _measures(row) if row["status"] == "ok" else {}
        except ValueError as error:
            raise InputError(
                error,
                place=f"{folder.runs_table_file}: {run_name(key)}",
                remedy="`qarmine run` writes this file again",
            ) from None
        runs[key] = Run(
            folder,
            *key,
            status=row["status"],
            message=row.get("message", ""),
            digest=row["digest"],
            id=row.get("run", ""),
            values=values,
            has_file=is_sound(folder.run_file(row.get("run", ""))),
            converged=row.get("stop") == "converged",
            machine=row.get("machine", ""),
        )
    return runs


def _measures(row: Row) -> dict[str, float]:
    """Read a finished run's defined measures, or raise ValueError."""
    if lacking := [name for name in SUMMARY if name not in row]:
        raise ValueError(f"there is no column {lacking[0]!r}")
    if None in row or not row["rules"] or not row["coverage"]:
        raise ValueError("the cells do not match the header")
    numbers = {key: float(row[key]) for key in CATALOGUE if row.get(key)}
    return {key: value for key, value in numbers.items() if not isnan(value)}


def join(studies: Sequence[Study]) -> Study:
    """Put studies side by side. A run that several of them hold counts once."""
    datasets: dict[str, DatasetRecord] = {}
    algorithms: dict[str, AlgorithmRecord] = {}
    cells: dict[tuple[str, str], dict[int, Run]] = {}
    first_records: dict[str, DatasetRecord] = {}
    for study in studies:
        for dataset in study.datasets:
            # A dataset that has folds in only one study is checked against a fold, and so refused.
            earlier = first_records.setdefault(dataset.fold_of or dataset.name, dataset)
            if bool(earlier.fold_of) == bool(dataset.fold_of):
                earlier = datasets.setdefault(dataset.name, dataset)
            _check_same(dataset, earlier, study.name)
        labels = {a.label: _admit(a, study.name, algorithms) for a in study.algorithms}
        for run in study.runs():
            label = labels[run.algorithm]
            by_seed = cells.setdefault((run.dataset, label), {})
            if run.seed not in by_seed or (run.ok and not by_seed[run.seed].ok):
                by_seed[run.seed] = replace(run, algorithm=label)
    return Study(
        name=" + ".join(study.name for study in studies),
        datasets=list(datasets.values()),
        algorithms=list(algorithms.values()),
        cells={cell: list(by_seed.values()) for cell, by_seed in cells.items()},
        options=studies[0].options,
        manifests=[manifest for study in studies for manifest in study.manifests],
        top=studies[0].top,
        inputs=[file for study in studies for file in study.inputs],
    )


def _check_same(dataset: DatasetRecord, earlier: DatasetRecord, study: str) -> None:
    apart = {"blanks", "fingerprint", "has_test_file", "split"}
    name = dataset.fold_of or dataset.name
    is_alike = dataset.is_split == earlier.is_split and dataset.fingerprint == earlier.fingerprint
    is_regrouped = is_alike and dataset.together != earlier.together
    if is_regrouped and dataset.test_checksum != earlier.test_checksum:
        raise InputError(
            f"dataset {name!r} was split with {dataset.together or 'no rows'} kept together, and "
            f"in an earlier folder with {earlier.together or 'none'}",
            place=study,
            remedy="run both with the same `group` and version of qarmine, or leave out --join",
        )
    if dataset.model_dump(exclude=apart) != earlier.model_dump(exclude=apart):
        raise InputError(
            f"dataset {name!r} is not the same data, held-out rows and target as in an earlier "
            "folder",
            place=study,
            remedy="name the two differently, or leave out --join",
        )
    if dataset.blanks != earlier.blanks:
        raise InputError(
            f"the blanks of dataset {dataset.name!r} were not counted as in an earlier folder",
            place=study,
            remedy="bring the older one up to date with `qarmine run`, or leave out --join",
        )


def _admit(algorithm: AlgorithmRecord, study: str, known: dict[str, AlgorithmRecord]) -> str:
    """Add an algorithm to those `known`, and return its label there.

    If its own label stands for something else, the study's name is added to it.
    """
    while True:
        rival = known.setdefault(algorithm.label, algorithm)
        if rival.identity == algorithm.identity:
            return algorithm.label
        algorithm = algorithm.model_copy(update={"label": f"{algorithm.label} ({study})"})
