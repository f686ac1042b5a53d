"""The one way to write a file: never over an input, and whole or not at all.

`inputs` are the files and folders that the contents were made from. "-" is standard input.
"""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from qarmine.errors import InputError

Pieces = Iterable[bytes | bytearray]

STANDARD_STREAM = Path("-")
DRAFT_SUFFIX = ".unfinished"
_STDIN, _STDOUT = 0, 1
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_REMEDIES = {
    errno.EACCES: "close it if another program has it open, or name another",
    errno.ENOENT: "make its folder first",
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "make room for it"),
}

_tidy_ups: list[Callable[[], object]] = []  # what to do first if the process is told to end


class WriteError(InputError):
    """The system did not take a file. Its reason is the `__cause__`."""


def as_input(path: str | os.PathLike[str]) -> Path:
    """Name a file that is being read, so that it is still known after a change of folder."""
    return STANDARD_STREAM if Path(path) == STANDARD_STREAM else Path(os.path.realpath(path))


def check_output(file: Path, inputs: Iterable[Path]) -> None:
    """Refuse to replace an input, or to add to a folder that is read as a table.

    As `file`, "-" is standard output, which the shell may have pointed at an input.
    """
    place = "standard output" if file == STANDARD_STREAM else file
    written = _identity(file, _STDOUT)
    for read in inputs:
        is_table = read != STANDARD_STREAM and os.path.isdir(read)  # noqa: PTH112 - never raises
        if is_table and file != STANDARD_STREAM and _is_inside(file, read):
            problem = f"the folder {read} is read as one table, and this file would change it"
            raise InputError(problem, place=place, remedy="write outside that folder")
        parts = read.rglob("*") if is_table else [read]
        if written and any(_identity(part, _STDIN) == written for part in parts):
            problem = "this file was read, so it must not be replaced"
            raise InputError(problem, place=place, remedy="name another")


def write_file(file: Path, pieces: Pieces, inputs: Iterable[Path]) -> None:
    """Write one file. A device, a pipe or standard output is written directly."""
    if os.path.exists(file) and _identity(file) in (None, _identity(STANDARD_STREAM, _STDOUT)):  # noqa: PTH110
        check_output(file, inputs)
        with _reporting(file), file.open("ab") as stream:
            stream.writelines(pieces)
    else:
        write_files({file: pieces}, inputs)


def write_files(contents: Mapping[Path, Pieces], inputs: Iterable[Path]) -> None:
    """Write a draft beside each file. Only when all are whole do they take the files' places."""
    inputs, drafts = list(inputs), {}
    for file in contents:
        check_output(file, inputs)
    with ExitStack() as stack:
        for file, pieces in contents.items():
            with _reporting(file):
                drafts[file] = stack.enter_context(_draft_of(file, pieces))
        for file, draft in drafts.items():
            with _reporting(file):
                draft.replace(file.resolve())


@contextmanager
def new_folders(*folders: Path) -> Iterator[None]:
    """Make folders to write in. Those that were made and stay empty are removed again."""
    with ExitStack() as stack:
        for folder in folders:
            with _reporting(folder):
                absent = takewhile(lambda path: not path.exists(), [folder, *folder.parents])
                for path in reversed(list(absent)):
                    stack.enter_context(_tidied_by(path.rmdir))
                folder.mkdir(parents=True, exist_ok=True)
        yield


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Lend a temporary folder, which goes with all that is in it."""
    with _reporting(Path("a temporary folder")):
        folder = Path(mkdtemp(prefix="qarmine-"))
    with _tidied_by(lambda: shutil.rmtree(folder, ignore_errors=True)):
        yield folder


@contextmanager
def writing_scratch() -> Iterator[None]:
    """Report a library's failure to write in a `scratch_folder`."""
    with _reporting(Path(gettempdir())):
        yield


@contextmanager
def _draft_of(file: Path, pieces: Pieces) -> Iterator[Path]:
    draft = file.resolve().with_name(f".qarmine-{os.urandom(6).hex()}{DRAFT_SUFFIX}")
    with _tidied_by(draft.unlink):
        with draft.open("xb") as stream:
            if file.exists():
                if not os.access(file, os.W_OK):
                    raise PermissionError(errno.EACCES, "it is read-only")
                shutil.copymode(file, draft)
            stream.writelines(pieces)
        yield draft


@contextmanager
def _reporting(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "")
        problem = f"cannot be written: {error.strerror or error}"
        raise WriteError(problem, place=file, remedy=remedy) from error


@contextmanager
def _tidied_by(remove: Callable[[], object]) -> Iterator[None]:
    """Remove something after the block, and also if a signal ends the process within it."""
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [n for n in _ENDING_SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, _tidy_up_and_end)
    _tidy_ups.append(remove)
    try:
        yield
    finally:
        with suppress(OSError):
            remove()
        _tidy_ups.remove(remove)
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _tidy_up_and_end(number: int, _: object) -> None:
    for remove in reversed(_tidy_ups):
        with suppress(OSError):
            remove()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process is not ended by the signal itself


def _identity(path: Path, stream: int = _STDIN) -> tuple[int, int] | None:
    """Give what a regular file keeps under any of its names. "-" is the `stream`'s file."""
    target = stream if path == STANDARD_STREAM else path
    if not os.path.isfile(target):  # noqa: PTH113 - it takes a stream's number too
        return None
    status = os.stat(target)  # noqa: PTH116
    return status.st_dev, status.st_ino


def _is_inside(file: Path, folder: Path) -> bool:
    above = {*as_input(file).parents, *as_input(file.parent).joinpath(file.name).parents}
    return any(parent.is_dir() and parent.samefile(folder) for parent in above)
