"""The measures that are computed from stored rules."""

import shutil
from itertools import product
from pathlib import Path

import niaarm
import numpy as np
import pandas as pd
import pytest
from mlxtend import frequent_patterns as patterns

import qarmine
from qarmine.api.comparing import compare
from qarmine.measures.formulas import FORMULAS
from qarmine.measures.further import OF_A_RULE
from qarmine.stats.recomputed.indicators import ObjectiveSpace
from qarmine.stats.recomputed.own import OwnMeasure

RELEASED = Path(__file__).parents[1] / "experiment" / "released"
PLANE = [OF_A_RULE["netconf"], OF_A_RULE["support"]]


def stored_rules(folder, **where):
    runs = pd.read_csv(folder / "runs.csv", dtype={"run": str})
    ids = runs.loc[(runs[list(where)] == pd.Series(where)).all(axis=1), "run"]
    return [pd.read_parquet(folder / "runs" / f"{run}.parquet") for run in ids]


def cell(compared, measure, algorithm="a"):
    return compared[f"by_measure/{measure}"][algorithm][0]


def test_formulas_by_hand_and_where_they_are_undefined():
    counts = np.array([[10, 4, 5, 3], [10, 0, 5, 0], [10, 4, 5, 4], [0, 0, 0, 0]], float).T
    expected = {
        "leverage": [0.1, 0, 0.2, 0],
        "jaccard": [0.5, 0, 0.8, 0],
        "cosine": [3 / 20**0.5, 0, 4 / 20**0.5, 0],
        "kulczynski": [0.675, 0, 0.9, 0],
        "zhang": [5 / 9, 0, 5 / 6, 0],
        "odds_ratio": [6, 1, np.inf, 1],
    }
    for name, formula in FORMULAS.items():
        assert formula(*counts) == pytest.approx(expected[name]), name


def test_formulas_agree_with_mlxtend():
    items = pd.DataFrame(np.random.default_rng(1).random((80, 5)) < 0.6, columns=list("abcde"))
    rules = patterns.association_rules(patterns.apriori(items, 0.1), 80, min_threshold=0.1)
    shares = rules[["antecedent support", "consequent support", "support"]].to_numpy().T
    for name in ("leverage", "jaccard", "kulczynski", "zhang"):
        found = FORMULAS[name](np.full(len(rules), 80.0), *np.round(80 * shares))
        assert found == pytest.approx(rules[name.replace("zhang", "zhangs_metric")].to_numpy())


def test_measures_agree_with_niaarm(tmp_path):
    table = qarmine.read_dataset("wine").to_pandas()
    table["cultivar"] = "c" + table.cultivar.astype(str)
    table.to_csv(tmp_path / "wine.csv", index=False)
    study = "datasets: [wine.csv]\nalgorithms: [{name: apriori, min_support: 0.2}]\nseeds: 1\n"
    (tmp_path / "s.yaml").write_text(study)
    folder = qarmine.run(tmp_path / "s.yaml", output=tmp_path / "out", jobs=1).path

    def features(side):
        for c in side:
            if c.values:
                yield niaarm.Feature(c.attribute, "cat", categories=list(c.values))
            else:
                (low, high), column = c.intervals[0], table[c.attribute]
                bounds = (
                    column.min() if low is None else low,
                    column.max() if high is None else high,
                )
                yield niaarm.Feature(c.attribute, "float", *bounds)

    theirs = [
        niaarm.Rule([*features(r.antecedent)], [*features(r.consequent)], transactions=table)
        for r in qarmine.load(folder, objects=True)["wine", "apriori", 1]
    ]
    names = ["amplitude", "inclusion", "comprehensibility", "zhang", "leverage"]
    expected = [np.mean([getattr(rule, name) for rule in theirs]) for name in names]
    compared = compare(folder, measures=names)
    assert len(theirs) > 10
    assert [cell(compared, name, "apriori") for name in names] == pytest.approx(expected)


def test_a_released_folder_gives_the_measures_of_its_counts_and_none_of_form(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "then") / "results" / "study"
    keys = [*FORMULAS, "hypervolume", "igd_plus"]
    means = compare(folder, measures=[*keys, "amplitude"])["means_by_dataset"]
    assert means.loc[means.rules > 0, keys].notna().all(axis=None)
    assert means.amplitude.isna().all()


def test_indicators_by_hand():
    corners, middle = np.array([[0.9, 0.1], [0.5, 0.5]]), np.array([[0.7, 0.3], [0.6, 0.2]])
    space = ObjectiveSpace(PLANE, [corners, middle])
    assert (space.size, *map(list, space.bounds())) == (3, [0.9, 0.5], pytest.approx([0.5, 0.1]))
    assert space.hypervolume(corners) == pytest.approx(0.21 / 1.21)
    assert space.hypervolume(middle) == pytest.approx(0.36 / 1.21)
    assert (space.igd_plus(corners), space.igd_plus(middle)) == pytest.approx((0.5 / 3, 1 / 3))
    assert space.hypervolume(np.empty((0, 2))) == 0


