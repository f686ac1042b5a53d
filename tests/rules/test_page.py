import re
import sqlite3

import naive
import numpy as np
import openpyxl
import pandas as pd
import pytest
from browser import LAPTOP, PHONE, chromium, open_page  # noqa: F401
from bs4 import BeautifulSoup
from click.testing import CliRunner

import qarmine
from qarmine.cli import main
from qarmine.rules.html.remarks import plainly, remarks_on
from qarmine.rules.html.sentences import phrase

ODD = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def found():
    frame = naive.awkward_tables()["missing"].to_pandas().rename(columns={"b": ODD})
    frame["c"] = frame.c.cat.rename_categories({"low": "=1+1", "high": "<img src=x>"})
    rules = [
        f'"{ODD}" <= 0 and a <= 0 -> c = "=1+1"',
        'c = "<img src=x>" -> a > 0',
        "a > 99 -> a > 1",
    ]
    return qarmine.score(frame, rules, drop="d", name=ODD)


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ("x > 2.5 and x <= 20000", "x is above 2.5 and x is at most 20,000"),
        ("not x in [1, 2]", "x is below 1 or above 2"),
        ("x in [-inf, 1] U [5, 5]", "x is at most 1 or 5"),
        ("k not in {a, b}", "k is neither a nor b"),
        ("k = a and (x is missing or k != b)", "k is a and (either x is blank, or k is not b)"),
        ("size < M", "size is below M"),
        ("x is low(0, 1.23456, 3)", "x is low (around 1.23)"),
        ("at < 2024-01-02", "at is before 2024-01-02"),
        ("weekday(at) in {Sat, Sun}", "the weekday of at is Saturday or Sunday"),
    ],
)
def test_sentences(side, words):
    frame = pd.DataFrame({"x": [1, 2], "k": ["a", "b"], "at": ["2024-01-01", "2024-01-03"]})
    frame["size"] = pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True)
    assert "".join(phrase(qarmine.score(frame, f"{side} -> x = 1")[0].antecedent)) == words


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_page_stands_alone_and_fits(found, tmp_path, open_page, size):  # noqa: F811
    found.save(file := tmp_path / "rules.html")
    page, rule = open_page(file, size), found[0]
    first = page.inner_text("#rule-1")
    assert f"When {ODD} is at most 0 and a is at most 0, then c is =1+1 in" in first
    assert f"That is {rule.xy} of {rule.x} rows" in first
    assert "There is no row in which a is above 99" in page.inner_text("#rule-3")
    assert "Left out on request: d." in page.inner_text("main")
    assert (page.title(), page.locator("script, img").count()) == (f"Rules in {ODD}", 0)
    widths = [figure.bounding_box()["width"] for figure in page.locator("figure").all()]
    assert len(widths) > 3
    assert min(widths) > 300
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_a_page_without_rules_gives_the_reason():
    page = qarmine.mine("wine", "eclat", min_support=0.99).export("html")
    assert "No rule was found: no rule met the limits" in page
    assert "min_support" not in page
    assert "There are no rules." in qarmine.score("wine", []).export("html")


def soup_of(scored, **options):
    return BeautifulSoup(scored.export("html", **options), "html.parser")


def said(scored, selector="#rule-1"):
    return " ".join(soup_of(scored).select_one(selector).text.split())


def counts(hits, rows, other_hits, other_rows):
    x = np.repeat([1, 0], [rows, other_rows])
    y = np.repeat([1, 0, 1, 0], [hits, rows - hits, other_hits, other_rows - other_hits])
    return pd.DataFrame({"x": x, "y": y}).sample(frac=1, random_state=0)


RULE = "x = 1 -> y = 1"
POLICIES = pd.read_csv("examples/policies.csv")


def test_rows_whose_outcome_is_blank_are_not_said_to_be_absent():
    scored = qarmine.score(counts(9, 256, 9, 99).assign(y=np.nan), RULE)
    assert "In 256 rows, x is 1. Whether y is 1 is not known" in said(scored)
    assert "the outcome is not known in the 256 rows" in str(scored)
    assert "chance" not in said(scored) + str(scored)
    assert len(qarmine.score(counts(1, 2, 1, 2), str(scored))) == 1


def test_a_sentence_names_its_base():
    frame = pd.concat([counts(90, 100, 44, 100), pd.DataFrame({"y": [1] * 300})])
    text = said(qarmine.score(frame, RULE))
    assert "against 67% of the 200 rows that have x filled in." in text
    assert "overall" not in text


def test_a_rarer_outcome_is_not_put_down_to_chance():
    scored = qarmine.score(counts(105, 1054, 700, 4000), RULE)
    for text in (said(scored), str(scored)):
        assert "outcome is rarer here" in text
        assert "chance" not in text
    assert len(qarmine.score(counts(1, 2, 1, 2), str(scored))) == 1


@pytest.mark.parametrize(
    ("then", "now", "words"),
    [
        ((900, 1000, 800, 4000), (400, 1000, 800, 4000), "No longer holds .* lost most of its"),
        ((290, 1000, 400, 4000), (710, 1000, 400, 4000), "Stronger .* 71% .* It was 29% before"),
        ((290, 1000, 400, 4000), (710, 1000, 2080, 4000), "Still holds .* Its rate has risen"),
    ],
)
def test_later_data_gets_one_verdict_with_its_reason(then, now, words):
    later = qarmine.score(counts(*now), qarmine.score(counts(*then), RULE))
    assert re.search(words, said(later))
    assert "too strong" not in said(later) + str(later)


