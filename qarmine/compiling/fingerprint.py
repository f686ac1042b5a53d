"""Naming compiled code by the sources that went into it.

numba watches only a kernel's own file, and would go on serving stale code after an edit to a callee
or a constant elsewhere. Whatever a kernel can reach, its module imports, so we follow the imports.
"""

import hashlib
import pickle
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_ROOT = Path(__file__).resolve().parents[2]
# Finding imports by parsing each file would add a tenth of a second to every command.
_IMPORT = re.compile(rb"\n *(?:from|import) (qarmine[\w.]*)(?: import (\([^)]*\)|.*))?")


def fingerprint(files: Iterable[Path]) -> str:
    """Hash some source files, and every module of qarmine that they import, however indirectly."""
    seen, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _read(file)[1]
    return hashlib.sha256(b"".join(sorted(_read(file)[0] for file in seen))).hexdigest()


def source_files(function: Any) -> list[Path]:
    """Give a function's file, unless a notebook made it. A user's may reach all of the kit."""
    file = Path(function.__code__.co_filename)
    return [file] * file.is_file() + ([] if _is_ours(function) else _files_of("qarmine.kit", ""))


def reached(thing: Any, names: dict[str, Any], seen: set[Any]) -> Iterator[Any]:
    """Yield the code and the constants that a user's function reaches, in whatever files."""
    thing = getattr(thing, "py_func", thing)
    if isinstance(thing, FunctionType) and not _is_ours(thing) and thing not in seen:
        seen.add(thing)
        cells = (cell.cell_contents for cell in thing.__closure__ or ())
        for part in (thing.__code__, thing.__defaults__, *cells):
            yield from reached(part, thing.__globals__, seen)
    elif isinstance(thing, CodeType):
        yield thing.co_code, thing.co_names
        spaces = [names]
        for space in spaces:  # which grows by the modules that the code takes things from
            for value in map(space.get, thing.co_names):
                if isinstance(value, ModuleType) and all(vars(value) is not s for s in spaces):
                    spaces.append(vars(value))
                yield from reached(value, names, seen)
        for constant in thing.co_consts:
            yield from reached(constant, names, seen)
    elif isinstance(thing, int | float | str | tuple) or hasattr(thing, "tobytes"):
        yield pickle.dumps(thing)


def _is_ours(function: Any) -> bool:
    return str(function.__module__).startswith("qarmine.")


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """Give a file's hash, and the files of the modules that it imports itself."""
    source, imported = file.read_bytes(), []
    for module, names in _IMPORT.findall(b"\n" + source):
        imported += _files_of(module.decode(), names.decode())
    return hashlib.sha256(source).digest(), imported


@cache
def _files_of(module: str, names: str) -> list[Path]:
    """Find a module's file. For a package, add those of the names that are modules in it."""
    path = _ROOT.joinpath(*module.split("."))
    if not (path / "__init__.py").is_file():  # git leaves a removed package's `__pycache__`
        return [file] if (file := path.with_suffix(".py")).is_file() else []
    inner = (_files_of(f"{module}.{name}", "") for name in re.findall(r"\w+", names))
    return [path / "__init__.py", *(file for files in inner for file in files)]