@pytest.mark.parametrize(
    "rules", [[[1, 0.5]], [[np.inf, 0.2], [3, 0.5], [np.nan, 1]], [[np.inf, 0]]]
)
def test_a_degenerate_front_has_its_indicators(rules):
    rules = np.array(rules, dtype=float)
    space = ObjectiveSpace([OF_A_RULE["odds_ratio"], PLANE[1]], [rules])
    assert (space.hypervolume(rules), space.igd_plus(rules)) == (1, 0)


def test_the_better_front_wins_and_an_empty_run_loses(results):
    folder = results(2, "abc", edit=lambda row: {"rules": 0} if row["algorithm"] == "c" else None)
    compared = compare(folder, measures="hypervolume,igd_plus")
    assert compared["ranks"]["rank"].tolist() == [1, 2, 3] * 2
    assert cell(compared, "hypervolume", "c") == 0
    objectives = compared["reference_sets"][["dataset", "objective"]].to_numpy().tolist()
    assert objectives == list(map(list, product(["d0", "d1"], ["lift", "netconf", "support"])))


def test_top_rules_are_chosen_on_the_searched_rows(results):
    folder = results(1, ["a", {"label": "b", "ranks_rules": True}], (1,), held_out=True)
    compared = compare(folder, top=3)
    (a,), (b,) = (stored_rules(folder, algorithm=name) for name in "ab")
    best = a.loc[(a.certainty_factor * a.support).nlargest(3).index]
    expected = [best.test_netconf.mean(), b.test_netconf[:3].mean()]
    assert compared["top"].top_test_netconf.tolist() == pytest.approx(expected)
    assert "top_test_netconf" in set(compared.verdict.measure)


def test_own_functions_of_arrays_or_of_numbers(results):
    def on_arrays(n, x, y, xy):
        return xy / x

    def on_numbers(xy, x, y, n):
        return xy / x if xy > 20 else None

    on_numbers.better = "lower"
    folder = results(1, "ab", (1,), held_out=True)
    compared = compare(folder, measures=[on_arrays, on_numbers, "test_on_arrays"])
    (rules,) = stored_rules(folder, algorithm="a")
    assert cell(compared, "on_arrays") == pytest.approx((rules.xy / 50).mean())
    assert cell(compared, "test_on_arrays") == pytest.approx((rules.test_xy / 12).mean())
    assert cell(compared, "on_numbers") == pytest.approx((rules.xy[rules.xy > 20] / 50).mean())
    least = compared["by_measure/on_numbers"][["a", "b"]].idxmin(axis=1)[0]
    assert compared.verdict.leader[1] == least


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(n, x, y, xy): return z", "f(n=100, x=50, y=60, xy="),
        ("def f(a): return 1", "it defines no measure"),
        ("def lift(n, x, y, xy): return 1", "the name 'lift' is taken"),
        ("def f(", "SyntaxError"),
    ],
)
def test_a_wrong_function_gets_one_line(results, stats, tmp_path, code, message):
    (tmp_path / "own.py").write_text(code)
    error = stats(results(1, "ab"), "--functions", tmp_path / "own.py", status=2).error
    assert message in error
    assert error.count("\n") == 1


def test_the_file_that_a_folder_names_runs_only_on_request(results, stats, tmp_path):
    witness = tmp_path / "ran"
    code = f"open({str(witness)!r}, 'w').close()\ndef misses(n, x, y, xy): return x - xy"
    (tmp_path / "own.py").write_text(code)
    folder = results(1, "ab", functions="../own.py")
    stats(folder)
    assert not witness.exists()
    stats(folder, "--measures", "misses")
    assert (folder / "stats/by_measure/misses.csv").exists()


@pytest.mark.parametrize(("better", "idle"), [("higher", 0), ("lower", 0.8)])
def test_a_rule_that_never_fires_flatters_no_own_measure(better, idle):
    def share(n, x, y, xy):
        return xy / x

    share.better = better
    counts = np.array([[20, 10, 10, 8], [20, 0, 10, 0], [20, 10, 10, 5]], dtype=float).T
    assert OwnMeasure("share", share)(*counts).tolist() == [0.8, idle, 0.5]


def test_declared_own_measures_do_not_block_others(results):
    folder = results(2, "ab", functions="../own.py", measures=["gain"])
    assert compare(folder, measures="netconf").verdict.measure.tolist() == ["netconf"]


def test_nobody_loses_on_a_measure_that_needs_absent_rules(results):
    def edit(row):
        return {"rules": 0} if row["algorithm"] == "c" else None

    folder = results(3, "abc", edit=edit, control="a")
    shutil.rmtree(folder / "runs")
    said = " ".join(str(compare(folder, measures="hypervolume,netconf")).split())
    assert "no algorithm has a value" in said
    assert "--with-rules" in said
    assert "no algorithm found a rule" not in said
    assert "has no result" not in said
