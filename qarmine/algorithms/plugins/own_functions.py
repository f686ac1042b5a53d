"""A user's function as a parameter's value, such as an objective."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from qarmine.algorithms.plugins import PluginFile
from qarmine.algorithms.plugins.functions import FUNCTION_SUFFIX, unpickled
from qarmine.compiling.callbacks import address_of, explaining_faults
from qarmine.errors import InputError


@dataclass(frozen=True)
class OwnFunction:
    """A function of n, x, y and xy. In an experiment it has a `file`, which travels with it."""

    name: str
    function: Callable[..., Any]
    file: PluginFile | None = None
    revision: str = ""
    shown: dict[str, str] = field(default_factory=dict, compare=False)  # as `PluginFile.shown`

    @classmethod
    def of(cls, given: Any, folder: Path = Path()) -> "OwnFunction | None":
        """Take a function, or read `FILE.py:NAME`. Anything else gives None."""
        if isinstance(given, OwnFunction):
            return given
        if function := _as_function(given):
            return cls(function.__name__.strip("<>"), function)
        path, _, name = str(given).rpartition(":")
        if isinstance(given, str) and path.endswith((".py", FUNCTION_SUFFIX)):
            return cls.within(PluginFile.read(folder / Path(path).expanduser()), name)
        return None

    @classmethod
    @cache  # so that a worker compiles it once
    def within(cls, file: PluginFile, name: str) -> Self:
        if file.path.suffix == FUNCTION_SUFFIX:
            revision, function = unpickled(file.source, file.path)
            return cls(name, function, file, revision)
        module, _ = file.imported()
        known = {key: own for key, own in vars(module).items() if _as_function(own)}
        if name not in known:
            raise InputError.unknown("function", name, known, place=file.path)
        return cls(name, _as_function(known[name]), file, file.revision, file.shown(module))

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}".removesuffix("@")

    @cached_property
    def address(self) -> int:
        code = self.function.__code__
        files = {code.co_filename: code.co_filename} | self.shown
        if code.co_argcount - len(self.function.__defaults__ or ()) != 4:
            place = f"{files[code.co_filename]}: line {code.co_firstlineno}"
            raise InputError(f"{self.name} must take n, x, y and xy", place=place)
        with explaining_faults(files):
            return address_of(self.function)


def with_functions(values: dict[str, Any], find: Callable[[Any], Any]) -> dict[str, Any]:
    """Give parameters with each objective replaced by what `find` makes of it, if anything."""

    def replaced(value: Any) -> Any:
        if isinstance(value, str) and "," in value and ".py:" in value:
            value = [part.strip() for part in value.split(",")]
        return list(map(replaced, value)) if isinstance(value, list) else find(value) or value

    return {key: replaced(own) if key == "objectives" else own for key, own in values.items()}


def _as_function(given: Any) -> Any:
    function = getattr(given, "py_func", given)
    return function if inspect.isfunction(function) else None
