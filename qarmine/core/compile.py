"""The decorators that compile a function, and the cache that keeps the machine code.

A `kernel` is called from Python. A `routine` or `inline` function is called from compiled code
only (tests reach it through `kernel(function.py_func)`). Those two can neither allocate nor return
an array; in exchange numba counts no references in them, which would otherwise cost more than the
search itself. Nothing uses `fastmath`, so results are the same on every processor.
"""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).resolve().parents[1]
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function for calls from Python, and keep the result on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = _Cache(function)
    return _once_for_all_constants(compiled)


def routine(function: Function) -> Function:
    """Compile a function for calls from other compiled functions."""
    return _once_for_all_constants(numba.njit(**_INNER_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Like `routine`, for a function on a hot path: its body replaces each call."""
    return _once_for_all_constants(numba.njit(forceinline=True, **_INNER_OPTIONS)(function))


def _once_for_all_constants(compiled: Any) -> Any:
    """Stop numba from compiling a function anew for each constant that it is called with."""
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    return compiled


def cache_folder() -> Path:
    """Where compiled code is kept. `NUMBA_CACHE_DIR` moves it."""
    return Path(numba.config.CACHE_DIR or user_cache_path("qarmine")) / "compiled"


@cache
def _fingerprint(file: Path) -> str:
    """Hash all the sources that a kernel in this file may call.

    numba itself watches only the kernel's own file, and would go on serving stale code after an
    edit to a callee. Algorithms never call each other, so an edit to one recompiles that one alone.
    """
    sources = {file, *(_PACKAGE / "core").glob("*.py")}
    if file.is_relative_to(_PACKAGE) and file.parent != _PACKAGE / "algorithms":
        sources |= set(file.parent.glob("*.py"))
    if not file.is_relative_to(_PACKAGE) or file.is_relative_to(_PACKAGE / "algorithms"):
        sources |= set((_PACKAGE / "algorithms" / "operators").rglob("*.py"))
    settings = (numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK)
    digest = hashlib.sha256(repr(settings).encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _Locator:
    """Tells numba to cache a function in the folder that its sources name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._stamp = _fingerprint(Path(inspect.getfile(function)).resolve())

    def get_cache_path(self) -> str:
        return str(cache_folder() / self._stamp)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._stamp


class _Storage(caching.CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._lineno = function.__code__.co_firstlineno
        self._locator = _Locator(function)
        self._filename_base = f"{function.__module__}.{function.__name__}"


class _Cache(caching.FunctionCache):
    """A cache whose failures cost only time: what cannot be read or written is compiled again."""

    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, which takes longer than most commands do.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise almost anything
            with suppress(OSError):
                os.remove(self._cache_file._index_path)  # noqa: PTH107
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
