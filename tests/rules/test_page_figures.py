"""On a page, each picture's figures are those of its rule's sentence, for every kind of rule."""

import re
from collections import Counter

import naive
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import qarmine
from qarmine.rules.pictures.picture import picture_of

POLICIES = pd.read_csv("examples/policies.csv")
GAPPY = POLICIES.mask(np.random.default_rng(0).random(POLICIES.shape) < 0.05)
GAPPY["weight"] = POLICIES["weight"]
FLAGS, PLAIN = (naive.awkward_tables()[name] for name in ("flags", "plain"))
SIDES = [
    "offer = yes",
    "age <= 30 and region != west",
    "not age in [30, 50] and plan = basic and offer = no and region = west",
    "(age > 60 or plan = plus) and region in {west, north}",
    "age is missing",
]


def typed(data, outcome="cancelled = yes", **question):
    return qarmine.score(data, [f"{side} -> {outcome}" for side in SIDES], **question)


KINDS = {
    "tested": lambda: qarmine.mine(POLICIES),
    "blanks": lambda: typed(GAPPY),
    "later": lambda: qarmine.score(GAPPY[2000:], typed(GAPPY[:2000])),
    "amount": lambda: typed(GAPPY, "claims > 300", target="claims"),
    "weight": lambda: typed(GAPPY, weight="weight"),
    "weighted amount": lambda: typed(GAPPY, "claims > 300", target="claims", weight="weight"),
    "control": lambda: typed(GAPPY, control="year"),
    "change": lambda: typed(GAPPY, between="year"),
    "change of amount": lambda: typed(GAPPY, "claims > 300", target="claims", between="year"),
    "intervals": lambda: qarmine.mine(PLAIN, "mopnar", max_evaluations=3000, top=30),
    "flags": lambda: qarmine.mine(FLAGS, "eclat", min_confidence=0.3, top=30),
    "fuzzy": lambda: qarmine.mine(FLAGS, "fuzzy-apriori", min_confidence=0.3, top=30),
    "fuzzy amount": lambda: qarmine.mine(
        POLICIES, "fuzzy-apriori", target="claims", min_confidence=0.3, top=10
    ),
    "baskets": lambda: qarmine.mine(
        "examples/receipts.csv",
        "eclat",
        basket_column="receipt",
        item_column="product",
        min_support=0.02,
        min_confidence=0.3,
        top=30,
    ),
}


def levels_of(rule):
    """Give the levels that a rule's sentence must state, from the library's own figures."""
    if rule.between:
        of = "mean" if rule.question.amount else "confidence"
        return [arm[whose + of] for whose in ("", "other_") for arm in rule.between.values()]
    if rule.question.amount and rule.mean is not None:
        return [rule.mean, rule.other_mean]
    return [rule.xy / rule.x, rule.y / rule.n]


def is_written(text, level):
    digits = text.strip("<>%$").replace(",", "")
    last_digit = 10 ** -len(digits.partition(".")[2])
    slack = last_digit if text[0] in "<>" else last_digit / 2
    return abs(float(digits) - level * (100 if "%" in text else 1)) <= slack + 1e-9


@pytest.mark.parametrize("kind", KINDS)
def test_a_pictures_figures_are_its_sentences(kind):
    found, seen = KINDS[kind](), Counter()
    articles = BeautifulSoup(found.export("html"), "html.parser").select("article")
    for number, (rule, article) in enumerate(zip(found, articles, strict=False)):
        levels, picture = levels_of(rule), picture_of(found, number)
        written = [cell.text for cell in article.select(".whole .level")][: len(levels)]
        assert list(map(is_written, written, levels)) == [True] * len(levels)
        in_order = ".*".join(rf" {re.escape(text)}[ ,.]" for text in written)
        assert re.search(in_order, " ".join(article.h3.text.split()))
        widths = [float(own["style"].split()[-1][:-1]) for own in article.select(".whole .bar i")]
        longest = widths[np.argmax(levels)] / max(levels)
        assert widths[: len(levels)] == pytest.approx(np.multiply(levels, longest), abs=0.11)

        for chart in (chart for chart in picture.charts if not chart.is_split):
            weight, total = np.sum([bar[2:4] for bar in chart.bars if bar.is_chosen], axis=0)
            assert (weight, total / weight) == pytest.approx((rule.x, levels[0]), abs=1e-5)
        charts = [chart for chart in picture.charts if not chart.is_like_whole]
        for chart, figure in zip(charts, article.select(".detail"), strict=True):
            for bar, row in zip(chart.bars, figure.select("tr"), strict=True):
                assert is_written(row.select_one(".level").text, bar.level)
                assert ("chosen" in row["class"]) == bar.is_chosen
            assert figure.select_one(".key").text.split()[-1] == written[1]
            seen["charts"] += 1
        if marks := [path["d"].count("M") for path in article.select(".points")]:
            key = re.findall(r": ([\d,]+)", article.select_one(".scatter .key").text)
            n, x, y, xy = rule.counts[:4]
            assert key == [f"{count:,}" for count in (xy, x - xy, y - xy, n - x - y + xy)]
            assert n > sum(marks) or marks == [n - x - y + xy, y - xy, xy, x - xy]
            seen["scatters"] += 1
        seen["rules"] += 1
    assert seen["rules"] >= 3
    assert seen["charts"] or seen["scatters"] or "change" in kind
    assert seen["scatters"] or kind != "intervals"
