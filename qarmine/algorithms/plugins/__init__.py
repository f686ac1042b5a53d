"""Loading a researcher's own miner from a Python file, or from an installed package."""

import hashlib
import sys
import traceback
from dataclasses import dataclass, replace
from functools import cache, cached_property, wraps
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from types import ModuleType
from typing import Self

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.plugins.functions import FUNCTION_SUFFIX, as_algorithm, unpickled
from qarmine.algorithms.plugins.siblings import Siblings, find_siblings
from qarmine.algorithms.problem import Parameters, on_a_budget
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.cache_folder import cache_folder
from qarmine.compiling.callbacks import explaining_faults
from qarmine.errors import InputError
from qarmine.rules.ruleset import RuleSet
from qarmine.writing import as_input, new_folders, write_file

# By revision. Loading one twice would give its kernels new types, and so compile them again.
_on_the_kit: dict[str, tuple[ModuleType, Siblings]] = {}


@dataclass(frozen=True)
class PluginFile:
    """A plug-in as it was when it was read. It loads the same on a machine that lacks the files.

    `siblings` are the files beside it that it imports, by their paths from its folder.
    """

    path: Path
    source: bytes
    siblings: tuple[tuple[str, bytes], ...] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            source = path.read_bytes()
            return cls(path, source, tuple(find_siblings(path, source).items()))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", place=error.filename) from None

    @property
    def files(self) -> dict[str, bytes]:
        return {self.path.name: self.source, **dict(self.siblings)}

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(as_input(self.path.parent / name) for name in self.files)

    @cached_property
    def revision(self) -> str:
        named = (b"\0%s\0%s" % (name.encode(), source) for name, source in self.siblings)
        return _revision(b"".join([self.source, *named]))

    def load(self) -> Algorithm:
        if self.path.suffix == FUNCTION_SUFFIX:
            revision, function = unpickled(self.source, self.path)
            return as_algorithm(function, revision)
        module, siblings = self.imported()
        algorithm = _algorithm_in(module, self.path.stem, self.revision)

        @wraps(algorithm.search)
        def search(task: Task, params: Parameters) -> Generations:
            with siblings.importable(), explaining_faults(self.shown(module)):
                found = algorithm.search(task, params)
                yield from [found] if isinstance(found, RuleSet) else found

        return replace(algorithm, search=search, files=self.paths)

    def imported(self) -> tuple[ModuleType, Siblings]:
        """Run the file. An error names the last line of its own that it passed through."""
        if self.revision in _on_the_kit:
            return _on_the_kit[self.revision]
        folder = self._on_disk(self.revision)
        module = ModuleType(f"qarmine_plugin_{self.revision}")
        module.__file__ = str(folder / self.path.name)
        sys.modules[module.__name__] = module
        siblings = Siblings(folder, dict(self.siblings))
        try:
            with siblings.importable():
                exec(compile(self.source, module.__file__, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            shown, frames = self.shown(module), traceback.extract_tb(error.__traceback__)
            lines = [f"{shown[f.filename]}: line {f.lineno}" for f in frames if f.filename in shown]
            place = lines[-1] if lines else self.path
            raise InputError(f"{type(error).__name__}: {error}", place=place) from None
        if hasattr(module, "ALGORITHM"):
            # numba knows a named tuple by its name, and is slow to tell a copy from the original.
            for kind in vars(module).values():
                if isinstance(kind, type) and kind.__module__ == module.__name__:
                    kind.__name__ += f"_{self.revision}" * issubclass(kind, tuple)
            _on_the_kit[self.revision] = module, siblings
        return module, siblings

    def shown(self, module: ModuleType) -> dict[str, str]:
        """Give the user's path for each of the files that a module was loaded from."""
        folder = Path(str(module.__file__)).parent
        return {str(folder / name): str(self.path.parent / name) for name in self.files}

    def _on_disk(self, revision: str) -> Path:
        """Give a folder that holds the sources, as tracebacks and numba's cache need files."""
        if all(_holds(self.path.parent / name, source) for name, source in self.files.items()):
            return self.path.parent
        for name, source in self.files.items():
            if not _holds(copy := cache_folder() / revision / name, source):
                with new_folders(copy.parent):
                    write_file(copy, [source], self.paths)
        return cache_folder() / revision


def _holds(file: Path, source: bytes) -> bool:
    return file.is_file() and file.read_bytes() == source


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group="qarmine.algorithms")


def installed_plugins() -> list[str]:
    return sorted(_entry_points().names)


def distribution_of(name: str) -> str:
    """Name the package that an installed plug-in came with."""
    package = _entry_points()[name].dist
    return package.name if package else name


def load_installed(name: str) -> Algorithm:
    """Load the module that an entry point names. Its package's version is part of its revision."""
    entry = _entry_points()[name]
    try:
        module = entry.load()
        revision = _revision(Path(module.__file__).read_bytes())
    except Exception as error:
        problem = f"cannot load the module {entry.value}: {error}"
        raise InputError(problem, place=f"plug-in {name}") from None
    return _algorithm_in(module, name, f"{entry.dist and entry.dist.version}+{revision}")


def _revision(source: bytes) -> str:
    """Hash a source file, whichever line ends a checkout gave it."""
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:12]


def _algorithm_in(module: ModuleType, name: str, revision: str) -> Algorithm:
    file = str(module.__file__)
    if isinstance(declared := getattr(module, "ALGORITHM", None), Algorithm):
        return replace(declared, name=name, revision=revision, uses_kit=True)
    if not callable(search := getattr(module, "search", None)):
        raise InputError("a plug-in must define search(problem, params)", place=file)
    parameters = getattr(module, "Parameters", Parameters)
    if not (isinstance(parameters, type) and issubclass(parameters, Parameters)):
        raise InputError("Parameters must subclass qarmine.Parameters", place=file)
    return Algorithm(
        name,
        on_a_budget(search),
        parameters,
        summary="a plug-in",
        revision=revision,
        check_size=None,
    )
