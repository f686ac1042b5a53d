import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LinearRegression, LogisticRegression

import qarmine
from qarmine.cli import main

FILE = Path(__file__).parents[3] / "examples" / "policies.csv"
POLICIES = pd.read_csv(FILE).assign(claims=lambda table: table.claims.str[1:].astype(int))


@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("target", ["age", "cancelled", "channel"])
def test_estimates_are_those_of_a_regression_on_the_rules(target, weight):
    found = qarmine.mine(POLICIES, target=target, weight=weight)
    X, estimates = found.covers(POLICIES), found.predict(POLICIES.drop(columns=target))
    model = LinearRegression() if target == "age" else LogisticRegression(tol=1e-9, max_iter=999)
    model.fit(X, POLICIES[target], POLICIES.weight / POLICIES.weight.mean() if weight else None)
    if target == "channel":
        assert estimates.estimate.tolist() == model.predict(X).tolist()
        assert np.allclose(estimates.estimate_chance, model.predict_proba(X).max(axis=1), atol=1e-4)
    else:
        expected = model.predict(X) if target == "age" else model.predict_proba(X)[:, 1]
        assert np.allclose(estimates.estimate, expected, atol=1e-4)


def applied(*words):
    return CliRunner().invoke(main, ["apply", *map(str, words), "--predict"])


def test_json_carries_the_model_and_knows_its_rules(tmp_path):
    found = qarmine.mine(FILE, target="cancelled", where="age < 60")
    found.save(file := tmp_path / "rules.json")
    written = pd.read_csv(io.StringIO(applied(FILE, file).stdout))
    assert written.estimate.isna().tolist() == (POLICIES.age >= 60).tolist()
    assert np.allclose(written.estimate, found.predict(FILE).estimate, equal_nan=True)

    document = json.loads(file.read_text())
    document["rules"].reverse()
    file.write_text(json.dumps(document, indent=2))
    assert "changed since their model was fitted" in applied(FILE, file).output
    assert "no model" in applied(FILE, "age < 30 -> cancelled = yes").output


def test_a_basket_gets_the_best_item_that_it_lacks():
    baskets = [["tea", "milk"]] * 8 + [["tea", "cake"]] * 3 + [["tea", "milk", "cake"], ["soap"]]
    found = qarmine.score(baskets, ["tea -> cake", "tea -> milk"])
    best = found.predict([["tea"], ["tea", "milk"], ["tea", "milk", "cake"], ["soap"]])
    assert best.estimate.fillna("").tolist() == ["milk", "cake", "", ""]
    assert best.estimate_chance[:2].tolist() == pytest.approx([9 / 12, 4 / 12])
