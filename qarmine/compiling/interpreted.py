"""Running kernels as plain Python, under `NUMBA_DISABLE_JIT=1`, for debuggers and coverage.

NumPy differs from numba in ways that kernels rely on. In numba a record's fields are attributes,
narrow integers widen to 64 bits before any arithmetic, and overflow is silent. So a kernel is given
views of its arrays that behave in the same way.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def interpreted(function: Callable[..., Any], is_kernel: bool = False) -> Any:
    @wraps(function)
    def run(*arguments: Any, **keywords: Any) -> Any:
        with np.errstate(all="ignore"):
            result = function(*map(_as_in_numba, arguments), **keywords)
        return _as_in_numpy(result) if is_kernel else result

    run.py_func = function  # type: ignore[attr-defined]
    return run


class _Array(np.ndarray):
    def __getitem__(self, where: Any) -> Any:
        return _as_in_numba(super().__getitem__(where))


class _PlainRecord:
    def __init__(self, fields: np.void) -> None:
        vars(self)["fields"] = fields

    def __getattr__(self, name: str) -> Any:
        return _as_in_numba(self.fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self.fields[name] = np.asarray(value).astype(self.fields.dtype[name])

    def overwrite(self, other: "_PlainRecord") -> None:
        for name in self.fields.dtype.names:
            self.fields[name] = other.fields[name]


def _as_in_numba(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.view(_Array)
    if isinstance(value, np.void):
        return _PlainRecord(value)
    if isinstance(value, np.integer | np.bool_) and not isinstance(value, np.uint64):
        return value.item()
    return _for_each_part(_as_in_numba, value)


def _as_in_numpy(value: Any) -> Any:
    if isinstance(value, _Array):
        return value.view(np.ndarray)
    return _for_each_part(_as_in_numpy, value)


def _for_each_part(convert: Callable[[Any], Any], value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return getattr(value, "_make", tuple)(map(convert, value))
