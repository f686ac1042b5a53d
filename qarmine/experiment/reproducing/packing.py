"""One archive with all that a reviewer needs to verify an experiment."""

import hashlib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from tempfile import TemporaryFile
from typing import Any

from qarmine.data import catalogue
from qarmine.data.readers.parquet import parquet_parts
from qarmine.errors import InputError
from qarmine.experiment.changes import Changes
from qarmine.experiment.definition.sources import beside, files_of
from qarmine.experiment.plan import Plan, make_plan
from qarmine.experiment.reproducing.pins import requirements
from qarmine.experiment.reproducing.verify import experiment_in
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import Manifest
from qarmine.store.table import read_rows
from qarmine.store.writer import as_yaml
from qarmine.writing import write_file

_CHUNK = 2**20
_IN_EVERY_PACK = ("experiment.yaml", "study.yaml", "runs.csv", "requirements.txt", "README.md")


@dataclass
class Pack:
    """The archive's files by name, and the names of the data files that it leaves out."""

    contents: dict[str, Path | bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def pack(
    path: Path, archive: Path, *, with_data: bool, with_rules: bool, data_dir: Path | None = None
) -> Pack:
    """Write a zip file of one folder, which is a results folder that needs nothing outside it."""
    if archive.suffix.lower() != ".zip":
        raise InputError("a pack is a zip file", place=archive, remedy="end its name with .zip")
    if archive.exists() and not _is_pack(archive):
        taken = "this file is there already, and is not a pack"
        raise InputError(taken, place=archive, remedy="name another with --output")
    folder = ResultsFolder(path)
    manifest, rows = folder.read_manifest(), dict(read_rows(folder.runs_table_file))
    plan = make_plan(experiment_in(manifest, folder), folder.manifest_file, data_dir)
    changes = Changes(manifest, plan.manifest(path))
    for job in plan:
        if problem := changes.affecting(job.key) or (job.key not in rows and "runs are missing"):
            remedy = "`verify` would fail, so first bring the results up to date with `qarmine run`"
            raise InputError(problem, place=path, remedy=remedy)

    packed = Pack({"runs.csv": folder.runs_table_file})
    manifest.sources = _add_data(packed, manifest, path, data_dir, with_data)
    manifest.plugins = _add_plugins(packed, plan)
    if functions := manifest.stats.functions:
        manifest.stats.functions = f"measures/{Path(functions).name}"
        packed.contents[manifest.stats.functions] = path / functions
    for run in (row["run"] for row in rows.values() if with_rules and row.get("run")):
        packed.contents[f"runs/{folder.run_file(run).name}"] = folder.run_file(run)
    study = experiment_in(manifest, folder).model_dump(exclude_defaults=True)
    study |= manifest.model_dump(include={"top", "stats"}, exclude_defaults=True)
    plugins = [file for method in plan.methods for file in method.code.values()]
    installed = [
        m.record.name
        for m in plan.methods
        if not m.record.is_built_in and m.record.label not in m.code
    ]
    texts = {
        "experiment.yaml": as_yaml(manifest.model_dump()),
        "study.yaml": as_yaml(study),
        "requirements.txt": requirements(manifest.versions, plugins, installed),
        "README.md": _readme(manifest, packed),
    }
    packed.contents |= {name: text.encode() for name, text in texts.items()}
    write_file(archive, _zipped(packed, archive.stem), plan.inputs)
    return packed


def _is_pack(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            names = set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False
    tops = {name.partition("/")[0] for name in names}
    return len(tops) == 1 and names >= {f"{min(tops)}/{name}" for name in _IN_EVERY_PACK}


def _add_data(
    packed: Pack, manifest: Manifest, base: Path, data_dir: Path | None, with_data: bool
) -> list[dict[str, Any]]:
    """Give each data file a place under data/. A name from the catalogue may stay a name."""
    places: dict[Path, str] = {}
    sources, sums = [], {}
    public = [catalogue.SHIPPED] + ([] if with_data else [catalogue.cache_folder()])
    for source in manifest.sources:
        moved = {key: value for key, value in source.items() if key != "data_dir"}
        for key, file in zip(("path", "test"), files_of(source, base, data_dir), strict=False):
            is_named = source[key] in catalogue.all_entries() and not beside(source[key], base)
            if is_named and any(own.resolve() in file.resolve().parents for own in public):
                continue
            moved[key] = _place(places, file.resolve(), file.name)
            for part in parquet_parts(file) if file.is_dir() else [Path()]:
                name = (moved[key] / part).as_posix()
                with (file / part).open("rb") as stream:
                    sums[name] = hashlib.file_digest(stream, "sha256").hexdigest()
                packed.contents |= {name: file / part} if with_data else {}
        sources.append(moved)
    if sums:
        lines = (f"{digest}  {name}\n" for name, digest in sums.items())
        packed.contents["data/SHA256SUMS"] = "".join(lines).encode()
    packed.left_out = [] if with_data else list(places.values())
    return sources


def _add_plugins(packed: Pack, plan: Plan) -> dict[str, str]:
    """Add each plug-in's files, and give its path in the pack by label.

    Plug-ins from one folder stay in one, as they may share the files beside them.
    """
    folders: dict[Path, str] = {}
    paths = {}
    for method in plan.methods:
        for key, plugin in method.code.items():
            suffix = f"-{len(folders) + 1}" if folders else ""
            folder = folders.setdefault(plugin.path.parent.resolve(), f"plugins{suffix}")
            packed.contents |= {f"{folder}/{name}": own for name, own in plugin.files.items()}
            paths[key] = f"{folder}/{plugin.path.name}"
    return paths


def _place(places: dict[Path, str], file: Path, name: str) -> str:
    """Give a file its path in the pack. If its name is taken, in any case, it gets a subfolder."""
    if file not in places:
        is_taken = f"data/{name}".lower() in map(str.lower, places.values())
        places[file] = f"data/{len(places) + 1}/{name}" if is_taken else f"data/{name}"
    return places[file]


def _readme(manifest: Manifest, packed: Pack) -> str:
    template = files(__package__).joinpath("pack-readme.md").read_text("utf-8")
    data = "If it asks for a public dataset, `qarmine datasets fetch` downloads that."
    if packed.left_out:
        data = (
            "The data is not included. Put the files that `data/SHA256SUMS` lists in `data/`, or "
            "give their folder as `--data-dir`."
        )
    if manifest.tuning:
        data += (
            f"\n\n{manifest.tuning} `experiment.yaml` has each setting's score under `tuning`, and "
            "`study.yaml` has the winners."
        )
    return Template(template).substitute(manifest.versions, name=manifest.name, data=data)


def _zipped(packed: Pack, top: str) -> Iterator[bytes]:
    with TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, content in sorted(packed.contents.items()):
                if isinstance(content, bytes):
                    archive.writestr(f"{top}/{name}", content)
                elif content.is_file():
                    archive.write(content, f"{top}/{name}")
                else:
                    raise InputError("no such file", place=content)
        stream.seek(0)
        yield from iter(lambda: stream.read(_CHUNK), b"")
