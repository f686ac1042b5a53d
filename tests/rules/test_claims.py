"""`mine` and `score` claim nothing that is known to be false."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import qarmine
from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.cli import main

RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(RNG.random((300, 8)).round(3), columns=list("abcdefgh"))
LINKED = NOISE.assign(b=(NOISE["a"] + NOISE["b"] - 0.5).round(3))


def sites(n_sites=60, size=30):
    """Two measures of each site that go together, with a little noise in each row."""
    rng = np.random.default_rng(1)
    site = rng.permutation(np.repeat(np.arange(n_sites), size))
    first = rng.normal(size=n_sites)
    levels = {"u": first, "v": first + rng.normal(size=n_sites), "w": rng.normal(size=n_sites)}
    noisy = {name: own[site] + rng.normal(0, 0.2, len(site)) for name, own in levels.items()}
    return pd.DataFrame(noisy).round(2).assign(site=[f"s{number}" for number in site])


@pytest.fixture(scope="module")
def lucky():
    return qarmine.mine(NOISE, "nigar", top=5, max_evaluations=20_000)


@pytest.mark.parametrize("form", ["objects", "json", "csv", "xlsx"])
def test_rules_get_no_test_on_their_own_rows(lucky, tmp_path, form):
    rules = lucky if form == "objects" else tmp_path / f"rules.{form}"
    if form != "objects":
        lucky.save(rules)
    again = qarmine.score(NOISE.sample(frac=1, random_state=0), rules)
    assert {rule.corrected_p for rule in again} == {None}
    assert "chance" not in str(again)
    assert "too strong" not in again.export("html").lower()
    assert qarmine.score(NOISE, again.export("json"))[0].corrected_p is None


def test_nor_do_those_of_a_stored_run(tmp_path):
    study = {"datasets": [NOISE], "algorithms": [{"name": "random", "max_evaluations": 300}]}
    qarmine.run(study | {"seeds": 1}, output=tmp_path, jobs=1)
    assert qarmine.score(NOISE, next(tmp_path.glob("runs/*.parquet")))[0].corrected_p is None


@pytest.mark.parametrize(("order", "words"), [(1, "first 300 rows"), (-1, "last 300 rows")])
def test_nor_on_a_table_that_has_grown(lucky, order, words):
    more = pd.DataFrame(np.random.default_rng(2).random((30, 8)), columns=NOISE.columns)
    again = qarmine.score(pd.concat([NOISE, more][::order]), lucky)
    assert (again[0].corrected_p, "holds" in again["verdict"]) == (None, False)
    assert words in again.notes[-1]


def test_a_test_on_rows_of_unknown_past_states_its_condition(lucky):
    typed = qarmine.score(NOISE, lucky.export("text"))
    assert "too strong for chance, if these rows played no part in finding it" in str(typed)
    assert "too strong to be chance, if these rows" in typed.export("html")
    assert set(typed.to_pandas()["p_assumes"]) == {"new rows"}
    assert str(qarmine.score(NOISE, typed.export("json"))) == str(typed)
    assert len(qarmine.score(NOISE, str(typed))) == len(typed)


@pytest.mark.parametrize("table", [LINKED, sites(150, 8)])
def test_the_sieves_rules_keep_its_own_test(table):
    found = qarmine.mine(table)
    again = qarmine.score(table, found.export("json"))
    assert len(found)
    for column in ("log10_corrected_p", "confidence_low"):
        assert again[column] == pytest.approx(found[column])
    assert "given all the rules tried" in str(again)


@pytest.mark.parametrize("algorithm", ["mopnar", "nigar", "fuzzy-apriori"])
@pytest.mark.parametrize("group", [None, "site"])
def test_mine_and_score_give_one_interval(algorithm, group):
    found = qarmine.mine(sites(), algorithm, top=5, group=group)
    typed = qarmine.score(sites(), found.export("text"), group=group)
    assert found["design_effect"].max() > 5
    assert found["confidence_low"] == pytest.approx(typed["confidence_low"])
    assert group is None or not len(found.filter(column="site"))


def test_the_command_takes_a_group_for_any_miner(tmp_path):
    sites(8, 50).to_csv(file := tmp_path / "sites.csv", index=False)
    words = ["mine", str(file), "-a", "mopnar", "--group", "site"]
    assert "8 groups by 'site'" in CliRunner().invoke(main, words).stderr
    refused = CliRunner().invoke(main, [*words, "--target", "site"])
    assert (refused.exit_code, "both the target and the group" in refused.stderr) == (2, True)


NUMBERED = LINKED.sort_values("a")[["a", "b", "c"]].assign(row_id=range(300))


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_every_miner_is_spared_identifiers(algorithm):
    has_budget = find_algorithm(algorithm).searches
    found = qarmine.mine(NUMBERED, algorithm, **{"max_evaluations": 2000} if has_budget else {})
    assert "row_id" not in found.export("text")
    assert "left out 'row_id', which is an identifier" in found.notes


@pytest.mark.parametrize(
    "asked", [{"target": "row_id"}, {"antecedent_columns": "row_id"}, {"types": {"row_id": "real"}}]
)
def test_unless_the_user_asks_for_them(asked):
    assert "row_id" in qarmine.mine(NUMBERED, "eclat", **asked).export("text")


def test_an_identifier_and_one_column_give_no_rules():
    found = qarmine.mine(NUMBERED[["a", "row_id"]], "mopnar")
    assert (len(found), "no rules: too few usable columns are left" in found.notes) == (0, True)


def test_an_experiment_gives_the_table_as_it_is(tmp_path):
    qarmine.run({"datasets": [NUMBERED], "algorithms": ["eclat"], "seeds": 1}, output=tmp_path)
    assert qarmine.load(tmp_path, rules=True)["text"].str.contains("row_id").any()


def test_marks_follow_the_counts_of_an_or_with_blanks():
    table = pd.DataFrame({"p": [1, 1, 1, 0, 0, None], "q": [None, None, 0, 1, 0, 1]})
    table["z"] = ["no", "yes", "no", "yes", "no", "no"]
    rule = qarmine.score(table, "(p = 1 or q = 1) -> z = yes")[0]
    assert (rule.x, rule.xy) == (2, 1)
    assert rule.covers(table).tolist() == [0, 0, 1, 1, 0, 0]
    assert rule.exceptions(table).tolist() == [0, 0, 1, 0, 0, 0]
