"""A user's compiled code: calling a function by its address, and explaining what fails to compile.

A kernel that is handed an address is compiled once, whatever functions it will call.
"""

import ctypes
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.errors import NumbaError

from qarmine.compiling.intrinsics import OF_FOUR_FLOATS
from qarmine.errors import InputError

_OF_NUMBA = re.compile(r"Failed in .*|Function\(<function | at 0x\w+>\)|>>>|&|\((?:&|array\().*")
_DETAILS = re.compile(r'There are \d+ candidate|File "|During:')
_in_use: list[Any] = []  # machine code lasts as long as its object


def address_of(function: Callable[..., Any]) -> int:
    """Compile a function of four floats, along with the plain functions that it calls."""
    if numba.config.DISABLE_JIT:
        _in_use.append(OF_FOUR_FLOATS(lambda *counts: float(function(*np.array(counts)))))
    else:
        own = _compiled(function, {})
        signature = numba.float64(*[numba.float64] * 4)
        _in_use.append(numba.cfunc(signature)(lambda n, x, y, xy: _as_float(own(n, x, y, xy))))
    return ctypes.cast(getattr(_in_use[-1], "ctypes", _in_use[-1]), ctypes.c_void_p).value or 0


def _as_float(value: Any) -> float:
    raise NotImplementedError


@numba.extending.overload(_as_float, strict=False)
def _unwrap(value: Any) -> Any:
    """`np.where` gives an array even for numbers, and a rule without a value may get None."""
    if isinstance(value, numba.types.Array):
        return lambda value: value.item()
    return lambda value: np.nan if value is None else value + 0.0


def _compiled(function: Any, done: dict[Any, Any]) -> Any:
    function = getattr(function, "py_func", function)
    if function not in done:
        code, names = function.__code__, dict(function.__globals__)
        copy = FunctionType(code, names, None, function.__defaults__, function.__closure__)
        copy.__module__ = __name__
        done[function] = numba.njit(error_model="numpy")(copy)
        for name in code.co_names:
            if isinstance(called := names.get(name), FunctionType):
                names[name] = _compiled(called, done)
    return done[function]


@contextmanager
def explaining_faults(files: Mapping[str, str]) -> Iterator[None]:
    """Turn numba's pages into one line that names the user's. `files` has the names to show."""
    try:
        with event.install_recorder("numba:compile") as compiled:
            yield
    except NumbaError as error:
        text = re.sub(r"\x1b\[\d+m", "", str(error))
        shown = {Path(file).resolve(): name for file, name in files.items()}
        ends = (own._exc_details[1] for _, own in compiled.buffer if own._exc_details)
        lines = filter(None, (getattr(fault, "loc", None) for fault in (*ends, error)))
        found = ((shown.get(Path(own.filename).resolve()), own.line) for own in lines)
        place = next((f"{name}: line {line}" for name, line in found if name), None)  # innermost
        reason = _OF_NUMBA.sub("", _DETAILS.split(text)[0])
        problem = f"cannot be compiled: {shorten(reason, 250, placeholder=' …')}"
        raise InputError(problem, place=place or ", ".join(files.values())) from None
