"""Turning an experiment given as a dict into an ordinary one: tables and functions become files."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from qarmine.algorithms.plugins.functions import as_algorithm, dump_function
from qarmine.algorithms.plugins.own_functions import OwnFunction, with_functions
from qarmine.data.dataset import Dataset
from qarmine.experiment.definition.sources import files_of, read_parts
from qarmine.experiment.definition.spec import AlgorithmEntry, DatasetEntry, Experiment, located
from qarmine.store.inputs import write_table

_PLACE = "experiment"


def stage_experiment(given: Mapping[str, Any], staging: Path, data_dir: Path | None) -> Experiment:
    keys = {"name": _PLACE} | _plain(given)
    for key, stem in (("datasets", "data"), ("tune", "tune")):
        if keys.get(key) is not None:
            keys[key] = entries = _entries(keys[key], "path", "name", _is_dataset_entry)
            for number, entry in enumerate(entries):
                with located(f"{_PLACE}: {key}[{number}]"):
                    name = stem if len(entries) == 1 else f"{stem}{number + 1}"
                    _stage_tables(entry, name, staging, data_dir)
    if "algorithms" in keys:
        keys["algorithms"] = _entries(keys["algorithms"], "name", "label", _is_algorithm_entry)
        for number, entry in enumerate(keys["algorithms"]):
            with located(f"{_PLACE}: algorithms[{number}]"):
                _stage_functions(entry, staging)
    with located(_PLACE):
        return Experiment.model_validate(keys)


def _stage_functions(entry: dict[str, Any], staging: Path) -> None:
    """Save a miner or objectives that are given as functions, and name their files instead."""

    def saved(function: Any) -> str:
        name, pickled = dump_function(function)
        (staging / name).write_bytes(pickled)
        return str(staging / name)

    def named(objective: Any) -> str | None:
        own = callable(objective) and OwnFunction.of(objective)
        return f"{saved(own.function)}:{own.name}" if own else None

    if callable(entry.get("name")):
        as_algorithm(entry["name"])  # which refuses a function that is no miner
        entry["name"] = saved(entry["name"])
    for values in (entry, entry.get("sweep")):
        if isinstance(values, dict):
            values |= with_functions(values, named)


def _plain(value: Any) -> Any:
    """Copy a value with the types that YAML would give. Tables and functions stay as they are."""
    if isinstance(value, Mapping):
        return {key: _plain(own) for key, own in value.items()}
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 1):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(own) for own in value]
    return fspath(value) if isinstance(value, PathLike) else value


def _entries(
    given: Any, main: str, title: str, is_entry: Callable[[dict[str, Any]], bool]
) -> list[dict[str, Any]]:
    """List the entries of `datasets` or `algorithms`, given as one, a list, or a dict of them.

    A dict's keys become each entry's `title`, and a bare value becomes its `main` key.
    """

    def as_entry(value: Any) -> dict[str, Any]:
        return value if isinstance(value, dict) else {main: value}

    if isinstance(given, dict) and not is_entry(given):
        return [as_entry(value) | {title: str(name)} for name, value in given.items()]
    return [as_entry(value) for value in (given if isinstance(given, list) else [given])]


def _is_dataset_entry(given: dict[str, Any]) -> bool:
    """Tell one entry, like {"data": frame}, from named tables, like {"train": a, "test": b}."""
    others = given.keys() - {"data", "test"}
    return bool(others) and others <= DatasetEntry.model_fields.keys()


def _is_algorithm_entry(given: dict[str, Any]) -> bool:
    return bool(given.keys() & AlgorithmEntry.model_fields.keys())


def _stage_tables(entry: dict[str, Any], name: str, staging: Path, data_dir: Path | None) -> None:
    """If the entry has a table in memory, save it and its test table as files."""
    if "data" in entry and "path" not in entry:
        entry["path"] = entry.pop("data")
    parts = {key: entry[key] for key in ("path", "test") if entry.get(key) is not None}
    if "path" not in parts or all(isinstance(part, str) for part in parts.values()):
        return
    entry.setdefault("name", parts["path"].name if isinstance(parts["path"], Dataset) else name)
    source = DatasetEntry.model_validate(entry | dict.fromkeys(parts, "")).model_dump()
    for key, part in parts.items():
        if isinstance(part, str):
            (parts[key],) = files_of(source | {"path": part}, Path(), data_dir)
    for key, table in zip(parts, read_parts(source, list(parts.values())), strict=True):
        entry[key] = str(write_table(table, staging))
