"""Arrays with an entry for each of very many rules."""

import math
from typing import Any

import numpy as np

_HUGE_PAGE = 2 << 20


def long_array(shape: tuple[int, ...], dtype: Any, fill: float | None = None) -> np.ndarray:
    """Allocate like `np.empty` or `np.full`, on huge pages if the array is long.

    Touching small pages for the first time can take as long as mining the rules. NumPy asks Linux
    for huge ones only from 4 MB up, and gets them only at aligned addresses.
    """
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    if n_bytes < _HUGE_PAGE // 4:
        array = np.empty(shape, dtype)
    else:
        block = np.empty(n_bytes + 2 * _HUGE_PAGE, np.uint8)
        start = -block.ctypes.data % _HUGE_PAGE
        array = block[start : start + n_bytes].view(dtype).reshape(shape)
    if fill is not None:
        array.fill(fill)
    return array
