import math

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import qarmine
from qarmine.rules.evidence import evidence, fisher_log_p, wilson_interval
from qarmine.rules.formats.wording import percent


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_is_wilsons(hits, misses):
    low, high = wilson_interval(np.array(hits), np.array(hits + misses))
    expected = (0, 1)
    if hits + misses:
        expected = stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected), abs=1e-12)


@given(st.integers(1, 10**7), st.integers(1, 10**7))
def test_some_but_not_all_is_never_0_or_100_percent(hits, misses):
    assert percent(hits / (hits + misses)) not in ("0%", "100%")


def test_score_corrects_fishers_p_for_the_number_of_rules():
    dataset = naive.table(x=[1] * 10 + [0] * 10, y=[1] * 9 + [0] * 9 + [1] * 2)
    scored = qarmine.score(dataset, ["x = 1 -> y = 1", "x = 1 -> y = 0", "x = 0 -> y = 0"])
    p = stats.fisher_exact([[9, 1], [2, 8]], "greater").pvalue
    assert evidence(scored)["corrected_p"] == pytest.approx([3 * p, 1, 3 * p])


def test_a_p_value_too_small_for_a_float_is_printed():
    dataset = naive.table(x=[0, 1] * 1000, y=[0, 1] * 1000)
    assert math.log10(math.comb(2000, 1000)) == pytest.approx(601 - math.log10(4.88), abs=1e-3)
    assert "(p = 4.9e-601)" in str(qarmine.score(dataset, "x = 1 -> y = 1"))


def test_only_a_corrected_search_gets_p_values():
    assert evidence(qarmine.mine("wine"))["corrected_p"].max() <= 0.05
    assert "(p = " not in str(qarmine.mine("wine", "apriori", top=3))


def test_a_design_effect_undoes_copies_of_the_rows():
    dataset = naive.table(x=[1] * 10 + [0] * 10 + [None], y=[1] * 9 + [0] * 9 + [1] * 3)
    rules = ["x = 1 -> y = 1", "x = 0 -> y = 0"]
    once = evidence(qarmine.score(dataset, rules))
    copied = qarmine.score(dataset.take_rows(np.arange(63) % 21), rules)
    assert copied.design_effects.tolist() == [1, 1]
    deflated = copied.with_rules(design_effects=np.array([3.0, 1.0]))
    deflated = evidence(deflated.with_rules(log_p=fisher_log_p(deflated) + np.log(2)))
    assert deflated.pop("design_effect").tolist() == [3, 1]
    for name, values in deflated.items():
        assert values.tolist() == pytest.approx([once[name][0], evidence(copied)[name][1]])
    assert once["corrected_p"][0] == pytest.approx(
        2 * stats.fisher_exact([[9, 1], [2, 8]], "greater").pvalue
    )


@pytest.mark.parametrize("n_files", [1, 2, 3])
def test_a_coarse_table_appended_to_itself_counts_as_the_table_once(n_files):
    answers = np.random.default_rng(0).integers(3, size=(4, 3000))
    survey = naive.table(**dict(zip("abcd", np.tile(answers, n_files).tolist(), strict=True)))
    (effect,) = qarmine.score(survey, ["a = 1 -> b = 1"]).design_effects
    assert effect == pytest.approx(n_files, rel=0.1)
