"""Naming compiled code by the sources that went into it.

numba watches only a kernel's own file, and would go on serving stale code after an edit to a callee
or a constant elsewhere. Whatever a kernel can reach, its module imports, so we follow the imports.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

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
    if not path.is_dir():
        return [file] if (file := path.with_suffix(".py")).is_file() else []
    inner = (_files_of(f"{module}.{name}", "") for name in re.findall(r"\w+", names))
    return [path / "__init__.py", *(file for files in inner for file in files)]
