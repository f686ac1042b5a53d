"""An analyst's questions, from the search to what is printed, saved and scored later."""

import io
import json
import re
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import qarmine
from qarmine.cli import main
from qarmine.sklearn import RuleFeatures

FILE = Path(__file__).parents[3] / "examples" / "policies.csv"
POLICIES = pd.read_csv(FILE)
QUESTIONS = [
    {"target": "claims"},
    {"target": "cancelled", "weight": "weight"},
    {"target": "cancelled", "control": ["plan", "age"]},
    {"target": "cancelled", "between": "year"},
    {"target": "claims", "weight": "weight", "control": "age", "where": "year = 2024"},
    {"target": "cancelled = yes", "weight": "weight", "between": "year >= 2025", "control": "plan"},
    {"weight": "weight", "control": "plan"},
]


def causes(found):
    return [{own.attribute for own in rule.antecedent} for rule in found]


def people(seed, n=6000):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({k: rng.choice(list("abcd"), n) for k in ("shop", "team")})
    table["wave"], table["age"] = rng.choice(["before", "after"], n), rng.integers(18, 80, n)
    return table, lambda chance: np.where(rng.random(n) < chance, "yes", "no"), rng


def test_an_amount_leads_with_its_mean_in_the_columns_own_spelling():
    claims = POLICIES.claims.str[1:].astype(int)
    mean, other = claims.groupby(POLICIES.channel != "broker").mean()
    assert f"claims is ${mean:,.0f} in these 795 rows, against ${other:,.0f}" in str(
        qarmine.mine(FILE, target="claims")
    )
    euros = POLICIES.assign(claims=[f"{own / 100:.2f} €".replace(".", ",") for own in claims])
    assert f"claims is {mean / 100:.2f} €".replace(".", ",") in str(
        qarmine.mine(euros, target="claims")
    )


def test_weights_are_no_evidence_and_their_scale_is_no_matter():
    table, happens, rng = people(0, 500)
    table["y"], table["w"] = happens(0.3), rng.lognormal(9, 1.3, 500)
    assert not qarmine.mine(table, target="y", weight="w").shown()
    found = [
        qarmine.mine(POLICIES.assign(weight=POLICIES.weight * k), weight="weight") for k in (1, 1e6)
    ]
    assert str(found[0]) == str(found[1])


def test_rows_without_weight_bring_no_rule_and_weights_can_bring_one():
    table, happens, _ = people(1)
    table["w"] = 1 * (table.age > 50)
    table["y"] = happens(0.3 + np.where(table.w, table.shop == "a", table.team == "b") / 5)
    assert causes(qarmine.mine(table, target="y", weight="w")) == [{"shop"}]
    features = RuleFeatures().fit(table[["shop", "team"]], table.y, sample_weight=table.w)
    assert features.get_feature_names_out().tolist() == ["shop = a"]


@pytest.mark.parametrize(("effect", "expected"), [(1, []), (0.6, ["treated = no -> y = yes"])])
def test_a_number_is_controlled_for_along_its_curve(effect, expected):
    table, happens, _ = people(12)
    table["treated"] = happens((table.age - 10) / 80)
    table["y"] = happens(((table.age - 15) / 80) ** 2 * np.where(table.treated == "yes", effect, 1))
    assert list(map(str, qarmine.mine(table, target="y = yes", control="age"))) == expected
    scored = qarmine.score(table, "treated = yes -> y = yes")
    assert scored[0].reversed_by == "age"
    assert ("the other way" if expected else "no clear difference is left") in str(scored)


def test_a_near_copy_or_the_outcomes_own_bands_explain_nothing_away():
    table, happens, rng = people(3)
    table["cost"] = rng.normal(3 * (table.shop == "a"), 2).round(2)
    table["street"] = table.shop.mask(happens(0.01) == "yes", "d")
    table["band"] = pd.cut(table.cost, 3, labels=False)
    assert qarmine.score(table, "shop = a -> cost > 2", target="cost")[0].reversed_by is None


def test_berkeleys_admissions():
    """The counts are those of Bickel, Hammel and O'Connell (1975), for six departments."""
    admitted = [512, 89, 353, 17, 120, 202, 138, 131, 53, 94, 22, 24]
    rejected = [313, 19, 207, 8, 205, 391, 279, 244, 138, 299, 351, 317]
    counts = np.ravel([admitted, rejected], "F")
    levels = [list("ABCDEF"), ["male", "female"], ["yes", "no"]]
    table = pd.Series(counts, pd.MultiIndex.from_product(levels, names=["dept", "sex", "admitted"]))
    table, rule = table.reset_index(name="n"), "sex = male -> admitted = yes"
    assert qarmine.score(table, rule, count="n")[0].reversed_by == "dept"
    (adjusted,) = qarmine.score(table, rule, count="n", control="dept")
    assert (round(adjusted.difference, 3), round(adjusted.adjusted_difference, 3)) == (
        0.142,
        -0.018,
    )
    assert adjusted.corrected_p == 1


@pytest.mark.parametrize("rise", [0.2, -0.15])
def test_only_the_segment_that_changed_is_named(rise):
    table, happens, _ = people(4)
    is_after = table.wave == "after"
    table["y"] = happens(
        0.2 + (table.team == "a") / 3 + is_after * (0.05 + rise * (table.shop == "b"))
    )
    (rule,) = qarmine.mine(table, target="y", between="wave")
    assert (str(rule), list(rule.between)) == ("shop = b -> y = yes", ["before", "after"])
    assert rule.adjusted_difference == pytest.approx(rise, abs=0.06)
    assert rule.between["after"]["x"] == (is_after & (table.shop == "b")).sum()


