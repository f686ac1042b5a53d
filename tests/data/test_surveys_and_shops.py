"""Money, forms, names over two lines, ticked options and returns."""

import json
from datetime import timedelta
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest

import qarmine
from qarmine import InputError, read_dataset
from qarmine.stats.reading.table_file import read_scores


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["-721.74 EUR", "12 EUR"], "-721.74 12", "{} EUR"),
        (["R$ 1.066,88", "-R$ 3,00", "R$ -"], "1066.88 -3 0", "R$ {}"),
        (["US$ -", "US$1,987.73", "(US$226.02)"], "0 1987.73 -226.02", "US${}"),
        (["$ (1,200.50)", "$-", "$ 3.00"], "-1200.5 0 3", "$ {}"),
        (["CHF 1'200.50", "CHF 12.–"], "1200.5 12", "CHF {}"),
        (["1 200,50 zł", "- zł", "3,- zł"], "1200.5 0 3", "{} zł"),
        (["₩1,200,000", "₩300"], "1200000 300", "₩{}"),
    ],
)
def test_money(read, shown, cells, values, unit):
    dataset = read(" / ".join(["k;amount", *(f"a;{cell}" for cell in cells)]))
    assert (shown(dataset)["amount"], dataset.attributes[1].unit) == (values, unit)


def test_several_currencies_are_named_and_never_added_up(read):
    text = "k,amount" + "".join(f" / a,{n}.50 {'USD' if n % 9 else 'EUR'}" for n in range(40))
    assert "holds amounts in EUR and USD" in read(text).notes[0]
    with pytest.raises(InputError, match=r"EUR and USD.*convert them"):
        read(text, types={"amount": "real"})
    assert read("k,code / a,TOP10 / b,TOP20").attributes[1].kind == "nominal"


@pytest.mark.parametrize(
    ("stamp", "offset"),
    [
        ("2024/06/19 9:05:00 PM GMT+1", 3600),
        ("2024/06/19 9:05:00 p.m. GMT-3", -10800),
        ("2024/06/19 21:05:00 GMT+5:30", 19800),
        ("Wed Jun 19 2024 21:05:00 GMT+0200 (Central European Summer Time)", 7200),
        ("19/06/2024 at 21:05 UTC", 0),
    ],
)
def test_the_time_stamps_of_forms(read, shown, stamp, offset):
    dataset = read(f"at,k / {stamp},a")
    assert (shown(dataset)["at"], dataset.attributes[0].offsets) == (
        "2024-06-19T21:05:00",
        (offset,),
    )


def test_durations_past_a_day_are_seconds(tmp_path, read, shown):
    book = openpyxl.Workbook()
    for row in [("k", "took"), ("a", timedelta(hours=26, minutes=30)), ("b", timedelta(minutes=5))]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert shown(read_dataset(tmp_path / "t.xlsx"))["took"] == "95400 300"
    assert shown(read("k,took / a,26:30:00 / b,0:05:00"))["took"] == "95400 300"


TWO_LINES = "id,Own a car?,Use?,,,Cycle? / ,Response,Bus,Train,Bike,Open-Ended Response"
ANSWERS = ["1,Yes,Bus,,,No", "2,No,Bus,Train,,No", "3,No,,,Bike,Yes", "4,Yes,,Train,Bike,Yes"]


@pytest.mark.parametrize("title", ["", "Survey of 2024 /  / "])
def test_names_over_two_lines(read, title):
    dataset = read(" / ".join([title + TWO_LINES, *ANSWERS]))
    assert dataset.names == [
        "id",
        "Own a car?",
        "Use? - Bus",
        "Use? - Train",
        "Use? - Bike",
        "Cycle?",
    ]
    assert dataset.n_rows == 4


def test_a_later_file_of_one_answer_has_its_names_joined_too(tmp_path, read):
    rules = qarmine.score(
        read(" / ".join([TWO_LINES, *ANSWERS])), '"Use? - Bike" = Bike -> Cycle? = Yes'
    )
    assert "Use? - Bike" in rules.export("sql")
    (later := tmp_path / "later.csv").write_text(f"{TWO_LINES} / {ANSWERS[2]}".replace(" / ", "\n"))
    assert rules.covers(later).rule_1.tolist() == [True]


def test_a_second_row_of_nothing_but_response(read):
    dataset = read("id,Smoke?,Drink? / ,Response,Response / 1,Yes,No / 2,No,No")
    assert (dataset.names, dataset.n_rows) == (["id", "Smoke?", "Drink?"], 2)


def test_the_three_lines_of_qualtrics(read):
    ids = '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"'
    dataset = read(f"StartDate,Q1 / Start Date,Your address? / {ids} / 2024-01-02,10.0.34.66")
    assert (dataset.names, dataset.n_rows) == (["StartDate", "Q1 - Your address?"], 1)


