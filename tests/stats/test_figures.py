from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import cbook
from matplotlib.backends.backend_agg import FigureCanvasAgg

from qarmine.stats.figures import figure
from qarmine.stats.figures.boxplots import box_of, draw_boxplots
from qarmine.stats.figures.critical_difference import draw_critical_difference, groups
from qarmine.stats.figures.figure import Figure, line_style, render, render_all
from qarmine.stats.figures.lines import draw_run_times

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


def test_a_name_is_drawn_as_plain_text():
    assert figure.literal("$año$\n中") == r"\$año\$ [U+4E2D]"


def test_twenty_lines_differ_without_their_colours():
    assert len({(s["marker"], s["linestyle"]) for s in map(line_style, range(20))}) == 20


@pytest.mark.parametrize("k", [2, 20])
def test_no_label_is_cut_off(k):
    labels = [f"nigar[niche_threshold={n}]" for n in range(k)]
    boxes = {"Certainty factor": [box_of(np.linspace(-1, 1, 9))] * k}
    drawings = [
        partial(draw_boxplots, labels, boxes),
        partial(draw_critical_difference, "lift", {a: n + 1 for n, a in enumerate(labels)}, []),
        partial(draw_run_times, "rows", [1, 2], dict.fromkeys(labels, (0.01, 300))),
    ]
    for draw in drawings:
        with figure.house_style():
            canvas = draw()
            drawn = canvas.get_tightbbox(FigureCanvasAgg(canvas).get_renderer())
        assert min(drawn.min) >= 0
        assert all(drawn.max <= canvas.get_size_inches())


def test_workers_draw_the_same_bytes(monkeypatch):
    monkeypatch.setattr(figure, "_FIGURES_WORTH_A_WORKER", 1)
    drawings = {name: partial(draw_run_times, "rows", [1, 2], {name: [1, 2]}) for name in "ab"}
    figures = [Figure(name, "", "", draw) for name, draw in drawings.items()]
    assert render_all(figures) == {item.name: render(item) for item in figures}
