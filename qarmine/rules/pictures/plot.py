"""Each rule drawn on the data: all in one figure, or each chart as an image for a page."""

import io
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from qarmine.errors import InputError
from qarmine.pages.fonts import USUAL, drawable, families_for
from qarmine.profiling.contrast import means_by
from qarmine.rules.answers.figures import Answers
from qarmine.rules.formats.answers import caution, leading, spelling_of
from qarmine.rules.formats.wording import counts_in_words, percent
from qarmine.rules.pictures import Rectangle, picture_format_of
from qarmine.rules.pictures.bars import Scale, draw_bars, height_of
from qarmine.rules.pictures.labels import draw_labels, labelled_columns
from qarmine.rules.pictures.rates import MAX_CHARTS, RateChart, charts_of
from qarmine.rules.pictures.scatter import draw_scatter, scatter_columns
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.referee.rows import alone
from qarmine.rules.rule import rule_text

MAX_PANELS = 12  # the rules in one picture
MAX_LABELLED = 30  # the columns whose fuzzy labels are drawn
_LETTERS = 58  # the characters that fit in a line above one chart

# Lengths, in inches.
WIDTH = 3.7  # of one panel
_BAR_HEIGHT, _SCATTER_HEIGHT, _LABELS_HEIGHT = 0.2, 2.9, 2.0
_LINE = 0.16  # of text
_GAP = 0.3  # between panels

_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "qarmine",
}


class RulePanel(NamedTuple):
    """One chart of a rule. `draw` takes a figure and the share of it to fill."""

    draw: Callable[[Figure, Rectangle], None]
    height: float
    description: str


def panels_of(scored: ScoredRules, number: int) -> list[RulePanel]:
    """Give a scatter plot if that shows the rule well, or else its charts of rates."""
    if scored.rules.fuzzy:
        crisp = referee(alone(scored.rules, number).crisp(), scored.dataset)
        return panels_of(crisp, 0)
    is_plain = scored.rules.question.is_plain and not caution(scored, number)
    if is_plain and (columns := scatter_columns(scored, number)):
        names = " against ".join(scored.rules.attributes[c].name for c in reversed(columns))
        draw = partial(draw_scatter, scored, number, columns)
        return [
            RulePanel(draw, _SCATTER_HEIGHT, f"The rows by {names}, with the rule's region shaded.")
        ]
    charts = charts_of(scored, number)
    scale = _scale_of(scored, number, [bar.level for chart in charts for bar in chart.bars])

    def draw_chart(chart: RateChart, figure: Figure, box: Rectangle) -> None:
        draw_bars(figure.add_axes(box), chart, scale)

    return [
        RulePanel(
            partial(draw_chart, chart), _BAR_HEIGHT * height_of(chart), _describe(chart, scale)
        )
        for chart in charts
    ]


def label_panels(scored: ScoredRules) -> list[RulePanel]:
    """Give a panel for each column with fuzzy labels, up to a limit."""
    names = [attribute.name for attribute in scored.rules.attributes]
    return [
        RulePanel(
            partial(draw_labels, scored, c),
            _LABELS_HEIGHT,
            f"The labels of {names[c]}, over its values.",
        )
        for c in labelled_columns(scored)[:MAX_LABELLED]
    ]


def _scale_of(scored: ScoredRules, number: int, levels: list[float]) -> Scale:
    rows, amount = Answers(scored).rows_of(number), scored.rules.question.amount
    overall = float(np.nan_to_num(means_by(rows.weights > 0, rows.values, rows.weights)[0]))
    ends = min(0, overall, *levels), max(0, overall, *levels)
    if not amount:
        return Scale("", overall, *ends, percent)
    spread = max(levels, default=0) - min(levels, default=0)
    return Scale(f"mean {amount}, ", overall, *ends, spelling_of(scored, spread or overall))


def _describe(chart: RateChart, scale: Scale) -> str:
    levels = "; ".join(f"{bar.label}: {scale.spelt(bar.level)}" for bar in chart.bars)
    return f"The {scale.subject or 'rate of the outcome, '}by {chart.title}. {levels}."


def as_svg(panel: RulePanel) -> bytes:
    with _style():
        figure = Figure((WIDTH, panel.height))
        panel.draw(figure, (0.01, 0, 0.98, 1))
        return _saved(figure, "svg")


