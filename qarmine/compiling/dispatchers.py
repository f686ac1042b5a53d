"""Making numba's dispatcher for a function, with qarmine's cache, linking and checks."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import types

from qarmine.compiling.cache import KernelCache
from qarmine.compiling.interpreted import interpreted
from qarmine.compiling.linking import UnitCompiler


def compile_unit(function: Callable[..., Any], **options: Any) -> Any:
    compiled = compile_function(function, pipeline_class=UnitCompiler, **options)
    KernelCache(function).serve(compiled)
    return compiled


def compile_function(function: Callable[..., Any], **options: Any) -> Any:
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    compiled = numba.njit(**options)(function)
    # Otherwise numba compiles a function anew for each constant that it is called with.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(
        tuple(map(types.unliteral, args)), {name: types.unliteral(kws[name]) for name in kws}
    )
    return compiled


def refuse_named_tuples(compiled: Any) -> None:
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
