"""The arithmetic by which structure is found, against slow and obvious twins."""

import itertools

import numpy as np
import pytest

from qarmine.profiling.structure.comparisons import _compare
from qarmine.profiling.structure.formulas import _fit_each, _logarithms
from qarmine.profiling.structure.nesting import _changes


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def test_changes(rng):
    keys, order = rng.integers(4, size=60).astype(float), rng.permutation(60)[:50]
    bins, ranks = (rng.integers(low, 3, (60, 5)).astype(np.int16) for low in (-1, -90))
    expected = np.zeros((3, 2, 5), int)
    for (a, b), c in itertools.product(itertools.pairwise(order), range(5)):
        if min(bins[a, c], bins[b, c]) >= 0:
            sums = 1, bins[a, c] != bins[b, c], abs(ranks[a, c] - ranks[b, c])
            expected[:, int(keys[a] != keys[b]), c] += sums
    assert (_changes(keys, order, bins, ranks) == expected).all()


def test_compare(rng):
    first, second = (rng.choice([0, 1, 2.5, np.nan], (50, 4)) for _ in range(2))
    gaps = first[:, :, None] - second[:, None]
    assert (_compare(first, second) == np.sum([gaps == gaps, gaps > 0, gaps == 0], axis=1)).all()


def test_logarithms():
    found = _logarithms(np.array([[1e-300, 0.5, 7, 1e300, 0, -1, np.nan]]))[0]
    assert found[:4] == pytest.approx(np.log([1e-300, 0.5, 7, 1e300]))
    assert np.isnan(found[4:]).all()


def test_each_fit_is_the_least_squares_fit_on_its_terms(rng):
    cells = rng.normal(size=(200, 7))
    cells[:, 0] = cells[:, 1:4] @ [1, -2, 0.5] + rng.normal(size=200) / 50
    cells[:, 6] = cells[:, 0] + rng.normal(size=200)  # it stands in for the terms at first
    cells = (cells - cells.mean(axis=0)) / cells.std(axis=0)
    errors, weights = _fit_each(np.corrcoef(cells.T), 6)
    assert np.flatnonzero(weights[0]).tolist() == [0, 1, 2, 3]
    for total, own in enumerate(weights):
        terms = [term for term in np.flatnonzero(own) if term != total]
        fitted = np.linalg.lstsq(cells[:, terms], cells[:, total])[0]
        assert own[terms] == pytest.approx(fitted)
        assert errors[total] == pytest.approx(np.var(cells[:, total] - cells[:, terms] @ fitted))
