"""Keeping machine code on disk, in a folder that is named by its sources.

It buys a quick start that is safe: code loads without numba's compiler, and is never stale.
This builds on private classes of numba. `tests/compiling/test_compile.py` fails if they change.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

from qarmine.compiling.cache_folder import cache_folder
from qarmine.compiling.fingerprint import fingerprint, reached, source_files
from qarmine.compiling.linking import Unit, libraries_of_kind


def _with_operators(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """List a kernel, and the compiled functions that it closes over."""
    return [function, *(cell.cell_contents.py_func for cell in function.__closure__ or ())]


@cache
def _stamp(*files: Path) -> str:
    sources = fingerprint(file.resolve() for file in files)
    settings = (sources, numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK)
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


class _Locator:
    """Tells numba to cache a function in the folder that its sources name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._stamp = _stamp(*(f for part in _with_operators(function) for f in source_files(part)))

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


class _CheckedFiles(caching.IndexDataCacheFile):
    """Keeps a hash with each entry. Damaged machine code still unpickles, and then crashes."""

    def save(self, key: Any, data: Any) -> None:
        packed = serialize.dumps((key, data))
        super().save(key, (hashlib.sha256(packed).digest(), packed))

    def load(self, key: Any) -> Any:
        digest, packed = super().load(key) or (None, b"")
        if digest != hashlib.sha256(packed).digest():
            return None
        own_key, data = pickle.loads(packed)  # a damaged index may lead to another entry
        return data if own_key == key else None


class KernelCache(caching.FunctionCache):
    """A cache whose failures cost only time: what cannot be read or written is compiled again.

    Processes that lack the same kernel take turns, so that one compiles it and the others load it.
    """

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)
        self._turn = ExitStack()

    def serve(self, dispatcher: Any) -> None:
        """Become a function's cache. A turn that loading takes ends when the compiling has."""
        compile_or_load = dispatcher.compile

        def then_end_turn(signature: Any) -> Any:
            with self._turn:
                return compile_or_load(signature)

        self._options = repr(dispatcher.targetoptions)
        dispatcher._cache, dispatcher.compile = self, then_end_turn

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba would pickle the functions of a closure, which gives another key in each process.
        parts = _with_operators(self._py_func)
        own = [(part.__module__, part.__name__, *reached(part, {}, set())) for part in parts]
        return sig, codegen.magic_tuple(), self._options, *own

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, which takes longer than most commands do.
        rtsys.initialize(target_context)
        if (found := self._load(sig, target_context)) is not None:
            return found
        from filelock import FileLock

        file = f"{self._cache_file._index_path}.lock"
        with suppress(OSError, NotImplementedError):  # then nothing can be shared
            self._turn.enter_context(FileLock(file, thread_local=False))
        return self._load(sig, target_context)

    def _load(self, sig: Any, target_context: Any) -> Any:
        try:
            with libraries_of_kind(Unit, target_context.codegen()):
                return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise almost anything
            with suppress(OSError):
                os.remove(self._cache_file._index_path)  # noqa: PTH107
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