def picture(scored: ScoredRules, file: Path) -> bytes:
    """Draw the first `MAX_PANELS` rules, in the format of the file's suffix."""
    kind = picture_format_of(file)
    if not len(scored) or not scored.dataset.n_rows:
        raise InputError("there are no rules, or no rows, to draw", place=file)
    with _style():
        return _saved(draw(scored), kind)


def picture_of_labels(scored: ScoredRules, file: Path) -> bytes:
    """Draw the fuzzy labels of the first `MAX_LABELLED` columns."""
    kind, panels = picture_format_of(file), label_panels(scored)
    if not panels:
        raise InputError(
            "there are no fuzzy labels to draw", place=file, remedy="use a fuzzy miner"
        )
    heading = scored.dataset.name
    if len(labelled_columns(scored)) > MAX_LABELLED:
        heading += f", the first {MAX_LABELLED} columns"
    with _style():
        return _saved(_set_out([_Strip([], "", [panel]) for panel in panels], heading), kind)


class _Strip(NamedTuple):
    """Panels side by side, under the lines of a bold title and a plain caption."""

    title: list[str]
    caption: str
    panels: list[RulePanel]

    @property
    def text_height(self) -> float:
        return _LINE * (len(self.title) + 1 + self.caption.count("\n"))


def draw(scored: ScoredRules) -> Figure:
    """Lay out the first `MAX_PANELS` rules in one figure."""
    blocks = []
    for number, rule in zip(range(MAX_PANELS), scored.rules, strict=False):
        panels = panels_of(scored, number)
        n_letters = _LETTERS * len(panels)
        title = textwrap.wrap(
            drawable(f"{number + 1}. {rule_text(rule)}"), n_letters - 8, max_lines=6
        )
        answer, *_ = *leading(scored, number), counts_in_words(scored, number)
        caption = (
            textwrap.fill(drawable(own), n_letters) for own in (answer, *caution(scored, number))
        )
        blocks.append(_Strip(title, "\n".join(caption), panels))
    return _set_out(blocks, _heading(scored))


def _set_out(blocks: list[_Strip], heading: str) -> Figure:
    """Set blocks in lines, like words: each is as wide as its panels."""
    lines: list[list[_Strip]] = [[]]
    for block in blocks:
        if _n_panels(lines[-1]) + len(block.panels) > MAX_CHARTS:
            lines.append([])
        lines[-1].append(block)
    tops = [max(block.text_height for block in line) for line in lines]
    bodies = [max(panel.height for block in line for panel in block.panels) for line in lines]
    width = (WIDTH + _GAP) * max(map(_n_panels, lines)) + _GAP
    height = sum(tops) + sum(bodies) + _GAP * (len(lines) + 2)
    figure = Figure((width, height))
    figure.text(_GAP / width, 1 - _GAP / height, drawable(heading), size=10, va="center")
    y = height - 2 * _GAP
    for line, top, body in zip(lines, tops, bodies, strict=True):
        x = _GAP
        for title, caption, panels in line:
            place = partial(figure.text, x / width, va="top", linespacing=1.3)
            place(y / height, "\n".join(title), weight="bold")
            place((y - _LINE * len(title)) / height, caption)
            for panel in panels:
                bottom = y - top - panel.height
                panel.draw(
                    figure, (x / width, bottom / height, WIDTH / width, panel.height / height)
                )
                x += WIDTH + _GAP
        y -= top + body + _GAP
    return figure


def _n_panels(line: list[_Strip]) -> int:
    return sum(len(block.panels) for block in line)


def _heading(scored: ScoredRules) -> str:
    some = f", the first {MAX_PANELS} of {len(scored):,} rules" if len(scored) > MAX_PANELS else ""
    cut = "\nA label is drawn where its degree is a half or more." if scored.rules.fuzzy else ""
    sample = f", in a sample of {scored.dataset.n_rows:,} rows" * scored.dataset.is_sample
    return scored.dataset.name + sample + some + cut


@contextmanager
def _style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]):
        yield


def _saved(figure: Figure, kind: str) -> bytes:
    """Give a figure's bytes in a format, with fonts that have all its letters."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii() and (needed := families_for(text.get_text())) != [USUAL]:
            text.set_fontfamily(needed)
    contents = io.BytesIO()
    figure.savefig(
        contents, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None
    )
    return contents.getvalue()
