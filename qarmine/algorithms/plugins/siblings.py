"""The files beside a plug-in that it imports: finding them, and importing them as once read."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path, PurePosixPath
from types import ModuleType

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def find_siblings(plugin: Path, source: bytes) -> dict[str, bytes]:
    """Follow every import statement, also within functions. A package is taken whole."""
    folder, found, waiting = plugin.parent, {}, [(plugin.name, source)]
    while waiting:
        for module in imported_modules(*waiting.pop()):
            if (top := module.partition(".")[0]) == plugin.stem or is_library(top):
                continue
            for file in _files_of(module, folder):
                if (name := file.relative_to(folder).as_posix()) not in found:
                    found[name] = file.read_bytes()
                    waiting.append((name, found[name]))
    return dict(sorted(found.items()))


def imported_modules(path: str, source: bytes) -> Iterator[str]:
    """Yield every dotted name that a file's imports may stand for."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # importing it will say where
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = PurePosixPath(path).parts[: -node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, (*package, node.module, alias.name)))


def is_library(name: str) -> bool:
    """Say whether a module comes with Python or is installed. No file of a user hides one."""
    installed = [folder for folder in sys.path if Path(folder).name in _LIBRARY_FOLDERS]
    spec = PathFinder.find_spec(name, installed)
    return name == "qarmine" or name in sys.stdlib_module_names or bool(spec and spec.origin)


def _files_of(module: str, folder: Path) -> list[Path]:
    for part in module.split("."):
        if (folder / part / "__init__.py").is_file():
            return sorted(file for file in (folder / part).rglob("*.py") if file.is_file())
        if (file := folder / f"{part}.py").is_file():
            return [file]
        folder /= part
    return []


class Siblings(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """One plug-in's modules. They exist only while it runs, so another's may have their names."""

    def __init__(self, folder: Path, sources: dict[str, bytes]) -> None:
        self._sources = {str(folder / name): source for name, source in sources.items()}
        self._files: dict[str, str | None] = {}  # by module; None for a plain folder
        for name in sources:
            parts = PurePosixPath(name.removesuffix(".py").removesuffix("/__init__")).parts
            self._files[".".join(parts)] = str(folder / name)
            for depth in range(1, len(parts)):
                self._files.setdefault(".".join(parts[:depth]), None)
        self._loaded: dict[str, ModuleType] = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        hidden = self._swap(self._loaded)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._loaded = self._swap(hidden)

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        removed = {name: sys.modules.pop(name) for name in self._files if name in sys.modules}
        sys.modules.update(modules)
        return removed

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self._files:
            return None
        if (file := self._files[fullname]) is None:
            return ModuleSpec(fullname, None, is_package=True)
        return spec_from_file_location(fullname, file, loader=self)

    def get_filename(self, fullname: str) -> str:
        return str(self._files[fullname])

    def get_data(self, path: str) -> bytes:
        return self._sources[path] if path in self._sources else Path(path).read_bytes()
