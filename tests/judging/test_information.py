"""Information, beside twins that go row by row."""

import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, mutual_info_score

import qarmine
from qarmine.judging.findings import Shortlist, form_of
from qarmine.judging.information import best_findings, bits_saved, information
from qarmine.judging.outcome import Outcomes, joint_information
from qarmine.measures import CATALOGUE
from qarmine.stats.recomputed.indicators import front_of

RELEASED = Path(__file__).parents[1] / "experiment" / "released"


def counts_of(given, then):
    return np.array([[len(given)], [given.sum()], [then.sum()], [(given & then).sum()]], float)


def shortlist(*rules):
    """Each rule is its text and n, x, y and xy."""
    return Shortlist(np.array([rule[1:] for rule in rules], float).T, lambda at: rules[at][0])


@pytest.mark.parametrize("seed", range(30))
def test_a_rule_saves_its_twins_bits_and_never_more_than_its_sides_share(seed):
    rng = np.random.default_rng(seed)
    (given, then), (new_given, new_then) = rng.random((2, 2, 40)) < rng.random((2, 2, 1)) ** 3
    base = (then.sum() + 1) / 42
    rates = {
        side: (then[given == side].sum() + 2 * base) / (sum(given == side) + 2) for side in (0, 1)
    }
    predicted = [rates[side] for side in new_given]
    usual = [np.mean(predicted)] * 40
    losses = [log_loss(new_then, p, labels=[0, 1], normalize=False) for p in (usual, predicted)]
    (saved,) = bits_saved(counts_of(given, then), counts_of(new_given, new_then))
    assert saved == pytest.approx((losses[0] - losses[1]) / math.log(2), abs=1e-9)
    assert saved <= 40 * mutual_info_score(new_given, new_then) / math.log(2) + 1e-9


def test_ten_findings_count_each_on_a_column_of_its_own():
    rules = shortlist(
        ("a <= 1 and b <= 9 -> b <= 1", 100, 50, 50, 50),  # a column on both sides
        ("a <= 1 -> b <= 1", 100, 50, 50, 45),
        ("b <= 1 -> a <= 1", 100, 50, 50, 44),  # the converse
        ("c <= 1 -> b > 1", 100, 50, 50, 40),  # its column is taken
        ("hour(at) <= 1 -> at > 5", 100, 50, 50, 49),
        *((f"a <= 1 -> x{k} = 1", 100, 50, 50, 30 + k) for k in range(12)),
    )
    assert best_findings(rules) == [1, *range(16, 7, -1)]


def test_a_rule_saves_nothing_on_the_rows_that_its_blanks_leave_out():
    rules = shortlist(("a <= 1 -> b <= 1", 20, 10, 10, 10))
    whole, mostly_blank = information(rules, (rules.counts, 20), (rules.counts, 1000))
    assert whole == pytest.approx(math.log2(11 / 6))
    assert mostly_blank == pytest.approx(whole / 50)


@pytest.mark.parametrize("name", ["a and b", "not", 'say "x" -> y', "hour(b)", "é\\", "(", "1"])
def test_a_rules_columns_are_read_from_its_text_whatever_their_names(name):
    frame = pd.DataFrame({name: ["p and q", "-> r"] * 5, "b": range(10), "c": range(10)})
    odd = qarmine.Condition(name, values=["p and q", "-> r"], negated=True)
    b, c = (qarmine.Condition(own, [(0, 1), (4, None)]) for own in "bc")
    rules = [qarmine.Rule([qarmine.AnyOf([[odd, b], [c]])], [odd]), qarmine.Rule([odd], [b])]
    mixed, apart = (form_of(str(rule)) for rule in qarmine.score(frame, rules))
    assert (len(mixed.given), mixed.then) == (3, apart.given)
    assert apart.given | {"b", "c"} == mixed.given
    assert apart.then == {"b"}


@pytest.mark.parametrize("n_classes", [2, 4])
def test_with_a_target_the_rules_are_scored_by_a_logistic_regression(n_classes):
    rng = np.random.default_rng(n_classes)
    holds = rng.random((12, 400)) < 0.4
    holds[1] = ~holds[0]  # it parts the rows as the first does
    classes = (holds[0] + holds[2] * 2 + (rng.random(400) < 0.2)) % n_classes
    parts = [Outcomes(holds[:, at], classes[at] * 1.0) for at in (slice(300), slice(300, None))]
    features = holds[[0, *range(2, 11)]].T
    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(features[:300], classes[:300])
    predicted = model.predict_proba(features[300:])
    usual = np.tile(predicted.mean(axis=0), (100, 1))
    losses = [log_loss(classes[300:], p) for p in (usual, predicted)]
    expected = (losses[0] - losses[1]) / math.log(2)
    assert joint_information(*parts)[1] == pytest.approx(expected, abs=1e-5)


def test_a_front_has_each_point_once_and_none_that_another_dominates():
    lift, length = (CATALOGUE[key] for key in ("lift", "length"))
    points = np.array([[2, 2], [3, 3], [2, 3], [3, 3], [np.nan, 1]])
    assert front_of([lift, length], points).tolist() == [0, 1]


def without_information(folder):
    """Make a folder look like one from before information was stored. Give what it had."""
    runs = pd.read_csv(folder / "runs.csv", dtype=str, keep_default_na=False)
    stored = runs.set_index(["dataset", "algorithm"]).test_information.astype(float)
    runs.drop(columns=["information", "test_information"]).to_csv(folder / "runs.csv", index=False)
    return stored


def test_older_runs_get_it_from_their_counts_or_with_a_target_from_their_data(tmp_path):
    (data := tmp_path / "data").mkdir()
    qarmine.read_dataset("wine").to_pandas().to_csv(data / "own.csv", index=False)
    datasets = ["sonar", {"path": data / "own.csv", "target": "alcohol"}]
    algorithms = [{"name": name, "max_evaluations": 1000} for name in ("mopnar", "random")]
    keys = {"datasets": datasets, "algorithms": algorithms, "seeds": 1, "holdout": 0.3}
    folder = qarmine.run(keys, output=tmp_path / "study", jobs=1).path
    stored = without_information(folder)

    def computed(compared):
        return compared["means_by_dataset"].set_index(["dataset", "algorithm"]).test_information

    assert stored.min() > 0
    assert computed(qarmine.compare(folder)).to_dict() == pytest.approx(stored.to_dict())
    moved = data.rename(tmp_path / "moved")
    compared = qarmine.compare(folder)
    assert computed(compared).isna().tolist() == [False, False, True, True]
    said = " ".join(str(compared).split())
    assert "left empty on own: recounting needs the data as it was, so give its folder as" in said
    assert computed(qarmine.compare(folder, data_dir=moved)).notna().all()


def test_a_released_folder_gets_the_answer(tmp_path):
    compared = qarmine.compare(shutil.copytree(RELEASED, tmp_path / "then") / "results" / "study")
    assert "found the most that holds on unseen rows" in compared.answer
    assert compared["means_by_dataset"].information.notna().all()
