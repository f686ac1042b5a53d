"""report.html in a real browser, alone and offline."""

import re

import made_up_results
import pandas as pd
import pytest
from browser import PHONE, chromium, open_page  # noqa: F401
from made_up_results import AWKWARD, write_results
from playwright.sync_api import expect

from qarmine.api.comparing import compare
from qarmine.measures import TESTED
from qarmine.stats.figures.canvas import Image
from qarmine.stats.recomputed import columns
from qarmine.stats.render import output
from qarmine.stats.render import page as page_module
from qarmine.stats.sections import examples

# ruff: noqa: F811

HOSTILE = "</script><img src=x onerror=alert(1)>"
ALGORITHMS = ["mopnar", "nigar[niche_threshold=0.3]", "qar-cip-nsga2", HOSTILE]
MESSAGE = "ValueError: <b>no</b> population"


def edit(row):
    if (row["dataset"], row["algorithm"]) == ("d1", "qar-cip-nsga2"):
        return {"status": "error", "message": MESSAGE}
    if (row["dataset"], row["algorithm"]) == ("d0", "mopnar"):
        return {"rules": AWKWARD, "conviction": "inf", "netconf": -0.2, "diversity": ""}
    return None


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "study"
    write_results(folder, [f"d{n}" for n in range(10)], ALGORITHMS, held_out=True, edit=edit)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            output,
            "render_all",
            lambda sheets, _: [Image(b"pdf", b"png" * 9999)] * len(sheets),
        )
        patch.setattr(page_module, "_LARGEST_EMBEDDED", 8_000)
        patch.setattr(columns, "_BATCH", 7)
        patch.setattr(examples, "_MOST_OF_A_RUN", 20)
        usual = (key for key in TESTED if key not in ("information", "recovery"))
        measures = [*usual, "hypervolume", "top_lift"]
        return compare(folder, top=3, measures=measures).save(folder / "stats")


def column(table, heading):
    place = table.locator("th").all_text_contents().index(heading) + 1
    return table.locator(f"td:nth-child({place})").all_text_contents()


def sort(table, heading):
    table.get_by_role("button", name=re.compile(f"^{re.escape(heading)}(.[▲▼])?$")).click()
    return column(table, heading)


def test_the_first_screen_has_the_verdict_of_the_csv_file(open_page, report):
    grid, verdict = (
        open_page(report).locator("#verdict > div > .scroll table"),
        pd.read_csv(report.with_name("verdict.csv")),
    )
    box = grid.bounding_box()
    assert box["y"] + box["height"] <= 768
    assert box["x"] + box["width"] <= 1366
    assert column(grid, "Leader") == verdict.leader.tolist()
    seen = [float(text.lstrip("†")) for text in column(grid, "Seen")]
    assert seen == pytest.approx(verdict.seen.tolist(), abs=0.05)
    counts = verdict.beats.fillna("").map(lambda names: len(names.split("; ")) * bool(names))
    for text, count in zip(column(grid, "Shown to beat"), counts, strict=True):
        assert (text == "none", text == "all 3 others") == (count == 0, count == 3)


def test_no_link_leaves_the_file_and_downloads_are_the_files(open_page, report):
    page = open_page(report)
    addresses = page.eval_on_selector_all(
        "[href], [src]", "all => all.map(e => e.getAttribute('href'))"
    )
    ids = page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)")
    assert len(ids) == len(set(ids))
    assert [a for a in addresses if a not in ids and not a.startswith("data:")] == []
    with page.expect_download() as download:
        page.locator("#means").get_by_text("CSV").click()
    assert download.value.path().read_bytes() == report.with_name("means.csv").read_bytes()
    named = page.locator(".files code").all_text_contents()
    assert named
    assert all((report.parent / path).is_file() for path in named)


def test_tables_sort_with_empty_values_last(open_page, report):
    table = open_page(report).locator("#means_by_dataset")
    table.locator("summary").click()
    first = column(table, "Netconf")
    rising, falling = sort(table, "Netconf"), sort(table, "Netconf")
    assert (rising[0], rising[-1], falling[-2:]) == ("-0.200", "–", ["-0.200", "–"])
    assert rising[:-1] == sorted(rising[:-1], key=float)
    assert sort(table, "Netconf") == first
    assert "Conv." not in table.locator("th").all_text_contents()  # one run's is infinite
    assert sort(table, "Finite conv.")[-1] == "–"


def test_rules_sort_and_filter(open_page, report):
    page = open_page(report)
    table, status = page.locator("#rules table"), page.locator("#rule-count")
    expect(status).to_contain_text(f"Showing all {AWKWARD}")
    rules = pd.read_parquet(report.parent / status.text_content().split()[-1])
    assert sort(table, "Netconf")[0] == "-0.500"
    assert sort(table, "Conv.")[-2:] == ["∞", "–"]
    assert sort(table, "Held-out Netconf") == [f"{v:.3f}" for v in sorted(rules.test_netconf)]
    page.get_by_label("Words").fill('"IN [1" 50% -x10')
    assert sorted(text.split()[0] for text in column(table, "Rule")) == ["x1", "x11"]
    page.get_by_label("Words").fill("")
    page.get_by_label("Numbers").fill("held-out netconf>-1, CF ≥ 0.85 and conviction < inf")
    kept = rules.query("test_netconf > -1 and certainty_factor >= 0.85 and conviction < inf")
    assert 0 < len(kept) < len(rules)
    assert set(column(table, "Rule")) == set(kept.text)
    page.get_by_label("Numbers").fill("lfit > 2")
    expect(status).to_contain_text("No column is called “lfit”")


