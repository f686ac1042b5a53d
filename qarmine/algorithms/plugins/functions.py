"""A plain Python function as a miner, and how it travels to workers and to the disk."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from numba.extending import is_jitted
from pydantic import create_model

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.plugins.siblings import is_library
from qarmine.algorithms.problem import Parameters, Problem, on_a_budget
from qarmine.errors import InputError

FUNCTION_SUFFIX = ".pickle"
_PLAIN = (bool, int, float, str)


def as_algorithm(function: Callable[..., Any], revision: str = "1") -> Algorithm:
    """Make a miner of `search(problem)` or `search(problem, params)`; keywords become parameters.

    The annotation of `params` may be a subclass of `Parameters`.
    """
    arguments = [
        argument
        for argument in inspect.signature(function).parameters.values()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    ]
    needed = [argument for argument in arguments if argument.default is argument.empty]
    if len(needed) not in (1, 2):
        remedy = "write it as search(problem) or search(problem, params), with any other defaults"
        raise InputError(f"{_name(function)} is no miner", remedy=remedy)
    base = needed[-1].annotation
    base = base if isinstance(base, type) and issubclass(base, Parameters) else Parameters
    keywords: dict[str, Any] = {
        own.name: (type(own.default), own.default)
        for own in arguments
        if type(own.default) in _PLAIN
    }

    def search(problem: Problem, params: Parameters) -> Any:
        given = {name: getattr(params, name) for name in keywords}
        return function(*(problem, params)[: len(needed)], **given)

    parameters = create_model("Parameters", __base__=base, **keywords)
    return Algorithm(
        _name(function),
        on_a_budget(search),
        parameters,
        summary="a function",
        revision=revision,
        check_size=None,
    )


def dump_function(function: Callable[..., Any]) -> tuple[str, bytes]:
    """Pickle a function with the user's code and values that it refers to. Also name its file."""
    import cloudpickle

    name, own_modules = _name(function), set[ModuleType]()
    try:
        parts = b"\0".join(_contents(function, {}, own_modules))
        revision = hashlib.sha256(parts).hexdigest()[:12]
        with ExitStack() as stack:
            for module in own_modules:
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            return f"{name}-{revision}{FUNCTION_SUFFIX}", cloudpickle.dumps((revision, function))
    except (pickle.PicklingError, TypeError, ValueError) as error:
        problem = f"{name} refers to something that cannot be sent to a worker ({error})"
        raise InputError(problem, remedy="make that inside the function") from None


def unpickled(pickled: bytes, file: Path) -> tuple[str, Callable[..., Any]]:
    """Give the revision and the function that `dump_function` stored."""
    try:
        return pickle.loads(pickled)
    except Exception as error:
        remedy = "use the versions of Python and its libraries with which it was stored"
        problem = f"cannot be loaded ({type(error).__name__}: {error})"
        raise InputError(problem, place=file, remedy=remedy) from None


def _name(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return name if name.isidentifier() else "miner"


def _contents(thing: Any, seen: dict[int, Any], own_modules: set[ModuleType]) -> Iterator[bytes]:
    """Yield what decides a function's behaviour, and note the user's modules that it lives in.

    A pickle would not do: it changes with the notebook's cell, and with the order of a set.
    """
    import cloudpickle

    yield type(thing).__name__.encode()
    if thing is None or isinstance(thing, (*_PLAIN, bytes)):
        yield repr(thing).encode()
    elif isinstance(thing, set | frozenset):
        yield from sorted(b"\0".join(_contents(item, dict(seen), own_modules)) for item in thing)
    elif isinstance(thing, tuple) or id(thing) not in seen:
        seen[id(thing)] = thing  # which keeps its id from being used again
        parts = _parts_of(thing, own_modules)
        if parts is None:
            yield cloudpickle.dumps(thing)
        for part in parts or ():
            yield from _contents(part, seen, own_modules)


def _parts_of(thing: Any, own_modules: set[ModuleType]) -> list[Any] | None:
    """Take containers and the user's own code apart. None for anything else."""
    if isinstance(thing, list | tuple | dict):
        return list(thing.items() if isinstance(thing, dict) else thing)
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, staticmethod | classmethod | MethodType):
        return [thing.__func__, getattr(thing, "__self__", None)]
    if isinstance(thing, property):
        return [thing.fget]
    if is_jitted(thing):
        return [thing.py_func]
    owner = thing if isinstance(thing, FunctionType | type | ModuleType) else type(thing)
    home = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__ or "__main__"
    if home != "__main__" and is_library(home.partition(".")[0]):
        return None
    if home != "__main__" and home in sys.modules:
        own_modules.add(sys.modules[home])
    if isinstance(thing, FunctionType):
        variables = inspect.getclosurevars(thing).nonlocals
        used = {
            n: thing.__globals__[n] for n in _names_in(thing.__code__) if n in thing.__globals__
        }
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, variables, used]
    members = getattr(thing, "__dict__", None)
    if members is None:
        return None
    named = [
        (name, value)
        for name, value in members.items()
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc", "model_"))
    ]
    return [*named, thing.__bases__ if isinstance(thing, type) else type(thing)]


def _names_in(code: CodeType) -> list[str]:
    inner = (own for own in code.co_consts if isinstance(own, CodeType))
    return [*code.co_names, *(name for own in inner for name in _names_in(own))]