def test_a_shift_of_everything_or_of_the_mix_is_one_line():
    table, happens, _ = people(5)
    table["y"] = happens(np.where(table.wave == "after", 0.4, 0.2))
    assert re.fullmatch(
        r"Overall, y = yes .* a change of \+\S+ points\.",
        str(qarmine.mine(table, target="y", between="wave")),
    )
    table["shop"] = table.shop.mask((table.wave == "after") & (happens(0.6) == "yes"), "a")
    table["y"] = happens(0.1 + (table.shop == "a") / 2)
    assert re.fullmatch(
        r"Overall, .* alike in shop .* only the mix changed\.",
        str(qarmine.mine(table, target="y", between="wave")),
    )


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_every_form_holds_the_answer_and_reads_back(question, tmp_path):
    found = qarmine.mine(FILE, **question)
    assert len(found) > 0
    for suffix in ("txt", "csv", "xlsx", "json"):
        found.save(file := tmp_path / f"rules.{suffix}")
        assert list(qarmine.score(FILE, file)) == list(found)
    again = qarmine.score(FILE, file)
    pd.testing.assert_frame_equal(again.to_pandas(), found.to_pandas())
    assert str(again).splitlines()[:6] == str(found).splitlines()[:6]
    assert str(qarmine.mine(POLICIES, **question)) == str(found)
    many = qarmine.score(FILE, list(found[:1]) * 21)
    assert len(qarmine.score(FILE, str(many))) == 21


def test_names_stay_text():
    odd = POLICIES.rename(columns={"plan": '=A1"<b>'}).replace(
        {"year": {2024: '@"a', 2025: "model"}}
    )
    scored = qarmine.score(odd, "offer = yes -> cancelled = yes")
    assert json.loads(scored.export("json"))["rules"][0]["reversed_by"] == '=A1"<b>'
    assert pd.read_csv(io.StringIO(scored.export("csv"))).reversed_by[0] == "'=A1\"<b>"
    assert '"<b>' not in scored.export("html")
    changed = qarmine.mine(odd, target="cancelled", between="year")
    assert set(qarmine.score(odd, changed.export("json"))[0].between) == {'@"a', "model"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "plan"}, "column 'plan': weights must be numbers"),
        ({"between": "year"}, "name it with --target"),
        ({"target": "cancelled", "between": "region"}, "needs two values, and 'region' has 4"),
        ({"target": "cancelled", "between": "age > 99"}, "holds in no row"),
        ({"target": "cancelled", "control": "cancelled"}, "given to two options"),
        ({"control": "agee"}, "did you mean 'age'"),
        ({"algorithm": "eclat", "weight": "weight"}, "eclat cannot honour --weight"),
        ({"where": "age > 99"}, "no row has age > 99"),
        ({"where": "plan = basik"}, "--where 'plan = basik': .*did you mean 'basic'"),
    ],
)
def test_what_cannot_be_asked_is_refused_in_a_line(options, message):
    with pytest.raises(qarmine.InputError, match=message):
        qarmine.mine(FILE, **options)


@pytest.mark.parametrize(
    ("factor", "verdict", "status"),
    [(1, "holds", 0), (2, "stronger", 0), (0.3, "no longer holds", 1)],
)
def test_a_later_table_is_asked_the_same(factor, verdict, status, tmp_path):
    tables = []
    for seed, scale in ((6, 1), (7, factor)):
        table, _, rng = people(seed)
        tables.append(
            table.assign(
                w=rng.uniform(1, 3, 6000), cost=rng.normal(9 * seed + scale * (table.shop == "a"))
            )
        )
    qarmine.mine(tables[0], target="cost", weight="w").save(rules := tmp_path / "rules.json")
    tables[1].to_csv(later := tmp_path / "later.csv", index=False)
    assert qarmine.score(later, rules)[0].verdict == verdict
    assert (
        CliRunner().invoke(main, ["score", str(later), str(rules), "--fail-on-fall"]).exit_code
        == status
    )
    unweighted = qarmine.score(tables[1].drop(columns="w"), rules)
    assert unweighted[0].verdict is None
    assert "cannot be asked here" in unweighted.notes[0]


def test_a_job_does_not_pass_for_lack_of_earlier_figures():
    done = CliRunner().invoke(
        main, ["score", str(FILE), "plan = basic -> offer = yes", "--fail-on-fall"]
    )
    assert done.exit_code != 0
    assert "no earlier figures" in done.output


def test_a_pasted_rule_chooses_the_rows_for_every_later_step():
    is_inside = (POLICIES.plan == "basic") & (POLICIES.year == 2024)
    where = " 3. plan = basic and year <= 2024 -> cancelled = yes"
    found = qarmine.mine(FILE, target="cancelled", where=where, drop="plan")
    assert list(found) == list(qarmine.mine(POLICIES[is_inside], target="cancelled"))
    rows = is_inside & (POLICIES.offer == "no")
    assert found.covers(POLICIES).rule_1.tolist() == rows.tolist()
    assert found.covers(POLICIES, where="age < 30").index.equals(
        POLICIES.index[is_inside & (POLICIES.age < 30)]
    )
    with sqlite3.connect(":memory:") as database:
        POLICIES.to_sql("policies", database)
        assert len(database.execute(found[:1].export("sql")).fetchall()) == found[0].xy
    later = qarmine.score(FILE, found, where="year = 2025")
    assert later[0].n == ((POLICIES.plan == "basic") & (POLICIES.year == 2025)).sum()
    assert later[0].verdict == "holds"
