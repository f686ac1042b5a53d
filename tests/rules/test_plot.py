import naive
import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine.rules.pictures.plot import MAX_PANELS, draw
from qarmine.rules.pictures.rates import MAX_BARS, charts_of
from qarmine.rules.pictures.scatter import MAX_POINTS, scatter_of


def bars(data, rule):
    return [chart.bars for chart in charts_of(qarmine.score(data, rule), 0)]


def test_labels_show_their_rates():
    table = naive.table(plan=list("aaabbbbc"), left=list("yynnnnyn"))
    assert bars(table, "plan = a -> left = y") == [
        [("a", 3, 3, 2, True), ("b", 4, 4, 1, False), ("c", 1, 1, 0, False)]
    ]


def test_a_sliver_of_a_number_gets_a_bar_of_its_own():
    table = naive.table(x=list(range(9000)), y=[int(56 <= x <= 96) for x in range(9000)])
    (shown,) = bars(table, "x in [56, 96] -> y = 1")
    assert shown[:2] == [("0 to 55", 56, 56, 0, False), ("56 to 96", 41, 41, 41, True)]
    assert sum(bar.n_rows for bar in shown) == 9000


@pytest.mark.parametrize("chosen", ["= k7", "in {k1, k2, k3, k4, k5, k6, k7}", "!= k7"])
def test_many_labels_are_pooled(chosen):
    table = naive.table(k=[f"k{i % 50}" for i in range(500)], y=[i % 3 for i in range(500)])
    scored = qarmine.score(table, f"k {chosen} -> y = 1")
    (shown,) = (chart.bars for chart in charts_of(scored, 0))
    assert (len(shown), sum(bar.n_rows for bar in shown)) == (MAX_BARS, 500)
    assert sum(bar.n_rows for bar in shown if bar.is_chosen) == scored[0].x


@pytest.mark.parametrize(
    "rule",
    [
        "(a > 0 or c = low) and not b in [-1, 0] U [3, 4] -> d != middle",
        "a > -1 and a < 1 and not tick = x -> c = middle",
        "a is missing and b >= 0 and c != low and mark = 1 -> d = low",
    ],
)
def test_the_chosen_bars_of_each_chart_are_the_rules_counts(rule):
    scored = qarmine.score(naive.awkward_tables()["flags"], rule)
    charts = charts_of(scored, 0)
    assert charts
    for chart in (chart for chart in charts if not chart.is_split):
        chosen = [(bar.n_rows, bar.total) for bar in chart.bars if bar.is_chosen]
        assert np.reshape(chosen, (-1, 2)).sum(axis=0).tolist() == [scored[0].x, scored[0].xy]


def test_two_numbers_get_a_scatter_whose_marks_are_the_four_counts():
    scored = qarmine.score(naive.awkward_tables()["plain"], "a > 0 -> b >= 0")
    n, x, y, xy = scored[0].counts[:4]
    marks = [len(line.get_xdata()) for line in draw(scored).axes[0].lines]
    assert marks == [n - x - y + xy, y - xy, x - xy, xy]


def test_long_labels_stay_apart_and_within_their_chart():
    labels = [f"STRONGLY AGREE WITH WHAT {who} WOULD MOSTLY WANT OF THE WORK" for who in "ABC"]
    table = naive.table(k=labels * 20, y=[1, 0, 0] * 20)
    figure = draw(qarmine.score(table, f'k = "{labels[0]}" -> y = 1'))
    (panel,) = figure.axes
    texts = {" ".join(text.get_text().split()): text for text in panel.texts}
    for label in labels:
        assert texts[label].get_window_extent().x0 >= panel.get_window_extent().x0


def test_panels_and_points_are_limited_and_a_sliver_gets_no_scatter():
    table = naive.table(x=list(range(50_000)), y=[x / 2 for x in range(50_000)])
    scored = qarmine.score(table, ["x <= 9000 -> y <= 9000"] * 13 + ["x <= 2 -> y <= 9000"])
    panels = draw(scored).axes
    assert len(panels) == MAX_PANELS
    assert sum(len(line.get_xdata()) for line in panels[0].lines) == MAX_POINTS
    assert scatter_of(scored, 13) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("pdf", b"%PDF"), ("SVG", b"<svg")])
def test_odd_columns_are_drawn(tmp_path, suffix, mark):
    frame = pd.DataFrame(
        {
            "$^$": 1e15 + np.arange(4) / 8,
            "年": ["$_$", "b", None, "b"],
            "العمر": ["प्रजाति", "เจนทู", "เจนทู", "ذكر"],
            "day": pd.date_range("2024-01-01", periods=4),
            "empty": np.nan,
        }
    )
    rules = ["$^$ > 1 -> 年 = $_$", "day >= 2024-01-02 -> empty = 1", "年 = c -> 年 = b"]
    rules.append("العمر = ذكر -> 年 = b")
    qarmine.score(frame, rules).plot(tmp_path / f"rules.{suffix}")
    assert mark in (tmp_path / f"rules.{suffix}").read_bytes()[:300]
