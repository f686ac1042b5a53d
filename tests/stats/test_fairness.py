"""Folds, budgets, and what a mean leaves out."""

import shutil

import pandas as pd
import pytest
import yaml

import qarmine
from qarmine.api.comparing import compare

ABC = ["a", "b", "c"]


def folds_of(name, k):
    return [{"name": f"{name}[fold={n}]", "fold_of": name, "fold": n} for n in range(1, k + 1)]


def test_folds_are_averaged_within_a_seed_and_a_dataset(results):
    def edit(row):
        return {"support": int(row["dataset"][-2]) + 10 * row["seed"]}

    compared = compare(results([*folds_of("x", 3), *folds_of("y", 3)], ABC, edit=edit))
    assert compared["by_measure/support"].to_numpy().tolist() == [[d, 17, 17, 17] for d in "xy"]
    assert compared["spread"].support[0] == pytest.approx(50**0.5)
    assert set(compared["friedman"].datasets) == {2}
    assert set(compared["per_dataset"].verdict) == {"too few seeds"}


def test_a_fold_without_any_result_takes_its_dataset_out(results):
    def edit(row):
        return (
            {"status": "error"} if (row["dataset"], row["algorithm"]) == ("x[fold=2]", "b") else {}
        )

    compared = compare(results([*folds_of("x", 2), "y", "z"], ABC, edit=edit))
    assert "some algorithm has no value there: x." in " ".join(compared.caveats)


def test_ten_listed_folds_give_no_verdict_across_datasets(tmp_path):
    wine, entries = qarmine.read_dataset("wine").to_pandas(), []
    for fold in range(10):
        wine[wine.index % 10 != fold].to_csv(tmp_path / f"part{fold}.csv", index=False)
        wine[wine.index % 10 == fold].to_csv(tmp_path / f"test{fold}.csv", index=False)
        entries.append({"path": f"part{fold}.csv", "test": f"test{fold}.csv"})
    miners = [{"name": "random", "sweep": {"max_evaluations": [100, 300, 900]}}]
    experiment = {"datasets": entries, "algorithms": miners, "seeds": 1}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump(experiment))
    compared = compare(qarmine.run(tmp_path / "s.yaml", output=tmp_path / "out", jobs=1))
    assert all(compared[name].empty for name in ("wilcoxon", "friedman", "posthoc", "all_pairs"))
    is_held_out = compared.verdict.measure.str.startswith("test_")
    assert set(compared.verdict.test[is_held_out]) == {"folds"}
    assert set(compared.verdict.beats[~is_held_out]) == {""}
    assert "part (10 parts)" in str(compared)

    runs = qarmine.load(tmp_path / "out")
    again = qarmine.load(shutil.copytree(tmp_path / "out", tmp_path / "again"))
    is_first = runs.algorithm == runs.algorithm[0]
    joined = pd.concat([runs[is_first], again[~is_first]])
    renamed = joined.assign(algorithm=joined.algorithm.str.upper())
    for frame in (joined, renamed, runs[["dataset", "algorithm", "netconf"]]):
        lead = compare(frame, measures="netconf").verdict.iloc[0]
        assert lead.datasets == 1
        assert lead.seen == pytest.approx(runs.groupby("algorithm").netconf.mean().max())


def test_a_dataset_with_folds_is_not_joined_to_itself_without(results):
    with pytest.raises(qarmine.InputError, match="'x' is not the same data, held-out rows"):
        compare([results(folds_of("x", 2), "ab"), results(["x"], "bc", name="whole")])


@pytest.mark.parametrize(("n_seeds", "is_tested"), [(2, False), (6, True)])
def test_tests_over_seeds_are_claimed_only_where_they_can_decide(results, n_seeds, is_tested):
    compared = compare(results(1, "ab", range(n_seeds)), measures="netconf")
    assert "rank-sum" not in compared.methods  # it has no part in the verdict
    assert ("Nothing is tested across datasets" in " ".join(str(compared).split())) == is_tested
    assert ("the seeds show a winner in 1 of 1" in " ".join(compared.caveats)) == is_tested
    tally = compared["wins_ties_losses"].iloc[0]
    assert (tally.wins, tally.ties, tally.too_few_seeds) == (is_tested, 0, not is_tested)


@pytest.mark.parametrize(("spent", "is_said"), [(52_000, False), (100_000, True)])
def test_evaluations_are_shown_and_compared_among_those_that_search(results, stats, spent, is_said):
    evaluations = {"a": 50_000, "b": spent, "c": 7}
    algorithms = ["a", "b", {"label": "c", "parameters": {}}]
    folder = results(2, algorithms, edit=lambda row: {"evaluations": evaluations[row["algorithm"]]})
    said = stats(folder, full=False).said
    assert ("from 50,000 a run for a to 100,000 for b" in said) == is_said
    means = pd.read_csv(folder / "stats/means.csv", index_col="algorithm")
    assert means.evaluations.to_dict() == evaluations
    assert means.bound_by_budget.tolist() == ["yes", "yes", "no"]
    assert "| c‡ |" in (folder / "stats/means.md").read_text("utf-8")


def test_a_real_study_with_folds(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "datasets: [wine, balance]\nseeds: 2\nfolds: 3\ntop: 5\n"
        "algorithms: [{name: random, max_evaluations: 2000}, {name: apriori, min_support: 0.02}]\n"
    )
    results = qarmine.run(tmp_path / "s.yaml", output=tmp_path / "out", jobs=1)
    compared, runs = compare(results), qarmine.load(results)
    expected = runs.groupby(["dataset", "algorithm"]).test_netconf.mean()
    found = compared["means_by_dataset"].set_index(["dataset", "algorithm"]).test_netconf
    assert found.to_dict() == pytest.approx(expected.to_dict())
    files = (results.path / "runs" / f"{run}.parquet" for run in runs.run)
    idle = sum((pd.read_parquet(file, columns=["test_x"]).test_x == 0).sum() for file in files)
    assert compared["details"].never_fire.sum() == idle > 0
    assert compared["top"].top_rules.max() == 5

    pd.testing.assert_frame_equal(compare(runs)["means"], compared["means"])
    assert compare(runs[runs.dataset == "wine"])["by_measure/lift"].dataset.tolist() == ["wine"]
    away = compare(runs.assign(folder="gone"))["by_measure/lift"]
    pd.testing.assert_frame_equal(away, compared["by_measure/lift"])
