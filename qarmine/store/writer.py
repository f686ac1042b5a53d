"""Writing a results folder: one runner at a time, and every file whole or not at all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from qarmine.errors import InputError, LimitError
from qarmine.store.folder import NewerFormatError, ResultsFolder
from qarmine.store.records import Manifest
from qarmine.writing import DRAFT_SUFFIX, Pieces, WriteError, check_output, write_file


class FileInUseError(LimitError):
    """A file cannot be replaced. Windows refuses that while another program has it open."""

    def __init__(self, file: Path) -> None:
        self.file = file
        super().__init__(
            f"{file} is open in another program, or read-only. The finished runs are kept; "
            "close it, then run again to bring it up to date"
        )


def previous_manifest(folder: ResultsFolder) -> Manifest | None:
    """Read what an earlier run left, and refuse a folder that is not ours to write in."""
    parts = [part.lower() for part in folder.path.resolve().parts]
    if parts[-2:] == ["results", "reference"]:
        raise InputError(
            "holds the reference results, which no run overwrites",
            place=folder.path,
            remedy="choose another name or --output",
        )
    try:
        return folder.read_manifest()
    except NewerFormatError:
        raise
    except InputError:
        in_the_way = [f for f in (folder.manifest_file, folder.runs_table_file) if f.exists()]
        if in_the_way and not _lock_file(folder).exists():
            raise InputError(
                "not written by `qarmine run`, which would overwrite it",
                place=in_the_way[0],
                remedy="choose another --output",
            ) from None
        return None


def check_folder(folder: ResultsFolder, inputs: Sequence[Path]) -> None:
    """Refuse a folder in which running would replace or change something that is read."""
    for file in (folder.manifest_file, folder.runs_table_file, folder.run_file("RUN")):
        check_output(file, inputs)


def _lock_file(folder: ResultsFolder) -> Path:
    return folder.runs_folder / ".lock"


@contextmanager
def locked(folder: ResultsFolder) -> Iterator[None]:
    """Create the folder and keep other runners out. Killing a runner releases its lock."""
    with ExitStack() as stack:
        try:
            folder.runs_folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(_lock_file(folder), timeout=0))
            _remove_drafts(folder)
        except Timeout:
            raise InputError(
                "another `qarmine run` is writing here",
                place=folder.path,
                remedy="wait for it, or choose another --output",
            ) from None
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", place=folder.path) from None
        yield


def _remove_drafts(folder: ResultsFolder) -> None:
    """Remove what a runner was writing when it was killed."""
    for place in (folder.path, folder.runs_folder, folder.inputs_folder):
        for draft in place.glob(f".qarmine-*{DRAFT_SUFFIX}"):
            draft.unlink()


def as_yaml(contents: Mapping[str, object]) -> str:
    return yaml.safe_dump(contents, sort_keys=False, allow_unicode=True)


def write_whole(file: Path, pieces: Pieces) -> None:
    """Write a file of a folder that has passed `check_folder`. A failure says how to go on."""
    try:
        write_file(file, pieces, inputs=())
    except WriteError as error:
        if isinstance(error.__cause__, PermissionError):
            raise FileInUseError(file) from None
        raise LimitError(
            f"{file}: {error.problem}. "
            "The finished runs are kept; make room, then run again to continue"
        ) from None


def keep_replaced(folder: ResultsFolder) -> Path:
    """Back up experiment.yaml and runs.csv, and return where the copy of runs.csv is."""
    files = [file for file in (folder.manifest_file, folder.runs_table_file) if file.exists()]
    for number in count(1):
        copies = [file.with_stem(f"{file.stem}.replaced-{number}") for file in files]
        if not any(copy.exists() for copy in copies):
            break
    for file, copy in zip(files, copies, strict=True):
        write_whole(copy, _contents(file))
    return copies[-1]


def _contents(file: Path) -> Iterator[bytes]:
    """Read a file only when `write_whole` asks, so that a failure is reported like its own."""
    yield file.read_bytes()


def keep_inputs(folder: ResultsFolder, files: Iterable[Path]) -> None:
    """Copy in the tables and functions that were given in Python. Each name holds a hash."""
    for file in files:
        folder.inputs_folder.mkdir(exist_ok=True)
        write_whole(folder.inputs_folder / file.name, _contents(file))


def set_aside(file: Path) -> None:
    """Keep a damaged file under another name, out of the way of its replacement."""
    file.replace(file.with_suffix(".damaged"))
