"""The decorators that compile a function.

A `kernel` is called from Python. A `shared`, `routine` or `inline` function is called from compiled
code only (`from_python` makes a kernel of it). Those three cannot allocate, and return an array
only in a tuple and `borrowed`. In exchange numba counts no references in them, which would cost
more than the search itself. Nothing uses `fastmath`, so results are the same on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from qarmine.compiling.dispatchers import compile_function, compile_unit, refuse_named_tuples
from qarmine.compiling.interpreted import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

# What is not set here, a function would inherit from its first caller.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": False}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function for calls from Python, and keep the result on disk.

    It cannot take a function as an argument, but it may close over compiled ones.
    """
    if numba.config.DISABLE_JIT:
        return interpreted(function, is_kernel=True)
    compiled = compile_unit(function, nogil=True, **_OPTIONS)
    refuse_named_tuples(compiled)
    return compiled


def shared(function: Function) -> Function:
    """Like `routine`, for a large function that several kernels call: it is compiled only once."""
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    return compile_unit(function, **_INNER_OPTIONS)


def routine(function: Function) -> Function:
    """Compile a function for calls from other compiled functions."""
    return compile_function(function, **_INNER_OPTIONS)


def inline(function: Function) -> Function:
    """Like `routine`, for a function on a hot path: its body replaces each call."""
    return compile_function(function, **_INNER_OPTIONS | {"forceinline": True})


def from_python(function: Function) -> Function:
    """Make a kernel of a `routine` or `inline` function."""
    return kernel(function.py_func)  # type: ignore[attr-defined]
