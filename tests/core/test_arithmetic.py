"""Measures, portable functions, Fisher's test, sorting and random numbers."""

import math

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from qarmine.core import fisher, lists, portable, rng
from qarmine.core.compile import kernel
from qarmine.core.measures import measure_all

exp2, log, log_fisher_p, sort_by, random_bits, two_below = (
    kernel(function.py_func)
    for function in (
        portable.exp2,
        portable.log,
        fisher.log_fisher_p,
        lists.sort_by,
        rng.random_bits,
        rng.two_below,
    )
)


@st.composite
def counts(draw):
    n = draw(st.sampled_from([1, 2, 7, 100, 5000, 5_000_000]))
    x, y = draw(st.integers(0, n)), draw(st.integers(0, n))
    return n, x, y, draw(st.integers(max(0, x + y - n), min(x, y)))


def measured(n, x, y, xy):
    return {name: v.item() for name, v in measure_all(n, np.array([[x], [y], [xy]])).items()}


@settings(max_examples=300)
@given(counts())
def test_measures_equal_their_exact_definitions(table):
    assert measured(*table) == naive.measures(*table)


def test_measures_of_a_worked_example():
    assert list(measured(8, 4, 4, 3).values()) == [0.375, 0.75, 1.5, 2.0, 0.5, 0.5, 0.8]


def test_no_epsilon_hides_a_division_by_zero():
    everything, half = measured(4, 4, 4, 4), measured(4, 2, 2, 2)
    assert (everything["lift"], everything["netconf"], everything["conviction"]) == (1, 0, 1)
    assert (half["lift"], half["conviction"]) == (2, math.inf)


@given(st.floats(-1000, 1000))
def test_exp2(x):
    assert exp2(x) == pytest.approx(2**x, rel=1e-14, abs=0)


@given(st.floats(1e-300, 1e300))
def test_log(x):
    assert log(x) == pytest.approx(math.log(x), rel=1e-14, abs=0)


@settings(max_examples=200)
@given(counts().filter(lambda table: table[0] <= 5000))
def test_fishers_test_agrees_with_scipy(table):
    n, x, y, xy = table
    expected = stats.hypergeom.logsf(xy - 1, n, y, x)
    assert log_fisher_p(*table) == pytest.approx(expected, rel=1e-9, abs=1e-9)


@given(st.lists(st.sampled_from([-1.5, 0, 0.25, 3, math.inf])))
def test_the_sort_is_stable(keys):
    items = np.arange(len(keys))[::-1].copy()
    expected = sorted(items.tolist(), key=keys.__getitem__)
    sort_by(items, np.array(keys, float), np.empty((3, len(keys))))
    assert items.tolist() == expected


def test_the_stream_is_splitmix64():
    state = np.array([1234567], np.uint64)
    assert [random_bits(state) for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def test_two_different_numbers_are_drawn_evenly():
    state = rng.new_rng(1)
    pairs, sizes = np.unique([two_below(state, 3) for _ in range(6000)], axis=0, return_counts=True)
    assert pairs.tolist() == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]
    assert stats.chisquare(sizes).pvalue > 0.01


def test_a_sample_is_even_and_has_no_repeats():
    state = rng.new_rng(1)
    samples = np.array([rng.sample(state, 10, 4) for _ in range(2000)])
    assert (np.diff(samples) > 0).all()
    assert stats.chisquare(np.bincount(samples.ravel(), minlength=10)).pvalue > 0.01
