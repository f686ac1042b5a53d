"""The verdict, the methods, the advice and the tables must tell one story."""

import re

import pandas as pd
import pytest

from qarmine.api.comparing import compare

TESTED = {"test_rows": 30, "has_test_file": True}


@pytest.fixture
def partly_tested(results):
    def edit(row):
        return {"netconf": 0.9 if row["dataset"] in "xy" else 0.1, "test_netconf": 0.8}

    datasets = [{"name": "x"} | TESTED, {"name": "y", "rows": 200} | TESTED, "u", "v"]
    folder = results(datasets, "ab", held_out=True, edit=edit)
    manifest = folder / "experiment.yaml"
    before, _, after = manifest.read_text().partition("name: u")
    manifest.write_text(f"{before}name: u{after.replace('test_rows: 30', 'test_rows: 0')}")
    return folder


def test_seen_and_held_out_means_are_over_the_same_datasets(partly_tested):
    verdict = compare(partly_tested).verdict.set_index("measure")
    assert verdict.loc["test_netconf", ["seen", "held_out"]].tolist() == pytest.approx([0.9, 0.8])
    assert verdict.seen["netconf"] == pytest.approx(0.5)
    assert pd.isna(verdict.held_out["netconf"])


def test_datasets_without_held_out_rows_are_named_for_that(partly_tested, stats):
    said = stats(partly_tested).said
    assert "as no rows were held out there: u and v. Give those a `test` file too" in said
    assert "Left out, as no rows were held out there: u and v." in said
    assert not any(text in said for text in ("--algorithms", "has no value", "want of results"))
    assert "for 2 of the 4 datasets (x and y), on held-out rows" in compare(partly_tested).methods


@pytest.mark.parametrize(("algorithms", "is_advised"), [("ab", False), ("abc", True)])
def test_leaving_an_algorithm_out_is_advised_only_if_two_remain(results, algorithms, is_advised):
    def edit(row):
        return {"status": "error"} if (row["dataset"], row["algorithm"]) == ("d0", "a") else {}

    caveats = " ".join(compare(results(3, algorithms, edit=edit)).caveats)
    assert ("--algorithms" in caveats) == is_advised


@pytest.mark.parametrize("n_datasets", [1, 4])
def test_a_control_that_the_results_chose_is_called_so(results, n_datasets):
    folder = results(n_datasets, "abc", range(1, 6))
    picked, declared = compare(folder), compare(folder, control="b")
    assert "the control" not in picked.methods
    assert "chosen from the results" in (picked.methods if n_datasets > 1 else str(picked.caveats))
    assert ("comparisons with the control, b," in declared.methods) == (n_datasets > 1)
    assert "chosen from the results" not in declared.methods + " ".join(declared.caveats)
    assert ("not adjusted across measures" in picked.methods) == (n_datasets > 1)
    assert n_datasets > 1 or "comparisons (exploratory)" in str(picked)


def test_a_miner_that_finds_nothing_is_not_the_fastest(results, tmp_path):
    def edit(row):
        return {"rules": 0, "seconds": 0.001} if row["algorithm"] == "c" else {}

    folder = results(7, "abc", range(1, 6), edit=edit)
    (alone := tmp_path / "alone.csv").write_bytes((folder / "runs.csv").read_bytes())
    for source in (alone, folder):
        compared = compare(source, measures="seconds")
        assert compared.verdict.leader.tolist() == ["b"]
        assert compared["ranks"].set_index("algorithm")["rank"]["c"] == 3
        assert "c is better" not in " ".join(compared["per_dataset"].verdict)
    assert set(compared["means_by_dataset"].query("algorithm == 'c'").seconds) == {0.001}
    for table in compared._report.tables:
        cells = (cell for row in table.rows for cell in row if getattr(cell, "bold", False))
        assert all(cell.value != pytest.approx(0.001) for cell in cells), table.name


def test_tiny_values_are_tested_like_any_others():
    errors = pd.DataFrame({"old": [3, 5, 8, 9, 7, 6], "new": [2, 4, 6, 7, 4, 2]})
    plain, tiny = (compare(errors * unit, better="lower")["wilcoxon"] for unit in (1, 1e-12))
    assert tiny.verdict.tolist() == plain.verdict.tolist() == ["new is better"]
    assert (tiny.median_difference * 1e12).tolist() == pytest.approx(plain.median_difference)


def test_the_methods_say_what_a_referee_asks(results):
    own = {"label": "mine", "name": "mine", "revision": "0123456789ab"}
    folder = results(7, ["a", "b", own], held_out=True, edit=lambda row: {"machine": "A Chip"})
    methods = compare(folder).methods
    for fact in (
        "For miner we used qarmine's implementations",
        "lists where each departs from its source",
        "A rule that never fires on held-out rows",
        "(d0, d1, d2, d3, d4, d5 and d6)",
        "No parameter was tuned",
        "timed on A Chip",
        "Wilcoxon",
        "compared with 0",
    ):
        assert fact in methods
    assert not re.search("Friedman|Bayesian|Quade|rank-sum", methods)
    assert "timed on" not in compare(folder, measures="netconf").methods
