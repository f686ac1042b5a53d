"""Means, weighted rates and adjusted differences against pandas and statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import surveys
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.profiling.confounders import Confounders
from qarmine.profiling.contrast import Contrast, Design
from qarmine.profiling.strata import Factor

SEEDS = st.integers(0, 1000)


def with_blanks(seed, n=400):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {k: rng.choice(list("abc"), n) for k in ("x", "shop", "team")}, dtype=object
    )
    table["wave"], table["w"] = rng.integers(2, size=n), rng.lognormal(size=n).round(2)
    table["cost"] = (rng.gamma(2, 5, n) + 9 * (table.x == table.shop)).round(1)
    return table.mask(rng.random(table.shape) < 0.06)


def one(table, rule="x = a -> cost >= 12", **options):
    return json.loads(qarmine.score(table, rule, independent=True, **options).export("json"))[
        "rules"
    ][0]


@given(SEEDS, st.sampled_from([None, "w"]))
def test_rates_and_means_are_pandas_own(seed, weight):
    table = with_blanks(seed)
    rule, table["w"] = one(table, weight=weight), table.w.fillna(0) if weight else 1.0
    table["w"] *= len(table) / table.w.sum()
    judged = table.dropna(subset=["x", "cost"])
    inside, outside = judged[judged.x == "a"], judged[judged.x != "a"]
    mean, other = (np.average(own.cost, weights=own.w) for own in (inside, outside))
    sums = [
        own.w.sum()
        for own in (judged, inside, judged.query("cost >= 12"), inside.query("cost >= 12"))
    ]
    assert list(rule["counts"].values()) == pytest.approx(sums)
    assert rule["measures"]["confidence"] == pytest.approx(sums[3] / sums[1])
    assert (rule["mean"], rule["other_mean"]) == pytest.approx((mean, other))
    assert rule["excess"] == pytest.approx(sums[1] * (mean - other))
    assert rule.get("rows") == (len(inside) if weight else None)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("target", [None, "cost"])
@pytest.mark.parametrize("control", [["shop"], ["shop", "team"]])
def test_an_adjusted_difference_is_a_regressions_coefficient(seed, weight, target, control):
    table = with_blanks(seed)
    rule = one(table, target=target, weight=weight, control=control)
    known = table.dropna(subset=["x", "cost", *control, *filter(None, [weight])])
    known = known.assign(
        holds=1 * (known.x == "a"), y=known.cost if target else 1 * (known.cost >= 12)
    )
    fit = smf.wls(f"y ~ holds + {'*'.join(control)}", known, weights=known.w if weight else 1)
    fit = fit.fit(cov_type="HC2")
    assert rule["adjusted_difference"] == pytest.approx(fit.params["holds"])
    assert rule["standard_error"] == pytest.approx(fit.bse["holds"], rel=0.07)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_is_the_coefficient_of_an_interaction(seed):
    table = with_blanks(seed)[["x", "wave", "cost", "w"]].dropna()
    table["x"] = table.x.replace("c", "b")
    rule = one(table, target="cost", between="wave", weight="w")
    fit = smf.wls("cost ~ I(1 * (x == 'a')) * wave", table, weights=table.w).fit()
    assert (rule["difference"], rule["adjusted_difference"]) == pytest.approx(
        [fit.params.iloc[-1]] * 2
    )
    for wave, own in table[table.x == "a"].groupby("wave"):
        figures = rule["between"][f"{wave:.0f}"]
        assert figures["mean"] == pytest.approx(np.average(own.cost, weights=own.w))
        assert figures["x"] == pytest.approx(own.w.sum() / table.w.mean())


@given(SEEDS)
def test_a_contrast_is_least_squares_on_levels_and_their_slopes(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(4, size=(2, 200), dtype=np.int32)
    offsets, weights, values = rng.random((3, 200))
    holds, among = rng.random(200) < 0.2 + first / 8, rng.random(200) < 0.8
    found = Contrast(Design(weights, (Factor(first, offsets), Factor(second))), values).of(
        holds, among
    )
    dummies = np.eye(4)[first]
    design = np.column_stack([holds, dummies, dummies * offsets[:, None], np.eye(4)[second]])
    roots = np.sqrt(weights * among)
    expected = np.linalg.lstsq(design * roots[:, None], values * roots)[0][0]
    assert found.size == pytest.approx(expected, abs=1e-4)


@given(SEEDS)
def test_the_quick_look_within_each_column_is_a_regression_on_its_labels(seed):
    table = with_blanks(seed, 120).fillna({"shop": "none"}).dropna()
    table["band"] = np.where(table.cost > 12, "high", "low")
    holds, weights = (table.x == "a").to_numpy(), table.w.to_numpy()
    looked = Confounders(qarmine.read_dataset(table[["shop", "band"]]))
    found = looked.within(holds, table.cost.to_numpy(), weights)
    design = np.column_stack([holds, pd.get_dummies(table.shop)]) * np.sqrt(weights)[:, None]
    assert found.difference[0] == pytest.approx(
        np.linalg.lstsq(design, table.cost * np.sqrt(weights))[0][0]
    )
    assert (found.unexplained[0] > 0.3, found.unexplained[1]) == (True, 0)


@pytest.mark.parametrize("figure", surveys.FIGURES)
def test_intervals_hold_the_truth_with_weights_and_groups(figure):
    assert 0.9 <= surveys.coverage("weights and groups", figure, range(120)) < 0.995


def test_a_rule_that_holds_within_every_column_names_none():
    assert surveys.share_reversed(range(40)) <= 0.05
