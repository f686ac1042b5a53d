import re
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import cbook

from qarmine.api.comparing import compare
from qarmine.pages import fonts
from qarmine.stats.figures import canvas
from qarmine.stats.figures.boxplots import box_of, draw_boxplots
from qarmine.stats.figures.charts import LineChart, draw_charts
from qarmine.stats.figures.critical_difference import draw_critical_difference, groups, spread
from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.sheet import FONT_SIZE, Markers, Sheet, look, width_of
from qarmine.stats.lettering import Keys
from qarmine.store.records import History, Snapshot

PAIRS = list(combinations(range(6), 2))


@given(st.sets(st.sampled_from(PAIRS)))
def test_two_algorithms_share_a_bar_exactly_when_not_separated(separated):
    joined = {pair for group in groups(6, separated) for pair in combinations(group, 2)}
    assert joined == set(PAIRS) - separated


@given(st.lists(st.integers(-100, 100), min_size=1, max_size=40))
def test_a_box_is_matplotlibs(hundredths):
    values = np.array(hundredths) / 100
    (twin,) = cbook.boxplot_stats(values)
    box = box_of(np.append(values, np.nan))
    assert box[:5] == pytest.approx([twin[k] for k in ("whislo", "q1", "med", "q3", "whishi")])
    assert set(box.outliers) == set(twin["fliers"])


def drawn(draw, width=240):
    return canvas.footed(Figure("f", "", "", draw).drawn(width, Keys()))


def test_thirty_six_lines_differ_without_their_colours():
    assert len({(own.marker, own.line.dash) for own in map(look, range(36))}) == 36


@pytest.mark.parametrize("width", [240, 468])
@pytest.mark.parametrize("k", [2, 30])
def test_no_label_is_cut_off_or_overprinted(k, width):
    labels = [f"nigar[niche_threshold={n},population_size=100]" for n in range(k)]
    boxes = dict.fromkeys(["Certainty factor", "Netconf"], [box_of(np.linspace(-1, 1, 9))] * k)
    chart = LineChart(
        "Rows", "Seconds", dict.fromkeys(labels, ((1, 0.01), (2e6, 300))), False, True
    )
    for draw in (
        partial(draw_boxplots, labels, boxes),
        partial(draw_critical_difference, "lift", dict.fromkeys(labels, (k + 1) / 2), []),
        partial(draw_charts, [chart] * 3, labels),
    ):
        sheet, spans = drawn(draw, width), []
        for text in (text for text in sheet.texts if not text.upward):
            left = text.x - {"start": 0, "middle": 0.5, "end": 1}[text.anchor] * width_of(text.text)
            spans.append((left, left + width_of(text.text), text.y))
        assert all(
            a >= 0 and b <= width and 0.7 * FONT_SIZE < y < sheet.height for a, b, y in spans
        )
        for (a, b, y), (c, d, z) in combinations(spans, 2):
            assert b <= c or d <= a or abs(y - z) >= FONT_SIZE


@given(st.lists(st.integers(0, 100), min_size=1, max_size=20).map(sorted))
def test_spread_places_keep_their_distance_and_their_bounds(places):
    moved = spread(places, 5, 0, 100)
    assert all(b - a >= 5 - 1e-9 for a, b in pairwise([-5, *moved, 105]))


def test_equal_ranks_get_circles_of_their_own():
    sheet = drawn(partial(draw_critical_difference, "m", {"a": 1, "b": 3, "c": 3, "d": 3}, []))
    (circles,) = (shape.places for shape in sheet.shapes if isinstance(shape, Markers))
    assert all(b[0] - a[0] > 2 * a[2] for a, b in pairwise(circles))


def test_names_that_are_cut_alike_are_told_apart():
    sheet, names = Sheet(240, Keys()), [f"{'long ' * 9}{n}{' name' * 9}" for n in "xy"]
    first, second, short = sheet.fitted([*names, "$a_b$"], 90)
    assert (first[:4], second[:4], short) == ("(1) ", "(2) ", "$a_b$")
    assert sheet.footnotes == [f"(1) {names[0]}.", f"(2) {names[1]}."]


