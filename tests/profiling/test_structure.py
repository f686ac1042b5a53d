"""How a table is built, on made-up tables in which the truth is known."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import shapes
from shapes import numbers

import qarmine
from qarmine.profiling.cuts import cut_column
from qarmine.profiling.dependence import Dependence
from qarmine.profiling.features import Feature, parts_of
from qarmine.profiling.structure import find_structure
from qarmine.profiling.structure.relations import Relations
from qarmine.profiling.structure.sample import correlations, draw_sample


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def prepared(table, target=None):
    dataset = qarmine.read_dataset(table)
    features = [Feature(a, c, dataset.values[c]) for c, a in enumerate(dataset.attributes)]
    features += parts_of(dataset, features)
    bins = np.empty((len(features), dataset.n_rows), np.uint16)
    cuts = [cut_column(feature, own) for feature, own in zip(features, bins, strict=True)]
    return Relations(features, target and dataset.position(target)), cuts, bins


class Found(NamedTuple):
    texts: list[str]
    kinds: set[tuple[str, str]]  # each with its columns, sorted
    barred: set[str]  # pairs of searched columns, as "a b"
    left_out: set[str]
    families: set[str]
    repeated: set[tuple[str, float]]


def structure(table, target=None, keys=()):
    relations, cuts, bins = prepared(table, target)
    find_structure(relations, cuts, bins, Dependence(keys={list(table).index(k) for k in keys}))
    features, names = relations.columns, [feature.name for feature in relations.columns]
    kept = [c for c in range(len(names)) if c not in relations.left_out]
    families = [np.compress(relations.families == f, names) for f in set(relations.families)]
    return Found(
        [fact.text for fact in relations.findings],
        {(fact.kind, " ".join(sorted(fact.columns))) for fact in relations.findings},
        {
            " ".join(sorted([names[a], names[b]]))
            for a, b in itertools.permutations(kept, 2)
            if relations.barred_from(a)[b] and features[a].source != features[b].source
        },
        {names[c] for c in relations.left_out},
        {" ".join(sorted(family)) for family in families if len(family) > 1},
        {(names[c], cuts[c].smallest[b]) for c, b in relations.repeated_values},
    )


def columns_in(found):
    return {item.attribute for rule in found for item in (*rule.antecedent, *rule.consequent)}


# Tables as a whole


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (
            shapes.accounts,
            {
                ("band", "grade q"),
                ("near copy", "again p"),
                ("product", "price revenue units"),
                ("sum", "food rent rest"),
            },
        ),
        (shapes.garages, {("hierarchy", "county town"), ("shared value", "area built kind")}),
    ],
)
def test_structure_is_reported_wherever_its_columns_stand(rng, shape, expected, step):
    table = shape(rng, 0).iloc[:, ::step]
    assert structure(table).kinds == expected
    found = qarmine.mine(table)
    assert (len(found.structure), len(found)) == (len(expected), 0)
    unfiltered = qarmine.mine(table, keep_structure=True)
    assert len(unfiltered) >= 2
    assert unfiltered.structure == ()


def test_the_order_of_the_rows_is_no_matter(rng):
    table = pd.concat([shapes.accounts(rng, 1), shapes.accounts(rng, 1)], ignore_index=True)
    table["rare"] = rng.random(4000) < 0.01
    assert structure(table) == structure(table.iloc[rng.permutation(4000)])


@pytest.mark.parametrize("n", [1, 3, 25, 200, 5000])
def test_related_but_honest_columns_have_no_structure(rng, n):
    cause = rng.normal(size=(n, 1))
    table = pd.DataFrame(cause + rng.normal(size=(n, 8)) * 1.5).add_prefix("c")
    table = table.assign(
        c0=np.exp(table.c0),
        c1=table.c1.round().clip(-2, 2),
        c2=table.c2 > 0,
        c3=np.where(table.c3 > 1, "a", rng.choice(list("bcd"), n)),
        c4=table.c4.mask(rng.random(n) < 0.2),
        c5=table.c5.clip(0),
        c6=table.c6 + 5,
    )
    assert structure(table).texts == []


def test_extreme_numbers_raise_no_warning(rng):
    cells = rng.uniform(-1, 1, (200, 4)) * [8e307, 8e307, 1e-300, 1]
    assert structure(pd.DataFrame(cells).add_prefix("c")).texts == []


def test_a_wide_table_is_searched_where_its_columns_go_together(rng):
    table = pd.DataFrame(rng.normal(size=(200, 700))).add_prefix("c")
    table = table.assign(total=table.c650 + table.c660, twin=np.exp(table.c690))
    relations, cuts, bins = prepared(table)
    find_structure(relations, cuts, bins, Dependence())
    assert [fact.kind for fact in relations.findings] == ["copy", "sum"]


# With a target


@pytest.mark.parametrize("target", ["y", "y >= 3"])
def test_no_copy_or_band_of_the_target_explains_it(rng, target):
    table = numbers(rng, 800).assign(y=lambda own: np.exp(own.x + rng.normal(size=800)).round(3))
    table.insert(0, "tax", (table.y / 5).round(4))
    found = qarmine.mine(table.assign(is_dear=table.y > 2), target=target)
    assert columns_in(found) == {"x", "y"}
    assert {name for fact in found.structure for name in fact.columns} == {"tax", "is_dear", "y"}


def test_a_copy_with_slips_and_a_telltale_blank_are_left_out_and_named(rng):
    found = structure(shapes.leaks(rng, 1), "y")
    assert found.left_out == {"closed", "left_on being blank"}
    assert "closed is a near copy of y, and is left out" in found.texts


def test_a_targets_drivers_stay_however_well_they_explain_it(rng):
    table, product = numbers(rng, 600), rng.integers(6, size=600)
    table = table.assign(
        total=table.x + table.p,
        twice=2 * table.x + table.q / 5,
        is_high=table.x > 0.3,
        product=np.array(list("abcdef"))[product],
        price=np.array([2.5, 4, 7.25, 9, 12, 30])[product],
    )
    for target in ("total", "twice", "is_high", "price"):
        assert structure(table, target) == Found([], set(), set(), set(), set(), set())
    assert "product" in columns_in(qarmine.mine(table, target="price"))


def test_a_strong_sign_of_a_rare_target_is_no_copy(rng):
    y = rng.random(100_000) < 0.002
    table = pd.DataFrame({"y": y, "alarm": y | (rng.random(100_000) < 0.021), "flag": ~y})
    assert structure(table, "y").left_out == {"flag"}


def test_a_grouping_of_a_targets_labels_is_left_out(rng):
    town = rng.integers(9, size=500)
    table = numbers(rng, 500).assign(town=[f"t{t}" for t in town], county=town % 3)
    assert structure(table, "town").left_out == {"county"}
    assert structure(table, "county").left_out == set()


# Formulas


def test_a_formula_has_no_idle_member(rng):
    table = pd.DataFrame(rng.lognormal(size=(400, 6)), columns=list("abcdef"))
    table["total"] = (table.a + table.b + table.c).round(2)
    table["d"] = table.d + table.total / 3
    found = structure(table)
    assert found.texts == ["total is the sum of a, b and c"]
    assert found.barred == {"a total", "b total", "c total"}


def test_a_close_fit_with_odd_weights_is_no_formula(rng):
    table = numbers(rng, 500)
    noise = rng.normal(size=500)
    assert structure(table.assign(y=table.x + 0.6 * table.p + noise / 10)).texts == []
    assert structure(table.assign(y=table.x + table.p + noise / 10)).texts == [
        "y is about the sum of x and p"
    ]
    assert structure(table.assign(y=table.x + 0.6 * table.p)).texts == [
        "y is a weighted sum of x and p"
    ]


def test_a_ratio_is_found_despite_blanks_and_zeros(rng):
    table = pd.DataFrame(rng.lognormal(size=(900, 4)), columns=["debt", "income", "p", "q"])
    table = table.mask(rng.random((900, 4)) < [0.1, 0.2, 0.7, 0.7])
    table["debt"] *= rng.random(900) < 0.8
    found = structure(table.assign(ratio=100 * table.debt / table.income))
    assert "debt is the product of income and ratio, but for a constant factor" in found.texts
    assert {"debt income", "debt ratio", "income ratio"} <= found.barred


def test_a_long_scale_and_the_parts_of_a_part(rng):
    items = pd.DataFrame(rng.integers(1, 6, (600, 20))).add_prefix("item")
    assert structure(items.assign(score=items.mean(axis=1))).texts == [
        "score is the mean of item0, item1, item2, item3, item4 and 15 more"
    ]
    table = numbers(rng, 600).assign(inner=lambda t: t.x + t.p, outer=lambda t: t.inner + t.q)
    assert {"outer x", "outer p", "inner outer"} <= structure(table).barred


# Values


def survey(rng, n, code):
    """Three questions that a third of the people were not asked."""
    table = pd.DataFrame({"age": rng.integers(20, 80, n), "smokes": rng.integers(2, size=n)})
    table["coughs"] = (rng.random(n) < 0.1 + 0.6 * table.smokes).astype(int)
    table["runs"] = rng.integers(2, size=n)
    table.loc[rng.random(n) < 0.35, ["smokes", "coughs", "runs"]] = code
    return table


@pytest.mark.parametrize("code", [2, 99, -9])
def test_a_code_for_not_asked_is_ignored_and_bars_no_real_answer(rng, code):
    found = structure(survey(rng, 900, code))
    assert found.kinds == {("shared value", "coughs runs smokes")}
    assert found.repeated == {("smokes", code), ("coughs", code), ("runs", code)}
    assert found.barred == found.left_out == set()


def test_real_answers_beside_a_code_give_the_only_rules(rng):
    assert columns_in(qarmine.mine(survey(rng, 900, 2))) == {"smokes", "coughs"}


def test_the_label_that_others_repeat_stays(rng):
    has_line = rng.random(900) < 0.7
    table = pd.DataFrame(
        {name: np.where(has_line, rng.choice(["on", "off"], 900), "no line") for name in "ac"}
    )
    table["b"] = np.where(has_line, rng.choice(["dsl", "fibre"], 900), "none")
    assert {name for name, _ in structure(table).repeated} == {"a", "c"}


def test_a_label_such_as_not_known_need_only_mark_much_the_same_rows(rng):
    cells = rng.choice(["yes", "no"], (900, 3))
    is_lost = (rng.random((900, 1)) < 0.2) ^ (rng.random((900, 3)) < 0.02)
    found = structure(pd.DataFrame(np.where(is_lost, "lost", cells), columns=list("abc")))
    assert found.texts == ["a = lost, b = lost and c = lost are much the same rows"]
    assert (len(found.repeated), found.barred) == (2, set())


def test_a_blank_that_restates_a_label_or_a_period(rng):
    table = numbers(rng, 900, "births score").assign(
        sex=rng.choice(["f", "m"], 900), year=rng.integers(1990, 2020, 900)
    )
    table["births"] = table.births.mask((table.sex == "m") | (rng.random(900) < 0.3))
    table["score"] = table.score.mask((table.year < 2005) | (rng.random(900) < 0.3))
    assert structure(table).barred == {"births being blank sex", "score being blank year"}


def test_indicators_that_exclude_or_imply_each_other(rng):
    kind, ever = rng.integers(4, size=900), rng.random(900) < 0.5
    table = pd.DataFrame({f"is_{k}": (kind == k).astype(int) for k in range(3)})
    found = structure(table.assign(ever=ever, lately=ever & (rng.random(900) < 0.5)))
    assert found.kinds == {("exclusion", "is_0 is_1 is_2"), ("shared value", "ever lately")}


def test_a_rare_relation_is_found_in_a_long_table(rng):
    is_hurt = rng.random(60_000) < 0.003
    table = numbers(rng, 60_000).assign(hurt=is_hurt, days=is_hurt * rng.integers(1, 30, 60_000))
    assert structure(table).barred == {"days hurt"}


def test_cells_that_are_blank_together_give_no_rule(rng):
    table = numbers(rng, 1000).assign(kind=rng.choice(list("abc"), 1000))
    table.loc[rng.random(1000) < 0.3, ["x", "p", "kind"]] = np.nan
    assert structure(table).texts == ["x, p and kind are blank together"]
    assert len(qarmine.mine(table)) == 0


@pytest.mark.parametrize(("n_strays", "mostly"), [(0, ""), (5, "mostly ")])
def test_columns_that_are_filled_in_turn_are_not_called_blank_together(rng, n_strays, mostly):
    table, is_asked = numbers(rng, 1000), rng.random(1000) < 0.4
    table.loc[is_asked, ["x", "p"]] = np.nan
    table.loc[~is_asked | (np.arange(1000) < 2 * n_strays), "q"] = np.nan
    last = structure(table).texts[-1]
    assert last == f"x {'is' if mostly else 'and p are'} {mostly}blank where q is filled"


# Twins, bands and functions


@pytest.mark.parametrize(
    ("signs", "text"),
    [
        ([1, 1], "c0 and c1 move together (rank correlation 0.9"),
        ([1, -1], "c0 and c1 move against each other (rank correlation -0.9"),
        ([1, -1, 1], "c0, c1 and c2 move with or against each other (rank correlation ±0.9"),
    ],
)
def test_near_copies_are_reported_with_their_sign(rng, signs, text):
    cells = rng.normal(size=(500, 1)) * signs + rng.normal(size=(500, len(signs))) / 4
    (found,) = structure(pd.DataFrame(cells).add_prefix("c")).texts
    assert found.startswith(text)


def test_a_chain_of_near_copies_leaves_its_ends_free(rng):
    cells = rng.normal(size=(500, 40))
    table = pd.DataFrame({f"c{i:02}": cells[:, i : i + 20].sum(axis=1) for i in range(20)})
    barred = structure(table).barred
    assert all(f"c{i:02} c{i + 1:02}" in barred for i in range(19))
    assert "c00 c19" not in barred


@pytest.mark.parametrize("step", [1, -1])
def test_of_a_number_and_its_logarithm_the_number_stays(rng, step):
    wage = rng.lognormal(2, 1, 300).round(2)
    table = pd.DataFrame({"log": np.log(wage), "wage": wage}).iloc[:, ::step]
    assert structure(table).left_out == {"log"}


def test_twins_of_a_dates_parts_give_a_rule_once(rng):
    days = pd.date_range("2021-01-01", periods=365)
    table = pd.DataFrame({"on": days, "day": days.day_name(), "month": days.month})
    table["sales"] = (rng.normal(size=365) + 3 * (days.day_of_week > 4)).round(2)
    found = structure(table)
    assert found.families == {"day weekday(on)", "month month(on) on"}
    assert "day on" in found.barred
    assert len(qarmine.mine(table)) == 1


def test_indicators_of_a_code_and_bands_with_names(rng):
    table = pd.DataFrame({"level": rng.integers(4, size=600), "age": rng.integers(18, 80, 600)})
    table = table.assign(**{f"level{k}": (table.level == k).astype(int) for k in range(4)})
    found = structure(table.assign(group=np.array(["young", "mid", "old"])[table.age // 30]))
    assert found.left_out == {"level0", "level1", "level2", "level3"}
    assert "age group" in found.families
    assert found.repeated == set()


def test_classes_that_nature_keeps_apart_stay_rules(rng):
    species = rng.integers(2, size=200)
    table = pd.DataFrame({"length": (2 + 4 * species + rng.normal(size=200) / 3).round(1)})
    found = qarmine.mine(table.assign(species=np.array(["wren", "crow"])[species]))
    assert (columns_in(found), found.structure) == ({"length", "species"}, ())
    assert "cultivar" in columns_in(qarmine.mine("wine"))


def test_a_square_follows_from_its_root(rng):
    assert structure(numbers(rng, 400).assign(y=lambda t: t.x**2)).kinds == {("function", "x y")}


def test_two_groupings_of_a_few_labels_are_barred(rng):
    event = rng.integers(10, size=600)
    table = pd.DataFrame({"event": [f"e{e}" for e in event], "a": event < 5, "b": event % 7 < 3})
    assert "a b" in structure(table).barred


def test_two_traits_of_the_same_units_are_not_barred(rng):
    traits = numbers(rng, 80, "x p").assign(q=lambda t: t.x + t.p / 2 > rng.normal(size=80))
    assert structure(traits.iloc[rng.integers(80, size=1500)]).barred == set()


# Columns in the same units


def test_lags_and_counters_of_time(rng):
    table = numbers(rng, 600, "x p").assign(
        year=np.tile(np.arange(2000, 2010), 60), lag=lambda t: t.x.shift()
    )
    table["age"] = table.year - np.repeat(rng.integers(1960, 1980, 60), 10)
    found = structure(table.assign(lag2=table.x.shift(2)))
    assert found.kinds == {("lag", "lag x"), ("lag", "lag lag2"), ("counter", "age year")}
    assert found.families == {"lag lag2 x"}


def test_a_part_touches_its_whole_but_a_smaller_number_does_not(rng):
    start, length = rng.uniform(1, 100, 500), rng.normal(50, 12, 500)
    table = pd.DataFrame({"start": start, "stop": start + rng.exponential(40, 500)})
    found = structure(table.assign(length=length, width=length - rng.normal(25, 7, 500)))
    assert found.texts == ["start never exceeds stop"]


def test_a_column_that_often_repeats_another(rng):
    built = rng.integers(1900, 2000, 500)
    other = np.where(rng.random(500) < 0.65, built, rng.integers(1900, 2000, 500))
    assert structure(pd.DataFrame({"a": built, "b": other})).texts == ["a often equals b"]


def test_a_groups_mean_is_structure_but_its_expectation_is_a_cause(rng):
    school = rng.integers(150, size=6000)
    level = rng.normal(size=150)[school]
    table = pd.DataFrame({"score": level + 1.5 * rng.normal(size=6000)})
    assert structure(table.assign(level=level)).texts == []
    found = structure(table.assign(usual=table.score.groupby(school).transform("mean").round(2)))
    assert found.kinds == {("mean", "score usual")}


def test_a_number_that_only_names_groups_is_left_out(rng):
    order = np.repeat(np.sort(rng.choice(5000, 40, replace=False)), 10)
    table = numbers(rng, 400).assign(school=order, shop_id=rng.integers(30, size=400))
    assert structure(table, keys=["school"]).left_out == {"school", "shop_id"}
    assert structure(table).left_out == {"shop_id"}
    years = table.assign(school=np.repeat(np.arange(1980, 2020), 10))
    assert structure(years, keys=["school"]).left_out == {"shop_id"}


@pytest.mark.parametrize(
    ("factor", "ending"), [(1, "of a and b"), (1000, "of a and b, but for a constant factor")]
)
def test_a_product_in_other_units_is_not_called_the_product(rng, factor, ending):
    table = pd.DataFrame(rng.uniform(1, 9, (300, 2)).round(2), columns=["a", "b"])
    (fact,) = qarmine.mine(table.assign(c=table.a * table.b * factor)).structure
    assert fact.text == f"c is the product {ending}"


def test_one_trait_of_a_few_towns_is_no_band_of_another(rng):
    town = rng.integers(14, size=600)
    table = pd.DataFrame({"income": rng.random(14)[town], "size": rng.random(14)[town.clip(1)]})
    assert [fact.kind for fact in qarmine.mine(table).structure if fact.kind == "band"] == []


@pytest.mark.parametrize("share_blank", [0, 0.3])
def test_correlations_are_those_of_the_ranks_filled_in_both(rng, share_blank):
    table = pd.DataFrame(rng.normal(size=(300, 3)).cumsum(axis=1).round(1)).add_prefix("c")
    table = table.mask(rng.random((300, 3)) < share_blank)
    found = correlations(draw_sample(*prepared(table)), np.arange(3))[:, :3]
    assert found == pytest.approx(table.rank().corr().to_numpy() - np.eye(3), abs=0.005)
