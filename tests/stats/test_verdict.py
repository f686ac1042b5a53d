"""The grid that opens the terminal's output and the page."""

import re

import pandas as pd
import pytest

from qarmine.api.comparing import compare

ABC = ["a", "b", "c"]
MANY = [f"nigar[niche_threshold=0.{n:02}]" for n in range(30)]


@pytest.mark.parametrize(("n_datasets", "test"), [(10, "wilcoxon"), (6, "posthoc")])
def test_the_grid_agrees_with_the_tables(results, n_datasets, test):
    compared = compare(results(n_datasets, list("abcde"), held_out=True))
    means = pd.concat([compared[n].set_index("algorithm") for n in ("means", "held_out")], axis=1)
    assert len(compared.verdict) == 18
    for lead in compared.verdict.itertuples():
        ranks, tests = (compared[n][compared[n].measure == lead.measure] for n in ("ranks", test))
        won = tests[tests.verdict.str.startswith(f"{lead.leader} is better")]
        names = won[["first", "second"] if test == "wilcoxon" else ["control", "algorithm"]]
        assert lead.test == test
        assert lead.leader in ranks.algorithm[ranks["rank"] == ranks["rank"].min()].tolist()
        assert {*lead.beats.split("; ")} - {""} == {*names.to_numpy().flat} - {lead.leader}
        if lead.measure in ("lift", "test_lift"):
            assert [lead.seen, lead.held_out] == list(means.loc[lead.leader, ["lift", "test_lift"]])
            assert lead.beats


def test_a_leader_that_was_tested_against_the_control_alone_says_so_once(results):
    said = str(compare(results(6, list("abcde"), control="b"), measures="netconf,lift"))
    assert re.search(r"Netconf +a .* none  ", said)
    assert " ".join(said.split()).count("another leader can be shown to beat b, and no other") == 1


@pytest.mark.parametrize("n_datasets", [6, 10])
def test_a_diagram_names_the_verdicts_test_if_that_is_another(results, stats, n_datasets):
    folder = results(n_datasets, list("abcde"), (1,), control="a")
    stats(folder, "--measures", "netconf")
    page = (folder / "stats" / "report.html").read_text("utf-8")
    named = re.findall(r"by another test, Friedman.*, which separates a from (.*?)\.", page)
    assert named == (["e and d"] if n_datasets == 6 else [])


@pytest.mark.parametrize("width", [80, 120])
def test_the_terminal_gets_one_screen(results, stats, width):
    def edit(row):
        return {"status": "error"} if row["seed"] == 2 else {"tiny_share": 0.5}

    folder = results(2, MANY[:12], held_out=True, edit=edit)
    lines = stats(folder, "--top", 3, full=False, width=width).lines
    assert len(lines) <= 40
    assert max(len(line) for line in lines if str(folder) not in line) <= width
    assert sum("nigar[" in line for line in lines) >= 21
    assert " ".join(lines).count("too few datasets") == 1


@pytest.mark.parametrize(
    ("datasets", "algorithms", "changes", "options", "sentence"),
    [
        (1, ABC, {}, {}, "Nothing is tested: one dataset, d0, is too few."),
        (5, "ab", {}, {}, "There are too few datasets for that: it needs 6."),
        (6, "ab", {}, {}, "Wins are by Wilcoxon's test, at α = 0.05."),
        (3, MANY, {}, {}, "too few datasets for Wilcoxon tests of 30 algorithms, which need 15"),
        (8, ABC, {a: {"rules": 0} for a in ABC}, {}, "Nothing is tested: no algorithm found a"),
        (8, ABC, {"b": {"status": "error"}}, {"control": "b"}, "not made: the control, b, has no"),
        (8, ABC, {"c": {"rules": 0}}, {}, "loses as if its value were just short of the worst."),
    ],
)
def test_it_says_what_was_tested(results, datasets, algorithms, changes, options, sentence):
    folder = results(
        datasets, algorithms, (1,), edit=lambda r: changes.get(r["algorithm"]), **options
    )
    compared = compare(folder, measures="netconf,coverage")
    said = " ".join(str(compared).split())
    assert said.count(sentence) == 1
    assert ("No test across datasets was made" in compared.methods) == ("Nothing" in sentence)
    assert compared["wilcoxon"].empty == ("Nothing" in sentence)
    assert ("Friedman" in compared.methods) == (compared.verdict.test == "posthoc").any()


def test_tied_leaders_with_long_names_fit_a_narrow_terminal(results, stats):
    def edit(row):
        return {"netconf": 0.9 if row["algorithm"] in MANY[:2] else 0.1}

    folder = results(3, MANY[:3], held_out=True, edit=edit, control=MANY[2])
    said = stats(folder, "--top", 3, full=False, width=82)
    assert re.search(r" Netconf nigar\[0\.00\] = .* with = is tied with another", said.said)
    assert max(len(line) for line in said.lines if str(folder) not in line) <= 82


def test_a_control_that_is_left_out_is_named_too(results):
    compared = compare(results(3, ABC, control="b"), algorithms="a,c")
    assert "the control, b, was left out" in compared.caveats[0]
    assert compared["wilcoxon_control"].empty