def test_a_script_without_a_font_gets_keys_and_a_legend(results, stats, monkeypatch):
    monkeypatch.setattr(fonts, "_family_of", lambda c: fonts.USUAL if c < "\u3000" else None)
    folder = results(["城市 1", "東京"], ["a", "算法"])
    stats(folder, "--measures", "lift")
    keys = dict(
        line.split(",")[::-1] for line in (folder / "stats/keys.csv").read_text("utf-8").split()
    )
    assert keys.keys() == {"name", "城市", "東京", "算法"}
    assert len(set(keys.values())) == 4
    latex = (folder / "stats/by_measure/lift.tex").read_text("utf-8")
    assert latex.isascii()
    assert all(latex.count(keys[name][1:]) == 2 for name in ("城市", "東京", "算法"))
    assert f"{keys['算法']} is 算法." in (folder / "stats/report.html").read_text("utf-8")


def test_a_script_with_a_font_is_drawn_in_it():
    names = ["א", "ב"]  # matplotlib's own font has Hebrew, which is drawn as outlines
    sheets = [drawn(partial(draw_boxplots, [name], {"m": ["–"]})) for name in names]
    assert [sheet.texts[0].text for sheet in sheets] == names
    first, second = canvas.render_all(sheets)
    assert first.png != second.png
    assert first.pdf != second.pdf


def test_a_figure_has_the_same_bytes_each_time_and_no_type_3_font():
    sheets = [drawn(partial(draw_boxplots, ["a"], {"m": ["none"]}))]
    images = canvas.render_all(sheets)
    assert canvas.render_all(sheets) == images
    assert re.search(rb"/MediaBox \[ 0 0 240 ", images[0].pdf)
    assert b"/Type3" not in images[0].pdf


def test_convergence_of_any_measure_keeps_the_runs_that_have_ended(results):
    def moment(evaluations, xy):
        rule = {
            "support": [xy / 100],
            "lift": [1],
            "certainty_factor": [0],
            "antecedent_length": [1],
        }
        counts = {"n": [100], "x": [50], "y": [50], "xy": [xy]}
        return Snapshot(evaluations=evaluations, **rule, rules=counts, summary={"coverage": xy})

    def edit(row):
        moments = [moment(10, 10), moment(20, 30)][: row["seed"]] if row["algorithm"] == "a" else []
        return {
            "history": History(snapshots=moments),
            "evaluations": 15 * row["seed"],
            "coverage": 50,
        }

    folder = results(1, ["a", "b"], edit=edit, snapshots=[10, 20])
    points = compare(folder, measures="coverage,jaccard")["convergence"].groupby(
        ["measure", "algorithm"]
    )
    coverage = points.get_group(("coverage", "a"))[["evaluations", "value"]]
    assert coverage.to_numpy().tolist() == [[10, 10], [17.5, 40], [22.5, 50]]
    assert points.get_group(("jaccard", "a")).value.iloc[0] == pytest.approx(10 / 90)
    assert points.get_group(("coverage", "b")).evaluations.tolist() == [22.5]


def test_convergence_over_all_datasets_has_bands_and_fronts_follow_the_objectives(results):
    def edit(row):
        xy = 10 * int(row["dataset"][1:]) + 10
        rule = {"support": [0.1], "lift": [1], "certainty_factor": [0], "antecedent_length": [1]}
        counts = {"n": [100], "x": [50], "y": [50], "xy": [xy]}
        moment = Snapshot(evaluations=10, **rule, rules=counts, summary={"coverage": xy})
        return {"history": History(snapshots=[moment]), "evaluations": 20, "coverage": 50}

    folder = results(3, "a", edit=edit, snapshots=[10])
    report = compare(folder, measures="coverage", objectives="jaccard,support")._report
    figures = {figure.name: figure.draw.args for figure in report.figures}
    ((chart,), _), (panels, axes) = figures["convergence_1"], figures["fronts_d1_1"]
    error = 10 / 3**0.5
    assert np.allclose(chart.band("a"), [[(10, 20 + e), (20, 50)] for e in (-error, error)])
    assert [axis.key for axis in axes] == ["jaccard", "support"]
    assert panels["a"][0][1].tolist() == [[20 / 80, 0.1]]
