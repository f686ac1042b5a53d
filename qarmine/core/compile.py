"""The decorators that compile a function.

A `kernel` is called from Python. A `shared`, `routine` or `inline` function is called from compiled
code only (`from_python` makes a kernel of it). Those three cannot allocate, and return an array
only if it is `borrowed`. In exchange numba counts no references in them, which would cost more than
the search itself. Nothing uses `fastmath`, so results are the same on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import types

from qarmine.core.cache import KernelCache
from qarmine.core.interpreted import interpreted
from qarmine.core.linking import UnitCompiler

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
    compiled = _compile_unit(function, nogil=True, **_OPTIONS)
    _refuse_named_tuples(compiled)
    return compiled


def shared(function: Function) -> Function:
    """Like `routine`, for a large function that several kernels call: it is compiled only once."""
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    return _compile_unit(function, **_INNER_OPTIONS)


def routine(function: Function) -> Function:
    """Compile a function for calls from other compiled functions."""
    return _compile(function, **_INNER_OPTIONS)


def inline(function: Function) -> Function:
    """Like `routine`, for a function on a hot path: its body replaces each call."""
    return _compile(function, **_INNER_OPTIONS | {"forceinline": True})


def from_python(function: Function) -> Function:
    """Make a kernel of a `routine` or `inline` function."""
    return kernel(function.py_func)  # type: ignore[attr-defined]


def _compile_unit(function: Callable[..., Any], **options: Any) -> Any:
    compiled = _compile(function, pipeline_class=UnitCompiler, **options)
    KernelCache(function).serve(compiled)
    return compiled


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    compiled = numba.njit(**options)(function)
    # Otherwise numba compiles a function anew for each constant that it is called with.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(
        tuple(map(types.unliteral, args)), {name: types.unliteral(kws[name]) for name in kws}
    )
    return compiled


def _refuse_named_tuples(compiled: Any) -> None:
    """Make it an error for a kernel to return a named tuple.

    numba calls Python to build one, and crashes there if a Ctrl-C is waiting.
    """
    add_overload = compiled.add_overload

    def add_unless_named(result: Any) -> None:
        if _has_named_tuple(result.signature.return_type):
            raise TypeError(
                f"the kernel {compiled.__name__} returns a named tuple, which Ctrl-C would turn "
                "into a crash; return a plain tuple, or write to a record"
            )
        add_overload(result)

    compiled.add_overload = add_unless_named


def _has_named_tuple(kind: Any) -> bool:
    if isinstance(kind, types.Optional):
        return _has_named_tuple(kind.type)
    if isinstance(kind, types.List):
        return _has_named_tuple(kind.dtype)
    is_tuple = isinstance(kind, types.BaseTuple)
    return isinstance(kind, types.BaseNamedTuple) or (is_tuple and any(map(_has_named_tuple, kind)))
