"""Download a dataset of the catalogue into the cache."""

import logging
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pooch

from qarmine.api.reading import read_dataset
from qarmine.data.catalogue import Entry, cache_folder, find, values_checksum
from qarmine.data.dataset import Attribute, Dataset
from qarmine.errors import InputError
from qarmine.writing import new_folders, scratch_folder, write_file

_TIMEOUT_SECONDS = 30


class FetchError(Exception):
    """No source gave the dataset. The message says what went wrong with each."""


def ensure(entry: Entry, data_dir: Path | None = None) -> Path:
    """Return the file that the dataset's name stands for, downloaded if need be, and checked."""
    path = find(entry.name, data_dir)
    if path and _is_intact(entry, path):
        return path
    if path and path.parent != cache_folder():
        raise FetchError(f"{path}: its values are not those of {entry.name}; replace or remove it")
    return _fetch(entry)


def _is_intact(entry: Entry, path: Path) -> bool:
    try:
        return values_checksum(read_dataset(path)) == entry.checksum
    except InputError:
        return False


def _fetch(entry: Entry) -> Path:
    """Try each source in turn, and keep the first whose values are the right ones."""
    pooch.get_logger().setLevel(logging.WARNING)
    target = cache_folder() / f"{entry.name}.dat"
    failures = []
    for url in entry.sources:
        try:
            with scratch_folder() as scratch:
                dataset = _read_copy(entry, _download(entry, url, scratch))
            if values_checksum(dataset) != entry.checksum:
                raise InputError("its values are not those of the catalogue")
            with new_folders(target.parent):
                write_file(target, [_as_keel(entry.name, dataset).encode()], inputs=())
            return target
        except (OSError, EOFError, KeyError, BadZipFile, zlib.error, InputError) as error:
            failures.append(f"{url}: {error}")
    remedy = f"put {entry.name}.dat in a folder and give --data-dir"
    raise FetchError(f"{entry.name} was not fetched; try again, or {remedy}. {'; '.join(failures)}")


def _download(entry: Entry, url: str, folder: Path) -> Path:
    file = url.rpartition("/")[2]
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    path = Path(pooch.retrieve(url, None, file, folder, downloader=downloader))
    if path.suffix == ".zip":
        with ZipFile(path) as archive:
            return Path(archive.extract(f"{entry.name}.dat", folder))
    return path


def _read_copy(entry: Entry, path: Path) -> Dataset:
    """Read a copy, and supply what its header lacks."""
    dataset = read_dataset(path, header_line=0 if path.suffix == ".dat" else None)
    *numbers, last = dataset.names
    if entry.has_class:
        types = dict.fromkeys(numbers if entry.reals else (), "real") | {last: "nominal"}
        order = {last: entry.labels.split()} if entry.labels else None
        dataset = read_dataset(dataset, types=types, order=order)
    attributes, values = dataset.attributes, dataset.values
    if entry.domain:
        low, high = entry.domain
        attributes = tuple(a if a.labels else replace(a, low=low, high=high) for a in attributes)
    if len(attributes) != entry.columns:
        raise InputError(f"it has {len(attributes)} columns, not {entry.columns}")
    if entry.names:
        names = zip(attributes, entry.names.split(), strict=True)
        attributes = tuple(replace(attribute, name=name) for attribute, name in names)
    if (decimals := entry.decimals) is not None:
        values = values.round(decimals)
        attributes = tuple(
            replace(a, low=round(a.low, decimals), high=round(a.high, decimals)) for a in attributes
        )
    return replace(dataset, attributes=attributes, values=values)


def _as_keel(name: str, dataset: Dataset) -> str:
    header = [f"@attribute {a.name} {_domain(a)}" for a in dataset.attributes]
    rows = (",".join(map(Attribute.show, dataset.attributes, row)) for row in dataset.values.T)
    return "\n".join([f"@relation {name}", *header, "@data", *rows, ""])


def _domain(attribute: Attribute) -> str:
    if attribute.labels:
        return "{" + ", ".join(attribute.labels) + "}"
    return f"{attribute.kind} [{attribute.show(attribute.low)}, {attribute.show(attribute.high)}]"
