"""The corrected t-test, and the ways in which folds reach it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

from qarmine import InputError
from qarmine.api.comparing import compare
from qarmine.stats.inference.over_folds import corrected_t

# A wins every fold, which Wilcoxon's test would call a win, but by amounts that vary much.
GAPS = np.array([1, 2, 1, 40, 3, 1, 2, 35, 1, 2]) / 1000
BASE = np.linspace(0.7, 0.8, 10).round(3)


def folds(gaps=GAPS):
    return pd.DataFrame({"fold": range(1, 11), "A": BASE + gaps, "B": BASE})


def expected_p(gaps, ratio):
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + ratio))
    return 2 * scipy_stats.t.sf(abs(t), len(gaps) - 1)


LAYOUTS = {
    "a column": lambda f: f,
    "an index": lambda f: f.set_index("fold"),
    "letters": lambda f: f.assign(fold=[*"abcdefghij"]),
    "names": lambda f: f.assign(fold=[f"Fold {n}" for n in f.fold]).rename(columns={"fold": "x"}),
    "KEEL's names": lambda f: f.assign(fold=[f"iris-10-{n}tst" for n in f.fold]).rename(
        columns={"fold": "dataset"}
    ),
    "long": lambda f: f.melt("fold", var_name="algorithm").assign(dataset="iris"),
    "repeated": lambda f: pd.concat([f.assign(seed=seed) for seed in range(5)], ignore_index=True),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_folds_are_never_taken_for_datasets(layout, tmp_path):
    frame = LAYOUTS[layout](folds())
    frame.to_csv(file := tmp_path / "t.csv")
    for compared in (compare(frame), compare(file)):
        assert compared["folds"].p.tolist() == pytest.approx([expected_p(GAPS, 1 / 9)])
        assert compared.verdict[["beats", "test"]].to_numpy().tolist() == [["", "folds"]]
        assert compared["wilcoxon"].empty
        assert "show a winner" not in str(compared)


def test_a_steady_lead_is_a_win_on_that_dataset(stats, tmp_path):
    folds(GAPS + 0.05).to_csv(file := tmp_path / "t.csv", index=False)
    said = stats(file).said
    assert "by the corrected t-test over its folds, A is better than B" in said
    assert "on 10% of the rows, held out; if not, give --test-share" in said
    assert "Nothing is tested" not in said
    assert "nadeau2003" in (tmp_path / "t-stats/methods.bib").read_text()
    assert compare(file, better="lower").verdict.beats.tolist() == ["A"]


def test_the_share_that_was_held_out_can_be_given():
    compared = compare(folds(), test_share=0.3)
    assert compared["folds"].p.tolist() == pytest.approx([expected_p(GAPS, 3 / 7)])
    assert "--test-share" not in str(compared)
    with pytest.raises(InputError, match="is for a table of folds"):
        compare(folds().rename(columns={"fold": "dataset"}).set_index("dataset"), test_share=0.3)


def test_the_advice_on_a_column_of_numbers_names_folds_first(stats, tmp_path):
    folds().rename(columns={"fold": "k"}).to_csv(file := tmp_path / "t.csv", index=False)
    assert "head it 'fold' if they number the splits of one" in stats(file, status=2).error


def test_names_that_only_end_like_a_fold_are_datasets():
    frame = folds().assign(fold=[f"manifold{n}" for n in range(10)]).rename(columns={"fold": "x"})
    assert compare(frame).verdict.test.tolist() == ["wilcoxon"]


def test_a_folder_with_one_dataset_is_tested_on_its_held_out_folds(results):
    parts = [
        {
            "name": f"d[fold={k}]",
            "fold_of": "d",
            "fold": k,
            "test_rows": 25,
            "test_checksum": str(k),
        }
        for k in range(1, 6)
    ]
    gaps = np.array([0.30, 0.32, 0.28, 0.35, 0.31])

    def edit(row):
        return {"test_netconf": 0.5 + gaps[int(row["dataset"][-2]) - 1] * (row["algorithm"] == "a")}

    folder = results(parts, "ab", held_out=True, edit=edit)
    compared = compare(folder, measures="netconf,test_netconf")
    assert compared["folds"].p.tolist() == pytest.approx([expected_p(gaps, 1 / 4)])
    assert compared.verdict[["beats", "test"]].to_numpy().tolist() == [["", ""], ["b", "folds"]]
    said = " ".join(str(compared).split())
    assert "takes only measures on held-out rows" in said
    assert "too few" not in said


def test_equal_differences_count_only_by_their_signs():
    assert corrected_t(np.full((1, 3), 0.1), 1 / 3).p == 0.25
    assert corrected_t(np.array([[0.1, np.nan, np.inf]]), 1 / 3).p == 1


def test_equally_good_learners_are_seldom_called_different():
    """Each predicts the class by the nearest neighbour in one of two columns of noise."""
    rng, n_rows, n_folds, corrected, plain = np.random.default_rng(0), 100, 10, [], []
    fold = np.arange(n_rows) % n_folds
    for _ in range(1000):
        y, x = rng.integers(0, 2, n_rows), rng.normal(size=(2, n_rows))
        distances = np.where(fold[:, None] == fold, np.inf, abs(x[:, :, None] - x[:, None]))
        right = y[distances.argmin(axis=2)] == y
        gaps = np.bincount(fold, right[0] * 1.0 - right[1]) / (n_rows / n_folds)
        corrected.append(corrected_t(gaps[None], 1 / n_folds).p <= 0.05)
        plain.append(expected_p(gaps, 0) <= 0.05)
    assert np.mean(corrected) <= 0.05 < 0.08 < np.mean(plain)