@pytest.mark.parametrize(
    "text",
    [",a,b / x,,u / y,p,u / z,p,v / w,q,v", "a,b,, / x,,, / y,p,, / y,p,, / y,q,, / y,q,,"],
)
def test_a_first_row_with_blanks_is_no_second_row_of_names(read, text):
    assert read(text).n_rows == text.count(" / ")


@pytest.fixture(params=[", ", ";"])
def travellers(request):
    rng, options = np.random.default_rng(0), np.array(["Bike", "Bus", "E-Bike", "Tram", "Walk"])
    ticks = rng.random((400, 5)) < 0.4
    helmet = np.where(rng.random(400) < 0.1 + 0.8 * ticks[:, 0], "yes", "no")
    lists = [request.param.join(options[own]) or None for own in ticks]
    table = pd.DataFrame({"travel": lists, "age": rng.integers(18, 70, 400), "helmet": helmet})
    return table, int(ticks[:, 0].sum())


def test_each_ticked_option_is_a_condition(travellers):
    table, n_bikes = travellers
    (rule,) = qarmine.mine(table, target="helmet")
    assert (str(rule), rule.x, rule.n) == (
        "travel has Bike -> helmet = yes",
        n_bikes,
        table.travel.count(),
    )
    (condition,) = json.loads(qarmine.mine(table, target="helmet").export("json"))["rules"][0][
        "antecedent"
    ]
    assert condition.items() >= {"attribute": "travel", "negated": False, "has": "Bike"}.items()


@pytest.mark.parametrize(
    ("algorithm", "target"),
    [*product(["sieve", "eclat"], [None, "travel has Bike"]), ("sieve", "travel")],
)
def test_options_as_outcomes_and_for_other_miners(travellers, algorithm, target):
    found = qarmine.mine(travellers[0], algorithm, target=target)
    assert any("has Bike" in str(rule) and "helmet" in str(rule) for rule in found)
    assert not any("travel =" in str(rule) or "travel in" in str(rule) for rule in found)


@pytest.mark.parametrize("form", ["table", "text", "json", "csv", "keel", "pmml"])
def test_options_are_read_back_and_applied_to_one_row(travellers, form):
    table, n_bikes = travellers
    rules = qarmine.score(table, "TRAVEL has bike and not travel has E-Bike -> helmet = yes")
    assert 0 < qarmine.score(table, rules.export(form))[0].x == rules[0].x < n_bikes
    marks = [rules.covers(table[row : row + 1]).rule_1.item() for row in range(12)]
    assert marks == rules.covers(table).rule_1[:12].tolist()


def test_what_is_a_list_and_what_is_not(read):
    towns = 'k,town / a,"Rome, Italy" / b,"Pisa, Italy" / c,"Lyon, France"'
    assert not read(towns).attributes[1].separator
    assert read(towns, types={"town": "list"}).attributes[1].separator == ","
    remarks = 'k,said / a,"fried, baked" / b,baked' + "".join(f" / c,word {n}" for n in range(9))
    assert not read(remarks).attributes[1].separator
    lists = 'k,use / a,"x, y" / b,y / c,"y, z" / d,z'
    assert read(lists).attributes[1].separator == ","
    assert not read(lists, types={"use": "nominal"}).attributes[1].separator
    assert len(qarmine.score(read("user has car,k / yes,a"), "user has car = yes -> k = a")) == 1


LINES = [
    (1, "tea", 2),
    (1, "jam", 1),
    (1, "jam", -1),
    (2, "tea", -1),
    (3, "jam", 3),
    (3, "jam", -1),
]


@pytest.mark.parametrize(("name", "given"), [("Quantity", {}), ("n", {"quantity_column": "n"})])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_returns_are_netted(tmp_path, shown, name, given, ending):
    frame, path = pd.DataFrame(LINES, columns=["order", "item", name]), tmp_path / f"t.{ending}"
    getattr(frame, f"to_{ending}")(path, index=False)
    baskets = read_dataset(path, basket_column="order", item_column="item", **given)
    assert shown(baskets) == {"jam": "? present", "tea": "present ?"}
    assert "no purchases: 3" in baskets.notes[0]
    marks = qarmine.score(baskets, "jam -> tea").covers(path).rule_1
    assert marks.tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize("form", ["{}({})", "{} ± {}", "{} +/- {}", "${} \\pm {}$"])
def test_means_are_ranked_without_their_spreads(tmp_path, form):
    def rows(cell):
        lines = (f"d{n},{cell(60 + n, 9.1)},{cell(70.5 + n, 1.2)}" for n in range(8))
        (path := tmp_path / "t.csv").write_text("\n".join(["dataset,a,b", *lines]), "utf-8")
        return read_scores("t", path.read_bytes, None, None)[0][0].values.tolist()

    assert rows(form.format) == rows(lambda mean, _: mean)