def test_a_rules_number_is_compared_as_it_is_shown(open_page, report):
    page = open_page(report)
    table = page.locator("#rules table")
    expect(table.locator("td").first).to_be_visible()
    rule, shown = column(table, "Rule")[0], column(table, "Conf.")[0]
    for sign, is_kept in ((">=", True), ("<=", True), (">", False), ("<", False)):
        page.get_by_label("Numbers").fill(f"conf {sign} {shown}")
        assert (rule in column(table, "Rule")) == is_kept


def test_every_table_can_be_saved(open_page, report):
    page = open_page(report)
    expect(page.locator("#rules td").first).to_be_visible()
    offers = page.locator("details:has(table)").locator(".files :is(a, button)", has_text="CSV")
    assert offers.count() == page.locator("details table").count()
    page.locator("#wilcoxon summary").click()
    for item, heading in ((page.locator("#rules"), "Rule"), (page.locator("#wilcoxon"), "Second")):
        with page.expect_download() as download:
            item.get_by_text("CSV, as shown").click()
        assert pd.read_csv(download.value.path())[heading].tolist() == column(item, heading)


def test_the_methods_cite_authors_and_years(open_page, report):
    methods = open_page(report).locator(".methods").text_content()
    assert "[@" not in methods
    assert "(Demšar, 2006)" in methods
    assert "(Zitzler and Thiele, 1999; Ishibuchi et al., 2015)" in methods


def test_arabic_names_do_not_turn_the_signs_after_them(open_page, results, stats, monkeypatch):
    made_up, text = made_up_results.made_up_rules, "العمر <= 37 -> نوع = شاب"
    monkeypatch.setattr(
        made_up_results, "made_up_rules", lambda *given: made_up(*given) | {"text": [text] * 40}
    )
    stats(folder := results(["بيانات", "d"], ["طريقة", "b"], (1,)), "--measures", "netconf")
    page = open_page(folder / "stats" / "report.html")
    expect(page.locator("#rules td").first).to_have_text(text)
    expect(page.locator("#example_rules td.prose").first).to_have_text(text)
    not_isolated = page.locator("main :not(bdi, tspan, option)").evaluate_all(
        "all => all.flatMap(e => [...e.childNodes].map(node => node.data ?? ''))"
    )
    assert not re.search("[\u0600-\u06ff]", "".join(not_isolated))


def test_the_browser_holds_the_best_rules_and_keeps_its_choice(open_page, report):
    page = open_page(report)
    table, status = page.locator("#rules table"), page.locator("#rule-count")
    page.locator("nav").get_by_text("Rules").click()
    page.locator("[name=algorithm]").select_option("qar-cip-nsga2")
    expect(status).to_contain_text("the best 20 of 40")
    rules = pd.read_parquet(report.parent / status.text_content().split()[-1])
    best = (rules.certainty_factor * rules.support).nlargest(20).index
    assert column(table, "Rule") == rules.text[best].tolist()
    page.locator("[name=dataset]").select_option("d1")
    page.get_by_label("Words").fill("x1")
    for move in (page.go_back, page.reload, lambda: (page.goto("data:,"), page.go_back())):
        move()
        expect(status).to_have_text(f"No result from qar-cip-nsga2 on d1 (error). {MESSAGE}")
        expect(page.locator("[name=algorithm]")).to_have_value("qar-cip-nsga2")
        expect(page.get_by_label("Words")).to_have_value("x1")


def test_a_failures_message_is_one_click_away_every_time(open_page, report):
    page = open_page(report)
    for _ in range(2):
        page.get_by_text("See the messages").click()
        expect(page.locator("#failures").get_by_text(MESSAGE).first).to_be_in_viewport()
        page.locator("#failures summary").click()


def test_a_phone_shows_labels_row_names_and_a_rules_numbers(open_page, report):
    page = open_page(report, PHONE)
    expect(page.locator("#rules td").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    assert page.locator("svg:visible").first.evaluate("svg => 8 * svg.getScreenCTM().a") >= 11
    edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.locator("#rules td").evaluate_all(edges)) <= PHONE[0]
    page.locator("#means .scroll").evaluate("box => box.scrollLeft = 400")
    assert 0 < page.locator("#means td").first.bounding_box()["x"] < 30


def test_the_dark_theme_reaches_the_figures(open_page, report):
    page = open_page(report, color_scheme="dark")
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    ink = page.locator("svg text").first.evaluate("text => getComputedStyle(text).fill")
    assert int(paper[4:].split(",")[0]) < 60 < 200 < int(ink[4:].split(",")[0])


def test_print_has_every_figure_and_every_column(open_page, report):
    page = open_page(report, (700, 1000))  # what A4 leaves within its margins
    expect(page.locator("#rules td").first).to_be_visible()
    headings = set(page.locator("#means_by_dataset th").all_text_contents())
    page.emulate_media(media="print")
    expect(page.locator("svg:visible")).to_have_count(
        len(list(report.parent.glob("figures/*.pdf")))
    )
    edges = "tables => tables.map(table => table.getBoundingClientRect().right)"
    assert max(page.locator("table:visible").evaluate_all(edges)) <= 700
    assert set(page.locator("#means_by_dataset th:visible").all_text_contents()) == headings
    page.emulate_media(media="screen")
    expect(page.locator("#means_by_dataset table")).to_have_count(1)
    expect(page.locator("#means_by_dataset table")).to_be_hidden()
