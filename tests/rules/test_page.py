import naive
import openpyxl
import pandas as pd
import pytest
from browser import LAPTOP, PHONE, chromium, open_page  # noqa: F401

import qarmine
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
        ("not x in [1, 2]", "x is not from 1 to 2"),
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
    assert (page.title(), page.locator("script, a").count()) == (f"Rules in {ODD}", 0)
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth && image.width)")
    assert len(widths) == 4
    assert min(widths) > 340
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_a_page_without_rules_gives_the_reason():
    page = qarmine.mine("wine", "eclat", min_support=0.99).export("html")
    assert "No rule was found" in page
    assert "No rules: " in page
    assert "reason" not in qarmine.score("wine", []).export("html")


def test_the_sheet_sorts_and_filters_and_holds_no_formula(found, tmp_path):
    found.save(file := tmp_path / "rules.xlsx")
    (sheet,) = openpyxl.load_workbook(file)
    assert sheet.auto_filter.ref == sheet.dimensions
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    read, expected = pd.read_excel(file, index_col="rank", engine="openpyxl"), found.to_pandas()
    pd.testing.assert_frame_equal(read.reset_index(drop=True), expected, check_dtype=False)