def test_a_small_rate_has_the_digits_to_differ():
    frame = counts(180, 10_000, 100, 10_000)
    scored = qarmine.score(frame, RULE)
    assert re.search(r"in 1\.8% .* against 1\.4% .* between 1\.6% and 2\.1%", said(scored))
    assert re.search(r"1\.8%\), against 1\.4%.*\n.* 1\.6% to 2\.1%", str(scored))
    assert re.search(r"1\.8% +1\.6% +2\.1% +1\.4%", str(qarmine.score(frame, [RULE] * 21)))


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ("not x in [10008, 19999]", "x is below 10,000"),
        ("x in [3.000000001, 12345.678901234]", "x is at most 12,000"),
        ("x in [4999.1234567, 15000.1]", "x is from 5000 to 15,000"),
        ("x >= 4321", "x is at least 4321"),
    ],
)
def test_bounds_are_the_shortest_that_select_the_same_rows(side, words):
    frame = pd.DataFrame({"x": [3.5, 3500, 5000, 9999, 10008, 19999], "y": [0, 1] * 3})
    assert f"When {words}," in said(qarmine.score(frame, f"{side} -> y = 1"))


def test_the_filter_and_the_query_select_the_rules_rows():
    frame = naive.awkward_tables()["flags"].to_pandas()
    found = qarmine.mine(frame, "mopnar", max_evaluations=2000, top=12)
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("DataFrame", database, index=False)
        for rule, article in zip(found, soup_of(found).select("article"), strict=True):
            n_rows = rule.covers(frame).sum()
            assert f"{n_rows} rows" in article.summary.text or n_rows == 1
            assert len(database.execute(article.select_one(".query").text).fetchall()) == n_rows
            where = article.select_one(".filter").text
            assert qarmine.read_dataset(frame, where=where).n_rows == n_rows
    database.close()


def test_rows_are_shown_only_on_request(tmp_path):
    scored = qarmine.score(POLICIES, "region = west -> cancelled = yes")
    assert not soup_of(scored).select("details table")
    file, rule = tmp_path / "rules.html", str(scored[0])
    command = ["score", "examples/policies.csv", rule, "--show-rows", "3"]
    assert CliRunner().invoke(main, [*command, "-o", str(file)]).exit_code == 0
    table = BeautifulSoup(file.read_text("utf-8"), "html.parser").select_one("details table")
    names, *rows = ([cell.text for cell in row.select("th, td")] for row in table.select("tr"))
    assert (names[:3], len(rows)) == (["region", "cancelled", "policy"], 3)
    west = POLICIES[POLICIES.region == "west"].astype(str)
    assert all(row[:3] in west[names[:3]].to_numpy().tolist() for row in rows)
    assert "only a page shows rows" in CliRunner().invoke(main, command).stderr


def test_a_page_opens_with_the_question_and_three_lines():
    found = qarmine.mine(POLICIES, target="cancelled", between="year")
    assert said(found, "h1") == "Where does cancelled change from year 2024 to year 2025?"
    assert len(soup_of(found).select("#answer p")) == 3


def test_remarks_are_plain_or_left_to_the_terminal():
    notes = [
        "restarts: 3",
        "rows are not independent: they form 9 groups by 'a'; the tests count up to 411 rows as "
        "one",
        "'b' is constant; 'c' is empty: rules on such columns say little, so drop them",
    ]
    dependent, suspects = remarks_on([], notes)
    assert "9 groups by 'a'" in dependent
    assert "411" not in dependent
    assert suspects == "'b' is constant; 'c' is empty"
    assert plainly("a is a monotone copy of b") == "a rises or falls in step with b"


def test_a_reader_picks_the_rules_about_a_column(found, tmp_path, open_page):  # noqa: F811
    found.save(file := tmp_path / "rules.html")
    page = open_page(file, java_script_enabled=False)
    for column, n_rules in ((ODD, 1), ("c", 2), ("anything", 3)):
        page.locator("nav label").filter(has=page.get_by_text(column, exact=True)).or_(
            page.locator("nav label").get_by_text(column, exact=True)
        ).first.click()
        assert page.locator("article:visible").count() == n_rules


def test_long_labels_wrap_and_right_to_left_names_keep_their_place(tmp_path, open_page):  # noqa: F811
    labels = [f"STRONGLY AGREE WITH WHAT {who} WOULD MOSTLY WANT OF THE WORK" for who in "ABC"]
    frame = pd.DataFrame({"العمر": range(60), "k": labels * 20, "y": [1, 0, 0] * 20})
    rule = f'العمر <= 37 and k = "{labels[0]}" -> y = 1'
    qarmine.score(frame, rule).save(file := tmp_path / "rules.html")
    page = open_page(file, PHONE)
    assert set(labels) <= set(page.locator(".bars th").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    page.click("summary")
    name, text = (page.locator(own).bounding_box() for own in (".filter bdi", ".filter"))
    assert name["x"] - text["x"] < 20  # else "37 =>" stands before it


def test_the_sheet_sorts_and_filters_and_holds_no_formula(found, tmp_path):
    found.save(file := tmp_path / "rules.xlsx")
    (sheet,) = openpyxl.load_workbook(file)
    assert sheet.auto_filter.ref == sheet.dimensions
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    read, expected = pd.read_excel(file, index_col="rank", engine="openpyxl"), found.to_pandas()
    pd.testing.assert_frame_equal(read.reset_index(drop=True), expected, check_dtype=False)
