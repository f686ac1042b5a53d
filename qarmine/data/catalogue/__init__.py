"""The thesis's benchmark datasets, and where to find them on this machine."""

import hashlib
import os
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError, suggestion

_PACKAGE = Path(__file__).resolve().parents[2]
_IN_WHEEL = _PACKAGE / "datasets"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "datasets"


@dataclass(frozen=True)
class Entry:
    """A dataset of the catalogue. catalogue.toml explains the fields."""

    name: str
    rows: int
    columns: int
    credit: str
    licence: str
    checksum: str
    sources: tuple[str, ...] = ()
    names: str = ""
    has_class: bool = False
    domain: tuple[float, float] | None = None
    reals: bool = False
    labels: str = ""
    decimals: int | None = None


_ASD = Entry(
    "asd",
    rows=200,
    columns=8,
    credit="synthetic, after NGEP's paper",
    licence="as qarmine",
    checksum="9674622b3b4efa2a6a8f5685e5a0b8c2",
)


@cache
def entries() -> dict[str, Entry]:
    """Give the thesis's datasets, by name."""
    text = Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8")
    return {name: Entry(name, **fields) for name, fields in tomllib.loads(text).items()}


def all_entries() -> dict[str, Entry]:
    """Give the thesis's datasets and the synthetic one."""
    return entries() | {_ASD.name: _ASD}


def cache_folder() -> Path:
    return user_cache_path("qarmine") / "datasets"


def find(name: str, data_dir: str | os.PathLike[str] | None = None) -> Path | None:
    """Look for NAME.dat in the user's folder, among the shipped datasets, then in the cache."""
    folders = [SHIPPED, cache_folder()]
    if own := data_dir or os.environ.get("QARMINE_DATA"):
        if not Path(own).is_dir():
            raise InputError(
                "no such folder", place=own, remedy="correct --data-dir or QARMINE_DATA"
            )
        folders.insert(0, Path(own))
    files = (folder / f"{name}.dat" for folder in folders)
    return next((file for file in files if file.is_file()), None)


def locate(name: str, data_dir: str | os.PathLike[str] | None = None) -> Path:
    """Find the file of a dataset's name, or say why there is none."""
    if path := find(name, data_dir):
        return path
    if name in entries():
        raise InputError(
            "not downloaded yet", place=name, remedy=f"run: qarmine datasets fetch {name}"
        )
    raise InputError(
        f"no such file, and unknown dataset {name!r}",
        place=name,
        remedy=suggestion(name, all_entries()),
    )


def values_checksum(dataset: Dataset) -> str:
    """Hash the cells alone, whatever a header says of names, types, ranges or label order."""
    digest = hashlib.sha256()
    for attribute, column in zip(dataset.attributes, dataset.values, strict=True):
        cells = column + 0.0  # -0.0 becomes 0.0
        if attribute.labels:
            labels = np.array([*attribute.labels, "nan"])
            with suppress(ValueError):
                labels = labels.astype(float)
            cells = labels[np.nan_to_num(column, nan=-1).astype(int)]
        is_text = cells.dtype.kind == "U"
        digest.update("\n".join(cells).encode() if is_text else cells.astype("<f8").tobytes())
    return digest.hexdigest()[:32]
