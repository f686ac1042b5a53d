"""The further measures of a rule's four counts, which are floats, or arrays of them."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

MeasureFormula = Callable[[ndarray, ndarray, ndarray, ndarray], ndarray]


def _ratio(above: ndarray, below: ndarray) -> ndarray:
    return above / (below + (below == 0))  # in these measures only 0 is divided by 0


def leverage(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    return _ratio(n * xy - x * y, n * n)


def jaccard(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    return _ratio(xy, x + y - xy)


def cosine(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    return _ratio(xy, np.sqrt(x * y))


def kulczynski(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    return _ratio(xy * (x + y), 2 * x * y)


def zhang(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    return _ratio(n * xy - x * y, np.maximum(xy * (n - x), x * (y - xy)))


def odds_ratio(n: ndarray, x: ndarray, y: ndarray, xy: ndarray) -> ndarray:
    agreeing, differing = xy * (n - x - y + xy), (x - xy) * (y - xy)
    return np.where(differing > 0, _ratio(agreeing, differing), np.where(agreeing > 0, np.inf, 1.0))


FORMULAS: dict[str, MeasureFormula] = {
    formula.__name__: formula
    for formula in (leverage, jaccard, cosine, kulczynski, zhang, odds_ratio)
}
